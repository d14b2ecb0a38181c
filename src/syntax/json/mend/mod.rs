//! Mending a JSON text. The parser proposes edits from the text nearby, to stay quick; here the whole
//! document decides what they risk, and adds what takes a view of all of it.

mod certainty;
mod encoded;
mod pieces;
mod salvage;

pub(super) use encoded::encoded_twice;

use crate::syntax::{Document, Fault, FaultKind, Mend, Place, value_count};
use crate::text::{TextEdit, count};

/// The ways to mend `document`, likeliest first.
pub(in crate::syntax) fn mends(document: &Document) -> Vec<Mend> {
    let Some(root) = document.root() else { return Mend::of_faults(document.faults()).into_iter().collect() };
    let of_pieces = pieces::mends(document);
    if of_pieces.is_empty() {
        pieces::behind_their_list(document).or_else(|| fault_by_fault(document, root)).into_iter().collect()
    } else {
        of_pieces
    }
}

fn fault_by_fault(document: &Document, root: Place) -> Option<Mend> {
    let mut mend = if root.is_cut_off() { salvage::close(document, root) } else { Mend::default() };
    let dropped = mend.edits.first().map_or(usize::MAX, |edit| edit.span.start);
    let kept = std::cell::LazyCell::new(|| value_count(root));
    let faults = document.faults().iter().zip(certainty::of_each_fault(document));
    for (fault, is_certain) in faults.filter(|(fault, _)| !fault.kind.is_cut() && fault.span.start < dropped) {
        let whole_item = elided_item(document, fault);
        let (edits, risk) = match (fault.kind, &fault.edits[..]) {
            (_, []) => return None,
            (FaultKind::TwoDocuments, [earlier, _]) => {
                let lost = Document::json(&document.slice(earlier.span)).root().map(value_count)?;
                let risk = format!("Keep the later document ({}) and drop the earlier one ({lost})", *kept);
                (std::slice::from_ref(earlier), risk)
            }
            (FaultKind::StaleTail | FaultKind::Appended, [tail, ..]) => {
                let bytes = count(tail.span.len(), "byte", "bytes");
                (&fault.edits[..], format!("Keep the document ({}) and drop the {bytes} after it", *kept))
            }
            (FaultKind::Placeholder, edits) => (
                whole_item.as_ref().map_or(edits, std::slice::from_ref),
                format!("Keep the {} written and drop each placeholder; what it stood for stays lost", *kept),
            ),
            (_, edits) => (edits, fault.risk()),
        };
        mend.edits.extend(edits.iter().filter(|edit| edit.span.end <= dropped).cloned());
        mend.risks.extend((!is_certain).then_some(risk));
    }
    // The closers of a cut-off file come after whatever else is added at that offset.
    let closers = usize::from(root.is_cut_off());
    mend.edits.rotate_left(closers);
    Some(mend)
}

/// The removal of an item that is only `{...}`. As `{}` it would be an entry that nobody wrote.
fn elided_item(document: &Document, fault: &Fault) -> Option<TextEdit> {
    let trail = (fault.kind == FaultKind::Placeholder).then(|| document.trail(fault.span.start))?;
    let &[list, item] = trail.last_chunk()?;
    (list.is_array() && item.is_object() && item.count() == 0 && !item.is_cut_off())
        .then(|| TextEdit::delete(item.slot()))
}

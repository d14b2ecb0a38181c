//! Making a broken text valid JSON, from the edits that the parser's recovery proposes.

mod brackets;
mod merge;
mod salvage;
#[cfg(test)]
mod tests;

use crate::finding::{Action, Fix, Safety};
use crate::syntax::{Document, Fault, FaultKind, Place, Run};
use crate::text::{Span, TextEdit, count, edits_between};

/// Mending one fault can uncover another, as a dropped entry leaves a trailing comma.
const MOST_ROUNDS: usize = 8;
const MOST_RISKS_NAMED: usize = 5;

/// A way to make the whole document parse.
pub struct Repair {
    pub fix: Fix,
    pub mended: Document,
}

/// The edits of one round, and what each unsure one keeps and drops.
#[derive(Default)]
struct Round {
    edits: Vec<TextEdit>,
    risks: Vec<String>,
}

/// Mends every fault together. There is no repair if one of them needs a person.
pub fn repair(document: &Document) -> Option<Repair> {
    let (mut mended, mut risks, mut rounds) = (document.clone(), Vec::new(), Vec::new());
    while !mended.faults().is_empty() || inner_document(&mended).is_some() {
        let round = round(&mended).filter(|_| rounds.len() < MOST_ROUNDS)?;
        mended = mended.edited(&round.edits);
        risks.extend(round.risks);
        rounds.push(round.edits);
    }
    let edits = match &mut rounds[..] {
        [] => return None,
        [only] => disjoint(std::mem::take(only)),
        _ => edits_between(&document.slice(document.span()), &mended.slice(mended.span())),
    };
    let mut seen = foldhash::HashSet::default();
    risks.retain(|risk| seen.insert(risk.clone()));
    let title = match document.faults() {
        _ if risks.len() > MOST_RISKS_NAMED => {
            let more = count(risks.len() - MOST_RISKS_NAMED, "more guess or loss", "more guesses or losses");
            format!("{}; and {more}", risks[..MOST_RISKS_NAMED].join("; "))
        }
        _ if !risks.is_empty() => risks.join("; "),
        [] => "Decode the document, which was saved as a JSON string".into(),
        [fault] => fault.kind.remedy().into(),
        faults => format!("Repair {} syntax faults", faults.len()),
    };
    Some(Repair { fix: Fix::edits(Action::RepairSyntax, Safety::safe_if(risks.is_empty()), title, edits), mended })
}

/// What can be done about this fault alone, beside the repair of the whole.
pub fn alternatives(document: &Document, fault: &Fault) -> Vec<Fix> {
    match (fault.kind, &fault.edits[..]) {
        (FaultKind::Conflict, _) => merge::sides(document, fault),
        (FaultKind::TwoDocuments, [_, later]) => {
            vec![Fix::edits(
                Action::RepairSyntax,
                Safety::Choice,
                "Keep the earlier document and drop the later one",
                [later.clone()],
            )]
        }
        (_, []) => Vec::new(),
        _ if document.faults().len() == 1 => Vec::new(),
        (kind, edits) => {
            let title =
                Some(kind.remedy()).filter(|remedy| !remedy.is_empty()).unwrap_or("Drop the text after the document");
            // Whether a bracket's repair is right depends on all the others.
            let certain = fault.certain && kind.bracket_cost() == 0;
            vec![Fix::edits(Action::RepairSyntax, Safety::safe_if(certain), title, disjoint(edits.to_vec()))]
        }
    }
}

/// The document inside a root string, which comes of serialising twice.
pub fn inner_document(document: &Document) -> Option<Document> {
    let inner = Document::json(document.sound_root()?.as_str()?);
    // A sentence may hold brackets too, so a broken one must start as a document does.
    let starts_well = |root: Place| root.opener() == Span::new(0, 1) && root.nth(0).is_some_and(Place::is_readable);
    let is_document = inner.sound_root().is_some_and(|root| root.is_container())
        || inner.root().is_some_and(starts_well)
        || inner_document(&inner).is_some();
    is_document.then_some(inner)
}

fn round(document: &Document) -> Option<Round> {
    let Some(root) = document.root() else {
        let escaped = document.faults().iter().find(|fault| fault.kind == FaultKind::Escaped)?;
        return Some(Round { edits: escaped.edits.clone(), risks: Vec::new() });
    };
    if let Some(inner) = inner_document(document) {
        let style = crate::syntax::json::Style::of(document);
        let text = inner.slice(inner.span()).trim_ascii().replace("\r\n", "\n").replace('\n', style.line_end);
        return Some(Round { edits: vec![TextEdit::replace(root.span(), text)], risks: Vec::new() });
    }
    if document.faults().iter().any(|fault| matches!(fault.kind, FaultKind::Conflict | FaultKind::ConflictEnd)) {
        return merge::join(document);
    }
    let mut round = if root.is_cut_off() { salvage::close(document, root) } else { Round::default() };
    let dropped = round.edits.first().map_or(usize::MAX, |edit| edit.span.start);
    let kept = std::cell::LazyCell::new(|| values(values_in(root)));
    let lone_bracket = brackets::lone_fault(document);
    for fault in document.faults().iter().filter(|fault| !fault.kind.is_cut() && fault.span.start < dropped) {
        let whole_item = elided_item(document, fault);
        let (edits, risk) = match (fault.kind, &fault.edits[..]) {
            (_, []) => return None,
            (FaultKind::TwoDocuments, [earlier, _]) => {
                let lost = Document::json(&document.slice(earlier.span)).root().map_or(0, values_in);
                let risk = format!("Keep the later document ({}) and drop the earlier one ({})", *kept, values(lost));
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
            (kind, edits) => (edits, format!("{} (a guess)", kind.remedy())),
        };
        round.edits.extend(edits.iter().filter(|edit| edit.span.end <= dropped).cloned());
        let settled = lone_bracket.filter(|(lone, _)| std::ptr::eq(*lone, fault));
        round.risks.extend((!settled.map_or(fault.certain, |(_, certain)| certain)).then_some(risk));
    }
    // The closers of a cut-off file come after whatever else is added at that offset.
    let closers = usize::from(root.is_cut_off());
    round.edits.rotate_left(closers);
    Some(round)
}

/// The removal of an item that is only `{...}`. As `{}` it would be an entry that nobody wrote.
fn elided_item(document: &Document, fault: &Fault) -> Option<TextEdit> {
    let trail = (fault.kind == FaultKind::Placeholder).then(|| document.trail(fault.span.start))?;
    let &[list, item] = trail.last_chunk()?;
    (list.is_array() && item.is_object() && item.count() == 0 && !item.is_cut_off())
        .then(|| TextEdit::delete(item.slot()))
}

/// The edits that [`Document::edited`] would apply, in order. Editors refuse overlapping ones.
fn disjoint(mut edits: Vec<TextEdit>) -> Vec<TextEdit> {
    edits.sort_by_key(|edit| edit.span);
    let mut reached = Span::default();
    edits.retain(|edit| {
        let apart = edit.span.start >= reached.end;
        reached = if apart { edit.span } else { reached };
        apart
    });
    edits
}

/// How many scalars and empty containers a value holds.
pub fn values_in(place: Place) -> usize {
    // An editor asks for fixes after each keystroke, so the count of a long list is remembered.
    fn in_run(run: &Run) -> usize {
        let own = || if run.is_leaf() { run.places(0, 0).map(values_in).sum() } else { 0 };
        run.memo(0, || ValueCount(run.branches().map(|(_, _, inner)| in_run(inner)).sum::<usize>() + own())).0
    }
    struct ValueCount(usize);
    match place.run() {
        _ if place.count() == 0 => usize::from(place.is_readable() && !place.is_cut_off()),
        Some((_, run)) if !run.is_leaf() && !place.has_duplicate_keys() => in_run(run),
        _ => place.entries().map(values_in).sum(),
    }
}

fn values(number: usize) -> String {
    count(number, "value", "values")
}

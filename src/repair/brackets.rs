//! Whether a bracket's repair is the only one. The parser decides from the text nearby, to stay
//! quick; the whole document can settle its doubt, or raise one.

use crate::syntax::{Document, Fault, FaultKind, Place};
use crate::text::{Span, TextEdit};

/// Each rival costs a reparse. With more of them than this, one is taken to fit.
const MOST_RIVALS: usize = 64;

/// The one bracket fault of a document whose brackets otherwise balance, and whether its repair is certain.
pub(super) fn lone_fault(document: &Document) -> Option<(&Fault, bool)> {
    let mut faults = document.faults().iter().filter(|fault| fault.kind.bracket_cost() > 0);
    let fault = faults.next().filter(|_| faults.next().is_none())?;
    let (text, at) = (document.text(), fault.span.start);
    match fault.kind {
        // There are as many closers as openers, so no other single change balances them.
        FaultKind::WrongCloser => Some((fault, true)),
        FaultKind::StrayCloser => {
            let is_doubled = at > 0 && text.byte(at - 1) == text.byte(at);
            Some((fault, (fault.certain || is_doubled) && !has_rival(document, at)))
        }
        _ => None,
    }
}

/// Whether the bracket too many could as well be another doubled one, which would nest differently.
fn has_rival(document: &Document, stray: usize) -> bool {
    let (text, Some(root)) = (document.text(), document.root()) else { return false };
    // A document on one line ends with that line, so the bracket too many is the one on the next.
    let line = text.byte_to_line(stray);
    let ends_line = matches!(text.get_byte(stray + 1), Some(b'\r' | b'\n'));
    if ends_line && line == text.byte_to_line(root.span().start) && root.span().end == text.line_to_byte(line + 1) + 1 {
        return false;
    }
    // On another line, indentation would have given it away.
    let is_unindented =
        root.nth(0).is_some_and(|first| matches!(text.byte(first.entry_span().start - 1), b'\n' | b'\r'));
    let from = if is_unindented { 0 } else { text.line_to_byte(line) };
    let mut rivals = Vec::new();
    doubled_closers(root, Span::new(from, stray), &mut rivals);
    rivals.retain(|&at| text.byte(at) == text.byte(stray) && text.get_byte(at + 1) == Some(b','));
    let balances = |&at: &usize| {
        let mended = document.edited(&[TextEdit::delete(Span::new(at, at + 1))]);
        mended.faults().iter().all(|fault| fault.kind.bracket_cost() == 0)
    };
    rivals.len() > MOST_RIVALS || rivals.iter().any(balances)
}

/// The closers within `range` that directly follow one of their own kind.
fn doubled_closers(container: Place, range: Span, found: &mut Vec<usize>) {
    let end = container.span().end;
    let follows_its_kind = container.last_entry().is_some_and(|last| {
        last.is_container() && last.is_object() == container.is_object() && last.span().end + 1 == end
    });
    found.extend((follows_its_kind && range.start < end && end <= range.end).then(|| end - 1));
    let inside = container.all_entries().filter(|entry| entry.is_container() && entry.span().touches(range));
    inside.for_each(|entry| doubled_closers(entry, range, found));
}

//! Whether a repair is the only one. Each rule here names the other slip that would have left the same text.

use crate::syntax::json::line_indent;
use crate::syntax::{Document, Fault, FaultKind, Place};
use crate::text::Span;

/// For each fault of `document`, whether its edits are safe.
pub(super) fn of_each_fault(document: &Document) -> impl Iterator<Item = bool> {
    let count = |wanted: fn(FaultKind) -> bool| document.faults().iter().filter(|fault| wanted(fault.kind)).count();
    let (brackets, slips) = (count(|kind| kind.bracket_cost() > 0), count(FaultKind::is_punctuation));
    document.faults().iter().map(move |fault| match fault.kind {
        kind if kind.is_punctuation() && fault.has_neighbour_in(document) => false,
        // There are as many closers as openers, so one of this pair is wrong. Only what it holds shows which.
        FaultKind::WrongCloser => {
            brackets == 1 && closed_by(document, fault.span).is_some_and(|inner| inner.count() > 0)
        }
        // Beside a slip with a comma or a colon, it may have lost its opener there.
        FaultKind::StrayCloser => {
            slips == 1 && (repeats_a_closer(document, fault.span) || ends_only_line(document, fault.span))
        }
        // It may as well be the opener that is one too many.
        FaultKind::MissingCloser => false,
        FaultKind::MissingComma => fault.certain && parts_two_siblings(document, fault.span),
        FaultKind::ExtraComma | FaultKind::TrailingComma => !marks_a_lost_item(document, fault),
        _ => fault.is_safe_to_mend(),
    })
}

/// The container whose last character is `closer`.
fn closed_by(document: &Document, closer: Span) -> Option<Place<'_>> {
    document.trail(closer.start).pop().filter(|place| place.is_container() && place.span().end == closer.end)
}

/// The white space that ends at `offset`.
fn gap_before(document: &Document, offset: usize) -> Span {
    Span::new(offset - document.text().bytes_at(offset).reversed().take_while(u8::is_ascii_whitespace).count(), offset)
}

fn line_of(document: &Document, offset: usize) -> usize {
    document.text().byte_to_line(offset)
}

/// Whether `stray` follows a closer that the layout proves right, and stands no further out than that,
/// as the closer of a lost opener would.
fn repeats_a_closer(document: &Document, stray: Span) -> bool {
    let end = gap_before(document, stray.start).start;
    let Some(closed) = end.checked_sub(1).and_then(|last| closed_by(document, Span::new(last, end))) else {
        return false;
    };
    let (start, indent) = (closed.span().start, |offset| line_indent(document, offset).len());
    let is_on_a_later_line = line_of(document, stray.start) > line_of(document, end);
    if line_of(document, start) == line_of(document, end) {
        return start == 0 && is_on_a_later_line;
    }
    let is_indented = closed.nth(0).is_some_and(|first| indent(first.entry_span().start) > indent(start));
    let starts_its_line = line_of(document, gap_before(document, end - 1).start) < line_of(document, end);
    stray.len() == 1
        && is_indented
        && starts_its_line
        && indent(end) == indent(start)
        && indent(stray.start) == indent(end)
}

/// Whether `stray` ends a document that is all on the first line, and the same closer follows on the next.
fn ends_only_line(document: &Document, stray: Span) -> bool {
    let Some(root) = document.root().map(Place::span).filter(|root| root.start == 0) else { return false };
    let last = Span::new(root.end - 1, root.end);
    gap_before(document, last.start).start == stray.end
        && (line_of(document, stray.start), line_of(document, last.start)) == (0, 1)
        && document.slice(last) == document.slice(stray)
}

/// Whether nothing but a comma can be missing after the entry whose last character is `last`.
fn parts_two_siblings(document: &Document, last: Span) -> bool {
    let trail = document.trail(last.start);
    let pair = trail.windows(2).rfind(|pair| pair[1].span().end == last.end);
    // Where keys repeat, the braces between two entries may be gone with the comma.
    let pair = pair.filter(|pair| !pair[0].has_duplicate_keys());
    let Some((before, after)) = pair.and_then(|pair| Some((pair[1], pair[0].nth(pair[1].index() + 1)?))) else {
        return false;
    };
    // A comma and a quote, or an item and its bracket, may have changed places.
    let holds_the_comma = before.as_str().is_some_and(|text| text.trim_end().ends_with(','))
        || after.key().or(after.as_str()).is_some_and(|text| text.trim_start().starts_with(','));
    let is_emptied = |item: Place| item.key().is_none() && item.is_array() && item.count() == 0;
    !holds_the_comma && !is_emptied(before) && !is_emptied(after)
}

/// Whether there is room for an item beside this comma of a list: nothing before it, or a space that a
/// doubled comma would not have, or an indented blank line after it.
fn marks_a_lost_item(document: &Document, fault: &Fault) -> bool {
    let is_in_list =
        document.trail(fault.span.start).into_iter().rfind(|place| place.is_container()).is_some_and(Place::is_array);
    if !is_in_list {
        return false;
    }
    if fault.kind == FaultKind::ExtraComma {
        return document.text().bytes_at(fault.span.start).prev() != Some(b',');
    }
    let gap: Vec<u8> = document.text().bytes_at(fault.span.end).take_while(u8::is_ascii_whitespace).collect();
    let mut below = gap.split_inclusive(|&byte| byte == b'\n').skip(1);
    below.any(|line| line.ends_with(b"\n") && matches!(line[0], b' ' | b'\t'))
}

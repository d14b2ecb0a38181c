//! The smallest edits of a JSON text that set, add and remove values.

use super::style::{Style, line_indent, own_line_indent};
use crate::syntax::{Document, Fragment, NewEntry, Place};
use crate::text::{Span, TextEdit, json_string};

fn lay_out(entry: &NewEntry, style: &Style, indent: Option<&str>) -> String {
    let key = entry.key.as_deref().map(|key| json_string(key) + style.colon).unwrap_or_default();
    key + &style.lay_out_value(&entry.value, indent)
}

/// Replaces the value at `place`.
pub fn set(document: &Document, place: Place, value: &Fragment) -> TextEdit {
    let is_root = place.slot() == place.span() && document.root().is_some_and(|root| root.span() == place.span());
    let indent = if is_root { Some(String::new()) } else { own_line_indent(document, place) };
    TextEdit::replace(place.span(), Style::of(document).lay_out_value(value, indent.as_deref()))
}

/// Adds entries to `container` after the entry `after`, or at its start.
pub fn insert(
    document: &Document,
    style: &Style,
    container: Place,
    after: Option<Place>,
    entries: &[NewEntry],
) -> TextEdit {
    let Some(neighbour) = after.or(container.nth(0)) else { return fill(document, container, style, entries) };
    let indent = own_line_indent(document, neighbour);
    let separator = indent.as_ref().map_or(style.comma.into(), |indent| format!(",{}{indent}", style.line_end));
    // Items that each take one line get a neighbour that does too.
    let text = document.text();
    let one_line = container.is_array()
        && neighbour.count() > 0
        && text.byte_to_line(neighbour.span().start) == text.byte_to_line(neighbour.span().end);
    let texts = entries.iter().map(|entry| lay_out(entry, style, indent.as_deref().filter(|_| !one_line)));
    match after {
        Some(after) => {
            TextEdit::insert(after.span().end, texts.map(|text| format!("{separator}{text}")).collect::<String>())
        }
        None => TextEdit::insert(neighbour.entry_span().start, texts.map(|text| text + &separator).collect::<String>()),
    }
}

/// Puts the first entries into an empty container.
fn fill(document: &Document, container: Place, style: &Style, entries: &[NewEntry]) -> TextEdit {
    let start = container.opener().end;
    let inside = Span::new(start, (container.span().end - 1).max(start));
    // Whatever else is between the brackets, such as a comment, stays.
    let is_blank = container.is_sound();
    let span = if is_blank { inside } else { Span::empty(start) };
    let Some(unit) = &style.unit else {
        return TextEdit::replace(
            span,
            entries.iter().map(|entry| lay_out(entry, style, None)).collect::<Vec<_>>().join(style.comma),
        );
    };
    let outer = line_indent(document, container.span().start);
    let indent = format!("{outer}{unit}");
    let lines: Vec<String> = entries
        .iter()
        .map(|entry| format!("{}{indent}{}", style.line_end, lay_out(entry, style, Some(&indent))))
        .collect();
    TextEdit::replace(
        span,
        lines.join(",") + &if is_blank { format!("{}{outer}", style.line_end) } else { String::new() },
    )
}

/// Removes `entry` from `container`, with its comma.
pub fn remove(container: Place, entry: Place) -> TextEdit {
    let previous = entry.index().checked_sub(1).and_then(|index| container.nth(index));
    TextEdit::delete(match (previous, container.nth(entry.index() + 1)) {
        (Some(previous), _) => Span::new(previous.span().end, entry.span().end),
        (None, Some(next)) => Span::new(entry.entry_span().start, next.entry_span().start),
        (None, None) if container.is_sound() => Span::new(container.opener().end, container.span().end - 1),
        (None, None) => entry.slot(),
    })
}

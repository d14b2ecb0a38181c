//! Writing single items and their parts.

use super::{Checklist, Line, Marker};
use crate::syntax::{Document, Fragment, Place};
use crate::text::{Span, TextEdit};

/// The line end that `document` uses.
pub fn line_end(document: &Document) -> &'static str {
    let first = document.text().line(0);
    let mut last_bytes = first.bytes_at(first.len_bytes()).reversed();
    match (last_bytes.next(), last_bytes.next()) {
        (Some(b'\n'), Some(b'\r')) => "\r\n",
        (Some(b'\r'), _) => "\r",
        _ => "\n",
    }
}

pub fn with_line_ends(text: &str, line_end: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n").replace('\n', line_end)
}

pub(super) fn line_start(document: &Document, offset: usize) -> usize {
    document.text().line_to_byte(document.text().byte_to_line(offset))
}

/// Whether the line that lies `distance` lines from the one at `offset` exists and is blank.
pub(super) fn is_blank_line(document: &Document, offset: usize, distance: isize) -> bool {
    let number = document.text().byte_to_line(offset).checked_add_signed(distance);
    let line = number.and_then(|number| document.text().get_line(number));
    line.is_some_and(|line| line.len_bytes() > 0 && line.chars().all(char::is_whitespace))
}

/// Whether `value` comes from a checklist, and so has a spelling there.
pub(super) fn is_copy(dialect: &Checklist, value: &Fragment) -> bool {
    value.document().dialect().name() == dialect.name
}

/// An item's lines, with their indentation and without the last line end.
pub(super) fn item(dialect: &Checklist, value: &Fragment) -> Option<String> {
    let (source, place) = (value.document(), Some(value.place()).filter(|place| place.is_object())?);
    if is_copy(dialect, value) {
        return Some(source.slice(Span::new(line_start(source, place.span().start), place.span().end)).into());
    }
    let (id, text) = (place.get("id").and_then(Place::as_id), place.text("text").unwrap_or_default());
    let checkbox = if place.get("done").and_then(Place::as_bool) == Some(true) { "[x]" } else { "[ ]" };
    // A bare number is an id only with a point after it.
    let labels = id.map_or([String::new(), String::new()], |id| [format!(" {id}"), format!(" {id}.")]);
    let mut lines = labels.into_iter().map(|label| format!("- {checkbox}{label} {text}").trim_end().to_owned());
    lines.find(|line| reads_as(dialect, line, id, text))
}

fn reads_as(dialect: &Checklist, line: &str, id: Option<&str>, text: &str) -> bool {
    let read = Marker::of(line).map(|marker| marker.id_and_text(dialect.id_shape));
    !line.contains(['\n', '\r']) && read == Some((id, text))
}

pub(super) fn set(dialect: &Checklist, document: &Document, place: Place, value: &Fragment) -> Option<TextEdit> {
    match place.key() {
        Some("done") if is_copy(dialect, value) && value.place().key() == Some("done") => {
            Some(TextEdit::replace(place.span(), value.document().slice(value.place().span())))
        }
        Some("done") => Some(TextEdit::replace(place.span(), if value.place().as_bool()? { "[x]" } else { "[ ]" })),
        Some("id" | "text") => set_words(dialect, document, place, value.place().as_id()?),
        None if place.is_object() => {
            let lines = Span::new(line_start(document, place.span().start), place.span().end);
            Some(TextEdit::replace(lines, with_line_ends(&item(dialect, value)?, line_end(document))))
        }
        _ => None,
    }
}

/// Replaces an id or a text, unless the line would then be read in another way.
fn set_words(dialect: &Checklist, document: &Document, place: Place, words: &str) -> Option<TextEdit> {
    let start = line_start(document, place.span().start);
    let whole = document.text().line(document.text().byte_to_line(start)).to_string();
    let (line, span) = (Line::all(&whole).next()?.text, place.span().relative_to(start));
    let (id, text) = Marker::of(line)?.id_and_text(dialect.id_shape);
    let (id, text) = if place.key() == Some("id") { (Some(words), text) } else { (id, words) };
    let written = if span.len() == 0 { format!(" {words}") } else { words.into() };
    let edited = format!("{}{written}{}", &line[..span.start], &line[span.end..]);
    reads_as(dialect, &edited, id, text).then(|| TextEdit::replace(place.span(), written))
}

/// Removes an item's lines. The items nested in it are entries of their own, and stay.
pub(super) fn remove(document: &Document, item: Place) -> TextEdit {
    let (text, span) = (document.text(), item.span());
    let is_spaced = is_blank_line(document, span.start, -1) && is_blank_line(document, span.end, 1);
    let next_line = text.byte_to_line(span.end) + 1 + usize::from(is_spaced);
    TextEdit::delete(Span::new(line_start(document, span.start), text.line_to_byte(next_line.min(text.len_lines()))))
}

//! Edits that keep each record on one line, as compact as the file's own.

use crate::syntax::json::{Style, render};
use crate::syntax::{Document, Fragment, NewEntry, Place};
use crate::text::{Span, TextEdit};

fn style(like: Option<&Document>) -> Style {
    let own = like.map_or_else(Style::default, Style::of);
    let has_member = like.and_then(|like| like.root()?.nth(0)?.nth(0)).is_some();
    if has_member { Style { unit: None, ..own } } else { Style { unit: None, colon: ":", comma: ",", ..own } }
}

/// Only the list of records is an array without a bracket.
fn is_root(place: Place) -> bool {
    place.is_array() && place.opener().len() == 0
}

/// The start of the line after the one that holds `offset`, unless the text ends first.
fn next_line(document: &Document, offset: usize) -> Option<usize> {
    let (text, next) = (document.text(), document.text().byte_to_line(offset) + 1);
    (next < text.len_lines()).then(|| text.line_to_byte(next))
}

pub(super) fn file(value: &Fragment, like: Option<&Document>) -> Option<String> {
    let style = style(like);
    let line = |record| style.lay_out_value(&Fragment::copy_of(value.document(), record), None) + style.line_end;
    value.place().is_array().then(|| value.place().items().map(line).collect())
}

pub(super) fn set(document: &Document, place: Place, value: &Fragment) -> Option<TextEdit> {
    let text =
        if is_root(place) { file(value, Some(document))? } else { style(Some(document)).lay_out_value(value, None) };
    Some(TextEdit::replace(place.span(), text))
}

pub(super) fn insert(
    document: &Document,
    container: Place,
    after: Option<Place>,
    entries: &[NewEntry],
) -> Option<TextEdit> {
    let style = style(Some(document));
    if !is_root(container) {
        return Some(render::insert(document, &style, container, after, entries));
    }
    let record = |entry: &NewEntry| entry.key.is_none().then(|| style.lay_out_value(&entry.value, None));
    let lines = entries.iter().map(record).collect::<Option<Vec<_>>>()?.join(style.line_end);
    Some(match after.map_or(Some(0), |after| next_line(document, after.span().end)) {
        _ if entries.is_empty() => TextEdit::insert(0, ""),
        Some(line) => TextEdit::insert(line, lines + style.line_end),
        None => TextEdit::insert(document.span().end, format!("{}{lines}", style.line_end)),
    })
}

pub(super) fn remove(document: &Document, container: Place, entry: Place) -> Option<TextEdit> {
    if !is_root(container) {
        return Some(render::remove(container, entry));
    }
    let (text, record) = (document.text(), entry.span());
    let start = text.line_to_byte(text.byte_to_line(record.start));
    let line = Span::new(start, next_line(document, record.end).unwrap_or(text.len_bytes()));
    let has_own_line = document.slice(line).trim_ascii().len() == record.len();
    Some(TextEdit::delete(if has_own_line { line } else { record }))
}

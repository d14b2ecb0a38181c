//! The smallest text edits that set, add and remove values. New values are given as JSON text.

use super::style::{Style, line_indent, own_line_indent};
use crate::syntax::{Document, Place};
use crate::text::{Span, TextEdit, json_string};

/// A member, or without a key an item, to be added.
#[derive(Clone, Debug)]
pub struct NewEntry {
    pub key: Option<String>,
    pub json: String,
}

impl NewEntry {
    pub fn member(key: &str, json: impl ToString) -> Self {
        Self { key: Some(key.into()), json: json.to_string() }
    }

    pub fn item(json: impl ToString) -> Self {
        Self { key: None, json: json.to_string() }
    }

    /// An entry of another document, spelt as it is there.
    pub fn copy_of(document: &Document, entry: Place) -> Self {
        Self { key: entry.key().map(Into::into), json: document.slice(entry.span()).into() }
    }

    fn lay_out(&self, style: &Style, indent: Option<&str>) -> String {
        let key = self.key.as_deref().map(|key| json_string(key) + style.colon).unwrap_or_default();
        key + &style.lay_out(&self.json, indent)
    }
}

/// Replaces the value at `place`.
pub fn set(document: &Document, place: Place, json: &str) -> TextEdit {
    let is_root = place.slot() == place.span() && document.root().is_some_and(|root| root.span() == place.span());
    let indent = if is_root { Some(String::new()) } else { own_line_indent(document, place) };
    TextEdit::replace(place.span(), Style::of(document).lay_out(json, indent.as_deref()))
}

/// Replaces the value under `key`, or adds the member.
pub fn put(document: &Document, object: Place, key: &str, json: &str) -> TextEdit {
    match object.get(key) {
        Some(member) => set(document, member, json),
        None => append(document, object, &[NewEntry::member(key, json)]),
    }
}

pub fn rename(member: Place, key: &str) -> Option<TextEdit> {
    Some(TextEdit::replace(member.key_span()?, json_string(key)))
}

pub fn append(document: &Document, container: Place, entries: &[NewEntry]) -> TextEdit {
    insert(document, container, container.last_entry(), entries)
}

/// Adds entries to `container` after the entry `after`, or at its start.
pub fn insert(document: &Document, container: Place, after: Option<Place>, entries: &[NewEntry]) -> TextEdit {
    let style = Style::of(document);
    let Some(neighbour) = after.or(container.nth(0)) else { return fill(document, container, &style, entries) };
    let indent = own_line_indent(document, neighbour);
    let separator = indent.as_ref().map_or(style.comma.into(), |indent| format!(",{}{indent}", style.line_end));
    // Items that each take one line get a neighbour that does too.
    let text = document.text();
    let one_line = container.is_array()
        && neighbour.count() > 0
        && text.byte_to_line(neighbour.span().start) == text.byte_to_line(neighbour.span().end);
    let texts = entries.iter().map(|entry| entry.lay_out(&style, indent.as_deref().filter(|_| !one_line)));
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
            entries.iter().map(|entry| entry.lay_out(style, None)).collect::<Vec<_>>().join(style.comma),
        );
    };
    let outer = line_indent(document, container.span().start);
    let indent = format!("{outer}{unit}");
    let lines: Vec<String> = entries
        .iter()
        .map(|entry| format!("{}{indent}{}", style.line_end, entry.lay_out(style, Some(&indent))))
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

#[cfg(test)]
mod tests {
    use super::*;

    fn with_member(text: &str, pointer: &str) -> String {
        let document = Document::parse(text);
        let edit = put(&document, document.root().unwrap().at(pointer).unwrap(), "n", r#"{"x":[1.50]}"#);
        document.edited(&[edit]).text().to_string()
    }

    #[test]
    fn a_new_member_follows_the_style_of_the_file() {
        assert_eq!(with_member(r#"{"a":1}"#, ""), r#"{"a":1,"n":{"x":[1.50]}}"#);
        assert_eq!(with_member(r#"{"a": {}}"#, "/a"), r#"{"a": {"n": {"x": [1.50]}}}"#);
        assert_eq!(
            with_member("{\r\n\t\"a\": {}\r\n}", "/a"),
            "{\r\n\t\"a\": {\r\n\t\t\"n\": {\r\n\t\t\t\"x\": [\r\n\t\t\t\t1.50\r\n\t\t\t]\r\n\t\t}\r\n\t}\r\n}"
        );
    }

    #[test]
    fn a_removal_takes_its_comma_along() {
        for (text, index, left) in [("[1, 2, 3]", 0, "[2, 3]"), ("[1, 2, 3]", 2, "[1, 2]"), ("[\n  1\n]", 0, "[]")] {
            let document = Document::parse(text);
            let root = document.root().unwrap();
            assert_eq!(document.edited(&[remove(root, root.nth(index).unwrap())]).text(), left);
        }
    }
}

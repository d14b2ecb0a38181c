//! What is being typed at a cursor: a new item, or an item's id.

use serde_json::Value;

use super::{Checklist, Line, Marker, Role, first_word, render};
use crate::syntax::{Cursor, Document, Spelling, Spelt};
use crate::text::{Span, TextEdit};

/// Ids that take no number away. Each workflow reads one of them as an id.
const STAND_IN_IDS: [&str; 2] = ["T000", "0.0"];

pub(super) fn at(dialect: &Checklist, document: &Document, offset: usize) -> Option<Cursor> {
    let start = render::line_start(document, offset);
    let whole = document.text().line(document.text().byte_to_line(offset)).to_string();
    let line = Line { start, text: whole.trim_end_matches(['\n', '\r']), role: Role::Prose, heading: None };
    match Marker::of(line.text) {
        Some(marker) => id(dialect, document, line, marker, offset),
        None => item(dialect, document, line, offset),
    }
}

/// At the end of a line that holds nothing, or only a bullet.
fn item(dialect: &Checklist, document: &Document, line: Line, offset: usize) -> Option<Cursor> {
    let typed = line.text.trim_start();
    let lead = match typed.trim_end() {
        _ if offset != line.span().end => return None,
        "" => "- ",
        "-" | "*" | "+" if typed.len() == 1 => " ",
        "-" | "*" | "+" => "",
        _ => return None,
    };
    let written = TextEdit::insert(offset, format!("{lead}[ ]"));
    let spelling = Words { dialect: *dialect, lead };
    Some(cursor(document, written, line.span_of(typed).start, String::new(), spelling))
}

/// In the first word after the box, unless that is a word of the item's text.
fn id(dialect: &Checklist, document: &Document, line: Line, marker: Marker, offset: usize) -> Option<Cursor> {
    let after_box = line.span_of(marker.checkbox).end;
    let word = match first_word(marker.rest) {
        "" => Span::empty(offset),
        word if (dialect.id_shape)(word).is_some() || word == marker.rest => line.span_of(word),
        _ => return None,
    };
    if offset <= after_box || offset < word.start || offset > word.end {
        return None;
    }
    let stand_in = STAND_IN_IDS.into_iter().find(|id| (dialect.id_shape)(id).is_some())?;
    let typed = document.slice(Span::new(word.start, offset)).into();
    Some(cursor(document, TextEdit::replace(word, stand_in), word.start, typed, Words { dialect: *dialect, lead: "" }))
}

fn cursor(document: &Document, written: TextEdit, stand_in: usize, typed: String, spelling: Words) -> Cursor {
    let (word, tidy) = (written.span, document.edited(&[written]));
    Cursor { word, typed, quote: None, is_key: false, also: None, tidy, stand_in, spelling: Box::new(spelling) }
}

struct Words {
    dialect: Checklist,
    /// What a new item needs before its box.
    lead: &'static str,
}

impl Words {
    /// A bare number is an id only with a point after it.
    fn label(&self, id: &str) -> String {
        if (self.dialect.id_shape)(id) == Some(id) { id.into() } else { format!("{id}.") }
    }
}

impl Spelling for Words {
    fn value(&self, value: &Value) -> Spelt {
        let text = match (value.as_str(), value["id"].as_str()) {
            (Some(id), _) => self.label(id),
            (None, None | Some("")) => format!("{}[ ] ", self.lead),
            (None, Some(id)) => format!("{}[ ] {} ", self.lead, self.label(id)),
        };
        Spelt { text, stops: Vec::new() }
    }

    /// No key is written.
    fn member(&self, _: &str, value: &Value) -> Spelt {
        self.value(value)
    }
}

//! Small edits to another tool's JSON settings, which leave every other byte and all comments in place.

use serde_json::Value;

use crate::edit;
use crate::syntax::{Document, FaultKind, NewEntry, Place};
use crate::text::{Position, Span, TextEdit, apply_edits, quoted};

/// A settings file that holds nothing.
pub const BARE: &str = "{}\n";

const BYTE_ORDER_MARK: char = '\u{feff}';

/// What the tool's own reader takes beyond JSON.
#[derive(Clone, Copy, PartialEq)]
pub enum Leniency {
    None,
    Comments,
    CommentsAndTrailingCommas,
}

pub struct Settings {
    has_byte_order_mark: bool,
    leniency: Leniency,
    written: Document,
    /// The same with spaces for its comments, so that every offset holds in both.
    plain: Document,
    comments: Vec<Span>,
}

impl Settings {
    /// The error says why the text cannot be read.
    pub fn read(text: &str, leniency: Leniency) -> Result<Self, String> {
        let body = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        let written = Document::json(body);
        let is_comment = |span: &Span| {
            leniency != Leniency::None && ["//", "/*"].iter().any(|start| body[span.start..span.end].starts_with(start))
        };
        let comments: Vec<Span> = written.faults().iter().map(|fault| fault.span).filter(is_comment).collect();
        let mut blanked = body.as_bytes().to_vec();
        for comment in &comments {
            let bytes = blanked[comment.start..comment.end].iter_mut();
            bytes.filter(|byte| !b"\r\n".contains(byte)).for_each(|byte| *byte = b' ');
        }
        let plain = Document::json(&String::from_utf8_lossy(&blanked));
        let is_allowed = |kind| kind == FaultKind::TrailingComma && leniency == Leniency::CommentsAndTrailingCommas;
        if let Some(fault) = plain.faults().iter().find(|fault| !is_allowed(fault.kind)) {
            let line = Position::for_people(plain.text(), fault.span.start).line;
            return Err(format!("line {line}: {}", fault.message()));
        }
        if !plain.root().is_some_and(Place::is_object) {
            return Err("expected a JSON object".into());
        }
        Ok(Self { has_byte_order_mark: body.len() < text.len(), leniency, written, plain, comments })
    }

    pub fn text(&self) -> String {
        self.with_mark(self.written.text())
    }

    fn with_mark(&self, body: impl ToString) -> String {
        let mut text = body.to_string();
        if self.has_byte_order_mark {
            text.insert(0, BYTE_ORDER_MARK);
        }
        text
    }

    pub fn at(&self, pointer: &str) -> Option<Place<'_>> {
        self.plain.root()?.at(pointer)
    }

    fn apply(&mut self, edits: &[TextEdit]) -> Result<(), String> {
        let (edited, _) = apply_edits(self.written.text(), edits);
        *self = Self::read(&self.with_mark(edited), self.leniency)
            .map_err(|_| "it is laid out in a way that cannot be edited safely")?;
        Ok(())
    }

    fn comments_in(&self, span: Span) -> impl Iterator<Item = &Span> {
        self.comments.iter().filter(move |comment| span.start <= comment.start && comment.end <= span.end)
    }

    /// Adds `key` with `value` to the object at `pointer`, unless it has that key.
    pub fn ensure(&mut self, pointer: &str, key: &str, value: Value) -> Result<(), String> {
        let object =
            self.at(pointer).filter(|place| place.is_object()).ok_or_else(|| expected("an object", pointer))?;
        if object.get(key).is_some() {
            return Ok(());
        }
        self.apply(&self.appending(object, NewEntry::member(key, value))?)
    }

    /// Adds `value` to the array at `pointer`.
    pub fn push(&mut self, pointer: &str, value: Value) -> Result<(), String> {
        let array = self.at(pointer).filter(|place| place.is_array()).ok_or_else(|| expected("an array", pointer))?;
        self.apply(&self.appending(array, NewEntry::item(value))?)
    }

    fn appending(&self, container: Place, entry: NewEntry) -> Result<Vec<TextEdit>, String> {
        let edit = edit::append(&self.plain, container, &[entry]).ok_or("nothing can be added to it")?;
        let tail = Span::new(edit.span.start, container.span().end);
        let Some(last_comment) = self.comments_in(tail).last() else { return Ok(vec![edit]) };
        if container.count() == 0 {
            return Ok(vec![TextEdit::insert(edit.span.start, edit.text.trim_end())]);
        }
        // A comment after the last entry stays with that entry.
        let on_new_line = edit.text.strip_prefix(',').filter(|rest| rest.starts_with(['\r', '\n']));
        Ok(match on_new_line.filter(|_| !self.plain.slice(tail).contains(',')) {
            Some(rest) => {
                let end = last_comment.start + self.written.slice(*last_comment).trim_end_matches(['\r', '\n']).len();
                vec![TextEdit::insert(edit.span.start, ","), TextEdit::insert(end, rest)]
            }
            None => vec![edit],
        })
    }

    /// Removes the value at `pointer`, and then each container around it that this leaves empty.
    pub fn remove(&mut self, pointer: &str) -> Result<(), String> {
        let Some((parent, _)) = pointer.rsplit_once('/') else { return Ok(()) };
        let Some((container, entry)) = self.at(parent).zip(self.at(pointer)) else { return Ok(()) };
        let edit = edit::remove(&self.plain, container, entry).ok_or("nothing can be removed from it")?;
        let edits = match self.comments_in(edit.span).next() {
            Some(_) => self.sparing_comments(edit.span, entry.entry_span()),
            None => vec![edit],
        };
        self.apply(&edits)?;
        let is_empty = |place: Place| place.count() == 0 && self.comments_in(place.span()).next().is_none();
        if self.at(parent).is_some_and(is_empty) { self.remove(parent) } else { Ok(()) }
    }

    /// Deletes `entry` and its comma, but not the comments in the rest of `span`.
    fn sparing_comments(&self, span: Span, entry: Span) -> Vec<TextEdit> {
        let gaps = [Span::new(span.start, entry.start), Span::new(entry.end, span.end)];
        let comma = gaps.iter().find_map(|gap| Some(gap.start + self.plain.slice(*gap).find(',')?));
        // The line break before it may end a comment, and can go only if another follows.
        let rest = self.plain.slice(Span::new(entry.end, self.plain.span().end));
        let ends_line = rest.trim_start_matches([' ', '\t', ',']).starts_with(['\r', '\n']);
        let before = self.written.slice(Span::new(0, entry.start));
        let start = if ends_line { before.trim_end().len() } else { entry.start };
        let comma = comma.map(|at| TextEdit::delete(Span::new(at, at + 1)));
        comma.into_iter().chain([TextEdit::delete(Span::new(start, entry.end))]).collect()
    }
}

fn expected(what: &str, pointer: &str) -> String {
    format!("expected {what} at {}", quoted(pointer))
}

//! What is being typed at a cursor in JSON.

use serde_json::Value;

use super::{JSON, Style};
use crate::syntax::{Cursor, Document, Place, Spelling, Spelt};
use crate::text::{Span, TextEdit, json_string};

/// A closing quote further away than this is not looked for.
const LONGEST_STRING: usize = 2_000;

/// Reading the text from a known place in the tree up to the cursor.
struct Scan {
    /// For each container that is open, whether it is an object.
    containers: Vec<bool>,
    /// The last character before the word that is not white space, and where it ends.
    previous: (char, usize),
    /// Where the unfinished word starts, and whether it is a string.
    word: Option<(usize, bool)>,
}

fn is_bare(character: char) -> bool {
    !character.is_whitespace() && !"{}[],:\"".contains(character)
}

impl Scan {
    fn up_to(document: &Document, top: Place, offset: usize) -> Option<Self> {
        let mut place = Some(top).filter(|top| top.is_container() && top.opener().end <= offset)?;
        let mut containers = Vec::new();
        let (start, first) = loop {
            containers.push(place.is_object());
            // An unclosed string ends at the cursor, where the next entry's slot starts too.
            match place.entry_before(offset - 1) {
                Some(entry) if entry.is_container() && entry.opener().end <= offset => place = entry,
                // The entry before is read too, since it may or may not end in a comma.
                Some(entry) => break Self::start_before(document, place, entry),
                None => break (place.opener().end, '['),
            }
        };
        let mut scan = Self { containers, previous: (first, start), word: None };
        scan.read(&document.slice(Span::new(start, offset)), start);
        Some(scan)
    }

    /// Where `entry`'s slot starts, and what stands before that.
    fn start_before(document: &Document, container: Place, entry: Place) -> (usize, char) {
        let Some(earlier) = entry.index().checked_sub(1).and_then(|index| container.nth(index)) else {
            return (container.opener().end, '[');
        };
        let end = earlier.span().end.min(entry.slot().start);
        (end, if earlier.span().len() == 0 && document.slice(earlier.slot()).contains(':') { ':' } else { '"' })
    }

    fn read(&mut self, text: &str, start: usize) {
        let mut is_escaped = false;
        for (at, character) in text.char_indices().map(|(at, character)| (start + at, character)) {
            let end = at + character.len_utf8();
            if matches!(self.word, Some((_, true))) {
                if character == '"' && !is_escaped || matches!(character, '\r' | '\n') {
                    (self.word, self.previous) = (None, ('"', if character == '"' { end } else { at }));
                }
                is_escaped = !is_escaped && character == '\\';
                continue;
            }
            if is_bare(character) {
                self.word.get_or_insert((at, false));
                continue;
            }
            if self.word.take().is_some() {
                self.previous = ('"', at);
            }
            match character {
                '"' => self.word = Some((at, true)),
                '{' | '[' => self.containers.push(character == '{'),
                '}' | ']' => drop(self.containers.pop()),
                _ => {}
            }
            if character != '"' && !character.is_whitespace() {
                self.previous = (character, end);
            }
        }
    }
}

/// The cursor inside the value `top`. Nothing, outside it and directly behind a finished value.
/// `is_one_line` says that a completion must not break the line.
pub(in crate::syntax) fn inside(document: &Document, top: Place, offset: usize, is_one_line: bool) -> Option<Cursor> {
    let Scan { containers, previous: (previous, previous_end), word } = Scan::up_to(document, top, offset)?;
    let (start, is_quoted) = word.unwrap_or((offset, false));
    let follows_value = !"{[,:".contains(previous);
    if follows_value && previous_end == start {
        return None;
    }
    let after = |offset: usize| document.text().chars_at(document.text().byte_to_char(offset));
    let rest = match (is_quoted, after(offset).next()) {
        (true, _) => rest_of_string(after(offset)).unwrap_or(0),
        (false, Some('"')) if word.is_none() => rest_of_string(after(offset + 1)).map_or(0, |rest| rest + 1),
        (false, _) => after(offset).take_while(|&c| is_bare(c)).map(char::len_utf8).sum(),
    };
    let word = Span::new(start, offset + rest);
    let ends_search = |character: &char| !character.is_whitespace() || is_one_line && *character == '\n';
    let next = after(word.end).find(ends_search).filter(|&next| next != '\n');
    let is_key = *containers.last()? && previous != ':';
    let stand_in = match (is_key, next) {
        (true, Some(':')) => "\"\"",
        (true, _) => "\"\":null",
        (false, _) => "null",
    };
    let comma = if next.is_some_and(|next| !",:}]".contains(next)) { "," } else { "" };
    let tidy = document.edited(&[TextEdit::replace(word, format!("{stand_in}{comma}"))]);
    let mut style = Style::of(document);
    // An empty root shows no style, and a list that is on one line stays there.
    let line = |offset: usize| document.text().byte_to_line(offset);
    let is_inline = |holder: Place| line(holder.span().start.min(offset)) == line(offset) && holder.count() > 1;
    if is_one_line || tidy.trail(word.start).into_iter().nth_back(1).is_some_and(is_inline) {
        style.unit = None;
    }
    Some(Cursor {
        word,
        typed: document.slice(Span::new(start + usize::from(is_quoted), offset)).into(),
        quote: is_quoted.then_some('"'),
        is_key,
        also: follows_value.then(|| TextEdit::insert(previous_end, ",")),
        tidy,
        stand_in: word.start,
        spelling: Box::new(JsonSpelling { style, has_colon: next == Some(':'), comma }),
    })
}

/// The cursor on a line of JSON Lines.
pub(in crate::syntax) fn on_line(document: &Document, offset: usize) -> Option<Cursor> {
    let (text, root) = (document.text(), document.root()?);
    let line = text.byte_to_line(offset);
    if !text.line(line).chars().all(char::is_whitespace) {
        let record = root.entry_before(offset).filter(|record| text.byte_to_line(record.span().start) == line)?;
        return inside(document, record, offset, true);
    }
    let style = Style { unit: None, ..Style::of(document) };
    Some(Cursor {
        word: Span::empty(offset),
        typed: String::new(),
        quote: None,
        is_key: false,
        also: None,
        tidy: document.edited(&[TextEdit::insert(offset, "{}")]),
        stand_in: offset,
        spelling: Box::new(JsonSpelling { style, has_colon: false, comma: "" }),
    })
}

struct JsonSpelling {
    style: Style,
    has_colon: bool,
    /// What must follow the entry.
    comma: &'static str,
}

impl Spelling for JsonSpelling {
    fn value(&self, value: &Value) -> Spelt {
        Spelt::read(JSON, self.style.lay_out(&value.to_string(), Some(""))).between("", self.comma)
    }

    fn member(&self, key: &str, value: &Value) -> Spelt {
        let key = json_string(key);
        if self.has_colon {
            Spelt { text: key, stops: Vec::new() }
        } else {
            self.value(value).between(&(key + self.style.colon), "")
        }
    }
}

/// The bytes up to and with the closing quote, unless that quote looks as if it opened the next string.
fn rest_of_string(mut characters: impl Iterator<Item = char>) -> Option<usize> {
    let (mut length, mut is_escaped) = (0, false);
    loop {
        let character = characters.next().filter(|c| !matches!(c, '\r' | '\n') && length < LONGEST_STRING)?;
        length += character.len_utf8();
        if character == '"' && !is_escaped {
            let next = characters.find(|c| !matches!(c, ' ' | '\t'));
            return next.is_none_or(|next| ":,}]\r\n".contains(next)).then_some(length);
        }
        is_escaped = !is_escaped && character == '\\';
    }
}

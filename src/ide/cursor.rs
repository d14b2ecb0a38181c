//! What is being typed at a cursor.
//!
//! The tree of a half-typed entry is a guess. So the word under the cursor is found in the text,
//! and a well-formed entry is put in its place; that copy's tree then says where the cursor is.

use crate::syntax::{Document, Place};
use crate::text::{Span, TextEdit};

/// A closing quote further away than this is not looked for.
const LONGEST_STRING: usize = 2_000;

pub(super) struct Cursor {
    /// The word or string that a completion replaces. It may be empty.
    pub word: Span,
    /// The part of it before the cursor, without its quote.
    pub typed: String,
    pub is_quoted: bool,
    pub is_key: bool,
    /// The end of the entry before, if no comma follows it yet.
    pub lacks_comma_at: Option<usize>,
    /// The first character after the word that is not white space.
    pub next: Option<char>,
    /// The document with a well-formed entry at `word.start`.
    pub tidy: Document,
}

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
    fn up_to(document: &Document, offset: usize) -> Option<Self> {
        let mut place = document.root().filter(|root| root.is_container() && root.opener().end <= offset)?;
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

impl Cursor {
    /// Nothing, outside the root and directly behind a finished value.
    pub fn at(document: &Document, offset: usize) -> Option<Self> {
        let Scan { containers, previous: (previous, previous_end), word } = Scan::up_to(document, offset)?;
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
        let next = after(word.end).find(|character| !character.is_whitespace());
        let is_key = *containers.last()? && previous != ':';
        let stand_in = match (is_key, next) {
            (true, Some(':')) => "\"\"",
            (true, _) => "\"\":null",
            (false, _) => "null",
        };
        let mut cursor = Self {
            word,
            typed: document.slice(Span::new(start + usize::from(is_quoted), offset)).into(),
            is_quoted,
            is_key,
            lacks_comma_at: follows_value.then_some(previous_end),
            next,
            tidy: document.clone(),
        };
        let comma = if cursor.needs_comma_after() { "," } else { "" };
        cursor.tidy = document.edited(&[TextEdit::replace(word, format!("{stand_in}{comma}"))]);
        Some(cursor)
    }

    pub fn needs_comma_after(&self) -> bool {
        self.next.is_some_and(|next| !",:}]".contains(next))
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

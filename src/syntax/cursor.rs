//! What is being typed at a cursor, and how a completion is written there.
//!
//! The tree of a half-typed entry is a guess. So a dialect finds the word under the cursor in the
//! text, and puts a well-formed entry in its place; that copy's tree then says where the cursor is.

use serde_json::Value;

use super::{Dialect, Document, Place};
use crate::text::{Span, TextEdit};

pub struct Cursor {
    /// The word or string that a completion replaces. It may be empty.
    pub word: Span,
    /// The part of it before the cursor, without its quote.
    pub typed: String,
    /// The quote that it starts with.
    pub quote: Option<char>,
    pub is_key: bool,
    /// What a completion needs elsewhere, such as a comma after the entry before.
    pub also: Option<TextEdit>,
    /// The document with a well-formed entry in the word's place. For a key, that entry's key is empty.
    pub tidy: Document,
    /// Where that key or value starts.
    pub stand_in: usize,
    pub spelling: Box<dyn Spelling>,
}

impl Cursor {
    /// The way to the entry that stands in for the word, if it was read as it was meant.
    pub fn trail(&self) -> Option<Vec<Place<'_>>> {
        let trail = self.tidy.trail(self.stand_in);
        (trail.len() > 1 && trail.last()?.key().is_some_and(str::is_empty) == self.is_key).then_some(trail)
    }
}

/// Writes what replaces a cursor's word, in the style of its surroundings.
pub trait Spelling {
    fn value(&self, value: &Value) -> Spelt;

    /// Only the key, where a colon follows already.
    fn member(&self, key: &str, value: &Value) -> Spelt;
}

#[derive(Default)]
pub struct Spelt {
    /// Its lines after the first lack the indentation of the cursor's line.
    pub text: String,
    /// The offsets in `text` at which something is left to type.
    pub stops: Vec<usize>,
}

impl Spelt {
    /// `text`, which `dialect` can read alone, with a stop inside each empty string and container.
    pub fn read(dialect: &'static dyn Dialect, text: String) -> Self {
        fn add_blanks(place: Place, stops: &mut Vec<usize>) {
            if (place.as_str() == Some("") || place.is_container() && place.count() == 0) && place.span().len() == 2 {
                stops.push(place.span().start + 1);
            }
            place.entries().for_each(|entry| add_blanks(entry, stops));
        }
        let mut stops = Vec::new();
        Document::read(dialect, text.as_str()).root().into_iter().for_each(|root| add_blanks(root, &mut stops));
        Self { text, stops }
    }

    pub fn between(self, before: &str, after: &str) -> Self {
        let stops = self.stops.into_iter().map(|stop| stop + before.len()).collect();
        Self { text: [before, &self.text, after].concat(), stops }
    }

    /// Leaves out the closing quote of the string that it starts with, for an editor that keeps `rest`
    /// of the word after the cursor. Gives whether it does start with one.
    pub fn end_before(&mut self, rest: &str) -> bool {
        let mut strings = serde_json::Deserializer::from_str(&self.text).into_iter::<String>();
        let is_string = strings.next().is_some_and(|first| first.is_ok());
        let whole = self.text.strip_suffix(rest).filter(|_| rest == "\"").map(str::len);
        self.text.truncate(whole.unwrap_or(strings.byte_offset().saturating_sub(1)));
        self.stops.retain(|&stop| stop <= self.text.len());
        is_string
    }
}

//! Text as ropes and byte spans: edits, positions, decoding and quoting.

mod changes;
mod decode;
mod edit;
mod position;
mod words;

pub use changes::Changes;
pub use decode::{Undecodable, decode};
pub use edit::{TextEdit, apply_edits, edits_between};
pub use position::{Position, Unit};
pub use words::{count, join_some, json_string, markdown, printable, quoted};

use std::borrow::Cow;

use ropey::Rope;

/// A range of bytes in a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    pub fn empty(at: usize) -> Self {
        Self::new(at, at)
    }

    pub fn len(self) -> usize {
        self.end - self.start
    }

    /// Whether the spans overlap or meet end to start, as a cursor meets a word.
    pub fn touches(self, other: Span) -> bool {
        self.start <= other.end && other.start <= self.end
    }

    pub fn shifted(self, by: usize) -> Self {
        Self::new(self.start + by, self.end + by)
    }

    pub fn relative_to(self, origin: usize) -> Self {
        Self::new(self.start - origin, self.end - origin)
    }

    pub fn of(self, text: &Rope) -> Cow<'_, str> {
        text.byte_slice(self.start..self.end).into()
    }
}

//! Reading the plain objects in the later part of a large text on another thread, while the parser
//! is in the earlier part.
//!
//! That thread only guesses where objects start. The parser takes one if it comes to the same place
//! with the same indentation, so a wrong guess costs time and changes no result.

use std::thread::{self, JoinHandle};

use ropey::Rope;

use super::plain::Plain;
use crate::syntax::MAX_DEPTH;
use crate::syntax::run::Run;

/// Below this a thread costs more than it saves. Small in tests, so that small texts go this way.
pub(super) const WORTH_A_THREAD: usize = if cfg!(any(test, fuzzing)) { 256 } else { 256 << 10 };

struct Object {
    start: usize,
    indent: Option<u16>,
    entries: Run,
    end: usize,
}

#[derive(Default)]
pub(super) struct Ahead {
    from: usize,
    reading: Option<JoinHandle<Vec<Object>>>,
    /// Last first.
    objects: Vec<Object>,
}

impl Ahead {
    /// Reads nothing if the text is small, or the system has no thread to give.
    pub fn start(text: &Rope) -> Self {
        if text.len_bytes() < WORTH_A_THREAD {
            return Self::default();
        }
        // The parser has the smaller share, because it also reads what lies between the objects.
        let (text, from) = (text.clone(), text.char_to_byte(text.len_chars() / 20 * 9));
        let reading = thread::Builder::new().spawn(move || objects_from(&text, from)).ok();
        Self { from, reading, objects: Vec::new() }
    }

    /// What [`Plain::read`] would give, if it has been read already.
    pub fn take(&mut self, start: usize, indent: Option<u16>, depth: usize) -> Option<(Run, usize)> {
        if let Some(reading) = self.reading.take_if(|_| start >= self.from) {
            self.objects = reading.join().ok()?;
        }
        while self.objects.pop_if(|passed| passed.start < start).is_some() {}
        let object = self.objects.pop_if(|next| next.start == start && next.indent == indent)?;
        (depth + usize::from(object.entries.contents.depth) <= MAX_DEPTH).then_some((object.entries, object.end))
    }
}

fn objects_from(text: &Rope, mut at: usize) -> Vec<Object> {
    let (mut plain, mut objects) = (Plain::default(), Vec::new());
    while let Some((start, indent)) = plain.next_brace(text, at) {
        let read = plain.read(text, start, indent, 0);
        at = read.as_ref().map_or(start + 1, |(_, end)| *end);
        objects.extend(read.map(|(entries, end)| Object { start, indent, entries, end }));
    }
    objects.reverse();
    objects
}

//! Anchors, and the copies of their values that aliases stand for.

use foldhash::HashMap;

use crate::syntax::footprint::Footprint;
use crate::syntax::run::Run;
use crate::syntax::tree::{Entry, Node};
use crate::syntax::{Built, FaultKind, MAX_DEPTH, Place, Value};
use crate::text::Span;

/// How many values the aliases of a file may stand for, beside one for each of its bytes.
const MOST_COPIES: usize = 100_000;
/// A text counts as one more value for each so many bytes.
const BYTES_PER_COPY: usize = 64;

pub(super) struct Anchors {
    values: HashMap<String, Built>,
    copies_left: usize,
}

impl Anchors {
    pub fn for_text(length: usize) -> Self {
        Self { values: HashMap::default(), copies_left: MOST_COPIES + length }
    }

    pub fn are_used(&self) -> bool {
        !self.values.is_empty()
    }

    pub fn has(&self, name: &str) -> bool {
        self.values.contains_key(name)
    }

    /// Until it is finished, an alias to it would expand without end.
    pub fn begin(&mut self, name: &str) {
        self.values.remove(name);
    }

    /// An anchor of the same name inside the value is the later one, and stays.
    pub fn finish(&mut self, name: &str, value: &Built) {
        self.values.entry(name.into()).or_insert_with(|| value.clone());
    }

    /// The value of the alias at `span`, which has `depth` containers around it.
    pub fn follow(&mut self, name: &str, span: Span, depth: usize) -> Result<Built, FaultKind> {
        let original = self.values.get(name).ok_or(FaultKind::PastLimit)?.clone();
        let value = self.copy(original.place(), 1, span.len().saturating_sub(1), depth)?;
        Ok(Built::scalar(span, value))
    }

    /// The star is the opener. The entries take no room, so that each value below has the span of the name.
    fn copy(&mut self, original: Place, opener: u8, name_length: usize, depth: usize) -> Result<Value, FaultKind> {
        let bytes = original.as_id().map_or(0, str::len) + original.key().map_or(0, str::len);
        self.copies_left = self.copies_left.checked_sub(1 + bytes / BYTES_PER_COPY).ok_or(FaultKind::PastLimit)?;
        if !original.is_container() {
            return Ok(original.value().clone());
        }
        if depth >= MAX_DEPTH {
            return Err(FaultKind::TooDeep);
        }
        let mut entries = Vec::with_capacity(original.count());
        for entry in original.entries() {
            entries.push(Entry {
                width: 0,
                key: entry.key().map(Into::into),
                start: 0,
                key_len: if entry.key().is_some() { name_length as u32 } else { 0 },
                value_start: 0,
                node: Node::new(name_length, self.copy(entry, 0, name_length, depth + 1)?),
                faults: None,
                footprint: Footprint::NEVER,
            });
        }
        let run = Run::of(entries.into_iter());
        Ok(Built::container(Span::default(), opener, run, original.integrity(), original.is_object()).node.value)
    }
}

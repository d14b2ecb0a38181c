//! Building a tree from absolute spans, as a parser reports them.

use std::sync::Arc;

use smol_str::SmolStr;

use super::footprint::Footprint;
use super::run::Run;
use super::tree::{Container, Entry, Node};
use super::{Fault, Integrity, Place, Tree, Value};
use crate::text::Span;

/// A finished value and where it starts.
#[derive(Clone)]
pub struct Built {
    pub(super) start: usize,
    pub(super) node: Node,
}

/// An item or a member.
pub struct BuiltEntry {
    /// Where its key starts, or its bullet, or else its value.
    pub(super) start: usize,
    /// The key, and the length that it is written with.
    pub(super) key: Option<(SmolStr, usize)>,
    pub(super) value: Built,
    /// They lie after the entry before this one.
    pub(super) faults: Vec<Fault>,
}

impl BuiltEntry {
    pub fn item(start: usize, value: Built) -> Self {
        Self { start, key: None, value, faults: Vec::new() }
    }

    /// `key_span` is empty for a key that is not written, and ends at or before the value's start.
    pub fn member(key: impl Into<SmolStr>, key_span: Span, value: Built) -> Self {
        Self { start: key_span.start, key: Some((key.into(), key_span.len())), value, faults: Vec::new() }
    }

    /// An entry of a finished tree, to be used in another.
    pub(super) fn of(place: Place) -> Self {
        Self {
            start: place.entry_span().start,
            key: place.key().map(|key| (key.into(), place.key_span().map_or(0, Span::len))),
            value: Built::scalar(place.span(), place.value().clone()),
            faults: place.entry_faults().collect(),
        }
    }

    pub(super) fn shifted(mut self, by: isize) -> Self {
        let shift = |offset: usize| offset.saturating_add_signed(by);
        (self.start, self.value.start) = (shift(self.start), shift(self.value.start));
        let moved = |fault: Fault| fault.moved(|span| Span::new(shift(span.start), shift(span.end)));
        Self { faults: self.faults.into_iter().map(moved).collect(), ..self }
    }

    /// The entry whose slot starts at `slot`.
    pub(super) fn placed(self, slot: usize) -> Entry {
        let (key, key_len) = self.key.unzip();
        let has_faults = !self.faults.is_empty();
        let faults = self.faults.into_iter().map(|fault| fault.moved(|span| span.relative_to(slot)));
        Entry {
            width: (self.value.span().end - slot) as u32,
            key,
            start: (self.start - slot) as u32,
            key_len: key_len.unwrap_or(0) as u32,
            value_start: (self.value.start - slot) as u32,
            node: self.value.node,
            faults: has_faults.then(|| Arc::new(faults.collect())),
            footprint: Footprint::NEVER,
        }
    }
}

impl Built {
    pub fn scalar(span: Span, value: Value) -> Self {
        Self { start: span.start, node: Node::new(span.len(), value) }
    }

    /// The entries are in text order, do not overlap, and lie in `span` after its first `opener` bytes,
    /// which are what a finding about the container marks.
    pub fn array(span: Span, opener: u8, items: Vec<BuiltEntry>, integrity: Integrity) -> Self {
        Self::container(span, opener, Run::of(placed(span.start + usize::from(opener), items)), integrity, false)
    }

    /// As [`Built::array`].
    pub fn object(span: Span, opener: u8, members: Vec<BuiltEntry>, integrity: Integrity) -> Self {
        Self::container(span, opener, Run::of(placed(span.start + usize::from(opener), members)), integrity, true)
    }

    /// An object or an array. It is not whole if one of its entries may hide others.
    pub(super) fn container(span: Span, opener: u8, entries: Run, integrity: Integrity, is_object: bool) -> Self {
        let integrity = if entries.may_hide_entries { integrity.max(Integrity::Partial) } else { integrity };
        let container = Arc::new(Container { opener, integrity, ..Container::sound(entries, is_object) });
        Self::scalar(span, if is_object { Value::Object(container) } else { Value::Array(container) })
    }

    pub(super) fn place(&self) -> Place<'_> {
        Place::root(&self.node, self.start)
    }

    pub fn span(&self) -> Span {
        Span::new(self.start, self.start + self.node.len as usize)
    }
}

/// Consecutive entries, of which the first one's slot starts at `slot`.
pub(super) fn placed(mut slot: usize, entries: Vec<BuiltEntry>) -> impl ExactSizeIterator<Item = Entry> {
    entries.into_iter().map(move |entry| {
        let end = entry.value.span().end;
        entry.placed(std::mem::replace(&mut slot, end))
    })
}

impl Tree {
    pub fn new(root: Option<Built>, mut faults: Vec<Fault>) -> Self {
        faults.sort_by_key(|fault| fault.span.start);
        Self { root: root.map(|root| (root.start, root.node)), faults, notes: None }
    }
}

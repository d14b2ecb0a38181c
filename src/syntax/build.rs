//! Building a tree from absolute spans, as a parser reports them.

use std::sync::Arc;

use smol_str::SmolStr;

use super::footprint::Footprint;
use super::run::Run;
use super::tree::{Container, Entry, Node};
use super::{Fault, Integrity, Tree, Value};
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
    start: usize,
    key: Option<(SmolStr, usize)>,
    value: Built,
}

impl BuiltEntry {
    pub fn item(start: usize, value: Built) -> Self {
        Self { start, key: None, value }
    }

    /// `key_span` is empty for a key that is not written, and ends at or before the value's start.
    pub fn member(key: impl Into<SmolStr>, key_span: Span, value: Built) -> Self {
        Self { start: key_span.start, key: Some((key.into(), key_span.len())), value }
    }

    /// The entry whose slot starts at `slot`.
    pub(super) fn placed(self, slot: usize) -> Entry {
        let (key, key_len) = self.key.unzip();
        Entry {
            width: (self.value.span().end - slot) as u32,
            key,
            start: (self.start - slot) as u32,
            key_len: key_len.unwrap_or(0) as u32,
            value_start: (self.value.start - slot) as u32,
            node: self.value.node,
            faults: None,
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
        Self::scalar(span, Value::Array(container(span, opener, items, integrity, false)))
    }

    /// As [`Built::array`].
    pub fn object(span: Span, opener: u8, members: Vec<BuiltEntry>, integrity: Integrity) -> Self {
        Self::scalar(span, Value::Object(container(span, opener, members, integrity, true)))
    }

    pub fn span(&self) -> Span {
        Span::new(self.start, self.start + self.node.len as usize)
    }
}

fn container(
    span: Span,
    opener: u8,
    entries: Vec<BuiltEntry>,
    integrity: Integrity,
    is_object: bool,
) -> Arc<Container> {
    let mut slot = span.start + usize::from(opener);
    let placed = entries.into_iter().map(|entry| {
        let end = entry.value.span().end;
        entry.placed(std::mem::replace(&mut slot, end))
    });
    Arc::new(Container { opener, integrity, ..Container::sound(Run::of(placed), is_object) })
}

impl Tree {
    pub fn new(root: Option<Built>, mut faults: Vec<Fault>) -> Self {
        faults.sort_by_key(|fault| fault.span.start);
        Self { root: root.map(|root| (root.start, root.node)), faults, notes: None }
    }
}

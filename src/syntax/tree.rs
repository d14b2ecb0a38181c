//! The syntax tree. Every offset in it is relative, so a subtree stays valid when text moves.

use std::any::Any;
use std::sync::Arc;

use foldhash::{HashSet, HashSetExt};
use smol_str::SmolStr;

use super::fault::{Fault, bracket_cost};
use super::footprint::Footprint;
use super::place::Entries;
use super::run::{Parts, Run};

/// What a dialect made of a text.
#[derive(Debug, Default)]
pub struct Tree {
    /// The root and its offset, unless the text holds no document.
    pub(super) root: Option<(usize, Node)>,
    /// Every fault, in text order.
    pub(super) faults: Vec<Fault>,
    /// Whatever else the dialect needs to read the next version quickly.
    pub(super) notes: Option<Box<dyn Any + Send + Sync>>,
}

/// A value and the number of bytes it takes.
#[derive(Clone, Debug)]
pub struct Node {
    pub(super) len: u32,
    pub(super) value: Value,
}

/// What stands at a place in the document.
#[derive(Clone, Debug)]
pub enum Value {
    Null,
    Bool(bool),
    /// As spelt, so that `1.50` and integers of any size survive.
    Number(SmolStr),
    String(SmolStr),
    Array(Arc<Container>),
    Object(Arc<Container>),
    /// Missing, or readable only by a guess. No rule judges it.
    Unreadable,
    /// The file ends before this value does.
    CutOff,
}

/// How far a container's list of entries can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Integrity {
    Whole,
    /// The entries belong here, but some may be missing.
    Partial,
    /// A bracket was guessed, so entries may belong to another container.
    Guessed,
}

/// An array or an object.
#[derive(Debug)]
pub struct Container {
    pub(super) entries: Run,
    /// The length of the opening bracket: 0 where it is missing.
    pub(super) opener: u8,
    pub(super) cut_off: bool,
    pub(super) integrity: Integrity,
    /// Faults outside any entry, relative to the container's start.
    pub(super) faults: Box<[Fault]>,
    /// The sorted indices of members whose key occurs again later.
    pub(super) shadowed: Box<[u32]>,
}

/// An item or a member, from the white space before it to the comma after it.
#[derive(Clone, Debug)]
pub struct Entry {
    pub(super) width: u32,
    pub(super) key: Option<SmolStr>,
    /// Where the key starts, or the value if there is no key.
    pub(super) start: u32,
    pub(super) key_len: u32,
    pub(super) value_start: u32,
    pub(super) node: Node,
    pub(super) faults: Option<Arc<Vec<Fault>>>,
    pub(super) footprint: Footprint,
}

impl Node {
    pub(super) fn new(len: usize, value: Value) -> Self {
        Self { len: len as u32, value }
    }

    pub(super) fn container(&self) -> Option<&Container> {
        match &self.value {
            Value::Array(container) | Value::Object(container) => Some(container),
            _ => None,
        }
    }
}

/// What lies somewhere below a node, so that searches skip the clean parts.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Contents {
    pub faults: bool,
    pub duplicate_keys: bool,
    pub depth: u16,
    pub bracket_cost: u32,
}

impl Contents {
    pub fn with(self, other: Self) -> Self {
        Self {
            faults: self.faults || other.faults,
            duplicate_keys: self.duplicate_keys || other.duplicate_keys,
            depth: self.depth.max(other.depth),
            bracket_cost: self.bracket_cost + other.bracket_cost,
        }
    }
}

impl Container {
    /// One whose own brackets and entries have no fault.
    pub(super) fn sound(entries: Run, is_object: bool) -> Self {
        let shadowed = if is_object { shadowed_members(&entries) } else { Box::default() };
        Self { entries, opener: 1, cut_off: false, integrity: Integrity::Whole, faults: Box::default(), shadowed }
    }
    pub(super) fn contents(&self) -> Contents {
        let inner = self.entries.contents;
        inner.with(Contents {
            faults: !self.faults.is_empty() || self.cut_off || self.integrity != Integrity::Whole,
            duplicate_keys: !self.shadowed.is_empty(),
            depth: inner.depth + 1,
            bracket_cost: bracket_cost(&self.faults),
        })
    }
}

impl Entry {
    #[inline]
    pub(super) fn contents(&self) -> Contents {
        let own = self.faults.as_ref().map_or_else(Contents::default, |faults| Contents {
            faults: true,
            bracket_cost: bracket_cost(faults),
            ..Contents::default()
        });
        match &self.node.value {
            Value::Array(container) | Value::Object(container) => own.with(container.contents()),
            Value::Unreadable => Contents { faults: true, ..own },
            _ => own,
        }
    }

    /// Whether this entry may hide or have swallowed entries of its container.
    pub(super) fn may_hide_entries(&self) -> bool {
        self.faults.iter().flat_map(|faults| faults.iter()).any(Fault::may_hide_entries)
            || self.node.container().is_some_and(|inner| inner.integrity == Integrity::Guessed)
    }
}

/// The members that a later one with the same key replaces.
fn shadowed_members(entries: &Run) -> Box<[u32]> {
    if let Parts::Entries(few) = &entries.parts
        && (1..few.len()).all(|index| few[..index].iter().all(|earlier| earlier.key != few[index].key))
    {
        return Box::default();
    }
    let keys: Vec<Option<&str>> = Entries::new(entries).map(|entry| entry.key.as_deref()).collect();
    let mut later = HashSet::with_capacity(keys.len());
    let mut shadowed: Vec<u32> =
        (0..entries.count).rev().filter(|&index| keys[index as usize].is_some_and(|key| !later.insert(key))).collect();
    shadowed.reverse();
    shadowed.into()
}

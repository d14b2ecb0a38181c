//! Taking over the parts of an old tree that an edit cannot have changed.

use std::sync::Arc;

use super::MAX_DEPTH;
use super::parser::{Frame, Parser, Patience};
use super::run::{Parts, Run, RunBuilder};
use super::tree::{Contents, Entry, Node};
use crate::text::Changes;

/// Everything that the reading of an entry, or of a run of them, depended on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Basis {
    /// How many bytes from its start were looked at.
    pub reach: u32,
    /// The kind and indentation of its container.
    pub frame: u32,
    /// A hash of all the containers around it if recovery consulted them, else [`Basis::ANYWHERE`].
    pub stack: u32,
    /// The least indentation of what follows an entry, which may put that outside another container.
    pub column: u16,
    /// Whether trusting indentation over brackets could have given another reading.
    pub layout_matters: bool,
}

impl Basis {
    pub const ANYWHERE: u32 = 0;
    pub const NOWHERE: u32 = 1;
    pub const NEVER: Basis = Basis { reach: 0, frame: 0, stack: Self::NOWHERE, column: 0, layout_matters: false };

    /// The basis of this part and `next`, which starts `distance` bytes later.
    pub fn followed_by(self, next: Basis, distance: u32) -> Basis {
        let stack = match (self.stack, next.stack) {
            (Self::ANYWHERE, stack) | (stack, Self::ANYWHERE) => stack,
            (left, right) if left == right => left,
            _ => Self::NOWHERE,
        };
        Basis {
            reach: self.reach.max(distance + next.reach),
            frame: self.frame,
            stack,
            column: self.column.min(next.column),
            layout_matters: self.layout_matters || next.layout_matters,
        }
    }

    fn layout_matters_in(self, frame: Frame) -> bool {
        self.layout_matters || frame.encloses(Some(self.column)) == Some(false)
    }
}

/// The tree of an earlier text, and how that text became the present one.
#[derive(Clone, Copy)]
pub(super) struct OldTree<'a> {
    pub root: &'a Node,
    pub start: usize,
    pub changes: &'a Changes,
    /// Where it took a character of its text for white space.
    pub blanked: Option<usize>,
}

/// Something of the old tree that starts at a given offset.
enum Part<'a> {
    Run(&'a Arc<Run>),
    Entry(&'a Entry),
    Value(&'a Node),
}

impl<'a> OldTree<'a> {
    /// Where the byte at `at` was, and how many bytes from there are as the tree read them.
    fn origin(&self, at: usize) -> Option<(usize, usize)> {
        let (origin, unchanged) = self.changes.origin(at)?;
        let to_blank = self.blanked.and_then(|blanked| blanked.checked_sub(origin));
        Some((origin, unchanged.min(to_blank.unwrap_or(usize::MAX))))
    }

    /// Offers `accept` each part that starts at the old offset `at`, largest first.
    fn find<T>(&self, at: usize, mut accept: impl FnMut(Part<'a>) -> Option<T>) -> Option<T> {
        let (mut node, mut offset) = (self.root, at.checked_sub(self.start)? as u32);
        loop {
            if offset == 0 {
                return accept(Part::Value(node));
            }
            let container = node.container().filter(|container| container.opener == 1)?;
            let mut run = &container.entries;
            offset -= 1;
            let entry = loop {
                match &run.parts {
                    Parts::Entries(entries) => break covering(entries, &mut offset, |entry| entry.width)?,
                    Parts::Runs(runs) => {
                        let inner = covering(runs, &mut offset, |run| run.width)?;
                        if let Some(taken) = (offset == 0).then(|| accept(Part::Run(inner))).flatten() {
                            return Some(taken);
                        }
                        run = inner;
                    }
                }
            };
            if let Some(taken) = (offset == 0).then(|| accept(Part::Entry(entry))).flatten() {
                return Some(taken);
            }
            (node, offset) = (&entry.node, offset.checked_sub(entry.value_start)?);
        }
    }
}

/// The part that holds `offset`, which becomes relative to it.
fn covering<'a, T>(parts: &'a [T], offset: &mut u32, width: impl Fn(&T) -> u32) -> Option<&'a T> {
    parts.iter().find(|part| offset.checked_sub(width(part)).map(|rest| *offset = rest).is_none())
}

impl Parser<'_> {
    /// Adds the largest old part that is still right at `at`, and gives its width.
    pub(super) fn reuse(&mut self, at: usize, builder: &mut RunBuilder) -> Option<usize> {
        let old = self.old?;
        let (origin, unchanged) = old.origin(at)?;
        let holds = |basis: Basis, contents: Contents| {
            basis.reach as usize <= unchanged
                && self.stack.len() + usize::from(contents.depth) <= MAX_DEPTH
                && self.fits(basis)
                // Faults that would halt the reading are read again, to be given as the reason.
                && match self.patience {
                    Patience::None => !contents.faults,
                    Patience::Brackets(left) => contents.bracket_cost <= left.into(),
                    Patience::Endless => true,
                }
        };
        let (basis, width, contents) = old.find(origin, |part| match part {
            Part::Run(run) if run.is_half_full() && holds(run.basis, run.contents) => {
                builder.push_run(run.clone());
                Some((run.basis, run.width, run.contents))
            }
            Part::Entry(entry) if holds(entry.basis, entry.contents()) => {
                builder.push_entry(entry.clone());
                Some((entry.basis, entry.width, entry.contents()))
            }
            _ => None,
        })?;
        self.puts_up_with(contents.bracket_cost);
        self.source.looked_up_to(at + basis.reach as usize);
        self.recovered |= basis.stack != Basis::ANYWHERE;
        self.layout_matters |= basis.layout_matters_in(self.frame());
        Some(width as usize)
    }

    fn fits(&self, basis: Basis) -> bool {
        let frame = self.frame();
        Frame::same_kind(basis.frame, frame.code())
            && match basis.stack {
                Basis::ANYWHERE => !(self.by_layout && basis.layout_matters_in(frame)),
                stack => stack == frame.stack && !basis.layout_matters_in(frame),
            }
    }

    /// The old twin of a container that was read again only because of what follows it. The twin
    /// still carries the results that rules remembered on it.
    pub(super) fn old_twin(&self, at: usize, new: &Node) -> Option<Node> {
        let old = self.old?;
        let (origin, unchanged) = old.origin(at)?;
        let sound = |node: &Node| node.container().is_some_and(|container| !container.contents().faults);
        if new.len as usize > unchanged || !sound(new) {
            return None;
        }
        old.find(origin, |part| match part {
            Part::Value(node) if node.len == new.len && sound(node) => Some(node.clone()),
            _ => None,
        })
    }
}

//! Taking over the parts of an old tree that an edit cannot have changed.

use std::sync::Arc;

use super::parser::{FaultBudget, Frame, Parser};
use crate::syntax::MAX_DEPTH;
use crate::syntax::footprint::Footprint;
use crate::syntax::run::{Parts, Run, RunBuilder};
use crate::syntax::tree::{Contents, Entry, Node};
use crate::text::Changes;

impl Footprint {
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
pub fn covering<'a, T>(parts: &'a [T], offset: &mut u32, width: impl Fn(&T) -> u32) -> Option<&'a T> {
    parts.iter().find(|part| offset.checked_sub(width(part)).map(|rest| *offset = rest).is_none())
}

impl Parser<'_> {
    /// Adds the largest old part that is still right at `at`, and gives its width.
    pub(super) fn reuse(&mut self, at: usize, builder: &mut RunBuilder) -> Option<usize> {
        let old = self.old?;
        let (origin, unchanged) = old.origin(at)?;
        let holds = |footprint: Footprint, contents: Contents| {
            footprint.reach as usize <= unchanged
                && self.stack.len() + usize::from(contents.depth) <= MAX_DEPTH
                && self.fits(footprint)
                // Faults that would halt the reading are read again, to be given as the reason.
                && match self.budget {
                    FaultBudget::Zero => !contents.faults,
                    FaultBudget::Brackets(left) => contents.bracket_cost <= left.into(),
                    FaultBudget::Unlimited => true,
                }
        };
        let (footprint, width, contents) = old.find(origin, |part| match part {
            Part::Run(run) if run.is_half_full() && holds(run.footprint, run.contents) => {
                builder.push_run(run.clone());
                Some((run.footprint, run.width, run.contents))
            }
            Part::Entry(entry) if holds(entry.footprint, entry.contents()) => {
                builder.push_entry(entry.clone());
                Some((entry.footprint, entry.width, entry.contents()))
            }
            _ => None,
        })?;
        self.afford(contents.bracket_cost);
        self.source.looked_up_to(at + footprint.reach as usize);
        self.recovered |= footprint.stack != Footprint::ANYWHERE;
        self.layout_matters |= footprint.layout_matters_in(self.frame());
        Some(width as usize)
    }

    fn fits(&self, footprint: Footprint) -> bool {
        let frame = self.frame();
        Frame::same_kind(footprint.frame, frame.code())
            && match footprint.stack {
                Footprint::ANYWHERE => !(self.by_layout && footprint.layout_matters_in(frame)),
                stack => stack == frame.stack && !footprint.layout_matters_in(frame),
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

//! Checking a tree against a schema, remembering each part's findings on that part.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::fast::FixedState;

use super::describe::Applied;
use super::instance::Instance;
use super::shape::{Schema, ShapeId};
use crate::finding::{Code, Finding};
use crate::syntax::{Integrity, Place, Run};
use crate::text::quoted;

#[cfg(test)]
thread_local! {
    /// How many containers this thread has checked afresh.
    pub static VALUES_CHECKED: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

/// What a message calls a value. It holds no index, so that findings stay true when items move.
#[derive(Clone, Copy, Hash)]
pub(super) enum Label<'a> {
    Root,
    Member(&'a str),
    ItemOf(Option<&'a str>),
}

impl<'a> Label<'a> {
    pub fn of(self, child: Place<'a>) -> Self {
        match (child.key(), self) {
            (Some(key), _) => Self::Member(key),
            (None, Self::Root) => Self::ItemOf(None),
            (None, Self::Member(key)) => Self::ItemOf(Some(key)),
            (None, nested) => nested,
        }
    }

    /// For the start of a sentence.
    pub fn subject(self) -> String {
        match self {
            Self::Root => "The document".into(),
            Self::Member(key) => quoted(key),
            Self::ItemOf(Some(key)) => format!("An item of {}", quoted(key)),
            Self::ItemOf(None) => "An item".into(),
        }
    }

    /// " in 'timeline'", to follow a field's name.
    pub fn location(self) -> String {
        match self {
            Self::Root | Self::ItemOf(None) => String::new(),
            Self::Member(key) => format!(" in {}", quoted(key)),
            Self::ItemOf(Some(key)) => format!(" in an item of {}", quoted(key)),
        }
    }
}

/// The findings of one part of the tree, relative to its start. Parts share them, so that an edit
/// copies no finding on the way up.
#[derive(Default)]
struct Found {
    own: Vec<Finding>,
    inner: Vec<(usize, Arc<Found>)>,
}

impl Found {
    fn shared(self) -> Option<Arc<Self>> {
        (!self.own.is_empty() || !self.inner.is_empty()).then(|| Arc::new(self))
    }

    fn place(&self, start: usize, into: &mut Vec<Finding>) {
        into.extend(self.own.iter().map(|finding| finding.clone().moved(|span| span.shifted(start))));
        self.inner.iter().for_each(|(offset, inner)| inner.place(start + offset, into));
    }
}

impl Schema {
    pub fn check(self: &Arc<Self>, root: Place, findings: &mut Vec<Finding>) {
        if let Some(found) = self.value(root, &[0], Label::Root) {
            found.place(root.span().start, findings);
        }
    }

    /// The shapes that apply to `place`, given those its container names for it.
    pub(super) fn applying(&self, named: &[ShapeId], place: Option<Place>) -> Cow<'_, [ShapeId]> {
        if let [only] = *named
            && self.shapes[only].parts.iter().all(|&part| self.shapes[part].condition.is_none())
        {
            return Cow::Borrowed(&self.shapes[only].parts);
        }
        let (mut all, mut pending) = (Vec::new(), named.to_vec());
        pending.reverse();
        while let Some(shape) = pending.pop() {
            for &part in &self.shapes[shape].parts {
                if all.contains(&part) {
                    continue;
                }
                all.push(part);
                if let (Some(condition), Some(place)) = (&self.shapes[part].condition, place) {
                    let holds =
                        self.validator(&condition.test).is_none_or(|test| test.is_valid(Instance::Value(place)));
                    // A test that fails on a broken value may have failed because of the break.
                    let is_decided = holds || place.is_whole() && place.entries().all(Place::is_readable);
                    pending.extend(if holds { condition.then } else { condition.otherwise }.filter(|_| is_decided));
                }
            }
        }
        Cow::Owned(all)
    }

    fn value(self: &Arc<Self>, place: Place, named: &[ShapeId], label: Label) -> Option<Arc<Found>> {
        match place.run() {
            Some((_, run)) => run.memo_found(self.key(0, named, label), || self.fresh_value(place, named, label)),
            None if place.is_readable() => self.fresh_value(place, named, label),
            None => None,
        }
    }

    fn key(&self, purpose: u8, shapes: &[ShapeId], label: Label) -> u64 {
        FixedState::default().hash_one((self.id, purpose, shapes, label))
    }

    fn fresh_value(self: &Arc<Self>, place: Place, named: &[ShapeId], label: Label) -> Option<Arc<Found>> {
        let mut shapes = self.applying(named, Some(place));
        let all = shapes.clone();
        // An opaque shape has judged all that it leads to.
        if let Some(opaque) = shapes.iter().position(|&shape| self.shapes[shape].is_opaque) {
            let covered = self.applying(&shapes[opaque..=opaque], Some(place)).into_owned();
            shapes.to_mut().retain(|shape| *shape == covered[0] || !covered.contains(shape));
        }
        let (mut found, start) = (Found::default(), place.span().start);
        if place.integrity() != Integrity::Guessed {
            for &shape in shapes.iter() {
                if let Some(validator) =
                    self.own_validator(shape).filter(|validator| !validator.is_valid(Instance::Value(place)))
                {
                    let applied = Applied { schema: self, shapes: all.to_vec() };
                    validator
                        .iter_errors(Instance::Value(place))
                        .for_each(|error| applied.explain(shape, &error, place, label, &mut found.own));
                }
            }
        }
        if !found.own.is_empty() {
            found.own = one_for_each_mistake(found.own)
                .into_iter()
                .map(|finding| finding.moved(|span| span.relative_to(start)))
                .collect();
        }
        if let Some((run_start, run)) = place.run() {
            #[cfg(test)]
            VALUES_CHECKED.set(VALUES_CHECKED.get() + 1);
            if shapes.iter().any(|&shape| self.shapes[shape].is_opaque) {
                shapes.to_mut().retain(|&shape| !self.shapes[shape].is_opaque);
            }
            let members = Members { schema: self, shapes: &shapes, label, is_object: place.is_object() };
            if run.is_leaf() || place.has_duplicate_keys() {
                members.check_each(place.entries(), start, &mut found);
            } else if members.have_shapes() {
                found.inner.extend(members.run(run).map(|inner| (run_start - start, inner)));
            }
        }
        found.shared()
    }
}

/// The entries of one container, and the shapes that apply to it.
struct Members<'a> {
    schema: &'a Arc<Schema>,
    shapes: &'a [ShapeId],
    label: Label<'a>,
    is_object: bool,
}

impl Members<'_> {
    fn have_shapes(&self) -> bool {
        let shapes = self.shapes.iter().map(|&shape| &self.schema.shapes[shape]);
        shapes
            .into_iter()
            .any(|shape| shape.items.is_some() || shape.other_members.is_some() || !shape.properties.is_empty())
    }

    fn check_each<'p>(&self, entries: impl Iterator<Item = Place<'p>>, origin: usize, found: &mut Found) {
        let mut named = Vec::new();
        for entry in entries.filter(|entry| entry.key().is_some() == self.is_object) {
            named.clear();
            named.extend(self.shapes.iter().filter_map(|&shape| self.schema.shapes[shape].child(entry.key())));
            if !named.is_empty() {
                found.inner.extend(
                    self.schema
                        .value(entry, &named, self.label.of(entry))
                        .map(|inner| (entry.span().start - origin, inner)),
                );
            }
        }
    }

    fn run(&self, run: &Run) -> Option<Arc<Found>> {
        let check = || {
            let mut found = Found::default();
            if run.is_leaf() {
                self.check_each(run.places(0, 0), 0, &mut found);
            }
            found.inner.extend(run.branches().filter_map(|(offset, _, inner)| Some((offset, self.run(inner)?))));
            found.shared()
        };
        run.memo_found(self.schema.key(1 + u8::from(self.is_object), self.shapes, self.label), check)
    }
}

/// A value that breaks several keywords is one mistake.
fn one_for_each_mistake(mut findings: Vec<Finding>) -> Vec<Finding> {
    let rank = |finding: &Finding| {
        (finding.span, finding.missing.is_some(), finding.severity, finding.code != Code::WRONG_TYPE)
    };
    findings.sort_by_key(rank);
    let mut seen = foldhash::HashSet::default();
    findings.retain(|finding| seen.insert((finding.span, finding.missing.clone())));
    findings
}

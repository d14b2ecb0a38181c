//! From a dependency to the entry that it means.

use super::rows::Reference;
use super::{Entry, Index};
use crate::syntax::Place;

/// One id that an entry depends on.
#[derive(Clone, Copy)]
pub struct Dependency<'i> {
    pub from: Entry<'i>,
    reference: &'i Reference,
}

impl<'i> Dependency<'i> {
    pub fn place(self) -> Place<'i> {
        let source = &self.from.kind().depends_on[self.reference.source as usize];
        source.value(self.from.place(), self.reference.position as usize).expect("it was read from this tree")
    }

    pub fn text(self) -> &'i str {
        self.place().as_id().unwrap_or_default()
    }

    pub fn target(self) -> Option<Entry<'i>> {
        self.from.follow(self.reference)
    }

    /// Whether it means no entry, and no syntax fault can be hiding the one that it means.
    pub fn is_unknown(self) -> bool {
        let is_hidden = || match self.from.outermost_named().parent() {
            Some(scope) => scope.row().lists.is_partial,
            None => self.from.index.is_partial(),
        };
        !self.from.row().is_exempt && self.target().is_none() && !is_hidden()
    }
}

impl<'i> Entry<'i> {
    pub fn dependencies(self) -> impl Iterator<Item = Dependency<'i>> {
        self.row().references.iter().map(move |reference| Dependency { from: self, reference })
    }

    /// The entry that `text` would mean as a dependency of this one.
    pub fn resolve(self, text: &str) -> Option<Entry<'i>> {
        self.follow(&Reference::new(self.kind(), text, self.id()))
    }

    /// The entry whose id starts this one's name: its parent if it has a separator, else itself.
    pub fn outermost_named(self) -> Entry<'i> {
        self.kind().separator.as_ref().and_then(|_| self.parent()).unwrap_or(self)
    }

    fn follow(self, reference: &Reference) -> Option<Entry<'i>> {
        let (index, outer) = (self.index, self.outermost_named());
        let nested = match reference.parts {
            Some((first, second)) => index.find(outer.scope_key(), first).and_then(|parent| {
                parent.kind().family.children.iter().find_map(|&kind| index.find_below(Some(parent), kind, second))
            }),
            None if outer != self => index.find(self.scope_key(), reference.key).filter(|&sibling| sibling != self),
            None => None,
        };
        nested.or_else(|| index.find(outer.scope_key(), reference.key))
    }

    /// What it could depend on, each with the way to write that.
    pub fn candidates(self) -> impl Iterator<Item = (String, Entry<'i>)> {
        let outer = self.outermost_named();
        let named_children = |entry: Entry<'i>| entry.children().filter(|child| child.kind().separator.is_some());
        let all = outer.scope().chain(outer.scope().flat_map(named_children));
        all.filter(move |&other| other != self && other.key().is_some())
            .map(|other| (other.name(), other))
            .filter(move |(name, other)| self.resolve(name) == Some(*other))
    }

    /// An id that no entry of its scope has, in the style of its own: `8` after `7`, `US-004` after `US-003`.
    pub fn next_free_id(self) -> Option<String> {
        self.free_ids().next()
    }

    /// [`Entry::next_free_id`] and those after it. An id without a number gets one: `import-2`.
    pub fn free_ids(self) -> impl Iterator<Item = String> + use<'i> {
        let own = self.id().or_else(|| self.scope().filter_map(Entry::id).last());
        let series = own.map(|own| match numbered(own) {
            Some((stem, digits)) => {
                let alike = self.scope().filter_map(|other| numbered(other.id()?));
                let alike = alike.filter(|(other, _)| self.kind().same_id(other, stem));
                let highest = alike.filter_map(|(_, digits)| digits.parse::<u128>().ok()).max().unwrap_or(0);
                (stem.to_owned(), highest + 1, if digits.starts_with('0') { digits.len() } else { 0 })
            }
            None => (format!("{own}-"), 2, 0),
        });
        series
            .into_iter()
            .flat_map(|(stem, first, width)| (first..).map(move |number| format!("{stem}{number:0width$}")))
            .filter(move |id| self.index.find(self.scope_key(), self.kind().key(id)).is_none())
    }
}

/// An id that ends in a number, as what comes before it and its digits.
fn numbered(id: &str) -> Option<(&str, &str)> {
    const MOST_DIGITS: usize = 30;
    let (stem, digits) = id.split_at(id.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    (1..=MOST_DIGITS).contains(&digits.len()).then_some((stem, digits))
}

impl Index<'_> {
    pub fn dependencies(&self) -> impl Iterator<Item = Dependency<'_>> {
        self.entries().flat_map(Entry::dependencies)
    }

    /// The dependencies that go round in a circle. Circles that share an entry count as one.
    pub fn circles(&self) -> Vec<Vec<Dependency<'_>>> {
        circles(self.len(), |number| {
            let entry = self.get(number);
            let counted = entry.dependencies().filter(move |_| !entry.row().is_exempt);
            counted.filter_map(|dependency| Some((dependency.target()?.number(), dependency)))
        })
    }
}

/// The edges of each circle in a graph. `edges` gives those of a node, each with the node that it leads to.
/// Circles that share a node count as one. The search keeps its own stack, since a chain may be very long.
pub fn circles<Edge: Copy, Edges: Iterator<Item = (usize, Edge)>>(
    nodes: usize,
    edges: impl Fn(usize) -> Edges,
) -> Vec<Vec<Edge>> {
    #[derive(Clone, Copy, PartialEq)]
    enum Visit {
        New,
        OnPath(u32),
        Done,
    }
    let (mut visits, mut found) = (vec![Visit::New; nodes], Vec::new());
    // Each node on the path with its remaining edges, and the edges taken between them.
    let (mut path, mut taken) = (Vec::new(), Vec::new());
    for start in 0..nodes {
        if visits[start] != Visit::New {
            continue;
        }
        visits[start] = Visit::OnPath(0);
        path.push((start, edges(start)));
        // So many nodes at the start of the path end in a known circle.
        let mut reported = 0;
        while let Some((node, rest)) = path.last_mut() {
            let Some((target, edge)) = rest.next() else {
                visits[*node] = Visit::Done;
                path.pop();
                taken.pop();
                reported = reported.min(path.len());
                continue;
            };
            match visits[target] {
                Visit::New => {
                    visits[target] = Visit::OnPath(path.len() as u32);
                    path.push((target, edges(target)));
                    taken.push(edge);
                }
                Visit::OnPath(first) if first as usize >= reported => {
                    reported = path.len();
                    found.push([&taken[first as usize..], &[edge]].concat());
                }
                Visit::OnPath(_) | Visit::Done => {}
            }
        }
    }
    found
}

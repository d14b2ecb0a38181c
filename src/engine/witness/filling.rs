//! Filling gaps with what the witness has at their place.

use foldhash::{HashMap, HashSet};

use super::gap::{Extent, Gap};
use super::{Witness, holds_all};
use crate::edit;
use crate::syntax::{Fragment, NewEntry, Place};
use crate::text::{Span, TextEdit};

/// The edits of the later document that fill `gaps`.
pub(super) fn edits(witness: &Witness, gaps: &[Gap]) -> Vec<TextEdit> {
    let mut filling = Filling { witness, twins: HashMap::default(), taken: HashSet::default(), edits: Vec::new() };
    for gap in gaps {
        filling.fill(gap);
    }
    // An inner container's additions come before its parent's at the same offset.
    filling.edits.reverse();
    filling.edits
}

/// The edits that fill gaps, so far.
struct Filling<'a> {
    witness: &'a Witness,
    /// By the span of a container of the later document.
    twins: HashMap<Span, Twins>,
    /// What has been taken from the version.
    taken: HashSet<Span>,
    edits: Vec<TextEdit>,
}

struct Twins {
    of_entries: Vec<Option<usize>>,
    paired: HashSet<usize>,
}

impl Twins {
    /// The index in the version that follows the last twin before `position`.
    fn index_after_last_twin(&self, position: usize) -> usize {
        self.of_entries[..position].iter().rev().flatten().next().map_or(0, |index| index + 1)
    }
}

impl Filling<'_> {
    fn fill(&mut self, gap: &Gap) -> Option<()> {
        let Witness { version, later, .. } = self.witness;
        let (mut new, mut old) = (later.root()?, version.document.root()?);
        for (key, index) in &gap.way {
            let child = key.as_deref().map_or_else(|| new.nth(*index), |key| new.get(key));
            let twin = child.and_then(|child| self.twin_of_part(new, old, child));
            let position = child.map_or(usize::MAX, Place::index);
            match gap.extent {
                Extent::RestOfFile => drop(self.put_back(new, old, usize::MAX)),
                Extent::Unknown | Extent::Wiped if new.is_array() && twin.is_some() => {
                    // With its neighbour gone, this entry is made of two, so neither half can be trusted.
                    let [before, after] = [position, position + 1].map(|at| self.put_back(new, old, at).is_some());
                    if before || after || gap.extent == Extent::Wiped {
                        self.edits.extend(edit::set(later, child?, Fragment::copy_of(&version.document, twin?)));
                        return Some(());
                    }
                }
                _ => {}
            }
            (new, old) = (child?, twin?);
        }
        if gap.extent == Extent::EndOfString {
            self.lengthen(new, old, new.nth(gap.position)?)?;
            return self.put_back(new, old, gap.position + 1);
        }
        self.put_back(new, old, gap.position)
    }

    /// Gives `half` its end back, if it is the start of the string that `old` has in its place.
    fn lengthen(&mut self, new: Place, old: Place, half: Place) -> Option<()> {
        let Witness { version, later, .. } = self.witness;
        let (twins, start) = (self.twins(new, old)?, half.as_str()?);
        let index = twins.of_entries[half.index()].unwrap_or_else(|| twins.index_after_last_twin(half.index()));
        let is_longer = |text: &str| text.len() > start.len() && text.starts_with(start);
        let whole =
            old.nth(index).filter(|whole| whole.key() == half.key() && whole.as_str().is_some_and(is_longer))?;
        twins.of_entries[half.index()] = Some(index);
        twins.paired.insert(index);
        self.edits.extend(edit::set(later, half, Fragment::copy_of(&version.document, whole)));
        Some(())
    }

    fn twins(&mut self, new: Place, old: Place) -> Option<&mut Twins> {
        let paired = || {
            let of_entries = self.witness.twins(new, old);
            Twins { paired: of_entries.iter().flatten().copied().collect(), of_entries }
        };
        let is_same_kind = new.is_container() && old.is_container() && new.is_object() == old.is_object();
        is_same_kind.then(|| self.twins.entry(new.span()).or_insert_with(paired))
    }

    /// The twin of a damaged entry. One that lost what names it is the next entry of the version, if that has all of it.
    fn twin_of_part<'o>(&mut self, new: Place, old: Place<'o>, part: Place) -> Option<Place<'o>> {
        let twins = self.twins(new, old)?;
        if twins.of_entries[part.index()].is_none() && new.is_array() {
            let next = twins.index_after_last_twin(part.index());
            old.nth(next).filter(|&whole| holds_all(whole, part) && twins.paired.insert(next))?;
            twins.of_entries[part.index()] = Some(next);
        }
        old.nth(twins.of_entries[part.index()]?)
    }

    /// Adds what `old` has, and `new` lacks, between the entries on either side of `position`.
    fn put_back(&mut self, new: Place, old: Place, position: usize) -> Option<()> {
        let Witness { version, later, survivors, .. } = self.witness;
        let twins = self.twins(new, old)?;
        let (before, after) = twins.of_entries.split_at(position.min(twins.of_entries.len()));
        let first = twins.index_after_last_twin(before.len());
        let end = after.iter().flatten().next().copied().unwrap_or(usize::MAX);
        let between = (first..end).filter(|index| !twins.paired.contains(index)).map_while(|index| old.nth(index));
        let mut lost: Vec<Place> = between.filter(|entry| !survivors.contains(&entry.span())).collect();
        let previous = before.len().checked_sub(1).and_then(|index| new.nth(index));
        lost.retain(|entry| self.taken.insert(entry.entry_span()));
        let entries: Vec<NewEntry> =
            lost.into_iter().map(|entry| NewEntry::copy_of(&version.document, entry)).collect();
        self.edits.push(edit::insert(later, new, previous, &entries).filter(|_| !entries.is_empty())?);
        Some(())
    }
}

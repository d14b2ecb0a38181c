//! The last good version as a witness: where it has what damage took, a fix takes that from it and
//! does not guess. What was written since is kept.

use foldhash::{HashMap, HashSet};

use crate::edit;
use crate::entries::{Declaration, Fate, Index, Pairing};
use crate::finding::{Action, Change, Fix, Safety};
use crate::syntax::{Document, Fault, FaultKind, Fragment, NewEntry, Place, values_in};
use crate::text::{Span, TextEdit, count, edits_between, quoted};
use crate::workspace::Version;

/// A place where a part of a file is gone.
pub(super) struct Gap {
    /// From the root to the container that holds it: each step's key, if it has one, and index.
    way: Vec<(Option<String>, usize)>,
    /// How many of that container's entries come before it.
    position: usize,
    extent: Extent,
}

#[derive(Clone, Copy, PartialEq)]
enum Extent {
    OneContainer,
    /// It may have taken the end of one entry and the start of another.
    Unknown,
    RestOfFile,
}

impl Gap {
    fn new(trail: &[Place], position: usize, extent: Extent) -> Self {
        let way = trail.iter().skip(1).map(|step| (step.key().map(Into::into), step.index())).collect();
        Self { way, position, extent }
    }

    pub fn all_in(broken: &Document) -> Vec<Self> {
        let is_open = |place: &Place| place.is_container() && place.is_cut_off();
        let open: Vec<Place> =
            std::iter::successors(broken.root().filter(is_open), |place| place.last_entry().filter(is_open)).collect();
        let inner = broken.faults().iter().filter(|fault| fault.kind.is_gap() && !fault.kind.is_cut());
        let mut gaps: Vec<Self> = inner.filter_map(|fault| Self::at(broken, fault)).collect();
        gaps.extend((!open.is_empty()).then(|| Self::new(&open, usize::MAX, Extent::RestOfFile)));
        gaps
    }

    fn at(broken: &Document, fault: &Fault) -> Option<Self> {
        let mut trail = broken.trail(fault.span.start);
        trail.retain(|place| place.is_container() && (place.count() > 0 || place.is_array()));
        if matches!(fault.kind, FaultKind::TornRecord | FaultKind::CutRecord) {
            trail.truncate(1);
        }
        let before = trail.last()?.all_entries().take_while(|entry| entry.span().start < fault.span.start).count();
        let is_blind = matches!(fault.kind, FaultKind::Notice | FaultKind::NulHole);
        Some(Self::new(&trail, before, if is_blind { Extent::Unknown } else { Extent::OneContainer }))
    }

    /// The end of the item that `trail` leads to and the start of the next, once they are parted.
    pub fn between_fused(trail: &[Place]) -> Vec<Self> {
        let mut second = Self::new(trail, 0, Extent::OneContainer);
        second.way.last_mut().into_iter().for_each(|(_, index)| *index += 1);
        vec![Self::new(trail, usize::MAX, Extent::OneContainer), second]
    }
}

/// A version, and which of its entries each entry of a later document is.
pub(super) struct Witness {
    version: Version,
    later: Document,
    /// From an entry's span in the later document to its span in the version.
    same_entries: HashMap<Span, Span>,
    /// The entries of the version that the later document has, wherever and under whatever id.
    survivors: HashSet<Span>,
    declared: HashSet<Span>,
}

impl Witness {
    /// Nothing, if `later` is another list altogether.
    pub fn new(entries: &Declaration, version: Version, later: &Document) -> Option<Self> {
        if entries.is_other_list(version.document.root()?, later.root()?) {
            return None;
        }
        let (old, new) = (Index::of(entries, &version.document), Index::of(entries, later));
        let (pairing, mut same_entries, mut survivors) =
            (Pairing::of(&old, &new), HashMap::default(), HashSet::default());
        for entry in old.entries() {
            if let Fate::Same(twin) = pairing.fate(entry) {
                same_entries.insert(twin.place().span(), entry.place().span());
            }
            survivors.extend(pairing.successor(entry).map(|_| entry.place().span()));
        }
        let declared = new.entries().filter(|entry| entry.id().is_some()).map(|entry| entry.place().span()).collect();
        Some(Self { version: version.clone(), later: later.clone(), same_entries, survivors, declared })
    }

    fn old_entry(&self, entry: Place) -> Option<Place<'_>> {
        let span = *self.same_entries.get(&entry.span())?;
        self.version.document.trail(span.start).into_iter().rfind(|place| place.span() == span)
    }

    /// The fix that gives the object at the end of `trail`, in an entry, its field back.
    pub fn field(&self, trail: &[Place], name: &str) -> Option<Fix> {
        let (depth, entry) =
            trail.iter().enumerate().skip(1).rev().find_map(|(depth, &step)| Some((depth, self.old_entry(step)?)))?;
        let member = trail[depth + 1..].iter().try_fold(entry, |old, step| old.get(step.key()?))?.get(name)?;
        let edit = edit::append(&self.later, *trail.last()?, &[NewEntry::copy_of(&self.version.document, member)])?;
        let title = format!("Put back {} from {}", quoted(name), self.version.origin);
        Some(Fix::edits(Action::Restore, Safety::Unsafe, title, [edit]))
    }

    /// `fix`, which makes the later document of `broken`, with the gaps filled too. Nothing, if the version has nothing for them.
    pub fn completed(&self, broken: &Document, fix: &Fix, gaps: &[Gap]) -> Option<(Fix, Document)> {
        let mut filling =
            Filling { witness: self, twins: HashMap::default(), taken: HashSet::default(), edits: Vec::new() };
        for gap in gaps {
            filling.fill(gap);
        }
        // An inner container's additions come before its parent's at the same offset.
        filling.edits.reverse();
        let whole = Some(self.later.edited(&filling.edits))
            .filter(|whole| whole.faults().is_empty() && !filling.edits.is_empty())?;
        let taken = count(values_in(whole.root()?).saturating_sub(values_in(self.later.root()?)), "value", "values");
        let title =
            format!("Mend the file: keep what is written, and take the missing {taken} from {}", self.version.origin);
        let edits = edits_between(&broken.slice(broken.span()), &whole.slice(whole.span()));
        Some((Fix { title, safety: Safety::Unsafe, change: Change::Edit(edits.into()), ..fix.clone() }, whole))
    }

    /// For each entry of `new`, the index of the same entry in `old`.
    fn twins(&self, new: Place, old: Place) -> Vec<Option<usize>> {
        let by_span: HashMap<Span, usize> = old.entries().map(|entry| (entry.span(), entry.index())).collect();
        let (mut by_value, mut by_opening) =
            (HashMap::<u64, Vec<usize>>::default(), HashMap::<_, Vec<usize>>::default());
        for item in old.items().collect::<Vec<_>>().into_iter().rev() {
            by_value.entry(item.value_hash()).or_default().push(item.index());
            by_opening.entry(opening(item)).or_default().push(item.index());
        }
        let by_key: HashMap<&str, usize> =
            old.entries().filter_map(|member| Some((member.key()?, member.index()))).collect();
        let mut twin = |entry: Place| match (entry.key(), self.same_entries.get(&entry.span())) {
            (Some(key), _) => by_key.get(key).copied(),
            (None, Some(span)) => by_span.get(span).copied(),
            // It has an id, and no entry of the version has that one.
            _ if self.declared.contains(&entry.span()) => None,
            _ => by_value.get_mut(&entry.value_hash()).and_then(Vec::pop).or_else(|| {
                by_opening.get(&Some(opening(entry)?)).filter(|alike| alike.len() == 1).map(|only| only[0])
            }),
        };
        new.all_entries().map(&mut twin).collect()
    }
}

/// An object's first member, which tells it from its siblings if no other starts so.
fn opening(item: Place<'_>) -> Option<(&str, u64)> {
    item.nth(0).and_then(|first| Some((first.key()?, first.value_hash())))
}

/// Whether `whole` has every value of `part`, in the same place.
pub(super) fn holds_all(whole: Place, part: Place) -> bool {
    if whole.is_object() && part.is_object() {
        let members: HashMap<_, _> = whole.entries().map(|member| (member.key(), member)).collect();
        return part.entries().all(|member| members.get(&member.key()).is_some_and(|&twin| holds_all(twin, member)));
    }
    let mut items = whole.items();
    let holds_items =
        whole.is_array() && part.is_array() && part.items().all(|item| items.any(|twin| holds_all(twin, item)));
    holds_items || !part.is_container() && whole.same_value(part)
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
                Extent::Unknown if new.is_array() && twin.is_some() => {
                    // With its neighbour gone, this entry is made of two, so neither half can be trusted.
                    let [before, after] = [position, position + 1].map(|at| self.put_back(new, old, at).is_some());
                    if before || after {
                        self.edits.extend(edit::set(later, child?, Fragment::copy_of(&version.document, twin?)));
                        return Some(());
                    }
                }
                _ => {}
            }
            (new, old) = (child?, twin?);
        }
        self.put_back(new, old, gap.position)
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
            let next = twins.of_entries[..part.index()].iter().rev().flatten().next().map_or(0, |before| before + 1);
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
        let first = before.iter().rev().flatten().next().map_or(0, |index| index + 1);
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

//! The quick proof that a version has lost nothing, which spares most keystrokes a pairing.
//!
//! Each chunk of the present version remembers how its rows compare with those of the earlier one.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::{HashMap, HashMapExt};

use super::likeness::Likeness;
use super::loss::{LEAST_OVERWRITTEN, LEAST_REOPENED};
use super::pairing::repeated;
use super::rows::{Chunk, Lists, Row};
use super::{Declaration, mix};
use crate::syntax::Document;

/// How many earlier versions a chunk remembers its tally against.
const MOST_TALLIES: usize = 32;

/// An earlier version's entries, by their address.
struct Earlier {
    stamp: u64,
    likenesses: HashMap<u64, Likeness>,
    /// The sum of the addresses.
    sum: u64,
}

/// How some rows compare with an earlier version.
#[derive(Clone, Copy, Default)]
struct Tally {
    /// The sum of the addresses that the earlier version has too.
    sum: u64,
    cut: usize,
    replaced: usize,
    reopened: usize,
}

#[derive(Default)]
pub(super) struct Tallies(Mutex<Vec<(u64, Tally)>>);

/// True if `now` has certainly lost nothing of `before`. False means that only a pairing can tell.
pub fn is_intact(declaration: &Declaration, before: &Document, now: &Document) -> bool {
    let Some((_, run)) = before.root().and_then(|root| root.run()) else { return true };
    let earlier = run.memo(declaration.stamp, || Earlier::of(Lists::of(declaration, before)));
    let tally = earlier.tally_lists(Lists::of(declaration, now), 0);
    tally.sum == earlier.sum && tally.cut == 0 && tally.replaced < LEAST_OVERWRITTEN && tally.reopened < LEAST_REOPENED
}

/// Stands for an entry and those above it.
fn address(list: u64, row: &Row) -> u64 {
    mix((list, row.key.or(row.likeness.title).unwrap_or(row.likeness.content)))
}

impl Earlier {
    fn of(lists: &Lists) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let likenesses = HashMap::with_capacity(lists.count());
        let mut earlier = Self { stamp: MADE.fetch_add(1, Ordering::Relaxed), likenesses, sum: 0 };
        earlier.add(lists, 0);
        // A text that several entries have, such as "Tests pass", does not show which of them one is.
        let common = repeated(earlier.likenesses.values().filter_map(|likeness| likeness.body));
        earlier
            .likenesses
            .values_mut()
            .for_each(|likeness| likeness.body = likeness.body.filter(|body| !common.contains(body)));
        earlier
    }

    fn add(&mut self, lists: &Lists, parent: u64) {
        for group in &lists.groups {
            group.chunk.each_row(0, &mut |_, row| {
                let address = address(mix((parent, group.kind)), row);
                self.sum = self.sum.wrapping_add(address);
                self.likenesses.insert(address, row.likeness);
                self.add(&row.lists, address);
            });
        }
    }

    fn tally_lists(&self, lists: &Lists, parent: u64) -> Tally {
        let tallies = lists.groups.iter().map(|group| self.tally_chunk(&group.chunk, mix((parent, group.kind))));
        tallies.fold(Tally::default(), Tally::plus)
    }

    fn tally_chunk(&self, chunk: &Chunk, list: u64) -> Tally {
        let count = || {
            let inner = chunk.inner.iter().map(|(_, inner)| self.tally_chunk(inner, list));
            chunk.rows.iter().map(|row| self.tally_row(row, list)).chain(inner).fold(Tally::default(), Tally::plus)
        };
        match &chunk.tallies {
            Some(tallies) => tallies.get(mix((self.stamp, list)), count),
            None => count(),
        }
    }

    fn tally_row(&self, row: &Row, list: u64) -> Tally {
        let (address, now) = (address(list, row), &row.likeness);
        let Some(before) = self.likenesses.get(&address) else { return Tally::default() };
        let own = Tally {
            sum: address,
            cut: now.may_be_cut_from(before).into(),
            replaced: now.may_replace(before).into(),
            reopened: (before.is_done && !now.is_done).into(),
        };
        own.plus(self.tally_lists(&row.lists, address))
    }
}

impl Tally {
    fn plus(self, other: Self) -> Self {
        Self {
            sum: self.sum.wrapping_add(other.sum),
            cut: self.cut + other.cut,
            replaced: self.replaced + other.replaced,
            reopened: self.reopened + other.reopened,
        }
    }
}

impl Tallies {
    fn get(&self, key: u64, count: impl FnOnce() -> Tally) -> Tally {
        let known = self.0.lock().ok().and_then(|known| known.iter().find(|(other, _)| *other == key).copied());
        if let Some((_, tally)) = known {
            return tally;
        }
        let tally = count();
        if let Ok(mut known) = self.0.lock() {
            known.truncate(MOST_TALLIES - 1);
            known.insert(0, (key, tally));
        }
        tally
    }
}

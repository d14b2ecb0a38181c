//! A container's entries as a shallow tree of shared runs, so that an edit rebuilds only one path
//! through it, however many entries there are.

use std::any::Any;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::footprint::Footprint;
use super::tree::{Contents, Entry};

/// The most entries in a leaf, and runs in a branch. Small in tests, so that small texts have deep trees.
const FAN_OUT: usize = if cfg!(any(test, fuzzing)) { 4 } else { 32 };

/// Consecutive entries of one container.
#[derive(Debug)]
pub struct Run {
    pub(super) parts: Parts,
    pub(super) count: u32,
    pub(super) width: u32,
    pub(super) height: u8,
    pub(super) may_hide_entries: bool,
    pub(super) contents: Contents,
    pub(super) footprint: Footprint,
    memo: Memo,
    /// A key under which nothing was found. Most runs have one, and it needs no cell.
    clean_under: AtomicU64,
}

/// What a run is made of.
#[derive(Debug)]
pub enum Parts {
    Entries(Box<[Entry]>),
    Runs(Box<[Arc<Run>]>),
}

/// Results that were computed from a run, and live as long as it does.
#[derive(Debug, Default)]
struct Memo(OnceLock<Box<Cell>>);

/// A key, its value, and the next cell.
type Cell = (u64, Box<dyn Any + Send + Sync>, Memo);

impl Run {
    fn new(parts: Parts) -> Self {
        let (mut count, mut width, mut height, mut may_hide_entries) = (0, 0, 0, false);
        let (mut contents, mut footprint) = (Contents::default(), None::<Footprint>);
        let mut add = |part_count: u32, part_width: u32, doubt: bool, inner: Contents, part: Footprint| {
            footprint = Some(footprint.map_or(part, |before| before.followed_by(part, width)));
            (count, width) = (count + part_count, width + part_width);
            (may_hide_entries, contents) = (may_hide_entries || doubt, contents.with(inner));
        };
        match &parts {
            Parts::Entries(entries) => {
                entries
                    .iter()
                    .for_each(|entry| add(1, entry.width, entry.may_hide_entries(), entry.contents(), entry.footprint));
            }
            Parts::Runs(runs) => {
                runs.iter()
                    .for_each(|run| add(run.count, run.width, run.may_hide_entries, run.contents, run.footprint));
                height = runs[0].height + 1;
            }
        }
        let footprint = footprint.unwrap_or(Footprint::NEVER);
        Self {
            parts,
            count,
            width,
            height,
            may_hide_entries,
            contents,
            footprint,
            memo: Memo::default(),
            clean_under: AtomicU64::new(0),
        }
    }

    pub(super) fn of(entries: impl ExactSizeIterator<Item = Entry>) -> Self {
        if entries.len() <= FAN_OUT {
            return Self::new(Parts::Entries(entries.collect()));
        }
        let mut builder = RunBuilder::default();
        entries.for_each(|entry| builder.push_entry(entry));
        builder.finish()
    }

    /// This run with `new` for the entries in `replaced`, which is not empty. The rest is shared.
    pub(super) fn spliced(&self, replaced: Range<usize>, mut new: impl Iterator<Item = Entry>) -> Self {
        fn copy(
            run: &Run,
            first: usize,
            replaced: &Range<usize>,
            new: &mut impl Iterator<Item = Entry>,
            into: &mut RunBuilder,
        ) {
            match &run.parts {
                Parts::Entries(entries) => {
                    for (index, entry) in (first..).zip(entries) {
                        if index == replaced.start {
                            new.for_each(|entry| into.push_entry(entry));
                        } else if !replaced.contains(&index) {
                            into.push_entry(entry.clone());
                        }
                    }
                }
                Parts::Runs(runs) => {
                    let mut first = first;
                    for inner in runs {
                        let is_apart = first + inner.count() <= replaced.start || replaced.end <= first;
                        if is_apart && inner.is_half_full() {
                            into.push_run(inner.clone());
                        } else {
                            copy(inner, first, replaced, new, into);
                        }
                        first += inner.count();
                    }
                }
            }
        }
        let mut builder = RunBuilder::default();
        copy(self, 0, &replaced, &mut new, &mut builder);
        builder.finish()
    }

    /// Thin runs are rebuilt, not reused, so that they merge with their neighbours.
    pub(super) fn is_half_full(&self) -> bool {
        let parts = match &self.parts {
            Parts::Entries(entries) => entries.len(),
            Parts::Runs(runs) => runs.len(),
        };
        parts * 2 >= FAN_OUT
    }

    pub fn count(&self) -> usize {
        self.count as usize
    }

    /// As [`Run::memo`], for a search that seldom finds anything.
    pub fn memo_found<T: Any + Send + Sync>(
        &self,
        key: u64,
        search: impl FnOnce() -> Option<Arc<T>>,
    ) -> Option<Arc<T>> {
        let key = key | 1;
        if self.clean_under.load(Relaxed) == key {
            return None;
        }
        if let Ok(known) = self.recall::<Option<Arc<T>>>(key) {
            return known.clone();
        }
        match search() {
            None if self.clean_under.compare_exchange(0, key, Relaxed, Relaxed).is_ok() => None,
            found => self.memo(key, || found).clone(),
        }
    }

    /// The value under `key`, or else the end of the chain.
    fn recall<T: Any>(&self, key: u64) -> Result<&T, &Memo> {
        let mut slot = &self.memo;
        while let Some(cell) = slot.0.get() {
            match cell.1.downcast_ref() {
                Some(value) if cell.0 == key => return Ok(value),
                _ => slot = &cell.2,
            }
        }
        Err(slot)
    }

    /// The value remembered under `key`, computed on first use. It must not depend on where the run lies.
    pub fn memo<T: Any + Send + Sync>(&self, key: u64, compute: impl FnOnce() -> T) -> &T {
        let mut slot = match self.recall(key) {
            Ok(known) => return known,
            Err(end) => end,
        };
        // Computing may add cells, and so may another thread: append wherever the chain ends by then.
        let mut cell = Box::new((key, Box::new(compute()) as Box<dyn Any + Send + Sync>, Memo::default()));
        while let Err(refused) = slot.0.set(cell) {
            cell = refused;
            slot = &slot.0.wait().2;
        }
        slot.0.wait().1.downcast_ref().expect("the cell was just made with this type")
    }
}

/// Gathers new entries and old runs, in order, into one run.
#[derive(Default)]
pub(super) struct RunBuilder {
    entries: Vec<Entry>,
    /// Finished runs by height. Higher ones come earlier in the text.
    levels: Vec<Vec<Arc<Run>>>,
}

impl RunBuilder {
    pub fn push_entry(&mut self, entry: Entry) {
        if self.entries.len() == FAN_OUT {
            self.seal_below(0);
        }
        self.entries.push(entry);
    }

    pub fn push_run(&mut self, run: Arc<Run>) {
        self.seal_below(run.height.into());
        self.add(run);
    }

    pub fn finish(mut self) -> Run {
        if self.levels.is_empty() {
            return Run::new(Parts::Entries(self.entries.into()));
        }
        let mut top = 0;
        while top < self.levels.len() {
            self.seal_below(top);
            top += 1;
        }
        Run::new(Parts::Runs(self.levels.pop().unwrap_or_default().into()))
    }

    fn add(&mut self, run: Arc<Run>) {
        let height = usize::from(run.height);
        if self.levels.len() <= height {
            self.levels.resize_with(height + 1, Vec::new);
        }
        if self.levels[height].len() == FAN_OUT {
            self.seal_level(height);
        }
        self.levels[height].push(run);
    }

    /// Wraps everything that is lower than `height` into runs of that height.
    fn seal_below(&mut self, height: usize) {
        if !self.entries.is_empty() {
            let entries = std::mem::take(&mut self.entries);
            self.add(Arc::new(Run::new(Parts::Entries(entries.into()))));
        }
        (0..height).for_each(|level| self.seal_level(level));
    }

    fn seal_level(&mut self, height: usize) {
        if let Some(runs) = self.levels.get_mut(height).filter(|runs| !runs.is_empty()) {
            let branch = Run::new(Parts::Runs(std::mem::take(runs).into()));
            self.add(Arc::new(branch));
        }
    }
}

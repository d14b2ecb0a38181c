//! Answers by path. No lock is held while one is fetched, so a slow one delays no other.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

type Slots<Q, V> = BTreeMap<PathBuf, Vec<(Q, Arc<OnceLock<V>>)>>;

/// `Q` is what else a question about a path consists of. The paths are sorted, so that all below one lie together.
pub struct Cache<Q, V>(Mutex<Slots<Q, V>>);

impl<Q, V> Default for Cache<Q, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<Q: PartialEq, V: Clone> Cache<Q, V> {
    fn slots(&self) -> MutexGuard<'_, Slots<Q, V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, path: &Path, question: Q, fetch: impl FnOnce() -> V) -> V {
        let slot = {
            let mut slots = self.slots();
            let asked = slots.entry(path.into()).or_default();
            let index = asked.iter().position(|(known, _)| *known == question).unwrap_or_else(|| {
                asked.push((question, Arc::default()));
                asked.len() - 1
            });
            asked[index].1.clone()
        };
        slot.get_or_init(fetch).clone()
    }

    pub fn known(&self, path: &Path, question: &Q) -> Option<V> {
        self.slots().get(path)?.iter().find(|(known, _)| known == question)?.1.get().cloned()
    }

    pub fn forget(&self, path: &Path) {
        self.slots().remove(path);
    }

    /// Forgets `path` and all below it, in a time that does not grow with the rest.
    pub fn forget_tree(&self, path: &Path) {
        let mut slots = self.slots();
        let from_here = slots.range::<Path, _>((Bound::Included(path), Bound::Unbounded)).map(|(known, _)| known);
        let stale: Vec<PathBuf> = from_here.take_while(|known| known.starts_with(path)).cloned().collect();
        stale.iter().for_each(|known| drop(slots.remove(known)));
    }

    pub fn forget_if(&self, is_stale: impl Fn(&Path) -> bool) {
        self.slots().retain(|path, _| !is_stale(path));
    }

    pub fn clear(&self) {
        self.slots().clear();
    }
}

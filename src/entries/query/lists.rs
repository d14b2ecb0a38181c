//! The containers in which a query's last step looks.

use super::{Paths, Step};
use crate::entries::mix;
use crate::syntax::{Place, Run};

/// One such container.
pub struct Found<'q, 'a> {
    pub container: Place<'a>,
    /// The indices that lead to it.
    pub way: &'q [u32],
    /// A hash of the keys on that way.
    pub keys: u64,
    /// Which of the pooled queries found it.
    pub query: usize,
    last: &'q [Step],
}

impl<'a> Found<'_, 'a> {
    /// The entries that the last step takes.
    pub fn entries(&self) -> impl Iterator<Item = Place<'a>> {
        let mut picked = Vec::new();
        self.last[0].picks(self.container, |entry| picked.push(entry));
        let scanned = self.last[0].scans(self.container).then(|| self.container.entries()).into_iter().flatten();
        scanned.filter(|&entry| self.takes(entry)).chain(picked)
    }

    /// The container's run, if its entries are just those of it that [`Found::takes`].
    pub fn scanned_run(&self) -> Option<&'a Run> {
        let is_scanned = self.last[0].scans(self.container) && !self.container.has_duplicate_keys();
        self.container.run().filter(|_| is_scanned).map(|(_, run)| run)
    }

    pub fn takes(&self, entry: Place) -> bool {
        Step::after_scan(self.last, entry).is_some()
    }
}

impl Paths {
    /// Visits each container, and says whether a syntax fault may hide one, or an entry of one.
    pub(in crate::entries) fn each_list<'a>(&self, from: Place<'a>, visit: &mut dyn FnMut(Found<'_, 'a>)) -> bool {
        let mut is_partial = false;
        for (query, steps) in self.0.iter().enumerate().filter(|(_, steps)| !steps.is_empty()) {
            is_partial |= Walk { query, way: Vec::new(), visit }.down(steps, from, 0);
        }
        is_partial
    }
}

struct Walk<'v, 'a> {
    query: usize,
    way: Vec<u32>,
    visit: &'v mut dyn FnMut(Found<'_, 'a>),
}

impl<'a> Walk<'_, 'a> {
    fn down(&mut self, steps: &[Step], from: Place<'a>, keys: u64) -> bool {
        let step = &steps[0];
        let mut picked = Vec::new();
        step.picks(from, |inner| picked.push(inner));
        let mut is_partial = !from.is_whole() && (picked.is_empty() || step.scans(from));
        if steps.len() == 1 {
            if from.is_container() && (step.scans(from) || !picked.is_empty()) {
                (self.visit)(Found { container: from, way: &self.way, keys, query: self.query, last: steps });
            }
            return is_partial;
        }
        for inner in picked {
            is_partial |= match step {
                Step::Descendants => self.down(&steps[1..], inner, keys),
                _ => self.enter(&steps[1..], inner, keys),
            };
        }
        for entry in step.scans(from).then(|| from.entries()).into_iter().flatten() {
            is_partial |= Step::after_scan(steps, entry).is_some_and(|rest| self.enter(rest, entry, keys));
        }
        is_partial
    }

    fn enter(&mut self, steps: &[Step], entry: Place<'a>, keys: u64) -> bool {
        self.way.push(entry.index() as u32);
        let is_partial = self.down(steps, entry, mix((keys, entry.key())));
        self.way.pop();
        is_partial
    }
}

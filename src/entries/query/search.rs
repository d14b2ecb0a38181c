//! Finding the few matches of a query that pass a test, without looking at the rest again.

use super::digest::long_run;
use super::{Paths, Step};
use crate::entries::mix;
use crate::syntax::{Place, Run};

impl Paths {
    /// The matches that pass `test`. Runs that have none are remembered under `name`, which must stand for that test.
    pub fn search<'a>(&self, from: Place<'a>, name: &str, test: fn(Place) -> bool) -> Vec<Place<'a>> {
        let mut found = Vec::new();
        self.0.iter().for_each(|steps| Search { name, test }.value(steps, from, &mut found));
        found
    }
}

#[derive(Clone, Copy)]
struct Search<'n> {
    name: &'n str,
    test: fn(Place) -> bool,
}

impl Search<'_> {
    fn value<'a>(self, steps: &[Step], from: Place<'a>, found: &mut Vec<Place<'a>>) {
        let Some(step) = steps.first() else { return found.extend((self.test)(from).then_some(from)) };
        step.picks(from, |inner| self.value(&steps[1..], inner, found));
        match long_run(from) {
            _ if !step.scans(from) => {}
            Some(run) => self.run(steps, mix((self.name, steps)), run, (from.opener().end, 0), found),
            None => self.entries(steps, from.entries(), found),
        }
    }

    fn entries<'a>(self, steps: &[Step], entries: impl Iterator<Item = Place<'a>>, found: &mut Vec<Place<'a>>) {
        for entry in entries {
            Step::after_scan(steps, entry).into_iter().for_each(|rest| self.value(rest, entry, found));
        }
    }

    fn run<'a>(
        self,
        steps: &[Step],
        key: u64,
        run: &'a Run,
        (start, first): (usize, usize),
        found: &mut Vec<Place<'a>>,
    ) {
        let look = |found: &mut Vec<Place<'a>>| {
            let before = found.len();
            if run.is_leaf() {
                self.entries(steps, run.places(start, first), found);
            }
            run.branches()
                .for_each(|(offset, index, inner)| self.run(steps, key, inner, (start + offset, first + index), found));
            found.len() > before
        };
        let before = found.len();
        if *run.memo(key, || look(found)) && found.len() == before {
            look(found);
        }
    }
}

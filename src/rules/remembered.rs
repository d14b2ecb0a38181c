//! Keeping a rule's findings for as long as its inputs stay the same.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use crate::finding::Finding;
use crate::syntax::Place;
use crate::text::Span;

/// Enough for a few open files of one kind, and an undo in each.
const KEPT: usize = 8;

#[cfg(test)]
thread_local! {
    /// Has this thread work every result out afresh, to compare it with the remembered one.
    pub static IS_FORGETFUL: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// The latest results of one rule, by the digest of its inputs.
#[derive(Default)]
pub struct Remembered(Mutex<VecDeque<(u64, Arc<[Anchored]>)>>);

/// A finding whose places are the indices on the way to them, which edits elsewhere do not change.
struct Anchored {
    finding: Finding,
    routes: Vec<(Span, Vec<usize>)>,
}

impl Remembered {
    pub const fn new() -> Self {
        Self(Mutex::new(VecDeque::new()))
    }

    /// The findings of `check`, which must depend only on what `digest` sums up, and mark values.
    pub fn get(&self, digest: u64, root: Place, check: impl FnOnce() -> Vec<Finding>) -> Vec<Finding> {
        let known = self.0.lock().ok().and_then(|known| Some(known.iter().find(|(key, _)| *key == digest)?.1.clone()));
        #[cfg(test)]
        let known = known.filter(|_| !IS_FORGETFUL.get());
        if let Some(known) = known {
            return known.iter().map(|anchored| anchored.place(root)).collect();
        }
        let findings = check();
        let anchored = findings.iter().map(|finding| Anchored::new(finding, root)).collect();
        if let Ok(mut known) = self.0.lock() {
            known.truncate(KEPT - 1);
            known.push_front((digest, anchored));
        }
        findings
    }
}

impl Anchored {
    fn new(finding: &Finding, root: Place) -> Self {
        let route = |span: Span| {
            let holding = |place: &Place<'_>| place.span().start <= span.start && span.start < place.span().end;
            let trail = std::iter::successors(Some(root), |place| place.entry_before(span.start).filter(holding));
            (span, trail.skip(1).map(Place::index).collect())
        };
        let related = finding.related.iter().filter(|related| related.file.is_none()).map(|related| related.span);
        Self { finding: finding.clone(), routes: related.chain([finding.span]).map(route).collect() }
    }

    fn place(&self, root: Place) -> Finding {
        self.finding.clone().moved(|old| {
            let route = self.routes.iter().find(|(span, _)| *span == old).map_or(&[][..], |(_, route)| route);
            route.iter().try_fold(root, |place, &index| place.nth(index)).unwrap_or(root).mark()
        })
    }
}

//! One round of repair: the edits that answer a text's faults, and what they risk.

use super::Fault;
use crate::syntax::{Place, Run};
use crate::text::{TextEdit, count};

/// Edits that are applied together. The result may have faults of its own, for the next round.
#[derive(Default)]
pub struct Mend {
    pub edits: Vec<TextEdit>,
    /// What each unsure edit keeps and drops. With none, the edits are safe.
    pub risks: Vec<String>,
}

impl Mend {
    /// The faults' own edits. Nothing, if one of them has none.
    pub fn of_faults<'a>(faults: impl IntoIterator<Item = &'a Fault>) -> Option<Self> {
        let mut mend = Self::default();
        for fault in faults {
            if fault.edits.is_empty() {
                return None;
            }
            mend.edits.extend(fault.edits.iter().cloned());
            mend.risks.extend((!fault.is_safe_to_mend()).then(|| fault.risk()));
        }
        Some(mend)
    }

    pub fn risking(risk: String, edits: impl Into<Vec<TextEdit>>) -> Self {
        Self { edits: edits.into(), risks: vec![risk] }
    }
}

/// How many scalars and empty containers a value holds: the measure of what a fix keeps and loses.
pub fn values_in(place: Place) -> usize {
    // An editor asks for fixes after each keystroke, so the count of a long list is remembered.
    fn in_run(run: &Run) -> usize {
        let own = || if run.is_leaf() { run.places(0, 0).map(values_in).sum() } else { 0 };
        run.memo(0, || ValueCount(run.branches().map(|(_, _, inner)| in_run(inner)).sum::<usize>() + own())).0
    }
    struct ValueCount(usize);
    match place.run() {
        _ if place.count() == 0 => usize::from(place.is_readable() && !place.is_cut_off()),
        Some((_, run)) if !run.is_leaf() && !place.has_duplicate_keys() => in_run(run),
        _ => place.entries().map(values_in).sum(),
    }
}

/// "12 values".
pub fn value_count(place: Place) -> String {
    count(values_in(place), "value", "values")
}

//! Numbers and times that may not fall, within a file or from one version to the next.

use std::cmp::Ordering;

use foldhash::HashMap;
use serde::Deserialize;

use super::Example::{Changed, With};
use super::{Check, Paths, Remembered, Rule, field_name};
use crate::finding::{Code, Finding, Severity};
use crate::schema::instant;
use crate::syntax::{Document, Place};
use crate::text::quoted;
use crate::workspace::Version;

pub(super) const RULES: &[Rule] = &[
    Rule {
        code: Code::TIME_ORDER,
        severity: Severity::Error,
        explanation: "Something ends before it starts, or is validated before it ends. Times are compared as instants, whatever their offsets. A warning outside results.",
        kind: "result",
        bad: With(
            r#"{"timeline": {"started_at": "2026-03-04T09:00:00Z", "completed_at": "2026-03-04T09:30:00+01:00"}}"#,
        ),
        good: With(
            r#"{"timeline": {"started_at": "2026-03-04T09:00:00+01:00", "completed_at": "2026-03-04T08:30:00Z"}}"#,
        ),
        beside: &[],
    },
    Rule {
        code: Code::SEQUENCE_ORDER,
        severity: Severity::Warning,
        explanation: "A sequence number does not advance: a state's is below its previous version's, a delta's is not above its basis, or two deltas share one.",
        kind: "canon-state",
        bad: Changed { from: r#"{"state_seq": 4}"#, to: r#"{"state_seq": 2}"# },
        good: Changed { from: r#"{"state_seq": 4}"#, to: r#"{"state_seq": 5}"# },
        beside: &[],
    },
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Ordered {
    #[serde(default = "Paths::root")]
    pub within: Paths,
    pub values: Paths,
    /// Whether equal neighbours are out of order too.
    #[serde(default)]
    strict: bool,
    pub code: Option<Code>,
    #[serde(default = "super::warning")]
    severity: Severity,
    #[serde(skip)]
    remembered: Remembered,
}

/// Nothing, unless both are numbers or both are times.
fn compare(left: Place, right: Place) -> Option<Ordering> {
    // A float cannot tell times in nanoseconds apart.
    let whole = |place: Place| place.as_id().filter(|_| place.as_str().is_none())?.parse::<i128>().ok();
    if let Some((left, right)) = whole(left).zip(whole(right)) {
        return Some(left.cmp(&right));
    }
    match (left.as_f64(), right.as_f64()) {
        (Some(left), Some(right)) => left.partial_cmp(&right),
        _ => Some(instant(left.as_str()?)?.cmp(&instant(right.as_str()?)?)),
    }
}

fn shown(place: Place) -> String {
    let text = quoted(place.as_id().unwrap_or_default());
    if place.as_str().is_some() { text } else { text.replace('\'', "") }
}

impl Ordered {
    pub fn check(&self, check: &Check) -> Vec<Finding> {
        self.remembered.get(self.values.within(&self.within).digest(check.root), check.root, || {
            let mut findings = Vec::new();
            for scope in self.within.select(check.root).places {
                findings
                    .extend(self.values.select(scope).places.windows(2).filter_map(|pair| self.fall(pair[0], pair[1])));
            }
            findings
        })
    }

    fn fall(&self, first: Place, then: Place) -> Option<Finding> {
        let order = compare(then, first).filter(|order| order.is_lt() || self.strict && order.is_eq())?;
        let (code, relation) = match (then.as_str().is_some(), order.is_lt()) {
            (true, true) => (Code::TIME_ORDER, "before"),
            (true, false) => (Code::TIME_ORDER, "not after"),
            (false, true) => (Code::SEQUENCE_ORDER, "below"),
            (false, false) => (Code::SEQUENCE_ORDER, "not above"),
        };
        let other = first.key().filter(|_| first.key() != then.key()).map_or("the one before it".into(), quoted);
        let message = format!("{} ({}) is {relation} {other} ({})", field_name(then), shown(then), shown(first));
        Some(
            Finding::new(self.code.unwrap_or(code), self.severity, then.mark(), message)
                .related(first.mark(), "Compared with this"),
        )
    }
}

/// Values that may not be below what they were in the previous version.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rising {
    pub value: Paths,
    #[serde(default = "super::warning")]
    severity: Severity,
}

impl Rising {
    pub fn check(&self, document: &Document, previous: &Version) -> Vec<Finding> {
        let Some((root, before)) = document.root().zip(previous.document.sound_root()) else { return Vec::new() };
        let (values, earlier) = (self.value.select(root).places, self.value.select(before).places);
        let fall = |now: Place, then: Place| {
            compare(now, then).filter(|order| order.is_lt())?;
            let message = format!(
                "{} went back to {}; it is {} in {}",
                field_name(now),
                shown(now),
                shown(then),
                previous.origin
            );
            Some(Finding::new(Code::SEQUENCE_ORDER, self.severity, now.mark(), message))
        };
        if let ([now], [then]) = (&values[..], &earlier[..]) {
            return fall(*now, *then).into_iter().collect();
        }
        if values.iter().map(|now| now.as_id()).eq(earlier.iter().map(|then| then.as_id())) {
            return Vec::new();
        }
        let earlier: HashMap<u64, Place> =
            earlier.into_iter().map(|then| (address(&previous.document, then), then)).collect();
        values.into_iter().filter_map(|now| fall(now, *earlier.get(&address(document, now))?)).collect()
    }
}

/// The same for a value in any version: the keys that lead to it, and for an item its id or name before its index.
fn address(document: &Document, value: Place) -> u64 {
    document.trail(value.span().start).into_iter().fold(0, |sum, step| {
        let name = step.key().or_else(|| {
            ["id", "name"].into_iter().find_map(|field| step.get(field).filter(|id| id.span() != value.span())?.as_id())
        });
        crate::entries::mix((sum, name.ok_or(step.index())))
    })
}

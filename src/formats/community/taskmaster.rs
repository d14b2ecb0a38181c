//! Task Master's dotted ids: `"3.2"` is subtask 2 of task 3.

use std::sync::LazyLock;

use crate::edit;
use crate::finding::{Code, Finding, Fix, Safety};
use crate::formats::Behaviour;
use crate::rules::{Check, Paths, Remembered};
use crate::syntax::Place;
use crate::text::quoted;

static LISTS: LazyLock<Paths> = LazyLock::new(|| Paths::of(&["$.tasks", "$.*.tasks"]));

pub(super) struct TaskMaster;

impl Behaviour for TaskMaster {
    fn check(&self, file: &Check, findings: &mut Vec<Finding>) {
        check(file, findings)
    }
}

fn check(check: &Check, findings: &mut Vec<Finding>) {
    static SUBTASK_IDS: LazyLock<Paths> = LazyLock::new(|| Paths::of(&["$[:].subtasks[:].id"]).within(&LISTS));
    static STATUSES: LazyLock<Paths> = LazyLock::new(|| Paths::of(&["$[:].status"]).within(&LISTS));
    static FRACTIONS: Remembered = Remembered::new();
    static COMPLETED: Remembered = Remembered::new();

    let root = check.root;
    findings.extend(FRACTIONS.get(SUBTASK_IDS.digest(root), root, || {
        SUBTASK_IDS.select(root).places.into_iter().filter_map(fraction).collect()
    }));
    findings.extend(COMPLETED.get(STATUSES.digest(root), root, || {
        if !STATUSES.may_select(root, "completed") {
            return Vec::new();
        }
        let completed = STATUSES.select(root).places.into_iter().filter(|status| status.as_str() == Some("completed"));
        let finding = |status: Place| {
            Finding::warning(
                Code::INVALID_VALUE,
                status.mark(),
                "Part of Task Master rejects the status 'completed'; it calls that 'done'",
            )
        };
        completed
            .map(|status| {
                finding(status).fixed_by(|site| {
                    [Fix::edit(
                        Safety::Safe,
                        "Change to \"done\"",
                        edit::set(site.document, site.place, serde_json::json!("done")),
                    )]
                })
            })
            .collect()
    }));
}

fn fraction(id: Place) -> Option<Finding> {
    let (_, own) = id.as_id().filter(|_| id.as_f64().is_some())?.rsplit_once('.')?;
    let message =
        format!("A subtask's id should be a whole number, {}; as a fraction, 3.1 and 3.10 are the same", quoted(own));
    Some(Finding::warning(Code::INVALID_VALUE, id.mark(), message))
}

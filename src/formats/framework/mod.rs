//! The Framework Developer plugin's project state.

mod checkpoints;
mod phases;
mod summary;

pub use summary::{log_lines, phase_folder, phase_summary, resume_summary};

use super::Workflow;
use crate::finding::Severity;
use crate::rules::{Example::With, Rule};
use crate::syntax::Place;

pub const PHASE_NAMES: [&str; 6] =
    ["Discovery", "Structure", "API Planning", "Agent Assignment", "Execution", "Integration"];

pub(super) const WORKFLOW: Workflow = Workflow {
    manifest: include_str!("manifest.toml"),
    schemas: &[("state.schema.json", include_str!("state.schema.json"))],
    checkers: &[("framework-state", phases::check), ("framework-state", checkpoints::check)],
    rules: &[DECLARED, phases::RULES, checkpoints::RULES],
};

/// The codes that the schema and the manifest report under.
const DECLARED: &[Rule] = &[
    Rule {
        code: "decision-without-source",
        severity: Severity::Warning,
        explanation: "A decision does not say where its facts come from. No fix invents a source.",
        kind: "framework-state",
        bad: With(
            r#"{"decisions": [{"id": "D001", "topic": "Maps", "choice": "Tiles", "date": "2026-03-04T08:00:00Z"}]}"#,
        ),
        good: With(
            r#"{"decisions": [{"id": "D001", "topic": "Maps", "choice": "Tiles", "date": "2026-03-04T08:00:00Z", "source": "https://example.org/tiles"}]}"#,
        ),
        beside: &[],
    },
    Rule {
        code: "port-conflict",
        severity: Severity::Warning,
        explanation: "Two services share a port, or a port is outside 1 to 65535.",
        kind: "framework-state",
        bad: With(r#"{"criticalDetails": {"ports": {"api": 3000, "metrics": 3000}}}"#),
        good: With(r#"{"criticalDetails": {"ports": {"api": 3000, "metrics": 9100}}}"#),
        beside: &[],
    },
];

/// The number of the current phase, if it is one of the six.
pub fn current_phase(root: Place) -> Option<usize> {
    usize::try_from(root.get("currentPhase")?.as_integer()?)
        .ok()
        .filter(|phase| (1..=PHASE_NAMES.len()).contains(phase))
}

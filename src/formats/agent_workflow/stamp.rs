//! The validator's stamp on a result. Nothing else writes `result_validation`.

use jiff::Timestamp;
use serde_json::json;

use crate::finding::Severity;
use crate::finding::edits::{self, NewEntry};
use crate::formats::by_kind;
use crate::rules::{Example::With, Rule};
use crate::syntax::Document;

pub(super) const RULES: &[Rule] = &[Rule {
    code: "unstamped",
    severity: Severity::Error,
    explanation: "A version 2 result has no `result_validation`. That is the validator's own evidence, so no fix writes it: run `stateward validate result FILE --stamp` once the result is final.",
    kind: "result",
    bad: With(r#"{"schema_version": 2}"#),
    good: With(
        r#"{"schema_version": 2, "result_validation": {"status": "PASS", "validator": "stateward validate result docs/agent-results/retry.json --stamp", "validated_at": "2026-03-04T09:00:00Z", "evidence": "Exit 0: VALID RESULT CONTRACT: docs/agent-results/retry.json"}}"#,
    ),
    beside: &[],
}];

/// The stamped result, or the messages of the errors that forbid a stamp.
pub fn stamped(result: &Document, now: Timestamp) -> Result<Document, Vec<String>> {
    let Some(root) = result.sound_root().filter(|root| root.is_object()) else { return Err(errors(result)) };
    let draft = result.edited(&[match root.get("schema_version") {
        Some(version) => edits::set(result, version, "2"),
        None => edits::insert(result, root, None, &[NewEntry::member("schema_version", 2)]),
    }]);
    let root = draft.root().unwrap_or(root);
    let path = root.text("result_path").unwrap_or_default();
    let stamp = json!({
        "status": "PASS",
        "validator": format!("stateward validate result {path} --stamp"),
        "validated_at": format!("{now:.0}"),
        "evidence": format!("Exit 0: VALID RESULT CONTRACT: {path}"),
    });
    let stamped = draft.edited(&[edits::put(&draft, root, "result_validation", &stamp.to_string())]);
    let refusal = [&draft, &stamped].into_iter().map(errors).find(|errors| !errors.is_empty());
    refusal.map_or(Ok(stamped), Err)
}

/// Every error but the lack of a stamp.
fn errors(document: &Document) -> Vec<String> {
    let faults = document.faults().iter().map(|fault| fault.kind.message().into());
    let errors = by_kind("result").into_iter().flat_map(|format| format.errors(document));
    faults.chain(errors.filter(|error| error.code != "unstamped").map(|error| error.message.into())).collect()
}

//! A file summed up, for the code lens and an editor's status item.

use jiff::Timestamp;

use super::{Open, excerpt};
use crate::formats::agent_workflow::stamped;
use crate::formats::framework::{PHASE_NAMES, current_phase};

/// How far the file's work is, in a few words each.
pub fn progress(Open { subject, document, .. }: Open) -> Vec<String> {
    let Some(root) = document.root() else { return Vec::new() };
    let mut parts: Vec<String> = ["mode", "status"].iter().filter_map(|field| root.text(field)).map(excerpt).collect();
    match subject.format.kind() {
        "framework-state" => {
            parts.extend(current_phase(root).map(|phase| format!("phase {phase}, {}", PHASE_NAMES[phase - 1])));
        }
        "result" if root.get("result_validation").is_some() => parts.push("stamped".into()),
        _ => {}
    }
    parts.extend(subject.format.manifest.progress.as_ref().and_then(|progress| progress.describe(root)));
    parts
}

/// Whether this is a result that has no stamp and would get one.
pub fn can_stamp(Open { subject, document, .. }: Open, now: Timestamp) -> bool {
    subject.format.kind() == "result"
        && document.sound_root().is_some_and(|root| root.get("result_validation").is_none())
        && stamped(document, now).is_ok()
}

//! The allowed values in the order in which a wrong one probably means them.

use serde_json::Value;

use crate::finding::same_but_for_style;

/// A longer list is left to completion.
const MOST_CHOICES: usize = 12;

/// The words that workflows use for one stage of work.
const STAGES: [&[&str]; 6] = [
    &["pending", "todo", "open", "new", "not started", "planned", "backlog", "queued", "ready"],
    &["in progress", "doing", "active", "started", "running", "working", "wip", "ongoing"],
    &["done", "complete", "completed", "finished", "closed", "resolved", "implemented"],
    &["blocked", "waiting", "stuck", "on hold", "paused", "deferred"],
    &["cancelled", "canceled", "dropped", "abandoned", "skipped", "won't do"],
    &["failed", "fail", "error", "broken"],
];

fn stage(word: &str) -> Option<usize> {
    STAGES.iter().position(|words| words.iter().any(|own| same_but_for_style(own, word)))
}

/// First the words for the same stage of work, then those that look like `written`, then the rest in the schema's order.
pub(super) fn likeliest_first<'a>(written: &str, mut allowed: Vec<&'a Value>) -> Vec<&'a Value> {
    let written: String = written.chars().take(100).flat_map(char::to_lowercase).collect();
    let written_stage = stage(&written);
    allowed.sort_by_cached_key(|value| {
        let word = value.as_str().unwrap_or_default().to_lowercase();
        let likeness = Some(strsim::jaro_winkler(&written, &word)).filter(|&score| score > 0.75);
        std::cmp::Reverse((written_stage.is_some() && stage(&word) == written_stage, likeness.map(f64::to_bits)))
    });
    allowed.truncate(MOST_CHOICES);
    allowed
}

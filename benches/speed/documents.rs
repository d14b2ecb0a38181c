//! Large documents. Every entry has a field that holds [`PLAIN`], where the edits are made.

use serde_json::{Value, json};

pub const HISTORY: &str = ".agentful/conversation-history.json";
pub const TASKS: &str = ".taskmaster/tasks/tasks.json";

/// A message's role and a task's status. Neither may be a number.
pub const PLAIN: &str = "\"done\"";

pub fn message(number: usize) -> Value {
    json!({
        "id": format!("msg-{number:06}"),
        "timestamp": "2026-03-04T08:00:00.000Z",
        "role": "done",
        "content": format!("Step {number}: move the retry loop into the upload module and rerun the tests."),
        "entities": ["upload", "retry"],
    })
}

pub fn task(number: usize) -> Value {
    let earlier: Vec<usize> = [number / 2, number - 1].into_iter().filter(|&other| other > 0 && number > 3).collect();
    json!({
        "id": number,
        "title": "Retry",
        "description": format!("Step {number}: move the retry loop into the upload module and rerun the tests."),
        "status": "done",
        "dependencies": earlier,
    })
}

/// Entries from 1, as many as fill `bytes` at `each`.
pub fn entries(entry: fn(usize) -> Value, bytes: usize, each: usize) -> Vec<Value> {
    (1..=bytes / each).map(entry).collect()
}

pub fn history(bytes: usize) -> String {
    format!("{:#}", json!({"messages": entries(message, bytes, 270)}))
}

/// Where each [`PLAIN`] starts.
pub fn plain_values(text: &str) -> Vec<usize> {
    text.match_indices(PLAIN).map(|(at, _)| at).collect()
}

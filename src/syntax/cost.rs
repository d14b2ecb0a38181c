//! What parsing costs, counted in bytes looked at and entries read.

use std::cell::Cell;

use serde_json::{Value, json};

use super::Document;
use super::strategies::laid_out;
use crate::text::TextEdit;

thread_local! {
    pub(super) static WORK: Cell<usize> = const { Cell::new(0) };
}

/// How many bytes the parser looks at during `job`.
pub fn work_of<T>(job: impl FnOnce() -> T) -> (usize, T) {
    let before = WORK.get();
    let outcome = job();
    (WORK.get() - before, outcome)
}

fn history(messages: usize) -> Value {
    let message =
        |number: usize| json!({"id": number, "role": "user", "content": "Go on, please.", "tags": ["a", "b"]});
    json!({"conversation": {"messages": (0..messages).map(message).collect::<Value>()}, "version": 1})
}

#[test]
fn an_edit_in_one_of_ten_thousand_messages_reads_about_one_message() {
    let document = Document::parse(&laid_out(&history(10_000), 0));
    let role = document.root().unwrap().at("/conversation/messages/7919/role").unwrap().span();
    for typed in ["\"used\"", "\"user ", "\"user\",", "[\"user\"", "\"user\"}"] {
        let edited = document.edited(&[TextEdit::replace(role, typed)]);
        assert!(edited.entries_read() <= 30, "{typed}: {}", edited.entries_read());
        assert!(edited.faults().len() <= 1, "{typed}: {:?}", edited.faults());
    }
}

//! What parsing costs, counted in bytes looked at and entries read.

use std::cell::Cell;

use serde_json::{Value, json};

use crate::syntax::Document;
use crate::syntax::strategies::laid_out;
use crate::text::{Span, TextEdit};

thread_local! {
    pub(super) static WORK: Cell<usize> = const { Cell::new(0) };
    pub(super) static ENTRIES: Cell<usize> = const { Cell::new(0) };
}

/// How many bytes the parser looks at during `job`.
pub fn work_of<T>(job: impl FnOnce() -> T) -> (usize, T) {
    let before = WORK.get();
    let outcome = job();
    (WORK.get() - before, outcome)
}

/// How many entries the parser reads afresh during `job`.
pub fn entries_read_by<T>(job: impl FnOnce() -> T) -> (usize, T) {
    let before = ENTRIES.get();
    let outcome = job();
    (ENTRIES.get() - before, outcome)
}

fn history(messages: usize) -> Value {
    let message =
        |number: usize| json!({"id": number + 1000, "role": "user", "content": "Go on, please.", "tags": ["a", "b"]});
    json!({"conversation": {"messages": (0..messages).map(message).collect::<Value>()}, "version": 1})
}

/// The work of each keystroke in the middle message, and of undoing it, by what was typed where.
fn keystroke_costs(messages: usize, layout: u8) -> Vec<(String, usize)> {
    let document = Document::json(&laid_out(&history(messages), layout));
    let message = document.root().unwrap().at("/conversation/messages").unwrap().nth(messages / 2).unwrap().slot();
    let mut costs = Vec::new();
    for at in message.start..message.end {
        let typed = ["\"", ",", "{", "}", "[", "]", "x", "\\", "'", "\n"].map(|text| TextEdit::insert(at, text));
        for edit in typed.into_iter().chain([TextEdit::delete(Span::new(at, at + 1))]) {
            let undo = TextEdit::replace(Span::new(at, at + edit.text.len()), document.slice(edit.span));
            let (work, restored) = work_of(|| document.edited(std::slice::from_ref(&edit)).edited(&[undo]));
            assert!(restored.faults().is_empty());
            costs.push((format!("{:?} after {:?}", edit.text, document.slice(Span::new(at - 12, at))), work));
        }
    }
    costs
}

#[test]
fn no_keystroke_costs_more_in_a_longer_file() {
    let mut dearer = Vec::new();
    for layout in [0, 2, 4] {
        let costs = keystroke_costs(400, layout).into_iter().zip(keystroke_costs(1_600, layout));
        let grown = costs.filter(|((_, short), (_, long))| *long > short * 2 + 2_000);
        dearer.extend(grown.map(|((_, short), (name, long))| format!("layout {layout}, {name}: {short}, then {long}")));
    }
    assert!(dearer.is_empty(), "{}", dearer.join("\n"));
}

#[test]
fn an_edit_in_one_of_ten_thousand_messages_reads_about_one_message() {
    let document = Document::json(&laid_out(&history(10_000), 0));
    let role = document.root().unwrap().at("/conversation/messages/7919/role").unwrap().span();
    for typed in ["\"used\"", "\"user ", "\"user\",", "[\"user\"", "\"user\"}"] {
        let (read, edited) = entries_read_by(|| document.edited(&[TextEdit::replace(role, typed)]));
        assert!(read <= 60, "{typed}: {read}");
        assert!(edited.faults().len() <= 1, "{typed}: {:?}", edited.faults());
    }
}

use std::path::Path;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::config::Config;
use crate::rules::IS_FORGETFUL;
use crate::schema::VALUES_CHECKED;
use crate::syntax::json::cost::entries_read_by;
use crate::syntax::strategies::{keystrokes, laid_out, seeded};
use crate::text::TextEdit;
use crate::workspace::Memory;

const HISTORY: &str = ".agentful/conversation-history.json";

fn subject(name: &str) -> Subject {
    Config::none().identify(&Path::new("/project").join(name)).unwrap()
}

fn history(messages: usize) -> Value {
    let message = |number| json!({"id": format!("msg-{number}"), "role": "user", "entities": ["upload"]});
    json!({"messages": (0..messages).map(message).collect::<Vec<_>>()})
}

fn samples() -> Vec<(&'static str, Value)> {
    let fixture = |text: &str| serde_json::from_str(text).unwrap();
    let task = |id: usize| json!({"id": id, "title": "Build", "status": "pending", "dependencies": [id / 2 + 1]});
    vec![
        ("docs/agent-tasks/ACTIVE_TASK.json", fixture(include_str!("../../tests/fixtures/task-implement.json"))),
        ("docs/agent-results/retry-042-result.json", fixture(include_str!("../../tests/fixtures/result-v2.json"))),
        (
            ".framework-blueprints/00-project-state.json",
            fixture(include_str!("../../tests/fixtures/framework-state.json")),
        ),
        (".agentful/decisions.json", fixture(include_str!("../../tests/fixtures/agentful-decisions.json"))),
        (".taskmaster/tasks/tasks.json", json!({"master": {"tasks": (1..80).map(task).collect::<Vec<_>>()}})),
        (HISTORY, history(150)),
    ]
}

fn described(subject: &Subject, document: &Document, workspace: &Memory) -> Vec<String> {
    let describe = |finding: &Finding| {
        let related: Vec<Span> = finding.related.iter().map(|related| related.span).collect();
        format!("{} {:?} {} {related:?}", finding.code, finding.span, finding.message)
    };
    check(subject, &document.clone().into(), workspace).iter().map(describe).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_findings_after_any_edits_are_those_of_a_fresh_parse(
        (name, value) in prop::sample::select(samples()),
        layout: u8,
        typed in keystrokes(6),
        undone: [bool; 6],
    ) {
        let (subject, mut document) = (subject(name), Document::json(&laid_out(&value, layout)));
        let workspace = Memory { committed: [(subject.path.clone(), document.clone())].into(), ..Memory::default() };
        let fresh = |document: &Document| {
            IS_FORGETFUL.set(true);
            let findings = described(&subject, &Document::json(&document.text().to_string()), &workspace);
            IS_FORGETFUL.set(false);
            findings
        };
        described(&subject, &document, &workspace);
        for (keystroke, is_undone) in typed.into_iter().zip(undone) {
            let edit = keystroke.on(document.text());
            let undo = TextEdit::replace(Span::new(edit.span.start, edit.span.start + edit.text.len()), document.slice(edit.span));
            for edit in [edit].into_iter().chain(is_undone.then_some(undo)) {
                document = document.edited(&[edit]);
                described(&subject, &document, &workspace);
            }
        }
        prop_assert_eq!(described(&subject, &document, &workspace), fresh(&document));
    }
}

#[test]
fn one_character_in_ten_thousand_messages_costs_about_one_message() {
    let (subject, text, nowhere) = (subject(HISTORY), format!("{:#}", history(10_000)), Memory::default());
    let work = |(read, document): &(usize, Document)| {
        let before = VALUES_CHECKED.get();
        let findings = described(&subject, document, &nowhere).len();
        (findings, *read, VALUES_CHECKED.get() - before)
    };
    // Work is counted by thread, and a document that was never edited is checked on two.
    let parsed = entries_read_by(|| Document::json(&text).edited(&[]));
    let (_, read, checked) = work(&parsed);
    assert!(read >= 10_000 && checked >= 10_000, "{read} read, {checked} checked");

    let role = text.match_indices("user").nth(6_000).unwrap().0;
    for (edit, faults) in [(TextEdit::insert(role, "x"), 0), (TextEdit::delete(Span::new(role + 4, role + 5)), 1)] {
        let (findings, read, checked) = work(&entries_read_by(|| parsed.1.edited(&[edit])));
        assert!(findings == faults && read <= 12 && checked <= 12, "{findings} found, {read} read, {checked} checked");
    }
}

//! Each text has a `|` at the cursor.

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use proptest::prelude::*;

use super::*;
use crate::config::Config;
use crate::syntax::PLAIN_TEXT;
use crate::syntax::strategies::{keystrokes, seeded};
use crate::text::{Span, TextEdit};
use crate::workspace::Memory;

const TASK: &str = "docs/agent-tasks/ACTIVE_TASK.json";
const RESULT: &str = "docs/agent-results/a.json";
const DECISIONS: &str = ".agentful/decisions.json";
const TASKS: &str = ".taskmaster/tasks/tasks.json";
const PLAN: &str = ".framework-blueprints/00-project-state.json";
const SETTINGS: &str = r#"
[[format]]
kind = "jobs"
files = ["jobs.yaml", "jobs.md"]
schema = "jobs.schema.json"
entries = [{ noun = "job", at = "$.jobs[*]", id = "id", depends_on = "after" }]

[[format]]
kind = "log"
files = ["log.jsonl", "log.yaml"]
entries = [{ noun = "event", at = "$[*]", id = "id" }]
"#;
const SCHEMA: &str = r#"{"properties": {"owner": {"type": "string"}, "jobs": {"type": "array", "items": {"required": ["id", "state"],
    "properties": {"id": {"type": "string"}, "state": {"enum": ["open", "no", "a: b"]}, "after": {"type": "array"}}}}}}"#;

fn with<T>(name: &str, marked: &str, look: impl FnOnce(Open, usize) -> T) -> T {
    let (mut workspace, settings) = (Memory::default(), Path::new("/project/stateward.toml"));
    workspace.files.insert(settings.into(), Document::read(PLAIN_TEXT, SETTINGS).into());
    workspace.files.insert("/project/jobs.schema.json".into(), Document::json(SCHEMA).into());
    let subject = Arc::new(Config::load(settings, &workspace)).identify(&Path::new("/project").join(name)).unwrap();
    let document = Document::read(subject.format.dialect(), marked.replace('|', ""));
    look(Open { subject: &subject, document: &document, workspace: &Memory::default() }, marked.find('|').unwrap())
}

fn labels(name: &str, marked: &str) -> Vec<String> {
    with(name, marked, |file, at| {
        complete(file, at, Timestamp::UNIX_EPOCH).items.into_iter().map(|item| item.label).collect()
    })
}

fn completed(name: &str, marked: &str, label: &str) -> String {
    with(name, marked, |file, at| {
        let found = complete(file, at, Timestamp::UNIX_EPOCH);
        let item = found
            .items
            .iter()
            .find(|item| item.label == label)
            .unwrap_or_else(|| panic!("{marked}: {:?}", labels(name, marked)));
        let edits: Vec<TextEdit> =
            found.also.clone().into_iter().chain([TextEdit::replace(found.span, &item.spelt.text)]).collect();
        file.document.edited(&edits).text().to_string()
    })
}

fn renamed(name: &str, marked: &str, new: &str) -> Result<String, String> {
    with(name, marked, |file, at| {
        let edits: Vec<TextEdit> = rename(file, at, new, &[])?
            .into_iter()
            .map(|(target, text)| TextEdit::replace(target.span, text))
            .collect();
        Ok(file.document.edited(&edits).text().to_string())
    })
}

#[test]
fn missing_required_keys_come_first_and_present_ones_not_at_all() {
    let found = labels(TASK, r#"{"id": "a", |}"#);
    let place = |key: &str| found.iter().position(|label| label == key);
    assert!(place("id").is_none() && place("mode").is_some());
    assert!(place("objective") < place("metadata"), "{found:?}");
}

#[test]
fn a_half_typed_entry_is_completed_to_valid_json() {
    let cases = [
        ("{\"mode\": |}", "IMPLEMENT", "{\"mode\": \"IMPLEMENT\"}"),
        ("{\"mode\": \"IM|\"}", "IMPLEMENT", "{\"mode\": \"IMPLEMENT\"}"),
        ("{\"mode\": IM|P}", "IMPLEMENT", "{\"mode\": \"IMPLEMENT\"}"),
        ("{\n\"mode\": \"IM|\n\"id\": \"a\"}", "IMPLEMENT", "{\n\"mode\": \"IMPLEMENT\",\n\"id\": \"a\"}"),
        ("{\"id\": \"a\", \"obj|\": \"b\"}", "objective", "{\"id\": \"a\", \"objective\": \"b\"}"),
        ("{\n\"id\": \"a\"\n\"obj|\n}", "objective", "{\n\"id\": \"a\",\n\"objective\": \"\"\n}"),
        ("{\n|\n\"id\": \"é🐢\"\n}", "objective", "{\n\"objective\": \"\",\n\"id\": \"é🐢\"\n}"),
    ];
    for (marked, label, wanted) in cases {
        assert_eq!(completed(TASK, marked, label), wanted);
    }
    assert_eq!(
        completed(TASK, "{\"id\": \"a\", \"mode\": \"|", "IMPLEMENT"),
        "{\"id\": \"a\", \"mode\": \"IMPLEMENT\""
    );
}

#[test]
fn a_half_typed_entry_is_completed_to_valid_yaml() {
    let cases = [
        ("jobs:\n- state: |", "open", "jobs:\n- state: open"),
        ("jobs:\n- state:|\n", "no", "jobs:\n- state: \"no\"\n"),
        ("jobs:\n- state: o|p # why\n", "a: b", "jobs:\n- state: \"a: b\" # why\n"),
        ("jobs:\n- state: 'o|'\n", "open", "jobs:\n- state: \"open\"\n"),
        ("jobs:\n- id: 🐢\n  st|\n- id: b\n", "state", "jobs:\n- id: 🐢\n  state: \n- id: b\n"),
        ("jobs:\n- st|: open\n", "state", "jobs:\n- state: open\n"),
        ("jobs:\n- af|\n", "after", "jobs:\n- after: []\n"),
        ("jobs:\n- {id: a, state: |}\n", "open", "jobs:\n- {id: a, state: open}\n"),
        (
            "jobs:\n- id: a\n- id: b\n  after: [c,\n    |\n  ]\n",
            "a",
            "jobs:\n- id: a\n- id: b\n  after: [c,\n    a\n  ]\n",
        ),
        ("jobs:\n- id: a\n- id: b\n  after:\n  - |\n", "a", "jobs:\n- id: a\n- id: b\n  after:\n  - a\n"),
        ("jobs:\r\n- id: j-09\r\n- |\r\n", "New entry j-10", "jobs:\r\n- id: j-09\r\n- id: j-10\r\n  state: open\r\n"),
    ];
    for (marked, label, wanted) in cases {
        assert_eq!(completed("jobs.yaml", marked, label), wanted);
    }
    assert_eq!(completed("jobs.md", "---\now|\n---\nText\n", "owner"), "---\nowner: \n---\nText\n");
}

#[test]
fn a_checklist_is_given_its_next_item_and_id() {
    let [speckit, kiro] = ["specs/a/tasks.md", ".kiro/specs/a/tasks.md"];
    let cases = [
        (speckit, "- [x] T009 a\n|", "New entry T010", "- [x] T009 a\n- [ ] T010 "),
        (speckit, "- [x] T009 a\r\n  *|\r\n", "New entry T010", "- [x] T009 a\r\n  * [ ] T010 \r\n"),
        (speckit, "- [x] T009 a\n- [ ] T0|", "T010", "- [x] T009 a\n- [ ] T010"),
        (speckit, "- [x] T009 a\n- [ ] T0|09 é", "T010", "- [x] T009 a\n- [ ] T010 é"),
        (kiro, "- [x] 1.1 a\n- |\n- [ ] 2.1 b", "New entry 1.2", "- [x] 1.1 a\n- [ ] 1.2 \n- [ ] 2.1 b"),
        (kiro, "- [x] 1. a\n- [ ] |", "2", "- [x] 1. a\n- [ ] 2."),
    ];
    for (name, marked, label, wanted) in cases {
        assert_eq!(completed(name, marked, label), wanted);
    }
    for marked in ["- [x] 1. a\n- [ ] Write| it", "- [x] 1. a|", "- [x] 1. a\n```\n- |\n```", "- [x] 1. a\nWords|"] {
        assert_eq!(labels(kiro, marked), [""; 0], "{marked}");
    }
}

#[test]
fn nothing_is_offered_in_a_comment_a_long_text_or_a_markdown_body() {
    for (name, marked) in
        [("jobs.yaml", "# ow|\n"), ("jobs.yaml", "note: >\n  ow|\n"), ("jobs.md", "---\na: 1\n---\now|\n")]
    {
        assert_eq!(labels(name, marked), [] as [&str; 0], "{marked}");
    }
}

#[test]
fn without_a_schema_the_other_entries_say_what_fits() {
    let log = "{\"id\":1,\"level\":\"low\"}\n{\"id\":2,\"level\":\"low\"}\n";
    let last_line = |line: &str, label| completed("log.jsonl", &format!("{log}{line}\n"), label).replace(log, "");
    assert_eq!(last_line("|", "New entry 3"), "{\"id\":3,\"level\":\"\"}\n");
    assert_eq!(last_line("{\"id\":3,|}", "level"), "{\"id\":3,\"level\":\"\"}\n");
    assert_eq!(last_line("{\"level\":|}", "low"), "{\"level\":\"low\"}\n");
    assert_eq!(labels("log.yaml", "- id: 1\n  level: low\n- id: 2\n  |\n"), ["level"]);
}

#[test]
fn a_completion_can_leave_the_closing_quote_where_it_is() {
    let cases = [
        (r#"{"mode": "|"}"#, "IMPLEMENT", r#"{"mode": "IMPLEMENT"}"#),
        (r#"{"obj|"}"#, "objective", r#"{"objective": ""}"#),
        (r#"{"val|"}"#, "validation", r#"{"validation"}"#),
    ];
    for (marked, label, wanted) in cases {
        with(TASK, marked, |file, at| {
            let mut found = complete(file, at, Timestamp::UNIX_EPOCH);
            found.end_at(at, file.document);
            let text = &found.items.iter().find(|item| item.label == label).unwrap().spelt.text;
            assert_eq!(
                file.document.edited(&[TextEdit::replace(Span::new(found.span.start, at), text)]).text(),
                wanted
            );
        });
    }
}

#[test]
fn an_empty_file_gets_a_whole_skeleton() {
    let task: serde_json::Value = serde_json::from_str(&completed(TASK, "|", "New task")).unwrap();
    assert!(task["mode"].is_string() && task["allowed_changes"].is_array());
}

#[test]
fn a_new_entry_has_the_next_free_id_and_the_present_time() {
    let marked = r#"{"decisions": [{"id": "decision-002"}, |], "resolved": [{"id": "decision-009"}]}"#;
    let text: serde_json::Value =
        serde_json::from_str(&completed(DECISIONS, marked, "New entry decision-010")).unwrap();
    assert_eq!(text["decisions"][1]["created_at"], "1970-01-01T00:00:00Z");
}

#[test]
fn evidence_is_never_offered_and_a_verdict_never_first() {
    assert!(!labels(RESULT, "{|}").contains(&"result_validation".into()));
    assert!(labels(RESULT, r#"{"result_validation": |}"#).is_empty());
    assert!(labels(RESULT, r#"{"result_validation": {|}}"#).is_empty());
    assert_ne!(labels(RESULT, r#"{"status": |}"#)[0], "PASS");
    assert!(!completed(RESULT, "|", "New result").contains("PASS"));
    assert!(!completed(RESULT, r#"{"tests": [|]}"#, "New entry").contains("PASS"));
}

#[test]
fn the_ids_that_exist_are_offered_in_their_own_type() {
    let marked = r#"{"tasks": [{"id": 1, "subtasks": [{"id": 2}]}, {"id": 7, "dependencies": [|]}]}"#;
    assert!(completed(TASKS, marked, "1").contains("[1]") && completed(TASKS, marked, "1.2").contains("[\"1.2\"]"));
}

#[test]
fn hover_gives_the_meaning_the_allowed_values_and_the_default() {
    let paragraphs = |name, marked| with(name, marked, |file, at| hover(file, at).unwrap().paragraphs);
    let mode = paragraphs(TASK, r#"{"mo|de": "#);
    assert!(mode.len() >= 2 && mode[1].starts_with("Allowed: \"IMPLEMENT\""), "{mode:?}");
    assert_eq!(paragraphs(".agentful/state.json", r#"{"version": "|2"}"#).last().unwrap(), "Default: \"1.0.0\"");
    assert_eq!(
        paragraphs(".agentful/state.json", r#"{"ini|tialized": 1}"#).last().unwrap(),
        "Default: the present time"
    );
}

#[test]
fn every_reference_of_a_plan_leads_to_an_id_of_the_same_text() {
    let plan = include_str!("../../tests/fixtures/framework-state.json");
    with(PLAN, &format!("|{plan}"), |file, _| {
        let mut starts: Vec<Span> = links::links(file).into_iter().map(|link| link.from).collect();
        file.with_index(|index| starts.extend(index.dependencies().map(|dependency| dependency.place().span())));
        let pointers: Vec<String> = starts.iter().map(|from| file.document.pointer(from.start)).collect();
        assert!(pointers.iter().any(|pointer| pointer.contains("/dependencies/")), "{pointers:?}");
        assert!(pointers.iter().any(|pointer| pointer.contains("/handoffs/")), "{pointers:?}");
        for from in starts {
            let target = definition(file, from.start + 1).unwrap();
            assert_eq!(file.document.slice(target.span), file.document.slice(from));
            assert!(references(file, target.span.start, &[]).iter().any(|reference| reference.span == from));
        }
    });
}

#[test]
fn renaming_a_task_renames_the_dotted_ids_of_its_subtasks() {
    let marked = r#"{"tasks": [{"id": |1, "subtasks": [{"id": 2}]}, {"id": 7, "dependencies": [1, "1.2"]}]}"#;
    let wanted = r#"{"tasks": [{"id": 4, "subtasks": [{"id": 2}]}, {"id": 7, "dependencies": [4, "4.2"]}]}"#;
    assert_eq!(renamed(TASKS, marked, "4").unwrap(), wanted);
    assert!(renamed(TASKS, marked, "7").unwrap_err().contains("already"));
    assert!(renamed(TASKS, r#"{"tasks": [{"title": "|a"}]}"#, "b").is_err());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_feature_answers_within_a_half_typed_file(sample in 0..5usize, typed in keystrokes(4), cursor: prop::sample::Index) {
        let (name, text) = [
            (PLAN, include_str!("../../tests/fixtures/framework-state.json")),
            (TASK, include_str!("../../tests/fixtures/task-implement.json")),
            ("jobs.yaml", "jobs:\r\n- id: é # 🐢\r\n  after: [b]\r\n- {id: b, state: 'no'}\r\n- &a\r\n  x: 1\r\n- *a\r\n"),
            ("jobs.md", "---\njobs:\n  - id: a\n    after:\n      - a\n---\nText\n"),
            ("log.jsonl", "{\"id\":1,\"tags\":[\"é\"]}\n\n{\"id\":2}\n"),
        ][sample];
        let (mut document, mut last) = (Document::read(crate::syntax::dialect_by_extension(Path::new(name)), text), 0);
        for edit in typed {
            let edit = edit.on(document.text());
            (document, last) = (document.edited(std::slice::from_ref(&edit)), edit.span.start + edit.text.len());
        }
        let anywhere = document.text().char_to_byte(cursor.index(document.text().len_chars() + 1));
        with(name, "|", |file, _| {
            let file = Open { document: &document, ..file };
            for at in [last, anywhere] {
                let found = complete(file, at, Timestamp::UNIX_EPOCH);
                // Editors drop a completion whose range is not around the cursor, on its line.
                assert!(found.items.is_empty() || found.span.start <= at && at <= found.span.end && !document.slice(found.span).contains('\n'));
                assert!(hover(file, at).is_none_or(|hover| hover.span.start <= at && at <= hover.span.end));
                assert!(references(file, at, &[]).iter().all(|target| target.span.end <= document.span().end));
            }
            let mut symbols = outline(file);
            while let Some(symbol) = symbols.pop() {
                let whole = symbol.place.entry_span();
                assert!(whole.start <= symbol.selection.start && symbol.selection.end <= whole.end && !symbol.name.trim().is_empty());
                symbols.extend(symbol.children);
            }
        });
    }
}

//! The events that the real agents sent, and their ways of editing.

use serde_json::{Value, json};

use super::{Agent, LIST, feature, list, told};
use crate::common::Project;

const RECORDED: &str = include_str!("../../fixtures/agent-events.jsonl");
const FEATURES: &str = r#"[
  {"id": "F1", "description": "Feature 1", "passes": true},
  {"id": "F2", "description": "Feature 2", "passes": false},
  {"id": "F3", "description": "Feature 3", "passes": false}
]
"#;

#[test]
fn every_recorded_event_gets_its_answer() {
    let project = Project::new();
    project.write("sub/notes", "");
    let root = json!(project.root).to_string();
    for line in RECORDED.lines() {
        let case: Value = line.replace("{ROOT}", root.trim_matches('"')).parse().unwrap();
        let (agent, name) = (case["agent"].as_str().unwrap(), case["name"].as_str().unwrap());
        let is_damaged = name == "after-shell-fails";
        project.write(LIST, if is_damaged { "[\n" } else { FEATURES });
        let run = project.run_with_input(&["hook"], &case["event"].to_string());
        let is_refused = ["before-write-drops-entries", "before-edit-breaks-syntax"].contains(&name);
        assert_eq!(
            run.status,
            if is_refused || is_damaged && agent == "claude" { 2 } else { 0 },
            "{agent} {name}: {run:?}"
        );
        let speaks = is_refused || is_damaged || name == "session-start";
        assert_eq!((told(&run).contains(LIST), told(&run).is_empty()), (speaks, !speaks), "{agent} {name}: {run:?}");
    }
}

/// The event before an edit of `path`, as each agent sends it.
fn edits(path: &str, old: &str, new: &str) -> [(&'static str, Value); 3] {
    let input = json!({"file_path": path, "old_string": old, "new_string": new});
    let marked = |mark: &str, text: &str| text.lines().map(|line| format!("{mark}{line}\n")).collect::<String>();
    let patch =
        format!("*** Begin Patch\n*** Update File: {path}\n@@\n{}{}*** End Patch", marked("-", old), marked("+", new));
    [
        ("PreToolUse", json!({"tool_name": "Edit", "tool_input": input})),
        ("BeforeTool", json!({"tool_name": "replace", "tool_input": input})),
        ("PreToolUse", json!({"turn_id": "1", "tool_name": "apply_patch", "tool_input": {"command": patch}})),
    ]
}

#[test]
fn only_an_edit_that_breaks_a_sound_file_is_stopped() {
    let (agent, sound) = (Agent::at_work(false), list(&["one", "new", "two"]));
    let (line, bare) = (format!("[\n  {},", feature("one")), format!("[\n  {}", feature("one")));
    for saved in [sound.clone(), format!("\u{feff}{}", sound.replace('\n', "\r\n"))] {
        agent.write(LIST, saved);
        for (event, fields) in edits(LIST, &line, &bare) {
            agent.send(event, fields).exits(2).complains("feature_list.json:2:").complains("the file is unchanged");
        }
        for (event, fields) in [edits(LIST, &line, "["), edits(LIST, "absent", "}")].concat() {
            agent.send(event, fields).is_silent();
        }
    }
    agent.write(LIST, sound.replace(']', ""));
    edits(LIST, &line, &bare).into_iter().for_each(|(event, fields)| agent.send(event, fields).is_silent());
}

#[test]
fn gemini_may_name_a_file_loosely() {
    let project = Project::new();
    project.write("app/feature_list.json", list(&["one", "two"]));
    let agent = Agent::start(project);
    let [_, (event, fields), _] = edits(LIST, "]", "");
    agent.send(event, fields).exits(2).complains("app/feature_list.json");
    let input = json!({"file_path": "@app/feature_list.json", "content": list(&["one"])});
    agent.send(event, json!({"tool_name": "write_file", "tool_input": input})).exits(2).complains("'two'");
}

#[test]
fn odd_events_block_nothing() {
    let agent = Agent::at_work(false);
    let odd = [
        json!(null),
        json!(7),
        json!(""),
        json!("\0"),
        json!("/"),
        json!("../".repeat(99)),
        json!([[]]),
        json!({"a": 1}),
    ];
    for value in odd {
        for name in ["PreToolUse", "BeforeTool", "PostToolUse", "Unheard"] {
            let input = json!({"file_path": value, "content": value, "old_string": value, "new_string": value, "command": value, "edits": value});
            let fields =
                json!({"tool_name": "apply_patch", "tool_input": input, "tool_response": value, "turn_id": value});
            agent.send(name, fields).is_silent();
        }
    }
}

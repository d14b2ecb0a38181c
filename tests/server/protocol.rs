//! Sync, push and pull, positions, and bad input.

use serde_json::{Value, json};

use crate::common::{DECISIONS, Project, RESULT, TASK, fixture, fixture_with, pretty};
use crate::{HISTORY, STATE, codes, expect, start, start_with};

fn history(messages: usize, role: Value) -> String {
    let message = |number| json!({"id": format!("msg-{number}"), "role": role, "content": "Go on 🐢"});
    pretty(&json!({"messages": (0..messages).map(message).collect::<Vec<_>>()}))
}

#[test]
fn a_range_after_wide_characters_is_right_in_both_encodings() {
    let text = fixture_with("task-implement", &[("/id", json!("🐢é\u{2028}")), ("/mode", json!("BUILD"))]).to_string();
    for encoding in ["utf-8", "utf-16"] {
        let project = Project::new();
        let mut editor = start_with(&project, &[("/general/positionEncodings", json!([encoding]))]);
        assert_eq!(editor.server["positionEncoding"], encoding);
        editor.open(TASK, &text);
        let found = editor.diagnostics(TASK);
        let mode = found.iter().find(|found| found["message"].as_str().unwrap().contains("'mode'")).unwrap();
        assert_eq!(editor.marked(TASK, &mode["range"]), "\"BUILD\"");
        assert_eq!(mode["source"], "stateward");
        editor.replace(TASK, "BUILD", "IMPLEMENT");
        assert_eq!(editor.diagnostics(TASK).len(), found.len() - 1);
    }
}

#[test]
fn a_client_that_pulls_is_pushed_only_the_files_that_are_closed() {
    let project = Project::agentful();
    project.write(STATE, "{,}");
    let pulling = [("/textDocument/diagnostic", json!({})), ("/workspace/diagnostics/refreshSupport", json!(true))];
    let mut editor = start_with(&project, &pulling);
    editor.diagnostics_when(STATE, |found| codes(found).contains(&"syntax"));

    editor.open(STATE, &pretty(&fixture_with("agentful-state", &[("/blocked_on", json!(["decision-009"]))])));
    assert_eq!(codes(&editor.pull(STATE)), ["unknown-reference"]);
    editor.until(|editor| editor.published[&project.path(STATE)]["diagnostics"] == json!([]));

    editor.received.clear();
    project
        .write_json(DECISIONS, &fixture_with("agentful-decisions", &[("/decisions/-", json!({"id": "decision-009"}))]));
    editor.until(|editor| !editor.all_received("workspace/diagnostic/refresh").is_empty());
    assert_eq!(editor.pull(STATE), [] as [Value; 0]);
    assert_eq!(editor.published[&project.path(STATE)]["diagnostics"], json!([]));

    editor.close(STATE);
    editor.diagnostics_when(STATE, |found| codes(found).contains(&"syntax"));
}

#[test]
fn a_burst_of_edits_ends_with_the_diagnostics_of_its_last_text() {
    let project = Project::new();
    let mut editor = start(&project);
    let text = history(500, json!("user"));
    editor.open(HISTORY, &text);
    let roles: Vec<usize> = text.match_indices("\"user\"").map(|(at, _)| at).collect();
    for round in 0..5_000 {
        let at = roles[round * 37 % roles.len()];
        editor.edit(HISTORY, at..at + 6, ["\"user ", "123456", "\"user\""][if round < 4_498 { round % 3 } else { 2 }]);
    }
    editor.edit(HISTORY, roles[7]..roles[7] + 6, "123456");
    let found = editor.diagnostics(HISTORY);
    assert_eq!(codes(&found), ["wrong-type"]);
    assert_eq!(editor.span(HISTORY, &found[0]["range"]), roles[7]..roles[7] + 6);
}

#[test]
fn an_editor_gets_a_thousand_diagnostics_with_the_errors_first() {
    let project = Project::new();
    let mut editor = start(&project);
    let mut document: Value = serde_json::from_str(&history(1_200, json!(7))).unwrap();
    document["messages"][1]["id"] = json!("msg-0");
    editor.open(HISTORY, &format!("{{\"messages\": {}}} x", document["messages"]));
    let found = editor.diagnostics(HISTORY);
    assert_eq!((found.len(), &found[0]["code"]), (1_000, &json!("syntax")));
    assert!(found[999]["message"].as_str().unwrap().starts_with("203 more"), "{}", found[999]);
}

#[test]
fn a_whole_text_change_is_followed() {
    let project = Project::new();
    let mut editor = start(&project);
    editor.open(HISTORY, "{\"messages\": []}");
    expect(&mut editor, HISTORY, &[]);
    let document = json!({"uri": editor.uri(HISTORY), "version": 900});
    editor.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": [{"text": "[]"}]}));
    editor.until(|editor| editor.published[&project.path(HISTORY)]["version"] == 900);
    assert_eq!(editor.published[&project.path(HISTORY)]["diagnostics"][0]["code"], "wrong-type");
}

#[test]
fn bad_input_is_named_and_the_server_goes_on() {
    let project = Project::new();
    let mut editor = start(&project);
    editor.send_bytes(b"{oops");
    editor.send_bytes(b"\xff\xfe");
    editor.notify("textDocument/didOpen", json!({"textDocument": 7}));
    editor.open(RESULT, "{}");
    let (far, near) = (json!({"line": 99, "character": 99}), json!({"line": 0, "character": 0}));
    for (name, range) in [(RESULT, json!({"start": far, "end": near})), (STATE, json!({"start": far, "end": far}))] {
        let change = json!({"textDocument": {"uri": editor.uri(name), "version": 90}, "contentChanges": [{"range": range, "text": "x"}]});
        editor.notify("textDocument/didChange", change);
    }
    editor.until(|editor| editor.all_received("window/logMessage").len() == 4);
    assert_eq!(editor.ask("stateward/nothing", json!({}))["error"]["code"], -32601);
    assert_eq!(editor.ask("textDocument/hover", json!({"position": "here"}))["error"]["code"], -32602);

    editor.open(HISTORY, &"[".repeat(100_000));
    expect(&mut editor, HISTORY, &["limit-exceeded"]);
    editor.open(TASK, &pretty(&fixture("task-implement")));
    expect(&mut editor, TASK, &[]);
}

#[test]
fn half_of_a_surrogate_pair_does_not_cost_the_document() {
    let project = Project::new();
    let mut editor = start_with(&project, &[("/textDocument/diagnostic", json!({}))]);
    let document = json!({"uri": editor.uri(HISTORY), "languageId": "json", "version": 1, "text": r#"{"a": "HALF", "messages": 7}"#});
    let frame = json!({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": document}});
    editor.send_bytes(frame.to_string().replace("HALF", "\\ud83d").as_bytes());
    assert_eq!(editor.pull(HISTORY)[0]["range"]["start"]["character"], 23);
}

#[test]
fn a_file_that_is_not_ours_gets_nothing() {
    let project = Project::agentful();
    project.remove(STATE);
    let mut editor = start(&project);
    for name in ["package.json", "prd.json", ".agentful/notes.json"] {
        editor.open(name, "{\"name\": 1,}");
        expect(&mut editor, name, &[]);
        let start = json!({"line": 0, "character": 0});
        assert!(editor.actions(name, &json!({"range": {"start": start, "end": start}, "message": ""})).is_empty());
        assert_eq!(editor.request("stateward/status", json!({"uri": editor.uri(name)})), Value::Null);
    }
}

#[test]
fn the_exit_status_says_whether_shutdown_came_first() {
    for (shuts_down, says_exit) in [(true, true), (false, true), (true, false), (false, false)] {
        let project = Project::new();
        let mut editor = start(&project);
        if shuts_down {
            editor.request("shutdown", Value::Null);
        }
        if says_exit {
            editor.notify("exit", Value::Null);
        } else {
            drop(editor.process.stdin.take());
        }
        let input = editor.process.stdin.take();
        assert_eq!(editor.process.wait().unwrap().code(), Some(i32::from(!shuts_down)));
        drop(input);
    }
}

#[cfg(unix)]
#[test]
fn the_server_ends_with_the_editors_process_while_its_input_stays_open() {
    use std::process::{Command, Stdio};
    let project = Project::new();
    let mut stand_in = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let mut editor =
        crate::editor::Editor::start_for(Some(stand_in.id()), crate::server(&project), &project.root, json!({}));
    editor.request("stateward/templates", json!({"uri": editor.uri("")}));
    drop(stand_in.stdin.take());
    stand_in.wait().unwrap();
    let _input = editor.process.stdin.take();
    assert_eq!(editor.process.wait().unwrap().code(), Some(1));
}

#[test]
fn what_the_bytes_on_disk_say_shows_on_the_open_file() {
    let project = Project::agentful();
    let good = pretty(&fixture("agentful-state"));
    project.write(STATE, format!("\u{feff}{good}")).write(HISTORY, b"{\n\"messages\": [], \"by\": \"caf\xe9\"}");
    let mut editor = start(&project);
    editor.open(HISTORY, "{\n\"messages\": [], \"by\": \"café\"}");
    let found = expect(&mut editor, HISTORY, &["encoding"]);
    assert_eq!(found[0]["range"]["start"]["line"], 1);
    assert!(editor.actions(HISTORY, &found[0]).is_empty());

    editor.open_from_disk(STATE);
    expect(&mut editor, STATE, &["byte-order-mark"]);
    editor.act(STATE, "repair_syntax");
    expect(&mut editor, STATE, &[]);
    assert_eq!(project.read(STATE), good);

    editor.edit(STATE, 0..0, "\u{feff}");
    expect(&mut editor, STATE, &["byte-order-mark"]);
    editor.act(STATE, "repair_syntax");
    assert_eq!(editor.text(STATE), good);
}

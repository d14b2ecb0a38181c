//! Completion, hover, the outline and navigation, as each kind of client gets them.

use serde_json::{Value, json};

use crate::common::{DECISIONS, Project, RESULT, TASK, fixture, fixture_with, pretty};
use crate::editor::Editor;
use crate::{STATE, expect, parsed, start, start_with};

/// The parameters of a request at the `|` in `context`, which the buffer holds without it.
pub fn at(editor: &Editor, name: &str, context: &str) -> Value {
    let start = editor.text(name).find(&context.replace('|', "")).unwrap();
    json!({"position": editor.position(name, start + context.find('|').unwrap())})
}

fn item(editor: &mut Editor, name: &str, context: &str, label: &str) -> Value {
    let list = editor.about("completion", name, at(editor, name, context));
    let found = list["items"].as_array().unwrap().iter().find(|item| item["label"] == label);
    found.unwrap_or_else(|| panic!("no {label} in {list:#}")).clone()
}

pub fn complete(editor: &mut Editor, name: &str, context: &str, label: &str) {
    let item = item(editor, name, context, label);
    let mut edits = item["additionalTextEdits"].as_array().cloned().unwrap_or_default();
    edits.push(item["textEdit"].clone());
    editor.apply_edits(name, &edits);
}

#[test]
fn a_whole_entry_is_plain_text_in_the_files_style_or_a_snippet_as_announced() {
    let project = Project::agentful();
    let text = project.read(DECISIONS).replace("    }\n  ]", "    }\n    \n  ]").replace('\n', "\r\n");
    let (cursor, label) = ("}\r\n    |\r\n", "New entry decision-003");
    let mut editor = start(&project);
    editor.open(DECISIONS, &text);
    complete(&mut editor, DECISIONS, cursor, label);
    assert!(
        editor.text(DECISIONS).contains("},\r\n    {\r\n      \"id\": \"decision-003\",\r\n"),
        "{}",
        editor.text(DECISIONS)
    );
    expect(&mut editor, DECISIONS, &[]);

    let mut editor = start_with(&project, &[("/textDocument/completion/completionItem/snippetSupport", json!(true))]);
    editor.open(DECISIONS, &text);
    let snippet = item(&mut editor, DECISIONS, cursor, label);
    assert_eq!(snippet["insertTextFormat"], 2);
    assert!(snippet["textEdit"]["newText"].as_str().unwrap().contains("\n  \"question\": \"${1}\""), "{snippet}");
}

#[test]
fn hover_is_markdown_only_where_announced_and_users_text_stays_text() {
    let project = Project::agentful();
    project
        .write_json(DECISIONS, &fixture_with("agentful-decisions", &[("/decisions/0/question", json!("[a](b) <i>"))]));
    for (formats, wanted) in [(json!(["markdown"]), "\\[a\\](b) \\<i\\>"), (json!(["plaintext"]), "[a](b) <i>")] {
        let mut editor = start_with(&project, &[("/textDocument/hover/contentFormat", formats.clone())]);
        editor.open(STATE, &pretty(&fixture_with("agentful-state", &[("/blocked_on", json!(["decision-001"]))])));
        let hover = editor.about("hover", STATE, at(&editor, STATE, "deci|sion-001"));
        assert_eq!(hover["contents"]["kind"], formats[0]);
        assert!(hover["contents"]["value"].as_str().unwrap().ends_with(wanted), "{hover}");
    }
}

#[test]
fn the_outline_is_nested_or_flat_as_announced() {
    let project = Project::agentful();
    let mut editor =
        start_with(&project, &[("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport", json!(true))]);
    editor.open_from_disk(DECISIONS);
    assert_eq!(
        editor.about("documentSymbol", DECISIONS, json!({}))[0]["children"][1]["name"],
        "decision-002: Which region?"
    );
    let mut editor = start(&project);
    editor.open_from_disk(DECISIONS);
    let entry = editor.about("documentSymbol", DECISIONS, json!({}))[1].take();
    assert_eq!((&entry["name"], &entry["containerName"]), (&json!("decision-001: Which queue?"), &json!("decisions")));
}

#[test]
fn an_id_is_found_and_renamed_across_files() {
    let project = Project::agentful();
    project.write_json(STATE, &fixture_with("agentful-state", &[("/blocked_on", json!(["decision-001"]))]));
    let mut editor = start(&project);
    editor.open_from_disk(DECISIONS);
    let mut params = at(&editor, DECISIONS, "deci|sion-001");
    params["context"] = json!({"includeDeclaration": false});
    let references = editor.about("references", DECISIONS, params.clone());
    assert_eq!((references.as_array().unwrap().len(), &references[0]["uri"]), (1, &editor.uri(STATE)));
    assert_eq!(editor.about("prepareRename", DECISIONS, params.clone())["placeholder"], "decision-001");

    params["textDocument"] = json!({"uri": editor.uri(DECISIONS)});
    params["newName"] = json!("decision-002");
    assert!(
        editor.ask("textDocument/rename", params.clone())["error"]["message"].as_str().unwrap().contains("already")
    );
    params["newName"] = json!("the \"queue\"");
    let edit = editor.about("rename", DECISIONS, params);
    editor.apply(&edit);
    assert_eq!(parsed(&editor, STATE)["blocked_on"][0], "the \"queue\"");
    assert_eq!(parsed(&editor, DECISIONS)["decisions"][0]["id"], "the \"queue\"");
    expect(&mut editor, STATE, &[]);
}

#[test]
fn a_result_leads_to_its_task_and_to_its_files() {
    let project = Project::new();
    project
        .write_json(TASK, &fixture("task-implement"))
        .write_json(RESULT, &fixture("result-v2"))
        .write("src/upload/retry.rs", "");
    let mut editor = start(&project);
    editor.open_from_disk(RESULT);
    let task = editor.about("definition", RESULT, at(&editor, RESULT, "\"ret|ry-042\""));
    editor.open_from_disk(TASK);
    assert_eq!((&task["uri"], editor.marked(TASK, &task["range"])), (&editor.uri(TASK), "\"retry-042\"".into()));
    let link = editor.about("documentLink", RESULT, json!({}))[0].take();
    assert_eq!(editor.marked(RESULT, &link["range"]), "src/upload/retry.rs");
    assert_eq!(link["target"], editor.uri("src/upload/retry.rs"));

    editor.replace(RESULT, "upload/retry.rs", "upload/");
    complete(&mut editor, RESULT, "src/upload/|", "src/upload/retry.rs");
    assert_eq!(editor.text(RESULT), project.read(RESULT));
}

#[test]
fn the_status_counts_what_is_shown() {
    let project = Project::agentful();
    let mut editor = start(&project);
    editor.open(DECISIONS, &project.read(DECISIONS).replace("decision-002", "decision-001"));
    let status = editor.request("stateward/status", json!({"uri": editor.uri(DECISIONS)}));
    assert_eq!(
        status,
        json!({"kind": "agentful-decisions", "errors": 0, "warnings": 1, "summary": "1 of 2 decisions resolved"})
    );
}

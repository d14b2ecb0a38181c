//! `stateward.toml` and a project's own formats in a running editor.

use serde_json::json;

use crate::common::Project;
use crate::common::guide::{BACKLOG, guide_project};
use crate::features::{at, complete};
use crate::{STATE, expect, parsed, start};

const CONFIG: &str = "stateward.toml";
const SCHEMA: &str = "backlog.schema.json";

#[test]
fn the_guides_format_gets_all_that_a_built_in_has() {
    let project = guide_project();
    let mut editor = start(&project);
    editor.open_from_disk(BACKLOG);
    expect(&mut editor, BACKLOG, &[]);
    let state = at(&editor, BACKLOG, "\"sta|te\"");
    assert!(
        editor.about("hover", BACKLOG, state)["contents"]["value"].as_str().unwrap().contains("How far the job is.")
    );
    let reference = at(&editor, BACKLOG, "[\"sch|ema\"]");
    assert_eq!(editor.about("definition", BACKLOG, reference)["range"]["start"]["line"], 3);

    editor.replace(BACKLOG, "\"open\"", "\"\"");
    complete(&mut editor, BACKLOG, "\"state\": \"|\"", "running");
    editor.replace(BACKLOG, "\"updated\"", "\"note\"");
    editor.act(BACKLOG, "add_field");
    editor.replace(BACKLOG, "[]},", "[]}");
    editor.act(BACKLOG, "repair_syntax");
    expect(&mut editor, BACKLOG, &[]);
    editor.replace(BACKLOG, "[]", "[\"import\"]");
    expect(&mut editor, BACKLOG, &["dependency-cycle"]);

    editor.close(BACKLOG);
    project.write_json(BACKLOG, &json!({"updated": "2026-03-04T08:00:00Z", "jobs": []}));
    expect(&mut editor, BACKLOG, &["entries-lost"]);
    editor.open_from_disk(BACKLOG);
    editor.act(BACKLOG, "restore");
    assert_eq!(parsed(&editor, BACKLOG)["jobs"][1]["id"], "import");
}

#[test]
fn a_new_configuration_and_a_changed_schema_apply_at_once() {
    let project = guide_project();
    let (config, schema) = (project.read(CONFIG), project.read(SCHEMA));
    project.remove(CONFIG);
    let mut editor = start(&project);
    editor.open(BACKLOG, &project.read(BACKLOG).replace("\"open\"", "\"parked\""));
    expect(&mut editor, BACKLOG, &[]);
    project.write(CONFIG, config);
    expect(&mut editor, BACKLOG, &["invalid-value"]);
    project.write(SCHEMA, schema.replace("\"open\"", "\"parked\""));
    expect(&mut editor, BACKLOG, &[]);
    editor.close(BACKLOG);
    expect(&mut editor, BACKLOG, &["invalid-value"]);
    project.remove(CONFIG);
    expect(&mut editor, BACKLOG, &[]);
}

#[test]
fn a_mistake_in_a_schema_shows_there_and_goes_when_it_is_mended() {
    let project = guide_project();
    let (schema, mut editor) = (project.read(SCHEMA), start(&project));
    project.write(SCHEMA, "{\n  \"$ref\": \"https://example.org/backlog.json\"\n}");
    let found = expect(&mut editor, SCHEMA, &["configuration"]);
    assert_eq!(found[0]["range"]["start"]["line"], 1);
    project.write(SCHEMA, schema);
    expect(&mut editor, SCHEMA, &[]);
}

#[test]
fn built_in_formats_keep_working_beside_a_broken_configuration() {
    let project = Project::agentful();
    project.write(STATE, "[]").write(CONFIG, "\n\ncolour = true\n");
    let mut editor = start(&project);
    assert_eq!(expect(&mut editor, CONFIG, &["configuration"])[0]["range"]["start"]["line"], 2);
    expect(&mut editor, STATE, &["wrong-type"]);
    project.write(CONFIG, "[severity]\nwrong-type = \"off\"\n");
    expect(&mut editor, CONFIG, &[]);
    expect(&mut editor, STATE, &[]);
}

//! The forms of `check`'s report, and `status`.

use serde_json::{Value, json};

use crate::common::{DECISIONS, PLAN, Project, RESULT, TASK, fixture, fixture_with};
use crate::support::{each, text};

const STATE: &str = ".agentful/state.json";
/// A colour change, a bell, a C1 control, a right-to-left override, and a workflow command on a line of its own.
#[cfg(unix)]
const UNRULY: &str = "a\u{1b}[31m\u{7}\u{9b}\u{202e}\r\n::error::b";

fn sarif(project: &Project) -> Value {
    let log = project.cli("check --output sarif").json();
    assert_eq!(log["version"], "2.1.0");
    log["runs"][0].clone()
}

/// `original` with a SARIF fix applied. Regions are in the unchanged text, and their columns count code points.
fn with_fix(original: &str, fix: &Value) -> String {
    let offset = |line: &Value, column: &Value| {
        let [line, column] = [line, column].map(|number| number.as_u64().unwrap() as usize - 1);
        let start: usize = original.split_inclusive('\n').take(line).map(str::len).sum();
        start + original[start..].chars().take(column).map(char::len_utf8).sum::<usize>()
    };
    let (mut fixed, mut reached) = (String::new(), 0);
    for replacement in fix["artifactChanges"][0]["replacements"].as_array().unwrap() {
        let region = &replacement["deletedRegion"];
        fixed += &original[reached..offset(&region["startLine"], &region["startColumn"])];
        fixed += text(&replacement["insertedContent"]["text"]);
        reached = offset(&region["endLine"], &region["endColumn"]);
    }
    fixed + &original[reached..]
}

#[test]
fn the_json_report_has_its_promised_fields() {
    let project = Project::with(STATE, &json!({"initialized": "2026-03-04T08:00:00Z"}));
    assert_eq!(
        project.run(&["check", "--output", "json", STATE]).exits(1).json(),
        json!({"version": 1, "valid": false, "files": [{"path": STATE, "kind": "agentful-state", "findings": [{
            "code": "missing-field", "severity": "error", "message": "Missing required field 'version'",
            "pointer": "/version", "line": 1, "column": 1, "end_line": 1, "end_column": 2,
            "fixes": [{"action": "add_field", "title": "Add \"version\": \"1.0.0\"", "safe": true}],
        }]}]})
    );
}

#[test]
fn finding_nothing_is_success_and_says_where_it_looked() {
    let project = Project::new();
    project.cli("check").exits(0).complains("café app");
    assert_eq!(sarif(&project)["results"], json!([]));
    project.cli("check absent.json").exits(2).complains("does not exist");
    project.cli("check --as plan -").exits(2).complains("expected task, result");
}

#[test]
fn an_annotation_has_its_level_place_and_fix() {
    let project = Project::agentful();
    project.write(DECISIONS, "{\n \"decisions\": [],\n}");
    project.write_json(PLAN, &fixture_with("framework-state", &[("/phases/2/progress", 60.into())]));
    let run = project.cli("check --output github").exits(1);
    let [error, notice, "Checked 6 files: 1 error, 0 warnings."] = run.stdout.lines().collect::<Vec<_>>()[..] else {
        panic!("{run:?}")
    };
    let start = format!("::error title=stateward (syntax),file={DECISIONS},line=2,endLine=2,col=17,endColumn=18::");
    assert!(error.starts_with(&start) && error.contains("%0AFix: "), "{error}");
    assert!(notice.starts_with("::notice title=stateward (checkpoint-due),"));
}

#[test]
fn in_github_actions_paths_start_from_the_checkout() {
    let project = Project::with(TASK, &json!([]));
    for output in ["github", "sarif"] {
        let mut command = project.command(&["check", "--output", output]);
        let run = command.current_dir(project.path("docs")).env("GITHUB_WORKSPACE", &project.root).output().unwrap();
        assert!(String::from_utf8_lossy(&run.stdout).contains(TASK));
    }
}

#[cfg(unix)]
#[test]
fn a_file_name_or_a_value_cannot_end_an_annotation() {
    let task = fixture_with("task-implement", &[("/mode", "100%\n::error::x".into())]);
    let run = Project::with("docs/agent-tasks/a,b:c\n.json", &task).cli("check -q --output github");
    assert_eq!(run.says("file=docs/agent-tasks/a%2Cb%3Ac%0A.json,").says("100%25").stdout.lines().count(), 1);
}

#[test]
fn a_sarif_result_points_at_its_rule_and_its_places() {
    let project =
        Project::with("my app#1/.agentful/decisions.json", &json!({"decisions": [{"id": "{0}"}, {"id": "{0}"}]}));
    let run = sarif(&project);
    let (rules, results) = (&run["tool"]["driver"]["rules"], run["results"].as_array().unwrap());
    for result in results {
        assert_eq!(rules[result["ruleIndex"].as_u64().unwrap() as usize]["id"], result["ruleId"]);
    }
    let duplicate = results.iter().find(|result| result["ruleId"] == "duplicate-id").unwrap();
    let place = &duplicate["locations"][0]["physicalLocation"];
    assert_eq!([&duplicate["level"], &run["columnKind"]], ["warning", "unicodeCodePoints"]);
    assert_eq!(place["artifactLocation"]["uri"], "my%20app%231/.agentful/decisions.json");
    assert_eq!(place["region"], json!({"startLine": 7, "startColumn": 13, "endLine": 7, "endColumn": 18}));
    assert_eq!(duplicate["relatedLocations"][0]["physicalLocation"]["region"]["startLine"], 4);
    // A single brace would start a placeholder.
    assert!(text(&duplicate["message"]["text"]).contains("'{{0}}'"));
    let levels: Vec<_> = rules.as_array().unwrap().iter().map(|rule| &rule["defaultConfiguration"]["level"]).collect();
    assert!(levels.iter().all(|level| ["error", "warning", "note"].contains(&text(level))));
}

#[test]
fn a_sarif_fix_does_what_the_fix_command_does() {
    for broken in ["{\r\n \"🐢\": 1 \"decisions\": [],\r\n}\r\n", "{\"🐢\": 1}"] {
        let project = Project::agentful();
        let fix = &sarif(project.write(DECISIONS, broken))["results"][0]["fixes"][0];
        assert_eq!(fix["properties"]["safe"], true);
        project.cli("fix").exits(0);
        assert_eq!(with_fix(broken, fix), project.read(DECISIONS));
    }
}

#[test]
fn a_projects_own_code_gets_a_sarif_rule() {
    let project = Project::with("schema.json", &json!({"maxItems": 0, "x-code": "not-empty", "x-severity": "info"}));
    project.write("stateward.toml", "[[format]]\nkind = 'list'\nfiles = ['list.json']\nschema = 'schema.json'");
    let run = sarif(project.write("list.json", "[1]"));
    assert_eq!(each(&run["tool"]["driver"]["rules"], "id").last(), Some(&"not-empty"));
    assert_eq!(each(&run["results"], "level"), ["note"]);
}

#[cfg(unix)]
#[test]
fn no_text_of_the_users_steers_the_terminal() {
    let (project, unruly) = (Project::agentful(), Value::from(UNRULY));
    let (task, key) = (format!("docs/agent-tasks/{UNRULY}.json"), format!("/{UNRULY}"));
    let fields = [(key.as_str(), unruly.clone()), ("/objective", unruly.clone()), ("/mode", unruly.clone())];
    project.write_json(&task, &fixture_with("task-implement", &fields));
    project.write_json("SESSION_STATE.json", &fixture_with("canon-state", &fields[..1]));
    project.write_json(PLAN, &fixture_with("framework-state", &[("/projectName", unruly.clone())]));
    project.edit(STATE, |state| state["blocked_on"] = json!([unruly]));
    project.write(".agentful/conversation-state.json", format!("{{\"a\": \"{}\"}}", UNRULY.replace("\r\n", "")));
    project.write_json("schema.json", &json!({"type": "array", "x-note": unruly})).write("own.json", "{}");
    project.write("stateward.toml", "[[format]]\nkind = 'own'\nfiles = ['own.json']\nschema = 'schema.json'");

    let commands = ["check", "check --output json", "check --output github", "check --output sarif", "status"];
    let commands = commands.into_iter().chain(["validate --state SESSION_STATE.json", "state get state.json"]);
    let commands = commands.chain(["state validate --verbose", "fix --unsafe --diff"]);
    let mut runs: Vec<_> = commands.map(|command| project.cli(command)).collect();
    runs.extend([project.run(&["validate", "task", &task]), project.hook("Stop", json!({}))]);
    runs.extend([project.run(&["explain", UNRULY]), project.run(&["check", UNRULY]), project.cli("fix --unsafe")]);
    for run in runs {
        let output = run.stdout + &run.stderr;
        assert!(output.contains("[31m"), "{output}");
        assert!(
            !output.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}']) && !output.contains("\n::error::"),
            "{output:?}"
        );
    }
}

#[test]
fn colour_is_off_in_a_pipe_and_under_no_color() {
    let project = Project::with(TASK, &json!([]));
    let is_coloured = |variables: &[&str]| {
        let mut command = project.command(&["check"]);
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE").envs(variables.iter().map(|name| (name, "1")));
        command.output().unwrap().stdout.contains(&0x1b)
    };
    assert!(!is_coloured(&[]) && is_coloured(&["CLICOLOR_FORCE"]) && !is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn a_closed_pipe_is_no_panic_and_keeps_the_verdict() {
    let project = Project::with(TASK, &json!([]));
    for (command, status) in [("check", 1), ("check --output sarif", 1), ("explain", 0), ("completions zsh", 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = project.command(&command.split(' ').collect::<Vec<_>>()).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(status), &[][..]), "{command}");
    }
}

#[test]
fn status_sums_up_every_workflow_and_its_faults() {
    let project = Project::agentful();
    project.write_json(TASK, &fixture("task-implement")).write_json(RESULT, &fixture("result-v2"));
    project.write_json("notes/SESSION_STATE.json", &fixture("canon-state"));
    project
        .cli("status")
        .exits(0)
        .says("  - Objective: Retry uploads that time out.\n")
        .says("result.json: 1 of 1 tests pass\n")
        .says("completion.json: 1 of 2 features complete\n")
        .says("  - Pending: Which queue?\n")
        .says("\ncanon in notes:\n")
        .says("  - Open conflicts: Two launch dates.");
    project.write(DECISIONS, "{").remove(STATE);
    project.cli("status").exits(1).says("decisions.json: not valid JSON").says("state.json: missing");
}

//! `validate`: the lines and exit codes that scripts written for Agent Workflow and Canon rely on.

use serde_json::{Value, json};

use crate::common::{Project, RESULT, fixture, fixture_with, pretty};
use crate::support::{text, without};

fn draft() -> Value {
    without(fixture("result-v2"), "/result_validation")
}

/// Each change, made alone, gets exit 1 and an `INVALID:` line with its words.
fn each_is_invalid(contract: &str, sound: &str, changes: &[(&str, Value, &str)]) {
    for (pointer, value, words) in changes {
        let project = Project::with("file.json", &fixture_with(sound, &[(pointer, value.clone())]));
        let run = project.run(&["validate", contract, "file.json"]).exits(1).complains(words);
        assert!(run.stdout.is_empty() && run.stderr.starts_with("INVALID: file.json:"), "{run:?}");
    }
}

#[test]
fn a_valid_contract_gets_one_line() {
    for (contract, sound) in [("task", "task-review"), ("result", "result-v1"), ("result", "result-v2")] {
        let run = Project::with("a b.json", &fixture(sound)).run(&["validate", contract, "./a b.json"]).exits(0);
        assert_eq!(run.stdout + &run.stderr, format!("VALID {} CONTRACT: ./a b.json\n", contract.to_uppercase()));
    }
}

#[test]
fn each_error_gets_an_invalid_line() {
    let task = without(without(fixture("task-implement"), "/objective"), "/source_branch");
    let run = Project::with("task.json", &task).cli("validate task task.json").exits(1);
    let line = |field| format!("INVALID: task.json:1:1: Missing required field '{field}'\n");
    assert_eq!(run.stderr, line("source_branch") + &line("objective"));
}

#[test]
fn a_contract_that_cannot_be_read_is_invalid() {
    let project = Project::new();
    project.cli("validate task task.json").exits(1).complains("INVALID: cannot read/parse task.json");
    project.write("task.json", "{,").cli("validate task task.json").exits(1).complains("INVALID: cannot read/parse");
    project.cli("validate result task.json --stamp").exits(1).complains("INVALID: cannot read/parse");
    project.cli("validate task .").exits(1).complains("it is a folder");
}

#[test]
fn the_task_checks_are_made() {
    let result_only = json!([RESULT]);
    each_is_invalid(
        "task",
        "task-implement",
        &[
            ("/owner", json!("me"), "Unknown field 'owner'"),
            ("/mode", json!("BUILD"), "'IMPLEMENT', 'TEST_ONLY' or 'REVIEW_ONLY'"),
            ("/source_commit", json!(""), "must not be empty"),
            ("/validation/-", json!("cargo test upload"), "twice"),
            ("/result_contract", json!("out.json"), "docs/agent-results/"),
            ("/allowed_changes", json!(["src/**"]), "'allowed_changes' must list"),
            ("/completion_commit_contract", result_only, "ACTIVE_TASK.json"),
            ("/metadata/companion", json!(true), "ACTIVE_TASK.md"),
            ("/delete_active_task_on_completion", json!(false), "must be true"),
            ("/mode", json!("TEST_ONLY"), "may write only below"),
            ("/metadata/list", json!([]), "but it is an array"),
        ],
    );
}

#[test]
fn the_result_checks_are_made() {
    each_is_invalid(
        "result",
        "result-v2",
        &[
            ("/tests/0/colour", json!("red"), "Unknown field 'colour'"),
            ("/task_id", json!(""), "must not be empty"),
            ("/status", json!("DONE"), "'NOT RUN'"),
            ("/tests/0/status", json!("DONE"), "'NOT RUN'"),
            ("/changed_files", json!("a.rs"), "must be an array"),
            ("/result_path", json!("out.json"), "docs/agent-results/"),
            ("/status", json!("BLOCKED"), "must say what blocks"),
            ("/tests/0/status", json!("SKIP"), "The status is PASS, but"),
        ],
    );
}

#[test]
fn a_date_that_does_not_exist_is_invalid() {
    each_is_invalid("result", "result-v2", &[("/timeline/started_at", json!("2026-02-30T08:00:00Z"), "a real date")]);
}

#[test]
fn warnings_go_to_standard_error_and_change_no_verdict() {
    let project = Project::with("result.json", &fixture_with("result-v2", &[("/blockers", json!(["No token"]))]));
    let run = project.cli("validate result result.json").exits(0).complains("warning[pass-with-blockers]");
    assert_eq!(run.stdout, "VALID RESULT CONTRACT: result.json\n");
    project.write_json("state.json", &fixture_with("canon-state", &[("/updated_at", "ISO-8601".into())]));
    let run = project.cli("validate --state state.json --json").exits(0).complains("warning[invalid-value]");
    assert_eq!(run.json(), json!({"valid": true, "errors": []}));
}

#[test]
fn wrong_usage_exits_with_2_and_says_what_was_expected() {
    for arguments in ["", "task", "--json", "task a.json --stamp", "--state a.json --stamp", "task a.json --json"] {
        Project::new().cli(&format!("validate {arguments}")).exits(2).complains("stateward validate result FILE");
    }
    Project::new().cli("validate plan a.json").exits(2).complains("task, result");
}

#[test]
fn a_stamp_records_its_own_command_and_changes_nothing_else() {
    let project = Project::new();
    let before = pretty(&draft()).replace("  ", "\t").replace('\n', "\r\n");
    project.write(RESULT, &before).run(&["validate", "result", RESULT]).exits(1).complains("--stamp");
    let start = jiff::Timestamp::now().as_second();
    let run = project.run(&["validate", "result", RESULT, "--stamp"]).exits(0);

    let stamp = &project.read_json(RESULT)["result_validation"];
    let time = text(&stamp["validated_at"]);
    assert!(time.parse::<jiff::Timestamp>().unwrap().as_second() >= start);
    assert_eq!(run.stdout, format!("VALID RESULT CONTRACT: {RESULT}\nSTAMPED RESULT VALIDATION: {time}\n"));
    assert_eq!(stamp["validator"], format!("stateward validate result {RESULT} --stamp"));
    assert_eq!(stamp["evidence"], format!("Exit 0: VALID RESULT CONTRACT: {RESULT}"));
    assert!(project.read(RESULT).starts_with(before.strip_suffix("\r\n}\r\n").unwrap()));
    project.run(&["validate", "result", RESULT]).exits(0);
}

#[test]
fn a_stamp_makes_a_result_version_2() {
    let project = Project::with(RESULT, &without(draft(), "/schema_version"));
    project.run(&["validate", "result", RESULT, "--stamp"]).exits(0);
    assert_eq!(project.read_json(RESULT)["schema_version"], 2);
}

#[test]
fn an_invalid_result_is_never_stamped_whatever_the_configuration_waives() {
    for (pointer, value) in [("/tests/0/status", "FAIL"), ("/timeline/completed_at", "2999-01-01T00:00:00Z")] {
        let mut result = draft();
        *result.pointer_mut(pointer).unwrap() = value.into();
        let project = Project::with(RESULT, &result);
        project.write("stateward.toml", "[[ignore]]\nfiles = ['**']");
        project.run(&["validate", "result", RESULT, "--stamp"]).exits(1).complains("INVALID: ");
        assert_eq!(project.read(RESULT), pretty(&result));
    }
}

#[test]
fn a_valid_canon_file_prints_valid() {
    let project = Project::with("state.json", &fixture("canon-state"));
    project.write_json("delta.json", &fixture("canon-delta"));
    for arguments in ["--state state.json", "--delta delta.json", "--state state.json --delta delta.json"] {
        assert_eq!(project.cli(&format!("validate {arguments}")).exits(0).stdout, "valid\n");
    }
}

#[test]
fn canon_errors_are_listed_in_the_scripts_words() {
    let state = without(fixture_with("canon-state", &[("/old_field", 1.into())]), "/state_seq");
    assert_eq!(
        Project::with("state.json", &state).cli("validate --state state.json").exits(1).stdout,
        "invalid\n- SESSION_STATE: missing required key: state_seq\n- SESSION_STATE: unexpected key: old_field\n"
    );
}

#[test]
fn the_json_report_has_the_errors_of_both_canon_files() {
    let project = Project::with("state.json", &without(fixture("canon-state"), "/updated_at"));
    project.write_json("delta.json", &fixture_with("canon-delta", &[("/seq", 5.into())]));
    assert_eq!(
        project.cli("validate --state state.json --delta delta.json --json").exits(1).json(),
        json!({"valid": false, "errors": [
            "SESSION_STATE: missing required key: updated_at",
            "CANON_STATE_DELTA: current_state.state_seq should equal delta.seq (4 != 5)",
        ]})
    );
}

#[test]
fn each_keyword_of_canons_schemas_is_enforced() {
    for (pointer, value, error) in [
        ("/state_seq", json!(true), ".state_seq: expected integer, got boolean"),
        ("/state_seq", json!(-1), ".state_seq: must be >= 0"),
        ("/protocol_version", json!("1.0"), ".protocol_version: expected constant '1.1'"),
        ("/open_conflicts/0/status", json!("new"), "[0].status: expected one of ['open', 'resolved', 'deferred']"),
        ("/pending_decisions/0", json!({"question": ""}), "decisions[0]: missing required key: decision_id"),
    ] {
        let project = Project::with("state.json", &fixture_with("canon-state", &[(pointer, value)]));
        assert_eq!(project.cli("validate --state state.json").exits(1).says(error).stdout.lines().count(), 2);
    }
}

#[test]
fn a_canon_file_may_start_with_a_byte_order_mark() {
    let project = Project::new();
    project.write("state.json", format!("\u{feff}{}", fixture("canon-state")));
    assert_eq!(project.cli("validate --state state.json").exits(0).stderr, "");
}

#[test]
fn a_canon_file_that_cannot_be_read_is_invalid() {
    let project = Project::new();
    project.write("state.json", "{").cli("validate --state state.json").exits(1).says("state.json: cannot read JSON");
    assert_eq!(project.cli("validate --delta absent.json --json").exits(1).json()["valid"], false);
}

//! `state`: agentful's state validator, for scripts.

use serde_json::json;

use crate::common::{DECISIONS, Project, fixture};
use crate::support::{NONE, each, without};

const STATE: &str = ".agentful/state.json";
const COMPLETION: &str = ".agentful/completion.json";

#[test]
fn validate_lists_every_error_in_agentfuls_words_and_changes_nothing() {
    let project = Project::agentful();
    assert_eq!(project.cli("state validate").exits(0).stdout, "✅ All state files are valid\n");
    project.write(STATE, "{}").write(COMPLETION, "{").remove(DECISIONS);
    let path = |name| project.path(name).display().to_string();
    project
        .cli("state validate")
        .exits(1)
        .says("❌ State validation failed\n\n**Errors:**\n")
        .says(&format!("  ❌ state.json: Missing required field 'initialized' in {}\n", path(STATE)))
        .says(&format!("  ❌ state.json: Missing required field 'version' in {}\n", path(STATE)))
        .says(&format!("  ❌ completion.json: Invalid JSON in {}: ", path(COMPLETION)))
        .says(&format!("  ❌ decisions.json: File not found: {}\n", path(DECISIONS)));
    assert_eq!([project.read(STATE), project.read(COMPLETION)], ["{}", "{"]);
}

#[test]
fn auto_recover_creates_a_new_projects_required_files() {
    let project = Project::new();
    project.cli("state validate").exits(1).says(".agentful directory does not exist");
    let run = project.cli("state validate --auto-recover").exits(0);
    run.says("**Recovered:**\n").says("  ✅ Created state.json with default values\n");
    assert_eq!(project.files_like(".agentful/").len(), 5);
    assert_eq!(project.codes(), NONE);
}

#[test]
fn auto_recover_adds_every_missing_field_and_keeps_the_rest() {
    let project = Project::agentful();
    let run = project.write(STATE, r#"{"agents": [ "qa" ]}"#).cli("state validate --auto-recover").exits(0);
    run.says("✅ Added missing field 'initialized' to state.json").says("✅ Added missing field 'version'");
    assert!(project.read(STATE).starts_with(r#"{"agents": [ "qa" ], "initialized": "#));
}

#[test]
fn auto_recover_repairs_before_it_resets() {
    let whole = Project::agentful().read(DECISIONS);
    for (broken, kept) in [
        (whole.replacen("},", "}", 1), &["decision-001", "decision-002"][..]),
        (format!("\u{feff}{whole}"), &["decision-001", "decision-002"]),
        (whole[..whole.find("decision-002").unwrap()].into(), &["decision-001"]),
    ] {
        // A project of its own, which has no kept version to take the rest from.
        let project = Project::agentful();
        project.write(DECISIONS, &broken).cli("state validate --auto-recover").exits(0);
        assert_eq!(each(&project.read_json(DECISIONS)["decisions"], "id"), kept);
        assert!(project.backups(DECISIONS).contains(&broken.into_bytes()));
    }
}

#[test]
fn auto_recover_resets_what_cannot_be_read_after_a_backup() {
    let project = Project::agentful();
    let run = project.write(STATE, "Bad gateway").cli("state validate --auto-recover").exits(0);
    run.says("⚠️ Corrupted state.json backed up to state.json.backup-").says(" and reset\n");
    assert_eq!(project.read_json(STATE)["agents"], json!([]));
    assert_eq!(project.backups(STATE), [b"Bad gateway"]);
}

#[test]
fn auto_recover_leaves_a_choice_and_undecodable_bytes_to_a_person() {
    let conflict =
        "{\"initialized\": \"\",\n<<<<<<< ours\n\"version\": \"1\"\n=======\n\"version\": \"2\"\n>>>>>>> theirs\n}";
    for broken in [conflict.as_bytes(), b"{\"version\": \"caf\xe9\"}"] {
        let project = Project::agentful();
        project.write(STATE, broken).cli("state validate --auto-recover").exits(1).says("not recovered automatically");
        project.cli(r#"state update state.json {"a":1}"#).exits(1);
        assert_eq!(project.files_like(STATE), [broken]);
    }
}

#[test]
fn optional_files_are_required_only_on_request() {
    let project = Project::agentful();
    project.cli("state validate --include-optional").exits(1).says("❌ architecture.json: File not found");
    project.cli("state validate --include-optional --auto-recover").exits(0).says("Created agent-metrics.json");
    project.write(".agentful/architecture.json", "{}").cli("state validate").exits(1);
}

#[test]
fn verbose_lists_the_valid_and_the_skipped_files() {
    let run = Project::agentful().cli("state validate --verbose").exits(0);
    run.says("✅ state.json: Valid").says("Skipped optional file: architecture.json");
}

#[test]
fn the_json_report_has_agentfuls_fields() {
    let project = Project::agentful();
    project.write_json(STATE, &without(fixture("agentful-state"), "/version"));
    project.edit(COMPLETION, |file| file["overall_progress"] = 120.into());
    let report = project.cli("state validate --json").exits(1).json();
    let lengths = ["errors", "warnings", "recovered"].map(|list| report[list].as_array().unwrap().len());
    assert_eq!((&report["valid"], lengths), (&json!(false), [1, 1, 0]));
    let state = &report["files"]["state.json"];
    assert_eq!([&state["action"], &state["missing_field"]], ["add_field", "version"]);
    assert_eq!(report["files"]["decisions.json"], json!({"valid": true, "data": fixture("agentful-decisions")}));
    assert_eq!(project.cli("state validate state.json --json").exits(1).json(), *state);
}

#[test]
fn one_file_is_validated_and_recovered_alone() {
    let project = Project::agentful();
    project.remove(STATE).remove(DECISIONS).cli("state validate completion.json").exits(0);
    project.cli("state validate state.json").exits(1).says("File not found");
    project.cli("state validate state.json --auto-recover").exits(0).complains("Created state.json");
    assert!(!project.path(DECISIONS).exists());
}

#[test]
fn get_prints_only_json_and_recovers_only_on_request() {
    let project = Project::new();
    project.write("app/.agentful/state.json", r#"{"version": "1", "big": 123456789012345678901234567890}"#);
    let refused = project.cli("state get state.json --project app").exits(1).complains("'initialized'");
    assert_eq!(refused.stdout, "");
    let run = project.cli("state get state.json --project app --auto-recover").exits(0).complains("Added missing");
    assert_eq!(run.says("123456789012345678901234567890").json()["version"], "1");
}

#[test]
fn defaults_and_schemas_are_printed() {
    let project = Project::new();
    let defaults = project.cli("state defaults completion.json").exits(0).json();
    assert_eq!(defaults["gates"].get("coverage_80"), Some(&json!(null)));
    let schemas = project.cli("state schemas").exits(0).json();
    assert_eq!(each(&schemas, "name").len(), 7);
    assert_eq!(schemas[1]["required_fields"], json!(["features", "gates", "overall_progress"]));
}

#[test]
fn an_unknown_name_is_refused_and_is_never_a_path() {
    let project = Project::agentful();
    for command in ["get", "defaults", "validate", "update --remove a"] {
        for name in ["other.json", "../.agentful/state.json"] {
            project.cli(&format!("state {command} {name}")).exits(1).complains(&format!("Unknown state file: {name}"));
        }
    }
}

#[test]
fn update_merges_shallowly_in_the_files_own_style() {
    let project = Project::agentful();
    let before = "{\r\n\t\"features\": {},\r\n\t\"gates\": {\"a\": true},\r\n\t\"overall_progress\": 1.50\r\n}";
    project.write(COMPLETION, before);
    project.cli(r#"state update completion.json {"gates":{"b":false}}"#).exits(0).says("✅ Updated completion.json");
    assert_eq!(project.read_json(COMPLETION)["gates"], json!({"b": false}));
    project.write(COMPLETION, before).run_with_input(&["state", "update", "completion.json", "-"], r#"{"n": 1e3}"#);
    assert_eq!(project.read(COMPLETION), before.replace("1.50", "1.50,\r\n\t\"n\": 1e3"));
}

#[test]
fn update_refuses_to_remove_a_required_field() {
    let project = Project::agentful();
    let run = project.cli(r#"state update state.json {"a":1} --remove version"#).exits(1);
    run.complains("Update would remove required field 'version'");
    assert_eq!(project.read_json(STATE), fixture("agentful-state"));
}

#[test]
fn update_backs_up_before_it_drops_entries() {
    for (name, change) in [("decisions.json", r#"{"decisions":[]}"#), ("state.json", "--remove agents")] {
        let (project, path) = (Project::agentful(), format!(".agentful/{name}"));
        let before = project.read(&path);
        project.cli(&format!("state update {name} {change}")).exits(0).complains("is saved as");
        assert_ne!(project.read(&path), before);
        assert_eq!(project.backups(&path), [before.as_bytes()]);
    }
}

#[test]
fn an_update_that_is_no_object_is_wrong_usage() {
    let project = Project::agentful();
    for update in ["[1]", "{'a':1}", r#"{"a":"#] {
        project.cli(&format!("state update state.json {update}")).exits(2).complains("expected a JSON object");
    }
    project.cli("state update state.json").exits(2);
    assert_eq!(project.read_json(STATE), fixture("agentful-state"));
}

#[test]
fn twenty_processes_that_update_one_file_lose_nothing() {
    // In the new project they also race to create the folder and the file.
    for project in [Project::agentful(), Project::new()] {
        let start = |number: u32| {
            let update = json!({format!("field{number}"): number}).to_string();
            project.command(&["state", "update", "state.json", &update]).spawn().unwrap()
        };
        for process in (0..20).map(start).collect::<Vec<_>>() {
            let output = process.wait_with_output().unwrap();
            assert!(output.status.success(), "{output:?}");
        }
        let state = project.read_json(STATE);
        (0..20).for_each(|number| assert_eq!(state[format!("field{number}")], number));
    }
}

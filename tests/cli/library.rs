//! The library, as another crate sees it.

use serde_json::json;
use stateward::state::{self, Error, Options};
use stateward::{Action, Severity, check_project, check_text};

use crate::common::{DECISIONS, Project, TASK, fixture};
use crate::support::remove;

const STATE: &str = ".agentful/state.json";

#[test]
fn check_text_places_findings_and_names_their_fixes() {
    let findings = check_text("agentful-decisions", "{\n  \"é\": 1,\n}").unwrap();
    let places: Vec<_> = findings.iter().map(|it| (it.code.as_str(), it.severity, it.line, it.column)).collect();
    assert_eq!(places, [("missing-field", Severity::Error, 1, 1), ("syntax", Severity::Error, 2, 9)]);
    assert_eq!((findings[0].fixes[0].action, findings[0].fixes[0].safe), (Action::AddField, true));
    assert_eq!(check_text("task", b"\xff").unwrap()[0].code, "encoding");
    assert!(matches!(check_text("plan", "{}"), Err(stateward::Error::UnknownKind(_))));
}

#[test]
fn check_project_reports_what_the_command_does() {
    let project = Project::agentful();
    project.commit();
    project.remove(STATE).write(TASK, "{").edit(DECISIONS, |log| remove(log, "/decisions/0"));
    assert_eq!(project.codes()[..2], ["entries-lost", "missing-file"]);
    assert_eq!(json!(check_project(&project.root).unwrap()), project.cli("check --output json").json()["files"]);

    assert!(matches!(check_project(project.path(TASK)), Err(stateward::Error::NotAFolder(_))));
    let error = check_project(&project.write("stateward.toml", "\nversion = 9").root).unwrap_err();
    assert!(error.to_string().contains("stateward.toml:2:11: "), "{error}");
}

#[test]
fn validate_file_names_the_recovery_and_recover_makes_it() {
    for (content, action, missing_field, step) in [
        (None, Action::Initialize, None, "✅ Created state.json with default values"),
        (Some("null"), Action::BackupAndReset, None, "⚠️ Corrupted state.json backed up to"),
        (Some(r#"{"initialized": ""}"#), Action::AddField, Some("version"), "✅ Added missing field 'version'"),
    ] {
        let project = Project::new();
        content.map(|content| project.write(STATE, content));
        let validation = state::validate_file(&project.root, "state.json").unwrap();
        assert_eq!((validation.action, validation.missing_field.as_deref()), (Some(action), missing_field));
        assert!(!validation.valid && !state::is_valid(&project.root, "state.json"));
        assert_eq!(state::get(&project.root, "state.json"), Err(Error::Invalid(validation.error.unwrap())));

        assert!(state::recover(&project.root, "state.json").unwrap()[0].starts_with(step));
        assert!(state::is_valid(&project.root, "state.json"));
        assert_eq!(state::get(&project.root, "state.json").unwrap()["version"], "1.0.0");
        assert_eq!(state::recover(&project.root, "state.json"), Ok(Vec::new()));
    }
}

#[test]
fn a_report_is_displayed_as_agentful_formats_it() {
    let project = Project::agentful();
    let report = state::validate_all(&project.remove(STATE).root, Options::default().auto_recover(true));
    assert_eq!(
        report.to_string(),
        "✅ All state files are valid\n\n**Recovered:**\n  ✅ Created state.json with default values"
    );
    assert_eq!(report.files.iter().filter(|(_, validation)| validation.recovered).count(), 1);
}

#[test]
fn the_table_of_schemas_has_defaults_that_are_valid() {
    let schemas = state::schemas();
    let optional: Vec<_> = schemas.iter().filter(|schema| schema.optional).map(|schema| &schema.name).collect();
    assert_eq!(optional, ["architecture.json", "agent-metrics.json"]);
    for schema in &schemas {
        let kind = format!("agentful-{}", schema.name.trim_end_matches(".json"));
        assert_eq!(check_text(&kind, state::defaults(&schema.name).unwrap().to_string()).unwrap(), []);
        assert!(!schema.description.is_empty());
    }
    assert_eq!(state::defaults("other.json"), None);
}

#[test]
fn an_update_takes_an_object_or_a_closure_and_protects_required_fields() {
    let project = Project::agentful();
    let refused = |change: fn(&mut serde_json::Value)| state::update_with(&project.root, "state.json", change);
    assert_eq!(refused(|state| remove(state, "/version")), Err(Error::RequiredField("version".into())));
    assert_eq!(refused(|state| *state = json!(null)), Err(Error::RequiredField("initialized".into())));
    assert_eq!(state::update(&project.root, "state.json", json!([])), Err(Error::NotAnObject));
    assert_eq!(project.read_json(STATE), fixture("agentful-state"));

    state::update(&project.root, "state.json", json!({"skills": ["sql"]})).unwrap();
    let copy = |state: &mut serde_json::Value| state["agents"] = state["skills"].clone();
    assert_eq!(state::update_with(&project.root, "state.json", copy).unwrap(), project.read_json(STATE));
    assert_eq!(project.read_json(STATE)["agents"], json!(["sql"]));
}

#[test]
fn twenty_threads_that_count_up_lose_no_step() {
    let project = Project::new();
    let count_up = |state: &mut serde_json::Value| state["n"] = (state["n"].as_u64().unwrap_or(0) + 1).into();
    std::thread::scope(|scope| {
        for _ in 0..20 {
            scope.spawn(|| state::update_with(&project.root, "state.json", count_up).unwrap());
        }
    });
    assert_eq!(project.read_json(STATE)["n"], 20);
}

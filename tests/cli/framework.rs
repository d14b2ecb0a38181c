//! Framework Developer's protocol: checkpoints, backups and the resume summary.

use serde_json::{Value, json};

use crate::common::{PLAN, Project, fixture, fixture_with};
use crate::support::{NONE, each, remove, text, without};

const BACKUPS: &str = ".framework-blueprints/backups";
const SUMMARY: &str = ".framework-blueprints/02-structure/state-summary-phase-2.md";
const LOG: &str = ".framework-blueprints/history/decisions.log";

fn plan() -> Project {
    Project::with(PLAN, &fixture("framework-state"))
}

fn update(project: &Project, fields: Value) {
    project.run(&["state", "update", "00-project-state.json", &fields.to_string()]).exits(0);
}

/// The names in the backups folder.
fn backup_names(project: &Project) -> Vec<String> {
    let entries = std::fs::read_dir(project.path(BACKUPS)).into_iter().flatten().flatten();
    let names = entries.map(|entry| entry.file_name().into_string().unwrap());
    names.filter(|name| name.starts_with("state-")).collect()
}

/// The one backup is named for `reason` and a time, and holds `content`.
#[track_caller]
fn has_backup(project: &Project, reason: &str, content: &str) {
    let [name] = &backup_names(project)[..] else { panic!("{:?}", backup_names(project)) };
    assert_eq!(name.replace(|c: char| c.is_ascii_digit(), "0"), format!("state-0000-00-00T00-00-00Z-{reason}.json"));
    assert_eq!(project.read(&format!("{BACKUPS}/{name}")), content);
}

#[test]
fn init_starts_at_phase_one_and_never_overwrites() {
    let project = Project::new();
    project.cli("init framework").exits(0);
    let state = project.read_json(PLAN);
    assert_eq!([&state["projectName"], &state["phases"]["1"]["status"]], ["café app", "in_progress"]);
    assert_eq!(project.codes(), NONE);
    project.write(PLAN, "mine").cli("init framework").exits(0).says("Kept");
    assert_eq!(project.read(PLAN), "mine");
}

#[test]
fn a_missing_field_is_healed_with_its_default() {
    let project = Project::with(PLAN, &without(fixture("framework-state"), "/risks"));
    assert_eq!(project.verdicts(), ["error missing-field /risks"]);
    project.cli("fix").exits(0).says(r#"Add "risks": []"#);
    assert_eq!(project.read_json(PLAN), fixture_with("framework-state", &[("/risks", json!([]))]));
}

#[test]
fn phases_and_sources_are_left_to_a_person() {
    let state = without(fixture_with("framework-state", &[("/currentPhase", 3.into())]), "/decisions/0/source");
    let project = Project::with(PLAN, &state);
    assert_eq!(project.codes(), ["phase-not-completed", "decision-without-source"]);
    project.cli("fix --unsafe").exits(0).says("Mark phase 2 as completed").says("Move 'currentPhase' back to 2");
    assert_eq!(project.read_json(PLAN), state);
}

#[test]
fn a_checkpoint_is_due_from_half_way_until_one_is_taken() {
    for progress in [50, 100] {
        let project = Project::with(PLAN, &fixture_with("framework-state", &[("/phases/2/progress", progress.into())]));
        let finding = project.only_finding();
        assert_eq!([&finding["code"], &finding["fixes"][0]["title"]], ["checkpoint-due", "Take a checkpoint"]);
        project.cli("checkpoint").exits(0);
        assert_eq!(project.codes(), NONE);
    }
}

#[test]
fn a_checkpoint_backs_up_and_records_itself() {
    for (command, reason) in [("checkpoint", "checkpoint"), ("checkpoint manual", "manual")] {
        let project = plan();
        let before = project.read(PLAN);
        project.cli(command).exits(0).says(SUMMARY);
        has_backup(&project, reason, &before);
        let state = project.read_json(PLAN);
        let record = &state["checkpoints"][0];
        assert_eq!(json!([record["phase"], record["progress"], record["summaryFile"]]), json!([2, 40, SUMMARY]));
        let changes = [("/checkpoints/-", record.clone()), ("/updatedAt", record["createdAt"].clone())];
        assert_eq!(state, fixture_with("framework-state", &changes));
    }
}

#[test]
fn the_phase_summary_holds_the_critical_details_and_decisions() {
    let project = plan();
    project.edit(PLAN, |state| state["criticalDetails"]["ports"]["cache"] = json!({"port": 6379}));
    project.cli("checkpoint").exits(0);
    let summary = project.read(SUMMARY);
    assert!(summary.starts_with("# Phase 2 State Summary\n"));
    for detail in
        ["40%", "TIDE_URL", "api: 3000", "6379", "src/core/auth/", "Times are local.", "https://example.org/sqlite"]
    {
        assert!(summary.contains(detail), "no {detail} in {summary}");
    }
}

#[test]
fn a_summary_that_was_edited_is_backed_up_first() {
    let project = plan();
    project.write(SUMMARY, "My own notes").cli("checkpoint").exits(0);
    assert_eq!(project.backups(SUMMARY), [b"My own notes"]);
}

#[test]
fn the_decision_log_only_grows() {
    let project = plan();
    project.write(LOG, "2026-03-04 [D001] noted before");
    for _ in 0..2 {
        project.cli("checkpoint").exits(0);
    }
    let log = project.read(LOG);
    let [old, new] = log.lines().collect::<Vec<_>>()[..] else { panic!("{log}") };
    assert_eq!(old, "2026-03-04 [D001] noted before");
    assert!(new.starts_with("D002 Maps: Static tiles"));
    assert_eq!(backup_names(&project).len(), 2);
}

#[test]
fn a_reason_and_the_states_own_text_stay_text() {
    let words = "../../x\n# Heading <b>[a](b)</b>";
    let project = Project::with(PLAN, &fixture_with("framework-state", &[("/decisions/0/choice", words.into())]));
    let before = project.read(PLAN);
    project.run(&["checkpoint", words]).exits(0);
    has_backup(&project, "checkpoint", &before);
    assert_eq!(each(&project.read_json(PLAN)["checkpoints"], "description"), [words]);
    assert!(project.read(SUMMARY).contains(r"x\\n# Heading \<b\>\[a\](b)"));
    assert_eq!(project.read(LOG).lines().count(), 2);
}

#[test]
fn no_checkpoint_is_taken_of_a_state_that_is_missing_or_broken() {
    let project = Project::new();
    project.cli("checkpoint").exits(1).complains("stateward init framework");
    project.write(PLAN, r#"{"currentPhase": 2,"#).cli("checkpoint").exits(1).complains("cut off");
    assert_eq!(project.files_like(".framework-blueprints/").len(), 1);
}

#[test]
fn an_update_changes_only_its_fields_and_the_time() {
    let project = plan();
    update(&project, json!({"version": "1.1.0"}));
    let state = project.cli("state get 00-project-state.json").exits(0).json();
    assert!(text(&state["updatedAt"]) > text(&fixture("framework-state")["updatedAt"]));
    let changes = [("/version", "1.1.0".into()), ("/updatedAt", state["updatedAt"].clone())];
    assert_eq!(state, fixture_with("framework-state", &changes));
    assert_eq!(backup_names(&project), NONE);
}

#[test]
fn a_phase_transition_is_backed_up() {
    let project = plan();
    let before = project.read(PLAN);
    update(&project, json!({"currentPhase": 3}));
    has_backup(&project, "phase-transition", &before);
}

#[test]
fn a_destructive_write_is_backed_up() {
    let project = plan();
    let before = project.read(PLAN);
    update(&project, json!({"decisions": []}));
    has_backup(&project, "manual", &before);
}

#[test]
fn every_tenth_write_is_backed_up() {
    let project = plan();
    (1..10).for_each(|round| update(&project, json!({"round": round})));
    let before = project.read(PLAN);
    (10..20).for_each(|round| update(&project, json!({"round": round})));
    has_backup(&project, "checkpoint", &before);
}

#[test]
fn a_backup_is_listed_and_brought_back() {
    let project = plan();
    let before = project.read(PLAN);
    project.cli("checkpoint").exits(0);
    let name = backup_names(&project).remove(0);
    let damaged = project.edit(PLAN, |state| remove(state, "/modules")).read(PLAN);
    project.run(&["restore", PLAN]).exits(0).says(&name);
    project.run(&["restore", PLAN, "--from", &name]).exits(0);
    assert_eq!(project.read(PLAN), before);
    assert_eq!(project.backups(PLAN), [damaged.as_bytes()]);
}

#[test]
fn status_is_the_resume_summary() {
    let project = plan();
    project.write(SUMMARY, "").write(".framework-blueprints/03-api-planning/api-contracts.md", "");
    project
        .cli("status")
        .exits(0)
        .says("\nProject Resume: Ferry timetable")
        .says("Current Phase: 2 - Structure (40% complete)")
        .says("- [x] Phase 1: Discovery (100%)\n- [~] Phase 2: Structure (40%)\n- [ ] Phase 3: API Planning (0%)")
        .says("- TIDE_URL: Tide feed")
        .says("- metrics: 9100")
        .says("\nActive Tasks\n- backend on T001\n")
        .says("\nOpen Blockers\nNone")
        .says(&format!("- {SUMMARY}\n- .framework-blueprints/03-api-planning/api-contracts.md"));
}

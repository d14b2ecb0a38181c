//! The command line's everyday comforts: short output, picking a fix, listing choices, and `status`.

use serde_json::json;

use crate::common::{DECISIONS, PLAN, Project, RESULT, TASK, fixture, fixture_with};
use crate::support::{NONE, each, text};

const PRD: &str = "prd.json";

fn failed_pass() -> Project {
    let changes = [("/status", json!("PASS")), ("/tests/0/status", json!("FAIL")), ("/blockers", json!([]))];
    Project::with(RESULT, &fixture_with("result-v1", &changes))
}

#[test]
fn concise_output_has_a_line_for_each_finding_and_then_the_count() {
    let project = Project::new();
    project.write(DECISIONS, "{\"decisions\": [],}");
    let lines = project.cli(&format!("check {DECISIONS} --output concise")).exits(1).stdout;
    let lines: Vec<&str> = lines.lines().collect();
    assert!(lines[0].starts_with(".agentful/decisions.json:1:17: error[syntax]: "), "{lines:?}");
    assert_eq!(lines[1..], ["Checked 1 file: 1 error, 0 warnings."]);
}

#[test]
fn quiet_leaves_only_the_findings() {
    Project::new().cli("check -q").is_silent();
    Project::agentful().cli("check -q").is_silent();
    let project = Project::agentful();
    project.write(DECISIONS, "{\"decisions\": [],}");
    assert_eq!(project.cli("check -q --output concise").exits(1).stdout.lines().count(), 1);
    project.cli("fix -q").is_silent();
    assert_eq!(project.read(DECISIONS), "{\"decisions\": []}");
}

#[test]
fn annotations_end_with_the_count() {
    let report = failed_pass().cli("check --output github").exits(1).stdout;
    assert!(report.starts_with("::error ") && report.ends_with("\nChecked 1 file: 1 error, 0 warnings.\n"), "{report}");
}

#[test]
fn a_choice_is_taken_by_the_number_that_check_prints() {
    let project = failed_pass();
    project
        .cli("check")
        .says("fix --pick 1: Lower the status to FAIL")
        .says("fix --pick 2: Lower the status to PARTIAL");
    assert_eq!(project.only_finding()["fixes"][1]["number"], 2);
    project.cli(&format!("fix {RESULT} --pick 2 --diff")).says("+  \"status\": \"PARTIAL\",");
    assert_eq!(project.read_json(RESULT)["status"], "PASS");
    project.cli(&format!("fix {RESULT} --pick 2")).exits(0);
    assert_eq!(project.read_json(RESULT)["status"], "PARTIAL");
}

#[test]
fn a_pick_needs_one_file_and_a_number_that_it_has() {
    let project = failed_pass();
    let before = project.read(RESULT);
    project.cli(&format!("fix {RESULT} --pick 3")).exits(2).complains("no fix number 3");
    project.write_json(PRD, &json!({"userStories": []})).cli("fix --pick 1").exits(2).complains("for one file");
    assert_eq!(project.read(RESULT), before);
}

#[test]
fn a_picked_stamp_is_refused_wherever_the_validators_is() {
    let mut result = fixture_with("result-v2", &[("/changed_files/0", json!("Cargo.toml"))]);
    result.as_object_mut().unwrap().shift_remove("result_validation");
    let project = Project::with(TASK, &fixture("task-implement"));
    project.write_json(RESULT, &result).write("stateward.toml", "[severity]\nout-of-scope = \"error\"");
    project.cli("fix --unsafe").exits(1);
    project.cli(&format!("fix {RESULT} --pick 1")).exits(1).complains("is outside 'allowed_changes'");
    assert_eq!(project.read_json(RESULT), result);
    project.write("stateward.toml", "").cli(&format!("fix {RESULT} --pick 1")).exits(0);
    assert_eq!(project.read_json(RESULT)["result_validation"]["status"], "PASS");
}

#[test]
fn a_bare_init_lists_what_it_can_create_and_creates_nothing() {
    let project = Project::new();
    let listed = project.cli("init").exits(0).stdout;
    let rows: Vec<Vec<&str>> = listed.lines().skip(2).map(|line| line.split_whitespace().collect()).collect();
    for name in ["agentful", "agent-workflow", "result", "taskmaster"] {
        assert!(rows.iter().any(|row| row[0] == name), "{name} in {listed}");
    }
    assert!(rows.iter().all(|row| row.len() > 3), "each says what it is: {listed}");
    assert_eq!(std::fs::read_dir(&project.root).unwrap().count(), 0);
}

#[test]
fn the_log_is_on_standard_error_and_only_on_request() {
    let project = Project::agentful();
    project.commit();
    assert_eq!(project.cli("check --output json").stderr, "");
    assert_eq!(project.cli("check --verbose --output json").complains("decisions.json").json()["valid"], true);
    let logged = project.command(&["check"]).env("STATEWARD_LOG", "debug").output().unwrap();
    assert!(String::from_utf8_lossy(&logged.stderr).contains("decisions.json"));
}

#[test]
fn status_gives_scripts_the_progress_and_the_work_that_waits_for_nothing() {
    let story = |id: &str, passes: bool, after: &[&str]| json!({"id": id, "title": "Pay", "passes": passes, "dependsOn": after});
    let stories = [story("A", true, &[]), story("B", false, &["A"]), story("C", false, &["B"])];
    let project = Project::with(PRD, &json!({"branchName": "pay", "userStories": stories}));
    let status = project.cli("status --json").exits(0).json();
    let file = &status["workflows"][0]["kinds"][0]["files"][0];
    assert_eq!(file["progress"], json!({"done": 1, "total": 3, "label": "stories pass", "next": ["B Pay"]}));
    assert_eq!([&file["path"], &file["highlights"]["Branch"]], [&json!(PRD), &json!(["pay"])]);

    let status = project.write(PRD, "{\"userStories\": [").cli("status --json").exits(1).json();
    assert_eq!(status["workflows"][0]["kinds"][0]["files"][0]["trouble"], "not valid JSON");
}

#[test]
fn status_is_plain_text() {
    let status = Project::with(PLAN, &fixture("framework-state")).cli("status").exits(0).says("Project Resume").stdout;
    assert!(!status.contains("**") && !status.lines().any(|line| line.starts_with('#')), "{status}");
}

/// The commit before a task was given, and the project once a commit has completed it and changed `path`.
fn completed_by_changing(path: &str) -> (String, Project) {
    let project = Project::new();
    let start = project.write("README.md", "").commit();
    project.write_json(TASK, &fixture("task-implement")).commit();
    project.remove(TASK).write_json(RESULT, &fixture("result-v2")).write(path, "changed").commit();
    (start, project)
}

#[test]
fn the_commit_that_completes_a_task_is_held_to_its_scope() {
    let (start, project) = completed_by_changing("src/upload/retry.rs");
    assert_eq!(each(&project.findings(&["--since", &start]).into(), "code"), NONE);

    let (start, project) = completed_by_changing("Cargo.toml");
    let findings = project.findings(&["--since", &start]);
    assert!(text(&findings[0]["message"]).contains("changed 'Cargo.toml', outside 'allowed_changes'"), "{findings:?}");
    assert_eq!(each(&findings.into(), "code"), ["out-of-scope", "unreported-change"]);
    assert_eq!(project.findings(&["--since", "HEAD"]).len(), 0);
}

#[test]
fn a_later_commit_is_not_held_to_a_completed_task() {
    let (start, project) = completed_by_changing("src/upload/retry.rs");
    project.write("Cargo.toml", "someone else's work").commit();
    assert_eq!(project.findings(&["--since", &start]).len(), 0);
}

#[test]
fn a_decision_that_was_logged_in_part_is_logged_again_whole() {
    let (project, log) =
        (Project::with(PLAN, &fixture("framework-state")), ".framework-blueprints/history/decisions.log");
    project.cli("checkpoint").exits(0);
    let whole = project.read(log);
    project.write(log, &whole[..8]).cli("checkpoint").exits(0);
    assert_eq!(project.read(log), format!("{}\n{whole}", &whole[..8]));
}

#[cfg(any(windows, target_os = "macos"))]
#[test]
fn a_path_typed_in_another_case_is_the_file_on_disk() {
    let project = Project::agentful();
    project.write(DECISIONS, project.read(DECISIONS).replacen('}', ",}", 1));
    for typed in [DECISIONS.to_uppercase(), project.root.to_str().unwrap().to_uppercase()] {
        assert_eq!(each(&project.findings(&[&typed]).into(), "path"), [DECISIONS]);
    }
    project.run(&["fix", &DECISIONS.to_uppercase()]).exits(0);
    assert_eq!(project.files_like(DECISIONS).len(), 1 + project.backups(DECISIONS).len());
}

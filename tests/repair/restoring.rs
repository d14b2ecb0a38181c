//! The order of the ways back: repair, salvage, restore, and a reset only when nothing else is left.

use serde_json::json;

use crate::common::{DECISIONS, Project, TASK, fixture, pretty};

const GARBAGE: &str = "Traceback (most recent call last)\n";
const STATE: &str = "SESSION_STATE.json";

fn actions(project: &Project, name: &str) -> Vec<String> {
    let findings = project.findings(&[name]);
    let syntax = findings.iter().find(|finding| finding["code"] == "syntax").unwrap();
    syntax["fixes"].as_array().unwrap().iter().map(|fix| fix["action"].as_str().unwrap().into()).collect()
}

#[test]
fn git_comes_before_a_reset_and_only_with_unsafe() {
    let project = Project::agentful();
    project.commit();
    project.write(DECISIONS, GARBAGE);
    assert_eq!(actions(&project, DECISIONS), ["restore", "backup_and_reset"]);
    assert_eq!((project.run(&["fix"]).status, project.read(DECISIONS)), (1, GARBAGE.into()));

    assert_eq!(project.run(&["fix", "--unsafe"]).status, 0);
    assert_eq!(project.read_json(DECISIONS), fixture("agentful-decisions"));
    assert_eq!(project.backups(DECISIONS), [GARBAGE.as_bytes()]);
}

#[test]
fn the_newest_sound_backup_comes_before_filling_an_emptied_file() {
    let project = Project::new();
    project.write_json(&format!("{DECISIONS}.backup-1"), &fixture("agentful-decisions"));
    project.write(&format!("{DECISIONS}.backup-2"), GARBAGE).write(DECISIONS, "");
    assert_eq!(actions(&project, DECISIONS), ["restore", "initialize"]);
    project.run(&["fix", "--unsafe", DECISIONS]);
    assert_eq!(project.read_json(DECISIONS), fixture("agentful-decisions"));
}

#[test]
fn a_canon_state_comes_back_from_the_newest_valid_delta() {
    let (project, delta) = (Project::new(), fixture("canon-delta"));
    project.write_json("CANON_STATE_DELTA_4.json", &delta).write_json("CANON_STATE_DELTA_9.json", &json!({"seq": 9}));
    project.write(STATE, "\0\0\0\0");
    assert_eq!(actions(&project, STATE)[0], "restore");
    project.run(&["fix", "--unsafe", STATE]);
    assert_eq!(project.read_json(STATE), delta["current_state"]);
}

#[test]
fn a_cut_off_file_is_salvaged_and_then_gets_its_lost_entries_back() {
    let project = Project::new();
    let [old, new] =
        ["old", "new"].map(|id| json!({"id": id, "question": format!("Which {id} queue?"), "status": "pending"}));
    project.write_json(DECISIONS, &json!({"decisions": [old]})).commit();
    let text = pretty(&json!({"decisions": [new, old]}));
    project.write(DECISIONS, &text[..text.find("old").unwrap()]);
    assert_eq!(actions(&project, DECISIONS), ["repair_syntax", "restore"]);

    project.run(&["fix", "--unsafe", DECISIONS]);
    let decisions = project.read_json(DECISIONS)["decisions"].as_array().unwrap().clone();
    assert!(decisions.len() == 2 && decisions.contains(&old) && decisions.contains(&new), "{decisions:?}");
}

#[test]
fn a_reset_is_the_last_resort_and_not_for_a_contract() {
    let project = Project::new();
    project.write(DECISIONS, GARBAGE).write(TASK, GARBAGE);
    assert_eq!((actions(&project, DECISIONS), actions(&project, TASK)), (vec!["backup_and_reset".into()], vec![]));
    project.run(&["fix", "--unsafe", DECISIONS, TASK]);
    assert_eq!((&project.read_json(DECISIONS)["decisions"], project.read(TASK)), (&json!([]), GARBAGE.into()));
    assert_eq!(project.backups(DECISIONS), [GARBAGE.as_bytes()]);
}

#[test]
fn a_conflict_for_a_person_is_not_restored_away() {
    let project = Project::agentful();
    project.commit();
    let conflict =
        "{\n  \"decisions\": [],\n<<<<<<< HEAD\n  \"owner\": \"a\"\n=======\n  \"owner\": \"b\"\n>>>>>>> topic\n}\n";
    project.write(DECISIONS, conflict);
    let mut offered = actions(&project, DECISIONS);
    offered.dedup();
    assert_eq!(offered, ["repair_syntax", "restore"]);
    assert_eq!((project.run(&["fix", "--unsafe"]).status, project.read(DECISIONS)), (1, conflict.into()));
}

#[test]
fn restore_lists_the_versions_and_brings_one_back() {
    let (project, backup) = (Project::agentful(), "decisions.json.backup-1");
    project.commit();
    project.write(&format!(".agentful/{backup}"), "{\"decisions\": []}").write(DECISIONS, GARBAGE);
    let listed = project.run(&["restore", DECISIONS]).stdout;
    assert!(listed.contains("HEAD") && listed.contains(backup) && project.read(DECISIONS) == GARBAGE, "{listed}");

    for (source, value) in [(backup, json!({"decisions": []})), ("HEAD", fixture("agentful-decisions"))] {
        let before = project.read(DECISIONS);
        assert_eq!(project.run(&["restore", DECISIONS, "--from", source]).status, 0);
        assert_eq!(project.read_json(DECISIONS), value);
        assert!(project.backups(DECISIONS).contains(&before.into_bytes()));
    }
    assert_eq!(project.run(&["restore", DECISIONS, "--from", "nowhere"]).status, 2);
}

//! Task Master, Ralph, feature lists and GSD: the faults that their users report, and what only looks like one.

use serde_json::{Value, json};

use crate::common::Project;
use crate::support::{NONE, each, remove, text, without};

const TASKS: &str = ".taskmaster/tasks/tasks.json";
const PRD: &str = "scripts/ralph/prd.json";
const FEATURES: &str = "feature_list.json";
const HANDOFF: &str = ".planning/HANDOFF.json";

fn task(id: u32, status: &str, dependencies: Value) -> Value {
    json!({"id": id, "title": format!("Task {id}"), "description": "Do it.", "status": status, "dependencies": dependencies})
}

fn tags() -> Value {
    let mut second = task(2, "in-progress", json!([1]));
    second["subtasks"] = json!([task(1, "done", json!([])), task(2, "pending", json!([1]))]);
    json!({
        "master": {"tasks": [task(1, "done", json!([])), second, task(3, "pending", json!(["2.2"]))]},
        "billing": {"tasks": [task(1, "pending", json!([]))], "metadata": {"description": "Invoices"}},
    })
}

fn story(id: &str, passes: bool) -> Value {
    json!({"id": id, "title": format!("Story {id}"), "passes": passes})
}

fn prd() -> Value {
    json!({"branchName": "ralph/login", "userStories": [story("US-1", true), story("US-2", false)]})
}

fn features() -> Value {
    json!([{"description": "Sign in", "passes": true}, {"description": "Sign out", "passes": false}])
}

fn handoff() -> Value {
    json!({"version": "1.0", "status": "paused", "phase": 3, "plan": null, "next_action": "Run the migration"})
}

/// A project whose committed file was then changed.
fn changed(name: &str, committed: Value, change: impl FnOnce(&mut Value)) -> Project {
    let project = Project::with(name, &committed);
    project.commit();
    project.edit(name, change);
    project
}

#[test]
fn stories_under_tasks_are_one_finding_with_a_rename() {
    let project =
        changed(PRD, prd(), |file| *file = json!({"branchName": "ralph/login", "tasks": file["userStories"]}));
    assert!(text(&project.only_finding()["message"]).contains("it is written 'tasks' here"));
    project.cli("fix --unsafe").exits(0);
    assert_eq!(project.read_json(PRD), prd());
}

#[test]
fn a_file_wrapped_in_prd_is_one_finding_with_its_fix() {
    for name in [PRD, "prd.json"] {
        let project = changed(name, prd(), |file| *file = json!({"prd": file}));
        assert!(text(&project.only_finding()["message"]).contains("wrapped in 'prd'"));
        project.cli("fix --unsafe").exits(0);
        assert_eq!(project.read_json(name), prd());
    }
}

#[test]
fn status_where_passes_is_meant_is_named_and_never_turned_into_a_pass() {
    let project = changed(PRD, prd(), |file| {
        remove(file, "/userStories/1/passes");
        file["userStories"][1]["status"] = "done".into();
    });
    assert_eq!(project.verdicts(), ["error missing-field /userStories/1/passes"]);
    project.cli("fix").exits(1).says("not 'status'");
    project.cli("fix --unsafe").exits(0);
    assert_eq!(project.read_json(PRD)["userStories"][1]["passes"], false);
}

#[test]
fn passes_as_a_string_is_an_error() {
    for (name, file, pointer) in [(PRD, prd(), "/userStories/1/passes"), (FEATURES, features(), "/1/passes")] {
        let set = |word: &str| changed(name, file.clone(), |file| *file.pointer_mut(pointer).unwrap() = word.into());
        let project = set("false");
        assert_eq!(project.verdicts(), [format!("error wrong-type {pointer}")]);
        project.cli("fix --unsafe").exits(0);
        assert_eq!(project.read_json(name), file);
        // Only its author may say that something passes.
        set("true").cli("fix --unsafe").exits(1);
    }
}

#[test]
fn an_invented_status_is_an_error_and_completed_becomes_done() {
    let with_status = |word: &str| changed(TASKS, tags(), |file| file["master"]["tasks"][0]["status"] = word.into());
    let invented = with_status("finished");
    assert_eq!(invented.verdicts(), ["error invalid-value /master/tasks/0/status"]);
    invented.cli("fix --unsafe").exits(1).says("'pending', 'in-progress', 'done'");

    let completed = with_status("completed");
    assert_eq!(completed.verdicts(), ["warning invalid-value /master/tasks/0/status"]);
    completed.cli("fix").exits(0);
    assert_eq!(completed.read_json(TASKS), tags());
}

#[test]
fn a_deleted_tag_is_one_finding_and_comes_back_beside_the_new_work() {
    Project::with(TASKS, &tags()).before_write(TASKS, without(tags(), "/billing")).exits(2).complains("'billing'");
    let project = changed(TASKS, tags(), |file| {
        remove(file, "/billing");
        file["master"]["tasks"][1]["status"] = "done".into();
    });
    assert_eq!(project.codes(), ["entries-lost"]);
    project.cli("fix --unsafe").exits(0);
    let file = project.read_json(TASKS);
    assert_eq!(file["billing"], tags()["billing"]);
    assert_eq!(each(&file["master"]["tasks"], "status"), ["done", "done", "pending"]);
}

#[test]
fn a_dependency_on_a_task_that_is_gone_is_an_error() {
    // The other tag has a task 1, which does not count.
    let project = Project::with(TASKS, &without(tags(), "/master/tasks/0"));
    assert_eq!(project.verdicts(), ["error unknown-reference /master/tasks/0/dependencies/0"]);
    project.write_json(TASKS, &without(tags(), "/master/tasks/1/subtasks/1"));
    assert_eq!(project.verdicts(), ["error unknown-reference /master/tasks/2/dependencies/0"]);
}

#[test]
fn task_ids_are_unique_and_acyclic_within_their_tag() {
    let verdicts = |change: fn(&mut Value)| Project::with(TASKS, &tags()).edit(TASKS, change).verdicts();
    assert_eq!(
        verdicts(|file| file["master"]["tasks"][2]["id"] = "1".into()),
        ["error duplicate-id /master/tasks/2/id"]
    );
    assert_eq!(
        verdicts(|file| file["billing"]["tasks"][0]["dependencies"] = json!([1])),
        ["error dependency-cycle /billing/tasks/0/dependencies/0"]
    );
}

#[test]
fn nothing_is_written_while_task_master_holds_its_lock() {
    let project = changed(TASKS, tags(), |file| file["master"]["tasks"][0]["status"] = "completed".into());
    let before = project.write(&format!("{TASKS}.lock"), "").read(TASKS);
    project.cli("fix").exits(1).complains("tasks.json.lock");
    assert_eq!(project.read(TASKS), before);
}

#[test]
fn ids_that_turned_into_strings_are_no_fault() {
    let project = changed(TASKS, tags(), |file| {
        for task in file["master"]["tasks"].as_array_mut().unwrap() {
            task["id"] = task["id"].to_string().into();
        }
    });
    assert_eq!(project.codes(), NONE);
}

#[test]
fn a_move_to_tags_and_a_renamed_tag_are_no_loss() {
    assert_eq!(changed(TASKS, tags()["master"].clone(), |file| *file = json!({"master": file})).codes(), NONE);
    let renamed = |file: &mut Value| *file = json!({"master": file["master"], "invoices": file["billing"]});
    assert_eq!(changed(TASKS, tags(), renamed).codes(), NONE);
}

#[test]
fn a_new_branch_starts_a_new_story_list() {
    let project = changed(PRD, prd(), |file| file["userStories"] = json!([story("US-7", false)]));
    assert_eq!(project.codes(), ["entries-lost"]);
    let next = project.edit(PRD, |file| file["branchName"] = "ralph/search".into()).read(PRD);
    assert_eq!(project.codes(), NONE);
    project.write_json(PRD, &prd()).before_write(PRD, next).is_silent();
}

#[test]
fn other_tools_files_of_the_same_names_are_not_ours() {
    let project = Project::with("prd.json", &json!({"title": "Shop", "tasks": [{"name": "Cart"}]}));
    project.write("docs/prd.json", "{not JSON").write_json("tasks/tasks.json", &json!({"tasks": [{"label": "build"}]}));
    project.write_json("ralph/archive/2026-01-01/prd.json", &json!({"userStories": 1}));
    assert_eq!(project.cli("check --output json").exits(0).json()["files"], json!([]));
    project.before_write("prd.json", "{").is_silent();
}

#[test]
fn a_reworded_feature_is_no_loss_but_a_shorter_list_is() {
    assert_eq!(changed(FEATURES, features(), |file| file[0]["description"] = "Log in".into()).codes(), NONE);
    assert_eq!(changed(FEATURES, features(), |file| *file = json!({"features": file})).codes(), NONE);
    let finding = changed(FEATURES, features(), |file| remove(file, "/1")).only_finding();
    assert!(text(&finding["message"]).ends_with(": 'Sign out'"), "{finding}");
}

#[test]
fn a_handoff_has_only_warnings_unless_it_is_no_object() {
    let project = changed(HANDOFF, without(handoff(), "/next_action"), |file| file["blockers"] = "none".into());
    assert_eq!(project.verdicts(), ["warning missing-field /next_action", "warning wrong-type /blockers"]);
    assert_eq!(project.write(HANDOFF, "[]").verdicts(), ["error wrong-type"]);
    assert_eq!(project.remove(HANDOFF).codes(), NONE);
}

#[test]
fn none_is_ever_reset() {
    for name in [TASKS, PRD, FEATURES, HANDOFF] {
        let project = Project::new();
        project.write(name, "Internal server error").cli("fix --unsafe").exits(1);
        assert_eq!(project.read(name), "Internal server error");
    }
}

#[test]
fn status_gives_the_progress_of_each() {
    let project = Project::with(TASKS, &tags());
    project.write_json(PRD, &prd()).write_json(FEATURES, &features()).write_json(HANDOFF, &handoff());
    assert_eq!(project.codes(), NONE);
    project
        .cli("status")
        .exits(0)
        .says("tasks.json: 1 of 4 tasks done\n  - In progress: Task 2\n")
        .says("prd.json: 1 of 2 stories pass\n  - Branch: ralph/login\n  - Next: US-2 Story US-2\n")
        .says("feature_list.json: 1 of 2 features pass\n")
        .says("  - Next: Run the migration\n");
}

#[test]
fn what_task_masters_own_commands_write_is_no_fault() {
    let commands: [fn(&mut Value); 4] = [
        // move --from-tag=billing --to-tag=later, which leaves a note in the task
        |file| {
            file["later"] = json!({"tasks": file["billing"]["tasks"].take()});
            file["later"]["tasks"][0]["metadata"] = json!({"moveHistory": [{"fromTag": "billing"}]});
            file["billing"]["tasks"] = json!([]);
        },
        // add-dependency --id=2.1 --depends-on=1, and add-task with no description
        |file| {
            file["master"]["tasks"][1]["subtasks"][0]["dependencies"] = json!([1]);
            file["master"]["tasks"][1]["description"] = "".into();
        },
        // add-subtask --parent=1 --task-id=2, which keeps the task's own subtasks
        |file| {
            let mut task = file["master"]["tasks"].as_array_mut().unwrap().remove(1);
            (task["id"], task["parentTaskId"], task["dependencies"]) = (1.into(), 1.into(), json!([]));
            file["master"]["tasks"][0]["subtasks"] = json!([task]);
            file["master"]["tasks"][1]["dependencies"] = json!([]);
        },
        // rename-tag billing invoices
        |file| {
            file["invoices"] = file.as_object_mut().unwrap().remove("billing").unwrap();
            file["invoices"]["metadata"]["renamed"] = json!({"from": "billing"});
        },
    ];
    for (number, command) in commands.into_iter().enumerate() {
        assert_eq!(changed(TASKS, tags(), command).verdicts(), NONE, "command {number}");
    }
}

#[test]
fn a_task_that_is_lost_in_the_move_to_tags_comes_back_into_its_tag() {
    let project =
        changed(TASKS, tags()["master"].clone(), |file| *file = json!({"master": without(file.take(), "/tasks/2")}));
    assert_eq!(project.verdicts(), ["warning entries-lost /master/tasks"]);
    project.cli("fix --unsafe").exits(0);
    assert_eq!(project.read_json(TASKS), json!({"master": tags()["master"]}));
}

#[test]
fn dependencies_as_one_string_are_one_finding() {
    let project = changed(TASKS, tags(), |file| file["master"]["tasks"][2]["dependencies"] = "1, 2".into());
    assert_eq!(project.verdicts(), ["warning wrong-type /master/tasks/2/dependencies"]);
}

#[test]
fn a_feature_list_may_have_its_own_layout_but_not_lose_the_usual_one() {
    let own = json!({"rules": [{"id": "R1", "state": "passing"}]});
    assert_eq!(Project::with(FEATURES, &own).codes(), NONE);
    assert!(changed(FEATURES, features(), |file| *file = own).codes().contains(&"missing-field".into()));
}

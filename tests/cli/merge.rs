//! The merge driver under git, and the fixes for a file that is left with markers.

use serde_json::{Value, json};

use crate::common::{Project, Run, pretty};
use crate::support::{NONE, each, text};

const TASKS: &str = ".taskmaster/tasks/tasks.json";

fn task(id: u32, title: &str) -> Value {
    json!({"id": id, "title": title, "description": format!("{title}."), "status": "pending", "dependencies": []})
}

fn list() -> Value {
    let tasks = [task(1, "Store seeds"), task(2, "Plan beds"), task(3, "Send alerts")];
    let metadata = json!({"lastModified": "2026-05-01T09:00:00Z", "taskCount": 3, "completedCount": 0});
    json!({"master": {"tasks": tasks, "metadata": metadata}})
}

/// The list after `change`, stamped on a `day` and counted as Task Master does it.
fn changed(day: u8, change: impl FnOnce(&mut Vec<Value>)) -> Value {
    let mut list = list();
    let tasks = list["master"]["tasks"].as_array_mut().unwrap();
    change(tasks);
    let (all, done) = (tasks.len(), tasks.iter().filter(|task| task["status"] == "done").count());
    list["master"]["metadata"] =
        json!({"lastModified": format!("2026-05-0{day}T09:00:00Z"), "taskCount": all, "completedCount": done});
    list
}

fn finished(day: u8, indices: &[usize]) -> Value {
    changed(day, |tasks| indices.iter().for_each(|&index| tasks[index]["status"] = "done".into()))
}

/// A repository whose branches `main`, which is checked out, and `side` have each changed the list.
fn branches(ours: &Value, theirs: &Value, has_driver: bool) -> Project {
    let project = Project::with(TASKS, &list());
    project.commit();
    if has_driver {
        project.cli("setup git").exits(0);
        project.commit();
    }
    project.git(&["switch", "-qc", "side"]);
    project.write_json(TASKS, theirs).commit();
    project.git(&["switch", "-q", "main"]);
    project.write_json(TASKS, ours).commit();
    project
}

fn left_in_conflict(ours: &Value, theirs: &Value, has_driver: bool) -> Project {
    let project = branches(ours, theirs, has_driver);
    let merge = ["-c", "user.name=test", "-c", "user.email=test@example.org", "merge", "side"];
    assert!(!project.program("git").args(merge).output().unwrap().status.success());
    assert!(project.read(TASKS).contains("<<<<<<< "));
    project
}

fn pick(project: &Project, title: &str) {
    let findings = project.findings(&[]);
    let fixes = &findings.iter().find(|finding| finding["code"] == "syntax").unwrap()["fixes"];
    let fix = fixes.as_array().unwrap().iter().find(|fix| text(&fix["title"]).starts_with(title));
    project.run(&["fix", TASKS, "--pick", &fix.unwrap_or_else(|| panic!("{fixes:#}"))["number"].to_string()]);
}

/// Runs the driver by hand. The result is in the file `ours`.
fn drive(path: &str, [base, ours, theirs]: [&[u8]; 3]) -> (Project, Run) {
    let project = Project::new();
    project.write("base", base).write("ours", ours).write("theirs", theirs);
    let run = project.run(&["merge", "base", "ours", "theirs", "--path", path]);
    (project, run)
}

fn drive_lists(lists: [&Value; 3]) -> (Project, Run) {
    drive(TASKS, lists.map(pretty).each_ref().map(String::as_bytes))
}

#[test]
fn git_uses_it_in_merge_rebase_cherry_pick_stash_pop_and_a_linked_worktree() {
    let expected = pretty(&finished(3, &[0, 1]));
    let start = || branches(&finished(2, &[0]), &finished(3, &[1]), true);
    for command in [&["merge", "--no-edit", "side"][..], &["rebase", "side"], &["cherry-pick", "side"]] {
        let project = start();
        project.git(command);
        assert_eq!(project.read(TASKS), expected, "{command:?}");
    }

    let project = start();
    project.git(&["reset", "-q", "HEAD~"]);
    [&["stash"][..], &["merge", "side"], &["stash", "pop"]].iter().for_each(|command| drop(project.git(command)));
    assert_eq!(project.read(TASKS), expected);

    let project = start();
    project.git(&["worktree", "add", "../linked", "side"]);
    project.git(&["-C", "../linked", "merge", "--no-edit", "main"]);
    assert_eq!(project.read(&format!("../linked/{TASKS}")), expected);
}

#[test]
fn two_tasks_with_one_id_are_both_kept_on_request() {
    let ours = changed(2, |tasks| tasks.push(task(4, "Print labels")));
    let theirs = changed(3, |tasks| {
        tasks.push(task(4, "Log harvests"));
        tasks[2]["dependencies"] = json!([4]);
    });
    for has_driver in [true, false] {
        let project = left_in_conflict(&ours, &theirs, has_driver);
        let marked = project.read(TASKS);
        project.cli("fix --unsafe").exits(1);
        assert_eq!(project.read(TASKS), marked);
        pick(&project, "Keep both");
        let both = changed(3, |tasks| {
            tasks.extend([task(4, "Print labels"), task(5, "Log harvests")]);
            tasks[2]["dependencies"] = json!([5]);
        });
        assert_eq!(project.read(TASKS), pretty(&both));
    }
}

#[test]
fn a_side_wins_only_where_they_conflict() {
    let status = |day, status: &str, other: usize| {
        changed(day, |tasks| (tasks[2]["status"], tasks[other]["status"]) = (status.into(), "done".into()))
    };
    for (title, kept) in [("Keep ours", "review"), ("Keep theirs", "done")] {
        let project = left_in_conflict(&status(2, "review", 0), &status(3, "done", 1), true);
        assert_eq!(project.read(TASKS).matches("<<<<<<<").count(), 1);
        pick(&project, title);
        let list = project.read_json(TASKS)["master"].take();
        assert_eq!(each(&list["tasks"], "status"), ["done", "done", kept]);
        assert_eq!(list["metadata"]["completedCount"], if kept == "done" { 3 } else { 2 });
    }
}

#[test]
fn what_git_alone_left_is_merged_from_its_index_and_keeps_later_edits() {
    let project = left_in_conflict(&finished(2, &[0]), &finished(3, &[1]), false);
    let marked = project.read(TASKS);
    project.cli("fix").exits(1);
    project.cli("fix --unsafe").exits(0);
    assert_eq!(project.read(TASKS), pretty(&finished(3, &[0, 1])));

    project.write(TASKS, marked.replace("\"Send alerts\"", "\"Send frost alerts\"")).cli("fix --unsafe").exits(0);
    let tasks = project.read_json(TASKS)["master"]["tasks"].take();
    assert_eq!(
        (each(&tasks, "status"), text(&tasks[2]["title"])),
        (vec!["done", "done", "pending"], "Send frost alerts")
    );
    assert_eq!(project.codes(), NONE);
}

#[test]
fn changes_that_together_make_a_fault_conflict_and_the_rest_merges() {
    let depends = |from: usize, on: u32| changed(2, |tasks| tasks[from]["dependencies"] = json!([on]));
    let without_third = changed(3, |tasks| drop(tasks.pop()));
    for (ours, mut theirs) in
        [(depends(1, 3), depends(2, 2)), (without_third.clone(), depends(1, 3)), (depends(1, 3), without_third)]
    {
        theirs["master"]["tasks"][0]["priority"] = "high".into();
        let (project, run) = drive_lists([&list(), &ours, &theirs]);
        run.exits(1).complains("task '2', field 'dependencies': together the changes make a fault");
        let marked = project.read("ours");
        assert!(marked.split("<<<<<<<").next().unwrap().contains("\"high\""), "{marked}");
    }
}

#[test]
fn a_move_to_tags_by_their_side_is_kept() {
    let flat = |list: Value| list["master"].clone();
    let (project, run) = drive_lists([&flat(list()), &flat(finished(2, &[0])), &finished(3, &[1])]);
    run.is_silent();
    assert_eq!(project.read("ours"), pretty(&finished(3, &[0, 1])));
}

#[test]
fn an_empty_base_has_no_entries_and_our_encoding_stays() {
    let [ours, theirs, both] = [&[1][..], &[2], &[1, 2]]
        .map(|ids| pretty(&json!({"tasks": ids.iter().map(|&id| task(id, &format!("Step {id}"))).collect::<Value>()})));
    let encodings: [fn(&str) -> Vec<u8>; 2] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for encoded in encodings {
        let (project, run) = drive(TASKS, [b"", &encoded(&ours), theirs.as_bytes()]);
        run.is_silent();
        assert_eq!(std::fs::read(project.path("ours")).unwrap(), encoded(&both));
    }
}

#[test]
fn what_cannot_be_merged_by_entry_is_merged_by_line_and_says_why() {
    let (project, run) = drive("notes.txt", [b"a\nb\nc\n", b"A\nb\nc\n", b"a\nb\nC\n"]);
    run.exits(0).complains("no kind that has entries");
    assert_eq!(project.read("ours"), "A\nb\nC\n");

    let (project, run) = drive(TASKS, [b"{}\n", b"{\"a\": 1}\n", b"{\"b\": \n"]);
    run.exits(1).complains("their side does not parse");
    assert_eq!(project.read("ours"), "<<<<<<< ours\n{\"a\": 1}\n=======\n{\"b\": \n>>>>>>> theirs\n");

    // Git refuses a file with a NUL in it.
    let (project, run) = drive(TASKS, [b"{}\n", b"{\"a\": 1}", b"\0\0"]);
    run.exits(1).complains("both sides are kept whole");
    assert_eq!(project.read("ours"), "<<<<<<< ours\n{\"a\": 1}\n=======\n\0\0\n>>>>>>> theirs\n");
}

#[test]
fn misuse_leaves_our_side_untouched() {
    let project = Project::new();
    project.write("base", "{}").write("ours", "{ }");
    project.cli(&format!("merge base ours theirs --path {TASKS}")).exits(2).complains("theirs cannot be read");
    project.cli("merge base ours base").exits(2).complains("--path");
    assert_eq!(project.read("ours"), "{ }");
}

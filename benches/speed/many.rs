//! Work that once took time in the square of its size, or memory without bound. Each is done at two sizes.

use std::time::Duration;

use serde_json::{Value, json};

use crate::common::{PLAN, Project, RESULT, TASK, fixture, fixture_with, pretty};
use crate::documents::TASKS;
use crate::editor::Editor;
use crate::{header, megabytes, milliseconds, start_editor};

/// Lays out a project of a size, and times one run in it.
type Work = fn(&Project, usize) -> f64;

const WORKS: [(&str, usize, Work); 6] = [
    ("`check` of broken files in one folder", 400, broken_files),
    ("`fix` of files in one folder", 400, files_to_fix),
    ("`check` of Task Master tags that each lost a task", 2_000, tags),
    ("`check` of changed files against as many scope globs", 1_000, scope_globs),
    ("`checkpoint` with new decisions and as many logged", 1_500, decision_log),
    ("the server, when folders are removed", 400, removed_folders),
];

pub fn run() {
    header(&["work", "count", "ms", "ms at ten times the count"]);
    for (name, count, work) in WORKS {
        let [small, large] = [count, count * 10].map(|count| work(&Project::new(), count));
        println!("| {name} | {count} | {small:.0} | {large:.0} |");
    }
    let [early, late] = memory_after_deleted_files();
    println!(
        "\nThe server holds {early:.0} MB after 30 files of 1 MB were made and deleted, and {late:.0} MB after 60."
    );
}

/// One run, whose output must have `answer`.
fn timed(project: &Project, arguments: &[&str], answer: &str) -> f64 {
    milliseconds(|| {
        let run = project.run(arguments);
        assert!(run.stdout.contains(answer), "no {answer:?} in {:.500} {}", run.stdout, run.stderr);
    })
}

fn broken_files(project: &Project, count: usize) -> f64 {
    (0..count)
        .for_each(|number| _ = project.write(&format!("docs/agent-results/{number}.json"), r#"{"task_id": "t",}"#));
    timed(project, &["check", "--output", "concise"], &format!("Checked {count} files"))
}

fn files_to_fix(project: &Project, count: usize) -> f64 {
    let task = pretty(&fixture_with("task-implement", &[("/mode", json!("implement"))]));
    (0..count).for_each(|number| _ = project.write(&format!("docs/agent-tasks/{number}.json"), &task));
    timed(project, &["fix"], &format!("Checked {count} files: 0 errors"))
}

fn tags(project: &Project, count: usize) -> f64 {
    let list = |tasks: usize| {
        let task = |tag: usize, id: usize| json!({"id": id, "title": format!("{tag}-{id}"), "description": "", "status": "pending"});
        let tag = |tag: usize| {
            (format!("tag-{tag}"), json!({"tasks": (1..=tasks).map(|id| task(tag, id)).collect::<Value>()}))
        };
        (0..count).map(tag).collect::<Value>()
    };
    project.write_json(TASKS, &list(2)).commit();
    timed(project.write_json(TASKS, &list(1)), &["check", "--output", "concise"], "entries-lost")
}

fn scope_globs(project: &Project, count: usize) -> f64 {
    let globs: Value =
        (0..count).map(|number| format!("src/{number}/**")).chain([RESULT.into(), TASK.into()]).collect();
    let task =
        fixture_with("task-implement", &[("/allowed_changes", globs.clone()), ("/completion_commit_contract", globs)]);
    let changed: Value = (0..=count).map(|number| format!("src/{number}/a.rs")).collect();
    project.write_json(TASK, &task).write_json(RESULT, &fixture_with("result-v2", &[("/changed_files", changed)]));
    timed(project, &["check", "--output", "concise"], "0 errors, 1 warning.")
}

fn decision_log(project: &Project, count: usize) -> f64 {
    let decision = |number: usize| {
        let mut decision = fixture("framework-state")["decisions"][0].take();
        decision["id"] = format!("D{number:06}").into();
        decision
    };
    project
        .write_json(PLAN, &fixture_with("framework-state", &[("/decisions", (0..2 * count).map(decision).collect())]));
    let log: String = (0..count).map(|number| format!("D{number:06} Database: SQLite\n")).collect();
    timed(project.write(".framework-blueprints/history/decisions.log", log), &["checkpoint"], "decisions.log")
}

/// Waits until so many files have findings.
fn until_faulty(editor: &mut Editor, count: usize) {
    let is_faulty = |pushed: &&Value| pushed["diagnostics"].as_array().is_some_and(|found| !found.is_empty());
    editor.until(|editor| editor.published.values().filter(is_faulty).count() == count);
}

fn removed_folders(project: &Project, count: usize) -> f64 {
    (0..count).for_each(|number| _ = project.write(&format!("apps/{number}/feature_list.json"), "[7]"));
    let mut editor = start_editor(project, false);
    until_faulty(&mut editor, count);
    let before = processor_milliseconds(&editor);
    std::fs::remove_dir_all(project.path("apps")).expect("the folder is ours");
    when_idle(&editor) - before
}

/// The server's own time. The client's wait would be most of the clock's.
fn processor_milliseconds(editor: &Editor) -> f64 {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", editor.process.id())).unwrap_or_default();
    stat.split(' ').skip(13).take(2).filter_map(|ticks| ticks.parse::<f64>().ok()).sum::<f64>() * 10.0
}

/// Waits until the server has nothing to do, and gives its time so far.
fn when_idle(editor: &Editor) -> f64 {
    loop {
        let before = processor_milliseconds(editor);
        std::thread::sleep(Duration::from_millis(200));
        if processor_milliseconds(editor) == before {
            return before;
        }
    }
}

fn memory_after_deleted_files() -> [f64; 2] {
    let project = Project::new();
    let editor = start_editor(&project, false);
    let feature =
        |number: usize| json!({"id": number, "description": format!("Feature {number}. ").repeat(4), "passes": false});
    let text = pretty(&(0..8_000).map(feature).collect());
    [0..30, 30..60].map(|numbers| {
        for number in numbers {
            project.write(&format!("{number}/feature_list.json"), &text);
            when_idle(&editor);
            std::fs::remove_dir_all(project.path(&number.to_string())).expect("the folder is ours");
        }
        when_idle(&editor);
        megabytes(&editor, "VmRSS:")
    })
}

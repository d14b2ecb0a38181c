//! The merge driver beside `git merge-file`, on a task list that both sides changed throughout.

use serde_json::{Value, json};

use crate::common::{BINARY, Project, pretty};
use crate::documents::{TASKS, entries, task};
use crate::{header, median, milliseconds};

const RUNS: usize = 11;
/// Each side changes one task in so many.
const EVERY: usize = 100;

fn list(tasks: &[Value]) -> String {
    let done = tasks.iter().filter(|task| task["status"] == "done").count();
    pretty(&json!({"master": {"tasks": tasks, "metadata": {"taskCount": tasks.len(), "completedCount": done}}}))
}

fn changed(tasks: &[Value], first: usize, field: &str, value: &str) -> Vec<Value> {
    let mut tasks = tasks.to_vec();
    tasks.iter_mut().skip(first).step_by(EVERY).for_each(|task| task[field] = value.into());
    tasks
}

pub fn run() {
    header(&["task list", "`stateward merge`, ms", "`git merge-file`, ms", "ratio (goal: at most 5)"]);
    for bytes in [1_000_000, 10_000_000] {
        let base = entries(task, bytes, 272);
        let ours = changed(&base, 0, "status", "review");
        let theirs = changed(&base, EVERY / 2, "title", "Retry twice");
        let (our_text, expected) = (list(&ours), list(&changed(&ours, EVERY / 2, "title", "Retry twice")));
        let project = Project::new();
        project.write("base", list(&base)).write("theirs", list(&theirs));
        let time = |program: &str, arguments: &[&str]| {
            project.write("ours", &our_text);
            let mut command = project.program(program);
            let time = milliseconds(|| assert!(command.args(arguments).status().expect("it starts").success()));
            assert!(project.read("ours") == expected, "{program} merged to something else");
            time
        };
        // They take turns, so that a busy moment slows both.
        let both = |_| {
            let by_entry = time(BINARY, &["merge", "base", "ours", "theirs", "--path", TASKS]);
            (by_entry, time("git", &["merge-file", "ours", "base", "theirs"]))
        };
        let (by_entry, by_line): (Vec<f64>, Vec<f64>) = (0..RUNS).map(both).unzip();
        let (by_entry, by_line, size) = (median(by_entry), median(by_line), our_text.len() as f64 / 1e6);
        println!("| {size:.1} MB | {by_entry:.1} | {by_line:.1} | {:.1} |", by_entry / by_line);
    }
}

//! Keystrokes in the dialects other than JSON, and a project with a file for each task.

use std::process::Command;

use crate::common::Project;
use crate::keystroke::typed;
use crate::{header, median, milliseconds, start_editor};

const ROUNDS: usize = 15;

struct Shape {
    syntax: &'static str,
    path: &'static str,
    entries: &'static str,
    head: &'static str,
    entry: fn(usize) -> String,
}

const TITLE: &str = "Move the retry loop into the upload module";

const SHAPES: [Shape; 3] = [
    Shape {
        syntax: "jsonl",
        path: "jobs.jsonl",
        entries: "$[*]",
        head: "",
        entry: |number| format!("{{\"id\":\"T{number:06}\",\"title\":\"{TITLE}\",\"state\":\"open\"}}\n"),
    },
    Shape {
        syntax: "yaml",
        path: "jobs.yaml",
        entries: "$.jobs[*]",
        head: "jobs:\n",
        entry: |number| format!("  - id: T{number:06}\n    title: {TITLE}\n    state: open\n"),
    },
    Shape {
        syntax: "checklist",
        path: "jobs.md",
        entries: "$[*]",
        head: "# Jobs\n\n",
        entry: |number| format!("- [ ] T{number:06} {TITLE}\n"),
    },
];

pub fn run() {
    header(&["syntax", "KB", "open", "edit", "append"]);
    for shape in SHAPES {
        for kilobytes in [10, 1_000, 10_000] {
            let [open, edit, append] = measure(&shape, kilobytes * 1_000);
            println!("| {} | {kilobytes} | {open:.2} | {edit:.2} | {append:.2} |", shape.syntax);
        }
    }
}

/// The file is committed and has declared entries, so the rules about ids and losses run too.
fn measure(&Shape { syntax, path, entries, head, entry }: &Shape, bytes: usize) -> [f64; 3] {
    let count = bytes / entry(0).len();
    let text: String = std::iter::once(head.into()).chain((0..count).map(entry)).collect();
    let format = format!("[[format]]\nkind = 'jobs'\nfiles = ['{path}']\nsyntax = '{syntax}'\n");
    let project = Project::new();
    project.write("stateward.toml", format!("{format}[[format.entries]]\nnoun = 'job'\nat = '{entries}'\nid = 'id'\n"));
    project.write(path, &text).commit();
    let mut editor = start_editor(&project, true);
    let open = milliseconds(|| {
        editor.open(path, &text);
        assert!(editor.pull(path).is_empty());
    });
    let titles: Vec<usize> = text.match_indices(TITLE).map(|(at, _)| at).collect();
    let places = (1..=ROUNDS).map(|round| titles[round * 7919 % count]);
    let edit = median(places.map(|at| typed(&mut editor, path, at..at + 4, "Lift", <[_]>::is_empty)));
    let mut end = text.len();
    let append = median((count..count + ROUNDS).map(entry).map(|entry| {
        end += entry.len();
        typed(&mut editor, path, end - entry.len()..end - entry.len(), &entry, <[_]>::is_empty)
    }));
    // The rules were awake: an id that is taken is found.
    typed(&mut editor, path, end..end, &entry(0), |found| found.iter().any(|found| found["code"] == "duplicate-id"));
    [open, edit, append]
}

fn task_file(number: usize) -> (String, String) {
    let dependencies = if number > 1 { format!("\n  - TASK-{}", number / 2) } else { " []".into() };
    let text = format!(
        "---\nid: TASK-{number}\ntitle: Retry {number}\nstatus: To Do\nassignee: []\ncreated_date: '2026-03-04 08:00'\n\
         labels: [upload]\ndependencies:{dependencies}\n---\n\n## Description\n\n{}\n",
        format!("{TITLE}. ").repeat(12)
    );
    (format!("backlog/tasks/task-{number} - Retry-{number}.md"), text)
}

/// Beside Backlog.md's own listing, if `BACKLOG` names its program.
pub fn task_files() {
    header(&["task files", "`check`, ms", "`backlog task list --plain`, ms", "a keystroke, ms"]);
    for count in [200, 2_000] {
        let project = Project::new();
        project.write(
            "backlog/config.yml",
            "project_name: Upload\nremote_operations: false\ncheck_active_branches: false\n",
        );
        (1..=count).map(task_file).for_each(|(path, text)| _ = project.write(&path, text));
        project.commit();
        let check = || {
            let run = project.run(&["check"]);
            assert!(run.stdout.contains(&format!("Checked {} files: 0 errors, 0 warnings", count + 1)), "{run:?}");
        };
        let list = |mut peer: Command| {
            let output = peer.args(["task", "list", "--plain"]).output().expect("the peer starts");
            assert!(String::from_utf8_lossy(&output.stdout).contains(&format!("Retry {count}")), "{output:?}");
        };
        let peer = || std::env::var_os("BACKLOG").map_or(f64::NAN, |peer| milliseconds(|| list(project.program(peer))));
        let (ours, theirs): (Vec<f64>, Vec<f64>) = (0..7).map(|_| (milliseconds(check), peer())).unzip();

        let (mut editor, (path, text)) = (start_editor(&project, true), task_file(count / 2));
        editor.open(&path, &text);
        let at = text.rfind("TASK-").expect("a dependency");
        let keystroke = median((0..ROUNDS).flat_map(|_| {
            let made = typed(&mut editor, &path, at..at + 1, "M", |found| !found.is_empty());
            [made, typed(&mut editor, &path, at..at + 1, "T", <[_]>::is_empty)]
        }));
        println!("| {count} | {:.0} | {:.0} | {keystroke:.2} |", median(ours), median(theirs));
    }
}

//! From an edit to its diagnostics, and from a request to its answer, in files of 1 MB and 10 MB.

use std::ops::Range;

use serde_json::{Value, json};

use crate::common::Project;
use crate::documents::{HISTORY, PLAIN, TASKS, entries, history, message, plain_values, task};
use crate::editor::Editor;
use crate::{header, median, milliseconds, start_editor};

const PLACES: usize = 15;

struct Shape {
    name: &'static str,
    path: &'static str,
    entry: fn(usize) -> Value,
    text: fn(usize) -> String,
}

const SHAPES: [Shape; 5] = [
    Shape { name: "history", path: HISTORY, entry: message, text: history },
    Shape {
        name: "history on one line",
        path: HISTORY,
        entry: message,
        text: |bytes| json!({"messages": entries(message, bytes, 195)}).to_string(),
    },
    Shape {
        name: "`conversation.messages`",
        path: HISTORY,
        entry: message,
        text: |bytes| {
            format!("{:#}", json!({"messages": [], "conversation": {"messages": entries(message, bytes, 290)}}))
        },
    },
    Shape {
        name: "task list with dependencies",
        path: TASKS,
        entry: task,
        text: |bytes| format!("{:#}", json!({"master": {"tasks": entries(task, bytes, 280)}})),
    },
    Shape {
        name: "history with 10,000 findings",
        path: HISTORY,
        entry: message,
        text: |bytes| {
            let faults = (0..10_000).map(|number| json!({"id": format!("bad-{number}"), "role": 7}));
            format!(
                "{:#}",
                json!({"messages": entries(message, bytes - 550_000, 270).into_iter().chain(faults).collect::<Value>()})
            )
        },
    },
];

pub fn run() {
    header(&["file", "MB", "open", "edit", "stray quote", "open bracket", "append", "delete", "completion", "actions"]);
    for shape in SHAPES {
        for megabytes in [1, 10] {
            let figures: Vec<String> =
                measure(&shape, megabytes * 1_000_000).iter().map(|time| format!("{time:.2}")).collect();
            println!("| {} | {megabytes} | {} |", shape.name, figures.join(" | "));
        }
    }
}

/// The file is committed, so the rules about its previous version run too.
fn measure(shape: &Shape, bytes: usize) -> [f64; 8] {
    let (project, text, path) = (Project::agentful(), (shape.text)(bytes), shape.path);
    project.write(path, &text).commit();
    let (mut editor, mut at_first) = (start_editor(&project, true), Vec::new());
    let open = milliseconds(|| {
        editor.open(path, &text);
        at_first = editor.pull(path);
    });
    let values = plain_values(&text);
    let places: Vec<usize> = (1..=PLACES).map(|number| values[number * 7919 % values.len()]).collect();
    let mut mistyped = |fault: &str| {
        median(places.iter().flat_map(|&at| {
            let made = typed(&mut editor, path, at..at + PLAIN.len(), fault, |found| found != at_first);
            [made, typed(&mut editor, path, at..at + fault.len(), PLAIN, |found| found == at_first)]
        }))
    };
    let [edit, quote, bracket] = ["123456", "\"done ", "[\"done\""].map(&mut mistyped);

    let end = text[..text.rfind(']').unwrap_or(0)].trim_end().len();
    let rounds = (0..PLACES).map(|round| {
        let entry =
            format!(",{}", (shape.entry)(values.len() + 1).to_string().replace("Step", &format!("Try {round}")));
        let entry = entry.replacen(&(values.len() + 1).to_string(), &(values.len() + 1 + round).to_string(), 1);
        let is_clean = |found: &[Value]| found.len() == at_first.len();
        (
            typed(&mut editor, path, end..end, &entry, is_clean),
            typed(&mut editor, path, end..end + entry.len(), "", is_clean),
        )
    });
    let (appends, deletes): (Vec<f64>, Vec<f64>) = rounds.unzip();

    let requests = places.iter().map(|&at| {
        editor.edit(path, at + PLAIN.len()..at + PLAIN.len(), ",");
        let position = editor.position(path, at + PLAIN.len() + 1);
        let completion = milliseconds(|| {
            assert!(editor.about("completion", path, json!({"position": position}))["items"].is_array())
        });
        let fault = editor.pull(path).into_iter().find(|found| found["code"] == "syntax").expect("a doubled comma");
        let actions = milliseconds(|| assert!(!editor.actions(path, &fault).is_empty()));
        editor.edit(path, at + PLAIN.len()..at + PLAIN.len() + 1, "");
        (completion, actions)
    });
    let (completions, actions): (Vec<f64>, Vec<f64>) = requests.unzip();
    [open, edit, quote, bracket, median(appends), median(deletes), median(completions), median(actions)]
}

/// From an edit to its diagnostics.
pub fn typed(
    editor: &mut Editor,
    path: &str,
    span: Range<usize>,
    new: &str,
    is_right: impl Fn(&[Value]) -> bool,
) -> f64 {
    let mut found = Vec::new();
    let time = milliseconds(|| {
        editor.edit(path, span, new);
        found = editor.pull(path);
    });
    assert!(is_right(&found), "after typing {new}: {:?}", found.first());
    time
}

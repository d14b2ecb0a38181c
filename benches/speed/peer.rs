//! The same work in our server and in vscode-json-language-server, which `JSON_SERVER` names.

use std::process::Command;

use serde_json::{Value, json};

use crate::common::Project;
use crate::documents::{HISTORY, PLAIN, history, plain_values};
use crate::editor::{Editor, usual_capabilities};
use crate::keystroke::typed;
use crate::{header, median, megabytes, milliseconds};

const ROUNDS: usize = 5;
const PLACES: usize = 5;
const FIGURES: [&str; 5] = ["start, ms", "open, ms", "edit, ms", "stray quote, ms", "peak memory, MB"];

pub fn run() {
    let Some(peer) = std::env::var_os("JSON_SERVER") else {
        return println!("Skipped: set JSON_SERVER to the path of vscode-json-language-server.");
    };
    let project = Project::new();
    let schema: Value = serde_json::from_str(&project.run(&["schema", "agentful-conversation-history"]).stdout)
        .expect("the schema is JSON");
    let settings = json!({"json": {"validate": {"enable": true}, "schemas": [{"fileMatch": ["*"], "schema": schema}]}});
    header(&["file", "figure", "stateward", "peer", "times better"]);
    for (size, bytes) in [("10 KB", 10_000), ("1 MB", 1_000_000), ("10 MB", 10_000_000)] {
        let text = history(bytes);
        // The two take turns, so that a busy moment of the machine's falls on both.
        let rounds = [(); ROUNDS].map(|()| {
            let mut theirs = Command::new(&peer);
            theirs.arg("--stdio");
            [project.command(&["server"]), theirs].map(|server| measure(server, &project, &settings, &text))
        });
        for (index, figure) in FIGURES.into_iter().enumerate() {
            let [ours, theirs] = [0, 1].map(|side| median(rounds.iter().map(|round| round[side][index])));
            println!("| {size} | {figure} | {ours:.2} | {theirs:.2} | {:.1} |", theirs / ours);
        }
    }
}

/// Diagnostics are pulled, so that the peer's delay before it pushes them does not count.
fn measure(server: Command, project: &Project, settings: &Value, text: &str) -> [f64; 5] {
    let (mut capabilities, mut editor) = (usual_capabilities(), None);
    capabilities["textDocument"]["diagnostic"] = json!({});
    let start = milliseconds(|| editor = Some(Editor::start(server, &project.root, capabilities)));
    let mut editor = editor.expect("the server has started");
    editor.notify("workspace/didChangeConfiguration", json!({"settings": settings}));
    let open = milliseconds(|| {
        editor.open(HISTORY, text);
        assert_eq!(editor.pull(HISTORY).first(), None);
    });
    let values = plain_values(text);
    let [edit, quote] = ["123456", "\"done "].map(|fault| {
        median((1..=PLACES).map(|number| values[number * 7919 % values.len()]).flat_map(|at| {
            let made = typed(&mut editor, HISTORY, at..at + PLAIN.len(), fault, |found| !found.is_empty());
            [made, typed(&mut editor, HISTORY, at..at + fault.len(), PLAIN, <[Value]>::is_empty)]
        }))
    });
    [start, open, edit, quote, megabytes(&editor, "VmHWM:")]
}

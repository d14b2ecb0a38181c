//! Bursts, a large file beside a small one, and memory over a long session.

use crate::common::{Project, TASK, fixture, pretty};
use crate::documents::{HISTORY, PLAIN, history, plain_values};
use crate::editor::Editor;
use crate::{header, median, megabytes, milliseconds, start_editor};

pub fn run() {
    header(&["what", "result"]);
    burst();
    neighbours();
    edits();
    reopenings();
}

fn burst() {
    let (project, text) = (Project::new(), history(10_000_000));
    let (mut editor, places) = (start_editor(&project, false), plain_values(&text));
    editor.open(HISTORY, &text);
    editor.diagnostics(HISTORY);
    let sending = milliseconds(|| {
        for at in (0..5_000).map(|round| (places[round / 2 * 7919 % places.len()], round)) {
            editor.edit(
                HISTORY,
                at.0..at.0 + PLAIN.len(),
                if at.1 % 2 == 0 || at.1 == 4_999 { "123456" } else { PLAIN },
            );
        }
    });
    let backlog = milliseconds(|| assert_eq!(editor.diagnostics(HISTORY).len(), 1));
    println!(
        "| 5,000 edits all over a 10 MB file, sent in {sending:.0} ms | the last one's diagnostics come {backlog:.1} ms later |"
    );
}

/// The large file is on disk and changes there, so that it is being checked while nothing else fills the pipe.
fn neighbours() {
    let (project, text) = (Project::new(), history(100_000_000));
    project.write(HISTORY, "{\"messages\": []}");
    let mut editor = start_editor(&project, false);
    editor.open(TASK, &pretty(&fixture("task-implement")));
    let keystroke = |editor: &mut Editor| {
        milliseconds(|| {
            editor.replace(TASK, "main", "main");
            assert!(editor.diagnostics(TASK).is_empty());
        })
    };
    let alone = median((0..500).map(|_| keystroke(&mut editor)));
    project.write(HISTORY, text.replacen(PLAIN, "7", 1));
    let mut beside = Vec::new();
    while editor
        .published
        .get(&project.path(HISTORY))
        .is_none_or(|pushed| pushed["diagnostics"][0]["code"] != "wrong-type")
    {
        beside.push(keystroke(&mut editor));
    }
    let slowest = beside.iter().copied().fold(0.0, f64::max);
    let figures = format!("{:.2} ms, and {slowest:.1} ms at worst; {alone:.2} ms alone", median(beside));
    println!("| an edit in a small file while a 100 MB one is checked | {figures} |");
}

fn edits() {
    let (project, text) = (Project::new(), history(1_000_000));
    let (mut editor, places) = (start_editor(&project, false), plain_values(&text));
    editor.open(HISTORY, &text);
    let levels = [10_000, 40_000, 50_000].map(|edits| {
        for at in (0..edits / 2).map(|round| places[round * 7919 % places.len()]) {
            for (new, findings) in [("\"done ", 1), (PLAIN, 0)] {
                editor.edit(HISTORY, at..at + PLAIN.len(), new);
                assert_eq!(editor.diagnostics(HISTORY).len(), findings);
            }
        }
        format!("{:.1}", megabytes(&editor, "VmRSS:"))
    });
    println!("| memory after 10,000, 50,000 and 100,000 edits in a 1 MB file | {} MB |", levels.join(", "));
}

fn reopenings() {
    let (project, text) = (Project::new(), history(1_000_000));
    let (mut editor, mut numbers) = (start_editor(&project, false), 0..);
    let levels = [100, 400, 500].map(|files| {
        for name in numbers.by_ref().take(files).map(|number| format!("app-{number}/{HISTORY}")) {
            editor.open(&name, &text);
            assert!(editor.diagnostics(&name).is_empty());
            editor.close(&name);
        }
        format!("{:.1}", megabytes(&editor, "VmRSS:"))
    });
    println!("| memory after 100, 500 and 1,000 opens and closes of 1 MB files | {} MB |", levels.join(", "));
}

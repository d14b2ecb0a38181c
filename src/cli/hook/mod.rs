//! `stateward hook`: a coding agent's hook. It reads one event, and changes no file.
//!
//! Exit 2 hands standard error to the model and stops a write that is still to come, so our own
//! failures exit 1.

mod guard;
mod notes;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde_json::json;

use super::selection::standard_input;
use super::terminal::{absolute, complain, say};
use crate::finding::Severity;
use crate::host::{Disk, changed_around};
use crate::syntax::{Document, Place};
use crate::workspace::Workspace;
use notes::Notes;

const EXPECTED: &str = "expected one JSON object on standard input, with 'hook_event_name', 'cwd' and 'tool_input'";

struct Event<'a> {
    name: &'a str,
    folder: PathBuf,
    file: Option<PathBuf>,
    content: Option<&'a str>,
    /// Whether the agent is already carrying on because a hook refused to let it stop.
    was_held_back: bool,
}

impl<'a> Event<'a> {
    fn read(root: Place<'a>) -> Option<Self> {
        let folder = absolute(Path::new(root.text("cwd").filter(|folder| !folder.is_empty()).unwrap_or(".")));
        let input = |field: &str| root.get("tool_input")?.text(field);
        Some(Self {
            name: root.text("hook_event_name")?,
            file: input("file_path").filter(|path| !path.is_empty()).map(|path| absolute(&folder.join(path))),
            content: input("content"),
            was_held_back: root.get("stop_hook_active").and_then(Place::as_bool) == Some(true),
            folder,
        })
    }
}

pub fn run() -> ExitCode {
    // Our parser takes the half of an emoji that an agent leaves when it cuts a tool's output short.
    let input = standard_input(crate::syntax::JSON);
    let Some(event) = input.document().and_then(Document::sound_root).and_then(Event::read) else {
        complain(&format!("error: {EXPECTED}"));
        return ExitCode::FAILURE;
    };
    let disk = Disk::default();
    let mut notes = Notes::new(&event.folder, &disk);
    match (event.name, &event.file, event.content) {
        ("PreToolUse" | "BeforeTool", Some(path), Some(content)) => {
            guard::check(path, content, &disk, &mut notes);
            if notes.worst().is_some() {
                return block(&notes.of_blocked_write());
            }
        }
        ("PostToolUse" | "AfterTool", file, _) => {
            match file {
                Some(path) => check_file(path, &disk, &mut notes),
                None => check_changed(&event.folder, &disk, &mut notes),
            }
            match notes.worst() {
                Some(Severity::Error) => return block(&notes.of_files_on_disk()),
                Some(Severity::Warning) => {
                    let context = json!({"hookEventName": event.name, "additionalContext": notes.of_files_on_disk()});
                    say(&json!({"hookSpecificOutput": context}).to_string());
                    return ExitCode::SUCCESS;
                }
                Some(Severity::Info) | None => {}
            }
        }
        ("Stop" | "SubagentStop" | "AfterAgent", ..) if !event.was_held_back => {
            check_changed(&event.folder, &disk, &mut notes);
            if notes.worst() == Some(Severity::Error) {
                return block(&notes.of_files_on_disk());
            }
        }
        _ => {}
    }
    notes.of_configuration().map_or(ExitCode::SUCCESS, |mistakes| {
        complain(&mistakes);
        ExitCode::FAILURE
    })
}

fn block(text: &str) -> ExitCode {
    complain(text);
    ExitCode::from(2)
}

fn check_file(path: &Path, disk: &Disk, notes: &mut Notes) {
    let config = disk.config(&path.with_file_name(""));
    let subject = config
        .identify(path)
        .filter(|subject| disk.exists(path) && subject.is_ours(disk.file(path, subject.format.dialect()).decoded()));
    // A mistake in the configuration is worth telling only where it can matter.
    if subject.is_some() || config.sources.iter().any(|source| source == path) {
        notes.add_configuration(&config);
    }
    subject.into_iter().for_each(|subject| notes.check(subject));
}

fn check_changed(folder: &Path, disk: &Disk, notes: &mut Notes) {
    let found = changed_around(folder, disk);
    found.configs.iter().for_each(|config| notes.add_configuration(config));
    found.subjects.into_values().for_each(|subject| notes.check(subject));
}

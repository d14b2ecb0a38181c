//! `stateward hook`: a coding agent's hook. It reads one event, and changes nothing in the work tree.
//!
//! Exit 2 hands standard error to the model and stops a write that is still to come, so our own
//! failures exit 1.

mod edit;
mod event;
mod notes;
mod patch;

use std::process::ExitCode;

use serde_json::json;

use super::selection::standard_input;
use super::terminal::{complain, say};
use crate::finding::{Code, Finding, Severity};
use crate::host::{Disk, is_first_mention};
use crate::service::guard::{News, Watch, refusal};
use crate::syntax::{Document, JSON};
use event::{Agent, Event, Kind};
use notes::Notes;

const EXPECTED: &str = "expected one JSON object on standard input, with 'hook_event_name', 'cwd' and 'tool_input'";

/// What the agent is answered.
enum Reply {
    Silence,
    /// The model reads it, and a tool that has not run yet does not run.
    Block(String),
    /// The model reads it beside the tool's result.
    Context(String),
    /// The user reads it.
    Notice(String),
}

pub fn run() -> ExitCode {
    // Gemini takes the status of a panic for a verdict.
    std::panic::set_hook(Box::new(|panic| {
        complain(&format!("error: stateward's hook failed: {panic}"));
        std::process::exit(1);
    }));
    // Our parser takes the half of an emoji that an agent leaves when it cuts a tool's output short.
    let input = standard_input(JSON);
    let Some(event) = input.document().and_then(Document::sound_root).and_then(Event::read) else {
        complain(&format!("error: {EXPECTED}"));
        return ExitCode::FAILURE;
    };
    if matches!(event.kind, Kind::Other) {
        return ExitCode::SUCCESS;
    }
    let disk = Disk::default();
    let mut watch = Watch::open(event.session, &event.folder, &disk);
    let notes = Notes::new(&event.folder, watch.first_folder(), &disk);
    let reply = answer(&event, &mut watch, &notes, &disk);
    // Before a step nothing can be said without stopping it.
    let can_add = matches!(event.kind, Kind::Start { .. } | Kind::After) || matches!(reply, Reply::Block(_));
    let has_failed = matches!((&event.kind, &reply), (Kind::Stop { was_held_back: false }, Reply::Silence));
    let mistakes = if can_add || has_failed { notes.of_mistakes(&mut watch) } else { None };
    watch.save();
    let unguarded = if can_add { unguarded(&event, &watch, &disk) } else { Vec::new() };
    let reply = match (reply, &mistakes) {
        (Reply::Silence, Some(mistakes)) => {
            complain(&[&unguarded[..], std::slice::from_ref(mistakes)].concat().join("\n"));
            return ExitCode::FAILURE;
        }
        (Reply::Silence, None) if !unguarded.is_empty() => Reply::Context(String::new()),
        (reply, _) => reply,
    };
    let whole = |text: String| notes::finish(text, unguarded.into_iter().chain(mistakes), &event.kind);
    match reply {
        Reply::Silence => {}
        Reply::Block(text) => {
            complain(&whole(text));
            return ExitCode::from(2);
        }
        // Codex drops the context if there is any other key.
        Reply::Context(text) => {
            say(&json!({"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": whole(text)}})
                .to_string())
        }
        Reply::Notice(text) => say(&json!({"systemMessage": whole(text)}).to_string()),
    }
    ExitCode::SUCCESS
}

fn answer(event: &Event, watch: &mut Watch, notes: &Notes, disk: &Disk) -> Reply {
    let has = |news: &[News], test: fn(&Finding) -> bool| news.iter().flat_map(|news| &news.findings).any(test);
    match event.kind {
        Kind::Start { is_new_run } => {
            let news = watch.at_start(is_new_run);
            notes.of_start(&watch.subjects(), &news).map_or(Reply::Silence, Reply::Context)
        }
        Kind::Before => {
            let named = event.named(event.file(watch.files()).as_deref());
            watch.before_step(&named);
            // A first look may have found the file that a bare name stands for.
            let proposals = event.proposals(event.file(watch.files()).as_deref(), disk);
            let refused = proposals.iter().find_map(|proposal| Some((refusal(proposal, disk)?, proposal.is_whole)));
            refused.map_or(Reply::Silence, |(news, is_whole)| Reply::Block(notes.of_refusal(news, is_whole)))
        }
        Kind::After => {
            let named = event.named(event.file(watch.files()).as_deref());
            let news = watch.after_step(&named);
            let is_error =
                |finding: &Finding| finding.severity == Severity::Error && finding.code != Code::ENTRIES_LOST;
            // In the other agents exit 2 would take the place of the tool's result.
            if event.agent == Agent::Claude && has(&news, is_error) {
                Reply::Block(notes.of_news(&news, &watch.orphans))
            } else if has(&news, |finding| finding.severity != Severity::Info) || !watch.orphans.is_empty() {
                Reply::Context(notes.of_news(&news, &watch.orphans))
            } else {
                Reply::Silence
            }
        }
        Kind::Stop { was_held_back } => {
            let news = watch.at_stop(!was_held_back);
            if was_held_back {
                Reply::Silence
            } else if has(&news, |finding| finding.severity == Severity::Error) {
                Reply::Block(notes.of_news(&news, &watch.orphans))
            } else if has(&news, |finding| finding.code == Code::ENTRIES_LOST) || !watch.orphans.is_empty() {
                Reply::Notice(notes.of_news(&news, &watch.orphans))
            } else {
                Reply::Silence
            }
        }
        Kind::Other => Reply::Silence,
    }
}

/// What keeps the guard from doing all its work, each said once in a session that has files of ours.
fn unguarded(event: &Event, watch: &Watch, disk: &Disk) -> Vec<String> {
    let Some(session) = event.session.filter(|_| watch.files().next().is_some()) else { return Vec::new() };
    let store = watch.failure.iter().map(|error| ("store", format!("stateward could not keep a version: {error}.")));
    let git = disk
        .skipped()
        .into_iter()
        .filter(|skipped| skipped.is_git)
        .map(|skipped| ("git", format!("stateward {skipped}.")));
    store
        .chain(git)
        .filter(|(topic, _)| is_first_mention(&format!("{topic} {session} {}", event.folder.display())))
        .map(|(_, text)| text)
        .collect()
}

//! Plays an editor against the real server, on a small broken project in a scratch folder.

mod editor;

use std::error::Error;
use std::process::{Command, ExitCode};
use std::{env, fs};

use editor::{Editor, usual_capabilities};
use serde_json::Value;

const STATE: &str = ".agentful/state.json";
const DECISIONS: &str = ".agentful/decisions.json";
const MISSING: &str = ".agentful/conversation-history.json";

/// The state lacks a field, the decisions have a trailing comma, and the history is not there.
const PROJECT: [(&str, &str); 4] = [
    (STATE, "{\n  \"initialized\": \"2026-03-04T08:00:00Z\",\n  \"agents\": [\"reviewer\"]\n}\n"),
    (DECISIONS, "{\n  \"decisions\": [\n    {\"id\": \"decision-001\", \"question\": \"Which queue?\"},\n  ]\n}\n"),
    (".agentful/completion.json", r#"{"features": {}, "gates": {}, "overall_progress": 0}"#),
    (".agentful/conversation-state.json", r#"{"current_phase": "idle", "context_history": []}"#),
];

fn main() -> Result<ExitCode, Box<dyn Error>> {
    // `cargo run --example` does not build the program, so this one is also its own server.
    if env::args().nth(1).is_some_and(|argument| argument == "server") {
        return Ok(stateward::main());
    }
    let (scratch, kept_versions) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let root = dunce::canonicalize(&scratch)?;
    fs::create_dir(root.join(".agentful"))?;
    PROJECT.iter().try_for_each(|(name, text)| fs::write(root.join(name), text))?;
    let mut server = Command::new(env::current_exe()?);
    server.arg("server").env("STATEWARD_STATE_DIR", kept_versions.path());
    let mut editor = Editor::start(server, &root, usual_capabilities());

    editor.open_from_disk(STATE);
    println!("Opened {STATE}:\n\n{}", editor.text(STATE));
    show(STATE, &editor.diagnostics(STATE));
    show(DECISIONS, &editor.diagnostics(DECISIONS));

    apply(&mut editor, STATE, "add_field");
    println!("{}", editor.text(STATE));
    apply(&mut editor, STATE, "initialize");
    println!("{}", fs::read_to_string(root.join(MISSING))?);
    editor.open_from_disk(DECISIONS);
    apply(&mut editor, DECISIONS, "repair_syntax");
    println!("{}", editor.text(DECISIONS));

    for name in [STATE, DECISIONS] {
        editor.diagnostics_when(name, <[Value]>::is_empty);
        println!("{name} has no diagnostics left.");
    }
    Ok(ExitCode::SUCCESS)
}

fn show(name: &str, diagnostics: &[Value]) {
    for diagnostic in diagnostics {
        let [line, column] =
            ["line", "character"].map(|part| diagnostic["range"]["start"][part].as_u64().unwrap_or(0) + 1);
        let [code, message] = ["code", "message"].map(|field| diagnostic[field].as_str().unwrap_or_default());
        println!("{name}:{line}:{column}: {message} [{code}]");
    }
}

fn apply(editor: &mut Editor, name: &str, kind: &str) {
    let action = editor.action(name, kind);
    println!("\n{kind}: {}\n", action["title"].as_str().unwrap_or_default());
    editor.run(&action);
}

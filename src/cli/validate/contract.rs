//! Agent Workflow's validator.

use std::path::Path;

use super::{errors_after_warnings, subject};
use crate::cli::Outcome;
use crate::cli::report::place;
use crate::cli::terminal::{as_given, complain, say};
use crate::config::Subject;
use crate::engine;
use crate::formats::agent_workflow::stamped;
use crate::host::{Backup, Disk, Target, now};
use crate::text::printable;
use crate::workspace::{Content, File, Workspace};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Contract {
    Task,
    Result,
}

pub fn validate(contract: Contract, file: &Path, disk: &Disk) -> Outcome {
    let kind = match contract {
        Contract::Task => "task",
        Contract::Result => "result",
    };
    let (subject, name) = (subject(kind, file, disk)?, as_given(file));
    let is_valid = judge(&name, &subject, &disk.file(&subject.path), disk);
    if is_valid {
        say(&format!("VALID {} CONTRACT: {name}", kind.to_uppercase()));
    }
    Ok(is_valid)
}

pub fn stamp(file: &Path, disk: &Disk) -> Outcome {
    let (subject, name) = (subject("result", file, disk)?, as_given(file));
    let (target, now) = (Target::open(&subject), now());
    let Some(draft) = target.file.document().filter(|draft| draft.faults().is_empty()) else {
        judge(&name, &subject, &target.file, disk);
        return Ok(false);
    };
    // The stamp speaks for the workflow's own rules, so no configuration can waive one of them.
    let result = match stamped(draft, now) {
        Ok(result) => result,
        Err(messages) => {
            let mut findings = subject.format.errors(draft);
            for message in messages {
                let known = findings.iter().position(|finding| finding.message == message);
                let at = known.map_or(name.clone(), |index| place(&name, draft, findings.remove(index).span));
                complain(&format!("INVALID: {at}: {message}"));
            }
            return Ok(false);
        }
    };
    if !judge(&name, &subject, &File::Text(Content::from(result.clone())), disk) {
        return Ok(false);
    }
    if let Err(error) = target.write(&result.text().to_string(), Backup::IfBroken) {
        complain(&format!("INVALID: cannot stamp {name}: {}", printable(&error.to_string())));
        return Ok(false);
    }
    say(&format!("VALID RESULT CONTRACT: {name}\nSTAMPED RESULT VALIDATION: {now:.0}"));
    Ok(true)
}

/// Tells of every finding, and gives whether none is an error.
fn judge(name: &str, subject: &Subject, file: &File, disk: &Disk) -> bool {
    if matches!(file, File::Missing) {
        complain(&format!("INVALID: cannot read/parse {name}: it does not exist"));
        return false;
    }
    let document = file.shown();
    let errors = errors_after_warnings(name, &document, engine::check(subject, file, disk));
    for error in &errors {
        let lead = if error.is_about_text() { "cannot read/parse " } else { "" };
        complain(&format!("INVALID: {lead}{}: {}", place(name, &document, error.span), error.message));
    }
    errors.is_empty()
}

//! `stateward state`: agentful's state validator.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Subcommand};

use super::selection::{STANDARD_INPUT, standard_input};
use super::terminal::{as_given, complain, say, say_json, say_json_text, shown};
use super::{Outcome, Usage};
use crate::api::state::{self, Error, Options, StateFile};
use crate::syntax::json::Style;
use crate::syntax::{Document, JSON};
use crate::text::Position;
use crate::workspace::File;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// The folder that holds .agentful
    #[arg(long, global = true, default_value = ".", value_name = "DIR")]
    project: PathBuf,
}

#[derive(Subcommand)]
enum Command {
    /// Judge all of agentful's files, or one
    Validate {
        /// A file's name, such as completion.json
        #[arg(conflicts_with_all = ["include_optional", "verbose"])]
        name: Option<String>,
        /// Create, complete or repair what is invalid; reset only what cannot be read
        #[arg(long)]
        auto_recover: bool,
        /// Require the two optional files as well
        #[arg(long)]
        include_optional: bool,
        /// Also list the files that are valid or skipped
        #[arg(long)]
        verbose: bool,
        /// Report as JSON
        #[arg(long)]
        json: bool,
    },
    /// Print a valid file
    Get {
        /// One of agentful's files, such as completion.json, or 00-project-state.json
        name: String,
        /// Recover the file first, if it is invalid
        #[arg(long)]
        auto_recover: bool,
    },
    /// Print what a new file holds
    Defaults {
        /// One of agentful's files, such as completion.json
        name: String,
    },
    /// Set or remove top-level fields
    #[command(group = ArgGroup::new("change").args(["json", "remove"]).required(true).multiple(true))]
    Update {
        /// One of agentful's files, such as completion.json, or 00-project-state.json
        name: String,
        /// An object with the fields to set, or - to read it from standard input
        json: Option<String>,
        /// A field to remove; may be repeated
        #[arg(long, value_name = "FIELD")]
        remove: Vec<String>,
    },
    /// Print each file's description, required fields and defaults, as JSON
    Schemas,
}

pub fn run(Arguments { command, project }: &Arguments) -> Outcome {
    if !project.is_dir() {
        return Err(Usage(format!("--project takes a folder, and {} is none", as_given(project))));
    }
    let outcome = match *command {
        Command::Validate { name: Some(ref name), auto_recover, json, .. } => {
            validate(project, name, auto_recover, json)
        }
        Command::Validate { name: None, auto_recover, include_optional, verbose, json } => {
            let options = Options::default().auto_recover(auto_recover).include_optional(include_optional);
            let report = state::validate_all(project, options.verbose(verbose));
            if json {
                say_json(&report);
            } else {
                say(&report.to_string());
            }
            Ok(report.valid)
        }
        Command::Get { ref name, auto_recover } => get(project, name, auto_recover),
        Command::Defaults { ref name } => {
            state::defaults(name).inspect(say_json).map(|_| true).ok_or_else(|| Error::UnknownFile(name.clone()))
        }
        Command::Update { ref name, ref json, ref remove } => update(project, name, &fields(json.as_deref())?, remove),
        Command::Schemas => {
            say_json(&state::schemas());
            Ok(true)
        }
    };
    Ok(outcome.unwrap_or_else(|error| {
        complain(&format!("❌ {error}"));
        false
    }))
}

fn validate(project: &Path, name: &str, auto_recover: bool, as_json: bool) -> Result<bool, Error> {
    StateFile::named(project, name)?;
    let steps = if auto_recover { state::recover(project, name) } else { Ok(Vec::new()) };
    let mut validation = state::validate_file(project, name)?;
    match steps {
        Ok(steps) => {
            validation.recovered = !steps.is_empty();
            steps.iter().for_each(|step| complain(step));
        }
        Err(error) => complain(&format!("❌ {error}")),
    }
    match &validation.error {
        _ if as_json => say_json(&validation),
        Some(error) => say(&format!("❌ {name}: {error}")),
        None => say(&format!("✅ {name}: Valid")),
    }
    Ok(validation.valid)
}

fn get(project: &Path, name: &str, auto_recover: bool) -> Result<bool, Error> {
    let state = StateFile::named(project, name)?;
    if auto_recover {
        state.recover()?.iter().for_each(|step| complain(step));
    }
    // From the text and not from a value, so that every number keeps its digits.
    say_json_text(&Style::default().lay_out(&state.read()?.text().to_string(), Some("")));
    Ok(true)
}

/// The object that an update was given.
fn fields(json: Option<&str>) -> Result<Document, Usage> {
    let file = match json {
        Some(STANDARD_INPUT) => standard_input(JSON),
        _ => Document::json(json.unwrap_or("{}")).into(),
    };
    let expected = r#"expected a JSON object, such as '{"overall_progress": 75}'"#;
    let document = file.document().ok_or_else(|| Usage(format!("the update is not UTF-8 text; {expected}")))?;
    match document.faults().first() {
        Some(fault) => {
            let Position { line, column } = Position::for_people(document.text(), fault.span.start);
            Err(Usage(format!("{expected}. At {line}:{column} of the update: {}", fault.message())))
        }
        None if document.root().is_some_and(|root| root.is_object()) => Ok(document.clone()),
        None => Err(Usage(expected.into())),
    }
}

fn update(project: &Path, name: &str, fields: &Document, removed: &[String]) -> Result<bool, Error> {
    let state = StateFile::named(project, name)?;
    let updated = state.merge(fields, removed)?;
    updated.recovered.iter().for_each(|step| complain(step));
    say(&format!("✅ Updated {name}"));
    updated.backup.iter().for_each(|backup| complain(&format!("What it held is saved as {}", shown(backup))));
    state.warnings(&File::from(updated.document)).iter().for_each(|warning| complain(warning));
    Ok(true)
}

//! `stateward checkpoint`.

use std::path::PathBuf;

use super::terminal::{absolute, complain, say, shown};
use super::{Outcome, Usage};
use crate::api::state::StateFile;
use crate::host::{Disk, now};
use crate::service::command;
use crate::text::{printable, quoted};
use crate::workspace::Workspace;

#[derive(clap::Args)]
pub struct Arguments {
    /// Why, for the record. `manual` and `phase-transition` also name the backup
    reason: Option<String>,
    /// The project's folder, or one inside it
    #[arg(long, default_value = ".", value_name = "DIR")]
    project: PathBuf,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (disk, start) = (Disk::default(), absolute(&arguments.project));
    if !start.is_dir() {
        return Err(Usage(format!("--project takes a folder, and {} is none", shown(&start))));
    }
    let top = disk.repository(&start).map_or(start.clone(), |repository| repository.root);
    let projects = start.ancestors().take_while(|folder| folder.starts_with(&top));
    let Some(state) = projects.filter_map(StateFile::of_framework).find(|state| disk.exists(&state.subject.path))
    else {
        complain(&format!(
            "error: {} has no .framework-blueprints/00-project-state.json; `stateward init framework` creates one",
            quoted(&start.to_string_lossy())
        ));
        return Ok(false);
    };
    let name = shown(&state.subject.path);
    let outcome = command::run(&state.subject, "checkpoint", arguments.reason.as_deref(), &disk, now());
    match &outcome {
        Ok((_, written)) => {
            say(&format!("Took a checkpoint of {name}:"));
            written.iter().for_each(|path| say(&format!("  Wrote {}", shown(path))));
        }
        Err(error) => {
            complain(&format!("error: no checkpoint was recorded in {name}: {}", printable(&error.to_string())))
        }
    }
    Ok(outcome.is_ok())
}

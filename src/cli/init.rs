//! `stateward init`.

use std::path::PathBuf;

use super::report::refuse_mistakes;
use super::terminal::{absolute, complain, say, shown};
use super::{Outcome, Usage};
use crate::host::{Backup, Disk, Target};
use crate::service::init::{initial_files, templates};
use crate::text::printable;
use crate::workspace::File;

#[derive(clap::Args)]
pub struct Arguments {
    /// A workflow, or one kind of file. Without it, they are listed
    what: Option<String>,
    /// The project's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (disk, project) = (Disk::default(), absolute(&arguments.dir));
    refuse_mistakes(&disk.config(&project).problems)?;
    let Some(what) = &arguments.what else {
        let choices = templates(&disk.config(&project));
        let width = choices.iter().map(|(name, _)| name.chars().count()).max().unwrap_or_default();
        say("stateward init WHAT creates one of these:\n");
        for (name, description) in choices {
            let summary = description.split_inclusive(". ").next().unwrap_or_default();
            say(printable(&format!("  {name:width$}  {summary}")).trim_end());
        }
        return Ok(true);
    };
    let mut all_written = true;
    for (subject, text) in initial_files(what, &project, &disk).map_err(Usage)? {
        let (target, name) = (Target::open(&subject), shown(&subject.path));
        match matches!(target.file, File::Missing).then(|| target.write(&text, Backup::IfBroken)) {
            None => say(&format!("Kept {name}, which exists")),
            Some(Ok(_)) => say(&format!("Created {name}")),
            Some(Err(error)) => {
                complain(&format!("error: {name} was not created: {}", printable(&error.to_string())));
                all_written = false;
            }
        }
    }
    Ok(all_written)
}

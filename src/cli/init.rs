//! `stateward init`.

use std::path::PathBuf;

use super::report::refuse_mistakes;
use super::terminal::{absolute, complain, say, shown};
use super::{Outcome, Usage};
use crate::host::{Backup, Disk, Target};
use crate::service::init::initial_files;
use crate::text::printable;
use crate::workspace::File;

#[derive(clap::Args)]
pub struct Arguments {
    /// A workflow (agentful, framework, canon, agent-workflow) or a kind, such as task or result
    what: String,
    /// The project's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (disk, project) = (Disk::default(), absolute(&arguments.dir));
    refuse_mistakes(&disk.config(&project).problems)?;
    let mut all_written = true;
    for (subject, text) in initial_files(&arguments.what, &project, &disk).map_err(Usage)? {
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

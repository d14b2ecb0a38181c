//! `stateward merge`.

use std::path::PathBuf;

use super::terminal::{absolute, as_given, complain};
use super::{Outcome, Usage};
use crate::host::Disk;
use crate::service::merge::{Merged, merge_files};
use crate::text::count;

const MOST_LISTED: usize = 50;

#[derive(clap::Args)]
pub struct Arguments {
    /// The common ancestor; an empty file if there is none
    base: PathBuf,
    /// Our version, which the result is written over
    ours: PathBuf,
    /// Their version
    theirs: PathBuf,
    /// The file's path in the project, which gives its kind
    #[arg(long, allow_hyphen_values = true)]
    path: PathBuf,
}

pub fn run(Arguments { base, ours, theirs, path }: &Arguments) -> Outcome {
    let merged = merge_files(base, ours, theirs, &absolute(path), &Disk::default());
    let name = as_given(path);
    match merged.map_err(|error| Usage(error.to_string()))? {
        Merged::ByEntry(conflicts) if conflicts.is_empty() => Ok(true),
        Merged::ByEntry(conflicts) => {
            complain(&format!("stateward: {name} has {}:", count(conflicts.len(), "conflict", "conflicts")));
            conflicts.iter().take(MOST_LISTED).for_each(|conflict| complain(&format!("  {conflict}")));
            if conflicts.len() > MOST_LISTED {
                complain(&format!("  and {} more", conflicts.len() - MOST_LISTED));
            }
            complain("`stateward check` lists the ways to settle them.");
            Ok(false)
        }
        Merged::ByLine { reason, is_clean } => {
            complain(&format!("stateward: {name} is left to git's line merge, because {reason}."));
            Ok(is_clean)
        }
    }
}

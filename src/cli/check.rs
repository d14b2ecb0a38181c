//! `stateward check`.

use std::path::PathBuf;

use super::report::{Output, Report};
use super::selection::Selection;
use super::terminal::absolute;
use super::{Outcome, Usage};
use crate::host::Disk;
use crate::text::quoted;
use crate::workspace::Workspace;

#[derive(clap::Args)]
pub struct Arguments {
    /// Files, folders to search, or - for standard input
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Treat the files as this kind, whatever their names
    #[arg(long = "as", value_name = "KIND")]
    kind: Option<String>,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    pub(super) output: Output,
    /// Print the findings, and nothing else
    #[arg(short, long)]
    pub(super) quiet: bool,
    /// Fail on warnings too
    #[arg(long)]
    pub(super) strict: bool,
    /// Compare with this git revision instead of HEAD, to find lost entries
    #[arg(long, value_name = "REV")]
    since: Option<String>,
}

impl Arguments {
    pub(super) fn select(&self) -> Result<(Selection, Disk), Usage> {
        // A misspelt revision would otherwise pass every file, having nothing to compare it with.
        if let Some(revision) = &self.since
            && !self.paths.iter().any(|path| Disk::default().resolve_commit(&absolute(path), revision).is_some())
        {
            return Err(Usage(format!(
                "--since {} names no commit here; a shallow clone may need to fetch it",
                quoted(revision)
            )));
        }
        let disk = Disk::since(self.since.clone());
        Ok((Selection::of(&self.paths, self.kind.as_deref(), &disk)?, disk))
    }

    pub(super) fn report(&self, selection: &Selection, disk: &Disk) -> Outcome {
        let report = Report::of(selection, disk, self.strict);
        report.print(self.output, self.quiet);
        if selection.problems().next().is_some() {
            return Err(Usage::of_configuration());
        }
        Ok(report.is_valid())
    }
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (selection, disk) = arguments.select()?;
    arguments.report(&selection, &disk)
}

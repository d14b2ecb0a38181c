//! `stateward check`.

use std::path::PathBuf;

use super::report::{Output, Report};
use super::selection::Selection;
use super::terminal::{absolute, complain};
use super::{Outcome, Usage};
use crate::host::Disk;
use crate::text::{printable, quoted};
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
        let disk = Disk::since(self.since.clone());
        if let Some(revision) = &self.since
            && !self.paths.iter().any(|path| disk.resolve_commit(&absolute(path), revision).is_some())
        {
            let cause: String = disk
                .skipped()
                .iter()
                .map(|skipped| {
                    format!(
                        "
{}",
                        printable(&skipped.to_string())
                    )
                })
                .collect();
            let hint = "names no commit here; a shallow clone may need to fetch it";
            return Err(Usage(format!("--since {} {hint}{cause}", quoted(revision))));
        }
        let selection = Selection::of(&self.paths, self.kind.as_deref(), &disk)?;
        if !self.quiet {
            selection.tell_if_empty(&self.paths);
        }
        Ok((selection, disk))
    }

    pub(super) fn report(&self, selection: &Selection, disk: &Disk) -> Outcome {
        let report = Report { files: selection.check(disk), strict: self.strict };
        report.print(self.output, self.quiet);
        self.verdict(&report, selection, disk)
    }

    pub(super) fn verdict(&self, report: &Report, selection: &Selection, disk: &Disk) -> Outcome {
        tell_skipped(disk);
        if selection.files.problems().next().is_some() {
            return Err(Usage::of_configuration());
        }
        // CI must never pass unchecked.
        if (self.strict || self.since.is_some()) && disk.skipped().iter().any(|skipped| skipped.is_git) {
            return Err(Usage("not every rule could run, which --strict and --since do not allow".into()));
        }
        Ok(report.is_valid())
    }
}

/// Says which rules could not run, and why.
pub(super) fn tell_skipped(disk: &Disk) {
    disk.skipped().iter().for_each(|skipped| complain(&format!("warning: {}", printable(&skipped.to_string()))));
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (selection, disk) = arguments.select()?;
    arguments.report(&selection, &disk)
}

//! `stateward validate`: the flags, lines and exit codes of two workflows' own validators.

mod canon;
mod contract;

use std::path::{Path, PathBuf};

use clap::ArgGroup;

use super::report::{line, refuse_mistakes};
use super::selection::format_named;
use super::terminal::{absolute, complain};
use super::{Outcome, Usage};
use crate::config::Subject;
use crate::finding::{Finding, Severity};
use crate::host::Disk;
use crate::syntax::Document;
use contract::Contract;

#[derive(clap::Args)]
#[command(
    group = ArgGroup::new("what").args(["contract", "state", "delta"]).required(true).multiple(true),
    override_usage = "stateward validate task FILE\n       \
                      stateward validate result FILE [--stamp]\n       \
                      stateward validate [--state FILE] [--delta FILE] [--json]"
)]
pub struct Arguments {
    /// The kind of Agent Workflow contract
    #[arg(value_enum, value_name = "task|result", requires = "file", conflicts_with_all = ["state", "delta", "json"])]
    contract: Option<Contract>,
    /// The contract
    file: Option<PathBuf>,
    /// Write the validator's evidence into a result that is valid
    #[arg(long)]
    stamp: bool,
    /// A Canon session state
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// A Canon delta
    #[arg(long, value_name = "FILE")]
    delta: Option<PathBuf>,
    /// Report on the Canon files as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let disk = Disk::default();
    match (arguments.contract.zip(arguments.file.as_deref()), arguments.stamp) {
        (Some((Contract::Result, file)), true) => contract::stamp(file, &disk),
        (_, true) => Err(Usage("only a result is stamped; expected: stateward validate result FILE --stamp".into())),
        (Some((contract, file)), false) => contract::validate(contract, file, &disk),
        (None, false) => canon::validate(arguments.state.as_deref(), arguments.delta.as_deref(), arguments.json, &disk),
    }
}

/// The file as one of `kind`, whatever its name.
fn subject(kind: &str, file: &Path, disk: &Disk) -> Result<Subject, Usage> {
    let path = absolute(file);
    let config = disk.config(&path.with_file_name(""));
    refuse_mistakes(&config.problems)?;
    Ok(config.treat_as(&format_named(&config, kind)?, &path))
}

/// Tells of the warnings, which change no verdict, and gives the errors.
fn errors_after_warnings(name: &str, document: &Document, mut findings: Vec<Finding>) -> Vec<Finding> {
    for warning in findings.extract_if(.., |finding| finding.severity != Severity::Error) {
        complain(&line(name, document, &warning));
    }
    findings
}

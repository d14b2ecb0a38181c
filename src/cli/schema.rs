//! `stateward schema`.

use std::path::Path;

use super::Outcome;
use super::report::refuse_mistakes;
use super::selection::format_named;
use super::terminal::{absolute, say_json};
use crate::host::Disk;

#[derive(clap::Args)]
pub struct Arguments {
    /// A built-in kind, such as task, or one of the project's own
    kind: String,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let config = Disk::default().config(&absolute(Path::new(".")));
    refuse_mistakes(&config.problems)?;
    say_json(&format_named(&config, &arguments.kind)?.schema().to_json());
    Ok(true)
}

//! `stateward merge`.

use super::{Outcome, Usage};

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: &Arguments) -> Outcome {
    Err(Usage("this command is not built yet".into()))
}

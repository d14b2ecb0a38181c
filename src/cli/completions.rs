//! `stateward completions`.

use clap_complete::Shell;

use super::Outcome;
use super::terminal::say;

#[derive(clap::Args)]
pub struct Arguments {
    /// The shell that is to load the script
    shell: Shell,
}

pub fn run(arguments: &Arguments, mut command: clap::Command) -> Outcome {
    // The generator panics when a write fails, as it does on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "stateward", &mut script);
    say(String::from_utf8_lossy(&script).trim_end());
    Ok(true)
}

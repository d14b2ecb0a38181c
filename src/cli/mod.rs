//! The command line: a file for each command, and the reporters.

mod check;
mod fix;
mod init;
mod report;
mod restore;
mod selection;
mod terminal;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use terminal::complain;

/// Checks and repairs the JSON files that coding-agent workflows run on.
#[derive(Parser)]
#[command(name = "stateward", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the language server on standard input and output
    Server {
        /// Accepted because editors pass it; there is no other transport
        #[arg(long)]
        stdio: bool,
    },
    /// Check files, or find ours below folders
    Check(check::Arguments),
    /// Apply the safe fixes, then report what is left
    Fix(fix::Arguments),
    /// Create a kind's file, or all the required files of a workflow
    Init(init::Arguments),
    /// List a file's backups, or bring one back
    Restore(restore::Arguments),
}

/// Wrong usage or configuration, in words. The process exits with 2.
struct Usage(String);

/// Whether the command found everything in order.
type Outcome = Result<bool, Usage>;

/// Runs the command that the process was given. `serve` is the language server.
pub fn run(serve: fn() -> ExitCode) -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Server { .. } => return serve(),
        Command::Check(arguments) => check::run(&arguments),
        Command::Fix(arguments) => fix::run(&arguments),
        Command::Init(arguments) => init::run(&arguments),
        Command::Restore(arguments) => restore::run(&arguments),
    };
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(Usage(message)) => {
            complain(&format!("error: {message}"));
            ExitCode::from(2)
        }
    }
}

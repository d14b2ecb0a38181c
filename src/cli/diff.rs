//! `stateward diff`.

use std::path::{Path, PathBuf};

use super::terminal::{absolute, as_given, relative, say, say_json};
use super::{Outcome, Usage};
use crate::host::Disk;
use crate::service::diff::{between, is_version};
use crate::workspace::Workspace;

#[derive(clap::Args)]
pub struct Arguments {
    /// Up to two revisions or ids of kept versions (by default HEAD and the work tree), then files or folders
    #[arg(value_name = "REV|PATH")]
    words: Vec<PathBuf>,
    /// Paths, even those that are named like a revision
    #[arg(last = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    output: Output,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Output {
    Text,
    Json,
    /// For a pull request
    Markdown,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (disk, here) = (Disk::default(), absolute(Path::new(".")));
    let as_version = |word: &PathBuf| {
        let is_path = arguments.paths.is_empty() && disk.exists(&absolute(word));
        word.to_str().filter(|word| !is_path && is_version(word, &here, &disk)).map(str::to_owned)
    };
    let versions: Vec<String> = arguments.words.iter().take(2).map_while(as_version).collect();
    let old = versions.first().map_or("HEAD", String::as_str);

    let mut paths = Vec::new();
    for given in arguments.words[versions.len()..].iter().chain(&arguments.paths) {
        let path = absolute(given);
        let was_there = |version: &str| {
            disk.version(&path, version).is_ok_and(|file| file.is_some())
                || disk.files_at(&path, version).is_ok_and(|files| !files.is_empty())
        };
        if !disk.exists(&path) && !was_there(old) && !versions.get(1).is_some_and(|new| was_there(new)) {
            return Err(Usage(format!("{} is no revision, kept version, file or folder", as_given(given))));
        }
        if path.is_file() && disk.identify(&path).is_none() {
            return Err(Usage(format!(
                "{} is of no kind that stateward knows; `stateward adopt` adds it",
                as_given(given)
            )));
        }
        paths.push(path);
    }
    paths.extend(paths.is_empty().then_some(here));

    let review = between(old, versions.get(1).map(String::as_str), &paths, &disk, &relative);
    let review = review.map_err(|error| Usage(error.to_string()))?;
    match arguments.output {
        Output::Text => say(&review.text()),
        Output::Markdown => say(&review.markdown()),
        Output::Json => say_json(&serde_json::json!({"version": 1, "files": review.files})),
    }
    Ok(true)
}

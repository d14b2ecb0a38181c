//! `stateward restore`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::selection::format_named;
use super::terminal::{absolute, complain, say, say_json, shown};
use super::{Outcome, Usage};
use crate::config::Subject;
use crate::host::Disk;
use crate::service::restore::{self, Listed, RestoreError, Restored, Whereabouts};
use crate::syntax::Document;
use crate::text::{count, join_some, printable, quoted};

/// As many digits of a commit's hash as the largest repositories need.
const SHORT_HASH: usize = 12;

#[derive(clap::Args)]
pub struct Arguments {
    file: PathBuf,
    /// Bring back this version: an id from the list, a git revision, a backup, or a workflow's own file that carries one
    #[arg(long, value_name = "ID")]
    from: Option<String>,
    /// Put back only what is lost, and keep every later change. With --from, what that version has and the file lacks
    #[arg(long)]
    lost: bool,
    /// List the versions as JSON
    #[arg(long, conflicts_with_all = ["from", "lost"])]
    json: bool,
    /// Treat the file as this kind, whatever its name
    #[arg(long = "as", value_name = "KIND")]
    kind: Option<String>,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (disk, path, here) = (Disk::default(), absolute(&arguments.file), absolute(Path::new(".")));
    let config = disk.config(&path.with_file_name(""));
    let subject = match &arguments.kind {
        Some(kind) => Some(config.treat_as(&format_named(&config, kind)?, &path)),
        None => config.identify(&path),
    };
    let outcome = match (subject, arguments.from.as_deref(), arguments.lost) {
        (Some(subject), None, false) => {
            list(&subject, arguments.json, &disk);
            return Ok(true);
        }
        (Some(subject), None, true) => restore::lost(&subject, &disk),
        (Some(subject), Some(source), true) => restore::lost_since(&subject, source, &here, &disk),
        (Some(subject), Some(source), false) => restore::from(&subject, source, &here, &disk).map(Some),
        (None, source, is_lost) => {
            let is_asked = if is_lost { !path.exists() } else { source.is_some() };
            let unknown = || Usage(format!("{} is no workflow file; say what it is with --as KIND", shown(&path)));
            is_asked.then(|| restore::unclaimed(&path, source)).flatten().ok_or_else(unknown)?.map(Some)
        }
    };
    match outcome {
        Ok(Some(restored)) => tell(&shown(&path), &restored),
        Ok(None) => say(&format!("Nothing of {} is lost", shown(&path))),
        Err(RestoreError::NoSuchVersion(message)) => return Err(Usage(message)),
        Err(error) => {
            complain(&format!("error: {} was not restored: {}", shown(&path), printable(&error.to_string())));
            return Ok(false);
        }
    }
    Ok(true)
}

fn tell(name: &str, Restored { origin, put_back, saved }: &Restored) {
    origin.iter().for_each(|origin| say(&format!("Restored {name} from {}", printable(origin))));
    if !put_back.is_empty() {
        say(&format!("Put back in {name}: {}", join_some(put_back.iter().map(|name| quoted(name)), "and", 20)));
    }
    match (&saved.backup, &saved.kept) {
        (Some(backup), _) => say(&format!("What it held is saved as {}", shown(backup))),
        (None, Some(id)) => say(&format!("What it held is kept as {id}")),
        (None, None) => {}
    }
}

fn list(subject: &Subject, as_json: bool, disk: &Disk) {
    let versions = restore::versions(subject, disk);
    disk.skipped().iter().for_each(|skipped| complain(&format!("warning: {skipped}")));
    if as_json {
        return say_json(&json!({"versions": versions.iter().map(as_object).collect::<Vec<_>>()}));
    }
    let mut lines: Vec<String> = versions.iter().map(|version| line(version, subject)).collect();
    let carried = subject.format.behaviour().carried_version(&subject.path, &Document::json(""), disk);
    lines.extend(carried.map(|carried| format!("  {}  ({})", shown(&carried.path), carried.label)));
    let name = shown(&subject.path);
    say(&if lines.is_empty() {
        format!("{name} has no earlier version")
    } else {
        format!("Versions of {name}, newest first, for --from:\n{}", lines.join("\n"))
    });
}

fn as_object(Listed { place, time, source, parses, entries }: &Listed) -> serde_json::Value {
    let id = match place {
        Whereabouts::Store(id) => id.to_string(),
        Whereabouts::Commit { id, .. } => id.clone(),
        Whereabouts::Backup(path) => path.file_name().unwrap_or_default().to_string_lossy().into(),
    };
    json!({"id": id, "time": format!("{time:.3}"), "source": source, "parses": parses, "entries": entries})
}

fn line(version: &Listed, subject: &Subject) -> String {
    let (id, note) = match &version.place {
        Whereabouts::Store(id) => (id.to_string(), String::new()),
        Whereabouts::Commit { id, subject } => (id.chars().take(SHORT_HASH).collect(), quoted(subject)),
        Whereabouts::Backup(path) => (shown(path), String::new()),
    };
    let state = match version.entries {
        Some(entries) => count(entries, "entry", "entries"),
        None if version.parses => String::new(),
        None => format!("not valid {}", subject.format.dialect().language()),
    };
    format!("  {id:<17}  {:.0}  {:<9}  {state}  {note}", version.time, printable(&version.source)).trim_end().into()
}

//! Making an invalid file valid: repair before reset, and nothing that its reader does not need.

use std::path::Path;

use super::{Error, StateFile};
use crate::edit;
use crate::engine::{Fixed, Fixer};
use crate::finding::{Action, Change, Fix};
use crate::host::{Backup, Disk, Saved, Target, WriteError, now};
use crate::syntax::{Document, JSON, NewEntry};
use crate::text::{printable, quoted};
use crate::workspace::File;

/// A valid document, and how it was made from what is on disk.
pub(super) struct Recovered {
    pub document: Document,
    steps: Vec<Step>,
}

enum Step {
    Created,
    Reencoded,
    Mended { title: String },
    Reset,
    Added { field: String },
}

impl Step {
    fn of(fix: Fix) -> Self {
        match (fix.change, fix.action) {
            (Change::Reencode, _) => Self::Reencoded,
            (_, Action::BackupAndReset | Action::Initialize) => Self::Reset,
            _ => Self::Mended { title: fix.title },
        }
    }
}

impl Recovered {
    /// A line for each step, once the old bytes are in `saved`.
    pub fn lines(&self, name: &str, saved: &Saved) -> Vec<String> {
        let backup = saved.backup.as_deref().and_then(Path::file_name).map(|backup| backup.to_string_lossy());
        let backed_up = backup.map(|backup| format!(" backed up to {backup} and")).unwrap_or_default();
        let line = |step: &Step| match step {
            Step::Created => format!("✅ Created {name} with default values"),
            Step::Reencoded => format!("✅ Saved {name} as UTF-8 without a byte order mark"),
            Step::Mended { title } => format!("⚠️ Corrupted {name}{backed_up} repaired: {}", printable(title)),
            Step::Reset => format!("⚠️ Corrupted {name}{backed_up} reset"),
            Step::Added { field } => format!("✅ Added missing field {} to {name}", quoted(field)),
        };
        self.steps.iter().map(line).collect()
    }
}

impl StateFile {
    /// Runs `write` on the file while its folder is locked.
    pub(super) fn locked<T>(&self, write: impl FnOnce(&Target) -> Result<T, Error>) -> Result<T, Error> {
        // A folder that does not exist cannot be locked, and two processes would both create the file.
        let folder = self.subject.path.with_file_name("");
        let is_new = self.is_agentful() && std::fs::create_dir(&folder).is_ok();
        let target = Target::open(&self.subject);
        write(&target).inspect_err(|_| drop(is_new.then(|| std::fs::remove_dir(&folder))))
    }

    pub(super) fn not_written(&self, verb: &str, error: &WriteError) -> Error {
        Error::Write(format!("Failed to {verb} {}: {}", self.name, printable(&error.to_string())))
    }

    pub fn recover(&self) -> Result<Vec<String>, Error> {
        self.locked(|target| {
            let recovered = self.recovered(&target.file)?;
            if recovered.steps.is_empty() {
                return Ok(Vec::new());
            }
            let saved = target.write(&recovered.document.text().to_string(), Backup::IfBroken);
            Ok(recovered.lines(self.name, &saved.map_err(|error| self.not_written("recover", &error))?))
        })
    }

    pub(super) fn recovered(&self, file: &File) -> Result<Recovered, Error> {
        let recovered = if self.is_agentful() { self.by_agentful_rules(file) } else { None };
        match (recovered, self.valid(file)) {
            (Some(recovered), _) => Ok(recovered),
            (None, Ok(document)) => Ok(Recovered { document, steps: Vec::new() }),
            (None, Err(error)) => Err(Error::Invalid(format!(
                "{error}. It is not recovered automatically; `stateward check` lists what can be done"
            ))),
        }
    }

    fn by_agentful_rules(&self, file: &File) -> Option<Recovered> {
        let defaults = self.subject.format.defaults(&self.subject.project, now())?;
        let (document, mut steps) = match file {
            // Deleting a file is how agentful's users start afresh, so no earlier version is brought back unasked.
            File::Missing => (Document::json(&JSON.file(&(&defaults).into(), None)?), vec![Step::Created]),
            _ => match Fixer::new(&self.subject, file, &Disk::default(), now()).make_readable() {
                Some(Fixed { document, applied }) => (document, applied.into_iter().map(Step::of).collect()),
                None => (file.document()?.clone(), Vec::new()),
            },
        };
        let root = document.sound_root().filter(|root| root.is_object())?;
        let absent: Vec<&str> = self.required_fields().into_iter().filter(|key| root.get(key).is_none()).collect();
        let members: Vec<NewEntry> = absent.iter().map(|&key| NewEntry::member(key, &defaults[key])).collect();
        let addition = if members.is_empty() { None } else { Some(edit::append(&document, root, &members)?) };
        steps.extend(absent.into_iter().map(|field| Step::Added { field: field.into() }));
        Some(Recovered { document: document.edited(addition.as_slice()), steps })
    }
}

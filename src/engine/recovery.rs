//! The ways back from a file that is missing or does not parse, in the order in which they are tried:
//! repair, salvage, restore, and only when nothing can be read, reset.

use jiff::Timestamp;

use crate::config::Subject;
use crate::finding::{Action, Change, Code, Finding, Fix, Safety};
use crate::repair::{repair, values_in};
use crate::syntax::{Document, FaultKind, Place};
use crate::text::{count, quoted};
use crate::workspace::{File, Version, Workspace, relative_text};

/// Older backups than these are left to `stateward restore`.
const MOST_BACKUPS_TRIED: usize = 5;

#[derive(Clone, Copy)]
pub(super) struct Recovery<'a> {
    pub subject: &'a Subject,
    pub workspace: &'a dyn Workspace,
    pub now: Timestamp,
}

impl Recovery<'_> {
    pub fn of_missing_file(&self) -> Vec<Fix> {
        let Subject { path, project, format, .. } = self.subject;
        let name = quoted(&relative_text(path, project).unwrap_or_default());
        let create = |text: String| Change::Create { path: path.clone(), text };
        let restore = self.last_good_versions().next().map(|version| {
            Fix::new(
                Action::Restore,
                Safety::Unsafe,
                format!("Restore {name} from {}", version.origin),
                create(version.document.text().to_string()),
            )
        });
        let initialize = format
            .defaults(project, self.now)
            .and_then(|defaults| format.dialect().file(&defaults.into(), None))
            .map(|text| {
                Fix::new(Action::Initialize, Safety::Safe, format!("Create {name} with its defaults"), create(text))
            });
        restore.into_iter().chain(initialize).collect()
    }

    /// For a document with syntax faults, or a root of the wrong type.
    pub fn of_broken(&self, document: &Document) -> Vec<Fix> {
        let repair = repair(document);
        let best_reading = repair.as_ref().map_or(document, |repair| &repair.mended).root();
        let is_right_type = |root: &Place| {
            let types = self.subject.format.schema().at(&[]).types();
            root.is_container()
                && (types.is_empty() || types.contains(&if root.is_object() { "object" } else { "array" }))
        };
        let is_certain = repair.as_ref().is_some_and(|repair| repair.fix.safety == Safety::Safe);
        let is_readable =
            best_reading.filter(is_right_type).is_some_and(|root| is_certain || root.count() > 0 || repair.is_none());

        let mut fixes: Vec<Fix> = repair.iter().map(|repair| repair.fix.clone()).collect();
        // Restoring would throw away what a person has still to look at.
        let safety = if is_readable && repair.is_none() { Safety::Choice } else { Safety::Unsafe };
        let carried = self.subject.format.behaviour().carried_version(&self.subject.path, document, self.workspace);
        let mut whole: Vec<Fix> = carried.into_iter().map(|carried| Fix { safety, ..carried.fix() }).collect();
        whole.extend(self.last_good_versions().take(2).map(|version| {
            let values = count(version.document.root().map_or(0, values_in), "value", "values");
            let title = format!(
                "Back up this file and restore it from {} ({values}); changes since then are lost",
                version.origin
            );
            Fix::new(Action::Restore, safety, title, Change::replace(version.document.text().clone()))
        }));
        if !is_readable {
            whole.extend(self.fresh_start(document));
            // A salvage that keeps nothing is a reset by another name.
            fixes.retain(|_| is_certain);
        }
        fixes.extend(whole);
        fixes
    }

    fn fresh_start(&self, document: &Document) -> Option<Fix> {
        let format = &self.subject.format;
        let text = format.dialect().file(&format.defaults(&self.subject.project, self.now)?.into(), Some(document))?;
        let (action, title) = match document.faults().first().map(|fault| fault.kind) {
            Some(FaultKind::Blank) => {
                (Action::Initialize, "Fill the empty file with its defaults; whatever it once held stays lost")
            }
            _ if format.manifest.reset => {
                (Action::BackupAndReset, "Back up this file and reset it to its defaults; nothing of it is kept")
            }
            _ => return None,
        };
        Some(Fix::new(action, Safety::Unsafe, title, Change::replace(text)))
    }

    /// The previous version, and then the newest backup, as far as each is a document of this kind.
    fn last_good_versions(&self) -> impl Iterator<Item = Version> {
        let Subject { path, format, .. } = self.subject;
        let is_good = |version: &Version| {
            version.document.faults().is_empty()
                && !format.errors(&version.document).iter().any(|error| is_about_root(error, &version.document))
        };
        let backup = std::iter::once_with(move || {
            let version = |backup: std::path::PathBuf| match self.workspace.file(&backup, format.dialect()) {
                file @ File::Text(_) => Some(Version {
                    document: file.document()?.clone(),
                    origin: format!("the backup {}", quoted(&backup.file_name()?.to_string_lossy())),
                }),
                _ => None,
            };
            self.workspace.backups(path).into_iter().take(MOST_BACKUPS_TRIED).filter_map(version).find(is_good)
        });
        self.workspace.previous(path, format.dialect()).filter(is_good).into_iter().chain(backup.flatten())
    }
}

/// Whether `finding` says that the root is of the wrong type.
pub(super) fn is_about_root(finding: &Finding, document: &Document) -> bool {
    let marks_root = |root: Place| root.mark() == finding.span && document.trail_to(finding.span).len() == 1;
    finding.code == Code::WRONG_TYPE && document.root().is_some_and(marks_root)
}

//! What a run of jobs comes to.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::coverage::Coverage;
use crate::engine::missing_files;
use crate::host::Event;
use crate::lsp::jobs::Job;
use crate::lsp::session::Session;

#[derive(Default)]
pub(super) struct Work {
    /// Paths at or below which the disk has changed.
    pub changed: HashSet<PathBuf>,
    /// Files to keep and to check.
    pub found: HashSet<PathBuf>,
    /// Files only to check.
    pub recheck: HashSet<PathBuf>,
    pub opened: HashSet<PathBuf>,
    pub edited: HashSet<PathBuf>,
    /// Paths whose folders must be watched.
    pub watch: Vec<PathBuf>,
    /// Whether any came or went, in the workspace or not.
    pub folders: bool,
    /// Whether the workspace folders are new.
    pub roots: bool,
    pub discover: bool,
    pub configuration: bool,
    pub commits: bool,
    pub working_tree: bool,
}

impl Work {
    pub fn is_changed(&self, path: &Path) -> bool {
        !self.changed.is_empty() && path.ancestors().any(|above| self.changed.contains(above))
    }

    pub fn add(&mut self, job: Job, session: &Session, coverage: &mut Coverage) {
        match job {
            Job::Folders => (self.roots, self.discover) = (true, true),
            Job::Watch(paths) => self.watch.extend(paths),
            Job::Changed(paths) if paths.is_empty() => {
                (self.configuration, self.commits) = (true, true);
                self.changed.extend(session.catalog.folders());
            }
            Job::Changed(paths) => paths.into_iter().for_each(|path| self.add_change(path, session, coverage)),
            Job::Edited(path) => drop(self.edited.insert(path)),
            Job::Opened(path) => {
                self.add_missing_beside(&path, session);
                self.opened.insert(path);
            }
            Job::Closed(path) => {
                self.add_missing_beside(&path, session);
                self.found.insert(path);
            }
            Job::AskGit(path) => drop(self.recheck.insert(path)),
        }
    }

    /// A missing file is shown on its folder's open files, and under its own name while there are none.
    fn add_missing_beside(&mut self, path: &Path, session: &Session) {
        let (disk, folder) = (&session.documents.disk, path.with_file_name(""));
        self.recheck
            .extend(missing_files(&folder, &disk.config(&folder), disk).into_iter().map(|subject| subject.path));
    }

    fn add_change(&mut self, path: PathBuf, session: &Session, coverage: &mut Coverage) {
        match coverage.event_at(&path) {
            Event::Nothing => {}
            // A commit or a checkout changes which deleted files count as lost.
            Event::Commits => (self.commits, self.discover) = (true, true),
            Event::Index => self.working_tree = true,
            event @ (Event::Folder | Event::File) => {
                // Only a search can tell a file that was moved from one that is lost.
                let is_gone = || session.catalog.has(&path) && !path.exists();
                let changes_search = event == Event::Folder || path.ends_with(".gitignore") || is_gone();
                self.discover |= changes_search && session.catalog.is_in_workspace(&path);
                self.folders |= event == Event::Folder;
                self.configuration |= coverage.is_configuration(&path);
                self.changed.insert(path);
            }
        }
    }
}

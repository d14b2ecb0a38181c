//! Finding our files that are gone: those that git's previous version or the store has, and the disk has not.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::names::{has_built_in_extension, may_be_ours};
use super::{Discovered, SKIPPED};
use crate::config::{self, Subject};
use crate::host::git::{GitError, Repository};
use crate::host::store::Store;
use crate::host::{Disk, ledger};
use crate::syntax::Document;
use crate::workspace::{File, Workspace};

/// A file that is gone is compared with so many new ones of its name.
const MOST_SUCCESSORS_TRIED: usize = 8;

/// The names, from the repository's root, of the previous version's files below `folder`.
pub(super) fn listing(repository: &Repository, folder: &Path, disk: &Disk) -> Result<Vec<String>, GitError> {
    disk.base_commit(repository)?.map_or(Ok(Vec::new()), |commit| repository.files_at(&commit, folder))
}

/// Those of git's `names`, from `root`, that are ours by name.
pub(in crate::host) fn identify_listed(root: &Path, names: &[String], disk: &Disk) -> Vec<Subject> {
    let mut subjects = Vec::new();
    let folder_of = |name: &str| name.rfind('/').unwrap_or(0);
    for siblings in names.chunk_by(|left, right| left[..folder_of(left)] == right[..folder_of(right)]) {
        let steps = siblings[0][..folder_of(&siblings[0])].split_terminator('/');
        if steps.clone().any(|step| SKIPPED.contains(&step)) {
            continue;
        }
        let folder = steps.fold(root.to_owned(), |folder, step| folder.join(step));
        let config = disk.config(&folder);
        let has_own_globs = config.own_globs().next().is_some();
        for name in siblings.iter().map(|name| name[folder_of(name)..].trim_start_matches('/')) {
            if (has_own_globs || has_built_in_extension(name))
                && name != config::FILE_NAME
                && may_be_ours(&folder, name, &config)
            {
                subjects.extend(config.identify(&folder.join(name)));
            }
        }
    }
    subjects
}

impl Discovered {
    pub(super) fn add_gone(&mut self, subjects: Vec<Subject>, disk: &Disk) {
        for subject in subjects {
            if !self.subjects.contains_key(&subject.path) && !disk.exists(&subject.path) && disk.is_ours(&subject) {
                self.subjects.insert(subject.path.clone(), subject);
            }
        }
    }

    /// Adds the files below `folder` that only the store still has.
    pub(super) fn add_gone_since_kept(&mut self, folder: &Path, disk: &Disk) {
        let Ok(store) = Store::open() else { return };
        for project in store.projects_around(folder) {
            let records = store.records(&project).into_iter().filter(|record| !record.references.is_empty());
            let paths =
                records.map(|record| record.name.split('/').fold(project.clone(), |path, step| path.join(step)));
            let unseen = paths.filter(|path| path.starts_with(folder) && !self.subjects.contains_key(path));
            let subjects: Vec<Subject> =
                unseen.filter(|path| !disk.exists(path)).filter_map(|path| disk.identify(&path)).collect();
            self.just_committed
                .extend(subjects.iter().filter(|subject| !disk.committed_away(subject).is_empty()).cloned());
            self.add_gone(subjects, disk);
        }
    }

    /// Takes out the files that were moved: gone here, and whole in a file of their kind and name that is new.
    pub(super) fn set_moved_aside(&mut self, disk: &Disk) {
        let (mut gone, present): (Vec<&Subject>, Vec<&Subject>) =
            self.subjects.values().partition(|subject| !self.listed.contains(&subject.path));
        gone.extend(self.just_committed.iter().filter(|subject| !self.subjects.contains_key(&subject.path)));
        if gone.is_empty() {
            return;
        }
        let alike =
            |subject: &'_ Subject| (subject.format.kind().to_owned(), subject.path.file_name().map(PathBuf::from));
        let mut new: BTreeMap<_, Vec<&Subject>> = gone.iter().map(|subject| (alike(subject), Vec::new())).collect();
        for subject in present {
            if let Some(others) = new.get_mut(&alike(subject))
                && (!self.just_committed.is_empty() || disk.previous(&subject.path, subject.format.dialect()).is_none())
                && !disk.is_kept(subject)
            {
                others.push(subject);
            }
        }
        // Both lists are sorted, so when a folder is renamed, each file's successor is the next one that is left.
        new.values_mut().for_each(|others| others.reverse());
        for old in gone {
            let others = new.entry(alike(old)).or_default();
            let mut nearest = others.iter().enumerate().rev().take(MOST_SUCCESSORS_TRIED);
            if let Some((index, _)) = nearest.find(|(_, other)| is_successor(old, other, disk)) {
                others.remove(index);
                self.moved.push(old.clone());
            }
        }
        for old in &self.moved {
            self.subjects.remove(&old.path);
        }
    }
}

fn is_successor(old: &Subject, new: &Subject, disk: &Disk) -> bool {
    let dialect = old.format.dialect();
    let (earlier, file) = (disk.ever_held(old), disk.file(&new.path, dialect));
    let Some((now, last)) = file.document().filter(|now| ledger::is_good(now)).zip(earlier.first()) else {
        return false;
    };
    let is_unchanged = |before: &Document| before.text() == now.text();
    // The loss of entries shows nothing if emptying the file would show none either.
    let emptied = File::from(Document::read(dialect, ""));
    let has_entries = || ledger::losses(old, &emptied, &earlier, disk).iter().any(|loss| !loss.key.is_empty());
    is_unchanged(&last.version.document) || has_entries() && ledger::losses(old, &file, &earlier, disk).is_empty()
}

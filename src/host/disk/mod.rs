//! The workspace as it is on disk, in git and in the store. Each answer is fetched once, until it is forgotten.

mod cache;
mod committed;
mod earlier;

pub(super) use committed::RULES_ON_PREVIOUS;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::git::{GitError, Move, Objects, Repository};
use super::paths::real_path;
use super::{backup, read};
use crate::config::{self, Config, Subject};
use crate::syntax::{Dialect, Document};
use crate::workspace::{Baseline, Collection, Deletion, File, Version, Workspace, relative_text};
use cache::Cache;
use committed::Skipped;

/// A dialect's name.
type ReadAs = &'static str;

#[derive(Default)]
pub struct Disk {
    /// The revision that counts as the previous version, in place of `HEAD`.
    since: Option<String>,
    files: Cache<(), File>,
    names: Cache<(), Arc<[String]>>,
    folders: Cache<(String, ReadAs), Arc<Collection>>,
    matches: Cache<(String, ReadAs), Arc<Collection>>,
    configs: Cache<(), Arc<Config>>,
    repositories: Cache<(), Option<Repository>>,
    /// By repository.
    base_commits: Cache<(), Result<Option<String>, GitError>>,
    incoming: Cache<(), Arc<[Move]>>,
    left_out: Cache<(), Arc<foldhash::HashSet<PathBuf>>>,
    committed: Cache<(), Option<Version>>,
    earlier: Cache<(), Arc<[Baseline]>>,
    last_good: Cache<&'static str, Option<Version>>,
    histories: Cache<(), Option<Arc<Collection>>>,
    deletions: Cache<(), Arc<[Deletion]>>,
    changes: Cache<String, Option<Arc<[String]>>>,
    /// The git that was last asked, still running.
    objects: Mutex<Option<Objects>>,
    skipped: Mutex<Vec<Skipped>>,
}

impl Disk {
    pub fn since(revision: Option<String>) -> Self {
        Self { since: revision, ..Self::default() }
    }

    /// The file as it is now, without keeping it.
    pub fn read(path: &Path, dialect: &'static dyn Dialect) -> File {
        read::as_file(&read::bytes(path), dialect)
    }

    pub fn already_read(&self, path: &Path) -> Option<File> {
        self.files.known(path, &())
    }

    /// The file at `path`. If it holds the text of `likely`, the two share one tree.
    pub fn file_like(&self, path: &Path, likely: &Document) -> File {
        let fetch = || match read::bytes(path) {
            Ok(Some(bytes)) if str::from_utf8(&bytes).is_ok_and(|text| likely.text() == text) => likely.clone().into(),
            other => read::as_file(&other, likely.dialect()),
        };
        self.files.get(path, (), fetch).in_dialect(likely.dialect())
    }

    /// `bytes`, which the file at `path` holds or once held. If it was read with these, the two share one tree.
    pub(super) fn parse(&self, path: &Path, bytes: &[u8], dialect: &'static dyn Dialect) -> File {
        let is_same = |file: &File| match (file, str::from_utf8(bytes)) {
            (File::Text(content), Ok(text)) => content.is_plain_text() && content.document.text() == text,
            _ => false,
        };
        let known = self.already_read(path).filter(is_same);
        known.map_or_else(|| File::from_bytes(bytes, dialect), |file| file.in_dialect(dialect))
    }

    /// The nearest configuration at or above `folder`.
    pub fn config(&self, folder: &Path) -> Arc<Config> {
        self.configs.get(folder, (), || match (folder.join(config::FILE_NAME), folder.parent()) {
            (path, _) if path.exists() => Arc::new(Config::load(&path, self)),
            (_, Some(parent)) => self.config(parent),
            (_, None) => Config::none(),
        })
    }

    /// What the file at the absolute `path` is, going by its name. See [`Disk::is_ours`].
    pub fn identify(&self, path: &Path) -> Option<Subject> {
        self.config(path.parent()?).identify(path)
    }

    pub fn repository(&self, path: &Path) -> Option<Repository> {
        self.repositories.get(path, (), || Repository::around(path))
    }

    /// Drops what is known of `paths` and of all below them.
    pub fn forget(&self, paths: &foldhash::HashSet<PathBuf>) {
        for path in paths {
            self.files.forget_tree(path);
            self.forget_kept(path);
            self.names.forget_tree(path);
            self.folders.forget_tree(path);
            self.matches.forget_tree(path);
            for folder in path.ancestors() {
                self.matches.forget(folder);
                // The folders on its way may have come or gone with it.
                self.names.forget(folder);
            }
            path.parent().into_iter().for_each(|folder| self.folders.forget(folder));
            if !self.exists(path) {
                self.committed.forget_tree(path);
                self.histories.forget_tree(path);
                self.configs.forget_tree(path);
                self.repositories.forget_tree(path);
            }
        }
        self.changes.clear();
    }

    /// Drops what is known of one file, and nothing of its folder.
    pub fn forget_file(&self, path: &Path) {
        self.files.forget(path);
        self.forget_kept(path);
    }

    /// Drops what is known of the kept versions of `path` and of all below it.
    pub fn forget_kept(&self, path: &Path) {
        self.earlier.forget_tree(path);
        self.last_good.forget_tree(path);
    }

    pub fn forget_configs(&self, is_stale: impl Fn(&Path) -> bool) {
        self.configs.forget_if(is_stale);
    }

    pub fn forget_git(&self) {
        self.rest();
        self.repositories.clear();
        self.base_commits.clear();
        self.incoming.clear();
        self.left_out.clear();
        self.committed.clear();
        self.earlier.clear();
        self.last_good.clear();
        self.histories.clear();
        self.deletions.clear();
        self.changes.clear();
    }

    /// Only the answers from git that are already here.
    pub fn without_waiting(&self) -> WithoutWaiting<'_> {
        WithoutWaiting(self)
    }

    fn collection(&self, mut paths: Vec<PathBuf>, dialect: &'static dyn Dialect) -> Arc<Collection> {
        paths.sort();
        Arc::new(Collection::new(
            paths.into_iter().map(|path| (path.clone(), self.file(&path, dialect))).collect(),
            false,
        ))
    }
}

/// Git's answers for the keystroke path. The outer `None` means that git has not been asked yet.
pub struct WithoutWaiting<'a>(&'a Disk);

impl WithoutWaiting<'_> {
    pub fn previous(&self, path: &Path) -> Option<Option<Version>> {
        self.0.committed.known(path, &())
    }

    pub fn earlier(&self, path: &Path) -> Option<Arc<[Baseline]>> {
        self.0.earlier.known(path, &())
    }

    pub fn history(&self, path: &Path) -> Option<Option<Arc<Collection>>> {
        self.0.histories.known(path, &())
    }

    pub fn changed_since(&self, project: &Path, commit: &str) -> Option<Option<Arc<[String]>>> {
        self.0.changes.known(project, &commit.into())
    }
}

impl Workspace for Disk {
    fn file(&self, path: &Path, dialect: &'static dyn Dialect) -> File {
        self.files.get(path, (), || Self::read(path, dialect)).in_dialect(dialect)
    }

    fn exists(&self, path: &Path) -> bool {
        path.symlink_metadata().is_ok()
    }

    fn is_inside(&self, path: &Path, folder: &Path) -> bool {
        real_path(path).starts_with(real_path(folder))
    }

    fn folder(&self, folder: &Path, glob: &str, dialect: &'static dyn Dialect) -> Arc<Collection> {
        self.folders.get(folder, (glob.into(), dialect.name()), || {
            let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
            let listed = entries.filter(|entry| fast_glob::glob_match(glob, entry.file_name().as_encoded_bytes()));
            self.collection(listed.map(|entry| entry.path()).collect(), dialect)
        })
    }

    fn matching(&self, project: &Path, glob: &str, dialect: &'static dyn Dialect) -> Arc<Collection> {
        self.matches.get(project, (glob.into(), dialect.name()), || {
            let mut paths = super::discover::candidates(project, glob);
            paths.retain(|path| relative_text(path, project).is_some_and(|name| fast_glob::glob_match(glob, name)));
            self.collection(paths, dialect)
        })
    }

    fn names(&self, folder: &Path) -> Arc<[String]> {
        self.names.get(folder, (), || {
            let name = |entry: std::fs::DirEntry| {
                let is_folder = entry.file_type().is_ok_and(|kind| !kind.is_file()) && entry.path().is_dir();
                Some(entry.file_name().into_string().ok()? + if is_folder { "/" } else { "" })
            };
            let mut names: Vec<String> =
                std::fs::read_dir(folder).into_iter().flatten().flatten().filter_map(name).collect();
            names.sort();
            names.into()
        })
    }

    fn previous(&self, path: &Path, dialect: &'static dyn Dialect) -> Option<Version> {
        let version = self.committed.get(path, (), || self.fetch_previous(path, dialect))?;
        Some(Version { document: version.document.in_dialect(dialect), ..version })
    }

    fn earlier(&self, path: &Path, dialect: &'static dyn Dialect) -> Arc<[Baseline]> {
        let known = self.earlier.get(path, (), || self.fetch_earlier(path, dialect));
        if known.iter().all(|baseline| baseline.version.document.dialect() == dialect) {
            return known;
        }
        self.fetch_earlier(path, dialect)
    }

    fn last_good(&self, path: &Path, dialect: &'static dyn Dialect) -> Option<Version> {
        self.last_good.get(path, dialect.name(), || {
            let kept = self.last_good_kept(&self.identify(path)?)?;
            let document = File::from_bytes(&kept.bytes, dialect).document()?.clone();
            let committed = self.previous(path, dialect).filter(|version| version.document.text() == document.text());
            committed.or(Some(Version { document, origin: kept.id.origin() }))
        })
    }

    fn stages(&self, path: &Path, dialect: &'static dyn Dialect) -> Option<[Option<Document>; 3]> {
        let stages =
            self.repository(path.parent()?)?.stages(path).ok().filter(|stages| stages.iter().any(Option::is_some))?;
        Some(stages.map(|bytes| File::from_bytes(&bytes?, dialect).document().cloned()))
    }

    fn history(&self, path: &Path) -> Option<Arc<Collection>> {
        self.histories.get(path, (), || self.fetch_history(path))
    }

    fn deletions(&self, path: &Path) -> Arc<[Deletion]> {
        self.deletions.get(path, (), || self.fetch_deletions(path).unwrap_or_default().into())
    }

    fn changed_since(&self, project: &Path, commit: &str) -> Option<Arc<[String]>> {
        self.changes.get(project, commit.into(), || self.fetch_changes(project, commit))
    }

    fn resolve_commit(&self, project: &Path, revision: &str) -> Option<String> {
        self.commit(&self.repository(project)?, revision).ok()
    }

    fn backups(&self, path: &Path) -> Vec<PathBuf> {
        backup::list(path, self.identify(path).and_then(|subject| subject.format.behaviour().backups()), self)
    }
}

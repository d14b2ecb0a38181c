//! The workspace as it is on disk and in git. Each answer is fetched once, until it is forgotten.

use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use foldhash::HashMap;

use super::git::Repository;
use super::{backup, read};
use crate::config::{self, Config, Subject};
use crate::syntax::{Dialect, Document};
use crate::text::quoted;
use crate::workspace::{Collection, File, Version, Workspace};

/// Answers by question. The lock is not held while one is fetched, so a slow one delays no other.
struct Cache<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    fn slots(&self) -> MutexGuard<'_, HashMap<K, Arc<OnceLock<V>>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get(&self, key: K, fetch: impl FnOnce() -> V) -> V {
        let slot = self.slots().entry(key).or_default().clone();
        slot.get_or_init(fetch).clone()
    }

    fn known(&self, key: &K) -> Option<V> {
        self.slots().get(key)?.get().cloned()
    }

    fn forget(&self, is_stale: impl Fn(&K) -> bool) {
        self.slots().retain(|key, _| !is_stale(key));
    }
}

#[derive(Default)]
pub struct Disk {
    /// The revision that counts as the previous version, in place of `HEAD`.
    since: Option<String>,
    files: Cache<PathBuf, File>,
    folders: Cache<(PathBuf, String), Arc<Collection>>,
    configs: Cache<PathBuf, Arc<Config>>,
    repositories: Cache<PathBuf, Option<Repository>>,
    committed: Cache<PathBuf, Option<Version>>,
    histories: Cache<PathBuf, Option<Arc<Collection>>>,
    changes: Cache<(PathBuf, String), Option<Arc<[String]>>>,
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
        self.files.known(&path.into())
    }

    /// The file at `path`. If it holds the text of `likely`, the two share one tree.
    pub fn file_like(&self, path: &Path, likely: &Document) -> File {
        self.files.get(path.into(), || match read::bytes(path) {
            Ok(Some(bytes)) if str::from_utf8(&bytes).is_ok_and(|text| likely.text() == text) => likely.clone().into(),
            other => read::as_file(&other, likely.dialect()),
        })
    }

    /// The nearest configuration at or above `folder`.
    pub fn config(&self, folder: &Path) -> Arc<Config> {
        self.configs.get(folder.into(), || match (folder.join(config::FILE_NAME), folder.parent()) {
            (path, _) if path.exists() => Arc::new(Config::load(&path, self)),
            (_, Some(parent)) => self.config(parent),
            (_, None) => Config::none(),
        })
    }

    /// What the file at the absolute `path` is, going by its name.
    pub fn identify(&self, path: &Path) -> Option<Subject> {
        self.config(path.parent()?).identify(path)
    }

    pub fn repository(&self, path: &Path) -> Option<Repository> {
        self.repositories.get(path.into(), || Repository::around(path))
    }

    /// Drops what is known of `paths` and of all below them.
    pub fn forget(&self, paths: &foldhash::HashSet<PathBuf>) {
        let is_stale = |known: &Path| known.ancestors().any(|ancestor| paths.contains(ancestor));
        let parents: foldhash::HashSet<&Path> = paths.iter().filter_map(|path| path.parent()).collect();
        self.files.forget(|known| is_stale(known));
        self.folders.forget(|(folder, _)| parents.contains(folder.as_path()) || is_stale(folder));
        self.changes.forget(|_| true);
    }

    pub fn forget_file(&self, path: &Path) {
        self.files.slots().remove(path);
    }

    pub fn forget_configs(&self, is_stale: impl Fn(&Path) -> bool) {
        self.configs.forget(|folder| is_stale(folder));
    }

    pub fn forget_git(&self) {
        self.repositories.forget(|_| true);
        self.committed.forget(|_| true);
        self.histories.forget(|_| true);
        self.changes.forget(|_| true);
    }

    /// Only the answers from git that are already here.
    pub fn without_waiting(&self) -> WithoutWaiting<'_> {
        WithoutWaiting(self)
    }
}

/// Git's answers for the keystroke path. The outer `None` means that git has not been asked yet.
pub struct WithoutWaiting<'a>(&'a Disk);

impl WithoutWaiting<'_> {
    pub fn previous(&self, path: &Path) -> Option<Option<Version>> {
        self.0.committed.known(&path.into())
    }

    pub fn history(&self, path: &Path) -> Option<Option<Arc<Collection>>> {
        self.0.histories.known(&path.into())
    }

    pub fn changed_since(&self, project: &Path, commit: &str) -> Option<Option<Arc<[String]>>> {
        self.0.changes.known(&(project.into(), commit.into()))
    }
}

impl Workspace for Disk {
    fn file(&self, path: &Path, dialect: &'static dyn Dialect) -> File {
        self.files.get(path.into(), || Self::read(path, dialect)).in_dialect(dialect)
    }

    fn exists(&self, path: &Path) -> bool {
        path.symlink_metadata().is_ok()
    }

    fn is_inside(&self, path: &Path, folder: &Path) -> bool {
        super::write::real_path(path).starts_with(super::write::real_path(folder))
    }

    fn folder(&self, folder: &Path, glob: &str, dialect: &'static dyn Dialect) -> Arc<Collection> {
        self.folders.get((folder.into(), glob.into()), || {
            let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
            let mut paths: Vec<PathBuf> = entries
                .filter(|entry| fast_glob::glob_match(glob, entry.file_name().as_encoded_bytes()))
                .map(|entry| entry.path())
                .collect();
            paths.sort();
            Arc::new(Collection::new(
                paths.into_iter().map(|path| (path.clone(), self.file(&path, dialect))).collect(),
                false,
            ))
        })
    }

    fn names(&self, folder: &Path) -> Vec<String> {
        let name = |entry: std::fs::DirEntry| {
            Some(entry.file_name().into_string().ok()? + if entry.path().is_dir() { "/" } else { "" })
        };
        let mut names: Vec<String> =
            std::fs::read_dir(folder).into_iter().flatten().flatten().filter_map(name).collect();
        names.sort();
        names
    }

    fn previous(&self, path: &Path, dialect: &'static dyn Dialect) -> Option<Version> {
        self.committed.get(path.into(), || {
            let bytes = self.repository(path.parent()?)?.blob(self.since.as_deref().unwrap_or("HEAD"), path)?;
            let origin =
                self.since.as_deref().map_or("git HEAD".into(), |revision| format!("revision {}", quoted(revision)));
            Some(Version { document: File::from_bytes(&bytes, dialect).document()?.clone(), origin })
        })
    }

    fn history(&self, path: &Path) -> Option<Arc<Collection>> {
        self.histories.get(path.into(), || self.repository(path.parent()?)?.history(path).map(Arc::new))
    }

    fn changed_since(&self, project: &Path, commit: &str) -> Option<Arc<[String]>> {
        self.changes.get((project.into(), commit.into()), || {
            self.repository(project)?.changed_since(commit, project).map(Into::into)
        })
    }

    fn resolve_commit(&self, project: &Path, revision: &str) -> Option<String> {
        self.repository(project)?.resolve(revision)
    }

    fn backups(&self, path: &Path) -> Vec<PathBuf> {
        backup::list(path, self.identify(path).and_then(|subject| subject.format.behaviour().backups()))
    }
}

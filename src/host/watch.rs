//! Watching the disk ourselves, since Neovim and Helix do not do it for us.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use notify::{EventKindMask, PathOp, RecommendedWatcher, Watcher as _};

use super::Disk;

/// The folders of a repository in which its branches are kept.
const BRANCHES: [&str; 2] = ["refs/heads", "reftable"];

/// Watches single folders, so that an ignored tree such as `node_modules` costs nothing.
pub struct Watcher {
    inner: RecommendedWatcher,
    folders: HashSet<PathBuf>,
    repositories: HashSet<PathBuf>,
    git_folders: HashSet<PathBuf>,
}

/// What a change to one of git's own files means.
pub enum GitChange {
    /// A repository was made or removed.
    Repository,
    /// `HEAD` may be another commit.
    Commits,
    Index,
    Other,
}

impl Watcher {
    /// `report` gets the paths that changed; or none, if events were lost and anything may have.
    pub fn new(report: impl Fn(Vec<PathBuf>) + Send + 'static) -> notify::Result<Self> {
        let handler = move |event: notify::Result<notify::Event>| match event {
            Ok(event) if event.need_rescan() => report(Vec::new()),
            Ok(event) if !event.paths.is_empty() && !event.kind.is_access() => report(event.paths),
            _ => {}
        };
        let inner = RecommendedWatcher::new(handler, notify::Config::default().with_event_kinds(EventKindMask::CORE))?;
        Ok(Self {
            inner,
            folders: HashSet::default(),
            repositories: HashSet::default(),
            git_folders: HashSet::default(),
        })
    }

    /// Starts to watch those of `folders` that are new. Gives them, and the system's refusal if it has no room.
    pub fn watch<'a>(&mut self, folders: impl Iterator<Item = &'a Path>) -> (Vec<PathBuf>, Option<notify::Error>) {
        let new = folders.filter(|folder| !self.folders.contains(*folder) && self.folders.insert(folder.into()));
        let new: Vec<PathBuf> = new.map(Into::into).collect();
        let mut pending: Vec<PathOp> = new.iter().map(PathOp::watch_non_recursive).collect();
        // A folder may be gone or closed to us by now, which is no reason to give up on the others.
        while !pending.is_empty()
            && let Err(failure) = self.inner.update_paths(pending)
        {
            if matches!(failure.source.kind, notify::ErrorKind::MaxFilesWatch) {
                return (new, Some(failure.source));
            }
            pending = failure.remaining;
        }
        (new, None)
    }

    /// Starts to watch the `HEAD`, index and branches of the repository around `folder`. Gives whether it is new.
    pub fn watch_repository(&mut self, folder: &Path, disk: &Disk) -> bool {
        let Some(repository) = disk.repository(folder).filter(|found| !self.repositories.contains(&found.root)) else {
            return false;
        };
        let mut folders = repository.state_folders();
        // Git does not know a repository that it is still making, or may not be installed.
        folders.extend(folders.is_empty().then(|| repository.root.join(".git")));
        self.repositories.insert(repository.root);
        for folder in folders {
            let branches = BRANCHES.map(|inner| PathOp::watch_recursive(folder.join(inner)));
            std::iter::once(PathOp::watch_non_recursive(&folder))
                .chain(branches)
                .for_each(|watch| drop(self.inner.update_paths(vec![watch])));
            self.git_folders.insert(folder);
        }
        true
    }

    /// Forgets the folders at and below `path`, whose watches ended if it was removed or renamed.
    /// Gives whether it was one.
    pub fn forget(&mut self, path: &Path) -> bool {
        let was_watched = self.folders.contains(path);
        if was_watched {
            self.folders.retain(|folder| !folder.starts_with(path));
            self.repositories.retain(|root| !root.starts_with(path));
        }
        was_watched
    }

    /// Forgets the repository whose `.git` holds `path`.
    pub fn forget_repository(&mut self, path: &Path) {
        self.repositories.retain(|root| !path.starts_with(root.join(".git")));
    }

    /// Nothing, if `path` is not one of git's own.
    pub fn git_change(&self, path: &Path) -> Option<GitChange> {
        if path.ends_with(".git") {
            return Some(GitChange::Repository);
        }
        let folder = path.ancestors().skip(1).find(|folder| self.git_folders.contains(*folder))?;
        let name = path.strip_prefix(folder).ok()?;
        Some(match name.to_str() {
            _ if name.extension().is_some_and(|extension| extension == "lock") => GitChange::Other,
            Some("refs" | "reftable") => GitChange::Repository,
            Some("HEAD" | "packed-refs" | "shallow") => GitChange::Commits,
            Some("index") => GitChange::Index,
            _ if BRANCHES.iter().any(|branches| name.starts_with(branches)) => GitChange::Commits,
            _ => GitChange::Other,
        })
    }
}

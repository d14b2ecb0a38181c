//! Watching the disk ourselves, since Neovim and Helix do not do it for us.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use notify::{EventKindMask, PathOp, RecommendedWatcher, Watcher as _};

use super::Disk;

/// Watches single folders, so that an ignored tree such as `node_modules` costs nothing.
pub struct Watcher {
    inner: RecommendedWatcher,
    folders: HashSet<PathBuf>,
    repositories: HashSet<PathBuf>,
    git_folders: Vec<PathBuf>,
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
        Ok(Self { inner, folders: HashSet::default(), repositories: HashSet::default(), git_folders: Vec::new() })
    }

    /// Starts to watch those of `folders` that are new. Gives whether any was, or the system's refusal.
    pub fn watch<'a>(&mut self, folders: impl IntoIterator<Item = &'a Path>) -> notify::Result<bool> {
        let new = folders.into_iter().filter(|folder| !self.folders.contains(*folder) && folder.is_dir());
        let new: Vec<PathBuf> = new.map(Into::into).collect();
        self.folders.extend(new.iter().cloned());
        let any = !new.is_empty();
        let mut pending: Vec<PathOp> = new.into_iter().map(PathOp::watch_non_recursive).collect();
        // A folder may be gone or closed to us by now, which is no reason to give up on the others.
        while let Err(failure) = self.inner.update_paths(pending) {
            if matches!(failure.source.kind, notify::ErrorKind::MaxFilesWatch) {
                return Err(failure.source);
            }
            pending = failure.remaining;
        }
        Ok(any)
    }

    /// Starts to watch the `HEAD`, index and branches of the repository around `folder`.
    pub fn watch_repository(&mut self, folder: &Path, disk: &Disk) {
        let Some(repository) =
            disk.repository(folder).filter(|repository| !self.repositories.contains(&repository.root))
        else {
            return;
        };
        let folders = repository.state_folders();
        self.repositories.extend((!folders.is_empty()).then_some(repository.root));
        for folder in folders {
            let branches = ["refs/heads", "reftable"].map(|inner| PathOp::watch_recursive(folder.join(inner)));
            std::iter::once(PathOp::watch_non_recursive(&folder))
                .chain(branches)
                .for_each(|watch| drop(self.inner.update_paths(vec![watch])));
            self.git_folders.push(folder);
        }
    }

    pub fn is_watching(&self, folder: &Path) -> bool {
        self.folders.contains(folder)
    }

    /// Forgets the folders at and below `path`, whose watches ended when it was removed or renamed.
    pub fn forget(&mut self, path: &Path) {
        self.folders.retain(|folder| !folder.starts_with(path));
    }

    pub fn concerns_git(&self, path: &Path) -> bool {
        path.ends_with(".git") || self.git_folders.iter().any(|folder| path.starts_with(folder))
    }
}

//! Watching the disk ourselves, since Neovim and Helix do not do it for us.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use notify::{EventKindMask, PathOp, RecommendedWatcher, Watcher as _};

use super::Disk;

/// The folders of a repository in which its branches are kept.
const BRANCHES: [&str; 2] = ["refs/heads", "reftable"];

/// What one of the system's watches is made to cover.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Linux has no other kind, and an ignored tree such as `node_modules` then costs nothing.
    Folder,
    /// A whole workspace folder. macOS runs out of files with a watch for each folder, and on Windows
    /// a watch keeps the folders above it from being renamed.
    Tree,
}

impl Reach {
    pub const OF_THIS_SYSTEM: Self = if cfg!(any(target_os = "macos", windows)) { Self::Tree } else { Self::Folder };
}

/// The folders whose changes matter. Their paths are sorted, so that all below one lie together.
pub struct Watches {
    inner: RecommendedWatcher,
    reach: Reach,
    trees: HashSet<PathBuf>,
    folders: BTreeSet<PathBuf>,
    repositories: BTreeSet<PathBuf>,
    git_folders: BTreeSet<PathBuf>,
}

/// What a change at a path means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    File,
    /// A folder has come or gone.
    Folder,
    /// `HEAD` may be another commit, or a repository was made or removed.
    Commits,
    Index,
    Nothing,
}

impl Watches {
    /// `report` gets the paths that changed; or none, if events were lost and anything may have.
    pub fn new(reach: Reach, report: impl Fn(Vec<PathBuf>) + Send + 'static) -> notify::Result<Self> {
        let handler = move |event: notify::Result<notify::Event>| match event {
            Ok(event) if event.need_rescan() => report(Vec::new()),
            Ok(event) if !event.paths.is_empty() && !event.kind.is_access() => report(event.paths),
            Ok(_) => {}
            Err(error) => tracing::warn!("a watch failed: {error}"),
        };
        let inner = RecommendedWatcher::new(handler, notify::Config::default().with_event_kinds(EventKindMask::CORE))?;
        let (folders, repositories, git_folders) = Default::default();
        Ok(Self { inner, reach, trees: HashSet::default(), folders, repositories, git_folders })
    }

    /// Says where most of the folders will lie.
    pub fn add_roots(&mut self, roots: &[PathBuf]) {
        for root in roots.iter().filter(|_| self.reach == Reach::Tree) {
            if !self.trees.contains(root) && self.inner.update_paths(vec![PathOp::watch_recursive(root)]).is_ok() {
                self.trees.insert(root.clone());
            }
        }
    }

    /// A tree's watch does not follow links.
    fn is_in_tree(&self, folder: &Path) -> bool {
        !self.trees.is_empty()
            && folder
                .ancestors()
                .find(|above| self.trees.contains(*above) || above.is_symlink())
                .is_some_and(|top| self.trees.contains(top))
    }

    /// Starts to watch those of `folders` that are new. Gives them, and the system's refusal if it has no room.
    pub fn add_folders<'a>(
        &mut self,
        folders: impl Iterator<Item = &'a Path>,
    ) -> (Vec<PathBuf>, Option<notify::Error>) {
        let new = folders.filter(|folder| !self.folders.contains(*folder) && self.folders.insert(folder.into()));
        let new: Vec<PathBuf> = new.map(Into::into).collect();
        let mut pending: Vec<PathOp> =
            new.iter().filter(|folder| !self.is_in_tree(folder)).map(PathOp::watch_non_recursive).collect();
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
    pub fn add_repository(&mut self, folder: &Path, disk: &Disk) -> bool {
        let Some(repository) = disk.repository(folder).filter(|found| !self.repositories.contains(&found.root)) else {
            return false;
        };
        let mut folders = repository.state_folders();
        // Git does not know a repository that it is still making, or may not be installed.
        folders.extend(folders.is_empty().then(|| repository.root.join(".git")));
        self.repositories.insert(repository.root);
        for folder in folders {
            if !self.is_in_tree(&folder) {
                let branches = BRANCHES.map(|inner| PathOp::watch_recursive(folder.join(inner)));
                for watch in std::iter::once(PathOp::watch_non_recursive(&folder)).chain(branches) {
                    drop(self.inner.update_paths(vec![watch]));
                }
            }
            self.git_folders.insert(folder);
        }
        true
    }

    /// Also forgets what was watched at and below `path`, whose watches ended if it was removed or renamed.
    pub fn event_at(&mut self, path: &Path) -> Event {
        if let Some(event) = self.git_event_at(path) {
            return event;
        }
        if self.folders.contains(path) {
            // Windows reports a folder as changed whenever a file in it is.
            if self.is_in_tree(path) && path.is_dir() && cfg!(windows) {
                return Event::Nothing;
            }
            [&mut self.folders, &mut self.repositories].into_iter().for_each(|paths| remove_tree(paths, path));
            self.trees.remove(path);
            return Event::Folder;
        }
        if self.is_in_tree(path) && path.parent().is_some_and(|folder| !self.folders.contains(folder)) {
            return Event::Nothing;
        }
        if path.is_dir() { Event::Folder } else { Event::File }
    }

    /// Nothing, if `path` is not one of git's own.
    fn git_event_at(&mut self, path: &Path) -> Option<Event> {
        let folder = path.ancestors().find(|folder| folder.ends_with(".git") || self.git_folders.contains(*folder))?;
        let name = path.strip_prefix(folder).ok()?;
        Some(match name.to_str() {
            _ if name.extension().is_some_and(|extension| extension == "lock") => Event::Nothing,
            Some("" | "refs" | "reftable") => {
                folder.parent().into_iter().for_each(|root| _ = self.repositories.remove(root));
                Event::Commits
            }
            Some("HEAD" | "packed-refs" | "shallow") => Event::Commits,
            Some("index") => Event::Index,
            _ if BRANCHES.iter().any(|branches| name.starts_with(branches)) => Event::Commits,
            _ => Event::Nothing,
        })
    }
}

/// Removes `top` and all below it, in a time that does not grow with the rest.
fn remove_tree(paths: &mut BTreeSet<PathBuf>, top: &Path) {
    let from_top = paths.range::<Path, _>((Bound::Included(top), Bound::Unbounded));
    let below: Vec<PathBuf> = from_top.take_while(|path| path.starts_with(top)).cloned().collect();
    for path in below {
        paths.remove(&path);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;
    use std::time::Duration;

    use super::*;

    #[test]
    fn either_reach_tells_of_a_watched_folder_and_not_of_an_ignored_one() {
        for reach in [Reach::Folder, Reach::Tree] {
            let scratch = tempfile::tempdir().unwrap();
            let root = dunce::canonicalize(&scratch).unwrap();
            let [ours, ignored] = ["a/ours", "a/ignored"].map(|name| root.join(name));
            [&ours, &ignored].into_iter().for_each(|folder| std::fs::create_dir_all(folder).unwrap());
            let (sender, changes) = channel();
            let mut watches = Watches::new(reach, move |paths| drop(sender.send(paths))).unwrap();
            watches.add_roots(std::slice::from_ref(&root));
            watches.add_folders([root.as_path(), &ours].into_iter());
            assert_eq!(watches.is_in_tree(&ours), reach == Reach::Tree);

            [&ignored, &ours].into_iter().for_each(|folder| std::fs::write(folder.join("x.json"), "").unwrap());
            let paths = std::iter::repeat_with(|| changes.recv_timeout(Duration::from_secs(60)).unwrap()).flatten();
            let mut files = paths.filter(|path| path.ends_with("x.json"));
            assert_eq!(files.find(|path| watches.event_at(path) == Event::File), Some(ours.join("x.json")));
        }
    }
}

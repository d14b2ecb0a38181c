//! What each file's check looked at, so that a change rechecks only the files that it can affect.

use std::path::{Path, PathBuf};

use dashmap::DashMap;
use foldhash::HashSet;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Input {
    /// The text of a file, or of the files in a folder.
    Content(PathBuf),
    /// Whether something is on disk there.
    Presence(PathBuf),
    /// What git says has changed, which any write can alter.
    WorkingTree,
}

impl Input {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Content(path) | Self::Presence(path) => Some(path),
            Self::WorkingTree => None,
        }
    }
}

/// For each input, the files whose checks read it.
#[derive(Default)]
pub struct Inputs(DashMap<Input, HashSet<PathBuf>>);

impl Inputs {
    /// Gives whether no check has read `input` before.
    pub fn record(&self, input: Input, reader: &Path) -> bool {
        let mut readers = self.0.entry(input).or_default();
        let is_new = readers.is_empty();
        if !readers.contains(reader) {
            readers.insert(reader.into());
        }
        is_new
    }

    pub fn forget(&self, reader: &Path) {
        self.0.retain(|_, readers| {
            readers.remove(reader);
            !readers.is_empty()
        });
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.0.iter().filter_map(|entry| entry.key().path().map(Into::into)).collect()
    }

    /// Calls `visit` with the files that read the text of `path`, alone or with its folder.
    pub fn with_readers_of_text(&self, path: &Path, mut visit: impl FnMut(&HashSet<PathBuf>)) {
        for content in path.ancestors().take(2) {
            self.0.get(&Input::Content(content.into())).into_iter().for_each(|readers| visit(&readers));
        }
    }

    /// The files that a change on disk at or above `changed` can affect.
    pub fn affected_by(&self, changed: &HashSet<PathBuf>) -> HashSet<PathBuf> {
        let folders: HashSet<&Path> = changed.iter().filter_map(|path| path.parent()).collect();
        let is_affected = |input: &Input| {
            matches!(input, Input::Content(folder) if folders.contains(folder.as_path()))
                || input.path().is_none_or(|path| path.ancestors().any(|above| changed.contains(above)))
        };
        self.0.iter().filter(|entry| is_affected(entry.key())).flat_map(|entry| entry.value().clone()).collect()
    }
}

//! Finding our files below a folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use ignore::WalkBuilder;

use super::Disk;
use crate::config::{self, Config, Subject};
use crate::engine::missing_files;
use crate::formats::{self, Glob};

/// Never ours, and huge, also in a project that has no `.gitignore`.
const SKIPPED: [&str; 2] = [".git", "node_modules"];

#[derive(Default)]
pub struct Discovered {
    /// What has one of our names, and the required files that are missing. See [`Subject::is_ours`].
    pub subjects: BTreeMap<PathBuf, Subject>,
    pub configs: Vec<Arc<Config>>,
    /// Every folder that was looked in.
    pub folders: HashSet<PathBuf>,
}

/// Follows `.gitignore` for folders, but finds our own files and folders even when they are ignored.
pub fn discover(root: &Path, disk: &Disk) -> Discovered {
    let mut found = Discovered::default();
    let walk = WalkBuilder::new(root)
        .hidden(false)
        .require_git(false)
        .filter_entry(|entry| {
            entry.file_type().is_some_and(|kind| kind.is_dir())
                && (entry.depth() == 0 || !SKIPPED.iter().any(|name| entry.file_name() == *name))
        })
        .build();
    let mut ignored = Vec::new();
    for folder in walk.flatten() {
        found.look_in(folder.path(), disk, &mut ignored);
    }
    while let Some(folder) = ignored.pop() {
        found.look_in(&folder, disk, &mut ignored);
    }
    found
}

/// As [`discover`], and also the files of the projects between `top` and `folder`, which lies below it.
pub(super) fn discover_around(folder: &Path, top: &Path, disk: &Disk) -> Discovered {
    let mut found = discover(folder, disk);
    let mut pending: Vec<PathBuf> =
        folder.ancestors().take_while(|above| above.starts_with(top)).map(Into::into).collect();
    while let Some(folder) = pending.pop() {
        found.look_in(&folder, disk, &mut pending);
    }
    found
}

impl Discovered {
    /// Takes our files in `folder`, and adds to `ours` the subfolders that a format's glob goes through.
    fn look_in(&mut self, folder: &Path, disk: &Disk, ours: &mut Vec<PathBuf>) {
        if !self.folders.insert(folder.into()) {
            return;
        }
        let config = disk.config(folder);
        if !config.sources.is_empty() && !self.configs.iter().any(|known| Arc::ptr_eq(known, &config)) {
            self.configs.push(config.clone());
        }
        let has_own_globs = config.own_globs().next().is_some();
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            let (name, kind) = (entry.file_name(), entry.file_type().ok());
            if (has_own_globs && name != config::FILE_NAME) || name.as_encoded_bytes().ends_with(b".json") {
                self.subjects.extend(config.identify(&entry.path()).map(|subject| (entry.path(), subject)));
            }
            // A link is followed only under one of our names, so a loop of links cannot trap the walk.
            let is_link = kind.is_some_and(|kind| kind.is_symlink());
            if (is_link || kind.is_some_and(|kind| kind.is_dir())) && is_on_the_way(&entry.path(), &config, is_link) {
                ours.push(entry.path());
            }
        }
        self.subjects
            .extend(missing_files(folder, &config, disk).into_iter().map(|subject| (subject.path.clone(), subject)));
    }
}

/// Whether a glob names `folder` on its way, or reaches it with a wildcard below a folder that it names.
pub(super) fn is_on_the_way(folder: &Path, config: &Config, is_link: bool) -> bool {
    let goes_through = |glob: &Glob, starts: &dyn Fn(&Path) -> bool| {
        let named = Path::new(glob.folder());
        let depth = |path: &Path| path.components().count();
        let is_at = |place: &Path, part: &Path| {
            depth(part) > 0 && place.ends_with(part) && place.ancestors().nth(depth(part)).is_some_and(starts)
        };
        named.ancestors().any(|part| is_at(folder, part))
            || !is_link && glob.descends() && folder.ancestors().any(|above| is_at(above, named))
    };
    let mut built_in = formats::built_in().iter().flat_map(|format| format.globs());
    built_in.any(|glob| goes_through(glob, &|_| true))
        || config.own_globs().any(|glob| goes_through(glob, &|start| start == config.folder))
}

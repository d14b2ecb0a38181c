//! The files of ours that may have been written since the last commit.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::discover::discover_around;
use super::{Discovered, Disk, read};
use crate::workspace::Workspace;

/// Our files below `folder`, and those of the projects that it lies in, that differ from `HEAD` or
/// are not in it. Without git that is all of them. A missing file counts only if `HEAD` has it.
pub fn changed_around(folder: &Path, disk: &Disk) -> Discovered {
    let top = disk.repository(folder).map_or(folder.into(), |repository| repository.root);
    let mut found = discover_around(folder, &top, disk);
    let mut by_repository: HashMap<_, Vec<PathBuf>> = HashMap::new();
    for path in found.subjects.keys() {
        by_repository.entry(disk.repository(&path.with_file_name(""))).or_default().push(path.clone());
    }
    for (repository, paths) in by_repository {
        let mut committed = repository.and_then(|repository| repository.at_head(&paths)).into_iter().flatten();
        for path in paths {
            // A checkout may have changed the line ends.
            let text = |bytes: Vec<u8>| bytes.into_iter().filter(|&byte| byte != b'\r').collect::<Vec<_>>();
            let before = committed.next().flatten().map(text);
            if read::bytes(&path).is_ok_and(|now| now.map(text) == before) {
                found.subjects.remove(&path);
            }
        }
    }
    found.subjects.retain(|path, subject| subject.is_ours(disk.file(path, subject.format.dialect()).decoded()));
    found
}

//! The files of ours that may have been written since the last commit.

use std::path::Path;

use super::{Discovered, Disk, discover, discover_usual, read};
use crate::workspace::Workspace;

/// Our files below `folder`, and those of the projects that it lies in, that differ from `HEAD` or
/// are not in it. Without git that is all of them. A missing file counts only if `HEAD` has it.
pub fn changed_around(folder: &Path, disk: &Disk) -> Discovered {
    let top = disk.repository(folder).map_or(folder.into(), |repository| repository.root);
    let mut found = discover(folder, disk);
    let above =
        discover_usual(folder.ancestors().take_while(|above| above.starts_with(&top)).map(Into::into).collect(), disk);
    found.subjects.extend(above.subjects);
    found.subjects.retain(|path, _| read::bytes(path).ok() != disk.previous_bytes(path).ok().or(Some(None)));
    found.subjects.retain(|path, subject| subject.is_ours(disk.file(path, subject.format.dialect()).decoded()));
    found
}

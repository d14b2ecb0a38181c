//! Backups: making one that replaces nothing, and listing them.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use tempfile::NamedTempFile;

use crate::workspace::is_backup;

/// Saves `bytes` as `NAME.backup-<unix seconds>` beside `path`.
pub(super) fn beside(path: &Path, bytes: &[u8], now: Timestamp) -> io::Result<PathBuf> {
    let name = |attempt: i64| {
        let mut name = path.as_os_str().to_owned();
        name.push(format!(".backup-{}", now.as_second() + attempt));
        name.into()
    };
    save(path, bytes, name)
}

/// Writes to the first of the names that is free, as privately as `original` is kept.
pub(super) fn save(original: &Path, bytes: &[u8], name: impl Fn(i64) -> PathBuf) -> io::Result<PathBuf> {
    // It gets its name last, because half a backup would pass for a whole one.
    let mut file = NamedTempFile::new_in(name(0).with_file_name(""))?;
    file.write_all(bytes)?;
    if let Ok(original) = fs::metadata(original) {
        file.as_file().set_permissions(original.permissions())?;
    }
    file.as_file().sync_all()?;
    let mut attempt = 0;
    loop {
        match file.persist_noclobber(name(attempt)) {
            Ok(_) => return Ok(name(attempt)),
            Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => (file, attempt) = (taken.file, attempt + 1),
            Err(refused) => return Err(refused.error),
        }
    }
}

/// The backups of `path`, newest first. `workflows_own` is a glob, from its folder, for more of them.
pub(super) fn list(path: &Path, workflows_own: Option<&str>) -> Vec<PathBuf> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let in_folder = |folder: PathBuf| {
        fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry))
    };
    let own = in_folder(path.with_file_name(""))
        .filter(|(other, _)| is_backup(other) && other.rsplit_once(".backup-").is_some_and(|(stem, _)| stem == name));
    let of_workflow = workflows_own.and_then(|glob| glob.rsplit_once('/')).into_iter().flat_map(|(folder, glob)| {
        in_folder(path.with_file_name(folder)).filter(move |(other, _)| fast_glob::glob_match(glob, other))
    });
    let mut dated: Vec<_> = own
        .chain(of_workflow)
        .filter_map(|(_, entry)| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
        .collect();
    dated.sort();
    dated.into_iter().rev().map(|(_, path)| path).collect()
}

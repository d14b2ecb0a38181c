//! Paths as text, without asking the disk.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

/// Whether this platform's usual file system takes `A` and `a` for one name.
pub const IGNORES_CASE: bool = cfg!(any(windows, target_os = "macos"));

/// `name` in a form that is equal for all the names of one file.
pub fn fold_case(name: &str) -> Cow<'_, str> {
    if IGNORES_CASE { name.to_lowercase().into() } else { name.into() }
}

/// `path` without `.`, and with each `..` applied.
pub fn normalize(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut clean, component| {
        match component {
            Component::CurDir => {}
            Component::ParentDir if clean.file_name().is_some() => drop(clean.pop()),
            Component::ParentDir if clean.has_root() => {}
            other => clean.push(other),
        }
        clean
    })
}

/// The way from `folder` down to `path`, with forward slashes.
pub fn relative_text(path: &Path, folder: &Path) -> Option<String> {
    let relative = path.strip_prefix(folder).ok()?.to_string_lossy();
    Some(if cfg!(windows) { relative.replace('\\', "/") } else { relative.into() })
}

/// Whether a path with forward slashes is a backup that we put beside a file.
pub fn is_own_backup(path: &str) -> bool {
    let numbered =
        |(_, suffix): (&str, &str)| !suffix.is_empty() && suffix.chars().all(|c| c.is_ascii_digit() || c == '-');
    path.rsplit_once(".backup-").is_some_and(numbered)
}

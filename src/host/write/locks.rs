//! Taking turns: with our other processes, and with a workflow's own tool.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::WriteError;

/// A tool that died leaves its lock behind. After this long the tools take it over, and so do we.
const STALE_AFTER: Duration = Duration::from_secs(10);

/// The folder itself is locked, so that no lock file is left in the project.
#[cfg(unix)]
pub fn lock_folder(folder: &Path) -> Option<fs::File> {
    // Opening a pipe under the folder's name would wait for ever.
    fs::File::open(Some(folder).filter(|folder| folder.is_dir())?).ok().filter(|folder| folder.lock().is_ok())
}

/// A folder cannot be locked here, so a file in the user's temporary folder stands for it.
#[cfg(not(unix))]
pub fn lock_folder(folder: &Path) -> Option<fs::File> {
    let real = crate::host::real_path(folder).to_string_lossy().to_lowercase();
    let path = std::env::temp_dir().join(format!("stateward-{}.lock", crate::host::store::key(&real)));
    fs::OpenOptions::new().create(true).write(true).truncate(false).open(path).ok().filter(|file| file.lock().is_ok())
}

/// The lock of a workflow's tool, held by us until this is dropped.
pub struct ToolLock(PathBuf);

impl ToolLock {
    pub fn take(path: &Path) -> Result<Self, WriteError> {
        let age = || path.symlink_metadata().ok()?.modified().ok()?.elapsed().ok();
        if age().is_some_and(|age| age > STALE_AFTER) {
            drop(fs::remove_dir(path).or_else(|_| fs::remove_file(path)));
        }
        match fs::create_dir(path) {
            Ok(()) => Ok(Self(path.into())),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(WriteError::Locked(path.into())),
            Err(error) => Err(error.into()),
        }
    }
}

impl Drop for ToolLock {
    fn drop(&mut self) {
        drop(fs::remove_dir(&self.0));
    }
}

//! The one way in which a file of the user's is written: locked against our other processes, backed
//! up, atomic, and given up if another program changed the file meanwhile.

use std::fs;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use super::{backup, now, read};
use crate::config::Subject;
use crate::formats::{Behaviour, Beside, NO_CODE, Overwrite};
use crate::syntax::{Dialect, PLAIN_TEXT};
use crate::workspace::{File, normalize};

/// Why a file was not written. Its bytes are as they were.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error("another program changed it meanwhile, so it was left as that program wrote it")]
    Changed,
    #[error("another program wrote to it as it was replaced; what that program wrote is saved as {}", .0.display())]
    Overlapped(PathBuf),
    #[error("a link leads out of the project, to {}", .0.display())]
    LeavesProject(PathBuf),
    #[error("its tool is writing it: {} exists", .0.display())]
    Locked(PathBuf),
    #[error("it is read-only")]
    ReadOnly,
    #[error("it is not text throughout, so it is never rewritten")]
    NotText,
    #[error("{0}")]
    Io(#[from] io::Error),
}

/// When the old bytes are saved first.
#[derive(Clone, Copy, PartialEq)]
pub enum Backup {
    /// Only if they are not plain valid JSON.
    IfBroken,
    /// Because the new text drops or guesses something.
    Always,
}

/// What a write left beside the file.
#[derive(Debug, Default)]
pub struct Saved {
    pub backup: Option<PathBuf>,
}

/// A file that was read in order to be written. No other process of ours writes in its folder meanwhile.
pub struct Target {
    pub file: File,
    path: PathBuf,
    project: PathBuf,
    bytes: Option<Vec<u8>>,
    tool_lock: Option<PathBuf>,
    behaviour: &'static dyn Behaviour,
    _lock: Option<fs::File>,
}

/// `path` with every link on the existing part of it followed.
pub(super) fn real_path(path: &Path) -> PathBuf {
    let path = normalize(path);
    let real = path
        .ancestors()
        .find_map(|existing| Some(existing.canonicalize().ok()?.join(path.strip_prefix(existing).ok()?)));
    real.map_or_else(|| path.clone(), |real| normalize(&real))
}

/// The folder itself is locked, so that no lock file is left in the project.
#[cfg(unix)]
fn lock(folder: &Path) -> Option<fs::File> {
    // Opening a pipe under the folder's name would wait for ever.
    fs::File::open(Some(folder).filter(|folder| folder.is_dir())?).ok().filter(|folder| folder.lock().is_ok())
}

/// A folder cannot be locked here, so one file stands for all of them.
#[cfg(not(unix))]
fn lock(_: &Path) -> Option<fs::File> {
    fs::File::create(std::env::temp_dir().join("stateward.lock")).ok().filter(|file| file.lock().is_ok())
}

impl Target {
    pub fn open(subject: &Subject) -> Self {
        let lock = subject.path.parent().and_then(lock);
        let tool_lock = subject.format.manifest.lock_suffix.as_ref().map(|suffix| {
            let mut name = subject.path.clone().into_os_string();
            name.push(suffix);
            name.into()
        });
        Self {
            tool_lock,
            behaviour: subject.format.behaviour(),
            _lock: lock,
            ..Self::read(&subject.path, &subject.project, subject.format.dialect())
        }
    }

    /// Another file of the same project, under this one's lock.
    pub(super) fn neighbour(&self, path: &Path) -> Self {
        Self::read(path, &self.project, PLAIN_TEXT)
    }

    fn read(path: &Path, project: &Path, dialect: &'static dyn Dialect) -> Self {
        let bytes = read::bytes(path);
        let file = read::as_file(&bytes, dialect);
        Self {
            file,
            path: path.into(),
            project: project.into(),
            bytes: bytes.ok().flatten(),
            tool_lock: None,
            behaviour: NO_CODE,
            _lock: None,
        }
    }

    pub(super) fn bytes(&self) -> Option<&[u8]> {
        self.bytes.as_deref()
    }

    /// Where `path` really is, if that is inside the project.
    pub(super) fn confine(&self, path: &Path) -> Result<PathBuf, WriteError> {
        let real = real_path(path);
        if real.starts_with(real_path(&self.project)) { Ok(real) } else { Err(WriteError::LeavesProject(real)) }
    }

    /// Saves the bytes on disk beside the file, and `unsaved` too where it differs.
    pub fn back_up(&self, unsaved: Option<&str>) -> Result<Vec<PathBuf>, WriteError> {
        self.confine(&self.path.with_file_name(""))?;
        let unsaved = unsaved.filter(|text| self.file.document().is_none_or(|document| document.text() != *text));
        let versions =
            [self.bytes(), unsaved.map(str::as_bytes)].into_iter().flatten().filter(|bytes| !bytes.is_empty());
        Ok(versions.map(|bytes| backup::beside(&self.path, bytes, now())).collect::<io::Result<_>>()?)
    }

    /// Makes one of the writes that the workflow asks for beside the file. Gives the files that it wrote.
    pub fn write_beside(&self, beside: &Beside) -> Result<Vec<PathBuf>, WriteError> {
        match beside {
            Beside::Copy(name) => {
                std::fs::create_dir_all(self.confine(&name(0).with_file_name(""))?)?;
                Ok(self.bytes().map(|bytes| backup::save(&self.path, bytes, name)).transpose()?.into_iter().collect())
            }
            Beside::Replace { path, text, may_hold_writing } => {
                let neighbour = self.neighbour(path);
                let mut written = if *may_hold_writing { neighbour.back_up(None)? } else { Vec::new() };
                neighbour.overwrite(text)?;
                written.push(path.clone());
                Ok(written)
            }
            Beside::Append { path, text } => {
                let real = self.confine(path)?;
                fs::create_dir_all(real.with_file_name(""))?;
                fs::OpenOptions::new().create(true).append(true).open(real)?.write_all(text.as_bytes())?;
                Ok(vec![path.clone()])
            }
        }
    }

    /// Creates or replaces the file with `text`, as plain UTF-8.
    pub fn write(&self, text: &str, backup: Backup) -> Result<Saved, WriteError> {
        let real = self.confine(&self.path)?;
        if let Some(lock) = self.tool_lock.as_ref().filter(|lock| lock.exists()) {
            return Err(WriteError::Locked(lock.clone()));
        }
        let content = match &self.file {
            File::Missing => return create(&real, text).map(|()| Saved::default()),
            File::Unreadable(cause) => return Err(io::Error::other(cause.to_string()).into()),
            File::Text(content) if content.undecodable.is_some() || self.bytes.is_none() => {
                return Err(WriteError::NotText);
            }
            File::Text(content) => content,
        };
        // Replacing a file needs no permission on the file itself, so that is looked at here.
        if fs::metadata(&real)?.permissions().readonly() {
            return Err(WriteError::ReadOnly);
        }
        let is_plain =
            content.marked_as.is_none() && content.document.sound_root().is_some_and(|root| root.is_container());
        let is_destructive = backup == Backup::Always;
        let saved = Saved { backup: if is_destructive || !is_plain { self.back_up(None)?.pop() } else { None } };
        let write = Overwrite { path: &self.path, old: &content.document, new: text, is_destructive, now: now() };
        for beside in self.behaviour.beside_write(&write, &super::Disk::default()) {
            self.write_beside(&beside)?;
        }
        self.replace(&real, text, || {})?;
        Ok(saved)
    }

    /// Creates or replaces the file without a backup.
    pub(super) fn overwrite(&self, text: &str) -> Result<(), WriteError> {
        let real = self.confine(&self.path)?;
        if self.bytes.is_some() { self.replace(&real, text, || {}) } else { create(&real, text) }
    }

    /// `last_moment` runs between the last look at the file and the rename, where tests put a racing writer.
    fn replace(&self, real: &Path, text: &str, last_moment: impl FnOnce()) -> Result<(), WriteError> {
        let mut new = AtomicWriteFile::open(real)?;
        new.write_all(text.as_bytes())?;
        // The slow part is done before the last look, to keep the gap after it short.
        new.sync_all()?;
        let mut old = fs::File::open(real).map_err(|_| WriteError::Changed)?;
        if read::bytes(real)?.as_deref() != self.bytes() {
            return Err(WriteError::Changed);
        }
        last_moment();
        new.commit()?;
        // A writer that slipped into the gap wrote to the file we still hold open.
        let mut replaced = Vec::new();
        old.read_to_end(&mut replaced)?;
        if Some(&replaced[..]) != self.bytes() {
            return Err(WriteError::Overlapped(backup::beside(&self.path, &replaced, now())?));
        }
        Ok(())
    }
}

/// Puts a whole file at `path`, unless one has appeared there.
fn create(path: &Path, text: &str) -> Result<(), WriteError> {
    let folder = path.with_file_name("");
    fs::create_dir_all(&folder)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut new = builder.tempfile_in(folder)?;
    new.write_all(text.as_bytes())?;
    new.as_file().sync_all()?;
    match new.persist_noclobber(path) {
        Err(refused) if refused.error.kind() == ErrorKind::AlreadyExists => Err(WriteError::Changed),
        outcome => Ok(outcome.map(drop).map_err(|refused| refused.error)?),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn target_with(bytes: &str) -> (tempfile::TempDir, Target) {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("a.json"), bytes).unwrap();
        let target = Target::read(&folder.path().join("a.json"), folder.path(), crate::syntax::JSON);
        (folder, target)
    }

    #[test]
    fn a_file_that_changed_since_it_was_read_is_left_alone() {
        let (_folder, target) = target_with("[1]");
        fs::write(&target.path, "[2]").unwrap();
        assert!(matches!(target.write("[3]", Backup::IfBroken), Err(WriteError::Changed)));
        assert_eq!(fs::read_to_string(&target.path).unwrap(), "[2]");
    }

    #[cfg(unix)]
    #[test]
    fn what_a_writer_wrote_in_the_last_moment_is_saved() {
        let (_folder, target) = target_with("[1]");
        let outcome = target.replace(&target.path, "[3]", || fs::write(&target.path, "[2]").unwrap());
        let Err(WriteError::Overlapped(saved)) = outcome else { panic!("{outcome:?}") };
        assert_eq!(fs::read_to_string(saved).unwrap(), "[2]");
    }

    #[test]
    fn a_file_that_appears_is_not_overwritten() {
        let (folder, _) = target_with("");
        let target = Target::read(&folder.path().join("b.json"), folder.path(), crate::syntax::JSON);
        fs::write(&target.path, "[2]").unwrap();
        assert!(matches!(target.write("[3]", Backup::IfBroken), Err(WriteError::Changed)));
        assert_eq!(fs::read_to_string(&target.path).unwrap(), "[2]");
    }

    #[test]
    fn two_backups_in_one_second_both_survive() {
        let ((_folder, target), second) = (target_with("[1]"), now());
        let saved = ["first", "second"].map(|text| backup::beside(&target.path, text.as_bytes(), second).unwrap());
        assert_eq!(saved.map(|path| fs::read_to_string(path).unwrap()), ["first", "second"]);
    }
}

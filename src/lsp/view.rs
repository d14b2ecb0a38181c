//! The workspace as the editor has it: open buffers over the disk.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::buffer::Buffer;
use super::inputs::Input;
use super::live::Job;
use super::session::Session;
use crate::syntax::Dialect;
use crate::workspace::{Collection, File, Version, Workspace};

/// Whether an answer that needs git is waited for.
#[derive(Clone, Copy, PartialEq)]
pub enum Git {
    Ask,
    /// For the keystroke path. What git has not said yet leaves its rules silent.
    OnlyKnown,
}

impl Git {
    /// Git may be run for a file as it was opened, and never once it is being typed in.
    pub fn for_buffer(buffer: Option<&Buffer>) -> Self {
        if buffer.is_some_and(|buffer| buffer.is_edited) { Self::OnlyKnown } else { Self::Ask }
    }
}

pub struct View<'a> {
    session: &'a Session,
    git: Git,
    /// The file being checked, if it must be checked again when what it looks at changes.
    reader: Option<&'a Path>,
    lacked_git: Cell<bool>,
}

/// A folder's files with the open ones laid over them. It is kept, since each result reads the same tasks.
pub struct Overlay {
    on_disk: Arc<Collection>,
    serials: Vec<u64>,
    files: Arc<Collection>,
}

impl<'a> View<'a> {
    pub fn new(session: &'a Session, git: Git) -> Self {
        Self { session, git, reader: None, lacked_git: Cell::new(false) }
    }

    pub fn read_by(self, reader: &'a Path) -> Self {
        Self { reader: Some(reader), ..self }
    }

    pub fn lacked_git(&self) -> bool {
        self.lacked_git.get()
    }

    fn record(&self, input: impl FnOnce() -> Input) {
        if self.reader.is_some_and(|reader| self.session.inputs.record(input(), reader)) {
            self.session.tell_live(Job::Watch);
        }
    }

    fn of_git<T>(&self, known: impl FnOnce() -> Option<Option<T>>, ask: impl FnOnce() -> Option<T>) -> Option<T> {
        let answer = if self.git == Git::Ask { Some(ask()) } else { known() };
        self.lacked_git.set(self.lacked_git() || answer.is_none());
        answer.flatten()
    }
}

impl Workspace for View<'_> {
    fn file(&self, path: &Path, dialect: &'static dyn Dialect) -> File {
        self.record(|| Input::Content(path.into()));
        self.session.buffer(path).map_or_else(
            || self.session.disk.file(path, dialect),
            |buffer| buffer.document().in_dialect(dialect).into(),
        )
    }

    fn exists(&self, path: &Path) -> bool {
        self.record(|| Input::Presence(path.into()));
        self.session.disk.exists(path)
    }

    fn is_inside(&self, path: &Path, folder: &Path) -> bool {
        self.session.disk.is_inside(path, folder)
    }

    fn folder(&self, folder: &Path, glob: &str, dialect: &'static dyn Dialect) -> Arc<Collection> {
        self.record(|| Input::Content(folder.components().collect()));
        let on_disk = self.session.disk.folder(folder, glob, dialect);
        let open = self.session.buffers_where(|path| {
            path.parent() == Some(folder)
                && path.file_name().is_some_and(|name| fast_glob::glob_match(glob, name.as_encoded_bytes()))
        });
        let (key, serials) = ((folder.into(), glob.into()), open.iter().map(|(_, buffer)| buffer.serial).collect());
        if open.is_empty() {
            self.session.overlays.remove(&key);
            return on_disk;
        }
        let is_current = |overlay: &Overlay| Arc::ptr_eq(&overlay.on_disk, &on_disk) && overlay.serials == serials;
        if let Some(overlay) = self.session.overlays.get(&key).filter(|overlay| is_current(overlay)) {
            return overlay.files.clone();
        }
        let mut files: std::collections::BTreeMap<PathBuf, File> = on_disk.files.iter().cloned().collect();
        files.extend(open.into_iter().map(|(path, buffer)| (path, buffer.document().into())));
        let files = Arc::new(Collection::new(files.into_iter().collect(), false));
        self.session.overlays.insert(key, Overlay { on_disk, serials, files: files.clone() });
        files
    }

    fn names(&self, folder: &Path) -> Arc<[String]> {
        self.session.disk.names(folder)
    }

    fn previous(&self, path: &Path, dialect: &'static dyn Dialect) -> Option<Version> {
        let disk = &self.session.disk;
        let committed = self.of_git(|| disk.without_waiting().previous(path), || disk.previous(path, dialect));
        committed.or_else(|| self.session.last_good.previous(path))
    }

    fn history(&self, path: &Path) -> Option<Arc<Collection>> {
        let disk = &self.session.disk;
        let history = self.of_git(|| disk.without_waiting().history(path), || disk.history(path));
        // A history that is not read yet is not the same as none: it may hold the version that is looked for.
        history.or_else(|| self.lacked_git().then(|| Arc::new(Collection::new(Vec::new(), true))))
    }

    fn changed_since(&self, project: &Path, commit: &str) -> Option<Arc<[String]>> {
        self.record(|| Input::WorkingTree);
        let disk = &self.session.disk;
        self.of_git(|| disk.without_waiting().changed_since(project, commit), || disk.changed_since(project, commit))
    }

    fn resolve_commit(&self, project: &Path, revision: &str) -> Option<String> {
        (self.git == Git::Ask).then(|| self.session.disk.resolve_commit(project, revision)).flatten()
    }

    fn backups(&self, path: &Path) -> Vec<PathBuf> {
        self.session.disk.backups(path)
    }
}

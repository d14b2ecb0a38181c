//! All that the server's threads share. No guard of a map is held while a file is parsed or checked.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};

use dashmap::{DashMap, DashSet};
use ropey::Rope;
use tower_lsp::lsp_types::*;

use super::abilities::Abilities;
use super::buffer::Buffer;
use super::convert::{Ruler, uri_of};
use super::delivery::Channel;
use super::inputs::Inputs;
use super::live::Job;
use super::outbox::Outbox;
use super::view::{Overlay, View};
use crate::config::Subject;
use crate::host::{Disk, LastGood};
use crate::ide::Open;
use crate::syntax::Document;
use crate::workspace::{Content, File, Workspace};

pub struct Session {
    pub abilities: Abilities,
    pub outbox: Outbox,
    pub runtime: tokio::runtime::Handle,
    pub disk: Disk,
    pub last_good: LastGood,
    pub inputs: Inputs,
    pub folders: DashSet<PathBuf>,
    /// The paths in the workspace folders that have one of our names.
    pub known: DashSet<PathBuf>,
    /// The mistakes in configuration files and schemas.
    pub problems: DashMap<PathBuf, Vec<Diagnostic>>,
    pub channels: DashMap<PathBuf, Channel>,
    pub overlays: DashMap<(PathBuf, String), Overlay>,
    /// The texts that the editor is about to write. The watcher may see one before the editor says it is saved.
    pub saving: DashMap<PathBuf, Rope>,
    buffers: DashMap<PathBuf, Arc<Buffer>>,
    encodings: DashMap<PathBuf, Encoding>,
    serials: AtomicU64,
    jobs: mpsc::Sender<Job>,
}

/// What an open file's bytes say that its buffer does not.
#[derive(Clone)]
struct Encoding {
    marked_as: Option<&'static str>,
    /// The file, if it does not decode, and the serial of the buffer that showed it. An editor guesses
    /// at such bytes, so the fault holds until the text is edited.
    undecodable: Option<(Content, u64)>,
}

/// One of our files at one moment.
pub struct Snapshot {
    pub subject: Subject,
    pub buffer: Option<Arc<Buffer>>,
    pub file: File,
    pub document: Document,
    /// The text that the client counts positions in.
    pub text: Rope,
}

impl Snapshot {
    pub fn open<'a>(&'a self, workspace: &'a View) -> Open<'a> {
        Open { subject: &self.subject, document: &self.document, workspace }
    }
}

impl Session {
    pub fn new(abilities: Abilities, outbox: Outbox, jobs: mpsc::Sender<Job>) -> Self {
        Self {
            abilities,
            outbox,
            runtime: tokio::runtime::Handle::current(),
            disk: Disk::default(),
            last_good: LastGood::default(),
            inputs: Inputs::default(),
            folders: DashSet::new(),
            known: DashSet::new(),
            problems: DashMap::new(),
            channels: DashMap::new(),
            overlays: DashMap::new(),
            saving: DashMap::new(),
            buffers: DashMap::new(),
            encodings: DashMap::new(),
            serials: AtomicU64::new(0),
            jobs,
        }
    }

    pub fn tell_live(&self, job: Job) {
        drop(self.jobs.send(job));
    }

    pub fn is_in_workspace(&self, path: &Path) -> bool {
        self.folders.iter().any(|folder| path.starts_with(&*folder))
    }

    pub fn next_serial(&self) -> u64 {
        self.serials.fetch_add(1, Ordering::Relaxed)
    }

    pub fn buffer(&self, path: &Path) -> Option<Arc<Buffer>> {
        self.buffers.get(path).map(|buffer| buffer.clone())
    }

    /// Whether `buffer` is still what the editor has for `path`.
    pub fn is_current(&self, path: &Path, buffer: Option<&Arc<Buffer>>) -> bool {
        self.buffer(path).map(|now| now.serial) == buffer.map(|buffer| buffer.serial)
    }

    pub fn buffers_where(&self, is_wanted: impl Fn(&Path) -> bool) -> Vec<(PathBuf, Arc<Buffer>)> {
        let wanted = self.buffers.iter().filter(|entry| is_wanted(entry.key()));
        wanted.map(|entry| (entry.key().clone(), entry.value().clone())).collect()
    }

    /// Notes that the editor opened, edited or closed `path`, and gives the buffer that it had.
    pub fn set_buffer(&self, path: &Path, buffer: Option<Buffer>) -> Option<Arc<Buffer>> {
        if buffer.as_ref().is_none_or(|buffer| !buffer.is_edited) {
            self.encodings.remove(path);
            self.saving.remove(path);
        }
        match buffer {
            Some(buffer) => self.buffers.insert(path.into(), Arc::new(buffer)),
            None => self.buffers.remove(path).map(|(_, buffer)| buffer),
        }
    }

    /// Reads what is on disk now, and remembers it if it is good.
    pub fn observe(&self, subject: &Subject, saved_by_editor: bool) -> File {
        let (path, buffer) = (&subject.path, self.buffer(&subject.path));
        let file = match &buffer {
            Some(buffer) => self.disk.file_like(path, &buffer.document()),
            None => self.disk.file(path, subject.format.dialect()),
        };
        // A formatter may have changed the buffer after the editor's notice.
        let announced = self.saving.get(path).map(|text| text.clone());
        let is_announced = announced.zip(file.document()).is_some_and(|(text, written)| {
            *written.text() == text || buffer.as_ref().is_some_and(|buffer| *written.text() == buffer.text)
        });
        if saved_by_editor {
            self.saving.remove(path);
        }
        self.last_good.observe(subject, &file, saved_by_editor || is_announced);
        if let Some(buffer) = buffer {
            let content = if let File::Text(content) = &file { Some(content) } else { None };
            let undecodable = content.filter(|content| content.undecodable.is_some());
            let encoding = Encoding {
                marked_as: content.and_then(|content| content.marked_as),
                undecodable: undecodable.map(|content| (content.clone(), buffer.serial)),
            };
            self.encodings.insert(path.clone(), encoding);
        }
        file
    }

    /// The file at `path`, from `buffer` or else from disk, if it is ours.
    pub fn snapshot(&self, path: &Path, buffer: Option<Arc<Buffer>>) -> Option<Snapshot> {
        let subject = self.disk.identify(path)?;
        if let Some(opened) = buffer.as_ref().filter(|buffer| !buffer.is_edited) {
            self.disk.already_read(path).iter().filter_map(File::document).for_each(|saved| opened.share_tree(saved));
        }
        let file = buffer
            .as_ref()
            .map_or_else(|| self.disk.file(path, subject.format.dialect()), |buffer| self.content(&subject, buffer));
        let document = buffer.as_ref().map_or_else(|| file.shown(), |buffer| buffer.document());
        let text = buffer.as_ref().map_or(document.text(), |buffer| &buffer.text).clone();
        // Under a name that other tools use too, a wrecked file is known by what it was.
        let was_ours = || self.last_good.previous(path).is_some_and(|good| subject.is_ours(Some(&good.document)));
        let is_ours = subject.is_ours(Some(&document)) || !document.faults().is_empty() && was_ours();
        is_ours.then_some(Snapshot { subject, buffer, file, document, text })
    }

    fn content(&self, subject: &Subject, buffer: &Buffer) -> File {
        if !self.encodings.contains_key(&subject.path) {
            self.observe(subject, false);
        }
        File::Text(match self.encodings.get(&subject.path).map(|encoding| encoding.clone()) {
            Some(Encoding { undecodable: Some((content, serial)), .. }) if serial == buffer.serial => content,
            encoding => Content {
                marked_as: encoding.and_then(|saved| saved.marked_as).or(buffer.byte_order_mark().map(|_| "UTF-8")),
                ..buffer.document().into()
            },
        })
    }

    pub fn ruler<'a>(&self, text: &'a Rope) -> Ruler<'a> {
        Ruler { text, unit: self.abilities.unit }
    }

    /// The URI of `path`, as the editor spelt it if it is open.
    pub fn uri(&self, path: &Path) -> Option<Url> {
        self.buffer(path).map(|buffer| buffer.uri.clone()).or_else(|| uri_of(path))
    }

    /// Edits of several files, each for the version given.
    pub fn workspace_edit(&self, files: impl IntoIterator<Item = (Url, Option<i32>, Vec<TextEdit>)>) -> WorkspaceEdit {
        if !self.abilities.versioned_edits {
            return WorkspaceEdit::new(
                files.into_iter().map(|(uri, _, edits)| (uri, edits)).collect::<HashMap<_, _>>(),
            );
        }
        let file = |(uri, version, edits): (Url, Option<i32>, Vec<TextEdit>)| TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
            edits: edits.into_iter().map(OneOf::Left).collect(),
        };
        let edits = DocumentChanges::Edits(files.into_iter().map(file).collect());
        WorkspaceEdit { document_changes: Some(edits), ..WorkspaceEdit::default() }
    }

    /// Edits of the text in `snapshot`.
    pub fn edit_of(&self, snapshot: &Snapshot, edits: &[crate::text::TextEdit]) -> WorkspaceEdit {
        let edits = edits.iter().map(|edit| self.ruler(&snapshot.text).edit(edit)).collect();
        let version = snapshot.buffer.as_ref().map(|buffer| buffer.version);
        self.workspace_edit(self.uri(&snapshot.subject.path).map(|uri| (uri, version, edits)))
    }
}

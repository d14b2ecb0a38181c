//! `workspace/executeCommand`. A command writes only files of a known kind, and their backups, inside
//! the workspace. A file that is open gets its new text from the editor, by an edit.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ropey::Rope;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tower_lsp::lsp_types::{ExecuteCommandParams, Range, Url, WorkspaceEdit};

use super::{
    ACCEPT_LOSS, APPLY_FIX, BACK_UP, DIFF, FIX_ALL, INIT, PREFIX, Request, Reviews, SUMMARY, command_names, summary,
};
use crate::config::Subject;
use crate::engine::check;
use crate::finding::{Change, Safety};
use crate::host::{Backup, Target, now};
use crate::lsp::documents::{Git, Snapshot, View};
use crate::lsp::jobs::Job;
use crate::lsp::session::Session;
use crate::service::accept::accept;
use crate::service::command;
use crate::service::init::initial_files;
use crate::syntax::Document;
use crate::text::{join_some, quoted};
use crate::workspace::{File, Workspace, relative_text};

/// What is left for the editor to do after a command.
#[derive(Default)]
pub struct Done {
    pub edit: Option<WorkspaceEdit>,
    pub show: Option<Url>,
    pub message: Option<String>,
}

pub enum Failure {
    /// The client asked for something that no command does.
    Usage(String),
    /// The user is told why it could not be done.
    Refused(String),
}

type Outcome = Result<Done, Failure>;

impl Done {
    fn saying(message: impl Into<String>) -> Self {
        Self { message: Some(message.into()), ..Self::default() }
    }
}

fn name(path: &Path) -> String {
    quoted(&path.file_name().unwrap_or_default().to_string_lossy())
}

fn unwritten(path: &Path, cause: impl std::fmt::Display) -> Failure {
    Failure::Refused(format!("{} was not changed: {cause}", name(path)))
}

fn argument<T: DeserializeOwned>(arguments: &[Value], index: usize, what: &str) -> Result<T, Failure> {
    let parsed = arguments.get(index).and_then(|value| T::deserialize(value).ok());
    parsed.ok_or_else(|| Failure::Usage(format!("argument {} must be {what}", index + 1)))
}

pub fn run(session: &Arc<Session>, reviews: &Reviews, params: &ExecuteCommandParams) -> Outcome {
    let (ExecuteCommandParams { command, arguments, .. }, documents) = (params, &session.documents);
    if !command_names().contains(command) {
        return Err(Failure::Usage(format!("there is no command {}", quoted(command))));
    }
    let path = documents.path_of(&argument(arguments, 0, "a URI")?);
    let path = path.ok_or(Failure::Usage("the URI must be a file's".into()))?;
    if command == INIT {
        return init(session, &path, &argument::<String>(arguments, 1, "a workflow or a kind")?);
    }
    let buffer = documents.buffer(&path);
    if buffer.is_none() {
        confine(session, &path, None)?;
        documents.disk.forget_file(&path);
    }
    let view = View::new(documents, &path, Git::Ask);
    let snapshot = Snapshot::take(&view, buffer);
    let snapshot = snapshot.ok_or_else(|| Failure::Refused(format!("{} is not a workflow's file", name(&path))))?;
    let request = Request { session, snapshot: &snapshot, view: &view };
    match command.as_str() {
        APPLY_FIX => {
            request.apply_fix(&argument::<String>(arguments, 1, "a title")?, argument(arguments, 2, "a range")?)
        }
        BACK_UP => request.back_up_if_broken(),
        ACCEPT_LOSS => request.accept_loss(),
        FIX_ALL => match request.all_fixed() {
            Some(fixed) => request.change_to(&fixed, Backup::IfBroken),
            None => Ok(Done::saying(format!("{} has nothing that can be fixed safely", name(&path)))),
        },
        SUMMARY => Ok(Done::saying(format!("{}: {}", name(&path), summary::status(request).line()))),
        DIFF => request.show_review(reviews),
        own => request.run_own_command(own.trim_start_matches(PREFIX)),
    }
}

/// Refuses a path outside the workspace folders. An editor that has none works in the open file's project.
fn confine(session: &Session, path: &Path, open_project: Option<&Path>) -> Result<(), Failure> {
    let mut folders = session.catalog.folders();
    folders.extend(open_project.filter(|_| folders.is_empty()).map(Into::into));
    if folders.iter().any(|folder| session.documents.disk.is_inside(path, folder)) {
        return Ok(());
    }
    Err(Failure::Refused(format!("{} is outside the workspace, where stateward does not write", name(path))))
}

fn create(session: &Session, subject: &Subject, text: &str) -> Result<(), Failure> {
    let target = Target::open(subject);
    if !matches!(target.file, File::Missing) {
        return Err(unwritten(&subject.path, "it exists already"));
    }
    target.write(text, Backup::IfBroken).map_err(|error| unwritten(&subject.path, error))?;
    session.jobs.add(Job::Changed(vec![subject.path.clone()]));
    Ok(())
}

fn init(session: &Session, folder: &Path, what: &str) -> Outcome {
    confine(session, folder, None)?;
    let mut files = initial_files(what, folder, &session.documents.disk).map_err(Failure::Usage)?;
    files.retain(|(subject, _)| !session.documents.disk.exists(&subject.path));
    for (subject, text) in &files {
        confine(session, &subject.path, None)?;
        create(session, subject, text)?;
    }
    let Some((first, _)) = files.first() else { return Ok(Done::saying("Its files exist already, and were kept")) };
    let names = join_some(files.iter().map(|(subject, _)| name(&subject.path)), "and", usize::MAX);
    Ok(Done { show: session.documents.uri_of(&first.path), ..Done::saying(format!("Created {names}")) })
}

impl Request<'_> {
    fn path(&self) -> &Path {
        &self.snapshot.subject.path
    }

    fn target(&self) -> Result<Target, Failure> {
        confine(self.session, self.path(), Some(&self.snapshot.subject.project))?;
        Ok(Target::open(&self.snapshot.subject))
    }

    fn apply_fix(&self, title: &str, range: Range) -> Outcome {
        let Self { session, snapshot, view } = self;
        let findings = check(&snapshot.subject, &snapshot.file, *view);
        let offers = self.offers(&findings, self.positions().span(range), |_| false);
        let offer = offers.into_iter().chain(self.own_offers(view)).find(|offer| offer.fix.title == title);
        let fix = offer.ok_or_else(|| unwritten(self.path(), "that fix no longer applies"))?.fix;
        let backup = if fix.safety == Safety::Safe { Backup::IfBroken } else { Backup::Always };
        match fix.change {
            Change::Edit(edits) => self.change_to(&snapshot.document.edited(&edits), backup),
            Change::Replace(text) => {
                self.change_to(&Document::read(snapshot.document.dialect(), Rope::clone(&text)), Backup::Always)
            }
            Change::Create { path, text } => {
                confine(session, &path, Some(&snapshot.subject.project))?;
                let subject = session.documents.disk.identify(&path);
                create(session, &subject.ok_or_else(|| unwritten(&path, "it would not be a workflow's file"))?, &text)?;
                Ok(Done { show: session.documents.uri_of(&path), ..Done::default() })
            }
            Change::Reencode => match self.edit_without_mark() {
                Some(edit) => Ok(Done { edit: Some(edit), ..Done::default() }),
                None => self.reencode(),
            },
            Change::Command(name) => self.run_own_command(name),
        }
    }

    /// Gives the file the text of `new`: in its buffer if it has one, else on disk.
    fn change_to(&self, new: &Document, backup: Backup) -> Outcome {
        let Self { session, snapshot, .. } = self;
        let saved_as = |backups: &[PathBuf]| {
            let names = join_some(backups.iter().map(|backup| name(backup)), "and", usize::MAX);
            (!backups.is_empty()).then(|| format!("What {} held is saved as {names}", name(self.path())))
        };
        if snapshot.buffer.is_none() || !session.editor.abilities.applies_edits {
            let target = self.target()?;
            if target.file.shown().text() != snapshot.document.text() {
                return Err(unwritten(self.path(), "the file on disk has another text; save or reload it first"));
            }
            let saved = target.write(&Cow::from(new.text()), backup).map_err(|error| unwritten(self.path(), error))?;
            session.jobs.add(Job::Changed(vec![self.path().into()]));
            return Ok(Done { message: saved_as(saved.backup.as_slice()), ..Done::default() });
        }
        let backups = match backup {
            Backup::Always => self.target()?.back_up(Some(&Cow::from(snapshot.document.text()))),
            Backup::IfBroken => Ok(Vec::new()),
        };
        let backups = backups.map_err(|error| unwritten(self.path(), format!("it could not be backed up: {error}")))?;
        let edit = self.edit_to(new);
        // Not every editor refuses an edit for an older version.
        if !session.documents.is_current(self.path(), snapshot.buffer.as_ref()) {
            return Err(unwritten(self.path(), "it was edited meanwhile"));
        }
        Ok(Done { edit: Some(edit), message: saved_as(&backups), show: None })
    }

    /// Follows an edit that drops part of a broken file, which the next save would make final.
    fn back_up_if_broken(&self) -> Outcome {
        let target = self.target()?;
        if target.file.document().is_none_or(|document| document.faults().is_empty()) {
            return Ok(Done::default());
        }
        let failed = |error| Failure::Refused(format!("{} could not be backed up: {error}", name(self.path())));
        let backup = target.back_up(None).map_err(failed)?.pop();
        Ok(Done {
            message: backup.map(|backup| format!("The broken file is saved as {}", name(&backup))),
            ..Done::default()
        })
    }

    fn accept_loss(&self) -> Outcome {
        let accepted = accept(&self.snapshot.subject, &self.session.documents.disk);
        let accepted =
            accepted.map_err(|error| Failure::Refused(format!("The loss could not be accepted: {error}")))?;
        self.session.jobs.add(Job::Changed(vec![self.path().into()]));
        let nothing = || Done::saying(format!("{} has lost nothing on disk", name(self.path())));
        Ok(if accepted.is_empty() { nothing() } else { Done::default() })
    }

    fn show_review(&self, reviews: &Reviews) -> Outcome {
        let no_version = || Failure::Refused(format!("{} has no earlier version", name(self.path())));
        let before = self.version_to_review().ok_or_else(no_version)?;
        let review = self.review(&before);
        if review.files.is_empty() {
            return Ok(Done::saying(format!("{} holds what it held in {}", name(self.path()), before.origin)));
        }
        if !self.session.editor.abilities.shows_documents {
            return Ok(Done::saying(review.text()));
        }
        let page = reviews.add(&review.markdown());
        let page = page.map_err(|error| Failure::Refused(format!("The changes could not be written down: {error}")))?;
        Ok(Done { show: self.session.documents.uri_of(&page), ..Done::default() })
    }

    fn reencode(&self) -> Outcome {
        let target = self.target()?;
        let saved = target.file.document().ok_or_else(|| unwritten(self.path(), "it is not text throughout"))?;
        target.write(&Cow::from(saved.text()), Backup::IfBroken).map_err(|error| unwritten(self.path(), error))?;
        self.session.jobs.add(Job::Changed(vec![self.path().into()]));
        Ok(Done::saying(format!(
            "{} is plain UTF-8 now. Reload it, or the editor will save it as before",
            name(self.path())
        )))
    }

    fn run_own_command(&self, name: &str) -> Outcome {
        let Snapshot { subject, file, .. } = self.snapshot;
        let planned = command::plan(subject, file, name, None, self.view, now());
        let planned = planned.map_err(|refusal| unwritten(self.path(), refusal))?;
        if planned.plan.beside.is_empty() {
            return self.change_to(&planned.plan.document, Backup::IfBroken);
        }
        let written = planned.write_beside(&self.target()?).map_err(|error| unwritten(self.path(), error))?;
        let names = written.iter().filter_map(|path| relative_text(path, &subject.project)).map(|path| quoted(&path));
        let message = format!("The {name} wrote {}", join_some(names, "and", usize::MAX));
        Ok(Done { message: Some(message), ..self.change_to(&planned.plan.document, Backup::IfBroken)? })
    }
}

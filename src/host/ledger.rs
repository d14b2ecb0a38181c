//! Keeping a file's versions, and account of what it has lost from one to the next.
//!
//! The last good version is a reference for everything in it. When the next one lacks something, it stays a
//! reference for just that, until the entry is back, the loss is accepted or the file is committed.

use std::collections::BTreeSet;
use std::path::Path;

use super::git::{Cause, GitError, Move, Position, Repository};
use super::store::{Record, Reference, Shelf, Source, Store, StoreError, VersionId};
use super::{Disk, read};
use crate::config::Subject;
use crate::finding::Finding;
pub use crate::formats::Loss;
use crate::syntax::Document;
use crate::workspace::{Baseline, Counted, File, Memory, Version, Workspace};

/// What `now` lacks of the baselines. Nothing is known of a file that cannot be read.
pub fn losses(subject: &Subject, now: &File, baselines: &[Baseline], workspace: &dyn Workspace) -> Vec<Loss> {
    if now.document().is_none() && !matches!(now, File::Missing) {
        return Vec::new();
    }
    subject.format.losses(&subject.path, &subject.project, now.document(), baselines, workspace)
}

/// The same as findings, under the project's settings.
pub fn loss_findings(subject: &Subject, now: &File, baselines: &[Baseline], workspace: &dyn Workspace) -> Vec<Finding> {
    if now.document().is_none() && !matches!(now, File::Missing) {
        return Vec::new();
    }
    let mut findings =
        subject.format.loss_findings(&subject.path, &subject.project, now.document(), baselines, workspace);
    subject.config.adjust(&subject.path, now.document(), &mut findings);
    findings
}

fn keys(losses: Vec<Loss>) -> BTreeSet<String> {
    losses.into_iter().map(|loss| loss.key).collect()
}

/// With a file that is gone, also the key of the file itself, which counts where a version has no entries.
fn keys_with_file(losses: Vec<Loss>, now: &File) -> BTreeSet<String> {
    keys(losses).into_iter().chain(matches!(now, File::Missing).then(String::new)).collect()
}

/// Whether a version is worth going back to: it parses, and is not empty.
pub fn is_good(document: &Document) -> bool {
    let start: String = document.text().chars().filter(|c| !c.is_whitespace()).take(3).collect();
    document.sound_root().is_some_and(|root| root.is_container()) && !["", "{}", "[]"].contains(&start.as_str())
}

/// One file's part of the store.
pub struct Ledger<'a> {
    subject: &'a Subject,
    disk: &'a Disk,
    store: Store,
    pub shelf: Shelf,
}

impl<'a> Ledger<'a> {
    pub fn of(subject: &'a Subject, disk: &'a Disk) -> Result<Self, StoreError> {
        let store = Store::open()?;
        Ok(Self { subject, disk, shelf: store.shelf(&subject.project, &subject.path), store })
    }

    /// Keeps what is on disk now. If nothing has changed, that costs a read of the file and writes nothing.
    pub fn keep(&self, source: Source) -> Result<(), StoreError> {
        let Ok(bytes) = read::bytes(&self.subject.path) else { return Ok(()) };
        let id = bytes.as_deref().map(VersionId::of);
        let is_known = match self.shelf.record() {
            Ok(Some(record)) => {
                record.present == id && record.position == self.position() && id.iter().all(|id| self.shelf.has(id))
            }
            Ok(None) => id.is_none(),
            Err(_) => false,
        };
        if is_known { Ok(()) } else { self.update(source, |_, _| {}) }
    }

    /// Keeps what a person has just saved. What it lacks of `before` was removed on purpose.
    pub fn keep_edit_of(&self, before: &Document) -> Result<(), StoreError> {
        let before = [Baseline::whole(Version { document: before.clone(), origin: String::new() })];
        self.update(Source::Editor, |record, file| record.accept(keys(losses(self.subject, file, &before, self.disk))))
    }

    /// Notes that these losses were meant.
    pub fn accept(&self, losses: Vec<Loss>) -> Result<(), StoreError> {
        self.update(Source::Disk, |record, file| record.accept(keys_with_file(losses, file)))
    }

    fn update(&self, source: Source, amend: impl FnOnce(&mut Record, &File)) -> Result<(), StoreError> {
        let outcome = self.update_under_lock(source, amend);
        self.disk.forget_kept(&self.subject.path);
        self.store.trim();
        outcome
    }

    fn update_under_lock(&self, source: Source, amend: impl FnOnce(&mut Record, &File)) -> Result<(), StoreError> {
        // The file is read under the lock, or a slow process could record an older state over a newer one.
        let lock = self.shelf.lock();
        let Ok(bytes) = read::bytes(&self.subject.path) else { return Ok(()) };
        let id = bytes.as_deref().map(VersionId::of);
        let found = self.shelf.record();
        let mut record = found.clone().ok().flatten().unwrap_or_else(|| self.new_record());
        // The version is kept even if the lock was not to be had.
        if let Some((id, bytes)) = id.as_ref().zip(bytes.as_ref())
            && (record.present.as_ref() != Some(id) || source == Source::Editor || !self.shelf.has(id))
        {
            self.shelf.add(id, bytes, source)?;
        }
        let _lock = lock?;
        let dialect = self.subject.format.dialect();
        let file = bytes.map_or(File::Missing, |bytes| self.disk.parse(&self.subject.path, &bytes, dialect));
        self.follow_git(&mut record);
        amend(&mut record, &file);
        self.advance(&mut record, id, &file);
        self.shelf.save(&record)?;
        // A damaged record has been replaced, and is reported this once.
        found.map(drop)
    }

    /// For a file that has no record, or a damaged one. Versions that are there still count.
    fn new_record(&self) -> Record {
        let dialect = self.subject.format.dialect();
        let mut versions = self.shelf.versions();
        let good = versions.find(|kept| File::from_bytes(&kept.bytes, dialect).document().is_some_and(is_good));
        Record { last_good: good.map(|kept| kept.id), position: self.position(), ..self.shelf.new_record() }
    }

    /// Makes `file` the present version.
    fn advance(&self, record: &mut Record, id: Option<VersionId>, file: &File) {
        record.present = id.clone();
        let lost_of = |reference: &Reference| {
            let baseline = self.baseline(reference).ok().flatten();
            keys(losses(self.subject, file, baseline.as_slice(), self.disk))
        };
        match id {
            // If its workflow deletes or archives it, the next file of this name starts afresh.
            None => record.references.retain(|reference| !lost_of(reference).is_empty()),
            Some(id) if file.document().is_some_and(is_good) => {
                let mut claimed = BTreeSet::new();
                for references in [&mut record.references, &mut record.committed] {
                    references.retain_mut(|reference| {
                        let mut lost = if reference.version == id { BTreeSet::new() } else { lost_of(reference) };
                        lost.retain(|key| claimed.insert(key.clone()));
                        reference.counted = Counted::Only(lost);
                        !reference.counted.is_nothing()
                    });
                }
                record.references.insert(0, Reference { version: id.clone(), counted: Counted::default() });
                (record.last_good, record.is_behind_git) = (Some(id), false);
                self.end_acceptance_of_what_is_back(record, file);
            }
            Some(_) => {}
        }
    }

    /// An entry that is back may be lost again, and that would be news.
    fn end_acceptance_of_what_is_back(&self, record: &mut Record, file: &File) {
        if !record.accepted.is_empty() {
            let previous = self.disk.previous(&self.subject.path, self.subject.format.dialect()).map(Baseline::whole);
            let still_lost = keys(losses(self.subject, file, previous.as_slice(), self.disk));
            record.accepted.retain(|key| still_lost.contains(key));
        }
    }

    pub fn baseline(&self, reference: &Reference) -> Result<Option<Baseline>, StoreError> {
        let Some(kept) = self.shelf.version(&reference.version)? else { return Ok(None) };
        let file = self.disk.parse(&self.subject.path, &kept.bytes, self.subject.format.dialect());
        let version = file.document().map(|document| Version { document: document.clone(), origin: kept.id.origin() });
        Ok(version.map(|version| Baseline { version, counted: reference.counted.clone() }))
    }

    fn repository(&self) -> Option<Repository> {
        self.disk.repository(self.subject.path.parent()?)
    }

    fn position(&self) -> Option<Position> {
        Some(self.repository()?.position())
    }

    /// Brings `record` up to date with the commits, checkouts and merges since it was saved.
    pub fn follow_git(&self, record: &mut Record) {
        let repository = self.repository();
        let now = repository.as_ref().map(Repository::position);
        let then = std::mem::replace(&mut record.position, now.clone());
        let Some((repository, now)) = repository.zip(now) else { return };
        if then.as_ref().is_some_and(|then| then.root != now.root && !Path::new(&then.root).exists()) {
            // A worktree or a clone inside this repository was removed as a whole.
            return record.references.clear();
        }
        if now.commit.is_none()
            && then.as_ref().is_some_and(|then| then.commit.is_some())
            && !self.subject.path.exists()
        {
            // A switch to a branch that has no commit yet.
            return record.references.clear();
        }
        let incoming = self.disk.incoming(&repository);
        let was_incoming =
            std::mem::replace(&mut record.incoming, incoming.iter().map(|step| step.to.clone()).collect());
        // A merge that is given up takes away what it had brought.
        let given_up = was_incoming.into_iter().filter(|commit| !record.incoming.contains(commit));
        let set_aside = given_up
            .chain(repository.stashed(then.as_ref(), &now))
            .filter_map(|from| Some(Move { from: Some(from), to: now.commit.clone()?, cause: Cause::Checkout }));
        let set_aside: Vec<Move> = set_aside.collect();
        let mut has_committed = false;
        for step in repository.moves(then.as_ref(), &now).iter().chain(&set_aside).chain(&*incoming) {
            let Some(effect) = Effect::of(step, self.subject, &repository, self.disk) else { continue };
            record.is_behind_git |= step.cause != Cause::Reset;
            match (step.cause, effect.removed(self.subject)) {
                // What was committed a moment ago is so no longer.
                (Cause::Reset, _) if has_committed => record.references.append(&mut record.committed),
                (Cause::Reset, _) => {}
                (Cause::Checkout, Some(removed)) => record.excuse(&removed),
                // Under a filter, what git holds cannot be read, and a guess could be a false alarm.
                (Cause::Checkout, None) => record.references.clear(),
                (Cause::Commit | Cause::Unknown, removed) => {
                    if !std::mem::replace(&mut has_committed, true) {
                        record.committed.clear();
                    }
                    record.committed.append(&mut record.references);
                    record.accepted.clear();
                    match removed {
                        _ if step.cause == Cause::Commit => {}
                        Some(removed) => record.excuse(&removed),
                        None => record.committed.clear(),
                    }
                }
            }
        }
    }
}

/// For a file that is gone and that no format claims any more: whether it is kept, and no checkout took it away.
pub fn is_lost_unclaimed(path: &Path, disk: &Disk) -> bool {
    let head = disk.repository(&path.with_file_name("")).map(|repository| repository.position());
    let (repository, record) =
        (disk.repository(&path.with_file_name("")), Store::open().ok().and_then(|store| store.find(path)));
    record.is_some_and(|(_, record)| {
        let is_checked_out = repository.zip(head).is_some_and(|(repository, now)| {
            record.position.as_ref().is_some_and(|then| then.root != now.root)
                || repository.moves(record.position.as_ref(), &now).iter().any(|step| step.cause == Cause::Checkout)
        });
        record.last_good.is_some() && !is_checked_out
    })
}

/// The keys of what the other side of an unfinished merge has committed the removal of.
pub fn removed_by_incoming(subject: &Subject, disk: &Disk) -> BTreeSet<String> {
    let Some(repository) = disk.repository(&subject.path.with_file_name("")) else { return BTreeSet::new() };
    let incoming = disk.incoming(&repository);
    incoming
        .iter()
        .filter_map(|step| Effect::of(step, subject, &repository, disk)?.removed(subject))
        .flatten()
        .collect()
}

/// A file before and after a move of `HEAD`.
struct Effect {
    before: File,
    after: File,
}

impl Effect {
    /// None if the move leaves the file as it was, or git does not say.
    fn of(step: &Move, subject: &Subject, repository: &Repository, disk: &Disk) -> Option<Self> {
        let (path, dialect) = (&subject.path, subject.format.dialect());
        let effect = disk.ask_git(repository, |git| {
            let after = git.file_id(&step.to, path)?;
            let before = match step.from.as_ref().map(|commit| git.file_id(commit, path)) {
                // This is another repository in the old one's place.
                Some(Err(GitError::ContentMissing)) => {
                    let unknown = File::Unreadable("".into());
                    return Ok(Some(Self { before: unknown.clone(), after: unknown }));
                }
                before => before.transpose()?.flatten(),
            };
            if before == after {
                return Ok(None);
            }
            let mut file = |id: Option<String>| {
                id.map_or(Ok(File::Missing), |id| git.blob(&id).map(|bytes| File::from_bytes(&bytes, dialect)))
            };
            Ok(Some(Self { before: file(before)?, after: file(after)? }))
        });
        effect.ok()?
    }

    /// The keys of what the move took away. None if that cannot be told.
    fn removed(&self, subject: &Subject) -> Option<BTreeSet<String>> {
        if matches!(self.before, File::Missing) {
            return Some(BTreeSet::new());
        }
        let document =
            self.before.document().filter(|document| document.sound_root().is_some_and(|root| root.is_container()))?;
        let before = [Baseline::whole(Version { document: document.clone(), origin: String::new() })];
        Some(keys_with_file(losses(subject, &self.after, &before, &Memory::default()), &self.after))
    }
}

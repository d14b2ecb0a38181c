//! What git's commits, checkouts and merges mean for a file's losses.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Ledger, keys_with_file, losses};
use crate::config::Subject;
use crate::host::Disk;
use crate::host::git::{Cause, GitError, Move, Position, Repository};
use crate::host::store::{Record, Store};
use crate::workspace::{Baseline, File, Memory, Version};

impl Ledger<'_> {
    fn repository(&self) -> Option<Repository> {
        self.disk.repository(self.subject.path.parent()?)
    }

    pub(super) fn position(&self) -> Option<Position> {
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
            let cause = if repository.is_fast_forward_reset(step) { Cause::Checkout } else { step.cause };
            record.is_behind_git |= cause != Cause::Reset;
            match (cause, effect.removed(self.subject)) {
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
    let Some((_, record)) = Store::open().ok().and_then(|store| store.find(path)) else { return false };
    let is_checked_out = disk.repository(&path.with_file_name("")).is_some_and(|repository| {
        let (then, now) = (record.position.as_ref(), repository.position());
        then.is_some_and(|then| then.root != now.root)
            || repository.moves(then, &now).iter().any(|step| step.cause == Cause::Checkout)
    });
    record.last_good.is_some() && !is_checked_out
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

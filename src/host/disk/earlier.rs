//! The versions that a file is judged against, and whether a file is ours at all.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Disk;
use crate::config::Subject;
use crate::engine::missing_files;
use crate::host::ledger::{self, Ledger};
use crate::host::store::{Kept, Record, Store};
use crate::syntax::Dialect;
use crate::workspace::{Baseline, Counted, File, Workspace};

impl Disk {
    /// The record of a file, with what git has done since it was saved.
    fn record<'a>(&'a self, subject: &'a Subject) -> Option<(Ledger<'a>, Record)> {
        let ledger = self.or_skip_kept(Ledger::of(subject, self))?;
        let mut record = self.or_skip_kept(ledger.shelf.record())??;
        ledger.follow_git(&mut record);
        Some((ledger, record))
    }

    pub(super) fn fetch_earlier(&self, path: &Path, dialect: &'static dyn Dialect) -> Arc<[Baseline]> {
        let subject = self.identify(path).filter(|subject| subject.format.dialect() == dialect);
        let (mut baselines, mut excused) = (Vec::<Baseline>::new(), Default::default());
        if let Some((ledger, record)) = subject.as_ref().and_then(|subject| self.record(subject)) {
            baselines.extend(record.references.iter().filter_map(|kept| self.or_skip_kept(ledger.baseline(kept))?));
            excused = record.accepted;
        }
        if let Some(version) = self.previous(path, dialect) {
            // Git's name for a version is the better known.
            for kept in baselines.iter_mut().filter(|kept| kept.version.document.text() == version.document.text()) {
                kept.version = version.clone();
            }
            excused.extend(subject.iter().flat_map(|subject| ledger::removed_by_incoming(subject, self)));
            baselines.push(Baseline { version, counted: Counted::AllBut(excused) });
        }
        baselines.into()
    }

    /// The kept versions that hold what the file lost and was then committed without.
    pub fn committed_away(&self, subject: &Subject) -> Vec<(String, Baseline)> {
        let Some((ledger, record)) = self.record(subject) else { return Vec::new() };
        let baselines = record.committed.iter();
        baselines.filter_map(|kept| Some((kept.version.to_string(), ledger.baseline(kept).ok()??))).collect()
    }

    /// [`Workspace::earlier`], and then [`Disk::committed_away`].
    pub fn ever_held(&self, subject: &Subject) -> Vec<Baseline> {
        let earlier = self.earlier(&subject.path, subject.format.dialect());
        earlier.iter().cloned().chain(self.committed_away(subject).into_iter().map(|(_, baseline)| baseline)).collect()
    }

    /// The newest kept version that parsed, unless git has a newer one.
    pub fn last_good_kept(&self, subject: &Subject) -> Option<Kept> {
        let (ledger, record) = self.record(subject)?;
        let previous = || self.previous(&subject.path, subject.format.dialect());
        if record.is_behind_git && previous().is_some_and(|version| ledger::is_good(&version.document)) {
            return None;
        }
        self.or_skip_kept(ledger.shelf.version(&record.last_good?))?
    }

    /// Whether the store has ever seen the file.
    pub fn is_kept(&self, subject: &Subject) -> bool {
        Ledger::of(subject, self).is_ok_and(|ledger| ledger.shelf.record().is_ok_and(|record| record.is_some()))
    }

    /// The store's folder for the project of `subject`. A file directly in it changes whenever a record does.
    pub fn kept_folder(&self, subject: &Subject) -> Option<PathBuf> {
        Some(Store::open().ok()?.folder_of(&subject.project))
    }

    /// Whether a file with one of our names is ours, by its neighbours and by its text or that of an earlier version.
    /// One that does not exist is ours only while there is something to report.
    pub fn is_ours(&self, subject: &Subject) -> bool {
        let Subject { path, project, format, config, .. } = subject;
        let is_owned = || format.behaviour().owns(path, project, self);
        let earlier = || self.earlier(path, format.dialect());
        let was_ours = || earlier().iter().any(|baseline| subject.is_ours(Some(&baseline.version.document)));
        if self.exists(path) {
            return is_owned() && (subject.is_ours(self.file(path, format.dialect()).decoded()) || was_ours());
        }
        let is_required =
            || missing_files(&path.with_file_name(""), config, self).iter().any(|file| file.path == *path);
        // Its neighbours may have gone with it, but only what is ours is ever kept.
        let is_lost = || {
            (is_owned() || self.is_kept(subject))
                && was_ours()
                && !ledger::losses(subject, &File::Missing, &earlier(), self).is_empty()
        };
        !self.is_left_out(path) && (is_required() || is_lost())
    }
}

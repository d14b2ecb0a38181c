//! One look at our files, at the start of an agent's session, around one of its steps, or when it stops.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::faults::{Faults, News};
use super::session::{Seen, Session, fingerprint};
use super::{keep, note_moves};
use crate::config::{Config, Problem, Subject};
use crate::finding::Severity;
use crate::host::{self, Discovered, Disk, Lock, Source, Stamp, Store, StoreError, discover, discover_usual};
use crate::workspace::{File, Workspace};

/// A step can bear on files that it does not change. Up to so many, those are looked at too.
const MOST_FILES_PER_STEP: usize = 100;

#[derive(Clone, Copy, PartialEq)]
enum Moment {
    Start,
    BeforeStep,
    AfterStep,
    Stop,
}

pub struct Watch<'a> {
    disk: &'a Disk,
    /// The agent's working folder now.
    folder: PathBuf,
    session: Session,
    /// The session as it was loaded. None if this is its first look.
    loaded: Option<Session>,
    /// Where it is saved. Without an id or a store, each event is judged alone.
    home: Option<(Store, String, Option<Lock>)>,
    subjects: BTreeMap<PathBuf, Subject>,
    configs: Vec<Arc<Config>>,
    /// The files that are gone together with the configuration that declared them.
    pub orphans: Vec<PathBuf>,
    /// The first failure of the store.
    pub failure: Option<StoreError>,
}

impl<'a> Watch<'a> {
    pub fn open(session_id: Option<&str>, folder: &Path, disk: &'a Disk) -> Self {
        let load = |id: &str| {
            let store = Store::open()?;
            let (session, lock) = store.session::<Session>(id)?;
            Ok((session, Some((store, id.to_owned(), lock))))
        };
        let outcome: Result<_, StoreError> = session_id.map_or(Ok((None, None)), load);
        let failure = outcome.as_ref().err().cloned();
        let (loaded, home) = outcome.unwrap_or_default();
        let session = loaded.clone().unwrap_or_else(|| new_session(folder));
        let (subjects, configs, orphans) = Default::default();
        Self { disk, folder: folder.into(), session, loaded, home, subjects, configs, orphans, failure }
    }

    /// The folder that the agent began in.
    pub fn first_folder(&self) -> &Path {
        &self.session.folder
    }

    /// The files that are ours and exist, as far as this session knows.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let files = self.session.files.iter().filter(|(_, seen)| seen.is_ours && seen.version.is_some());
        files.map(|(path, _)| path.as_path())
    }

    /// Those of them that this look came across.
    pub fn subjects(&self) -> Vec<Subject> {
        self.files().filter_map(|path| self.subjects.get(path).cloned()).collect()
    }

    /// Gives all that is wrong. In a new run none of it is the agent's doing.
    pub fn at_start(&mut self, is_new_run: bool) -> Vec<News> {
        if is_new_run {
            (self.session, self.loaded) = (new_session(&self.folder), None);
        }
        self.session.mistakes.clear();
        Store::open().iter().for_each(Store::sweep);
        self.find_all();
        self.look(Moment::Start)
    }

    /// Keeps the present versions.
    pub fn before_step(&mut self, named: &[PathBuf]) {
        if self.home.is_some() && self.loaded.is_none() {
            self.find_all()
        } else {
            self.find_usual()
        }
        self.add_named(named);
        self.look(Moment::BeforeStep);
    }

    /// Gives what is new.
    pub fn after_step(&mut self, named: &[PathBuf]) -> Vec<News> {
        match (&self.home, &self.loaded) {
            (Some(_), Some(_)) => self.find_usual(),
            (None, _) if !named.is_empty() => {}
            _ => self.find_all(),
        }
        self.add_named(named);
        self.look(Moment::AfterStep)
    }

    /// Gives what is new, and the errors that this run caused. What is new stays so, unless there is such an error
    /// and the agent `can_be_told`.
    pub fn at_stop(&mut self, can_be_told: bool) -> Vec<News> {
        self.find_all();
        let news = self.look(Moment::Stop);
        let has_error = news.iter().flat_map(|news| &news.findings).any(|finding| finding.severity == Severity::Error);
        for News { subject, .. } in news.iter().filter(|_| !(has_error && can_be_told)) {
            let before = self.loaded.as_ref().and_then(|session| session.files.get(&subject.path));
            if let Some(seen) = self.session.files.get_mut(&subject.path) {
                seen.faults = before.map(|before| before.faults.clone()).unwrap_or_default();
                seen.is_checked = false;
            }
        }
        news
    }

    /// The mistakes in the configurations that have not been told yet. They count as told.
    pub fn new_mistakes<T>(&mut self, describe: impl Fn(&Problem) -> T) -> Vec<T> {
        let problems = self.configs.iter().flat_map(|config| &config.problems);
        let mark = |problem: &Problem| fingerprint((&problem.path, problem.finding.message.as_str()));
        problems.filter(|problem| self.session.mistakes.insert(mark(problem))).map(describe).collect()
    }

    pub fn save(&mut self) {
        // JSON cannot hold a name that is not Unicode.
        self.session.files.retain(|path, _| path.to_str().is_some());
        if let Some((store, id, _)) = &self.home
            && self.loaded.as_ref() != Some(&self.session)
        {
            self.note(store.save_session(id, &self.session));
        }
    }

    fn note(&mut self, outcome: Result<(), StoreError>) {
        // Whoever holds the lock is keeping the same files.
        let failure = outcome.err().filter(|error| *error != StoreError::Busy);
        self.failure = self.failure.take().or(failure);
    }

    /// The projects that the agent is in: its folders, and those above them in their repositories.
    fn projects(&self) -> Vec<PathBuf> {
        let mut projects = Vec::new();
        for folder in [&self.folder, &self.session.folder] {
            let top = self.disk.repository(folder).map_or(folder.clone(), |repository| repository.root);
            let top = if folder.starts_with(&self.session.folder) { top.min(self.session.folder.clone()) } else { top };
            projects.extend(folder.ancestors().take_while(|above| above.starts_with(&top)).map(PathBuf::from));
        }
        projects
    }

    /// Takes a time that does not grow with the repository, unless a file is newly gone and may have been moved.
    fn find_usual(&mut self) {
        self.add(discover_usual(self.projects(), self.disk));
        self.add_known();
        let has_lost = |subject: &Subject| {
            !host::losses(subject, &File::Missing, &self.disk.ever_held(subject), self.disk).is_empty()
        };
        let is_lost = |path: &Path| !self.disk.exists(path) && self.subjects.get(path).is_some_and(has_lost);
        if self.files().any(is_lost) {
            self.find_all();
        }
    }

    fn find_all(&mut self) {
        self.add(discover_usual(self.projects(), self.disk));
        self.add_known();
        let (first, present) = (self.session.folder.clone(), self.folder.clone());
        for folder in [Some(&first), Some(&present).filter(|folder| !folder.starts_with(&first))].into_iter().flatten()
        {
            let found = discover(folder, self.disk);
            self.note(note_moves(&found, self.disk));
            self.add(found);
        }
    }

    fn add(&mut self, found: Discovered) {
        self.subjects.extend(found.subjects);
        self.configs.extend(found.configs);
        for Subject { path, .. } in &found.moved {
            self.subjects.remove(path);
            self.session.files.remove(path);
        }
    }

    fn add_known(&mut self) {
        let unlisted = self.session.files.keys().filter(|path| !self.subjects.contains_key(*path));
        for path in unlisted.cloned().collect::<Vec<_>>() {
            self.subjects.extend(self.disk.identify(&path).map(|subject| (path, subject)));
        }
    }

    fn add_named(&mut self, named: &[PathBuf]) {
        for path in named {
            let config = self.disk.config(&path.with_file_name(""));
            let subject = config.identify(path).filter(|_| self.disk.exists(path));
            // A mistake in the configuration is worth telling only where it can matter.
            if subject.is_some() || config.sources.contains(path) {
                self.configs.push(config);
            }
            self.subjects.extend(subject.map(|subject| (path.clone(), subject)));
        }
    }

    fn look(&mut self, moment: Moment) -> Vec<News> {
        let subjects: Vec<Subject> = self.subjects.values().cloned().collect();
        let before: Vec<Option<Seen>> = subjects.iter().map(|subject| self.refresh(subject, moment)).collect();
        self.follow_head(&subjects);
        let shaken = self.shaken_workflows(&subjects);
        let mut news = Vec::new();
        for (subject, before) in subjects.iter().zip(before) {
            let seen = &self.session.files[&subject.path];
            let is_due = match moment {
                Moment::Start | Moment::Stop => true,
                Moment::AfterStep => !seen.is_checked || shaken.contains(&workflow_of(subject)),
                Moment::BeforeStep => before.is_none() && self.home.is_some() && self.was_there_before(subject, moment),
            };
            if is_due && seen.is_ours {
                news.extend(self.check(subject, before, moment));
            }
        }
        if moment != Moment::BeforeStep {
            self.find_orphans();
        }
        news
    }

    /// Notes what the file holds now, and keeps that if it is new. Gives what was known of it before.
    fn refresh(&mut self, subject: &Subject, moment: Moment) -> Option<Seen> {
        let before = self.session.files.get(&subject.path).cloned();
        let mut seen = before.clone().unwrap_or_default();
        let stamp = Stamp::of(&subject.path);
        let is_thorough = before.is_none() || matches!(moment, Moment::Start | Moment::Stop);
        if is_thorough || stamp.is_none() || stamp != seen.stamp {
            let version = host::version_on_disk(&subject.path);
            if is_thorough || version != seen.version || version.is_none() && self.disk.exists(&subject.path) {
                // One that was ours and is gone stays so, for what it may have taken with it.
                seen.is_ours = seen.is_ours && version.is_none() || self.disk.is_ours(subject);
                seen.is_checked &= version == seen.version && self.disk.exists(&subject.path) == version.is_some();
                if seen.is_ours {
                    self.note(keep(
                        subject,
                        self.disk,
                        if moment == Moment::AfterStep { Source::Agent } else { Source::Disk },
                    ));
                }
            }
            (seen.stamp, seen.version) = (stamp, version);
        }
        self.session.files.insert(subject.path.clone(), seen);
        before
    }

    /// After a commit, a file that is still the same must be kept again, or its next loss would pass for committed.
    fn follow_head(&mut self, subjects: &[Subject]) {
        let position = self.disk.repository(&self.session.folder).map(|repository| repository.position());
        if std::mem::replace(&mut self.session.position, position) != self.session.position
            && subjects.len() <= MOST_FILES_PER_STEP
        {
            for subject in subjects {
                if self.session.files[&subject.path].is_ours {
                    self.note(keep(subject, self.disk, Source::Disk));
                }
            }
        }
    }

    /// The workflows whose unchanged files are checked again.
    fn shaken_workflows<'s>(&self, subjects: &'s [Subject]) -> BTreeSet<(&'s Path, &'s str)> {
        let (mut sizes, mut shaken, mut shrunk) = (BTreeMap::new(), BTreeSet::new(), BTreeSet::new());
        for subject in subjects {
            let seen = &self.session.files[&subject.path];
            *sizes.entry(workflow_of(subject)).or_insert(0) += 1;
            if seen.is_ours && !seen.is_checked {
                (if seen.version.is_some() { &mut shaken } else { &mut shrunk }).insert(workflow_of(subject));
            }
        }
        shaken.retain(|workflow| sizes[workflow] <= MOST_FILES_PER_STEP);
        &shaken | &shrunk
    }

    /// For a file that is seen for the first time: whether its faults are older than this run.
    fn was_there_before(&self, subject: &Subject, moment: Moment) -> bool {
        let path = &subject.path;
        let is_as_committed = || match self.disk.previous(path, subject.format.dialect()) {
            // A checkout may have changed the line ends.
            Some(version) => self.disk.file(path, subject.format.dialect()).document().is_some_and(|document| {
                let unix = |text: &ropey::Rope| text.to_string().replace('\r', "");
                unix(document.text()) == unix(version.document.text())
            }),
            None => !self.disk.exists(path),
        };
        if self.loaded.is_none() {
            return matches!(moment, Moment::Start | Moment::BeforeStep) || is_as_committed();
        }
        let is_in_other_checkout =
            || self.disk.repository(&path.with_file_name("")) != self.disk.repository(&self.session.folder);
        host::is_unchanged_since(path, self.session.began) || is_in_other_checkout() && is_as_committed()
    }

    fn check(&mut self, subject: &Subject, before: Option<Seen>, moment: Moment) -> Option<News> {
        let faults = Faults::of(subject, self.disk);
        let is_old = before.is_none() && self.was_there_before(subject, moment);
        // Going back to what is committed, or to no file, may be the very loss.
        let may_be_reset = self.loaded.is_none() && matches!(moment, Moment::AfterStep | Moment::Stop);
        let is_lost_whole = may_be_reset && faults.has_losses() && !self.disk.exists(&subject.path);
        let seen = self.session.files.get_mut(&subject.path)?;
        // Another process may have kept a newer version since we read the file, and ours would seem to have lost.
        if faults.has_losses() && host::version_on_disk(&subject.path) != seen.version {
            seen.is_checked = false;
            return None;
        }
        let (mut present, absent) = faults.recognise(&seen.faults);
        let mut is_told = Vec::new();
        for (position, (fault, is_new)) in present.iter_mut().enumerate() {
            let is_committed = faults.is_committed(position);
            if is_old && !(may_be_reset && faults.is_loss(position) || is_lost_whole) || may_be_reset && is_committed {
                (fault.is_caused, *is_new) = (false, false);
            }
            is_told.push(match moment {
                Moment::Start => !is_committed,
                Moment::BeforeStep => false,
                Moment::AfterStep => *is_new,
                Moment::Stop => *is_new || fault.is_caused && faults.is_error(position),
            });
        }
        seen.faults = present.into_iter().map(|(fault, _)| fault).collect();
        // What a wrecked file hides is no news when it shows again.
        seen.faults.extend(absent.into_iter().filter(|_| faults.is_wrecked()));
        seen.is_checked = true;
        let before_step =
            before.and_then(|before| before.version).filter(|version| Some(version) != seen.version.as_ref());
        faults.into_news(&is_told, before_step.map(|version| version.to_string()), self.disk)
    }

    fn find_orphans(&mut self) {
        let unknown = self.files().filter(|path| !self.subjects.contains_key(*path) && !self.disk.exists(path));
        for path in unknown.map(PathBuf::from).collect::<Vec<_>>() {
            self.session.files.remove(&path);
            self.orphans.extend(host::is_lost_unclaimed(&path, self.disk).then_some(path));
        }
    }
}

fn new_session(folder: &Path) -> Session {
    Session {
        began: SystemTime::now(),
        folder: folder.into(),
        position: None,
        files: BTreeMap::new(),
        mistakes: BTreeSet::new(),
    }
}

fn workflow_of(subject: &Subject) -> (&Path, &str) {
    (&subject.project, subject.format.workflow())
}

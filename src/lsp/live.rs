//! The thread that follows the disk and git, and checks the files that are not open.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use tower_lsp::lsp_types::{WorkDoneProgress, WorkDoneProgressBegin, WorkDoneProgressEnd, WorkDoneProgressReport};

use super::diagnostics::findings;
use super::session::Session;
use super::view::{Git, View};
use crate::config::{self, Config, Problem};
use crate::host::{GitChange, Watcher, discover};
use crate::syntax::STACK_BYTES;

/// A write is several events, and the file is empty after the first.
const QUIET: Duration = Duration::from_millis(30);
const LONGEST_WAIT: Duration = Duration::from_millis(250);

/// The file that the editor opens first gets the processor before the scan does.
const HEAD_START: Duration = Duration::from_millis(50);

const FILES_BETWEEN_REPORTS: usize = 200;

pub enum Job {
    /// The workspace folders have changed.
    Folders,
    /// These paths changed on disk. If there are none, any may have.
    Changed(Vec<PathBuf>),
    /// A file was opened, or a check looked somewhere new.
    Watch,
    /// An open file that other checks read has another text.
    Edited(PathBuf),
    Saved(PathBuf),
    Closed(PathBuf),
    /// A check lacked an answer from git.
    AskGit(PathBuf),
}

/// What a run of jobs comes to.
#[derive(Default)]
struct Work {
    changed: HashSet<PathBuf>,
    saved: HashSet<PathBuf>,
    recheck: HashSet<PathBuf>,
    discover: bool,
    watch: bool,
    configuration: bool,
    commits: bool,
    working_tree: bool,
}

struct Live {
    session: Arc<Session>,
    /// Absent if the system refuses one.
    watcher: Option<Watcher>,
    has_warned: bool,
    configs: Vec<Arc<Config>>,
    /// Closed files to check. Jobs are taken between any two of them.
    due: BTreeSet<PathBuf>,
    /// While the first scan runs, how many files it has.
    scanned: Option<usize>,
}

pub fn start(session: Arc<Session>, jobs: Receiver<Job>) {
    let run = move || {
        std::thread::sleep(HEAD_START);
        let reporter = session.clone();
        let watcher = Watcher::new(move |paths| reporter.tell_live(Job::Changed(paths)));
        let mut live = Live {
            session,
            watcher: None,
            has_warned: false,
            configs: Vec::new(),
            due: BTreeSet::new(),
            scanned: None,
        };
        live.watcher = watcher.map_err(|error| live.warn_unwatched(&error)).ok();
        live.guarded(Live::begin_scan);
        loop {
            match if live.due.is_empty() { jobs.recv().ok() } else { jobs.try_recv().ok() } {
                Some(job) => live.guarded(|live| live.take(job, &jobs)),
                None => live.guarded(Live::check_next),
            }
        }
    };
    if let Err(error) = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run) {
        super::transport::log(&format!("files that are not open will not be checked: {error}"));
    }
}

impl Live {
    fn guarded(&mut self, step: impl FnOnce(&mut Self)) {
        // The panic is in the log, and the next job may well succeed.
        drop(catch_unwind(AssertUnwindSafe(|| step(self))));
        if self.due.is_empty() && self.scanned.take().is_some() {
            self.session.outbox.progress(WorkDoneProgress::End(WorkDoneProgressEnd::default()));
        }
    }

    fn begin_scan(&mut self) {
        let title = "Checking workflow files".into();
        let begin = WorkDoneProgressBegin { title, percentage: Some(0), ..Default::default() };
        self.session.outbox.progress(WorkDoneProgress::Begin(begin));
        self.scanned = Some(0);
        self.perform(Work { discover: true, ..Work::default() });
        self.scanned = Some(self.due.len());
    }

    fn check_next(&mut self) {
        let Some(path) = self.due.pop_first() else { return };
        self.check(&path, false);
        if let Some(total) =
            self.scanned.filter(|&total| total > 0 && self.due.len().is_multiple_of(FILES_BETWEEN_REPORTS))
        {
            let done = total.saturating_sub(self.due.len());
            self.session.outbox.progress(WorkDoneProgress::Report(WorkDoneProgressReport {
                message: Some(format!("{done} of {total}")),
                percentage: Some((done * 100 / total) as u32),
                cancellable: None,
            }));
        }
    }

    fn check(&self, path: &Path, saved_by_editor: bool) {
        let session = &self.session;
        let buffer = session.buffer(path);
        if let Some(subject) = session.disk.identify(path).filter(|_| buffer.is_some() || session.known.contains(path))
        {
            session.observe(&subject, saved_by_editor);
        }
        let Some(buffer) = buffer else { return session.check_now(path) };
        // Git is asked here, so that the check that keystrokes wait for finds its answers ready.
        if let Some(snapshot) = session.snapshot(path, Some(buffer)) {
            findings(&snapshot, &View::new(session, Git::Ask));
        }
        session.check_soon(path);
    }

    /// Takes `first` and the jobs that follow it closely.
    fn take(&mut self, first: Job, jobs: &Receiver<Job>) {
        let (mut work, mut next, began) = (Work::default(), Some(first), Instant::now());
        while let Some(job) = next {
            self.plan(job, &mut work);
            let patience = if work.changed.is_empty() && !work.commits { Duration::ZERO } else { QUIET };
            next = (began.elapsed() < LONGEST_WAIT).then(|| jobs.recv_timeout(patience).ok()).flatten();
        }
        self.perform(work);
    }

    fn plan(&mut self, job: Job, work: &mut Work) {
        let session = self.session.clone();
        match job {
            Job::Folders => work.discover = true,
            Job::Watch => work.watch = true,
            Job::Changed(paths) if paths.is_empty() => {
                (work.configuration, work.commits) = (true, true);
                work.changed.extend(session.folders.iter().map(|folder| folder.clone()));
            }
            Job::Changed(paths) => paths.into_iter().for_each(|path| self.plan_change(path, work)),
            Job::Saved(path) => {
                work.saved.insert(path.clone());
                self.plan_change(path, work);
            }
            Job::Edited(path) => session.inputs.with_readers_of_text(&path, |readers| {
                self.due.extend(readers.iter().filter(|reader| session.buffer(reader).is_none()).cloned());
            }),
            Job::Closed(path) if session.known.contains(&path) || session.buffer(&path).is_some() => {}
            Job::Closed(path) => {
                session.inputs.forget(&path);
                session.disk.forget_file(&path);
                // A file that was deleted from the workspace can still be restored.
                if !session.is_in_workspace(&path) {
                    session.last_good.forget(&path);
                }
            }
            Job::AskGit(path) => work.recheck.extend([path]),
        }
    }

    fn plan_change(&mut self, path: PathBuf, work: &mut Work) {
        match self.watcher.as_ref().and_then(|watcher| watcher.git_change(&path)) {
            Some(GitChange::Repository) => {
                self.watcher.iter_mut().for_each(|watcher| watcher.forget_repository(&path));
                (work.commits, work.discover) = (true, true);
            }
            Some(GitChange::Commits) => work.commits = true,
            Some(GitChange::Index) => work.working_tree = true,
            Some(GitChange::Other) => {}
            None => {
                let was_folder = self.watcher.as_mut().is_some_and(|watcher| watcher.forget(&path));
                work.discover |= was_folder || path.is_dir() || path.ends_with(".gitignore");
                let mut sources = self.configs.iter().flat_map(|config| &config.sources);
                work.configuration |=
                    path.ends_with(config::FILE_NAME) || sources.any(|source| source.starts_with(&path));
                work.changed.insert(path);
            }
        }
    }

    fn perform(&mut self, mut work: Work) {
        let session = self.session.clone();
        if work.commits {
            session.disk.forget_git();
        }
        if work.configuration || work.discover {
            // A folder that was moved here may bring a configuration with it.
            session.disk.forget(&work.changed);
            session.disk.forget_configs(|folder| work.configuration || is_below(folder, &work.changed));
            self.discover(&mut work);
        }
        if work.configuration || work.discover || work.watch {
            self.watch_inputs(&mut work);
        }
        if work.working_tree || !work.changed.is_empty() {
            session.disk.forget(&work.changed);
            work.recheck.extend(session.inputs.affected_by(&work.changed));
        }
        for path in
            work.changed.iter().filter(|path| session.is_in_workspace(path) && session.disk.identify(path).is_some())
        {
            session.known.insert(path.clone());
        }
        let is_stale = |path: &Path| work.configuration || work.commits || is_below(path, &work.changed);
        work.recheck.extend(session.known.iter().filter(|path| is_stale(path)).map(|path| path.clone()));
        work.recheck.extend(session.buffers_where(is_stale).into_iter().map(|(path, _)| path));
        for path in work.recheck {
            if session.buffer(&path).is_some() || work.changed.contains(&path) {
                self.check(&path, work.saved.contains(&path));
            } else {
                self.due.insert(path);
            }
        }
    }

    /// Finds our files and watches every folder on the way.
    fn discover(&mut self, work: &mut Work) {
        let session = self.session.clone();
        let roots: Vec<PathBuf> = session.folders.iter().map(|folder| folder.clone()).collect();
        let search = || roots.iter().map(|root| discover(root, &session.disk)).collect::<Vec<_>>();
        let mut found = search();
        // What appeared between the search and the start of a watch is found by one more search.
        if self.watch(found.iter().flat_map(|found| &found.folders).map(PathBuf::as_path), work) {
            found = search();
            self.watch(found.iter().flat_map(|found| &found.folders).map(PathBuf::as_path), work);
        }
        let subjects: HashMap<&PathBuf, &Path> =
            found.iter().flat_map(|found| &found.subjects).map(|(path, subject)| (path, &*subject.project)).collect();
        work.recheck
            .extend(session.known.iter().filter(|path| !subjects.contains_key(&**path)).map(|path| path.clone()));
        session.known.retain(|path| subjects.contains_key(path));
        work.recheck
            .extend(subjects.keys().map(|&path| path.clone()).filter(|path| session.known.insert(path.clone())));
        self.watch_repositories(subjects.values().copied().chain(roots.iter().map(PathBuf::as_path)).collect(), work);
        self.configs = found.iter().flat_map(|found| found.configs.iter().cloned()).collect();
    }

    /// Watches where open files, their configurations and their checks' inputs lie, in the workspace or not.
    fn watch_inputs(&mut self, work: &mut Work) {
        let session = self.session.clone();
        let open: Vec<PathBuf> = session.buffers_where(|_| true).into_iter().map(|(path, _)| path).collect();
        let open: Vec<_> = open.iter().filter_map(|path| session.disk.identify(path)).collect();
        for config in open.iter().map(|subject| &subject.config).filter(|config| !config.sources.is_empty()) {
            if !self.configs.iter().any(|known| Arc::ptr_eq(known, config)) {
                self.configs.push(config.clone());
            }
        }
        let mut paths = session.inputs.paths();
        paths.extend(self.configs.iter().flat_map(|config| config.sources.iter().cloned()));
        paths.extend(open.iter().map(|subject| subject.path.clone()));
        self.watch(paths.iter().filter_map(|path| path.ancestors().find(|folder| folder.is_dir())), work);
        self.watch_repositories(open.iter().map(|subject| &*subject.project).collect(), work);
        self.report_problems(work);
    }

    /// Gives whether any folder is new. What was read in one before it was watched is read again.
    fn watch<'a>(&mut self, folders: impl Iterator<Item = &'a Path>, work: &mut Work) -> bool {
        let Some(watcher) = &mut self.watcher else { return false };
        let (new, refusal) = watcher.watch(folders);
        refusal.into_iter().for_each(|error| self.warn_unwatched(&error));
        let any = !new.is_empty();
        work.changed.extend(new);
        any
    }

    fn watch_repositories(&mut self, projects: HashSet<&Path>, work: &mut Work) {
        let (Some(watcher), disk) = (&mut self.watcher, &self.session.disk) else { return };
        if projects.into_iter().filter(|project| watcher.watch_repository(project, disk)).count() > 0 {
            disk.forget_git();
            work.commits = true;
        }
    }

    fn warn_unwatched(&mut self, error: &notify::Error) {
        if !std::mem::replace(&mut self.has_warned, true) {
            self.session.outbox.warn(format!("stateward may miss what other programs change: {error}"));
        }
    }

    /// Shows the mistakes in the configurations and their schemas, each in its own file.
    fn report_problems(&self, work: &mut Work) {
        let session = &self.session;
        let mut problems: HashMap<PathBuf, Vec<_>> = HashMap::default();
        for Problem { path, document, finding } in self.configs.iter().flat_map(|config| &config.problems) {
            let (listed, diagnostic) =
                (problems.entry(path.clone()).or_default(), session.diagnostic(path, document.text(), finding));
            if !listed.contains(&diagnostic) {
                listed.push(diagnostic);
            }
        }
        work.recheck.extend(session.problems.iter().map(|entry| entry.key().clone()).chain(problems.keys().cloned()));
        session.problems.retain(|path, _| problems.contains_key(path));
        problems.into_iter().for_each(|(path, listed)| drop(session.problems.insert(path, listed)));
    }
}

fn is_below(path: &Path, changed: &HashSet<PathBuf>) -> bool {
    !changed.is_empty() && path.ancestors().any(|above| changed.contains(above))
}

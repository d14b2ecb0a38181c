//! What each file's check looked at, so that a change rechecks only the files that it can affect.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::{HashMap, HashSet};

use crate::workspace::relative_text;

/// What a check asked about a path.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Question {
    Text,
    Presence,
    /// What is directly in the folder.
    Names,
    /// The texts of the files below the folder that match a glob.
    Files(String),
    /// The kept versions in a folder of the store.
    Kept,
    /// What git says has changed, which any write can alter.
    WorkingTree,
}

#[derive(Default)]
pub struct Readers(Mutex<Tables>);

#[derive(Default)]
struct Tables {
    by_path: HashMap<PathBuf, HashMap<Question, HashSet<PathBuf>>>,
    by_reader: HashMap<PathBuf, HashSet<PathBuf>>,
}

impl Readers {
    fn tables(&self) -> MutexGuard<'_, Tables> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives whether no check has looked at `path` before.
    pub fn record(&self, path: &Path, question: Question, reader: &Path) -> bool {
        let mut tables = self.tables();
        let questions = tables.by_path.entry(path.into()).or_default();
        let is_new = questions.is_empty();
        if questions.entry(question).or_default().insert(reader.into()) {
            tables.by_reader.entry(reader.into()).or_default().insert(path.into());
        }
        is_new
    }

    pub fn forget(&self, reader: &Path) {
        let mut tables = self.tables();
        for path in tables.by_reader.remove(reader).into_iter().flatten() {
            let Some(questions) = tables.by_path.get_mut(&path) else { continue };
            questions.retain(|_, readers| {
                readers.remove(reader);
                !readers.is_empty()
            });
            if questions.is_empty() {
                tables.by_path.remove(&path);
            }
        }
    }

    /// Whether the check of `reader` depends on what the store says of it.
    pub fn follows_store(&self, reader: &Path) -> bool {
        let tables = self.tables();
        let mut questions =
            tables.by_reader.get(reader).into_iter().flatten().filter_map(|path| tables.by_path.get(path));
        questions.any(|questions| questions.contains_key(&Question::Kept))
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.tables().by_path.keys().cloned().collect()
    }

    /// Calls `visit` with the files that read the text of `path`, alone or among others.
    pub fn of_text(&self, path: &Path, mut visit: impl FnMut(&HashSet<PathBuf>)) {
        let tables = self.tables();
        for above in path.ancestors() {
            let is_about_it = |question: &Question| match question {
                Question::Text => above == path,
                Question::Files(glob) => matches(glob, above, path),
                _ => false,
            };
            let questions = tables.by_path.get(above).into_iter().flatten();
            questions.filter(|(question, _)| is_about_it(question)).for_each(|(_, readers)| visit(readers));
        }
    }

    /// The files that a change on disk, at or below one of `changed`, can affect.
    pub fn affected_by(&self, changed: &HashSet<PathBuf>) -> HashSet<PathBuf> {
        let mut below: HashMap<&Path, Vec<&Path>> = HashMap::default();
        for path in changed {
            path.ancestors().skip(1).for_each(|above| below.entry(above).or_default().push(path));
        }
        let mut affected = HashSet::default();
        for (path, questions) in &self.tables().by_path {
            let is_replaced = path.ancestors().any(|above| changed.contains(above));
            let inside = below.get(path.as_path()).map_or(&[][..], Vec::as_slice);
            let is_affected = |question: &Question| match question {
                Question::Text | Question::Presence => false,
                Question::Names | Question::Kept => inside.iter().any(|changed| changed.parent() == Some(path)),
                // What is no file may be a folder that came or went with its files.
                Question::Files(glob) => inside
                    .iter()
                    .any(|changed| matches(glob, path, changed) || glob.contains('/') && !changed.is_file()),
                Question::WorkingTree => true,
            };
            let questions = questions.iter().filter(|(question, _)| is_replaced || is_affected(question));
            affected.extend(questions.flat_map(|(_, readers)| readers.iter().cloned()));
        }
        affected
    }
}

pub(super) fn matches(glob: &str, folder: &Path, path: &Path) -> bool {
    relative_text(path, folder).is_some_and(|name| fast_glob::glob_match(glob, name))
}

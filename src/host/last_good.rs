//! The previous version of a file that git does not have: the last good content that the server saw
//! on disk before another program overwrote it.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use foldhash::HashMap;

use crate::config::Subject;
use crate::syntax::Document;
use crate::workspace::{File, Version};

const ORIGIN: &str = "the version before it was overwritten";

/// How long after the watcher saw a write the editor may still tell us that it was its own save.
const SAVE_NOTICE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct LastGood(Mutex<HashMap<PathBuf, Memory>>);

struct Memory {
    good: Document,
    /// When another program replaced `good` with something broken or poorer.
    overwritten: Option<Instant>,
}

impl LastGood {
    fn files(&self) -> MutexGuard<'_, HashMap<PathBuf, Memory>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes what is on disk now. What the user saves in the editor is meant, and is no loss.
    pub fn observe(&self, subject: &Subject, file: &File, saved_by_editor: bool) {
        let known = self.files().get(&subject.path).map(|memory| (memory.good.clone(), memory.overwritten));
        let sound = file.document().filter(|document| document.sound_root().is_some_and(|root| root.is_container()));
        let loses = |good: &Document, new: &Document| {
            let changed_shape = good.root().map(|root| root.is_object()) != new.root().map(|root| root.is_object())
                && !subject.format.accepts(new);
            changed_shape
                || !subject
                    .format
                    .loss_findings_against(new, Version { document: good.clone(), origin: ORIGIN.into() })
                    .is_empty()
        };
        let memory = match (known, sound) {
            (None, None) => return,
            (None, Some(new)) => Memory { good: new.clone(), overwritten: None },
            (Some((good, overwritten)), _) => {
                // A save does not settle an earlier loss: an editor that saves by itself would bury it.
                let is_meant = saved_by_editor && overwritten.is_none_or(|time| time.elapsed() < SAVE_NOTICE);
                match sound.filter(|new| is_meant || !loses(&good, new)) {
                    Some(new) => Memory { good: new.clone(), overwritten: None },
                    None => {
                        Memory { good, overwritten: if is_meant { None } else { overwritten.or(Some(Instant::now())) } }
                    }
                }
            }
        };
        self.files().insert(subject.path.clone(), memory);
    }

    pub fn previous(&self, path: &Path) -> Option<Version> {
        let files = self.files();
        files
            .get(path)
            .filter(|memory| memory.overwritten.is_some())
            .map(|memory| Version { document: memory.good.clone(), origin: ORIGIN.into() })
    }

    /// Lets go of the earlier content, because the user says that the change was meant.
    pub fn forget(&self, path: &Path) {
        self.files().remove(path);
    }
}

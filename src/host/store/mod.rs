//! The kept versions: a folder outside every work tree. `docs/guard.md` gives its format.
//!
//! Every file in it gets its name last, by a rename, so a process that is killed leaves no half of anything.

mod record;
mod trim;
mod versions;

pub use record::{Record, Reference};
pub use versions::{Kept, Source, VersionId};

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use etcetera::BaseStrategy;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use super::paths::real_path;
use crate::text::printable;
use crate::workspace::{fold_case, relative_text};

/// The version of the format. Another one gets a folder of its own beside this.
const FORMAT: &str = "v1";
const PROJECTS: &str = "projects";
const SESSIONS: &str = "sessions";
const UNFINISHED: &str = "tmp";
/// In a project's folder: the file that holds the project's path.
const PROJECT_PATH: &str = "path";
const LOCK: &str = "lock";

/// How long to wait for another process, which may have been stopped and never go on.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

/// Why the store could not be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum StoreError {
    #[error("there is no home folder to keep versions in; set STATEWARD_STATE_DIR")]
    NoFolder,
    #[error("another stateward holds the kept versions")]
    Busy,
    #[error("{} is damaged", printable(&.0.to_string_lossy()))]
    Damaged(PathBuf),
    #[error("{} cannot be used: {cause}", printable(&.path.to_string_lossy()))]
    Unusable { path: PathBuf, cause: String },
}

fn unusable(path: &Path) -> impl Fn(io::Error) -> StoreError {
    move |error| StoreError::Unusable { path: path.into(), cause: error.to_string() }
}

#[derive(Clone)]
pub struct Store {
    root: PathBuf,
}

/// The part of the store that is about one file.
pub struct Shelf {
    store: Store,
    pub project: PathBuf,
    /// The file's path from its project.
    name: String,
    /// Holds the versions. The record is beside it, under the same name with `.json`.
    folder: PathBuf,
}

impl Store {
    /// In `$STATEWARD_STATE_DIR`, or else in the platform's state folder. Nothing is created yet.
    pub fn open() -> Result<Self, StoreError> {
        let folder = match std::env::var_os("STATEWARD_STATE_DIR").filter(|folder| !folder.is_empty()) {
            Some(folder) => std::path::absolute(folder).map_err(|_| StoreError::NoFolder)?,
            None => {
                let platform = etcetera::choose_base_strategy().map_err(|_| StoreError::NoFolder)?;
                // Windows has no state folder. Its "cache" is the local, not roaming, application data.
                platform.state_dir().unwrap_or_else(|| platform.cache_dir()).join("stateward")
            }
        };
        Ok(Self { root: folder.join(FORMAT) })
    }

    /// The folder that holds the records of a project's files.
    pub fn folder_of(&self, project: &Path) -> PathBuf {
        self.root.join(PROJECTS).join(key(&fold_case(&real_path(project).to_string_lossy())))
    }

    pub fn shelf(&self, project: &Path, path: &Path) -> Shelf {
        let name = relative_text(path, project).unwrap_or_else(|| path.to_string_lossy().into());
        let folder = self.folder_of(project).join(key(&fold_case(&name)));
        Shelf { store: self.clone(), project: project.into(), name, folder }
    }

    /// The shelf and the record of a file whose project is not known.
    pub fn find(&self, path: &Path) -> Option<(Shelf, Record)> {
        let mut shelves = path.ancestors().skip(1).map(|project| self.shelf(project, path));
        shelves.find_map(|shelf| shelf.record().ok()?.map(|record| (shelf, record)))
    }

    /// The projects with kept versions that are below `folder` or that it lies in.
    pub fn projects_around(&self, folder: &Path) -> Vec<PathBuf> {
        let real = real_path(folder);
        let below = children(&self.root.join(PROJECTS)).filter_map(|entry| {
            let project = PathBuf::from(fs::read_to_string(entry.path().join(PROJECT_PATH)).ok()?);
            Some(folder.join(project.strip_prefix(&real).ok().filter(|_| project != real)?))
        });
        folder.ancestors().filter(|project| self.folder_of(project).exists()).map(Into::into).chain(below).collect()
    }

    /// The record of each of a project's files, as far as it can be read.
    pub fn records(&self, project: &Path) -> Vec<Record> {
        let paths = children(&self.folder_of(project)).map(|entry| entry.path());
        let records = paths.filter(|path| path.extension().is_some_and(|extension| extension == "json"));
        records.filter_map(|path| read_json(&path).ok()?).collect()
    }

    fn session_path(&self, id: &str) -> PathBuf {
        self.root.join(SESSIONS).join(key(id)).with_extension("json")
    }

    /// What the hook remembers of an agent's session, which is its alone until the lock is dropped.
    pub fn session<T: DeserializeOwned>(&self, id: &str) -> Result<(Option<T>, Option<Lock>), StoreError> {
        let path = self.session_path(id);
        // Without the lock a fault may be told twice, which is better than waiting.
        let lock = match lock(&path.with_extension(LOCK), LONGEST_WAIT) {
            Err(StoreError::Busy) => None,
            other => Some(other?),
        };
        Ok((read_json(&path).unwrap_or_default(), lock))
    }

    pub fn save_session(&self, id: &str, session: &impl Serialize) -> Result<(), StoreError> {
        self.put_json(&self.session_path(id), session)
    }

    fn put_json(&self, path: &Path, value: &impl Serialize) -> Result<(), StoreError> {
        self.put(path, &serde_json::to_vec(value).map_err(io::Error::from).map_err(unusable(path))?)
    }

    /// Nothing waits for the disk: that would cost more than the rest of a step, and a reader checks what it reads.
    fn put(&self, path: &Path, bytes: &[u8]) -> Result<(), StoreError> {
        let write = || {
            let unfinished = self.root.join(UNFINISHED);
            create_private(&unfinished)?;
            create_private(&path.with_file_name(""))?;
            let mut file = tempfile::NamedTempFile::new_in(unfinished)?;
            file.write_all(bytes)?;
            // The file system's own clock is too coarse to order two versions.
            file.as_file().set_modified(SystemTime::now())?;
            file.persist(path).map_err(|refused| refused.error)
        };
        super::retrying(|error| Some(error), write).map(drop).map_err(unusable(&self.root))
    }
}

impl Shelf {
    fn project_folder(&self) -> PathBuf {
        self.folder.with_file_name("")
    }

    /// Must be held from reading the record to saving it.
    pub fn lock(&self) -> Result<Lock, StoreError> {
        lock(&self.project_folder().join(LOCK), LONGEST_WAIT)
    }

    pub fn record(&self) -> Result<Option<Record>, StoreError> {
        read_json(&self.folder.with_extension("json"))
    }

    pub fn new_record(&self) -> Record {
        Record { name: self.name.clone(), ..Record::default() }
    }

    pub fn save(&self, record: &Record) -> Result<(), StoreError> {
        let (label, project) = (self.project_folder().join(PROJECT_PATH), real_path(&self.project));
        let project = project.to_string_lossy();
        if fs::read_to_string(&label).ok().as_deref() != Some(&project) {
            self.store.put(&label, project.as_bytes())?;
        }
        self.store.put_json(&self.folder.with_extension("json"), record)
    }
}

/// The system lets go of it when it is dropped, or its process is killed.
pub struct Lock {
    _file: fs::File,
}

fn lock(path: &Path, longest_wait: Duration) -> Result<Lock, StoreError> {
    /// A lock that was waited for in vain is not waited for again, so that many files do not mean many waits.
    static STUCK: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    let stuck = || STUCK.lock().unwrap_or_else(PoisonError::into_inner);
    let folder = path.with_file_name("");
    let file = create_private(&folder).and_then(|()| open_private(path)).map_err(unusable(&folder))?;
    let start = Instant::now();
    // A file system without locks is used without them.
    while let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
        if start.elapsed() >= longest_wait || stuck().contains(path) {
            stuck().insert(path.into());
            return Err(StoreError::Busy);
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    stuck().remove(path);
    Ok(Lock { _file: file })
}

/// True only the first time for each `topic`. The topic may be that the store is of no use, so it is not noted there.
pub fn is_first_mention(topic: &str) -> bool {
    let root = Store::open().map(|store| store.root).unwrap_or_default();
    let mark = std::env::temp_dir().join(format!("stateward-{}.said", key(&format!("{topic} {}", root.display()))));
    fs::File::create_new(mark).is_ok()
}

/// A file name for any text.
pub(super) fn key(text: &str) -> String {
    super::hex(&Sha256::digest(text)[..12])
}

fn children(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

fn read(path: &Path) -> Result<Option<Vec<u8>>, StoreError> {
    match fs::read(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        other => other.map(Some).map_err(unusable(path)),
    }
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, StoreError> {
    read(path)?.map(|bytes| serde_json::from_slice(&bytes).map_err(|_| StoreError::Damaged(path.into()))).transpose()
}

fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

fn open_private(path: &Path) -> io::Result<fs::File> {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).read(true).append(true).open(path)
}

//! Keeping the store within its bound.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::{LOCK, PROJECTS, Record, SESSIONS, Store, UNFINISHED, children, lock, open_private, read_json};

const DEFAULT_MEGABYTES: f64 = 200.0;
/// What the smallest file takes on disk.
const BLOCK: u64 = 4096;
/// Has one byte for each block that versions take. Appending needs no lock, and spares each step a walk of the store.
const SIZE: &str = "size";

const SESSION_LIFE: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const UNFINISHED_LIFE: Duration = Duration::from_secs(60 * 60);

/// The bound, in blocks.
fn bound() -> u64 {
    let setting = std::env::var("STATEWARD_KEEP_MB").unwrap_or_default();
    let megabytes = setting.trim().parse::<f64>().ok().filter(|megabytes| *megabytes >= 0.0);
    if megabytes.is_none() && !setting.is_empty() {
        tracing::warn!(setting, "STATEWARD_KEEP_MB is no number of megabytes, so the default applies");
    }
    (megabytes.unwrap_or(DEFAULT_MEGABYTES) * 1e6) as u64 / BLOCK
}

struct Stored {
    time: SystemTime,
    blocks: u64,
    path: PathBuf,
}

impl Store {
    pub(super) fn count_written(&self, bytes: u64) {
        let tally = vec![0; bytes.div_ceil(BLOCK) as usize];
        drop(open_private(&self.root.join(SIZE)).and_then(|mut size| size.write_all(&tally)));
    }

    /// If the store has outgrown its bound, drops the oldest versions that are not needed. Call it with no lock held.
    pub fn trim(&self) {
        let (bound, size_path) = (bound(), self.root.join(SIZE));
        if !size_path.metadata().is_ok_and(|size| size.len() > bound) {
            return;
        }
        let Ok(_only_one) = lock(&self.root.join(LOCK), Duration::ZERO) else { return };
        let mut versions = self.all_versions();
        versions.sort_by_key(|version| version.time);
        let mut blocks: u64 = versions.iter().map(|version| version.blocks).sum();
        // Some room is made, so that the next version does not start this again.
        let goal = bound - bound / 5;
        for version in versions {
            if blocks > goal && drop_unless_needed(&version) {
                blocks -= version.blocks;
            }
        }
        // Needed versions may exceed the bound by themselves.
        drop(fs::OpenOptions::new().write(true).open(size_path).and_then(|size| size.set_len(blocks.min(goal))));
    }

    fn all_versions(&self) -> Vec<Stored> {
        let shelves = children(&self.root.join(PROJECTS)).flat_map(|project| children(&project.path()));
        let stored = |entry: fs::DirEntry| {
            let file = entry.metadata().ok()?;
            Some(Stored { time: file.modified().ok()?, blocks: file.len().div_ceil(BLOCK), path: entry.path() })
        };
        shelves.flat_map(|shelf| children(&shelf.path())).filter_map(stored).collect()
    }

    /// Removes old sessions, and what killed processes left unfinished.
    pub fn sweep(&self) {
        for (folder, life) in [(SESSIONS, SESSION_LIFE), (UNFINISHED, UNFINISHED_LIFE)] {
            for entry in children(&self.root.join(folder)) {
                let age = entry.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
                if age.is_some_and(|age| age > life) {
                    drop(fs::remove_file(entry.path()));
                }
            }
        }
    }
}

/// The record is read under the project's lock, since another process may just have come to need the version.
fn drop_unless_needed(version: &Stored) -> bool {
    let Some(shelf) = version.path.parent() else { return false };
    let Ok(_lock) = lock(&shelf.with_file_name(LOCK), super::LONGEST_WAIT) else { return false };
    // Without a record that can be read, any of them may be the last good one.
    let Ok(Some(record)) = read_json::<Record>(&shelf.with_extension("json")) else { return false };
    !record.needed().any(|id| version.path.ends_with(id.to_string())) && fs::remove_file(&version.path).is_ok()
}

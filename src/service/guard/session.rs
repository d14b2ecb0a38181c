//! What the hook remembers from one of an agent's steps to the next.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::host::{Position, Stamp, VersionId};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub began: SystemTime,
    /// The agent's working folder at that time.
    pub folder: PathBuf,
    /// Where `HEAD` was at the last look.
    pub position: Option<Position>,
    /// Every file with one of our names that has been looked at.
    pub files: BTreeMap<PathBuf, Seen>,
    /// The mistakes in a configuration that have been told.
    pub mistakes: BTreeSet<u64>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Seen {
    pub is_ours: bool,
    /// While this stays the same, so does `version`.
    pub stamp: Option<Stamp>,
    /// What it held at the last look. None if it was gone.
    pub version: Option<VersionId>,
    /// Whether `faults` is about that version.
    pub is_checked: bool,
    pub faults: Vec<Known>,
}

/// A fault that is no news.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Known {
    /// A hash of what is wrong.
    pub what: u64,
    /// A hash of its pointer, which changes when an entry is added before it.
    pub place: u64,
    /// Whether it arose in this run.
    pub is_caused: bool,
}

/// Equal in every process, unlike the standard library's.
pub fn fingerprint(value: impl std::hash::Hash) -> u64 {
    std::hash::BuildHasher::hash_one(&foldhash::quality::FixedState::default(), value)
}

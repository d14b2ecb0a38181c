//! The versions of one file. Each is a file named by its content: a line that says who saw it, then the bytes in LZ4.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Shelf, StoreError, children, read};
use crate::syntax::MAX_BYTES;

const ID_BYTES: usize = 8;

/// `k` and the start of the content's SHA-256. It can never come to mean other bytes, nor be taken for a git hash.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct VersionId(String);

impl VersionId {
    pub fn of(bytes: &[u8]) -> Self {
        Self(format!("k{}", crate::host::hex(&Sha256::digest(bytes)[..ID_BYTES])))
    }

    /// What a message calls it.
    pub fn origin(&self) -> String {
        format!("the kept version {self}")
    }

    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.strip_prefix('k').filter(|digits| digits.len() == 2 * ID_BYTES)?;
        digits.bytes().all(|digit| digit.is_ascii_hexdigit()).then(|| Self(text.into()))
    }
}

impl TryFrom<String> for VersionId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("not the id of a kept version")
    }
}

impl fmt::Display for VersionId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// What wrote a version, as far as that is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// It was there after an agent's step, and not before.
    Agent,
    /// A person saved it in an editor.
    Editor,
    /// One of our commands wrote it.
    Command,
    /// It was found on disk.
    Disk,
}

impl Source {
    fn name(self) -> &'static str {
        match self {
            Self::Agent => "agent",
            Self::Editor => "editor",
            Self::Command => "stateward",
            Self::Disk => "disk",
        }
    }
}

/// A version in the store.
pub struct Kept {
    pub id: VersionId,
    pub time: Timestamp,
    /// The name of its [`Source`].
    pub source: String,
    pub bytes: Vec<u8>,
}

impl Shelf {
    /// Keeps `bytes` as the newest version. Needs no lock.
    pub fn add(&self, id: &VersionId, bytes: &[u8], source: Source) -> Result<(), StoreError> {
        let stored = [source.name().as_bytes(), b"\n", &lz4_flex::block::compress_prepend_size(bytes)].concat();
        self.store.put(&self.folder.join(&id.0), &stored)?;
        self.store.count_written(stored.len() as u64);
        Ok(())
    }

    pub fn has(&self, id: &VersionId) -> bool {
        self.folder.join(&id.0).exists()
    }

    pub fn version(&self, id: &VersionId) -> Result<Option<Kept>, StoreError> {
        let path = self.folder.join(&id.0);
        let Some(stored) = read(&path)? else { return Ok(None) };
        let unpack = || {
            let line_end = stored.iter().position(|&byte| byte == b'\n')?;
            let (size, packed) = lz4_flex::block::uncompressed_size(&stored[line_end + 1..]).ok()?;
            let bytes = lz4_flex::block::decompress(packed, Some(size).filter(|&size| size <= MAX_BYTES)?).ok()?;
            let time = path.metadata().and_then(|file| file.modified()).ok()?.try_into().ok()?;
            let source = String::from_utf8_lossy(&stored[..line_end]).into();
            (VersionId::of(&bytes) == *id).then(|| Kept { id: id.clone(), time, source, bytes })
        };
        unpack().map(Some).ok_or(StoreError::Damaged(path))
    }

    /// Every version that can be read, newest first, each read when it is reached.
    pub fn versions(&self) -> impl Iterator<Item = Kept> {
        let dated = |entry: std::fs::DirEntry| {
            Some((entry.metadata().ok()?.modified().ok()?, VersionId::parse(entry.file_name().to_str()?)?))
        };
        let mut ids: Vec<_> = children(&self.folder).filter_map(dated).collect();
        ids.sort_by_key(|(time, _)| std::cmp::Reverse(*time));
        ids.into_iter().filter_map(|(_, id)| self.version(&id).ok()?)
    }
}

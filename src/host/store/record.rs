//! What the store knows of one file beyond its versions.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::VersionId;
use crate::host::git::Position;
use crate::workspace::Counted;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// The file's path from its project.
    pub name: String,
    /// What it held when it was last looked at. None if it was gone.
    pub present: Option<VersionId>,
    /// The newest version that parsed.
    pub last_good: Option<VersionId>,
    /// Whether a commit or a checkout has changed the file since.
    pub is_behind_git: bool,
    /// What losses are judged against, newest first.
    pub references: Vec<Reference>,
    /// The losses that ended with the file's last commit. The agent must still hear of them.
    pub committed: Vec<Reference>,
    /// The keys of the losses against git's version that were meant.
    pub accepted: BTreeSet<String>,
    /// Where `HEAD` was.
    pub position: Option<Position>,
    /// The commits that an unfinished merge was bringing in.
    pub incoming: Vec<String>,
}

/// A version that the file must not have lost anything of, or not certain things.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    pub version: VersionId,
    pub counted: Counted,
}

impl Record {
    /// The versions that are never dropped.
    pub fn needed(&self) -> impl Iterator<Item = &VersionId> {
        let references = self.references.iter().chain(&self.committed).map(|reference| &reference.version);
        self.present.iter().chain(&self.last_good).chain(references)
    }

    pub fn accept(&mut self, keys: BTreeSet<String>) {
        self.excuse(&keys);
        self.accepted.extend(keys);
    }

    /// No kept version testifies to these losses any more.
    pub fn excuse(&mut self, keys: &BTreeSet<String>) {
        for references in [&mut self.references, &mut self.committed] {
            references.iter_mut().for_each(|reference| reference.counted.leave_out(keys));
            references.retain(|reference| !reference.counted.is_nothing());
        }
    }
}

//! The earlier versions that losses are judged against.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Version;

/// An earlier version, and which losses against it count.
#[derive(Clone, Debug)]
pub struct Baseline {
    pub version: Version,
    pub counted: Counted,
}

impl Baseline {
    /// Everything in `version` counts.
    pub fn whole(version: Version) -> Self {
        Self { version, counted: Counted::default() }
    }

    /// False for a loss that was accepted, or that this version is no witness of.
    pub fn counts(&self, key: &str) -> bool {
        match &self.counted {
            Counted::AllBut(keys) => !keys.contains(key),
            Counted::Only(keys) => keys.contains(key),
        }
    }
}

/// A set of losses, by their keys.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Counted {
    AllBut(BTreeSet<String>),
    Only(BTreeSet<String>),
}

impl Default for Counted {
    fn default() -> Self {
        Self::AllBut(BTreeSet::new())
    }
}

impl Counted {
    pub fn leave_out(&mut self, keys: &BTreeSet<String>) {
        match self {
            Self::AllBut(others) => others.extend(keys.iter().cloned()),
            Self::Only(own) => own.retain(|key| !keys.contains(key)),
        }
    }

    pub fn is_nothing(&self) -> bool {
        matches!(self, Self::Only(keys) if keys.is_empty())
    }
}

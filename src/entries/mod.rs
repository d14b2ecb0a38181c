//! One idea of an entry, for every dialect: how a format declares it, the [`Index`] of a version, and
//! the [`Pairing`] of two. Rules, restoring, merging and navigation all ask here which entry is which.

mod declaration;
mod dependencies;
pub mod diff;
mod entry;
mod growth;
mod index;
mod intact;
mod kept;
mod keys;
mod likeness;
mod loss;
pub mod merge;
mod pairing;
mod query;
mod rename;
mod restore;
mod rows;
#[cfg(test)]
mod tests;

pub use declaration::{Declaration, Kind};
pub use dependencies::{Dependency, circles};
pub use entry::{Entry, List};
pub use growth::LastSound;
pub use index::Index;
pub use intact::is_intact;
pub use kept::Kept;
pub use keys::{Level, MergeFields};
pub use loss::{How, Lost};
pub use pairing::{Fate, Pairing};
pub use query::{Paths, Selection};
pub use rename::{rename, renumber, spelt_like};
pub use restore::put_back;

/// A hash that is the same for as long as the program runs.
pub fn mix(value: impl std::hash::Hash) -> u64 {
    std::hash::BuildHasher::hash_one(&foldhash::quality::FixedState::default(), value)
}

//! All access to the disk, git, the clock and the file watcher.

mod backup;
mod changed;
mod discover;
mod disk;
mod git;
mod last_good;
mod read;
mod watch;
mod write;

pub use changed::changed_around;
pub use discover::{Discovered, discover};
pub use disk::Disk;
pub use last_good::LastGood;
pub use watch::{GitChange, Watcher};
pub use write::{Backup, Saved, Target, WriteError};

pub fn now() -> jiff::Timestamp {
    jiff::Timestamp::now()
}

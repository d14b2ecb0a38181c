//! Saying that a loss was meant.

use crate::config::Subject;
use crate::host::{Disk, Ledger, StoreError, losses};
use crate::workspace::Workspace;

/// Stops the file's present losses from being reported on this machine. Gives their names.
pub fn accept(subject: &Subject, disk: &Disk) -> Result<Vec<String>, StoreError> {
    let (path, dialect) = (&subject.path, subject.format.dialect());
    disk.forget_file(path);
    let lost = losses(subject, &disk.file(path, dialect), &disk.earlier(path, dialect), disk);
    let names = lost.iter().map(|loss| loss.name.clone()).collect();
    if !lost.is_empty() {
        Ledger::of(subject, disk)?.accept(lost)?;
    }
    Ok(names)
}

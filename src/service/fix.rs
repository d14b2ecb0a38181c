//! Fixing a file on disk.

use crate::config::Subject;
use crate::engine::{Fixed, Fixer};
use crate::finding::Safety;
use crate::host::{Backup, Disk, Saved, Target, WriteError, now};

/// What `fix` did to one file.
pub struct Applied {
    pub fixed: Fixed,
    pub saved: Saved,
}

/// Applies the fixes that are no riskier than `boldest` to the file on disk.
pub fn fix_file(subject: &Subject, disk: &Disk, boldest: Safety) -> Result<Option<Applied>, WriteError> {
    let target = Target::open(subject);
    let Some(fixed) = Fixer::new(subject, &target.file, disk, now()).fix_all(boldest) else { return Ok(None) };
    let saved = target
        .write(&fixed.document.text().to_string(), if fixed.is_safe() { Backup::IfBroken } else { Backup::Always });
    disk.forget(&[subject.path.clone()].into_iter().collect());
    Ok(Some(Applied { fixed, saved: saved? }))
}

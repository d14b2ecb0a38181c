//! Fixing a file on disk.

use super::command;
use crate::config::Subject;
use crate::engine::{Fixed, Fixer};
use crate::finding::{Change, Safety};
use crate::host::{Backup, Disk, Saved, Target, WriteError, now};
use crate::workspace::File;

/// Which fixes are wanted.
#[derive(Clone, Copy)]
pub enum Wanted {
    /// All that are no riskier than this, until none is left.
    UpTo(Safety),
    /// The one that `check` gives this number.
    Number(usize),
}

/// What `fix` did to one file.
pub struct Applied {
    pub fixed: Fixed,
    pub saved: Saved,
}

#[derive(Debug, thiserror::Error)]
pub enum FixError {
    #[error("it has no fix number {0}; `stateward check` lists them")]
    NoSuchFix(usize),
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Write(#[from] WriteError),
}

/// What the wanted fixes would make of `file`. Nothing is written.
pub fn preview(subject: &Subject, file: &File, disk: &Disk, wanted: Wanted) -> Result<Option<Fixed>, FixError> {
    Ok(work_out(subject, file, disk, wanted)?.map(|(fixed, _)| fixed))
}

/// Also gives the command that a picked fix stands for, which may write other files too.
fn work_out(
    subject: &Subject,
    file: &File,
    disk: &Disk,
    wanted: Wanted,
) -> Result<Option<(Fixed, Option<command::Planned>)>, FixError> {
    let fixer = Fixer::new(subject, file, disk, now());
    let number = match wanted {
        Wanted::UpTo(riskiest) => return Ok(fixer.fix_all(riskiest).map(|fixed| (fixed, None))),
        Wanted::Number(number) => number,
    };
    let fix = fixer.pick(number).ok_or(FixError::NoSuchFix(number))?;
    let Change::Command(name) = fix.change else {
        return Ok(Some((fixer.apply(fix).ok_or(FixError::NoSuchFix(number))?, None)));
    };
    let planned = command::plan(subject, file, name, None, disk, now());
    let planned = planned.map_err(|refusal| FixError::Refused(refusal.to_string()))?;
    Ok(Some((Fixed { document: planned.plan.document.clone(), applied: vec![fix] }, Some(planned))))
}

/// What `disk` knows of the file's folder is left, so that fixing many files stays linear. Have it forgotten after the last.
pub fn fix_file(subject: &Subject, disk: &Disk, wanted: Wanted) -> Result<Option<Applied>, FixError> {
    let target = Target::open(subject);
    let Some((fixed, planned)) = work_out(subject, &target.file, disk, wanted)? else { return Ok(None) };
    if let Some(planned) = &planned {
        planned.write_beside(&target)?;
    }
    let backup = if fixed.is_safe() || planned.is_some() { Backup::IfBroken } else { Backup::Always };
    let saved = target.write(&fixed.document.text().to_string(), backup);
    disk.forget_file(&subject.path);
    Ok(Some(Applied { fixed, saved: saved? }))
}

//! A Framework Developer checkpoint: a backup, the phase's summary, a record, and the decision log.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Backup, Target, WriteError, now};
use crate::config::Subject;
use crate::finding::edits::{self, NewEntry};
use crate::formats::framework::{current_phase, log_lines, phase_folder, phase_summary};
use crate::syntax::{Document, Place};
use crate::text::json_string;
use crate::workspace::{File, relative_text};

#[derive(Debug, thiserror::Error)]
pub enum CheckpointError {
    #[error(
        "a checkpoint needs a state that is valid JSON, with a 'currentPhase' from 1 to 6 and 'checkpoints' absent or an array"
    )]
    Unfit,
    #[error(transparent)]
    Write(#[from] WriteError),
}

/// Takes a checkpoint of the state on disk, and gives the files that it wrote.
pub fn checkpoint(state: &Subject, reason: Option<&str>) -> Result<Vec<PathBuf>, CheckpointError> {
    let target = Target::open(state);
    let document = target.file.document().ok_or(CheckpointError::Unfit)?;
    let (mut written, updated) = checkpoint_beside(state, &target, document, reason)?;
    target.write(&updated.text().to_string(), Backup::IfBroken)?;
    written.push(state.path.clone());
    Ok(written)
}

/// Writes all of a checkpoint but the state, which an editor may hold. Gives those files, and
/// `document` with the checkpoint recorded.
pub fn checkpoint_beside(
    state: &Subject,
    target: &Target,
    document: &Document,
    reason: Option<&str>,
) -> Result<(Vec<PathBuf>, Document), CheckpointError> {
    let now = now();
    let root = document
        .sound_root()
        .filter(|root| root.get("checkpoints").is_none_or(Place::is_array))
        .ok_or(CheckpointError::Unfit)?;
    let phase = current_phase(root).ok_or(CheckpointError::Unfit)?;
    let folder = state.path.with_file_name("");
    let mut written: Vec<PathBuf> = target
        .back_up_state(reason.filter(|reason| ["manual", "phase-transition"].contains(reason)).unwrap_or("checkpoint"))?
        .into_iter()
        .collect();

    let summary_path = folder.join(phase_folder(phase)).join(format!("state-summary-phase-{phase}.md"));
    let summary = target.neighbour(&summary_path);
    // An existing summary may hold hand-written text.
    written.extend(summary.back_up(None)?);
    summary.overwrite(&phase_summary(root, phase, now))?;
    written.push(summary_path.clone());
    written.extend(extend_log(target, &folder.join("history/decisions.log"), root)?);

    let time = format!("{now:.0}");
    let progress = root.at(&format!("/phases/{phase}/progress")).and_then(Place::as_f64).unwrap_or(0.0) as i64;
    let mut record = json!({"phase": phase, "progress": progress, "createdAt": time, "summaryFile": relative_text(&summary_path, &state.project)});
    if let Some(reason) = reason {
        record["description"] = reason.into();
    }
    let recorded = document.edited(&[match root.get("checkpoints") {
        Some(list) => edits::append(document, list, &[NewEntry::item(record)]),
        None => edits::put(document, root, "checkpoints", &json!([record]).to_string()),
    }]);
    let updated = recorded.edited(&[edits::put(
        &recorded,
        recorded.root().ok_or(CheckpointError::Unfit)?,
        "updatedAt",
        &json_string(&time),
    )]);
    Ok((written, updated))
}

/// Appends the decisions that the log lacks. Nothing in it is ever rewritten.
fn extend_log(state: &Target, path: &Path, root: Place) -> Result<Option<PathBuf>, WriteError> {
    let log = state.neighbour(path);
    if let File::Unreadable(cause) = &log.file {
        return Err(std::io::Error::other(format!("{} cannot be read: {cause}", path.display())).into());
    }
    let existing = String::from_utf8_lossy(log.bytes().unwrap_or_default());
    let lines = log_lines(root, &existing);
    if lines.is_empty() {
        return Ok(None);
    }
    let real = log.confine(path)?;
    std::fs::create_dir_all(real.with_file_name(""))?;
    let separator = if existing.is_empty() || existing.ends_with('\n') { "" } else { "\n" };
    let mut file = std::fs::OpenOptions::new().create(true).append(true).open(real)?;
    std::io::Write::write_all(&mut file, format!("{separator}{lines}").as_bytes())?;
    Ok(Some(path.into()))
}

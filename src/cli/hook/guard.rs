//! Judging a whole-file write before it happens.

use std::path::Path;

use super::notes::Notes;
use crate::config::Subject;
use crate::engine;
use crate::finding::{Finding, Severity};
use crate::host::Disk;
use crate::repair::repair;
use crate::syntax::Document;
use crate::workspace::{File, Memory, Version, Workspace};

/// Notes why `content` must not replace the file at `path`: it does not parse, or it drops entries.
pub fn check(path: &Path, content: &str, disk: &Disk, notes: &mut Notes) {
    let Some(subject) = disk.identify(path) else { return };
    let (old, new) =
        (disk.file(path, subject.format.dialect()), File::from_bytes(content.as_bytes(), subject.format.dialect()));
    if !subject.is_ours(old.document()) && !subject.is_ours(new.document()) {
        return;
    }
    let mut findings = engine::check(&subject, &new, &Memory::default());
    findings.retain(Finding::is_about_text);
    if findings.is_empty() {
        findings = old.document().map_or_else(Vec::new, |old| losses(&subject, old, &new.shown()));
        subject.config.adjust(path, new.document(), &mut findings);
    }
    findings.retain(|finding| finding.severity != Severity::Info);
    notes.add_configuration(&subject.config);
    notes.add(subject, new, findings);
}

fn losses(subject: &Subject, old: &Document, new: &Document) -> Vec<Finding> {
    // Starting afresh is how an agent answers a broken file, so what can still be read of one counts.
    let document = repair(old).map_or_else(|| old.clone(), |repair| repair.mended);
    let previous = Version { document, origin: "the file on disk".into() };
    subject.format.loss_findings_against(new, previous)
}

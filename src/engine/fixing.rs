//! A finding's fixes, and the loop that applies fixes until none is left.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use jiff::Timestamp;

use super::check;
use super::recovery::{Recovery, is_about_root};
use crate::config::Subject;
use crate::finding::{Action, Change, Code, Finding, Fix, Safety, Site};
use crate::repair::alternatives;
use crate::syntax::{Dialect, Document};
use crate::text::TextEdit;
use crate::workspace::{Content, File, Workspace};

/// Fixes that touch each other wait for the next round. This many is a loop, not a long list.
const MOST_ROUNDS: usize = 100;

/// Makes the fixes for one version of one file.
pub struct Fixer<'a> {
    recovery: Recovery<'a>,
    file: &'a File,
    defaults: serde_json::Value,
    /// The fixes for the file as a whole, which all its syntax findings share.
    whole: OnceCell<Vec<Fix>>,
}

/// A file after the fix loop.
pub struct Fixed {
    pub document: Document,
    pub applied: Vec<Fix>,
}

impl Fixed {
    pub fn is_safe(&self) -> bool {
        self.applied.iter().all(|fix| fix.safety == Safety::Safe)
    }
}

impl<'a> Fixer<'a> {
    pub fn new(subject: &'a Subject, file: &'a File, workspace: &'a dyn Workspace, now: Timestamp) -> Self {
        let defaults = subject.format.defaults(&subject.project, now).unwrap_or_default();
        Self { recovery: Recovery { subject, workspace, now }, file, defaults, whole: OnceCell::new() }
    }

    /// The fixes for one of the file's findings, best first.
    pub fn fixes(&self, finding: &Finding) -> Vec<Fix> {
        let document = match (self.file, finding.code) {
            (File::Missing, _) => return self.recovery.of_missing_file(),
            (File::Unreadable(_), _) | (_, Code::ENCODING | Code::LIMIT_EXCEEDED) => return Vec::new(),
            (_, Code::BYTE_ORDER_MARK) => {
                return vec![Fix::new(
                    Action::RepairSyntax,
                    Safety::Safe,
                    "Save as UTF-8 without a byte order mark",
                    Change::Reencode,
                )];
            }
            (File::Text(content), _) => &content.document,
        };
        if finding.code != Code::SYNTAX && !is_about_root(finding, document) {
            return Site::at(document, finding.span, &self.defaults).map_or_else(Vec::new, |site| finding.fixes(&site));
        }
        let mut fixes = self.whole.get_or_init(|| self.recovery.of_broken(document)).clone();
        let faults = document.faults();
        let fault = faults[faults.partition_point(|fault| fault.span.start < finding.span.start)..]
            .iter()
            .take(4)
            .find(|fault| fault.span == finding.span);
        let after_repair = fixes.iter().take_while(|fix| fix.action == Action::RepairSyntax).count();
        fixes.splice(after_repair..after_repair, fault.into_iter().flat_map(|fault| alternatives(document, fault)));
        fixes
    }

    /// Applies fixes that are no riskier than `riskiest` until none is left. Nothing, if there is none,
    /// or if the file would still not parse: a half-mended file helps no reader.
    pub fn fix_all(&self, riskiest: Safety) -> Option<Fixed> {
        let Recovery { subject, workspace, now } = self.recovery;
        let (mut file, mut applied) = (self.file.clone(), Vec::new());
        for _ in 0..MOST_ROUNDS {
            let findings = check(subject, &file, workspace);
            let fixer = Fixer::new(subject, &file, workspace, now);
            // All that is safe goes first, because it may make a guess unnecessary.
            // For a deleted file it is the other way round: its last version beats its defaults.
            let first = if matches!(file, File::Missing) { riskiest } else { Safety::Safe };
            let mut levels = [first, riskiest].into_iter();
            let Some(round) =
                levels.find_map(|level| Some(fixer.round(&findings, level)).filter(|round| !round.is_empty()))
            else {
                break;
            };
            file = File::Text(apply(&file, subject.format.dialect(), &round));
            applied.extend(round);
        }
        let document = file.document().filter(|document| document.faults().is_empty() && !applied.is_empty())?.clone();
        Some(Fixed { document, applied })
    }

    /// Fixes that can be applied together.
    fn round(&self, findings: &[Finding], riskiest: Safety) -> Vec<Fix> {
        let concerns_whole = |finding: &&Finding| match self.file.document() {
            Some(document) => finding.code == Code::SYNTAX || is_about_root(finding, document),
            None => true,
        };
        if let Some(broken) = findings.iter().find(concerns_whole) {
            return match self.file.document() {
                Some(document) => self
                    .whole
                    .get_or_init(|| self.recovery.of_broken(document))
                    .first()
                    .filter(|fix| fix.safety <= riskiest)
                    .cloned(),

                None => self.fixes(broken).into_iter().find(|fix| fix.safety <= riskiest),
            }
            .into_iter()
            .collect();
        }
        // Entries come back before a default could take their list's place.
        let restores_first = findings
            .iter()
            .filter(|finding| finding.code == Code::ENTRIES_LOST)
            .chain(findings.iter().filter(|finding| finding.code != Code::ENTRIES_LOST));
        let (mut round, mut taken) = (Vec::new(), BTreeMap::new());
        for fix in restores_first
            .filter_map(|finding| self.fixes(finding).into_iter().next())
            .filter(|fix| fix.safety <= riskiest)
        {
            let Change::Edit(edits) = &fix.change else { return vec![fix] };
            let is_free = |edit: &TextEdit| {
                taken.range(..=edit.span.end).next_back().is_none_or(|(_, &end)| end < edit.span.start)
            };
            if edits.iter().all(is_free) {
                taken.extend(edits.iter().map(|edit| (edit.span.start, edit.span.end)));
                round.push(fix);
            }
        }
        round
    }
}

fn apply(file: &File, dialect: &'static dyn Dialect, round: &[Fix]) -> Content {
    let mut content = if let File::Text(content) = file { content.clone() } else { Document::read(dialect, "").into() };
    let mut edits = Vec::new();
    for fix in round {
        match &fix.change {
            Change::Edit(own) => edits.extend(own.iter().cloned()),
            Change::Replace(text) => content.document = Document::read(dialect, (**text).clone()),
            Change::Create { text, .. } => content.document = Document::read(dialect, text.as_str()),
            Change::Reencode => content.marked_as = None,
            Change::Command(_) => {}
        }
    }
    Content { document: content.document.edited(&edits), ..content }
}

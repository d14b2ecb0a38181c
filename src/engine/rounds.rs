//! Applying fixes: one, or round after round until none is left.

use std::collections::BTreeMap;

use super::recovery::Recovery;
use super::{Fixer, check};
use crate::finding::{Change, Code, Finding, Fix, Safety};
use crate::syntax::Document;
use crate::text::TextEdit;
use crate::workspace::{Content, File};

/// Fixes that touch each other wait for the next round. This many is a loop, not a long list.
const MOST_ROUNDS: usize = 100;

/// A file after some fixes.
pub struct Fixed {
    pub document: Document,
    pub applied: Vec<Fix>,
}

impl Fixed {
    pub fn is_safe(&self) -> bool {
        self.applied.iter().all(|fix| fix.safety == Safety::Safe)
    }
}

impl Fixer<'_> {
    /// Applies this one fix. The file may be left broken. Nothing, if the fix is not one to this file's content.
    pub fn apply(&self, fix: Fix) -> Option<Fixed> {
        let document = self.after(std::slice::from_ref(&fix))?.document;
        Some(Fixed { document, applied: vec![fix] })
    }

    /// Applies fixes that are no riskier than `riskiest` until none is left. Nothing, if there is none,
    /// or if the file would still not parse: a half-mended file helps no reader.
    pub fn fix_all(&self, riskiest: Safety) -> Option<Fixed> {
        self.fix_in_rounds(riskiest, |_, _| true)
    }

    /// As [`Fixer::fix_all`] with unsafe fixes, but only until the file exists and reads as a document of its kind.
    pub fn make_readable(&self) -> Option<Fixed> {
        self.fix_in_rounds(Safety::Unsafe, |fixer, finding| {
            finding.code == Code::BYTE_ORDER_MARK || fixer.is_about_whole(finding)
        })
    }

    fn fix_in_rounds(&self, riskiest: Safety, is_wanted: fn(&Fixer, &Finding) -> bool) -> Option<Fixed> {
        let Recovery { subject, workspace, now } = self.recovery;
        let (mut file, mut applied) = (self.file.clone(), Vec::new());
        for _ in 0..MOST_ROUNDS {
            let fixer = Fixer::new(subject, &file, workspace, now);
            let mut findings = check(subject, &file, workspace);
            findings.retain(|finding| is_wanted(&fixer, finding));
            let round = fixer.next_round(&findings, riskiest);
            let Some(content) = fixer.after(&round) else { break };
            file = File::Text(content);
            applied.extend(round);
        }
        let document = file.document().filter(|document| document.faults().is_empty() && !applied.is_empty())?.clone();
        Some(Fixed { document, applied })
    }

    /// The fixes to apply together now.
    fn next_round(&self, findings: &[Finding], riskiest: Safety) -> Vec<Fix> {
        let is_allowed = |fix: &Fix| fix.safety <= riskiest;
        if let Some(broken) = findings.iter().find(|finding| self.is_about_whole(finding)) {
            let fix = match self.file.document() {
                Some(document) if !document.faults().is_empty() => self.of_whole(document).first().cloned(),
                Some(_) => self.fixes(broken).into_iter().next(),
                None => self.fixes(broken).into_iter().find(is_allowed),
            };
            return fix.filter(is_allowed).into_iter().collect();
        }
        let best = |finding: &Finding| Some((finding.code, self.fixes(finding).into_iter().next().filter(is_allowed)?));
        let mut fixes: Vec<(Code, Fix)> = findings.iter().filter_map(best).collect();
        // What is safe may make a guess unnecessary. Then fused entries are parted, because until then one of
        // them looks lost; and entries come back before a default could take their list's place.
        let stage = |(code, fix): &(Code, Fix)| match *code {
            _ if fix.safety == Safety::Safe => 0,
            Code::DUPLICATE_KEY => 1,
            Code::ENTRIES_LOST => 2,
            _ => 3,
        };
        let first = fixes.iter().map(stage).min();
        fixes.retain(|fix| Some(stage(fix)) == first);
        apart(fixes.into_iter().map(|(_, fix)| fix))
    }

    /// The file after `round`, which is one fix or several edits that lie apart.
    fn after(&self, round: &[Fix]) -> Option<Content> {
        let subject = self.recovery.subject;
        let change = match round {
            [] => return None,
            [only] => only.change.clone(),
            several => Change::Edit(several.iter().flat_map(edits_of).cloned().collect()),
        };
        match (self.file, &change) {
            (File::Missing, Change::Create { path, text }) if *path == subject.path => {
                Some(Document::read(subject.format.dialect(), text.as_str()).into())
            }
            (File::Text(content), _) => {
                let marked_as = content.marked_as.filter(|_| !matches!(change, Change::Reencode));
                Some(Content { document: change.applied_to(self.file.document()?)?, marked_as, undecodable: None })
            }
            _ => None,
        }
    }
}

fn edits_of(fix: &Fix) -> &[TextEdit] {
    if let Change::Edit(edits) = &fix.change { edits } else { &[] }
}

/// The fixes whose edits touch no earlier one's. A change of the whole text goes alone.
fn apart(fixes: impl Iterator<Item = Fix>) -> Vec<Fix> {
    let (mut round, mut taken) = (Vec::new(), BTreeMap::new());
    for fix in fixes {
        if matches!(fix.change, Change::Replace(_) | Change::Reencode) {
            return vec![fix];
        }
        let (edits, is_free) = (edits_of(&fix), |edit: &TextEdit| {
            taken.range(..=edit.span.end).next_back().is_none_or(|(_, &end)| end < edit.span.start)
        });
        if !edits.is_empty() && edits.iter().all(is_free) {
            taken.extend(edits.iter().map(|edit| (edit.span.start, edit.span.end)));
            round.push(fix);
        }
    }
    round
}

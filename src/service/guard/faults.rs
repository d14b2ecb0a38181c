//! A file's faults, and which of them are news.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::session::{Known, fingerprint};
use crate::config::Subject;
use crate::engine;
use crate::finding::{Code, Finding, Severity};
use crate::host::{Disk, is_good, loss_findings, losses};
use crate::workspace::{Baseline, Counted, File, Workspace};

/// What there is to tell of one file.
pub struct News {
    pub subject: Subject,
    pub file: File,
    pub findings: Vec<Finding>,
    pub undo: Vec<Undo>,
}

/// A way back.
#[derive(Clone)]
pub enum Undo {
    /// `restore --lost` puts back what is lost.
    Loss,
    /// The loss is already committed, so the version with this id must be named.
    CommittedLoss(String),
    /// `restore --lost` brings back the last good version.
    Wreck,
    /// `restore --from` this id gives the file as it was before the step.
    Step(String),
}

/// All that is wrong with a file now.
pub struct Faults {
    subject: Subject,
    file: File,
    /// All but the losses, which are told entry by entry.
    findings: Vec<Finding>,
    /// The keys of the losses, each with the index in `committed` of its witness if `check` no longer reports it.
    lost: Vec<(String, Option<usize>)>,
    committed: Vec<(String, Baseline)>,
    are_losses_errors: bool,
}

impl Faults {
    pub fn of(subject: &Subject, disk: &Disk) -> Self {
        let (path, dialect) = (&subject.path, subject.format.dialect());
        let file = disk.file(path, dialect);
        let keys = |baselines: &[Baseline]| losses(subject, &file, baselines, disk).into_iter().map(|loss| loss.key);
        // A file that is gone and no longer ours can still have been deleted and committed in one step.
        let is_reported = disk.exists(path) || disk.is_ours(subject);
        let mut findings = if is_reported { engine::check(subject, &file, disk) } else { Vec::new() };
        let mut lost = Vec::new();
        let are_losses_errors =
            findings.iter().any(|finding| finding.code == Code::ENTRIES_LOST && finding.severity == Severity::Error);
        // For a file that is gone or blank, `check` may say only that. The agent is told what it held.
        if is_reported && !file.document().is_some_and(is_good)
            || findings.iter().any(|finding| finding.code == Code::ENTRIES_LOST)
        {
            findings.retain(|finding| finding.code != Code::ENTRIES_LOST);
            lost.extend(keys(&disk.earlier(path, dialect)).map(|key| (key, None)));
        }
        let committed = if disk.is_left_out(path) { Vec::new() } else { disk.committed_away(subject) };
        let mut listed: BTreeSet<String> = lost.iter().map(|(key, _)| key.clone()).collect();
        for (index, (_, baseline)) in committed.iter().enumerate() {
            let unlisted = keys(std::slice::from_ref(baseline)).filter(|key| listed.insert(key.clone()));
            lost.extend(unlisted.map(|key| (key, Some(index))));
        }
        Self { subject: subject.clone(), file, findings, lost, committed, are_losses_errors }
    }

    pub fn has_losses(&self) -> bool {
        !self.lost.is_empty()
    }

    /// Whether the file is in no state to show all its faults.
    pub fn is_wrecked(&self) -> bool {
        !self.file.document().is_some_and(is_good)
    }

    /// Each finding and then each loss, with whether it is new to `known`. And those of `known` that are left.
    pub fn recognise(&self, known: &[Known]) -> (Vec<(Known, bool)>, Vec<Known>) {
        let document = self.file.shown();
        let of_finding = |finding: &Finding| {
            (fingerprint((finding.code.as_str(), finding.message.as_str())), fingerprint(finding.pointer(&document)))
        };
        let marks: Vec<(u64, u64)> = self
            .findings
            .iter()
            .map(of_finding)
            .chain(self.lost.iter().map(|(key, _)| (fingerprint(key), 0)))
            .collect();
        // Of several like faults, those that have stayed in place are paired first.
        let mut in_place: HashMap<(u64, u64), Vec<Known>> = HashMap::default();
        known.iter().for_each(|fault| in_place.entry((fault.what, fault.place)).or_default().push(*fault));
        let stayed: Vec<Option<Known>> = marks.iter().map(|mark| in_place.get_mut(mark)?.pop()).collect();
        let mut elsewhere: HashMap<u64, Vec<Known>> = HashMap::default();
        in_place.into_values().flatten().for_each(|fault| elsewhere.entry(fault.what).or_default().push(fault));
        let recognised = marks.into_iter().zip(stayed).map(|((what, place), stayed)| {
            let earlier = stayed.or_else(|| elsewhere.get_mut(&what)?.pop());
            (Known { what, place, is_caused: earlier.is_none_or(|fault| fault.is_caused) }, earlier.is_none())
        });
        (recognised.collect(), elsewhere.into_values().flatten().collect())
    }

    /// Whether the fault at this position of [`Faults::recognise`] is a loss.
    pub fn is_loss(&self, position: usize) -> bool {
        position >= self.findings.len()
    }

    /// Whether `check` fails for it.
    pub fn is_error(&self, position: usize) -> bool {
        match self.findings.get(position) {
            Some(finding) => finding.severity == Severity::Error,
            None => self.are_losses_errors && !self.is_committed(position),
        }
    }

    pub fn is_committed(&self, position: usize) -> bool {
        position.checked_sub(self.findings.len()).is_some_and(|index| self.lost[index].1.is_some())
    }

    /// The faults at the positions that `is_told` marks. `before_step` is the version that the step began with.
    pub fn into_news(self, is_told: &[bool], before_step: Option<String>, disk: &Disk) -> Option<News> {
        let (subject, is_wrecked) = (&self.subject, self.is_wrecked());
        let (of_findings, of_losses) = is_told.split_at(self.findings.len());
        let told_losses = |witness: Option<usize>, baselines: &dyn Fn() -> Vec<Baseline>| {
            let told = self.lost.iter().zip(of_losses).filter(|((_, own), is_told)| **is_told && *own == witness);
            let keys: Vec<&String> = told.map(|((key, _), _)| key).collect();
            let narrowed = |baseline: Baseline| {
                let counted = keys.iter().filter(|key| baseline.counts(key)).map(|key| key.to_string()).collect();
                Baseline { counted: Counted::Only(counted), ..baseline }
            };
            let baselines: Vec<_> =
                if keys.is_empty() { Vec::new() } else { baselines().into_iter().map(narrowed).collect() };
            loss_findings(subject, &self.file, &baselines, disk)
        };
        let mut lost = told_losses(None, &|| disk.earlier(&subject.path, subject.format.dialect()).to_vec());
        let mut undo: Vec<Undo> = (!lost.is_empty()).then_some(Undo::Loss).into_iter().collect();
        for (index, (id, baseline)) in self.committed.iter().enumerate() {
            let committed = told_losses(Some(index), &|| vec![baseline.clone()]);
            undo.extend((!committed.is_empty()).then(|| Undo::CommittedLoss(id.clone())));
            lost.extend(committed);
        }
        let told = self.findings.into_iter().zip(of_findings).filter(|(_, is_told)| **is_told);
        let findings: Vec<Finding> = lost.into_iter().chain(told.map(|(finding, _)| finding)).collect();
        if findings.is_empty() {
            return None;
        }
        if undo.is_empty() && is_wrecked && crate::service::restore::last_good(subject, disk).is_some() {
            undo.push(Undo::Wreck);
        } else if undo.is_empty() {
            undo.extend(before_step.map(Undo::Step));
        }
        Some(News { subject: self.subject, file: self.file, findings, undo })
    }
}

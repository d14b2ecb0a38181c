//! A file's findings, and their form in the protocol.

use std::path::Path;
use std::sync::Arc;

use ropey::Rope;
use tower_lsp::lsp_types::{Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString};

use super::buffer::Buffer;
use super::live::Job;
use super::session::{Session, Snapshot};
use super::view::{Git, View};
use crate::config::Subject;
use crate::engine::{check, missing_files};
use crate::finding::{Code, Finding, Related, Severity};
use crate::text::{Span, count};
use crate::workspace::File;

/// Editors grow slow with more.
const MOST_DIAGNOSTICS: usize = 1_000;

/// The required files that an open file's folder lacks. No editor can open an action on a file that
/// does not exist, so each is shown at the start of this one.
pub fn missing_beside(snapshot: &Snapshot, view: &View) -> Vec<(Subject, Finding)> {
    let Snapshot { subject, buffer: Some(_), text, .. } = snapshot else { return Vec::new() };
    let first = text.get_char(0).filter(|first| !matches!(first, '\r' | '\n'));
    let span = Span::new(0, first.map_or(0, char::len_utf8));
    let missing = subject.path.parent().map_or_else(Vec::new, |folder| missing_files(folder, &subject.config, view));
    let finding =
        |other: Subject| check(&other, &File::Missing, view).pop().map(|found| (other, found.moved(|_| span)));
    missing.into_iter().filter(|other| other.path != subject.path).filter_map(finding).collect()
}

/// All that is shown on the file.
pub fn findings(snapshot: &Snapshot, view: &View) -> Vec<Finding> {
    if matches!(snapshot.file, File::Missing) {
        return Vec::new();
    }
    let mut findings = check(&snapshot.subject, &snapshot.file, view);
    findings.extend(missing_beside(snapshot, view).into_iter().map(|(_, finding)| finding));
    findings
}

impl Session {
    /// The diagnostics of `buffer`, or without one of the file on disk.
    pub fn diagnostics(&self, path: &Path, buffer: Option<Arc<Buffer>>) -> Vec<Diagnostic> {
        let git = Git::for_buffer(buffer.as_deref());
        let is_wanted = buffer.is_some() || self.known.contains(path);
        let Some(snapshot) = is_wanted.then(|| self.snapshot(path, buffer)).flatten() else {
            return self.problems.get(path).map(|problems| problems.clone()).unwrap_or_default();
        };
        let view = View::new(self, git).read_by(path);
        let findings = findings(&snapshot, &view);
        if view.lacked_git() {
            self.tell_live(Job::AskGit(path.into()));
        }
        let is_undecodable = snapshot.file.document().is_none();
        let text = if is_undecodable { snapshot.file.shown().text().clone() } else { snapshot.text };
        self.limited(path, &text, &findings)
    }

    /// Errors first, and no more than an editor can take.
    pub fn limited(&self, path: &Path, text: &Rope, findings: &[Finding]) -> Vec<Diagnostic> {
        let of = |severity: Severity| findings.iter().filter(move |finding| finding.severity == severity);
        let mut ordered = [Severity::Error, Severity::Warning, Severity::Info].into_iter().flat_map(of);
        let room = if findings.len() > MOST_DIAGNOSTICS { MOST_DIAGNOSTICS - 1 } else { MOST_DIAGNOSTICS };
        let mut shown: Vec<Diagnostic> =
            ordered.by_ref().take(room).map(|finding| self.diagnostic(path, text, finding)).collect();
        shown.extend(ordered.next().map(|next| {
            let more = count(findings.len() - room, "more finding is", "more findings are");
            let message = format!("{more} not shown; `stateward check` lists them all");
            self.diagnostic(path, text, &Finding::new(Code::LIMIT_EXCEEDED, Severity::Info, next.span, message))
        }));
        shown
    }

    pub fn diagnostic(&self, path: &Path, text: &Rope, finding: &Finding) -> Diagnostic {
        let related = |related: &Related| {
            let (path, text) = related.file.as_ref().map_or((path, text), |(path, document)| (path, document.text()));
            let location = Location::new(self.uri(path)?, self.ruler(text).range(related.span));
            Some(DiagnosticRelatedInformation { location, message: related.message.to_string() })
        };
        let has_related = self.abilities.related_information && !finding.related.is_empty();
        Diagnostic {
            range: self.ruler(text).range(finding.span),
            severity: Some(match finding.severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
                Severity::Info => DiagnosticSeverity::INFORMATION,
            }),
            code: Some(NumberOrString::String(finding.code.to_string())),
            source: Some("stateward".into()),
            message: finding.message.to_string(),
            related_information: has_related.then(|| finding.related.iter().filter_map(related).collect()),
            ..Diagnostic::default()
        }
    }
}

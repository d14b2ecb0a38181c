//! Findings in the protocol's form.

use std::path::Path;

use tower_lsp::lsp_types::{Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString};

use super::Diagnostics;
use crate::finding::{Code, Finding, Related, Severity};
use crate::lsp::client::Positions;
use crate::text::count;

/// Editors grow slow with more.
const MOST_DIAGNOSTICS: usize = 1_000;

impl Diagnostics {
    /// Errors first, and no more than an editor can take.
    pub(super) fn convert_all(&self, path: &Path, positions: Positions, findings: &[Finding]) -> Vec<Diagnostic> {
        let of = |severity: Severity| findings.iter().filter(move |finding| finding.severity == severity);
        let mut ordered = [Severity::Error, Severity::Warning, Severity::Info].into_iter().flat_map(of);
        let room = if findings.len() > MOST_DIAGNOSTICS { MOST_DIAGNOSTICS - 1 } else { MOST_DIAGNOSTICS };
        let mut shown: Vec<Diagnostic> =
            ordered.by_ref().take(room).map(|finding| self.convert(path, positions, finding)).collect();
        shown.extend(ordered.next().map(|next| {
            let more = count(findings.len() - room, "more finding is", "more findings are");
            let message = format!("{more} not shown; `stateward check` lists them all");
            self.convert(path, positions, &Finding::new(Code::LIMIT_EXCEEDED, Severity::Info, next.span, message))
        }));
        shown
    }

    pub fn convert(&self, path: &Path, positions: Positions, finding: &Finding) -> Diagnostic {
        let related = |related: &Related| {
            let (path, positions) = match &related.file {
                Some((path, document)) => (path.as_path(), self.editor.positions(document.text())),
                None => (path, positions),
            };
            let location = Location::new(self.documents.uri_of(path)?, positions.range(related.span));
            Some(DiagnosticRelatedInformation { location, message: related.message.to_string() })
        };
        let has_related = self.editor.abilities.related_information && !finding.related.is_empty();
        Diagnostic {
            range: positions.range(finding.span),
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

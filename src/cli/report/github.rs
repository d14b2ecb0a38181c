//! `--output github`: workflow commands, which GitHub Actions shows as annotations.

use super::{Checked, Report};
use crate::cli::terminal::{in_checkout, say};
use crate::engine::Offer;
use crate::finding::{Finding, Severity};
use crate::text::{Position, printable};

pub(super) fn print(report: &Report) {
    for file in &report.files {
        file.findings.iter().for_each(|(finding, fixes)| say(&annotation(file, finding, fixes)));
    }
}

fn annotation(file: &Checked, finding: &Finding, fixes: &[Offer]) -> String {
    let command = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "notice",
    };
    let [start, end] = [finding.span.start, finding.span.end].map(|at| Position::for_people(file.document.text(), at));
    // GitHub takes columns only for an annotation on one line.
    let columns = (start.line == end.line).then(|| format!(",col={},endColumn={}", start.column, end.column));
    let fix = fixes.first().map(|best| format!("\nFix: {}", best.fix.title));
    format!(
        "::{command} title={},file={},line={},endLine={}{}::{}",
        property(&format!("stateward ({})", finding.code)),
        property(&in_checkout(&file.path)),
        start.line,
        end.line,
        columns.unwrap_or_default(),
        data(&format!("{}{}", finding.message, fix.unwrap_or_default()))
    )
}

/// `text` such that it cannot end its command and start another.
fn data(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into()
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

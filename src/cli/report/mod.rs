//! The findings of a run, and the forms in which they are printed.

mod github;
mod json;
mod sarif;
mod text;

use super::Usage;
use super::terminal::{complain, say, shown};
use crate::config::Problem;
use crate::finding::{Finding, Severity};
use crate::service::check::Checked;
use crate::syntax::Document;
use crate::text::{Position, Span, count, printable};

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Output {
    /// Annotated source, for people
    #[default]
    Text,
    /// A line for each finding
    Concise,
    /// Every file and finding, for programs
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

impl Output {
    /// Whether a person reads standard output, so that other news may go there too.
    pub fn is_for_people(self) -> bool {
        matches!(self, Self::Text | Self::Concise)
    }
}

/// `name:line:column`.
pub fn place(name: &str, document: &Document, span: Span) -> String {
    let Position { line, column } = Position::for_people(document.text(), span.start);
    format!("{name}:{line}:{column}")
}

/// A finding on one line, as compilers write it.
pub fn line(name: &str, document: &Document, finding: &Finding) -> String {
    let Finding { severity, code, message, span, .. } = finding;
    printable(&format!("{}: {}[{code}]: {message}", place(name, document, *span), severity.name())).into()
}

/// Tells of each mistake in the configuration, and fails if there is one.
pub fn refuse_mistakes<'a>(problems: impl IntoIterator<Item = &'a Problem>) -> Result<(), Usage> {
    let tell = |problem: &Problem| complain(&line(&shown(&problem.path), &problem.document, &problem.finding));
    if problems.into_iter().map(tell).count() == 0 { Ok(()) } else { Err(Usage::of_configuration()) }
}

pub struct Report {
    pub files: Vec<Checked>,
    pub strict: bool,
}

impl Report {
    fn count(&self, severity: Severity) -> usize {
        self.files.iter().flat_map(|file| &file.findings).filter(|(finding, _)| finding.severity == severity).count()
    }

    pub fn is_valid(&self) -> bool {
        self.count(Severity::Error) == 0 && !(self.strict && self.count(Severity::Warning) > 0)
    }

    /// A count of all that was found. Nothing, if no file was checked.
    fn summary(&self) -> Option<String> {
        let files = count(self.files.len(), "file", "files");
        let errors = count(self.count(Severity::Error), "error", "errors");
        let warnings = count(self.count(Severity::Warning), "warning", "warnings");
        (!self.files.is_empty()).then(|| format!("Checked {files}: {errors}, {warnings}."))
    }

    /// With `is_quiet`, the findings alone.
    pub fn print(&self, output: Output, is_quiet: bool) {
        match output {
            Output::Json => return json::print(self),
            Output::Sarif => return sarif::print(self),
            Output::Text => text::print(self),
            Output::Concise => text::print_concisely(self),
            // GitHub shows only ten annotations of a kind, so the count matters there too.
            Output::Github => github::print(self),
        }
        self.summary().filter(|_| !is_quiet).iter().for_each(|summary| say(summary));
    }
}

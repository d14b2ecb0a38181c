//! Annotated source, for people.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Checked, Report};
use crate::cli::terminal::{masked, say, say_styled, shown};
use crate::engine::Offer;
use crate::finding::{Finding, Safety, Severity};
use crate::text::{Position, Span, printable};

/// Nobody reads more of one file than this. The other outputs have them all.
const MOST_SHOWN: usize = 200;
const MOST_FIXES_SHOWN: usize = 10;
/// The most characters that are shown on either side of a finding's start, since a file may be one line.
const REACH: usize = 70;

pub(super) fn print(report: &Report) {
    for file in &report.files {
        let mut findings: Vec<_> = file.findings.iter().collect();
        if findings.len() > MOST_SHOWN {
            findings.sort_by_key(|(finding, _)| finding.severity);
        }
        findings
            .iter()
            .take(MOST_SHOWN)
            .for_each(|(finding, fixes)| say_styled(&(render(file, finding, fixes) + "\n")));
        if findings.len() > MOST_SHOWN {
            say(&format!(
                "{} has {} more; --output json lists them all.\n",
                shown(&file.path),
                findings.len() - MOST_SHOWN
            ));
        }
    }
}

pub(super) fn print_concisely(report: &Report) {
    for file in &report.files {
        let name = shown(&file.path);
        file.findings.iter().for_each(|(finding, _)| say(&super::line(&name, &file.document, finding)));
    }
}

fn render(file: &Checked, finding: &Finding, fixes: &[Offer]) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
    };
    let (name, at) = (shown(&file.path), Position::for_people(file.document.text(), finding.span.start));
    let mut group = Group::with_title(level.primary_title(printable(&finding.message)).id(finding.code.as_str()));
    let (line, marked) = excerpt(file, finding.span, at);
    let snippet =
        Snippet::source(line).line_start(at.line).annotation(AnnotationKind::Primary.span(marked.start..marked.end));
    // The renderer counts the column in what it is shown, which is only right for a line shown from its start.
    group = match () {
        () if file.document.text().len_bytes() == 0 => group.element(Origin::path(&name)),
        () if at.column <= REACH => group.element(snippet.path(&name)),
        () => group.element(Origin::path(&name).line(at.line).char_column(at.column)).element(snippet),
    };
    for related in finding.related.iter().take(3) {
        let (path, document) =
            related.file.as_ref().map_or((&file.path, &file.document), |(path, document)| (path, document));
        let there = Position::for_people(document.text(), related.span.start);
        group = group.element(Level::NOTE.message(format!(
            "{}: {}:{}:{}",
            related.message,
            shown(path),
            there.line,
            there.column
        )));
    }
    for (rank, Offer { number, fix }) in fixes.iter().take(MOST_FIXES_SHOWN).enumerate() {
        let how = match fix.safety {
            Safety::Safe if rank == 0 => "fix".into(),
            Safety::Unsafe if rank == 0 => "fix --unsafe".into(),
            _ => format!("fix --pick {number}"),
        };
        group = group.element(Level::HELP.with_name(how).message(printable(&fix.title)));
    }
    Renderer::styled().term_width(4 * REACH).render(&[group])
}

/// The part of the finding's first line that is shown, and what is marked in it.
fn excerpt(file: &Checked, span: Span, at: Position) -> (String, Span) {
    let line = file.document.text().line(at.line - 1);
    let (column, first) = (at.column - 1, at.column.saturating_sub(REACH));
    let shown: Vec<char> = line
        .chars_at(first)
        .take(column - first + REACH)
        .take_while(|c| !matches!(c, '\r' | '\n'))
        .map(masked)
        .collect();
    let length = file.document.text().byte_to_char(span.end) - file.document.text().byte_to_char(span.start);
    let offset = |characters: usize| shown.iter().take(characters).map(|c| c.len_utf8()).sum();
    (shown.iter().collect(), Span::new(offset(column - first), offset(column - first + length)))
}

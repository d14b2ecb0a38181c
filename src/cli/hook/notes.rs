//! What the model is told.

use std::collections::BTreeSet;
use std::path::Path;

use crate::cli::report::line;
use crate::cli::terminal::relative_to;
use crate::config::{Config, Subject};
use crate::engine::{self, Fixer};
use crate::finding::{Finding, Fix, Safety, Severity};
use crate::host::{Disk, now};
use crate::text::{count, printable};
use crate::workspace::{File, Workspace};

/// Agents cut a hook's text off at 10,000 characters. The rest is for the lines around the findings.
const MOST_BYTES: usize = 8_000;
const MOST_BYTES_OF_ONE: usize = 2_000;
const MOST_BYTES_OF_CONFIGURATION: usize = 1_000;

pub struct Notes<'a> {
    /// The agent's working folder, which paths are given from.
    folder: &'a Path,
    disk: &'a Disk,
    files: Vec<(Subject, File, Vec<Finding>)>,
    configuration: BTreeSet<String>,
}

impl<'a> Notes<'a> {
    pub fn new(folder: &'a Path, disk: &'a Disk) -> Self {
        Self { folder, disk, files: Vec::new(), configuration: BTreeSet::new() }
    }

    /// Adds the findings of a file on disk.
    pub fn check(&mut self, subject: Subject) {
        let file = self.disk.file(&subject.path, subject.format.dialect());
        let findings = engine::check(&subject, &file, self.disk);
        self.add(subject, file, findings);
    }

    pub fn add(&mut self, subject: Subject, file: File, findings: Vec<Finding>) {
        self.files.extend((!findings.is_empty()).then_some((subject, file, findings)));
    }

    pub fn add_configuration(&mut self, config: &Config) {
        for problem in &config.problems {
            self.configuration.insert(line(&self.name(&problem.path), &problem.document, &problem.finding));
        }
    }

    fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.files.iter().flat_map(|(.., findings)| findings)
    }

    pub fn worst(&self) -> Option<Severity> {
        self.findings().map(|finding| finding.severity).min()
    }

    fn name(&self, path: &Path) -> String {
        printable(&relative_to(path, self.folder)).into()
    }

    pub fn of_configuration(&self) -> Option<String> {
        let lines: Vec<&str> = self.configuration.iter().map(String::as_str).collect();
        (!lines.is_empty()).then(|| shortened(lines.join("\n"), MOST_BYTES_OF_CONFIGURATION))
    }

    pub fn of_files_on_disk(&self) -> String {
        let advice = |fixes: &[Fix]| match fixes {
            [] => None,
            [best, ..] if best.safety == Safety::Safe => {
                Some(format!("Fix: {} (`stateward fix` does this)", best.title))
            }
            [best, ..] if best.safety == Safety::Unsafe => Some(format!("Fix, to be checked first: {}", best.title)),
            choices => {
                let titles: Vec<&str> = choices.iter().take(3).map(|fix| fix.title.as_str()).collect();
                Some(format!("Fix, only if that is true: {}", titles.join("; or: ")))
            }
        };
        self.text("stateward checked the workflow's files:", advice)
    }

    pub fn of_blocked_write(&self) -> String {
        let lead = "stateward stopped this write, so the file is unchanged. Places are in the content that was sent.";
        if self.findings().any(Finding::is_about_text) {
            let advice =
                |fixes: &[Fix]| Some(format!("Fix: {}", fixes.first().filter(|fix| fix.safety == Safety::Safe)?.title));
            return self.text(lead, advice) + "\nSend the whole file again, as valid JSON.";
        }
        self.text(lead, |_| None)
            + "\nRead the file and keep those entries. If a removal is deliberate, make it as a targeted edit."
    }

    /// `lead`, then as many findings as fit, the worst first.
    fn text(&self, lead: &str, advice: impl Fn(&[Fix]) -> Option<String>) -> String {
        let (mut text, mut left_out) = (lead.to_owned(), self.findings().count());
        'full: for severity in [Severity::Error, Severity::Warning, Severity::Info] {
            for (subject, file, findings) in &self.files {
                let (fixer, document) = (Fixer::new(subject, file, self.disk, now()), file.shown());
                for finding in findings.iter().filter(|finding| finding.severity == severity) {
                    let fix = advice(&fixer.fixes(finding)).map(|advice| format!("\n  {}", printable(&advice)));
                    let note = line(&self.name(&subject.path), &document, finding) + &fix.unwrap_or_default();
                    let note = shortened(note, MOST_BYTES_OF_ONE);
                    if text.len() + note.len() > MOST_BYTES {
                        break 'full;
                    }
                    text.extend(["\n", &note]);
                    left_out -= 1;
                }
            }
        }
        let more = (left_out > 0).then(|| format!("And {}.", count(left_out, "more finding", "more findings")));
        more.into_iter().chain(self.of_configuration()).fold(text, |text, line| text + "\n" + &line)
    }
}

fn shortened(text: String, most: usize) -> String {
    if text.len() <= most { text } else { format!("{}…", &text[..text.floor_char_boundary(most)]) }
}

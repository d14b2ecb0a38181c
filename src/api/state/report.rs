//! The verdict on all of a project's files, and its text.

use std::fmt;
use std::path::Path;

use serde::{Serialize, Serializer};

use super::{StateFile, Validation};
use crate::config::Subject;
use crate::engine;
use crate::finding::Severity;
use crate::host::Disk;
use crate::text::Position;
use crate::workspace::File;

/// How [`validate_all`] works. Everything is off by default.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    auto_recover: bool,
    include_optional: bool,
    verbose: bool,
}

impl Options {
    /// Whether each invalid file is recovered, as by [`recover`](super::recover).
    #[must_use]
    pub fn auto_recover(self, auto_recover: bool) -> Self {
        Self { auto_recover, ..self }
    }

    /// Whether an optional file must exist. One that does exist is always checked.
    #[must_use]
    pub fn include_optional(self, include_optional: bool) -> Self {
        Self { include_optional, ..self }
    }

    /// Whether [`Report::warnings`] also has a line for each file that is valid or skipped.
    #[must_use]
    pub fn verbose(self, verbose: bool) -> Self {
        Self { verbose, ..self }
    }
}

/// The verdict on a project. Its `Display` is the text that agentful prints.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Whether every file is valid now.
    pub valid: bool,
    /// Each checked file's name and verdict. It is serialised as a map.
    #[serde(serialize_with = "as_map")]
    pub files: Vec<(String, Validation)>,
    /// What is still wrong.
    pub errors: Vec<String>,
    /// What agentful lets through, but is probably a mistake.
    pub warnings: Vec<String>,
    /// What was recovered.
    pub recovered: Vec<String>,
}

fn as_map<S: Serializer>(files: &[(String, Validation)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(files.iter().map(|(name, validation)| (name, validation)))
}

/// Judges all of agentful's files in `project`.
pub fn validate_all(project: impl AsRef<Path>, options: Options) -> Report {
    let (mut report, folder) = (Report::default(), project.as_ref().join(".agentful"));
    if !folder.exists() {
        if !(options.auto_recover && std::fs::create_dir(&folder).is_ok() || folder.exists()) {
            report.errors.push("❌ .agentful directory does not exist".into());
            return report;
        }
        report.recovered.push("✅ Created .agentful directory".into());
    }
    StateFile::of_agentful(project.as_ref()).for_each(|state| report.add(&state, options));
    report.valid = report.errors.is_empty();
    report
}

impl Report {
    fn add(&mut self, state: &StateFile, options: Options) {
        let (name, path) = (state.name, &state.subject.path);
        if !(state.subject.format.manifest.required || options.include_optional || path.symlink_metadata().is_ok()) {
            return self.warnings.extend(options.verbose.then(|| format!("⏭️ Skipped optional file: {name}")));
        }
        let recovery = if options.auto_recover { state.recover() } else { Ok(Vec::new()) };
        let file = Disk::read(path, crate::syntax::JSON);
        let validation =
            Validation { recovered: recovery.as_ref().is_ok_and(|steps| !steps.is_empty()), ..state.validation(&file) };
        match recovery {
            Ok(steps) => {
                self.recovered.extend(steps);
                self.errors.extend(state.defects(&file).iter().map(|defect| format!("❌ {name}: {}", defect.message)));
            }
            Err(error) => self.errors.push(format!("❌ {name}: {error}")),
        }
        if validation.valid {
            self.warnings.extend(options.verbose.then(|| format!("✅ {name}: Valid")));
            self.warnings.extend(state.warnings(&file));
        }
        self.files.push((name.into(), validation));
    }
}

impl StateFile {
    /// A line for each finding of a valid `file`, under the project's configuration.
    pub fn warnings(&self, file: &File) -> Vec<String> {
        let (disk, document) = (Disk::default(), file.shown());
        let mut subject: Subject = self.subject.clone();
        subject.config = disk.config(&subject.path.with_file_name(""));
        let line = |finding: crate::finding::Finding| {
            let Position { line, column } = Position::for_people(document.text(), finding.span.start);
            let sign = if finding.severity == Severity::Info { "ℹ️" } else { "⚠️" };
            format!("{sign} {}:{line}:{column}: {} [{}]", self.name, finding.message, finding.code)
        };
        engine::check(&subject, file, &disk).into_iter().map(line).collect()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, text: &mut fmt::Formatter) -> fmt::Result {
        text.write_str(if self.valid { "✅ All state files are valid" } else { "❌ State validation failed" })?;
        let sections = [("Errors", &self.errors), ("Warnings", &self.warnings), ("Recovered", &self.recovered)];
        for (heading, lines) in sections.into_iter().filter(|(_, lines)| !lines.is_empty()) {
            write!(text, "\n\n**{heading}:**")?;
            lines.iter().try_for_each(|line| write!(text, "\n  {line}"))?;
        }
        Ok(())
    }
}

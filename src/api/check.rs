//! Checking a text or a project.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::config::{Config, Subject};
use crate::engine::Offer;
use crate::finding::{self, Action, Safety, Severity};
use crate::host::Disk;
use crate::service::check::{Checked, Files};
use crate::text::Position;
use crate::workspace::{File, Memory, normalize, relative_text};

/// Why a check could not run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No built-in format has this kind.
    #[error("there is no kind '{0}'")]
    UnknownKind(String),
    /// The path is not a folder.
    #[error("{} is not a folder", .0.display())]
    NotAFolder(PathBuf),
    /// A `stateward.toml` or one of its schemas has a mistake. The text gives its place.
    #[error("{0}")]
    Configuration(String),
}

/// One mistake in one file. Lines and columns start at 1, and columns count characters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The rule, such as `missing-field`.
    pub code: String,
    /// How much it matters.
    pub severity: Severity,
    /// What is wrong, for people. The wording may change.
    pub message: String,
    /// The JSON Pointer of the value at fault; for a missing field, the one it would have.
    pub pointer: String,
    /// The line on which the marked text starts.
    pub line: usize,
    /// The column in which it starts.
    pub column: usize,
    /// The line on which it ends.
    pub end_line: usize,
    /// The column just after it.
    pub end_column: usize,
    /// What can be done about it, best first.
    pub fixes: Vec<Fix>,
    /// The other places that it is about.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<Location>,
}

/// Something that can be done about a finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Fix {
    /// What kind of fix it is.
    pub action: Action,
    /// What it does, and what it keeps and loses.
    pub title: String,
    /// Whether it drops and invents nothing.
    pub safe: bool,
    /// For one that is not safe, what `stateward fix FILE --pick` takes to apply it while the file stays as it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub number: Option<usize>,
}

/// Another place that a finding is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Location {
    /// The file.
    pub path: PathBuf,
    /// The line, from 1.
    pub line: usize,
    /// The column, from 1.
    pub column: usize,
    /// What is there.
    pub message: String,
}

/// A checked file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FileReport {
    /// The path from the folder that was checked.
    pub path: PathBuf,
    /// Its format, such as `agentful-state`.
    pub kind: String,
    /// Empty for a clean file.
    pub findings: Vec<Finding>,
}

impl Finding {
    /// `name` gives the path to show for a file.
    pub(crate) fn all_of(file: &Checked, name: &dyn Fn(&Path) -> PathBuf) -> Vec<Self> {
        file.findings.iter().map(|(finding, offers)| Self::new(finding, offers, file, name)).collect()
    }

    fn new(finding: &finding::Finding, offers: &[Offer], file: &Checked, name: &dyn Fn(&Path) -> PathBuf) -> Self {
        let Checked { path, document, .. } = file;
        let [start, end] =
            [finding.span.start, finding.span.end].map(|offset| Position::for_people(document.text(), offset));
        let location = |related: &finding::Related| {
            let (path, document) = related.file.as_ref().map_or((path, document), |(path, document)| (path, document));
            let Position { line, column } = Position::for_people(document.text(), related.span.start);
            Location { path: name(path), line, column, message: related.message.to_string() }
        };
        Self {
            code: finding.code.to_string(),
            severity: finding.severity,
            message: finding.message.to_string(),
            pointer: finding.pointer(document),
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
            fixes: offers
                .iter()
                .map(|Offer { number, fix }| Fix {
                    action: fix.action,
                    title: fix.title.clone(),
                    safe: fix.safety == Safety::Safe,
                    number: (fix.safety != Safety::Safe).then_some(*number),
                })
                .collect(),
            related: finding.related.iter().map(location).collect(),
        }
    }
}

/// Checks `text` as a file of a built-in `kind`, alone: neither the disk nor git is read.
///
/// ```
/// let findings = stateward::check_text("agentful-state", r#"{"initialized": "2026-03-04T08:00:00Z"}"#)?;
/// assert_eq!(findings[0].code, "missing-field");
/// assert_eq!(findings[0].pointer, "/version");
/// # Ok::<(), stateward::Error>(())
/// ```
pub fn check_text(kind: &str, text: impl AsRef<[u8]>) -> Result<Vec<Finding>, Error> {
    let config = Config::none();
    let subject = config.treat_as(config.format(kind).ok_or_else(|| Error::UnknownKind(kind.into()))?, Path::new(""));
    let file = File::from_bytes(text.as_ref(), subject.format.dialect());
    Ok(Finding::all_of(&Checked::new(&subject, &file, &Memory::default()), &Path::to_path_buf))
}

/// Finds and checks every workflow file below `folder`, as `stateward check` does.
pub fn check_project(folder: impl AsRef<Path>) -> Result<Vec<FileReport>, Error> {
    let root = std::path::absolute(&folder)
        .ok()
        .filter(|root| root.is_dir())
        .ok_or_else(|| Error::NotAFolder(folder.as_ref().into()))?;
    let (root, disk) = (normalize(&root), Disk::default());
    let mut files = Files::default();
    files.add_folder(&root, &disk);
    if let Some(problem) = files.problems().next() {
        let at = Position::for_people(problem.document.text(), problem.finding.span.start);
        return Err(Error::Configuration(format!(
            "{}:{}:{}: {}",
            problem.path.display(),
            at.line,
            at.column,
            problem.finding.message
        )));
    }
    let name = |path: &Path| match relative_text(path, &root) {
        // With forward slashes, so that a report's JSON is the command line's.
        Some(text) if cfg!(windows) => text.into(),
        _ => path.strip_prefix(&root).unwrap_or(path).to_owned(),
    };
    let report = |subject: &Subject| {
        let checked = Checked::on_disk(subject, &disk);
        FileReport { path: name(&subject.path), findings: Finding::all_of(&checked, &name), kind: checked.kind }
    };
    Ok(files.subjects().map(report).collect())
}

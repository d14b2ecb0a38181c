//! A format ready for use: which files are its, and what they start from.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use jiff::Timestamp;
use serde_json::Value;

use super::Behaviour;
use super::manifest::{Glob, Manifest, SharedName};
use crate::finding::{Code, Finding, Severity};
use crate::rules::{Check, duplicate_keys};
use crate::schema::Schema;
use crate::syntax::{Dialect, Document, FaultKind, JSON};
use crate::workspace::{Memory, relative_text};

type LazySchema = LazyLock<Arc<Schema>, Box<dyn FnOnce() -> Arc<Schema> + Send>>;

pub struct Format {
    pub manifest: Manifest,
    /// The folder that a project's own globs start from. Built-in ones start from any folder.
    anchor: Option<PathBuf>,
    schema: LazySchema,
    behaviour: &'static dyn Behaviour,
}

impl Format {
    pub fn new(
        manifest: Manifest,
        anchor: Option<PathBuf>,
        schema: impl FnOnce() -> Schema + Send + 'static,
        behaviour: &'static dyn Behaviour,
    ) -> Self {
        Self { manifest, anchor, schema: LazyLock::new(Box::new(|| Arc::new(schema()))), behaviour }
    }

    pub fn kind(&self) -> &str {
        self.manifest.kind.get_ref()
    }

    pub fn workflow(&self) -> &str {
        self.manifest.workflow.as_deref().unwrap_or(self.kind())
    }

    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    pub fn behaviour(&self) -> &'static dyn Behaviour {
        self.behaviour
    }

    /// How its files are read.
    pub fn dialect(&self) -> &'static dyn Dialect {
        self.behaviour.dialect().unwrap_or(JSON)
    }

    pub fn anchor(&self) -> Option<&Path> {
        self.anchor.as_deref()
    }

    /// The nearest folder from which one of `globs` leads to `path`.
    fn start_of<'p>(&self, globs: &[Glob], path: &'p Path) -> Option<&'p Path> {
        let name = path.file_name()?.to_str()?;
        globs.iter().filter(|glob| glob.may_match_name(name)).find_map(|glob| {
            let mut folders =
                path.ancestors().skip(1).filter(|folder| self.anchor.as_ref().is_none_or(|anchor| anchor == folder));
            folders.find(|folder| relative_text(path, folder).is_some_and(|relative| glob.matches(&relative)))
        })
    }

    /// If `path` has one of this format's names: its project, and whether the name alone settles it.
    pub fn project_of<'p>(&self, path: &'p Path) -> Option<(&'p Path, bool)> {
        let own = self.start_of(&self.manifest.files, path).map(|project| (project, true));
        let found = own.or_else(|| Some((self.start_of(&self.manifest.shared_name.as_ref()?.files, path)?, false)));
        found.filter(|_| self.start_of(&self.manifest.exclude, path).is_none())
    }

    /// Whether a file under a shared name is of this format.
    pub fn recognises(&self, document: &Document) -> bool {
        self.manifest.shared_name.as_ref().is_some_and(|shared| shared.recognises(document))
            || self.behaviour.recognises(document)
    }

    pub fn globs(&self) -> impl Iterator<Item = &Glob> {
        self.manifest.globs()
    }

    /// The paths, from the project, at which the file is expected. The first is where it is created.
    pub fn homes(&self) -> impl Iterator<Item = &str> {
        self.manifest.create.as_deref().into_iter().chain(self.manifest.files.iter().filter_map(Glob::literal))
    }

    pub fn defaults(&self, project: &Path, now: Timestamp) -> Option<Value> {
        Some(self.manifest.defaults.as_ref()?.fill(now, &project_name(project)))
    }

    /// What a new file holds when a person asks for one.
    pub fn template(&self, project: &Path, now: Timestamp) -> Option<Value> {
        Some(self.manifest.template.as_ref().or(self.manifest.defaults.as_ref())?.fill(now, &project_name(project)))
    }

    /// Runs the schema and every rule.
    pub fn check(&self, check: &Check, findings: &mut Vec<Finding>) {
        let (schema, root) = (self.schema(), check.root);
        if !root.is_container() {
            return schema.check(root, findings);
        }
        let mut declared = Vec::new();
        self.manifest.rules.check(check, &mut declared);
        schema.check(root, findings);
        // A value that the schema has faulted is not faulted again by a rule that builds on it.
        let faulted: foldhash::HashSet<_> =
            findings.iter().filter(|finding| finding.missing.is_none()).map(|finding| finding.span).collect();
        let builds_on_fault = |finding: &Finding| {
            faulted.contains(&finding.span)
                || finding.related.iter().any(|other| other.file.is_none() && faulted.contains(&other.span))
        };
        findings.extend(
            declared.into_iter().filter(|finding| finding.code == Code::ENTRIES_LOST || !builds_on_fault(finding)),
        );
        duplicate_keys(check.root, findings);
        self.behaviour.check(check, findings);
    }

    /// The errors of `document` but for its syntax, judged alone and whatever a project has configured.
    pub fn errors(&self, document: &Document) -> Vec<Finding> {
        let (mut findings, nowhere) = (Vec::new(), Path::new(""));
        if let Some(root) = document.root() {
            self.check(
                &Check { document, root, path: nowhere, project: nowhere, workspace: &Memory::default() },
                &mut findings,
            );
        }
        findings.retain(|finding| finding.severity == Severity::Error);
        findings
    }

    /// Whether the workflow's own tool would take `document`.
    pub fn accepts(&self, document: &Document) -> bool {
        document.faults().is_empty() && self.errors(document).is_empty()
    }
}

fn project_name(project: &Path) -> String {
    project.file_name().map_or("project".into(), |name| name.to_string_lossy().chars().take(100).collect())
}

impl SharedName {
    fn recognises(&self, document: &Document) -> bool {
        let has_fields = || {
            let entries = self.entries.as_ref().zip(document.root()).map(|(entries, root)| entries.select(root).places);
            entries.into_iter().flatten().any(|entry| self.having.iter().all(|field| entry.get(field).is_some()))
        };
        let mut carried = String::new();
        let mentions = |chunk: &str| {
            // A word may lie across two chunks of the rope.
            carried.drain(..carried.floor_char_boundary(carried.len().saturating_sub(200)));
            // UTF-16 without a byte order mark has a NUL beside each letter.
            carried.extend(chunk.split('\0'));
            self.mentions.iter().any(|word| carried.contains(word))
        };
        self.blank && document.faults().first().is_some_and(|fault| fault.kind == FaultKind::Blank)
            || has_fields()
            || !self.mentions.is_empty() && document.text().chunks().any(mentions)
    }
}

//! `stateward status`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Outcome;
use super::report::refuse_mistakes;
use super::selection::Selection;
use super::terminal::{say, shown};
use crate::config::Subject;
use crate::engine;
use crate::finding::Severity;
use crate::host::Disk;
use crate::rules::Check;
use crate::text::{count, printable};
use crate::workspace::{File, Workspace};

/// The most files of one kind that are described, since a project may have thousands of results.
const MOST_OF_A_KIND: usize = 5;

#[derive(clap::Args)]
pub struct Arguments {
    /// Folders to search, or files
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
}

struct Judged<'a> {
    subject: &'a Subject,
    file: File,
    errors: usize,
    warnings: usize,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let disk = Disk::default();
    let selection = Selection::of(&arguments.paths, None, &disk)?;
    let mut workflows: BTreeMap<(&Path, &str), Vec<Judged>> = BTreeMap::new();
    for subject in &selection.subjects {
        let file = disk.file(&subject.path, subject.format.dialect());
        let findings = engine::check(subject, &file, &disk);
        let [errors, warnings] = [Severity::Error, Severity::Warning]
            .map(|severity| findings.iter().filter(|finding| finding.severity == severity).count());
        let judged = Judged { subject, file, errors, warnings };
        workflows.entry((&subject.project, subject.format.workflow())).or_default().push(judged);
    }
    let mut sections: Vec<String> =
        workflows.iter().map(|((project, name), files)| section(project, name, files, &disk)).collect();
    let judged = || workflows.values().flatten();
    let has_findings = judged().any(|file| file.errors + file.warnings > 0);
    sections.extend(has_findings.then(|| "`stateward check` shows the errors and warnings.".into()));
    if !sections.is_empty() {
        say(&sections.join("\n\n"));
    }
    refuse_mistakes(selection.problems())?;
    Ok(judged().all(|file| file.errors == 0))
}

fn section(project: &Path, workflow: &str, files: &[Judged], disk: &Disk) -> String {
    let mut lines = vec![format!("# {} in {}\n", printable(workflow), shown(project))];
    let kinds = files.iter().take(1).flat_map(|file| file.subject.config.formats()).map(|format| format.kind());
    for kind in kinds {
        let mut of_kind: Vec<&Judged> = files.iter().filter(|file| file.subject.format.kind() == kind).collect();
        // Names that are numbered or dated put the newest last.
        of_kind.sort_by_key(|file| {
            let is_home = file.subject.format.homes().any(|home| file.subject.path.ends_with(home));
            (!is_home, file.errors == 0, Reverse(&file.subject.path))
        });
        lines.extend(of_kind.iter().take(MOST_OF_A_KIND).map(|file| describe(file)));
        let others = of_kind.len().saturating_sub(MOST_OF_A_KIND);
        lines.extend((others > 0).then(|| format!("- and {} of the kind {kind}", count(others, "file", "files"))));
    }

    lines.extend(files.iter().filter_map(|state| resume(state, disk)));
    lines.join("\n")
}

fn describe(Judged { subject, file, errors, warnings }: &Judged) -> String {
    let manifest = &subject.format.manifest;
    let root = file.document().and_then(|document| document.sound_root());
    let mut facts = vec![match file {
        File::Missing => Some("missing".into()),
        File::Unreadable(_) => Some("unreadable".into()),
        File::Text(_) if root.is_none() => Some("not valid JSON".into()),
        File::Text(_) => manifest.progress.as_ref().zip(root).and_then(|(progress, root)| progress.describe(root)),
    }];
    facts.push((*errors > 0 && root.is_some()).then(|| count(*errors, "error", "errors")));
    facts.push((*warnings > 0).then(|| count(*warnings, "warning", "warnings")));
    let facts: Vec<String> = facts.into_iter().flatten().collect();
    let headline =
        format!("- {}: {}", shown(&subject.path), if facts.is_empty() { "valid".into() } else { facts.join("; ") });
    let highlights = manifest.highlights.iter().filter_map(|highlight| highlight.describe(root?));
    highlights.fold(headline, |text, highlight| format!("{text}\n  - {highlight}"))
}

fn resume(Judged { subject, file, .. }: &Judged, disk: &Disk) -> Option<String> {
    let document = file.document()?;
    let check = Check {
        document,
        root: document.sound_root()?,
        path: &subject.path,
        project: &subject.project,
        workspace: disk,
    };
    let briefing = subject.format.behaviour().briefing(&check)?;
    let list: String = briefing.read_first.iter().map(|path| format!("\n- {}", shown(path))).collect();
    Some(format!("\n{}\n### Read Before Resuming{}", briefing.text, if list.is_empty() { "\nNone" } else { &list }))
}

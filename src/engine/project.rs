//! The files that a project lacks.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use crate::config::{Config, Subject};
use crate::finding::{Action, Change, Fix, Safety, Style};
use crate::formats::agent_workflow::draft;
use crate::syntax::Document;
use crate::text::quoted;
use crate::workspace::{Workspace, relative_text};

/// The required files that belong directly in `folder`, which exists, and do not.
pub fn missing_files(folder: &Path, config: &Arc<Config>, workspace: &dyn Workspace) -> Vec<Subject> {
    let mut missing = Vec::new();
    for format in config.formats().filter(|format| format.manifest.required) {
        let in_folder = |home: &str| -> Option<(PathBuf, PathBuf)> {
            let path = folder.join(Path::new(home).file_name()?);
            let project =
                path.ancestors().nth(Path::new(home).components().count()).filter(|_| path.ends_with(home))?;
            format.anchor().is_none_or(|anchor| anchor == project).then(|| (project.into(), path.clone()))
        };
        // A format with several homes needs a file in only one of them.
        let absent = |project: &Path| format.homes().all(|home| !workspace.exists(&project.join(home)));
        if let Some((_, path)) =
            format.homes().find_map(in_folder).filter(|(project, _)| workspace.exists(folder) && absent(project))
        {
            missing.push(config.treat_as(format, &path));
        }
    }
    missing
}

/// For a task whose result does not exist yet, the action that creates its draft.
pub fn result_draft(subject: &Subject, task: &Document, workspace: &dyn Workspace, now: Timestamp) -> Option<Fix> {
    let root = task.sound_root().filter(|_| subject.format.kind() == "task")?;
    let (path, result) = draft(root, &subject.project, workspace, now).filter(|(path, _)| !workspace.exists(path))?;
    let title = format!("Create the result draft {}", quoted(&relative_text(&path, &subject.project)?));
    Some(Fix::new(
        Action::Initialize,
        Safety::Choice,
        title,
        Change::Create { path, text: Style::of(task).file(&result.to_string()) },
    ))
}

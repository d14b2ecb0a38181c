//! Jobs on disk that the command line, the server and the library share.

use std::path::Path;
use std::sync::Arc;

use super::{Backup, Disk, Saved, Target, WriteError, now};
use crate::config::{Config, Subject};
use crate::engine::{Fixed, Fixer, result_draft};
use crate::finding::{Change, Safety, Style};
use crate::formats::agent_workflow::ACTIVE_TASK;
use crate::formats::{Format, by_kind};
use crate::text::{join_some, quoted};
use crate::workspace::Workspace;

/// What `fix` did to one file.
pub struct Applied {
    pub fixed: Fixed,
    pub saved: Saved,
}

/// Applies the fixes that are no riskier than `boldest` to the file on disk.
pub fn fix_file(subject: &Subject, disk: &Disk, boldest: Safety) -> Result<Option<Applied>, WriteError> {
    let target = Target::open(subject);
    let Some(fixed) = Fixer::new(subject, &target.file, disk, now()).fix_all(boldest) else { return Ok(None) };
    let saved = target
        .write(&fixed.document.text().to_string(), if fixed.is_safe() { Backup::IfBroken } else { Backup::Always });
    disk.forget(&[subject.path.clone()].into_iter().collect());
    Ok(Some(Applied { fixed, saved: saved? }))
}

/// The names that `init` takes, each with a description.
pub fn templates(config: &Config) -> Vec<(String, String)> {
    let mut names: Vec<(String, String)> = Vec::new();
    for format in config.formats().filter(|format| can_create(format)) {
        if format.workflow() != format.kind() && names.iter().all(|(name, _)| name != format.workflow()) {
            names.push((format.workflow().into(), "The files that this workflow starts with.".into()));
        }
        names.push((format.kind().into(), format.schema().at(&[]).text("description").unwrap_or_default().into()));
    }
    names
}

fn can_create(format: &Format) -> bool {
    format.homes().next().is_some() && (format.manifest.defaults.is_some() || format.manifest.template.is_some())
}

/// The files, with their texts, that `init` makes in `project` for a kind or a workflow.
pub fn initial_files(name: &str, project: &Path, disk: &Disk) -> Result<Vec<(Subject, String)>, String> {
    let config = disk.config(project);
    if name == "result" {
        return draft_of_active_task(project, &config, disk).map(|draft| vec![draft]);
    }
    let mut formats: Vec<&Arc<Format>> = config
        .formats()
        .filter(|format| can_create(format) && (format.kind() == name || format.workflow() == name))
        .collect();
    if formats.iter().any(|format| format.manifest.required) {
        formats.retain(|format| format.manifest.required);
    }
    if formats.is_empty() {
        let names =
            join_some(templates(&config).into_iter().map(|(name, _)| name).chain(["result".into()]), "or", usize::MAX);
        return Err(format!("there is no template for {}; expected {names}", quoted(name)));
    }
    let file = |format: &Arc<Format>| {
        let project = format.anchor().unwrap_or(project);
        let home = format.homes().find(|home| disk.exists(&project.join(home))).or(format.homes().next())?;
        Some((
            config.treat_as(format, &project.join(home)),
            Style::default().file(&format.template(project, now())?.to_string()),
        ))
    };
    Ok(formats.into_iter().filter_map(file).collect())
}

fn draft_of_active_task(project: &Path, config: &Arc<Config>, disk: &Disk) -> Result<(Subject, String), String> {
    let draft = || {
        let task = config.treat_as(by_kind("task")?, &project.join(ACTIVE_TASK));
        match result_draft(&task, disk.file(&task.path).document()?, disk, now())?.change {
            Change::Create { path, text } => Some((config.treat_as(by_kind("result")?, &path), text)),
            _ => None,
        }
    };
    draft().ok_or_else(|| {
        format!(
            "a result is drafted from {ACTIVE_TASK}, which must be valid JSON and name a result that does not exist yet"
        )
    })
}

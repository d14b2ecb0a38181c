//! The files that a project lacks.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::config::{Config, Subject};
use crate::workspace::Workspace;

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

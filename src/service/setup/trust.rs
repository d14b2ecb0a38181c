//! The steps that a tool leaves to its user before it runs what a project asks for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::program::found_on_path;
use super::{Scope, Setup, Tool, change};

pub(super) fn steps(setup: &Setup, tool: Tool) -> Vec<String> {
    let is_project = setup.scope == Scope::Project;
    let (folder, name) = (setup.start_of(tool), tool.name());
    let user_file =
        |name: &str| change::read(&tool.user_folder(&setup.home).join(name)).ok().flatten().unwrap_or_default();
    let mut steps = Vec::new();
    let mut add = |is_needed: bool, step: &str| steps.extend(is_needed.then(|| step.to_owned()));
    let start_at_top = format!(
        "start it in the project's top folder, since below that it loads no project hooks \
         (`stateward setup --user {name}` covers every folder)"
    );
    match tool {
        Tool::Claude => {
            add(is_project, "trust the folder if it asks");
            add(is_project, &start_at_top);
        }
        Tool::Codex => {
            add(is_project && !codex_trusts(&user_file("config.toml"), folder), "trust the project when it asks");
            // An approval is stored as a hash that only Codex can compare.
            add(true, "approve each stateward hook in /hooks, if you have not: it skips the others in silence");
        }
        Tool::Gemini => {
            add(!gemini_trusts(&user_file("trustedFolders.json"), folder), "trust the folder when it asks");
            add(is_project, &start_at_top);
        }
        Tool::OpenCode => add(found_on_path().is_none(), "put stateward on the PATH, where it looks for the server"),
        Tool::Git => {
            add(is_project, "commit .gitattributes, and run `stateward setup git` in each other clone");
        }
    }
    add(
        cfg!(windows) && is_project && matches!(tool, Tool::Codex | Tool::Gemini),
        &format!("run `stateward setup --user {name}`: the project's hook is for a POSIX shell"),
    );
    steps
}

fn codex_trusts(config: &str, folder: &Path) -> bool {
    let config: toml::Table = config.parse().unwrap_or_default();
    let mut projects = config.get("projects").and_then(toml::Value::as_table).into_iter().flatten();
    projects.any(|(path, project)| {
        Path::new(path) == folder && project.get("trust_level").and_then(toml::Value::as_str) == Some("trusted")
    })
}

fn gemini_trusts(trusted_folders: &str, folder: &Path) -> bool {
    let rules: BTreeMap<PathBuf, String> = serde_json::from_str(trusted_folders).unwrap_or_default();
    // In this order the nearest folder above comes last.
    rules.iter().rfind(|(path, _)| folder.starts_with(path)).is_some_and(|(_, rule)| rule.starts_with("TRUST_"))
}

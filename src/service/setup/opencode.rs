//! Our language server in OpenCode's settings.

use serde_json::json;

use super::Goal;
use super::settings::{Leniency, Settings};

const EXTENSIONS: [&str; 6] = [".json", ".jsonl", ".ndjson", ".yaml", ".yml", ".md"];

/// `text` with our server, or without it. An entry that is there keeps its command and whatever else it has.
pub fn edit(text: &str, goal: Goal) -> Result<String, String> {
    let mut settings = Settings::read(text, Leniency::CommentsAndTrailingCommas)?;
    if goal == Goal::Removed {
        settings.remove("/lsp/stateward")?;
        return Ok(settings.text());
    }
    settings.ensure("", "lsp", json!({}))?;
    settings.ensure("/lsp", "stateward", json!({"command": ["stateward", "server"]}))?;
    settings.ensure("/lsp/stateward", "extensions", json!([]))?;
    let list = "/lsp/stateward/extensions";
    for extension in EXTENSIONS {
        if !settings.at(list).is_some_and(|list| list.items().any(|item| item.as_str() == Some(extension))) {
            settings.push(list, extension.into())?;
        }
    }
    Ok(settings.text())
}

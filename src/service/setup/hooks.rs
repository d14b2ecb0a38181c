//! Our hook in the settings of Claude Code, Codex and Gemini CLI, which share one shape.

use serde_json::{Value, json};

use super::program::is_hook_command;
use super::settings::{Leniency, Settings};
use super::{Goal, Tool};
use crate::syntax::Place;

const TIMEOUT_SECONDS: u32 = 30;

/// The events that we need, each with the agent's tools that it must fire for.
fn events(tool: Tool) -> Vec<(&'static str, Option<&'static str>)> {
    let (tools, around, stop): (_, &[_], _) = match tool {
        Tool::Gemini => ("write_file|replace|run_shell_command", &["BeforeTool", "AfterTool"], "AfterAgent"),
        Tool::Codex => ("apply_patch|Bash", &["PreToolUse", "PostToolUse"], "Stop"),
        _ => ("Write|Edit|MultiEdit|Bash", &["PreToolUse", "PostToolUse", "PostToolUseFailure"], "Stop"),
    };
    let around = around.iter().map(|event| (*event, Some(tools)));
    [("SessionStart", None)].into_iter().chain(around).chain([(stop, None)]).collect()
}

fn group(tool: Tool, matcher: Option<&str>, command: &str) -> Value {
    let timeout = if tool == Tool::Gemini { TIMEOUT_SECONDS * 1000 } else { TIMEOUT_SECONDS };
    let hooks = json!([{"type": "command", "command": command, "timeout": timeout}]);
    match matcher {
        Some(matcher) => json!({"matcher": matcher, "hooks": hooks}),
        None => json!({"hooks": hooks}),
    }
}

fn read(text: &str, tool: Tool) -> Result<Settings, String> {
    Settings::read(text, if tool == Tool::Gemini { Leniency::Comments } else { Leniency::None })
}

/// One of our hooks, of this release or an earlier one.
struct Ours<'a> {
    group: Place<'a>,
    hook: Place<'a>,
}

fn ours<'a>(settings: &'a Settings, list: &str) -> Vec<Ours<'a>> {
    let groups = settings.at(list).into_iter().flat_map(Place::items);
    let hooks = groups
        .flat_map(|group| group.get("hooks").into_iter().flat_map(Place::items).map(move |hook| Ours { group, hook }));
    hooks.filter(|ours| ours.hook.text("command").is_some_and(is_hook_command)).collect()
}

impl Ours<'_> {
    /// What takes it out: its whole group, unless the user has other hooks there.
    fn pointer(&self, list: &str) -> String {
        let is_alone = self.group.get("hooks").is_some_and(|hooks| hooks.count() == 1);
        let group = format!("{list}/{}", self.group.index());
        if is_alone { group } else { format!("{group}/hooks/{}", self.hook.index()) }
    }
}

/// `text` with our hook, which runs `command`, or without it.
pub fn edit(text: &str, tool: Tool, command: &str, goal: Goal) -> Result<String, String> {
    let mut settings = read(text, tool)?;
    for (event, matcher) in events(tool) {
        let list = format!("/hooks/{event}");
        let found = ours(&settings, &list);
        // A time-out that the user changed is theirs to keep.
        let is_current =
            |ours: &Ours| ours.hook.text("command") == Some(command) && ours.group.text("matcher") == matcher;
        let kept = found.iter().position(is_current).filter(|_| goal == Goal::Installed);
        let outdated = (0..found.len()).filter(|index| Some(*index) != kept);
        if goal == Goal::Installed && kept.is_none() {
            settings.ensure("", "hooks", json!({}))?;
            settings.ensure("/hooks", event, json!([]))?;
            settings.push(&list, group(tool, matcher, command))?;
        }
        // From the last, so that the earlier ones keep their numbers.
        for index in outdated.rev() {
            let pointer = ours(&settings, &list)[index].pointer(&list);
            settings.remove(&pointer)?;
        }
    }
    Ok(settings.text())
}

/// The setting in `text` that keeps every hook from running.
pub fn switched_off_by(text: &str, tool: Tool) -> Option<&'static str> {
    let (name, pointer, off) = match tool {
        Tool::Claude => ("disableAllHooks", "/disableAllHooks", true),
        Tool::Gemini => ("hooksConfig.enabled", "/hooksConfig/enabled", false),
        _ => return None,
    };
    (read(text, tool).ok()?.at(pointer)?.as_bool()? == off).then_some(name)
}

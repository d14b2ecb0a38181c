//! The tools that we can be added to, and where each keeps its settings.

use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tool {
    Claude,
    Codex,
    Gemini,
    OpenCode,
    Git,
}

impl Tool {
    pub const ALL: [Self; 5] = [Self::Claude, Self::Codex, Self::Gemini, Self::OpenCode, Self::Git];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::OpenCode => "opencode",
            Self::Git => "git",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::OpenCode => "OpenCode",
            Self::Git => "git",
        }
    }

    /// What it does once we are in its settings.
    pub fn effect(self) -> &'static str {
        match self {
            Self::Claude | Self::Codex | Self::Gemini => "stops breaking edits, keeps versions and reports losses",
            Self::OpenCode => "reports errors after a write or an edit, but stops nothing",
            Self::Git => "merges state files by entry",
        }
    }

    /// The files and folders that show that a project uses it.
    pub(super) fn signs(self) -> &'static [&'static str] {
        match self {
            Self::Claude => &[".claude", "CLAUDE.md"],
            Self::Codex => &[".codex", "AGENTS.md"],
            Self::Gemini => &[".gemini", "GEMINI.md"],
            Self::OpenCode => &[".opencode", "opencode.json", "opencode.jsonc"],
            Self::Git => &[".git"],
        }
    }

    /// The folder of its settings, from a project.
    pub(super) fn project_folder(self) -> &'static str {
        match self {
            Self::Claude => ".claude",
            Self::Codex => ".codex",
            Self::Gemini => ".gemini",
            Self::OpenCode | Self::Git => "",
        }
    }

    /// The folder of the user's own settings.
    pub(super) fn user_folder(self, home: &Path) -> PathBuf {
        let named = |variable| std::env::var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from);
        match self {
            Self::Claude => named("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.join(".claude")),
            Self::Codex => named("CODEX_HOME").unwrap_or_else(|| home.join(".codex")),
            Self::Gemini => named("GEMINI_CLI_HOME").unwrap_or_else(|| home.into()).join(".gemini"),
            Self::OpenCode | Self::Git => {
                named("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config")).join(self.name())
            }
        }
    }

    /// The file that we edit in one of those two folders.
    pub(super) fn settings_in(self, folder: &Path) -> PathBuf {
        folder.join(match self {
            Self::Claude | Self::Gemini => "settings.json",
            Self::Codex => "hooks.json",
            Self::OpenCode if folder.join("opencode.jsonc").exists() => "opencode.jsonc",
            Self::OpenCode => "opencode.json",
            Self::Git => "attributes",
        })
    }
}

//! The project that `docs/own-formats.md` describes, made from the page itself.

use super::Project;

pub const GUIDE: &str = include_str!("../../docs/own-formats.md");
pub const BACKLOG: &str = ".agent/backlog.json";

/// Each fenced block of a Markdown page: the words after its opening fence, and its text.
pub fn fenced_blocks(page: &str) -> Vec<(Vec<&str>, String)> {
    let blocks = page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    blocks.map(|(words, text)| (words.split_whitespace().collect(), text.replace('\r', ""))).collect()
}

/// The guide's backlog, schema and `stateward.toml`. A block that is a file gives its path after its language.
pub fn guide_project() -> Project {
    let project = Project::new();
    for (words, text) in fenced_blocks(GUIDE) {
        if let [_language, path] = words[..] {
            project.write(path, text);
        }
    }
    project
}

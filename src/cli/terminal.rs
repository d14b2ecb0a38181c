//! Writing to the terminal, and naming files there. Colour follows the terminal and `NO_COLOR`.

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::text::printable;
use crate::workspace::normalize;

/// Writes a line to standard output. A reader that has gone away, as `head` does, is no failure.
pub fn say(text: &str) {
    drop(writeln!(std::io::stdout().lock(), "{text}"));
}

/// As [`say`], for text with colours.
pub fn say_styled(text: &str) {
    drop(writeln!(anstream::stdout().lock(), "{text}"));
}

pub fn complain(text: &str) {
    drop(writeln!(std::io::stderr().lock(), "{text}"));
}

pub fn absolute(path: &Path) -> PathBuf {
    normalize(&std::path::absolute(path).unwrap_or_else(|_| path.into()))
}

/// An absolute path from the working folder, with forward slashes.
pub fn relative(path: &Path) -> String {
    static HERE: std::sync::LazyLock<PathBuf> = std::sync::LazyLock::new(|| absolute(Path::new(".")));
    let way = |(up, folder): (usize, &Path)| Some("../".repeat(up) + &crate::workspace::relative_text(path, folder)?);
    let way = HERE.ancestors().enumerate().find_map(way).unwrap_or_else(|| path.to_string_lossy().into());
    if way.is_empty() { ".".into() } else { way }
}

/// As [`relative`], and harmless to a terminal.
pub fn shown(path: &Path) -> String {
    printable(&relative(path)).into()
}

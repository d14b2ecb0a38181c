//! Writing to the terminal, and naming files there. Colour follows the terminal and `NO_COLOR`.

use std::cell::RefCell;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;
use similar::TextDiff;

use crate::host::Spellings;
use crate::text::printable;
use crate::workspace::relative_text;

/// Writes a line to standard output. A reader that has gone away, as `head` does, is no failure.
pub fn say(text: &str) {
    drop(writeln!(std::io::stdout().lock(), "{text}"));
}

/// As [`say`], for text with colours.
pub fn say_styled(text: &str) {
    drop(writeln!(anstream::stdout().lock(), "{text}"));
}

pub fn say_json(value: &impl Serialize) {
    say_json_text(&serde_json::to_string_pretty(value).unwrap_or_default());
}

/// JSON leaves some characters unescaped that steer a terminal. They can only be inside its strings.
pub fn say_json_text(json: &str) {
    let mut text = String::with_capacity(json.len());
    json.chars().for_each(|c| {
        if c == '\n' || is_harmless(c) { text.push(c) } else { text += &format!("\\u{:04x}", u32::from(c)) }
    });
    say(&text);
}

fn is_harmless(character: char) -> bool {
    printable(character.encode_utf8(&mut [0; 4])).len() == character.len_utf8()
}

/// A character of a file that is shown as it is laid out, with a mark in place of one that steers a terminal.
pub fn masked(character: char) -> char {
    if matches!(character, '\t' | '\n') || is_harmless(character) { character } else { char::REPLACEMENT_CHARACTER }
}

/// A diff of two texts of the file `name`, harmless to a terminal.
pub fn unified_diff(name: &str, old: &str, new: &str) -> String {
    let diff =
        TextDiff::from_lines(old, new).unified_diff().header(&format!("a/{name}"), &format!("b/{name}")).to_string();
    let harmless = |lines: &str| lines.chars().map(masked).collect::<String>();
    diff.split("\r\n").map(harmless).collect::<Vec<_>>().join("\r\n")
}

pub fn complain(text: &str) {
    drop(writeln!(std::io::stderr().lock(), "{text}"));
}

/// A path that was typed, made absolute and spelt as on disk.
pub fn absolute(path: &Path) -> PathBuf {
    thread_local!(static SPELLINGS: RefCell<Spellings> = RefCell::default());
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    SPELLINGS.with_borrow_mut(|spellings| spellings.on_disk(&path))
}

/// The way from `start` to `path`, both absolute, with forward slashes.
pub fn relative_to(path: &Path, start: &Path) -> String {
    let way = |(up, folder): (usize, &Path)| Some("../".repeat(up) + &relative_text(path, folder)?);
    let way = start.ancestors().enumerate().find_map(way).unwrap_or_else(|| path.to_string_lossy().into());
    if way.is_empty() { ".".into() } else { way }
}

/// An absolute path from the working folder.
pub fn relative(path: &Path) -> String {
    static HERE: std::sync::LazyLock<PathBuf> = std::sync::LazyLock::new(|| absolute(Path::new(".")));
    relative_to(path, &HERE)
}

/// As [`relative`], but in GitHub Actions from the checkout, where its annotations start from.
pub fn in_checkout(path: &Path) -> String {
    let checkout = std::env::var_os("GITHUB_WORKSPACE").filter(|folder| !folder.is_empty());
    checkout.and_then(|folder| relative_text(path, Path::new(&folder))).unwrap_or_else(|| relative(path))
}

/// A path as it was typed, and harmless to a terminal.
pub fn as_given(path: &Path) -> String {
    printable(&path.to_string_lossy()).into()
}

/// As [`relative`], and harmless to a terminal.
pub fn shown(path: &Path) -> String {
    printable(&relative(path)).into()
}

//! Lines that start with their number, or with the plus sign of a patch.

use ropey::Rope;

use super::Line;
use crate::syntax::{Fault, FaultKind};
use crate::text::TextEdit;

/// What tools put between the number and the line: `cat -n` a tab, and others an arrow, a bar or a colon.
const SEPARATORS: [&str; 7] = ["\t", "→", "|", " |", "│", " │", ":"];

struct Numbered {
    line: Line,
    number: usize,
    /// Empty on a blank line whose tab was trimmed.
    separator: &'static str,
    /// The length of the number and its separator.
    length: usize,
}

impl Numbered {
    fn of(text: &Rope, index: usize) -> Option<Self> {
        // Every reading of every file comes here, so most are turned away before a line is copied.
        text.get_line(index)?
            .bytes()
            .find(|&byte| byte != b' ')
            .filter(|&byte| byte.is_ascii_digit() || byte == b'L')?;
        let line = Line::of(text, index)?;
        let digits = line.head.trim_start_matches([' ', 'L']);
        let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
        let number = digits[..digits.len() - rest.len()].parse::<u32>().ok()? as usize;
        let separator = SEPARATORS.into_iter().find(|own| rest.starts_with(own)).or(rest.is_empty().then_some(""))?;
        Some(Self { length: line.head.len() - rest.len() + separator.len(), line, number, separator })
    }

    fn content(&self) -> &str {
        &self.line.head[self.length..]
    }
}

/// The lines from `first` on whose numbers count up.
fn numbered_from(text: &Rope, first: usize) -> Option<Vec<Numbered>> {
    let Numbered { number, separator, .. } = Numbered::of(text, first).filter(|line| !line.separator.is_empty())?;
    let next = |step: usize| {
        Numbered::of(text, first + step)
            .filter(|line| line.number == number + step && [separator, ""].contains(&line.separator))
    };
    Some((0..).map_while(next).collect())
}

fn fault(lines: &[Numbered], certain: bool) -> Fault {
    let is_padded =
        lines[0].separator != "\t" && lines.iter().all(|line| line.content().chars().next().is_none_or(|c| c == ' '));
    let prefix = |line: &Numbered| line.line.start(line.length + usize::from(is_padded && !line.content().is_empty()));
    let edits: Vec<TextEdit> = lines.iter().map(prefix).map(TextEdit::delete).collect();
    Fault::new(FaultKind::LineNumbers, edits[0].span, certain, edits)
}

/// The numbers of a file that starts with one. A sound text must have one on every line, and no colon
/// after it, since `1: a` is ordinary YAML.
pub(super) fn numbers_from_start(text: &Rope, is_broken: bool) -> Option<Fault> {
    Numbered::of(text, 0).filter(|first| is_broken || first.separator != ":")?;
    let lines = numbered_from(text, 0)?;
    let end = lines.last()?.line.span.end;
    let is_every_line = text.bytes_at(end).all(|byte| byte.is_ascii_whitespace());
    let has_colons = lines[0].separator == ":";
    let starts_document = lines[0].content().trim_start().starts_with(['{', '[']) || lines[0].content().trim() == "---";
    let is_numbered = match is_broken {
        true => starts_document || !has_colons && lines.len() > 1,
        false => is_every_line && lines.len() > 1 && lines[0].number == 1,
    };
    // Numbers that start later show that the start of the file is gone.
    is_numbered.then(|| fault(&lines, is_every_line && lines[0].number == 1))
}

/// The numbers or signs of a block of lines that includes one of `suspects`.
pub(super) fn around(text: &Rope, suspects: &[usize]) -> Option<Fault> {
    // Each try may walk a long block, so only the first line that looks the part gets one.
    // A tool may have put a heading above the numbers.
    let numbered =
        suspects.iter().flat_map(|&index| [index, index + 1]).find(|&index| Numbered::of(text, index).is_some());
    let signed = suspects.iter().copied().find(|&index| signed(text, index).is_some());
    numbered.and_then(|index| numbers_around(text, index)).or_else(|| signs_around(text, signed?))
}

fn numbers_around(text: &Rope, index: usize) -> Option<Fault> {
    let number = Numbered::of(text, index)?.number;
    let counts_down = |back: &usize| Numbered::of(text, index - back).is_some_and(|line| line.number + back == number);
    let lines = numbered_from(text, index - (0..=index).take_while(counts_down).last()?)?;
    let has_colons = lines[0].separator == ":";
    (!has_colons || lines[0].content().trim_start().starts_with(['{', '[', '"'])).then(|| fault(&lines, false))
}

fn signed(text: &Rope, index: usize) -> Option<Line> {
    Line::of(text, index).filter(|line| {
        line.head.strip_prefix('+').is_some_and(|rest| !rest.starts_with(|c: char| c == '+' || c.is_ascii_digit()))
    })
}

fn signs_around(text: &Rope, index: usize) -> Option<Fault> {
    let first = (0..=index).rev().take_while(|&index| signed(text, index).is_some()).last()?;
    let edits: Vec<_> =
        (first..).map_while(|index| signed(text, index)).map(|line| TextEdit::delete(line.start(1))).collect();
    Some(Fault::new(FaultKind::PatchSigns, edits[0].span, false, edits))
}

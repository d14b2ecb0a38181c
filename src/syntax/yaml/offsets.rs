//! The parser counts characters, and the tree counts bytes.

use saphyr_parser::Marker;

use super::lines::next_line;

pub(super) struct Offsets<'a> {
    text: &'a str,
    /// Where each line starts. Not needed, and so empty, if each character is one byte.
    lines: Vec<usize>,
    /// The line, column and offset of the last answer. The next one is near it, also on a long line.
    last: (usize, usize, usize),
}

impl<'a> Offsets<'a> {
    pub fn new(text: &'a str) -> Self {
        let first = (!text.is_ascii()).then_some(0);
        let lines = std::iter::successors(first, |&at| (at < text.len()).then(|| next_line(text, at))).collect();
        Self { text, lines, last: (1, 0, 0) }
    }

    pub fn of(&mut self, marker: Marker) -> usize {
        if self.lines.is_empty() {
            return marker.index().min(self.text.len());
        }
        // The parser's index is off after a directive that is not ASCII. Its line never is.
        let Some(&line_start) = self.lines.get(marker.line().saturating_sub(1)) else { return self.text.len() };
        let (column, from) = if self.last.0 == marker.line() { (self.last.1, self.last.2) } else { (0, line_start) };
        let offset = match marker.col().checked_sub(column) {
            Some(ahead) => from + self.text[from..].chars().take(ahead).map(char::len_utf8).sum::<usize>(),
            None => {
                from - self.text[..from].chars().rev().take(column - marker.col()).map(char::len_utf8).sum::<usize>()
            }
        };
        self.last = (marker.line(), marker.col(), offset);
        offset
    }
}

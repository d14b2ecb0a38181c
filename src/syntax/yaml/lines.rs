//! What the look of a line says. Only the parser decides what is valid: this finds where entries
//! start, so that it can be given one at a time.

use crate::text::Span;

pub(super) const BLANKS: [char; 2] = [' ', '\t'];
pub(super) const BREAKS: [char; 2] = ['\r', '\n'];
pub(super) const WHITE_SPACE: [char; 4] = [' ', '\t', '\r', '\n'];

/// A line that holds more than a comment, or the rest of one after a dash.
#[derive(Clone, Copy)]
pub(in crate::syntax) struct Line<'a> {
    /// Without the indentation and the line break.
    pub text: &'a str,
    pub start: usize,
    pub column: usize,
    /// Where the next such line starts, or the text ends.
    pub until: usize,
}

impl<'a> Line<'a> {
    /// The lines of `span`, which starts in the first column.
    pub fn all(text: &'a str, span: Span) -> Vec<Self> {
        let mut lines: Vec<Self> = Vec::new();
        for (at, line) in split(&text[span.start..span.end]).filter(|(_, line)| !is_trivia(line)) {
            let (at, column) = (span.start + at, indentation(line));
            lines.last_mut().into_iter().for_each(|before| before.until = at);
            lines.push(Self { text: &line[column..], start: at + column, column, until: span.end });
        }
        lines
    }

    pub fn span(self) -> Span {
        Span::new(self.start, self.start + self.text.trim_end_matches(BLANKS).len())
    }

    pub fn is_item(self) -> bool {
        is_item(self.text)
    }

    pub fn is_member(self) -> bool {
        colon(self.text).is_some()
    }

    pub fn is_entry(self) -> bool {
        self.is_item() || self.is_member()
    }

    /// People put the bracket that ends a flow collection below its key, and readers allow it.
    pub fn is_closer(self) -> bool {
        self.text.starts_with([']', '}'])
    }

    /// The offset of the dash, or of the colon after the key.
    pub fn indicator(self) -> Option<usize> {
        Some(self.start + if self.is_item() { 0 } else { colon(self.text)? })
    }

    /// What follows the indicator, and the name of its anchor. None if that is on the lines below.
    pub fn value(self) -> (Option<Self>, Option<&'a str>) {
        let Some(indicator) = self.indicator() else { return (None, None) };
        let (mut rest, mut anchor) = (self.text[indicator - self.start + 1..].trim_start_matches(BLANKS), None);
        // In `- &a key: value` the anchor is the key's.
        while rest.starts_with(['&', '!']) && !(self.is_item() && rest.contains(": ")) {
            let (property, after) = rest.split_once(BLANKS).unwrap_or((rest, ""));
            (rest, anchor) = (after.trim_start_matches(BLANKS), property.strip_prefix('&').or(anchor));
        }
        let skipped = self.text.len() - rest.len();
        let value = Self { text: rest, start: self.start + skipped, column: self.column + skipped, ..self };
        ((!is_trivia(rest)).then_some(value), anchor)
    }
}

/// Each line without its break, and where it starts.
pub(super) fn split(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = Some(next).filter(|&start| start < text.len())?;
        let end = line_end(text, start);
        next = next_line(text, end);
        Some((start, &text[start..end]))
    })
}

pub(super) fn line_end(text: &str, at: usize) -> usize {
    text.as_bytes()[at..].iter().position(|byte| matches!(byte, b'\r' | b'\n')).map_or(text.len(), |found| at + found)
}

pub(super) fn next_line(text: &str, at: usize) -> usize {
    let end = line_end(text, at);
    text.len().min(end + if text[end..].starts_with("\r\n") { 2 } else { 1 })
}

pub(super) fn indentation(line: &str) -> usize {
    line.bytes().take_while(|&byte| byte == b' ').count()
}

/// Whether it is blank or a comment.
pub(in crate::syntax) fn is_trivia(line: &str) -> bool {
    line.trim_start_matches(BLANKS).chars().next().is_none_or(|first| matches!(first, '#' | '\r' | '\n'))
}

/// Whether `text` starts with `word`, and white space or nothing follows.
pub(super) fn starts_with_word(text: &str, word: &str) -> bool {
    text.strip_prefix(word).is_some_and(|rest| rest.is_empty() || rest.starts_with(WHITE_SPACE))
}

pub(in crate::syntax) fn is_item(line: &str) -> bool {
    starts_with_word(line, "-")
}

/// The colon after the plain or quoted key that `line` starts with.
pub(in crate::syntax) fn colon(line: &str) -> Option<usize> {
    if line.starts_with(['"', '\'']) {
        let rest = line[quoted_length(line)?..].trim_start_matches(BLANKS);
        return starts_with_word(rest, ":").then(|| line.len() - rest.len());
    }
    starts_plain(line).then(|| plain_colon(line))?
}

/// The first colon that would end a plain scalar.
pub(super) fn plain_colon(line: &str) -> Option<usize> {
    let found = line.match_indices(':').map(|(at, _)| at).find(|&at| starts_with_word(&line[at..], ":"))?;
    (without_comment(&line[..=found]).len() > found).then_some(found)
}

/// Whether a plain scalar can start as `text` does.
pub(super) fn starts_plain(text: &str) -> bool {
    text.starts_with(|first| !" \t,[]{}#&*!|>'\"%@`".contains(first))
        && !["-", "?", ":"].iter().any(|indicator| starts_with_word(text, indicator))
}

/// Plain text up to its comment and the blanks before that.
pub(super) fn without_comment(line: &str) -> &str {
    let comment = line.match_indices('#').map(|(at, _)| at).find(|&at| line[..at].ends_with(BLANKS));
    line[..comment.unwrap_or(line.len())].trim_end_matches(BLANKS)
}

/// The length of the quoted scalar that `text` starts with, if it is closed.
pub(super) fn quoted_length(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 1);
    loop {
        match (bytes[0], *bytes.get(at)?) {
            (b'"', b'\\') => at += 2,
            (b'\'', b'\'') if bytes.get(at + 1) == Some(&b'\'') => at += 2,
            (quote, byte) if quote == byte => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// The next offset that is in no comment and no white space.
pub(super) fn skip_trivia(text: &str, mut at: usize) -> usize {
    loop {
        match text.as_bytes().get(at) {
            Some(b' ' | b'\t' | b'\r' | b'\n') => at += 1,
            Some(b'#') => at = line_end(text, at),
            _ => return at,
        }
    }
}

/// The length of the anchor, alias or tag that `text` starts with.
pub(super) fn property_length(text: &str) -> usize {
    let verbatim = text.starts_with("!<").then(|| text.find('>')).flatten();
    verbatim.map(|last| last + 1).or_else(|| text.find(|c| " \t\r\n,[]{}".contains(c))).unwrap_or(text.len())
}

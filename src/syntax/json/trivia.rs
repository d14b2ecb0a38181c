//! What lies between tokens: white space, and the debris that agents and merges leave there.

use super::brackets::Closer;
use super::parser::Parser;
use super::source::{is_line_end, is_space};
use crate::syntax::fault::FaultKind;
use crate::text::{Span, TextEdit};

/// How far recovery looks for the end of something. A bound keeps broken input linear.
pub(super) const HORIZON: usize = 8 * 1024;

/// Where the next token starts.
#[derive(Clone, Copy)]
pub(super) struct Next {
    pub at: usize,
    /// Where the white space directly before it starts.
    pub gap: usize,
    /// Its column, if it is the first thing on its line.
    pub indent: Option<u16>,
}

/// Whether a comma is a token here or a fault.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Commas {
    End,
    AreExtra,
}

impl Parser<'_> {
    /// Skips white space.
    #[inline]
    pub(super) fn space(&mut self, gap: usize) -> Next {
        let (mut at, mut line_start) = (self.source.skip_spaces(gap), None);
        while self.source.byte(at).is_some_and(is_line_end) {
            line_start = Some(at + 1);
            at = self.source.skip_spaces(at + 1);
        }
        Next { at, gap, indent: line_start.map(|start| u16::try_from(at - start).unwrap_or(u16::MAX)) }
    }

    /// Skips white space and comments without reporting them.
    pub(super) fn blank(&mut self, mut at: usize) -> Next {
        let mut indent = None;
        loop {
            let next = self.space(at);
            indent = next.indent.or(indent);
            match self.comment_end(next.at) {
                Some(end) => at = end,
                None => return Next { indent, ..next },
            }
        }
    }

    /// Skips and reports everything before the next token.
    #[inline]
    pub(super) fn trivia(&mut self, mut at: usize, commas: Commas) -> Next {
        loop {
            let next = self.space(at);
            let skipped = match self.source.byte(next.at) {
                Some(b'"' | b':' | b'{' | b'[' | b'0'..=b'9') | None => None,
                Some(b',') if commas == Commas::End => None,
                Some(byte) => self.debris(next, byte, commas),
            };
            match skipped {
                Some(end) => at = end,
                None => return next,
            }
        }
    }

    /// Whether the document's text is over, whatever is still open.
    #[inline]
    pub(super) fn is_end(&mut self, next: Next) -> bool {
        match self.source.byte(next.at) {
            None => true,
            Some(0) => self.source.ends_text(next.at),
            Some(b'`') => self.source.starts_with(next.at, "```") && self.source.ends_text(next.at + 3),
            _ => false,
        }
    }

    /// Reports the debris at `next`, if there is any, and gives its end.
    fn debris(&mut self, next: Next, byte: u8, commas: Commas) -> Option<usize> {
        let start = next.at;
        let (kind, end, certain) = match byte {
            b',' => (FaultKind::ExtraComma, start + 1, true),
            b'}' | b']' => match self.closer(next) {
                Closer::Stray { certain } => (FaultKind::StrayCloser, start + 1, certain),
                _ => return None,
            },
            b'/' | b'#' => {
                let end = self.comment_end(start)?;
                let elides = stands_for_entries(&self.source.slice(Span::new(start, end)));
                (if elides { FaultKind::Placeholder } else { FaultKind::Comment }, end, !elides)
            }
            b'<' | b'=' | b'|' | b'>' => return self.conflict_marker(next),
            0 if self.source.ends_text(start) => return None,
            0 => (FaultKind::NulHole, self.source.find(start, |byte| byte != 0), false),
            _ if let Some(end) = self.placeholder_end(start) => {
                let takes_comma = commas == Commas::AreExtra && self.source.byte(end) == Some(b',');
                (FaultKind::Placeholder, end + usize::from(takes_comma), false)
            }
            _ => {
                let odd = self.source.character(start).filter(|&character| is_invisible(character))?;
                (FaultKind::OddSpace, start + odd.len_utf8(), true)
            }
        };
        let span = Span::new(start, end);
        let removal = self.removal(next, span);
        self.report(kind, span, certain, [removal]);
        Some(end)
    }

    /// Deletes `span` with the white space on one side of it, so that no blank line or gap is left.
    pub(super) fn removal(&mut self, next: Next, span: Span) -> TextEdit {
        let after = self.source.skip_spaces(span.end);
        let closes = match self.source.byte(after) {
            Some(b'}' | b']') => next.indent.is_none(),
            byte => byte == Some(b',') || self.source.ends_line(after),
        };
        TextEdit::delete(if closes { Span::new(next.gap, after) } else { Span::new(span.start, after) })
    }

    pub(super) fn comment_end(&mut self, start: usize) -> Option<usize> {
        match self.source.byte(start)? {
            b'#' if self.source.byte(start + 1).is_none_or(is_space) => Some(self.source.line_end(start)),
            b'/' if self.source.byte(start + 1) == Some(b'/') => Some(self.source.line_end(start)),
            b'/' if self.source.byte(start + 1) == Some(b'*') => {
                // A glob in a comment may look like another opener, but many of them mean that it has no end.
                let (mut at, mut openers) = (start + 2, 0);
                loop {
                    at = self.source.find_before(at, start + HORIZON, |byte| byte == b'*' || byte == b'/');
                    if self.source.starts_with(at, "*/") {
                        return Some(at + 2);
                    }
                    openers += usize::from(self.source.starts_with(at, "/*"));
                    let reopens = openers > 2 || self.source.starts_with(at, "/* ");
                    if at >= start + HORIZON || self.source.byte(at).is_none() || reopens {
                        return None;
                    }
                    at += 1;
                }
            }
            _ => None,
        }
    }

    /// Skips a conflict's first marker, or its whole second half, so that the tree is our side.
    pub(super) fn conflict_marker(&mut self, next: Next) -> Option<usize> {
        let start = next.at;
        if next.indent != Some(0) && !(start == 0 && self.stack.is_empty()) {
            return None;
        }
        let marker = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"]
            .iter()
            .position(|marker| self.source.starts_with(start, marker))?;
        let mut end = self.source.line_end(start);
        if marker == 1 || marker == 2 {
            let mut line = self.space(end).at;
            while self.source.byte(line).is_some() && !self.source.starts_with(line, "<<<<<<<") {
                let line_end = self.source.line_end(line);
                if self.source.starts_with(line, ">>>>>>>") {
                    end = line_end;
                    break;
                }
                if marker == 2 && self.source.starts_with(line, "=======") || self.source.starts_with(line, "|||||||") {
                    break;
                }
                line = self.space(line_end).at;
            }
        }
        let kind = if marker == 0 { FaultKind::Conflict } else { FaultKind::ConflictEnd };
        self.report(kind, Span::new(start, end), false, []);
        Some(end)
    }
}

/// Whether a comment says that entries were left out, as `// ... as before` and `// other tasks omitted` do.
fn stands_for_entries(comment: &str) -> bool {
    let text = comment.trim_start_matches(['/', '*', '#', ' ']).to_lowercase();
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    text.starts_with("...")
        || text.starts_with('…')
        || mentions(&["existing ", "previous ", "remaining ", "other ", "more ", "rest of "])
            && mentions(&["...", "…", "unchanged", "omitted", "as before"])
}

pub(super) fn is_invisible(character: char) -> bool {
    let blank = character.is_whitespace()
        || character.is_control()
        || matches!(character, '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{2060}');
    blank && !matches!(character, ' ' | '\t' | '\n' | '\r' | '\0')
}

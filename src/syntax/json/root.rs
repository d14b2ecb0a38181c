//! Finding the document in a file, and explaining what lies before and after it.

use super::bare::literal;
use super::lookahead::Token;
use super::parser::{Halt, Parser};
use super::source::is_space;
use super::trivia::{HORIZON, is_invisible};
use crate::syntax::fault::FaultKind;
use crate::syntax::place::Place;
use crate::syntax::tree::{Node, Value};
use crate::text::{Span, TextEdit};

/// Text with one of these may be a piece of a document, so dropping it is not safe.
const JSON_PUNCTUATION: [char; 5] = ['{', '}', '[', ']', '"'];

/// Whether `later` is another version of `earlier`, and not something of another shape.
pub(super) fn is_version_of(later: Place, earlier: Place) -> bool {
    let keys: foldhash::HashSet<_> = later.entries().filter_map(Place::key).collect();
    let shared = || earlier.entries().filter_map(Place::key).filter(|key| keys.contains(key)).count();
    later.is_object() == earlier.is_object()
        && (later.is_array() || earlier.count() == 0 || shared() * 2 > later.count().min(earlier.count()))
}

impl Parser<'_> {
    pub(super) fn file(&mut self) -> Result<Option<(usize, Node)>, Halt> {
        let length = self.source.text.len_bytes();
        let first = self.wrapping(0);
        if first >= length {
            self.faults.clear();
            self.report(FaultKind::Blank, Span::empty(0), false, []);
            return Ok(None);
        }
        if let Some(scalar) = self.lone_scalar(first) {
            return Ok(Some((first, scalar)));
        }
        if self.is_escaped(first) {
            return Ok(None);
        }
        let headless = self.token(first) == Token::Member;
        let Some(start) = Some(first).filter(|_| headless).or_else(|| self.document_start(first)) else {
            self.faults.clear();
            let span = self.first_line(first);
            self.report(FaultKind::NotJson, span, false, []);
            return Ok(None);
        };
        if start > first {
            let prose = Span::new(first, start);
            let (span, certain) = (self.first_line(first), !self.source.slice(prose).contains(JSON_PUNCTUATION));
            self.report(FaultKind::Prose, Span::new(first, span.end.min(start)), certain, [TextEdit::delete(prose)]);
        }
        let mut root =
            (start, if headless { self.headless_object(start, Some(0))? } else { self.value(start, Some(0))? });
        while let Some(later) = self.tail(root.0, &root.1)? {
            root = later;
        }
        Ok(Some(root))
    }

    fn lone_scalar(&mut self, start: usize) -> Option<Node> {
        let first_fault = self.faults.len();
        let word = self.word_end(start);
        let scalar = match self.source.byte(start) {
            Some(b'"') => self.lone_string(start),
            _ => literal(&self.source.slice(Span::new(start, word))).map(|value| (word, value)),
        };
        let whole = scalar.filter(|(end, _)| self.wrapping(*end) >= self.source.text.len_bytes());
        if whole.is_none() {
            self.faults.truncate(first_fault);
        }
        whole.map(|(end, value)| Node::new(end - start, value))
    }

    /// Reports a document at `start` that reads as the inside of a JSON string.
    fn is_escaped(&mut self, start: usize) -> bool {
        let quote = self.source.find_before(start, start + 200, |byte| !is_space(byte) && !b"{[\\nrt".contains(&byte));
        if !matches!(self.source.byte(start), Some(b'{' | b'[')) || !self.source.starts_with(quote - 1, "\\\"") {
            return false;
        }
        let whole = Span::new(start, self.content_end(self.source.text.len_bytes()));
        let raw = self.source.slice(whole);
        // Its own line breaks and tabs may have been left as they were.
        let string = format!("\"{}\"", raw.replace('\n', "\\n").replace('\r', "\\r").replace('\t', "\\t"));
        let Ok(text) = serde_json::from_str::<String>(&string) else { return false };
        self.report(FaultKind::Escaped, Span::new(quote - 1, quote + 1), true, [TextEdit::replace(whole, text)]);
        true
    }

    /// The first bracket that starts a line, or failing that, one that starts a member.
    fn document_start(&mut self, first: usize) -> Option<usize> {
        let (mut at, mut inline) = (first, None);
        let mut starts_line = true;
        while let Some(byte) = self.source.byte(at) {
            if matches!(byte, b'{' | b'[') {
                let next = self.space(at + 1).at;
                let is_label = byte == b'['
                    && self.token(next) == Token::Other
                    && self.source.byte(next).is_some_and(|byte| byte.is_ascii_alphabetic());
                if starts_line && !is_label {
                    return inline
                        .filter(|&earlier| self.source.line_end(earlier) < self.space(earlier + 1).at)
                        .or(Some(at));
                }
                if inline.is_none() && byte == b'{' && self.token(next) == Token::Member {
                    inline = Some(at);
                }
            }
            let stop = self.source.find(at + 1, |byte| b"{[\n\r".contains(&byte));
            let next = self.space(stop);
            (at, starts_line) = (next.at, next.indent.is_some());
        }
        inline
    }

    /// Skips and reports what is often wrapped around a document, and gives the next token.
    fn wrapping(&mut self, mut at: usize) -> usize {
        loop {
            let next = self.space(at);
            let start = next.at;
            let (kind, end) = match self.source.character(start) {
                Some('\0') => (FaultKind::NulPadding, self.source.find(start, |byte| byte != 0)),
                Some('`') if self.source.starts_with(start, "```") => (
                    FaultKind::CodeFence,
                    self.source.find(start, |byte| byte != b'`' && !byte.is_ascii_alphanumeric()),
                ),
                Some(odd) if is_invisible(odd) => (FaultKind::OddSpace, start + odd.len_utf8()),
                Some('/') if let Some(end) = self.comment_end(start) => (FaultKind::Comment, end),
                _ => match self.conflict_marker(next) {
                    Some(end) => {
                        at = end;
                        continue;
                    }
                    None => return start,
                },
            };
            let span = Span::new(start, end);
            let removal = match kind {
                FaultKind::NulPadding | FaultKind::OddSpace => TextEdit::delete(span),
                _ if at == 0 => TextEdit::delete(Span::new(start, self.space(end).at)),
                _ => self.removal(next, span),
            };
            // Both fences are one mistake.
            match self.faults.iter_mut().rev().take(4).find(|fault| {
                kind == FaultKind::CodeFence && matches!(fault.kind, FaultKind::CodeFence | FaultKind::Prose)
            }) {
                Some(opening) => opening.edits.push(removal),
                None => self.report(kind, span, true, [removal]),
            }
            at = end;
        }
    }

    /// The start of the line at `start`, as much as is worth underlining.
    fn first_line(&mut self, start: usize) -> Span {
        let end = self.source.find_before(start, start + 200, |byte| byte == b'\n' || byte == b'\r');
        Span::new(start, self.source.text.char_to_byte(self.source.text.byte_to_char(end)))
    }

    /// The offset after the last byte before `end` that is neither white space nor padding.
    fn content_end(&self, end: usize) -> usize {
        end - self.source.text.bytes_at(end).reversed().take_while(|&byte| is_space(byte) || byte == 0).count()
    }

    /// Reports what follows `root`. A later, different document is given back: it is the newer one.
    fn tail(&mut self, start: usize, root: &Node) -> Result<Option<(usize, Node)>, Halt> {
        let (document, last) = (Place::root(root, start), self.content_end(self.source.text.len_bytes()));
        if document.is_cut_off() {
            let leaf = std::iter::successors(Some(document), |place| place.last_entry()).last().unwrap_or(document);
            let token = if leaf.span().len() == 0 { leaf.entry_span() } else { leaf.span() };
            let in_string = matches!(leaf.value(), Value::CutOff)
                && self.source.byte(token.start) == Some(b'"')
                && self.string_end(token.start, b'"').is_none();
            let span = Span::new(self.source.text.char_to_byte(self.source.text.byte_to_char(last - 1)), last);
            self.report(if in_string { FaultKind::CutInString } else { FaultKind::CutOff }, span, false, []);
            return Ok(None);
        }
        let mut end = document.span().end;
        loop {
            let next = self.wrapping(end);
            if next >= last {
                return Ok(None);
            }
            let span = self.first_line(next);
            if !matches!(self.source.byte(next), Some(b'{' | b'[')) {
                self.leftovers(end, span, last);
                return Ok(None);
            }
            let first_fault = self.faults.len();
            let second = self.value(next, Some(0))?;
            let later = Place::root(&second, next);
            let follower = self.wrapping(later.span().end);
            self.faults.truncate(first_fault);
            if later.is_cut_off() || follower < last && !matches!(self.source.byte(follower), Some(b'{' | b'[')) {
                self.leftovers(end, span, last);
                return Ok(None);
            }
            let drop_later = TextEdit::delete(Span::new(end, later.span().end));
            let is_copy = later.is_sound() && later.same_value(document)
                || later.span().len() == document.span().len()
                    && self.source.slice(later.span()) == self.source.slice(document.span());
            if is_copy {
                self.report(FaultKind::WrittenTwice, span, true, [drop_later]);
            } else if second.container().is_some_and(|container| container.contents().bracket_cost > 0) {
                // It is a piece from the middle of a document.
                self.leftovers(end, span, last);
                return Ok(None);
            } else if is_version_of(later, document) {
                let drop_earlier = TextEdit::delete(Span::new(start, next));
                self.report(FaultKind::TwoDocuments, span, false, [drop_earlier, drop_later]);
                return Ok(Some((next, second)));
            } else {
                self.faults.retain(|fault| fault.span.start < end);
                self.report(FaultKind::Appended, span, false, [TextEdit::delete(Span::new(end, last))]);
                return Ok(None);
            }
            end = later.span().end;
        }
    }

    /// Reports the text from the document's `end` to `last`, which starts with `span` and is no document.
    fn leftovers(&mut self, end: usize, span: Span, mut last: usize) {
        if last > span.start + 3 && self.source.starts_with(last - 3, "```") {
            last = self.content_end(last - 3);
        }
        // Comments after a stray comma or bracket are faults of their own.
        let punctuation = self.source.find(span.start, |byte| !b",;}]".contains(&byte));
        if punctuation > span.start && self.blank(punctuation).at >= last {
            last = last.min(punctuation);
        }
        let head = self.source.text.char_to_byte(self.source.text.byte_to_char(last.min(span.start + HORIZON)));
        let text = self.source.slice(Span::new(span.start, head));
        let is_only = |characters: &[char]| {
            head == last && text.chars().all(|c| characters.contains(&c) || c.is_ascii_whitespace())
        };
        // An indented closer is more likely the end of an older, longer document.
        let indented = self.space(end).indent.is_some_and(|indent| indent > 0) && text.len() > 1;
        let is_prose = head == last
            && text.contains(char::is_alphabetic)
            && text.contains([' ', '.', '!'])
            && !text.ends_with(['}', ']'])
            && !text.contains("\":");
        let (kind, certain) = if is_only(&[',', ';']) {
            (FaultKind::TrailingComma, true)
        } else if is_only(&['}', ']']) && !indented {
            (FaultKind::StrayCloser, true)
        } else if is_prose {
            (FaultKind::Prose, !text.contains(JSON_PUNCTUATION))
        } else {
            (FaultKind::StaleTail, false)
        };
        let removal = TextEdit::delete(Span::new(end, last));
        self.faults.retain(|fault| fault.span.start < end);
        // The closing fence goes with the rest, if it lies before it.
        self.faults.iter_mut().for_each(|fault| fault.edits.retain(|edit| edit.span.start < end));
        // The prose before and after a document is one mistake.
        match self.faults.iter_mut().find(|fault| kind == FaultKind::Prose && fault.kind == kind) {
            Some(opening) => {
                opening.certain &= certain;
                opening.edits.push(removal);
            }
            None => self.report(kind, Span::new(span.start, span.end.min(last)), certain, [removal]),
        }
        self.wrapping(last);
    }
}

//! Reading bytes from a rope while noting how far the reader has looked.

use std::borrow::Cow;

use ropey::Rope;

use crate::text::Span;

pub struct Source<'a> {
    pub text: &'a Rope,
    end: usize,
    chunk: &'a str,
    chunk_start: usize,
    /// One past the last offset that was looked at.
    pub seen: usize,
    /// The last stretch that [`Source::ends_text`] found blank, so that it is not scanned for each NUL in it.
    blank: Span,
    /// Likewise for [`Source::line_end`], which each `//` on a long line asks for.
    line: Span,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a Rope) -> Self {
        Self {
            text,
            end: text.len_bytes(),
            chunk: "",
            chunk_start: 0,
            seen: 0,
            blank: Span::default(),
            line: Span::default(),
        }
    }

    pub fn looked_up_to(&mut self, end: usize) {
        self.seen = self.seen.max(end);
    }

    /// The rest of the chunk that holds `at`; empty at the end of the text.
    #[inline]
    fn rest(&mut self, at: usize) -> &'a [u8] {
        match self.chunk.as_bytes().get(at.wrapping_sub(self.chunk_start)..) {
            Some(rest) if !rest.is_empty() => rest,
            _ => self.rest_of_another_chunk(at),
        }
    }

    #[cold]
    fn rest_of_another_chunk(&mut self, at: usize) -> &'a [u8] {
        if at >= self.end {
            return &[];
        }
        (self.chunk, self.chunk_start, _, _) = self.text.chunk_at_byte(at);
        &self.chunk.as_bytes()[at - self.chunk_start..]
    }

    #[inline]
    pub fn byte(&mut self, at: usize) -> Option<u8> {
        count_work(1);
        self.looked_up_to(at + 1);
        self.rest(at).first().copied()
    }

    /// The first offset from `at` whose byte `stop` accepts, or the end of the text.
    #[inline]
    pub fn find(&mut self, at: usize, stop: impl Fn(u8) -> bool) -> usize {
        self.find_before(at, usize::MAX, stop)
    }

    /// As [`Source::find`], but gives up at `limit`.
    #[inline]
    pub fn find_before(&mut self, mut at: usize, limit: usize, stop: impl Fn(u8) -> bool) -> usize {
        loop {
            let rest = self.rest(at);
            let rest = &rest[..rest.len().min(limit.saturating_sub(at))];
            let passed = rest.iter().position(|&byte| stop(byte));
            count_work(passed.unwrap_or(rest.len()) + 1);
            at += passed.unwrap_or(rest.len());
            if passed.is_some() || rest.is_empty() {
                self.looked_up_to(at + 1);
                return at;
            }
        }
    }

    pub fn starts_with(&mut self, at: usize, prefix: &str) -> bool {
        prefix.bytes().enumerate().all(|(index, byte)| self.byte(at + index) == Some(byte))
    }

    /// The character that starts at `at`, if one does.
    pub fn character(&mut self, at: usize) -> Option<char> {
        self.byte(at)?;
        let character = self.chunk.get(at - self.chunk_start..)?.chars().next()?;
        self.looked_up_to(at + character.len_utf8());
        Some(character)
    }

    pub fn slice(&mut self, span: Span) -> Cow<'a, str> {
        count_work(span.len());
        self.looked_up_to(span.end);
        let local =
            span.start.checked_sub(self.chunk_start).and_then(|start| self.chunk.get(start..start + span.len()));
        local.map_or_else(|| span.of(self.text), Cow::Borrowed)
    }

    /// Past the spaces and tabs at `at`.
    #[inline]
    pub fn skip_spaces(&mut self, at: usize) -> usize {
        self.find(at, |byte| !matches!(byte, b' ' | b'\t'))
    }

    pub fn line_end(&mut self, at: usize) -> usize {
        if !(self.line.start..self.line.end).contains(&at) {
            self.line = Span::new(at, self.find(at, is_line_end));
        }
        self.looked_up_to(self.line.end + 1);
        self.line.end
    }

    /// Whether only spaces lie between `at` and the end of its line.
    pub fn ends_line(&mut self, at: usize) -> bool {
        let next = self.skip_spaces(at);
        self.byte(next).is_none_or(|byte| is_line_end(byte) || byte == 0)
    }

    /// Whether only white space and NULs, which a crash leaves behind, are left.
    pub fn ends_text(&mut self, at: usize) -> bool {
        if !(self.blank.start..self.blank.end).contains(&at) {
            self.blank = Span::new(at, self.find(at, |byte| !is_space(byte) && byte != 0));
        }
        self.looked_up_to(self.blank.end + 1);
        self.blank.end >= self.end
    }
}

/// Tests measure a parse by the bytes it looks at, which does not depend on the machine.
#[inline(always)]
fn count_work(_bytes: usize) {
    #[cfg(test)]
    super::cost::WORK.set(super::cost::WORK.get() + _bytes);
}

pub fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}

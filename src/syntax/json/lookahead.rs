//! Looking at what comes next without reading it. Recovery weighs its choices with these.

use super::bare::{foreign_quotes, is_word_byte};
use super::parser::Parser;
use super::source::is_line_end;
use super::trivia::HORIZON;

/// What a token starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Token {
    /// A key and its colon.
    Member,
    Item,
    Closer(u8),
    End,
    Other,
}

impl Parser<'_> {
    /// What starts at `at`, if it is well-formed or in single quotes.
    pub(super) fn token(&mut self, at: usize) -> Token {
        match self.source.byte(at) {
            None | Some(0 | b'`') => Token::End,
            Some(byte @ (b'}' | b']')) => Token::Closer(byte),
            Some(b'{' | b'[' | b'-' | b'0'..=b'9') => Token::Item,
            Some(quote @ (b'"' | b'\'')) => {
                self.string_end(at, quote).map_or(Token::Other, |end| self.string_role(end))
            }
            _ if ["true", "false", "null"].iter().any(|word| self.source.starts_with(at, word)) => Token::Item,
            _ => Token::Other,
        }
    }

    /// As [`Parser::token`], but an entry with a common mistake of its own counts too.
    pub(super) fn likely_token(&mut self, at: usize) -> Token {
        if self.is_bare_member(at) {
            return Token::Member;
        }
        let token = self.token(at);
        if token != Token::Other {
            return token;
        }
        if let Some(end) = self.curly_string_end(at) {
            return self.string_role(end);
        }
        let is_literal = ["True", "False", "None"].iter().any(|word| {
            self.source.starts_with(at, word) && {
                let next = self.blank(at + word.len());
                next.indent.is_some() || matches!(self.source.byte(next.at), Some(b',' | b']'))
            }
        });
        if is_literal { Token::Item } else { Token::Other }
    }

    /// What a string is, going by what follows its `end`.
    fn string_role(&mut self, end: usize) -> Token {
        let next = self.blank(end).at;
        match self.source.byte(next) {
            Some(b':') => Token::Member,
            Some(b',' | b']' | b'}' | b'"') => Token::Item,
            _ => Token::Other,
        }
    }

    /// Past the closing quote of the string at `start`, if it has one on its line.
    pub(super) fn string_end(&mut self, start: usize, quote: u8) -> Option<usize> {
        let mut at = start + 1;
        loop {
            at = self
                .source
                .find_before(at, start + HORIZON, |byte| byte == quote || byte == b'\\' || is_line_end(byte));
            match self.source.byte(at)? {
                b'\\' if at < start + HORIZON => at += 2,
                byte => return (byte == quote).then_some(at + 1),
            }
        }
    }

    fn curly_string_end(&mut self, start: usize) -> Option<usize> {
        let opener = self.source.character(start).filter(|opener| !opener.is_ascii())?;
        let (family, mut at) = (foreign_quotes(opener)?, start + opener.len_utf8());
        while at < start + HORIZON {
            let character = self.source.character(at).filter(|c| !matches!(c, '\n' | '\r'))?;
            at += character.len_utf8();
            if family.contains(&character) {
                return Some(at);
            }
            at += usize::from(character == '\\' && matches!(self.source.byte(at), Some(b'"' | b'\\')));
        }
        None
    }

    /// Past the colon of the unquoted or curly-quoted key at `at`.
    pub(super) fn bare_key_end(&mut self, at: usize) -> Option<usize> {
        let end = self.source.find_before(at, at + 200, |byte| !is_word_byte(byte) && byte.is_ascii());
        let lone_quote =
            self.source.byte(end) == Some(b'"') && self.source.character(at).is_some_and(char::is_alphabetic);
        let colon = self.source.skip_spaces(end + usize::from(lone_quote));
        (end > at && self.source.byte(colon) == Some(b':')).then_some(colon + 1)
    }

    /// Whether such a key is at `at` with a value, which `Note: this` in a sentence has not.
    fn is_bare_member(&mut self, at: usize) -> bool {
        self.bare_key_end(at).is_some_and(|end| {
            let value = self.source.skip_spaces(end);
            let word_end = self.source.find_before(value, value + 40, |byte| !is_word_byte(byte));
            let after = self.source.skip_spaces(word_end);
            match self.source.character(value) {
                Some('"' | '\'' | '“' | '{' | '[') => true,
                _ => {
                    (self.token(value) == Token::Item
                        || self.source.byte(value).is_some_and(|byte| b"TFN".contains(&byte)))
                        && (self.source.ends_line(after) || matches!(self.source.byte(after), Some(b',' | b'}')))
                }
            }
        })
    }

    /// Where the `...` at `at` ends, with whatever names the entries that it stands for.
    pub(super) fn placeholder_end(&mut self, at: usize) -> Option<usize> {
        (self.source.starts_with(at, "...") || self.source.starts_with(at, "…"))
            .then(|| self.source.find(at, |byte| is_line_end(byte) || b",]}\"{[".contains(&byte)))
    }

    /// Whether a `...` takes the place of an entry at `at`, and is not the end of a sentence.
    pub(super) fn is_placeholder(&mut self, at: usize) -> bool {
        self.placeholder_end(at).is_some_and(|end| self.source.byte(end) != Some(b'"'))
    }

    /// Whether an entry of the present container starts at `at`.
    pub(super) fn starts_entry(&mut self, at: usize) -> bool {
        if self.is_placeholder(at) {
            return true;
        }
        if self.frame().is_object {
            return self.likely_token(at) == Token::Member;
        }
        if self.source.byte(at) != Some(b'"') {
            return self.likely_token(at) == Token::Item;
        }
        self.string_end(at, b'"').is_some_and(|end| self.source.ends_line(end) || self.string_role(end) != Token::Other)
    }

    /// Whether the text at `at` reads as JSON that carries on after a string.
    pub(super) fn resumes(&mut self, at: usize) -> bool {
        let next = self.blank(at);
        match self.source.byte(next.at) {
            None | Some(0) => true,
            Some(b',') => {
                let entry = self.blank(next.at + 1);
                matches!(self.token(entry.at), Token::Closer(_) | Token::End)
                    || entry.indent.is_some() && self.source.byte(entry.at) == Some(b'"')
                    || self.starts_entry(entry.at)
                    || self.bare_key_end(entry.at).is_some()
            }
            Some(b'}' | b']') => {
                let after = self.source.skip_spaces(next.at + 1);
                self.source.ends_line(after)
                    || matches!(self.source.byte(after), Some(b',' | b'}' | b']'))
                    || self.comment_end(after).is_some()
            }
            _ => next.indent.is_some() && self.starts_entry(next.at),
        }
    }
}

//! Finding where a string really ends. A string ends with its line unless the text says otherwise.

use smol_str::SmolStr;

use super::brackets::Token;
use super::escapes::{self, Quotes};
use super::fault::FaultKind;
use super::parser::Parser;
use super::source::is_line_end;
use super::tree::Value;
use super::trivia::HORIZON;
use crate::text::{Span, TextEdit};

/// Where the scan of a string's text stopped.
#[derive(Clone, Copy)]
struct Stop {
    at: usize,
    /// At a quote, and not at the end of the line or the text.
    closed: bool,
    /// Without a backslash or a control character on the way.
    plain: bool,
}

impl Parser<'_> {
    #[inline]
    fn scan(&mut self, mut at: usize) -> Stop {
        let mut plain = true;
        loop {
            at = self.source.find(at, |byte| byte == b'"' || byte == b'\\' || byte < 0x20);
            match self.source.byte(at) {
                Some(b'"') => return Stop { at, closed: true, plain },
                None | Some(b'\n' | b'\r') => return Stop { at, closed: false, plain },
                Some(0) if self.source.ends_text(at) => return Stop { at, closed: false, plain },
                Some(0) => at = self.source.find(at, |byte| byte != 0),
                Some(b'\\') if matches!(self.source.byte(at + 1), Some(b'"' | b'\\')) => at += 2,
                Some(_) => at += 1,
            }
            plain = false;
        }
    }

    /// The text between the quotes at `start` and `stop`, if its escapes have one reading.
    #[inline]
    fn content(&mut self, start: usize, stop: Stop) -> Option<SmolStr> {
        let raw = self.source.slice(Span::new(start + 1, stop.at));
        if stop.plain {
            return Some(raw.into());
        }
        let reading = escapes::read(&raw, start + 1, Quotes::Double);
        if let Some((kind, span)) = reading.fault {
            self.report(kind, span, reading.certain, reading.edits);
        }
        reading.certain.then(|| reading.text.into())
    }

    /// A string that is the whole document, which gets no recovery.
    pub(super) fn lone_string(&mut self, start: usize) -> Option<(usize, Value)> {
        let stop = Some(self.scan(start + 1)).filter(|stop| stop.closed)?;
        Some((stop.at + 1, Value::String(self.content(start, stop)?)))
    }

    /// The key at `start` and its end. There is no key where the text cannot be one.
    pub(super) fn key(&mut self, start: usize) -> (usize, Option<SmolStr>) {
        if self.source.byte(start) != Some(b'"') {
            return self.bare_key(start);
        }
        let stop = self.scan(start + 1);
        let colon = self.blank(stop.at + usize::from(stop.closed)).at;
        if !(stop.closed && self.source.byte(colon) == Some(b':')) && !(!stop.closed && self.source.ends_text(stop.at))
        {
            let raw = self.source.slice(Span::new(start + 1, stop.at));
            let name = raw
                .split_once(':')
                .map(|(name, _)| name)
                .filter(|name| !name.contains(|c: char| c == '\\' || c.is_control()));
            if let Some(name) = name {
                let end = start + 1 + name.len();
                let certain = !name.contains(' ');
                self.report(FaultKind::MissingQuote, Span::new(start, end), certain, [TextEdit::insert(end, "\"")]);
                return (end, certain.then(|| name.into()));
            }
        }
        if !stop.closed {
            self.recovered = true;
            return (stop.at, None);
        }
        // A key with doubtful escapes is still a key, so that its member is not taken for stray text.
        let key = self.content(start, stop).unwrap_or_else(|| self.source.slice(Span::new(start + 1, stop.at)).into());
        (stop.at + 1, Some(key))
    }

    /// The string value at `start` and its end. `own_line` says that its entry starts a line.
    pub(super) fn string_value(&mut self, start: usize, own_line: bool) -> (usize, Value) {
        let stop = self.scan(start + 1);
        if !stop.closed || !self.may_follow(stop.at + 1) || (!stop.plain && self.is_raw_path(start)) {
            self.recovered = true;
            if let Some(recovered) = self.broken_string(start, stop, own_line) {
                return recovered;
            }
        }
        (stop.at + 1, self.content(start, stop).map_or(Value::Unreadable, Value::String))
    }

    /// Whether what is at `at` gives no reason to doubt that a string ended there.
    #[inline]
    fn may_follow(&mut self, at: usize) -> bool {
        let mut next = self.source.skip_spaces(at);
        let comma = self.source.byte(next) == Some(b',');
        if comma {
            next = self.source.skip_spaces(next + 1);
        }
        match self.source.byte(next) {
            None | Some(0 | b'\n' | b'\r' | b'}' | b']' | b',') => true,
            Some(b'"' | b'\'' | b'{' | b'[') if comma => true,
            _ if self.comment_end(next).is_some() => true,
            _ if !comma => next > at && self.starts_entry(next),
            _ => {
                self.frame().is_object && self.is_bare_key(next)
                    || !self.frame().is_object && self.token(next) == Token::Item
            }
        }
    }

    /// Whether a well-formed entry of the present container starts at `at`.
    fn starts_entry(&mut self, at: usize) -> bool {
        if self.frame().is_object {
            return self.token(at) == Token::Member;
        }
        if self.source.byte(at) != Some(b'"') {
            return self.token(at) == Token::Item;
        }
        self.string_end(at, b'"').is_some_and(|end| {
            let next = self.source.skip_spaces(end);
            self.source.ends_line(end) || matches!(self.source.byte(next), Some(b',' | b']' | b'"' | b':'))
        })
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
                    || self.is_bare_key(entry.at)
            }
            Some(b'}' | b']') => {
                let after = self.source.skip_spaces(next.at + 1);
                self.source.ends_line(after) || matches!(self.source.byte(after), Some(b',' | b'}' | b']'))
            }
            _ => next.indent.is_some() && self.starts_entry(next.at),
        }
    }

    /// Whether the string starts with a drive letter and one backslash, which no JSON writer makes.
    fn is_raw_path(&mut self, start: usize) -> bool {
        self.source.byte(start + 1).is_some_and(|byte| byte.is_ascii_alphabetic())
            && self.source.starts_with(start + 2, ":\\")
            && self.source.byte(start + 4).is_some_and(|byte| !b"\"\\/bfnrtu".contains(&byte))
    }

    fn broken_string(&mut self, start: usize, stop: Stop, own_line: bool) -> Option<(usize, Value)> {
        if let Some(path) = self.path_ending_in_backslash(start, stop) {
            return Some(path);
        }
        if stop.closed {
            if self.may_follow(stop.at + 1)
                || self.source.byte(stop.at + 1) == Some(b'"') && self.starts_entry(stop.at + 1)
            {
                return None;
            }
            let raw = self.source.slice(Span::new(start + 1, stop.at));
            if raw.trim_end_matches([' ', '{', '[']).ends_with(',') && matches!(self.token(stop.at), Token::Member)
                || raw.trim_end().ends_with(',') && self.starts_entry(stop.at)
            {
                let text = raw.trim_end_matches([' ', '{', '[']);
                return Some(self.missing_quote(start, text, false, false));
            }
            let close = self.real_closing_quote(start, stop, own_line)?;
            return Some(self.unescaped_text(start, close, own_line));
        }
        let raw = self.source.slice(Span::new(start + 1, stop.at));
        if self.source.ends_text(stop.at) {
            let closers: String = self.stack.iter().rev().map(|frame| char::from(frame.closer())).collect();
            if raw.trim_end().ends_with(&closers) {
                return Some(self.missing_quote(start, &raw, false, false));
            }
            return Some((stop.at, Value::CutOff));
        }
        let mut later = stop;
        while !later.closed && later.at < stop.at + HORIZON && !self.source.ends_text(later.at) {
            later = self.scan(later.at + 1);
        }
        if later.closed && self.resumes(later.at + 1) {
            return Some(self.unescaped_text(start, later.at, own_line));
        }
        let next = self.blank(stop.at).at;
        let structure_follows = matches!(self.token(next), Token::Closer(_))
            || self.starts_entry(next)
            || self.source.byte(next) == Some(b'{');
        if !structure_follows
            && later.closed
            && let Some(close) = self.real_closing_quote(start, later, own_line)
        {
            return Some(self.unescaped_text(start, close, false));
        }
        Some(self.missing_quote(start, &raw, own_line, structure_follows))
    }

    /// `"C:\dir\"`, whose last backslash swallowed the closing quote.
    fn path_ending_in_backslash(&mut self, start: usize, stop: Stop) -> Option<(usize, Value)> {
        let quote = self.source.find(start + 1, |byte| byte == b'"' || is_line_end(byte));
        let raw = self.source.slice(Span::new(start + 1, quote));
        let is_path =
            quote < stop.at && raw.get(1..3) == Some(":\\") && !raw.contains("\\\\") && !raw.contains(char::is_control);
        if !is_path || !self.resumes(quote + 1) {
            return None;
        }
        let edits: Vec<TextEdit> =
            raw.match_indices('\\').map(|(at, _)| TextEdit::insert(start + 1 + at, "\\")).collect();
        self.report(FaultKind::WindowsPath, Span::new(start, quote + 1), true, edits);
        Some((quote + 1, Value::String(raw.into())))
    }

    /// The later quote on the line of `first` after which JSON resumes. Paired inner quotes are likelier.
    fn real_closing_quote(&mut self, start: usize, first: Stop, own_line: bool) -> Option<usize> {
        let (mut stop, mut inner, mut unpaired) = (first, 0, None);
        while stop.closed && inner < 64 && stop.at < start.max(first.at) + HORIZON {
            if self.resumes(stop.at + 1) && (inner > 0 || self.source.ends_line(stop.at + 1)) {
                let comma = self.source.skip_spaces(stop.at + 1);
                let after = comma + usize::from(self.source.byte(comma) == Some(b','));
                let ends_line = self.source.ends_line(after);
                if inner % 2 == 0 || (own_line && ends_line && unpaired.is_none()) {
                    return Some(stop.at);
                }
                unpaired = unpaired.or(Some(stop.at));
            } else if !own_line && inner > 0 && self.token(stop.at) == Token::Member {
                break;
            }
            (stop, inner) = (self.scan(stop.at + 1), inner + 1);
        }
        unpaired
    }

    /// A string from `start` to `close` that holds raw quotes or line breaks.
    fn unescaped_text(&mut self, start: usize, close: usize, own_line: bool) -> (usize, Value) {
        let raw = self.source.slice(Span::new(start + 1, close));
        let reading = escapes::read(&raw, start + 1, Quotes::Double);
        let first_line = raw.find(['\r', '\n']);
        let looks_like_json = ["\":", "\",", "\" \"", "\"\""].iter().any(|pattern| raw.contains(pattern));
        let certain = reading.certain && own_line && !looks_like_json;
        let (kind, end) = match first_line {
            Some(length) => (FaultKind::RawLineBreak, start + 1 + length),
            None => (FaultKind::InnerQuotes, close + 1),
        };
        self.report(kind, Span::new(start, end), certain, reading.edits);
        (close + 1, Value::Unreadable)
    }

    /// Closes the string at `start` after `raw`, less the comma and brackets that belong to the document.
    fn missing_quote(&mut self, start: usize, raw: &str, own_line: bool, structure_follows: bool) -> (usize, Value) {
        let mut text = raw.trim_end_matches([' ', '\t']);
        text = text.strip_suffix(',').unwrap_or(text);
        if !own_line || text.ends_with(['}', ']']) && !text.contains(['{', '[']) {
            let closers: String = self.stack.iter().rev().map(|frame| char::from(frame.closer())).collect();
            let bare = text.trim_end_matches(['}', ']', ' ']);
            let own = text[bare.len()..]
                .char_indices()
                .find(|&(at, _)| closers.starts_with(&text[bare.len() + at..].replace(' ', "")));
            text = own.map_or(text, |(at, _)| &text[..bare.len() + at]);
        }
        let end = start + 1 + text.len();
        let whole_line = raw[text.len()..].trim_matches([' ', '\t', ',']).is_empty();
        let mistyped = text.strip_suffix(['”', '“']).filter(|rest| !rest.contains(['“', '”', '„']));
        let mut reading = escapes::read(mistyped.unwrap_or(text), start + 1, Quotes::Double);
        reading.edits.push(TextEdit::replace(Span::new(start + 1 + mistyped.unwrap_or(text).len(), end), "\""));
        let kind = if mistyped.is_some() { FaultKind::CurlyQuotes } else { FaultKind::MissingQuote };
        let certain = reading.certain && own_line && structure_follows && whole_line && !text.ends_with('\'');
        self.report(kind, Span::new(start, end), certain, reading.edits);
        (end, Value::Unreadable)
    }
}

//! Finding where a string really ends. A string ends with its line unless the text says otherwise.

use smol_str::SmolStr;

use super::escapes::{self, Quotes};
use super::lookahead::Token;
use super::parser::Parser;
use super::source::is_line_end;
use super::trivia::HORIZON;
use crate::syntax::fault::FaultKind;
use crate::syntax::tree::Value;
use crate::text::{Span, TextEdit};

/// How far, and past how many quotes, the end of a text that was pasted in unescaped is looked for.
const LONGEST_RAW_TEXT: usize = 8 * HORIZON;
const MOST_INNER_QUOTES: usize = 128;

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
        if !stop.closed || self.source.byte(colon) != Some(b':') {
            let raw = self.source.slice(Span::new(start + 1, stop.at));
            let is_last = self.source.ends_text(stop.at + usize::from(stop.closed));
            let is_cut = is_last && (stop.closed || !self.swallowed_the_end(&raw));
            // Going on after the colon would scan such a line again for each escaped quote in it.
            let is_run_on = raw.matches('"').nth(MOST_INNER_QUOTES).is_some();
            // In `"done:" true` the colon and the quote have changed places.
            let is_swapped = stop.closed && raw.ends_with(':') && colon > stop.at + 1;
            let name = raw.split_once(':').map(|(name, _)| name).filter(|name| {
                !is_cut && !is_run_on && !is_swapped && !name.contains(|c: char| c == '\\' || c.is_control())
            });
            if let Some(name) = name {
                let end = start + 1 + name.len();
                let certain = !name.contains(' ') && !is_last;
                self.report(FaultKind::MissingQuote, Span::new(start, end), certain, [TextEdit::insert(end, "\"")]);
                return (end, Some(name.into()));
            }
        }
        if !stop.closed {
            self.recovered = true;
            return (stop.at, None);
        }
        if self.source.byte(colon) != Some(b':')
            && let Some(close) = self.key_with_inner_quotes(stop)
        {
            let reading = escapes::read(&self.source.slice(Span::new(start + 1, close)), start + 1, Quotes::Double);
            self.report(FaultKind::InnerQuotes, Span::new(start, close + 1), false, reading.edits);
            return (close + 1, None);
        }
        // A key with doubtful escapes is still a key, so that its member is not taken for stray text.
        let key = self.content(start, stop).unwrap_or_else(|| self.source.slice(Span::new(start + 1, stop.at)).into());
        (stop.at + 1, Some(key))
    }

    /// The quote before the colon, where a word goes on right after the `first` quote of a key.
    fn key_with_inner_quotes(&mut self, first: Stop) -> Option<usize> {
        self.source.character(first.at + 1).filter(|next| next.is_alphanumeric() || *next == '_')?;
        let colon =
            self.source.find_before(first.at, first.at + 200, |byte| b":,{}[]".contains(&byte) || is_line_end(byte));
        self.source.starts_with(colon - 1, "\":").then_some(colon - 1)
    }

    /// The string value at `start` and its end. `own_line` says that its entry starts a line.
    pub(super) fn string_value(&mut self, start: usize, own_line: bool) -> (usize, Value) {
        let stop = self.scan(start + 1);
        if !stop.closed
            || !self.may_follow(stop.at + 1)
            || self.is_inner_pair(stop)
            || (!stop.plain && self.is_raw_path(start))
        {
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
            _ => self.starts_entry(next) || self.frame().is_object && self.bare_key_end(next).is_some(),
        }
    }

    /// Whether the quote at `stop` and the next are a pair inside a sentence, as in `"Use "" for none"`,
    /// and not two items that lack their comma.
    #[inline]
    fn is_inner_pair(&mut self, stop: Stop) -> bool {
        let second = self.source.skip_spaces(stop.at + 1);
        self.source.byte(second) == Some(b'"')
            && !self.frame().is_object
            && self.source.byte(stop.at - 1).is_some_and(|before| b" (=".contains(&before))
    }

    /// `"one " + "two"`, as a program would write it.
    fn joined_strings(&mut self, start: usize, mut stop: Stop) -> Option<(usize, Value)> {
        let mut edits = Vec::new();
        while stop.closed
            && let plus = self.space(stop.at + 1).at
            && self.source.byte(plus) == Some(b'+')
            && let quote = self.space(plus + 1).at
            && self.source.byte(quote) == Some(b'"')
        {
            edits.push(TextEdit::delete(Span::new(stop.at, quote + 1)));
            stop = self.scan(quote + 1);
            if edits.len() > MOST_INNER_QUOTES {
                return None;
            }
        }
        let first = edits.first().filter(|_| stop.closed && self.may_follow(stop.at + 1))?.span;
        self.report(FaultKind::JoinedStrings, Span::new(start, first.end), false, edits);
        Some((stop.at + 1, Value::Unreadable))
    }

    /// The closers of all open containers, innermost first.
    fn closers(&self) -> String {
        self.stack.iter().rev().map(|frame| char::from(frame.closer())).collect()
    }

    /// Whether `raw`, a string that the file ends in, took the last brackets of a one-line document.
    pub(super) fn swallowed_the_end(&mut self, raw: &str) -> bool {
        self.recovered = true;
        let surplus = raw.matches(['}', ']']).count().saturating_sub(raw.matches(['{', '[']).count());
        surplus >= self.stack.len()
            && raw.trim_end().ends_with(&self.closers())
            && self.stack.iter().skip(1).all(|frame| frame.indent.is_none())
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
            if let Some(joined) = self.joined_strings(start, stop) {
                return Some(joined);
            }
            let entry_follows = self.may_follow(stop.at + 1)
                || self.source.byte(stop.at + 1) == Some(b'"') && self.starts_entry(stop.at + 1);
            if entry_follows && !self.is_inner_pair(stop) {
                return None;
            }
            let raw = self.source.slice(Span::new(start + 1, stop.at));
            if raw.trim_end_matches([' ', '{', '[']).ends_with(',') && matches!(self.token(stop.at), Token::Member)
                || raw.trim_end().ends_with(',') && self.starts_entry(stop.at)
            {
                let text = raw.trim_end_matches([' ', '{', '[']);
                return Some(self.missing_quote(start, text, false, false));
            }
            let close = self.real_closing_quote(stop, own_line)?;
            return Some(self.unescaped_text(start, close, own_line));
        }
        let raw = self.source.slice(Span::new(start + 1, stop.at));
        if self.source.ends_text(stop.at) {
            if !own_line && self.swallowed_the_end(&raw) {
                return Some(self.missing_quote(start, &raw, false, false));
            }
            return Some((stop.at, Value::CutOff));
        }
        // An escaped quote may start the next broken string, which would scan these lines again.
        let (mut later, mut escaping_lines) = (stop, 0);
        while !later.closed
            && later.at < stop.at + LONGEST_RAW_TEXT
            && escaping_lines < MOST_INNER_QUOTES
            && !self.source.ends_text(later.at)
        {
            later = self.scan(later.at + 1);
            escaping_lines += usize::from(!later.plain);
        }
        if later.closed && self.resumes(later.at + 1) {
            return Some(self.unescaped_text(start, later.at, own_line));
        }
        let next = self.blank(stop.at);
        let is_sibling = raw.trim_end().ends_with(',') && self.frame().encloses(next.indent) == Some(true);
        let structure_follows = match self.source.byte(next.at) {
            Some(b'{' | b'}' | b']') => true,
            Some(b'"') => is_sibling || self.starts_entry(next.at),
            // A line of a list, or one such as `Status: 404`, is as likely to be text.
            _ => raw.trim_end().ends_with(',') && self.starts_entry(next.at),
        };
        if !structure_follows
            && later.closed
            && let Some(close) = self.real_closing_quote(later, own_line)
        {
            return Some(self.unescaped_text(start, close, false));
        }
        Some(self.missing_quote(start, &raw, own_line, structure_follows))
    }

    /// `"C:\dir\"`, whose last backslash swallowed the closing quote.
    fn path_ending_in_backslash(&mut self, start: usize, stop: Stop) -> Option<(usize, Value)> {
        let quote = self.source.find(start + 1, |byte| byte == b'"' || is_line_end(byte));
        let raw = self.source.slice(Span::new(start + 1, quote));
        let has_drive = raw.find('\\').is_some_and(|first| escapes::ends_with_drive(&raw[..first]));
        let is_path = quote < stop.at
            && (has_drive || !raw.contains([' ', '{', '[']) && raw.len() > 1)
            && !raw.contains("\\\\")
            && !raw.contains(char::is_control);
        if !is_path || !self.resumes(quote + 1) {
            return None;
        }
        let edits: Vec<TextEdit> =
            raw.match_indices('\\').map(|(at, _)| TextEdit::insert(start + 1 + at, "\\")).collect();
        let certain = has_drive || escapes::read(&raw[..raw.len() - 1], 0, Quotes::Double).fault.is_some();
        self.report(FaultKind::WindowsPath, Span::new(start, quote + 1), certain, edits);
        Some((quote + 1, if certain { Value::String(raw.into()) } else { Value::Unreadable }))
    }

    /// Whether the document carries on with the line after `line_end`, so that no text runs into it.
    fn is_structure_after(&mut self, line_end: usize) -> bool {
        let next = self.space(line_end);
        match self.source.byte(next.at) {
            Some(b'"') => self.starts_entry(next.at) && !self.resumes(next.at + 1),
            Some(b'}' | b']') => next.indent > Some(0) && next.indent == self.frame().indent,
            _ => self.source.ends_text(next.at),
        }
    }

    /// The quote from `first` on after which JSON resumes. Paired inner quotes are likelier.
    fn real_closing_quote(&mut self, first: Stop, own_line: bool) -> Option<usize> {
        let (mut stop, mut inner, mut unpaired) = (first, 0, None);
        while inner < MOST_INNER_QUOTES && stop.at < first.at + LONGEST_RAW_TEXT {
            if !stop.closed {
                if unpaired.is_some() || self.is_structure_after(stop.at) {
                    break;
                }
                let line = self.space(stop.at).at;
                stop = self.scan(line);
                continue;
            }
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
            let closers = self.closers();
            let bare = text.trim_end_matches(['}', ']', ' ']);
            let own = text[bare.len()..]
                .char_indices()
                .find(|&(at, _)| closers.starts_with(&text[bare.len() + at..].replace(' ', "")));
            text = own.map_or(text, |(at, _)| &text[..bare.len() + at]);
        }
        let end = start + 1 + text.len();
        let whole_line = raw[text.len()..].trim_matches([' ', '\t', ',']).is_empty();
        let mistyped = text.strip_suffix(['”', '“']).filter(|rest| rest.matches(['“', '”', '„']).count() % 2 == 0);
        let mut reading = escapes::read(mistyped.unwrap_or(text), start + 1, Quotes::Double);
        reading.edits.push(TextEdit::replace(Span::new(start + 1 + mistyped.unwrap_or(text).len(), end), "\""));
        let kind = if mistyped.is_some() { FaultKind::CurlyQuotes } else { FaultKind::MissingQuote };
        // The last quote may be the closing one, mistyped or escaped by a backslash of the text.
        let may_be_closed = text.ends_with('\'') || text.ends_with('"') && text.matches('"').count() % 2 == 1;
        let certain = reading.certain && own_line && structure_follows && whole_line && !may_be_closed;
        self.report(kind, Span::new(start, end), certain, reading.edits);
        (end, Value::Unreadable)
    }
}

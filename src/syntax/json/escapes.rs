//! Reading the text of a string, and escaping what should have been escaped.

use crate::syntax::fault::FaultKind;
use crate::text::{Span, TextEdit, json_string};

/// What delimits the string.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quotes {
    Double,
    /// Single or curly, as Python and word processors write them.
    Other,
}

/// The meaning of a string's text, and the edits that make it valid between double quotes.
pub(super) struct Reading {
    pub text: String,
    pub edits: Vec<TextEdit>,
    pub fault: Option<(FaultKind, Span)>,
    pub certain: bool,
}

/// Reads `raw`, which starts at `offset`.
pub(super) fn read(raw: &str, offset: usize, quotes: Quotes) -> Reading {
    let literal = LiteralBackslashes::of(raw, quotes);
    let mut reading =
        Reading { text: String::with_capacity(raw.len()), edits: Vec::new(), fault: None, certain: literal.certain };
    let mut at = 0;
    while let Some(plain) = raw[at..].find(|c: char| c == '\\' || c == '"' || c < ' ') {
        reading.text.push_str(&raw[at..at + plain]);
        at += plain;
        let rest = &raw[at..];
        let (meaning, length, fault) = match (rest.as_bytes()[0], escape(rest)) {
            (b'\\', Some((meaning, length))) if !literal.covers(at) => (meaning, length, None),
            (b'\\', None)
                if !literal.covers(at)
                    && let Some((meaning, length)) = foreign_escape(rest, quotes) =>
            {
                (meaning, length, Some(FaultKind::BadEscape))
            }
            (b'\\', _) => ('\\', 1, Some(if literal.is_path { FaultKind::WindowsPath } else { FaultKind::BadEscape })),
            // The line end is the file's, not the value's.
            (b'\r', _) if rest.starts_with("\r\n") => ('\n', 2, Some(FaultKind::ControlCharacter)),
            (byte, _) => (char::from(byte), 1, Some(FaultKind::ControlCharacter)),
        };
        reading.text.push(meaning);
        if let Some(kind) = fault {
            let span = Span::new(offset + at, offset + at + length);
            let spelt = json_string(meaning.encode_utf8(&mut [0; 4]));
            reading.edits.push(TextEdit::replace(span, &spelt[1..spelt.len() - 1]));
            let is_hole = rest.starts_with("\0\0");
            reading.certain &= !is_hole;
            reading.fault = reading.fault.or(Some((if is_hole { FaultKind::NulHole } else { kind }, span)));
        }
        at += length;
    }
    reading.text.push_str(&raw[at..]);
    reading
}

/// The JSON escape at the start of `text`, and its length.
fn escape(text: &str) -> Option<(char, usize)> {
    let unit = |text: &str| text.strip_prefix("\\u").and_then(|digits| hex(digits, 4));
    let meaning = match text.strip_prefix('\\')?.bytes().next()? {
        byte @ (b'"' | b'\\' | b'/') => char::from(byte),
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        _ => {
            let units = [Some(unit(text)?), unit(&text[6..])];
            let meaning = char::decode_utf16(units.into_iter().flatten()).next()?;
            return Some(match meaning {
                Ok(meaning) => (meaning, 6 * meaning.len_utf16()),
                Err(half) => (stand_in_for(half.unpaired_surrogate()), 6),
            });
        }
    };
    Some((meaning, 2))
}

/// The grammar allows half of a surrogate pair, as in a cut emoji, but a Rust string cannot hold one. So each
/// half stands as its own character from the very end of Unicode, and two different ones stay different.
const HALF_CHARACTERS: u32 = 0x10_f800;

fn stand_in_for(surrogate: u16) -> char {
    char::from_u32(HALF_CHARACTERS + u32::from(surrogate - 0xd800)).unwrap_or(char::REPLACEMENT_CHARACTER)
}

/// A string of the tree as other programs show it, with U+FFFD for each half character.
pub fn without_half_characters(text: &str) -> String {
    text.replace(|character| u32::from(character) >= HALF_CHARACTERS, "\u{fffd}")
}

/// An escape that Python and JavaScript have and JSON lacks.
fn foreign_escape(text: &str, quotes: Quotes) -> Option<(char, usize)> {
    if text.starts_with("\\'") {
        return Some(('\'', 2));
    }
    let code = hex(text.strip_prefix("\\x").filter(|_| quotes == Quotes::Other)?, 2)?;
    Some((char::from_u32(code.into())?, 4))
}

fn hex(text: &str, digits: usize) -> Option<u16> {
    let digits = text.get(..digits).filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
    u16::from_str_radix(digits, 16).ok()
}

/// Whether `text` ends with a drive letter and its colon.
pub(super) fn ends_with_drive(text: &str) -> bool {
    text.strip_suffix(':').is_some_and(|head| {
        let mut before = head.chars().rev();
        before.next().is_some_and(|c| c.is_ascii_alphabetic()) && before.next().is_none_or(|c| !c.is_alphanumeric())
    })
}

/// Which backslashes were meant literally. One that starts no escape shows that the writer did not
/// escape at all, so the `\n` of `C:\Users\new` is no line break either.
struct LiteralBackslashes {
    /// Where they all are, in text order.
    stretches: Vec<Span>,
    is_path: bool,
    certain: bool,
}

impl LiteralBackslashes {
    fn of(raw: &str, quotes: Quotes) -> Self {
        let (mut invalid, mut letters, mut pairs, mut at) = (Vec::new(), Vec::new(), 0, 0);
        while let Some(found) = raw[at..].find('\\') {
            at += found;
            let known = escape(&raw[at..]).or_else(|| foreign_escape(&raw[at..], quotes));
            match known {
                None => invalid.push(at),
                Some(('\\', _)) => pairs += 1,
                Some(('"' | '\'', _)) => {}
                Some(_) => letters.push(at),
            }
            at += known.map_or(1, |(_, length)| length);
        }
        let Some(&first_invalid) = invalid.first() else {
            return Self { stretches: Vec::new(), is_path: false, certain: true };
        };
        let first = letters.first().map_or(first_invalid, |&letter| letter.min(first_invalid));
        let is_share = raw.starts_with("\\\\") && pairs == 1;
        let starts_name = |&at: &usize| raw[at + 1..].chars().next().is_none_or(|c| c.is_alphanumeric() || c == '.');
        let is_relative = !raw.contains([' ', ':', '+', '*', '^', '$', '[']) && invalid.iter().all(starts_name);
        let is_path = ends_with_drive(&raw[..first]) || is_share || is_relative;
        if is_path {
            // Where a sentence ends or starts, `\n` may well be a line break.
            let first_space = raw.find(' ');
            let may_be_break = |&at: &usize| {
                raw[..at].ends_with([' ', ',', '!', '?'])
                    || raw[..at].ends_with('.') && first_space.is_some_and(|space| space < at)
                    || raw[at..]
                        .strip_prefix("\\n")
                        .is_some_and(|rest| rest.starts_with(|c: char| c.is_uppercase() || " -\\".contains(c)))
            };
            let certain = !letters.iter().any(may_be_break);
            let mut stretches: Vec<Span> = invalid.iter().chain(&letters).map(|&at| Span::new(at, at + 1)).collect();
            stretches.extend(is_share.then_some(Span::new(0, 2)));
            stretches.sort();
            return Self { stretches, is_path, certain };
        }
        // In a pattern `\b` is a word boundary; nobody writes a backspace or a form feed beside a raw backslash.
        let boundaries = letters.iter().filter(|&&at| raw[at + 1..].starts_with(['b', 'f']));
        let mut stretches: Vec<Span> = invalid.iter().chain(boundaries).map(|&at| Span::new(at, at + 1)).collect();
        stretches.sort();
        Self { stretches, is_path, certain: letters.is_empty() }
    }

    fn covers(&self, at: usize) -> bool {
        let next = self.stretches.partition_point(|stretch| stretch.end <= at);
        self.stretches.get(next).is_some_and(|stretch| stretch.start <= at)
    }
}

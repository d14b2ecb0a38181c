//! A backslash and an `n` where a line should end, as `echo` and a tool call that was escaped twice write it.

use ropey::Rope;

use super::{LONGEST_LINE, Line};
use crate::syntax::json::Style;
use crate::syntax::{Fault, FaultKind};
use crate::text::{Span, TextEdit};

/// The literal line breaks outside the strings of the line on which the first fault that has one lies.
pub(super) fn literal(text: &Rope, faults: &[Fault]) -> Option<Fault> {
    let has_one = |fault: &&Fault| {
        let near: Vec<u8> = text.bytes_at(fault.span.start).take(fault.span.len().min(LONGEST_LINE) + 4).collect();
        near.windows(2).any(|pair| pair == b"\\n")
    };
    let is_one_line = Line::of(text, 1).is_none() && text.bytes().next().is_some_and(|first| !b"{[\"".contains(&first));
    let fault = faults.iter().take(4).find(|fault| is_one_line || has_one(fault))?;
    let line = Line::of(text, text.byte_to_line(fault.span.start))?.span;
    let (escapes, is_json) = escapes_outside_strings(&line.of(text));
    let line_end = Style::line_end_of(text);
    let decoded = |escape: &Span| {
        let span = escape.shifted(line.start);
        let ends_line = text.get_byte(span.end).is_some_and(|next| matches!(next, b'\r' | b'\n'));
        let meant = match text.byte(span.end - 1) {
            b't' => "\t",
            _ if ends_line => "",
            _ if span.len() == 4 => "\r\n",
            _ => line_end,
        };
        TextEdit::replace(span, meant)
    };
    let edits: Vec<TextEdit> = escapes.iter().map(decoded).collect();
    // Between JSON's tokens a backslash can mean nothing else. In other text it may belong to a value.
    let first = edits.first().filter(|_| is_json || is_one_line && edits.len() > 1)?.span;
    Some(Fault::new(FaultKind::LiteralLineBreaks, first, is_json, edits))
}

/// Each `\n`, `\r\n` and `\t` that is not between double quotes, and whether all else there is JSON's.
fn escapes_outside_strings(line: &str) -> (Vec<Span>, bool) {
    let (mut escapes, mut is_json, mut is_in_string, mut at) = (Vec::new(), true, false, 0);
    while let Some(rest) = line.as_bytes().get(at..).filter(|rest| !rest.is_empty()) {
        let length_of =
            |words: &[&str]| words.iter().find(|word| rest.starts_with(word.as_bytes())).map(|word| word.len());
        at += match rest[0] {
            b'"' => {
                is_in_string = !is_in_string;
                1
            }
            byte if is_in_string => 1 + usize::from(byte == b'\\'),
            _ if let Some(length) = length_of(&["\\r\\n", "\\n", "\\t"]) => {
                escapes.push(Span::new(at, at + length));
                length
            }
            byte => length_of(&["true", "false", "null"]).unwrap_or_else(|| {
                is_json &= byte.is_ascii_whitespace() || byte.is_ascii_digit() || b"{}[],:.+-eE".contains(&byte);
                1
            }),
        };
    }
    (escapes, is_json && !is_in_string)
}

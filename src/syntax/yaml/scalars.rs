//! What a plain scalar means, and how a text is written so that it stays that text.

use std::fmt::Write;

use super::lines::{plain_colon, starts_plain, without_comment};
use crate::syntax::Value;

/// The value of a plain scalar by the core schema of YAML 1.2.
pub(super) fn resolve(plain: &str) -> Value {
    match plain {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        _ if is_number(plain) => Value::Number(plain.into()),
        _ => Value::String(plain.into()),
    }
}

fn is_number(plain: &str) -> bool {
    let are_digits = |digits: &str, radix| !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
    let unsigned = plain.strip_prefix(['-', '+']).unwrap_or(plain);
    match plain.split_at_checked(2) {
        _ if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') => false,
        Some(("0x", digits)) => are_digits(digits, 16),
        Some(("0o", digits)) => are_digits(digits, 8),
        _ => {
            matches!(unsigned, ".inf" | ".Inf" | ".INF")
                || matches!(plain, ".nan" | ".NaN" | ".NAN")
                || unsigned.parse::<f64>().is_ok()
        }
    }
}

/// `text` as a scalar: plain if every reader takes that for the same text, else in double quotes.
pub(in crate::syntax) fn spell(text: &str, in_flow: bool) -> String {
    let is_text = matches!(resolve(text), Value::String(_)) && !has_type_in_yaml_1_1(text);
    if is_text && can_be_plain(text, in_flow) { text.into() } else { double_quoted(text) }
}

/// Whether it is one whole scalar without quotes, of whatever type.
pub(super) fn can_be_plain(text: &str, in_flow: bool) -> bool {
    starts_plain(text)
        && without_comment(text) == text
        && plain_colon(text).is_none()
        && !text.contains(needs_escape)
        && !["---", "...", "<<<<<<<", "======="].iter().any(|marker| text.starts_with(marker))
        && !(in_flow && (text.contains([',', '[', ']', '{', '}', '?', ':']) || text.ends_with(" -")))
}

/// PyYAML and older readers also know `no`, `1_000`, `12:30`, `0b1` and dates.
fn has_type_in_yaml_1_1(text: &str) -> bool {
    let is_word = ["y", "n", "yes", "no", "on", "off", "true", "false", "null", "<<", "="]
        .iter()
        .any(|word| text.eq_ignore_ascii_case(word));
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let starts_as_number = unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.');
    let is_number = match unsigned.split_at_checked(2) {
        Some(("0x" | "0b" | "0o", digits)) => digits.chars().all(|c| c.is_ascii_hexdigit() || c == '_'),
        _ => unsigned.replace("e-", "e").chars().all(|c| c.is_ascii_digit() || "_:.eE+".contains(c)),
    };
    let mut parts = text.splitn(3, '-');
    let mut has_digits = |lengths: std::ops::RangeInclusive<usize>| {
        parts.next().is_some_and(|part| lengths.contains(&part.bytes().take_while(u8::is_ascii_digit).count()))
    };
    is_word || starts_as_number && is_number || has_digits(4..=4) && has_digits(1..=2) && has_digits(1..=2)
}

/// YAML 1.1 breaks lines at U+0085, U+2028 and U+2029 too.
fn needs_escape(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

pub(super) fn double_quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => quoted.extend(character.escape_default()),
            _ if needs_escape(character) => drop(write!(quoted, "\\u{:04x}", u32::from(character))),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

/// `text` in the quotes that `model` has, if it has any.
pub(super) fn quoted_like(model: &str, text: &str) -> Option<String> {
    match model.chars().next()? {
        '\'' if !text.contains(needs_escape) => Some(format!("'{}'", text.replace('\'', "''"))),
        '\'' | '"' => Some(double_quoted(text)),
        _ => None,
    }
}

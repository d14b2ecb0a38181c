//! Random documents and edits for property tests.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::text::{Span, TextEdit};

/// The same cases on every run. `PROPTEST_CASES` asks for more.
pub fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() }
}

/// An object with awkward strings at any depth.
pub fn any_object() -> impl Strategy<Value = Value> {
    object_with("[a-c ,:{}\\[\\]\"'\\\\/#*.é🐢\n\t]{0,8}")
}

/// An object whose strings are words, so that a damaged copy has one reading.
pub fn plain_object() -> impl Strategy<Value = Value> {
    object_with("[a-zé🐢][a-z é]{0,8}[a-z]")
}

fn object_with(strings: &'static str) -> impl Strategy<Value = Value> {
    let object = |values: BoxedStrategy<Value>, least| {
        prop::collection::vec(("[a-h]{1,3}", values), least..7)
            .prop_map(|members| members.into_iter().collect::<Value>())
    };
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        (-999..9999).prop_map(Value::from),
        Just(json!(1.5e-7)),
        strings.prop_map(Value::from),
        strings.prop_map(Value::from),
    ];
    let value = scalar.prop_recursive(4, 60, 8, move |inner| {
        prop_oneof![prop::collection::vec(inner.clone(), 0..12).prop_map(Value::from), object(inner, 0)]
    });
    object(value.boxed(), 1)
}

/// `value` as people save it: indented, with tabs and CRLF, unindented, or on one line.
pub fn laid_out(value: &Value, layout: u8) -> String {
    let pretty = format!("{value:#}\n");
    let reindent = |unit: &str, line_end: &str| -> String {
        let line = |line: &str| {
            let text = line.trim_start_matches(' ');
            format!("{}{text}{line_end}", unit.repeat((line.len() - text.len()) / 2))
        };
        pretty.lines().map(line).collect()
    };
    match layout % 5 {
        0 => pretty,
        1 => reindent("\t", "\r\n"),
        2 => reindent("", "\n"),
        3 => reindent("", " "),
        _ => value.to_string(),
    }
}

pub fn any_text() -> impl Strategy<Value = String> {
    (any_object(), any::<u8>()).prop_map(|(value, layout)| laid_out(&value, layout))
}

/// A keystroke at a fraction of the text, which replaces some characters.
#[derive(Clone, Debug)]
pub struct Keystroke(prop::sample::Index, usize, &'static str);

pub fn keystrokes(most: usize) -> impl Strategy<Value = Vec<Keystroke>> {
    const TYPED: &[&str] = &[
        "",
        "",
        "",
        "\"",
        "\"",
        ",",
        ":",
        "{",
        "}",
        "[",
        "]",
        "\\",
        "\n",
        "  ",
        "x",
        "7",
        "null",
        "True",
        "é",
        "“",
        "'",
        "\"a\": 1,",
        "//",
        "/*",
        "*/",
        "...",
        "\0",
        "```",
        "\n<<<<<<< a\n",
        "\n=======\n",
        "\n>>>>>>> b\n",
        "-",
        "e",
        "\\u",
    ];
    let keystroke =
        (any::<prop::sample::Index>(), prop::sample::select(&[0, 0, 0, 1, 1, 9][..]), prop::sample::select(TYPED));
    prop::collection::vec(keystroke.prop_map(|(at, length, text)| Keystroke(at, length, text)), 1..=most)
}

impl Keystroke {
    pub fn on(&self, text: &ropey::Rope) -> TextEdit {
        let start = self.0.index(text.len_chars() + 1);
        let end = (start + self.1).min(text.len_chars());
        TextEdit::replace(Span::new(text.char_to_byte(start), text.char_to_byte(end)), self.2)
    }
}

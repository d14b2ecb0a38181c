//! Damage a good file by one token, and a safe repair gives the original value back or there is none.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::repair;
use crate::finding::Safety;
use crate::syntax::jsonl::JSONL;
use crate::syntax::strategies::{laid_out, plain_object, seeded};
use crate::syntax::{Dialect, Document, JSON};
use crate::text::Span;

const PUNCTUATION: [&str; 7] = ["{", "}", "[", "]", ",", ":", "\""];
const VALUES: [&str; 3] = ["\"x\"", "7", "null"];

/// Brackets, commas, colons, numbers and literals; strings whole, or else their quotes and their content.
fn tokens(text: &str, splits_strings: bool) -> Vec<Span> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    while let Some(gap) = text[at..].find(|c: char| !c.is_whitespace()) {
        let (start, rest) = (at + gap, &text[at + gap..]);
        at = start
            + match rest.as_bytes()[0] {
                b'"' => rest[1..].find('"').map_or(rest.len(), |end| end + 2),
                _ => rest.find(|c: char| c.is_whitespace() || "{}[],:\"".contains(c)).unwrap_or(rest.len()).max(1),
            };
        match splits_strings && rest.starts_with('"') {
            true => tokens.extend([Span::new(start, start + 1), Span::new(start + 1, at - 1), Span::new(at - 1, at)]),
            false => tokens.push(Span::new(start, at)),
        }
    }
    tokens
}

/// Every text that is one inserted, deleted, replaced or transposed token away, and whether a value came or went.
fn damaged(text: &str) -> Vec<(String, bool)> {
    let mut texts = Vec::new();
    let with = |span: Span, new: &str| [&text[..span.start], new, &text[span.end..]].concat();
    for splits_strings in [false, true] {
        let tokens = tokens(text, splits_strings);
        for &token in &tokens {
            let is_value = !PUNCTUATION.contains(&&text[token.start..token.end]);
            texts.push((with(token, ""), is_value));
            for new in PUNCTUATION.into_iter().chain(VALUES) {
                let adds_value = VALUES.contains(&new);
                texts.push((with(token, new), is_value || adds_value));
                texts.extend([token.start, token.end].map(|at| (with(Span::empty(at), new), adds_value)));
            }
        }
        for pair in tokens.windows(2) {
            let [left, gap, right] =
                [pair[0], Span::new(pair[0].end, pair[1].start), pair[1]].map(|span| &text[span.start..span.end]);
            texts.push((with(Span::new(pair[0].start, pair[1].end), &[right, gap, left].concat()), false));
        }
    }
    texts.sort();
    texts.dedup_by(|later, earlier| later.0 == earlier.0);
    texts
}

/// An item that came or went whole leaves a comma too few or too many, just as a slip with that comma
/// does: `[1 7]`, `[1,]`. No reader can tell. The repair must then touch nothing but commas.
fn differs_in_commas_only(broken: &str, mended: &str) -> bool {
    let but_commas = |text: &str| -> Vec<String> {
        tokens(text, false)
            .iter()
            .map(|span| text[span.start..span.end].to_owned())
            .filter(|token| token != ",")
            .collect()
    };
    but_commas(broken) == but_commas(mended)
}

/// The damaged texts that are safely repaired to something else than `text` says.
fn wrongly_safe(dialect: &'static dyn Dialect, text: &str) -> Vec<String> {
    let original = Document::read(dialect, text);
    let wrong = |(broken, moves_value): (String, bool)| {
        let repair =
            repair(&Document::read(dialect, broken.as_str())).filter(|repair| repair.fix.safety == Safety::Safe)?;
        let mended = repair.mended.text().to_string();
        let is_right = repair.mended.root()?.same_value(original.root()?)
            || moves_value && differs_in_commas_only(&broken, &mended);
        (!is_right).then(|| format!("{}: {broken:?}\n    became {mended:?}", repair.fix.title))
    };
    damaged(text).into_iter().filter_map(wrong).collect()
}

fn stories() -> Value {
    json!([{"id": 1, "steps": ["one"], "on": true}, {"id": "b c", "steps": ["d", "e"], "in": {"f": [[2], []], "g": {}}}])
}

#[test]
fn no_single_slip_in_a_list_of_entries_is_safely_repaired_to_another_value() {
    let records = stories().as_array().unwrap().iter().map(|record| format!("{record}\n")).collect::<String>();
    let mut wrong = wrongly_safe(JSONL, &records);
    for layout in 0..5 {
        wrong.extend(wrongly_safe(JSON, &laid_out(&stories(), layout)));
    }
    wrong.extend(wrongly_safe(
        JSON,
        "{\n  \"a\": [\n    {\"b\": [1], \"c\": {\"d\": \"e\"}},\n    {\"b\": []}\n  ],\n  \"f\": [\"g\"]\n}\n",
    ));
    assert!(wrong.is_empty(), "{} of them:\n{}", wrong.len(), wrong.join("\n"));
}

proptest! {
    // Each case is thousands of texts. `PROPTEST_CASES` asks for more.
    #![proptest_config(ProptestConfig { cases: seeded().cases / 128, max_shrink_iters: 0, ..seeded() })]

    #[test]
    fn no_single_slip_in_any_document_is_safely_repaired_to_another_value(
        value in plain_object().prop_filter("short", |value| value.to_string().len() < 120),
        layout: u8,
    ) {
        let wrong = wrongly_safe(JSON, &laid_out(&value, layout));
        prop_assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }
}

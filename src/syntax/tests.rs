use proptest::prelude::*;

use super::strategies::*;
use super::*;
use crate::fuzzing;
use crate::text::Changes;

fn kinds(text: &str) -> Vec<FaultKind> {
    Document::parse(text).faults().iter().map(|fault| fault.kind).collect()
}

#[test]
fn the_grammar_is_that_of_rfc_8259() {
    for text in
        ["0", "-0.0e+5", "1E400", "\"\\ud83d\"", " [ ] ", "{\"\":\"\u{7f}\"}", "[\"C:\\new\"]", "[1\n,\n2]", "\"a\""]
    {
        assert_eq!(kinds(text), [], "{text}");
    }
    for text in [
        "",
        "01",
        "[01]",
        "[1.]",
        "[.5]",
        "[+1]",
        "[1e]",
        "[-]",
        "\"\\x\"",
        "\"\\u12\"",
        "[\u{a0}]",
        "nul",
        "[1]]",
        "\u{feff}1",
    ] {
        assert_ne!(kinds(text), [], "{text}");
    }
}

#[test]
fn escapes_and_the_last_duplicate_are_read() {
    let document = Document::parse(r#"{"a": 1, "a": "\ud83d\udc22\u00e9\n\/", "007": [{"x/y": 2}]}"#);
    let root = document.root().unwrap();
    assert_eq!(root.text("a"), Some("🐢é\n/"));
    assert_eq!(document.pointer(root.at("/007/0/x~1y").unwrap().span().start), "/007/0/x~1y");
}

#[test]
fn nesting_is_limited_to_256() {
    let nested = |depth: usize| "[".repeat(depth) + &"]".repeat(depth);
    assert_eq!(kinds(&nested(256)), []);
    assert_eq!(kinds(&nested(257)), [FaultKind::TooDeep]);
    assert_eq!(kinds(&"[".repeat(100_000)), [FaultKind::TooDeep]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn valid_json_is_read_exactly(value in any_object(), layout: u8) {
        let document = Document::parse(&laid_out(&value, layout));
        prop_assert_eq!(document.sound_root().map(Place::to_json), Some(value));
    }

    #[test]
    fn a_text_has_faults_exactly_when_it_is_not_json(text in any_text(), keystrokes in keystrokes(3)) {
        let mut text = ropey::Rope::from(text);
        for keystroke in keystrokes {
            keystroke.on(&text).apply(&mut text, &mut Changes::default());
            fuzzing::parse(&text.to_string());
        }
    }

    #[test]
    fn the_quick_way_through_plain_text_gives_the_full_parsers_tree(text in any_text(), keystrokes in keystrokes(2), is_edited: bool) {
        let mut text = ropey::Rope::from(text);
        for keystroke in keystrokes.iter().filter(|_| is_edited) {
            keystroke.on(&text).apply(&mut text, &mut Changes::default());
        }
        // With an old tree, even one of which nothing is left, every entry is read in full.
        let mut all = Changes::default();
        all.record(crate::text::Span::new(0, 2), text.len_bytes());
        fuzzing::reparsed(&Document::parse("[]"), &text, &all);
    }

    #[test]
    fn an_edited_tree_equals_a_fresh_one(text in any_text(), bursts in prop::collection::vec(keystrokes(2), 1..8)) {
        let mut document = Document::parse(&text);
        for burst in bursts {
            let (mut text, mut changes) = (document.text().clone(), Changes::default());
            burst.iter().for_each(|keystroke| keystroke.on(&text).apply(&mut text, &mut changes));
            document = fuzzing::reparsed(&document, &text, &changes);
        }
    }
}

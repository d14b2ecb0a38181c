use proptest::prelude::*;

use crate::fuzzing;
use crate::syntax::strategies::*;
use crate::syntax::*;
use crate::text::{Changes, Span, TextEdit, apply_edits};

fn kinds(text: &str) -> Vec<FaultKind> {
    Document::json(text).faults().iter().map(|fault| fault.kind).collect()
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
    let document = Document::json(r#"{"a": 1, "a": "\ud83d\udc22\u00e9\n\/", "007": [{"x/y": 2}]}"#);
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
        let document = Document::json(&laid_out(&value, layout));
        prop_assert_eq!(document.sound_root().map(Place::to_json), Some(value));
    }

    #[test]
    fn a_text_has_faults_exactly_when_it_is_not_json(text in any_text(), keystrokes in keystrokes(3)) {
        let mut text = ropey::Rope::from(text);
        for keystroke in keystrokes {
            keystroke.on(&text).apply(&mut text, &mut Changes::default());
            fuzzing::parse(JSON, &text.to_string());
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
        fuzzing::reparsed(&Document::json("[]"), &text, &all);
    }

    #[test]
    fn a_long_list_with_brackets_typed_and_taken_back_equals_a_fresh_parse(
        layout: u8,
        steps in prop::collection::vec((any::<prop::sample::Index>(), "[\\[\\]{}\", \n]?", any::<bool>()), 1..6),
    ) {
        let list = vec![serde_json::json!({"a": [1]}); 24];
        let mut document = Document::json(&laid_out(&serde_json::json!({"in": {"list": list}, "z": 0}), layout));
        for (at, typed, is_taken_back) in steps {
            let at = at.index(document.text().len_bytes());
            let edit = TextEdit::replace(Span::new(at, at + usize::from(typed.is_empty())), typed);
            let undo = TextEdit::replace(Span::new(at, at + edit.text.len()), document.slice(edit.span));
            for edit in [edit].into_iter().chain(is_taken_back.then_some(undo)) {
                let (text, changes) = apply_edits(document.text(), &[edit]);
                document = fuzzing::reparsed(&document, &text, &changes);
            }
        }
    }

    #[test]
    fn an_edited_tree_equals_a_fresh_one(text in any_text(), bursts in prop::collection::vec(keystrokes(2), 1..8)) {
        let mut document = Document::json(&text);
        for burst in bursts {
            let (mut text, mut changes) = (document.text().clone(), Changes::default());
            burst.iter().for_each(|keystroke| keystroke.on(&text).apply(&mut text, &mut changes));
            document = fuzzing::reparsed(&document, &text, &changes);
        }
    }
}

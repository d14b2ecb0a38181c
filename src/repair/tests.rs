use proptest::prelude::*;
use serde_json::Value;

use super::*;
use crate::fuzzing;
use crate::syntax::json::cost::work_of;
use crate::syntax::strategies::*;
use crate::syntax::{JSON, Place};

/// The text after the repair's own edits, which must be valid JSON and need no second repair.
fn mend(text: &str) -> Option<(String, Safety)> {
    fuzzing::mend(JSON, text)
}

fn value(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[track_caller]
fn assert_mends(cases: &[(&str, &str)], safety: Safety) {
    for (broken, mended) in cases {
        assert_eq!(mend(broken), Some((mended.to_string(), safety)), "{broken}");
    }
}

#[test]
fn faults_with_one_reading_are_mended_safely_and_in_place() {
    assert_mends(
        &[
            ("[1.50,]", "[1.50]"),
            ("{\n  \"a\": {\n    \"b\": 1\n  }},\n  \"c\": 2\n}", "{\n  \"a\": {\n    \"b\": 1\n  },\n  \"c\": 2\n}"),
            ("[1,,20, 3 4]", "[1,20, 3, 4]"),
            (r#"{"a": "x" "b": "y"}"#, r#"{"a": "x", "b": "y"}"#),
            ("{\r\n  // note\r\n  \"a\": 1 // \"why\"\r\n}", "{\r\n  \"a\": 1\r\n}"),
            ("```json\n{}\n```\n", "{}\n"),
            ("{a: True, 'b': None, “c”: 'it\\'s \"x\"'}", r#"{"a": true, "b": null, "c": "it's \"x\""}"#),
            (r#"{"a": "x", b: "y"}"#, r#"{"a": "x", "b": "y"}"#),
            (r#"{"a": [1}, "b": 2}"#, r#"{"a": [1], "b": 2}"#),
            (
                r#"["C:\Users\new\table.txt", "C:\Temp\", "\\nas\Share"]"#,
                r#"["C:\\Users\\new\\table.txt", "C:\\Temp\\", "\\\\nas\\Share"]"#,
            ),
            ("[\"a\tb\"]\0\0\0", "[\"a\\tb\"]"),
            ("{\"a\": 1}\n{\"a\": 1}\n", "{\"a\": 1}\n"),
            (r#""{\"a\": 12345678901234567890}""#, r#"{"a": 12345678901234567890}"#),
            (r#"{\n  \"a\": \"x\\ny\"\n}"#, "{\n  \"a\": \"x\\ny\"\n}"),
            (r#""{\"a\": 1,}""#, r#"{"a": 1}"#),
            ("[\n  \"a “b” c”,\n  1\n]", "[\n  \"a “b” c\",\n  1\n]"),
        ],
        Safety::Safe,
    );
}

#[test]
fn guesses_and_losses_are_unsafe() {
    assert_mends(
        &[
            (r#"{"a": [1, 23"#, r#"{"a": [1]}"#),
            (r#"{"a": "x", "b": {"c": "y"#, r#"{"a": "x"}"#),
            ("{\n  \"a\": [\n    1,\n    tr\0\0", "{\n  \"a\": [\n    1\n  ]\n}\n"),
            ("{\"a\": 1}\nd\": 2\n}\n", "{\"a\": 1}\n"),
            ("{\"a\": 1}\n{\"a\": 2}\n", "{\"a\": 2}\n"),
            ("[...rest, 1, …]", "[1]"),
            ("[\n  1,\n  // ... the others\n  2\n]", "[\n  1,\n  2\n]"),
            (r#"{"a": NaN, "b": done, "c": }"#, r#"{"a": null, "b": "done" }"#),
            (r#"{"a": "x, "b": [{"c": "y}, {"c": "z"}]}"#, r#"{"a": "x", "b": [{"c": "y"}, {"c": "z"}]}"#),
            (r#"{"a": "say "hi", then go", "b": 1}"#, r#"{"a": "say \"hi\", then go", "b": 1}"#),
            (r#"["one\nmatch \d+"]"#, r#"["one\nmatch \\d+"]"#),
            (r#"["a\_b\nc"]"#, r#"["a\\_b\nc"]"#),
            (r#"["C:\Logs\a.txt\nThen run it"]"#, r#"["C:\\Logs\\a.txt\\nThen run it"]"#),
            ("[{...}, 1, {...}]", "[ 1]"),
            ("Here it is:\n\n```json\n{}\n```\n\nAll done now.\n", "{}\n"),
            (r#"{"a": [{"x": 1}}, {"x": 2}]}"#, r#"{"a": [{"x": 1}, {"x": 2}]}"#),
            (
                "{\n  \"a\": {\n    \"b\": {\n    }},\n    \"c\": 1\n  },\n  \"d\": 2\n}",
                "{\n  \"a\": {\n    \"b\": {\n    },\n    \"c\": 1\n  },\n  \"d\": 2\n}",
            ),
            ("{\n  \"a\": {\n    \"b\": 1,\n  \"d\": 2\n}", "{\n  \"a\": {\n    \"b\": 1\n  },\n  \"d\": 2\n}"),
            ("{\n  \"a\": \"x,\n  \"b\": \"y\n}", "{\n  \"a\": \"x\",\n  \"b\": \"y\"\n}"),
            ("{\n  \"a: 1,\n  \"b: \"y\"\n}", "{\n  \"a\": 1,\n  \"b\": \"y\"\n}"),
            (
                "[\n  \"Is \"a\" or \"b\" it?\",\n  \"„c\" d\"\n]",
                "[\n  \"Is \\\"a\\\" or \\\"b\\\" it?\",\n  \"„c\\\" d\"\n]",
            ),
            ("{\r\n  \"a\": \"x\r\ny\",\r\n  \"b\": 1\r\n}", "{\r\n  \"a\": \"x\\ny\",\r\n  \"b\": 1\r\n}"),
            (r#"{"passes:" false}"#, r#"{"passes": false}"#),
            (r#"["Use "" for none", "b"]"#, r#"["Use \"\" for none", "b"]"#),
            ("{\"a\": \"one \" +\n  \"two\" + \"!\"}", r#"{"a": "one two!"}"#),
            (r#"["\bcard \d{8}\b"]"#, r#"["\\bcard \\d{8}\\b"]"#),
            ("[1, /* other items omitted */ 2]", "[1, 2]"),
        ],
        Safety::Unsafe,
    );
}

#[test]
fn what_tools_leave_in_a_file_is_one_fault() {
    let meant = "{\n  \"a\": [\n    1\n  ]\n}\n";
    let numbered = |prefix: fn(usize) -> String| {
        meant.lines().zip(1..).map(|(line, n)| format!("{}{line}\n", prefix(n))).collect::<String>()
    };
    let prefixes: [fn(usize) -> String; 5] = [
        |n| format!("{n:6}\t"),
        |n| format!("{n:6}→"),
        |n| format!("{n}|"),
        |n| format!("{n:05}| "),
        |n| format!("L{n}: "),
    ];
    let safe = prefixes.map(numbered).into_iter().chain([meant.replace('\n', "\\n"), meant.replace("}\n", "}\\n\n")]);
    let guessed = [
        meant.replace("    1\n", "    1\n>>>>>>> REPLACE\n"),
        meant.replace("    1\n", "=======\n    1\n>>>>>>> REPLACE\n"),
        meant.replace("  \"a", "<<<<<<< SEARCH\n  \"a"),
        meant.replace("    1\n  ]", "3\t    1\n4\t  ]"),
        meant.replace("  ]\n}\n", "\n[Lines 1-3 of 5 shown. Read on from line 4]\n"),
        meant.replace("1\n  ]\n}\n", "1,\n    \"ha\n\n(Output truncated)\n"),
        meant.replace("    1\n", "    1\n… [12 lines truncated] …\n"),
        meant.lines().map(|line| format!("+{line}\n")).collect(),
        format!("{meant}</content>\n"),
        format!("{meant}EOF\n"),
    ];
    for (broken, safety) in safe.map(|text| (text, Safety::Safe)).chain(guessed.map(|text| (text, Safety::Unsafe))) {
        assert_eq!(mend(&broken), Some((meant.into(), safety)), "{broken}");
        let faults = Document::json(&broken).faults().to_vec();
        assert!(faults.iter().all(|fault| fault.kind.is_leftover()), "{broken}: {faults:?}");
    }
}

#[test]
fn entries_outside_their_list_are_moved_into_it() {
    assert_mends(
        &[
            ("[\n  {\"a\": 1}\n]\n{\"a\": 2}\n", "[\n  {\"a\": 1},\n  {\"a\": 2}\n]\n"),
            ("[{\"a\": 1}]\n{\"a\": 2},\n{\"a\": 3}\n]\n", "[{\"a\": 1}, {\"a\": 2}, {\"a\": 3}]\n"),
            (r#"{"log": [{"a": 1}], {"a": 2} {"a": 3}, "n": 1}"#, r#"{"log": [{"a": 1}, {"a": 2}, {"a": 3}], "n": 1}"#),
            ("[{\"a\": 1}]\n[{\"a\": 2}]", "[{\"a\": 1}, {\"a\": 2}]"),
            (r#"{"n": [1], "log": [{"a": 1}]} {"a": 2}"#, r#"{"n": [1], "log": [{"a": 1}, {"a": 2}]}"#),
            ("{\"a\": 1},\n{\"a\": 2}\n", "[\n  {\"a\": 1},\n  {\"a\": 2}\n]\n"),
        ],
        Safety::Unsafe,
    );
}

#[test]
fn of_two_versions_the_fuller_is_kept() {
    assert_mends(&[("{\"a\": [1, 2]}\n{\"a\": [1]}\n", "{\"a\": [1, 2]}\n")], Safety::Unsafe);
}

#[test]
fn a_title_counts_what_is_kept_and_dropped() {
    let title = repair(&Document::json(r#"{"log": [{"a": 1}, {"a": 2}, {"a": 3, "b": "x"#)).unwrap().fix.title;
    assert_eq!(
        title,
        "Close the cut-off file: keep 2 whole entries of 'log' and 1 value of the next, drop 1 half-written value and lose whatever followed"
    );
}

/// One mistake of a kind that agents make, at `place`, if it can be made there.
fn damage(document: &Document, place: Place, kind: u8) -> Option<TextEdit> {
    let (span, slot) = (place.span(), place.slot());
    let comma = (slot.end > span.end).then(|| Span::new(slot.end - 1, slot.end));
    let closer = place.run().map(|_| Span::new(span.end - 1, span.end));
    Some(match kind % 11 {
        0 => TextEdit::insert(place.last_entry()?.span().end, ","),
        1 => TextEdit::replace(comma?, " "),
        2 => TextEdit::replace(comma?, ",,"),
        3 => TextEdit::insert(place.entry_span().start, "/* \"why\" */ "),
        4 => TextEdit::replace(place.key_span()?, place.key()?),
        5 => TextEdit::replace(span, format!("'{}'", place.as_str()?)),
        6 => TextEdit::replace(span, format!("“{}”", place.as_str()?)),
        7 => TextEdit::replace(span, if place.as_bool()? { "True" } else { "False" }),
        8 => TextEdit::replace(closer?, if place.is_object() { "]" } else { "}" }),
        9 => TextEdit::insert(span.end, document.slice(closer?)),
        _ => TextEdit::delete(place.as_str().map(|_| Span::new(span.end - 1, span.end))?),
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_safe_repair_gives_back_the_original(original in plain_object(), layout: u8, kind: u8) {
        let document = Document::json(&laid_out(&original, layout));
        let places = fuzzing::places(&document);
        for edit in places.iter().filter_map(|&place| damage(&document, place, kind)) {
            let broken = document.edited(&[edit]);
            let text = broken.text().to_string();
            let mended = mend(&text);
            if let Some((mended, Safety::Safe)) = &mended {
                prop_assert_eq!(&value(mended), &original, "{}", text);
            }
            // With indentation, the likeliest reading of each of these mistakes is right.
            if layout % 5 < 2 {
                prop_assert_eq!(mended.map(|(mended, _)| value(&mended)), Some(original.clone()), "{}", text);
                prop_assert_eq!(broken.faults().len(), 1, "{}", text);
            }
        }
    }

    #[test]
    fn every_repair_parses_and_needs_no_second(text in any_text(), keystrokes in keystrokes(4)) {
        let mut text = ropey::Rope::from(text);
        for keystroke in keystrokes {
            keystroke.on(&text).apply(&mut text, &mut Default::default());
            mend(&text.to_string());
        }
    }
}

proptest! {
    // Each case is cut at every byte.
    #![proptest_config(ProptestConfig { cases: 24, ..seeded() })]

    #[test]
    fn a_cut_anywhere_keeps_every_whole_entry_and_no_half(original in plain_object(), layout: u8) {
        let text = laid_out(&original, layout);
        let document = Document::json(&text);
        let places = fuzzing::places(&document);
        let leaves: Vec<_> = places.iter().filter(|place| place.count() == 0).map(|place| (document.pointer(place.span().start), place)).collect();
        for cut in (1..places[0].span().end).filter(|&cut| text.is_char_boundary(cut)) {
            let (mended, safety) = mend(&text[..cut]).unwrap();
            prop_assert_eq!(safety, Safety::Unsafe, "{}", &text[..cut]);
            let salvaged = value(&mended);
            for (pointer, place) in &leaves {
                let whole = place.span().end + usize::from(place.as_f64().is_some()) <= cut;
                prop_assert_eq!(salvaged.pointer(pointer), original.pointer(pointer).filter(|_| whole), "{}", &text[..cut]);
            }
        }
    }
}

#[test]
fn one_character_too_many_is_one_fault_and_costs_no_entry() {
    for (broken, mended) in [
        (r#"{"a":, "b", "c": 1}"#, r#"{"a": "b", "c": 1}"#),
        (r#"{"a"": "b"}"#, r#"{"a": "b"}"#),
        (r#"[{"a": 1}, x{"a": 2}]"#, r#"[{"a": 1}, {"a": 2}]"#),
    ] {
        assert_eq!(Document::json(broken).faults().len(), 1, "{broken}");
        assert_mends(&[(broken, mended)], Safety::Unsafe);
    }
}

#[test]
fn the_work_on_hostile_text_grows_in_step_with_it() {
    let units = [
        ",",
        "1 ",
        "x,",
        "'a',",
        "\"a\n",
        "\\\"\n",
        "\"C:\\",
        "\"/*",
        "/*,",
        "\"a\":1,",
        "\"a\" ",
        "[},",
        "{]",
        "]",
        "}",
        "{}",
        "...,",
        "{\"//",
        "\0,",
        "\n<<<<<<< a\n",
        "\n=======\n",
    ];
    for (unit, (before, after)) in
        units.iter().flat_map(|unit| [("[", "]"), ("{", "}"), ("{}", ""), ("x", "")].map(|ends| (unit, ends)))
    {
        let work = |times| work_of(|| repair(&Document::json(&format!("{before}{}{after}", unit.repeat(times))))).0;
        let (short, long) = (work(500), work(2_000));
        assert!(long <= short * 6, "{before}{unit:?}: {short}, then {long}");
    }
}

use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::finding::Safety;
use crate::syntax::json::cost::work_of;
use crate::syntax::strategies::{any_object, keystrokes, seeded};
use crate::text::Changes;
use crate::{edit, fuzzing};

fn read(text: &str) -> Document {
    Document::read(JSONL, text)
}

#[track_caller]
fn assert_mends(cases: &[(&str, &str)], safety: Safety) {
    for (broken, mended) in cases {
        assert_eq!(fuzzing::mend(JSONL, broken), Some((mended.to_string(), safety)), "{broken}");
        assert_eq!(read(broken).faults().len(), 1, "{broken}");
    }
}

#[test]
fn blank_lines_and_an_empty_file_are_sound() {
    for (text, value) in [("", json!([])), (" \n\n", json!([])), ("{\"a\" : 1} \r\n\r\n 2", json!([{"a": 1}, 2]))] {
        assert_eq!(read(text).sound_root().map(Place::to_json), Some(value), "{text:?}");
    }
}

#[test]
fn damage_with_one_reading_is_mended_safely() {
    assert_mends(
        &[
            ("{\"a\":1}{\"a\":1}\n", "{\"a\":1}\n{\"a\":1}\n"),
            ("{}\r\n{\"a\":1}, {\"a\":2}{}\r\n", "{}\r\n{\"a\":1}\r\n{\"a\":2}\r\n{}\r\n"),
            ("{\"a\":1},\n{}", "{\"a\":1}\n{}"),
            ("{\"a\":1,}\n{}", "{\"a\":1}\n{}"),
            ("{'a': True, 'b': 'c'}\n", "{\"a\": true, \"b\": \"c\"}\n"),
            ("{}\n{\n  \"a\": [\n    1\n  ]\n}\n{}\n", "{}\n{\"a\": [1]}\n{}\n"),
            ("{}\n\0\0\0", "{}\n"),
        ],
        Safety::Safe,
    );
}

#[test]
fn guesses_and_losses_are_unsafe() {
    assert_mends(
        &[
            ("{}\n{\"a\":1,\"b\":\"x", "{}\n"),
            ("{}\n{\"a\":1,\"b\":\"x\n", "{}\n"),
            ("{}\n{\"a\":\"x\"", "{}\n"),
            ("{\"a\":\"x\"\n{\"a\":2}\n", "{\"a\":\"x\"}\n{\"a\":2}\n"),
            ("{\"a\":1,\"b\":\"x{\"a\":2}\n", "{\"a\":2}\n"),
            ("{\"a\":\"x\n\ny\"}\n{}\n", "{\"a\":\"x\\n\\ny\"}\n{}\n"),
            ("{}\nAll done\n{}\n", "{}\n{}\n"),
            ("{\"a\":1}{\"a\":2,}\n", "{\"a\":1}\n{\"a\":2}\n"),
        ],
        Safety::Unsafe,
    );
}

#[test]
fn a_json_array_is_one_fault_and_is_not_converted() {
    let text = "[\n  {\"a\": 1},\n  {\"a\": 2}\n]\n";
    assert_eq!((read(text).faults().len(), fuzzing::mend(JSONL, text)), (1, None));
}

#[test]
fn a_broken_line_hides_no_other_and_shows_that_records_may_be_missing() {
    let document = read("{\"id\":1}\n{\"id\":\"x\n{\"id\":3}\n");
    let root = document.root().unwrap();
    assert_eq!((root.at("/2/id").and_then(Place::as_integer), root.is_whole()), (Some(3), false));
}

#[test]
fn edits_keep_one_compact_record_to_a_line() {
    let edited = |text: &str, edit: &dyn Fn(&Document, Place) -> Option<TextEdit>| {
        let document = read(text);
        document.edited(&[edit(&document, document.root().unwrap()).unwrap()]).text().to_string()
    };
    let record = [NewEntry::item(json!({"b": [1, 2]}))];
    let append = |document: &Document, root: Place| edit::append(document, root, &record);
    assert_eq!(edited("", &append), "{\"b\":[1,2]}\n");
    assert_eq!(edited("{\"a\": 1}", &append), "{\"a\": 1}\n{\"b\": [1, 2]}");
    assert_eq!(edited("{\"a\":1}\r\n", &append), "{\"a\":1}\r\n{\"b\":[1,2]}\r\n");
    let put = |document: &Document, root: Place| edit::put(document, root.nth(1)?, "b", json!({"c": 1}));
    assert_eq!(edited("{\"a\":1}\n{}\n", &put), "{\"a\":1}\n{\"b\":{\"c\":1}}\n");
    assert_eq!(edited("1\n2\n3\n", &|document, root| edit::remove(document, root, root.nth(1)?)), "1\n3\n");
}

#[test]
fn appending_to_a_long_file_reads_no_more_than_in_a_short_one() {
    let work = |records: usize| {
        let document = read(&"{\"id\":\"a\",\"tags\":[1]}\n".repeat(records));
        let (work, grown) = work_of(|| document.edited(&[TextEdit::insert(document.span().end, "{\"id\":\"b\"}\n")]));
        assert_eq!(grown.sound_root().map(Place::count), Some(records + 1));
        work
    };
    assert_eq!(work(20_000), work(20));
}

#[test]
fn the_work_on_hostile_lines_grows_in_step_with_them() {
    for unit in ["[\n", "{\"a\":[\n", "{\n", "{\"a\n", "=======\n", "|||||||\n", "{}", "{\"", "{},"] {
        let work = |times| work_of(|| read(&unit.repeat(times))).0;
        assert!(work(2_000) <= work(500) * 6, "{unit:?}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_edited_tree_equals_a_fresh_one_and_every_repair_parses(
        records in prop::collection::vec(any_object(), 0..12),
        bursts in prop::collection::vec(keystrokes(2), 1..6),
    ) {
        let mut document = read(&records.iter().map(|record| format!("{record}\n")).collect::<String>());
        prop_assert_eq!(document.sound_root().map(Place::to_json), Some(records.into()));
        for burst in bursts {
            let (mut text, mut changes) = (document.text().clone(), Changes::default());
            burst.iter().for_each(|keystroke| keystroke.on(&text).apply(&mut text, &mut changes));
            document = fuzzing::reparsed(&document, &text, &changes);
        }
        fuzzing::parse(JSONL, &document.text().to_string());
        fuzzing::mend(JSONL, &document.text().to_string());
    }
}

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::Value;

use super::read;
use crate::syntax::front_matter::FRONT_MATTER;
use crate::syntax::strategies::{any_object, seeded};
use crate::syntax::yaml::YAML;
use crate::syntax::{Document, Fragment, NewEntry, Place};
use crate::text::{Changes, Span, TextEdit};
use crate::{edit, fuzzing};

const SCALARS: &[&str] =
    &["x", "two words", "é🐢", "1.10", "null", "'it''s'", "\"a: b\"", "[]", "{}", "[a, 'b', [1]]", "{k: v, l: }"];
const TYPED: &[&str] = &[
    "",
    "",
    "",
    " ",
    "  ",
    "\n",
    "\n  ",
    "\n    ",
    "\r",
    "x",
    "é",
    ":",
    ": ",
    "-",
    "- ",
    "\n- ",
    "\n  - ",
    "k: v",
    "\nk:",
    " #",
    "#",
    "\"",
    "'",
    "[",
    "]",
    "{",
    "}",
    ",",
    "|",
    ">",
    "@",
    "`",
    "\\",
    "\t",
    "\n\t",
    "&a ",
    "*a",
    "!",
    "? ",
    "%",
    "\0",
    "\u{feff}",
    "\n---\n",
    "\n...\n",
    "\n```\n",
    "\n<<<<<<< a\n",
    "\n=======\n",
    "\n>>>>>>> b\n",
];

/// What follows an entry's colon or dash, with lines that are indented from that entry.
#[derive(Clone, Debug)]
struct Rest {
    of_member: String,
    of_item: String,
}

fn indented(lines: &str, by: usize) -> String {
    lines.replace('\n', &format!("\n{}", " ".repeat(by)))
}

fn block(entries: Vec<(Rest, &'static str)>, is_mapping: bool) -> String {
    let line = |(index, (rest, before)): (usize, (Rest, &str))| {
        let before = if index > 0 { before } else { "" };
        if is_mapping { format!("{before}k{index}:{}", rest.of_member) } else { format!("{before}-{}", rest.of_item) }
    };
    entries.into_iter().enumerate().map(line).collect::<Vec<_>>().join("\n")
}

/// YAML as people write it: comments, blank lines, each kind of scalar and indentation, and any line end.
fn any_yaml() -> impl Strategy<Value = String> {
    let same = |text: String| Rest { of_member: text.clone(), of_item: text };
    let longer = [
        " [\n  \"a\"\n]",
        "",
        " # empty",
        " |\n  a: b\n\n   # c",
        " >-\n  x\n  y",
        " a\n  b",
        " 'a\n  b'",
        " [\n  a, # first\n  b\n ]",
    ];
    let leaf = prop_oneof![
        3 => (select(SCALARS), select(&["", "", " # why"][..])).prop_map(move |(scalar, comment)| same(format!(" {scalar}{comment}"))),
        1 => select(longer.to_vec()).prop_map(move |text| same(text.into())),
    ];
    let entries = |rest| prop::collection::vec((rest, select(&["", "", "", "\n", "# above\n"][..])), 1..7);
    let rest = leaf.prop_recursive(3, 30, 6, move |inner| {
        (entries(inner), any::<bool>(), select(&[0, 2, 4][..])).prop_map(|(entries, is_mapping, step)| {
            let lines = block(entries, is_mapping);
            Rest {
                of_member: indented(&format!("\n{lines}"), if is_mapping { step.max(1) } else { step }),
                of_item: indented(&format!("{}{lines}", if step == 4 { "\n" } else { " " }), 2),
            }
        })
    });
    (entries(rest.boxed()), prop::bool::weighted(0.8), select(&["\n", "\n", "\r\n"][..]))
        .prop_map(|(entries, is_mapping, line_break)| (block(entries, is_mapping) + "\n").replace('\n', line_break))
}

fn keystrokes(most: usize) -> impl Strategy<Value = Vec<(Index, usize, &'static str)>> {
    prop::collection::vec((any::<Index>(), select(&[0, 0, 0, 1, 1, 7][..]), select(TYPED)), 1..=most)
}

fn type_into(text: &mut ropey::Rope, changes: &mut Changes, (at, length, typed): (Index, usize, &str)) {
    let start = at.index(text.len_chars() + 1);
    let span = Span::new(text.char_to_byte(start), text.char_to_byte((start + length).min(text.len_chars())));
    TextEdit::replace(span, typed).apply(text, changes);
}

fn pointer(document: &Document, place: Place) -> String {
    Document::pointer_along(&document.trail_to(place.mark())).to_string()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_written_file_reads_as_its_value(value in any_object()) {
        let text = YAML.file(&Fragment::from(&value), None).unwrap();
        prop_assert_eq!(read(&text).sound_root().map(Place::to_json), Some(value), "{}", text);
    }

    #[test]
    fn a_faulty_entry_changes_nothing_in_the_others(text in any_yaml()) {
        let sound = read(&text);
        let root = sound.sound_root().unwrap();
        let broken = read(&format!("{text}{} @\n", if root.is_object() { "z:" } else { "-" }));
        prop_assert_eq!(broken.faults().len(), 1);
        let spans = |document: &Document| fuzzing::places(document).iter().map(|place| (place.entry_span(), place.to_json())).collect::<Vec<_>>();
        let all = spans(&broken);
        prop_assert_eq!(&spans(&sound)[1..], &all[1..all.len() - 1]);
    }

    #[test]
    fn an_edited_tree_equals_a_fresh_one(text in any_yaml(), bursts in prop::collection::vec(keystrokes(2), 1..6)) {
        let mut document = read(&text);
        for burst in bursts {
            let (mut text, mut changes) = (document.text().clone(), Changes::default());
            burst.into_iter().for_each(|keystroke| type_into(&mut text, &mut changes, keystroke));
            document = fuzzing::reparsed(&document, &text, &changes);
        }
    }

    #[test]
    fn a_repair_parses_and_a_safe_one_keeps_each_value(text in any_yaml(), keystrokes in keystrokes(4), is_markdown: bool) {
        let (dialect, text) = if is_markdown { (FRONT_MATTER, format!("---\n{text}---\n\nBody: a: b\n")) } else { (YAML, text) };
        let mut text = ropey::Rope::from(text);
        for keystroke in keystrokes {
            type_into(&mut text, &mut Changes::default(), keystroke);
            fuzzing::parse(dialect, &text.to_string());
            fuzzing::mend(dialect, &text.to_string());
        }
    }

    #[test]
    fn an_operation_gives_the_intended_value_and_stays_in_its_entry(
        text in any_yaml(), other in any_yaml(), fresh in any_object(), is_copy: bool, picks: [Index; 3], operation in 0..4,
    ) {
        let (document, source) = (read(&text), if is_copy { read(&other) } else { Document::json(&fresh.to_string()) });
        let (place, new) = (*picks[0].get(&fuzzing::places(&document)), *picks[1].get(&fuzzing::places(&source)));
        let (fragment, mut expected) = (Fragment::copy_of(&source, new), document.sound_root().unwrap().to_json());
        let target = expected.pointer_mut(&pointer(&document, place)).unwrap();
        let position = picks[2].index(place.count() + 1);
        let edit = match (operation, target, place.nth(position)) {
            (1, Value::Array(items), _) => {
                items.insert(position, new.to_json());
                let after = position.checked_sub(1).and_then(|index| place.nth(index));
                edit::insert(&document, place, after, &[NewEntry::item(fragment)])
            }
            (1, Value::Object(members), _) => {
                members.insert("no".into(), new.to_json());
                let after = position.checked_sub(1).and_then(|index| place.nth(index));
                edit::insert(&document, place, after, &[NewEntry::member("no", fragment)])
            }
            (2, Value::Array(items), Some(item)) => {
                items.remove(position);
                edit::remove(&document, place, item)
            }
            (2 | 3, Value::Object(members), Some(member)) => {
                let old = members.remove(member.key().unwrap()).unwrap();
                members.extend((operation == 3).then(|| ("a: b".into(), old)));
                if operation == 3 { edit::rename(&document, member, "a: b") } else { edit::remove(&document, place, member) }
            }
            (_, target, _) => {
                *target = new.to_json();
                edit::set(&document, place, fragment)
            }
        };
        let edit = edit.unwrap();
        let after = document.edited(std::slice::from_ref(&edit));
        prop_assert_eq!(after.sound_root().map(Place::to_json), Some(expected), "{:?} became {:?}", text, after.text().to_string());
        let is_apart = |other: Span| other.end <= place.entry_span().start || place.span().end <= other.start;
        for other in fuzzing::places(&document).into_iter().map(Place::entry_span).filter(|&other| is_apart(other)) {
            prop_assert!(other.end <= edit.span.start || edit.span.end <= other.start, "{:?} in {:?}", edit, text);
        }
    }
}

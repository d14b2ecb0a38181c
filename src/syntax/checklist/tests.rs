use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use crate::edit;

const PLAN: &str = "# Plan\n\n## First\n\nWhy.\n\n- [x] T001 One\n  - a note\n  - [-] T002 Two\n- [ ] T003 Three\n\n\
                    **Checkpoint**\n\n## Second\n\n- [ ] T004 Four\n\n- [X] T005 Five\n\n      code\n\nThe end.\n";

fn read(text: &str) -> Document {
    Document::read(CHECKLIST, text)
}

fn fields(text: &str, key: &str) -> Vec<Value> {
    read(text).root().unwrap().items().map(|item| item.get(key).map_or(Value::Null, Place::to_json)).collect()
}

fn after(document: &Document, edit: Option<TextEdit>) -> String {
    document.edited(&[edit.unwrap()]).text().to_string()
}

/// `text` with the items `range` of `source` put after its item `behind`.
fn with_copies(text: &str, behind: Option<usize>, source: &str, range: std::ops::Range<usize>) -> String {
    let (document, source) = (read(text), read(source));
    let copies: Vec<_> = range.map(|at| NewEntry::copy_of(&source, source.root().unwrap().nth(at).unwrap())).collect();
    let root = document.root().unwrap();
    after(&document, edit::insert(&document, root, behind.and_then(|index| root.nth(index)), &copies))
}

#[test]
fn an_item_has_its_four_fields() {
    let items = read("- [ ] Loose\n\nStep *two*\n---\n\n1. [X] **US-4:** Résumé 日本語  \n").root().unwrap().to_json();
    let second = json!({"done": true, "id": "US-4", "text": "Résumé 日本語", "section": "Step two"});
    assert_eq!(items, json!([{"done": false, "text": "Loose", "section": ""}, second]));
}

#[test]
fn odd_boxes_are_items_and_links_are_not() {
    let text = "- [-] a\n- [~] b\n- [ ]* c\n- [ ]\\* d\n\n-[x] e\n\n+ [] f\n* [ x] g\n- [☑️] h\n> - [ ] i\n\n\
                - [x](link)\n- [1][note]\n- [WIP] no\n[ ] no\n- no [ ]\n";
    assert_eq!(fields(text, "text"), ["a", "b", "c", "d", "e", "f", "g", "h", "i"]);
    assert_eq!(fields(text, "done").iter().filter(|done| **done == true).count(), 2);
}

#[test]
fn code_and_comments_hold_no_items() {
    let text = "```\n- [ ] no\n<<<<<<< x\n```\n\n    - [ ] no\n\n<!--\n\n- [ ] no\n-->\n- [ ] a <!-- why -->\n  ~~~\n  \
                - [ ] no\n  ~~~\n\n<details>\n- [ ] b\n<!--\n- [ ] no\n-->\n</details>\n";
    assert_eq!(fields(text, "text"), ["a <!-- why -->", "b"]);
    assert!(read(text).faults().is_empty());
}

#[test]
fn ordinary_words_are_no_ids() {
    for (word, id) in [("T012", "T012"), ("1.2", "1.2"), ("3.", "3"), ("US-4:", "US-4"), ("**S3**", "S3"), ("T1", "T1")]
    {
        assert_eq!(label::any_label(word), Some(id));
    }
    for word in ["3", "S3", "3D", "2FA", "v2", "OAuth2", "T001-T005", "2026-01-05", "TXXX", "-5", ""] {
        assert_eq!(label::any_label(word), None, "{word}");
    }
}

#[test]
fn a_conflict_is_one_fault_and_its_first_side_is_read() {
    let text = "- [ ] T1 a\n<<<<<<< ours\n- [x] T2 b\n=======\n- [ ] T2 c\n>>>>>>> theirs\n- [ ] T3 d\n";
    assert_eq!(fields(text, "text"), ["a", "b", "d"]);
    assert_eq!(read(text).faults().iter().map(|fault| fault.kind).collect::<Vec<_>>(), [FaultKind::Conflict]);
    assert_eq!(read("<<<<<<< stray\n- [ ] a\n").faults().len(), 1);
    assert!(read("Title\n=======\n").faults().is_empty());
}

#[test]
fn a_value_is_set_only_if_it_reads_back() {
    let document = read("- [-] **T001** One\r\n- [ ]\r\n");
    let set = |pointer, value: Value| edit::set(&document, document.root().unwrap().at(pointer).unwrap(), value);
    assert_eq!(after(&document, set("/0/done", json!(true))), "- [x] **T001** One\r\n- [ ]\r\n");
    assert_eq!(after(&document, set("/0/id", json!("T009"))), "- [-] **T009** One\r\n- [ ]\r\n");
    assert_eq!(after(&document, set("/1/text", json!("Two"))), "- [-] **T001** One\r\n- [ ] Two\r\n");
    for (pointer, value) in [("/0/id", "two words"), ("/0/text", "a\n# b"), ("/1/text", "T002 x"), ("/0/section", "A")]
    {
        assert_eq!(set(pointer, json!(value)), None, "{pointer}");
    }
}

#[test]
fn a_removed_item_comes_back_where_it_stood() {
    for line_end in ["\n", "\r\n"] {
        let plan = with_line_ends(PLAN, line_end);
        let document = read(&plan);
        for item in document.root().unwrap().items() {
            let without = after(&document, edit::remove(&document, document.root().unwrap(), item));
            let index = item.index();
            assert_eq!(with_copies(&without, index.checked_sub(1), &plan, index..index + 1), plan);
        }
    }
}

#[test]
fn copies_go_under_their_headings_which_come_back_if_gone() {
    let emptied = with_copies("# Plan\n\n## First\n\n## Second\n", None, PLAN, 2..4);
    assert_eq!(emptied, "# Plan\n\n## First\n- [ ] T003 Three\n\n## Second\n\n- [ ] T004 Four\n");
    let summed_up = with_copies("# Plan\n\nAll done.\n", None, PLAN, 2..4);
    assert_eq!(summed_up, "# Plan\n\nAll done.\n\n## First\n\n- [ ] T003 Three\n\n## Second\n\n- [ ] T004 Four\n");
    let renamed = with_copies("## Start\n\n- [x] T001 One\n", Some(0), PLAN, 2..3);
    assert_eq!(renamed, "## Start\n\n- [x] T001 One\n- [ ] T003 Three\n");
}

#[test]
fn a_new_item_is_written_from_its_values() {
    let document = read("# Plan\n");
    let new = [NewEntry::item(json!({"id": "3", "text": "Three", "done": true}))];
    assert_eq!(after(&document, edit::append(&document, document.root().unwrap(), &new)), "# Plan\n\n- [x] 3. Three\n");
}

fn pages(lines: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(lines), 0..14).prop_map(|lines| lines.join("\n"))
}

const TIDY: &[&str] = &[
    "- [ ] T001 é",
    "- [x] 1.2 日本",
    "* [~] b\n  - note\n  - [ ] c",
    "",
    "## A",
    "## B",
    "# C",
    "\nWords.\n",
    "```\n- [ ] x\n```",
];
const WILD: &[&str] = &[
    "- [ ] T001 é",
    "    - [x] 1.2",
    "\t-[✓]",
    "- [",
    "> 1) []*",
    "",
    "## A",
    "===",
    "---",
    "```",
    "<!--",
    "a -->",
    "<div>",
    "<<<<<<< a",
    "=======",
    ">>>>>>> b",
    "\u{feff}",
    "- \u{a0}[ ]\u{3000}",
    "\0",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..Default::default() })]

    #[test]
    fn line_ends_change_nothing(text in pages(WILD)) {
        let (plain, windows) = (read(&text), read(&with_line_ends(&text, "\r\n")));
        prop_assert_eq!(plain.root().unwrap().to_json(), windows.root().unwrap().to_json());
        prop_assert_eq!(plain.faults().len(), windows.faults().len());
    }

    #[test]
    fn inserting_drops_no_text(text in pages(WILD), source in pages(WILD), behind in 0..4usize) {
        let count = read(&source).root().unwrap().count();
        prop_assume!(count > 0);
        let mut edited = with_copies(&text, Some(behind), &source, 0..count).into_bytes().into_iter();
        prop_assert!(text.bytes().all(|byte| edited.any(|other| other == byte)));
    }

    #[test]
    fn copies_are_read_back_in_order(text in pages(TIDY), source in pages(TIDY), behind in 0..4usize) {
        let (mut wanted, copies) = (fields(&text, "text"), fields(&source, "text"));
        prop_assume!(!copies.is_empty());
        let edited = with_copies(&text, Some(behind), &source, 0..copies.len());
        let at = if behind < wanted.len() { behind + 1 } else { 0 };
        wanted.splice(at..at, copies);
        prop_assert_eq!(fields(&edited, "text"), wanted, "{}", edited);
    }
}

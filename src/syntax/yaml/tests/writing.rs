use serde_json::{Value, json};

use super::read;
use crate::edit;
use crate::syntax::yaml::scalars::spell;
use crate::syntax::{Document, Fragment, NewEntry, Place};
use crate::text::TextEdit;

/// `text` after an operation on the value at `pointer`.
fn after(text: &str, pointer: &str, operation: impl Fn(&Document, Place) -> Option<TextEdit>) -> Option<String> {
    let document = read(text);
    let edit = operation(&document, document.root().unwrap().at(pointer).unwrap())?;
    Some(document.edited(&[edit]).text().to_string())
}

fn set(text: &str, pointer: &str, value: Value) -> Option<String> {
    after(text, pointer, |document, place| edit::set(document, place, &value))
}

#[test]
fn text_is_quoted_where_any_reader_would_take_it_for_something_else() {
    for text in [
        "",
        "1.0",
        "no",
        "On",
        "y",
        "null",
        "1_000",
        "12:30",
        "0b1",
        "2026-03-04",
        "a: b",
        "a #b",
        "- a",
        "@a",
        " a",
        "a\n",
        "<<",
        "a\u{2028}",
    ] {
        assert!(spell(text, false).starts_with('"'), "{text}");
    }
    for text in ["open", "task-1", "1-2-login", "src/a.rs", "a, b", "C#", "-x", "日本語", "https://a.b/c"] {
        assert_eq!(spell(text, false), text);
    }
    assert_eq!(spell("a, b", true), "\"a, b\"");
}

#[test]
fn setting_keeps_comments_quotes_and_anchors() {
    for (text, value, expected) in [
        ("a: Open  # why\n", json!("open"), "a: open  # why\n"),
        ("a: 'x'\n", json!("it's"), "a: 'it''s'\n"),
        ("a: &n x\n", json!("z"), "a: &n z\n"),
        ("a: # why\nb: 1\n", json!(2), "a: 2 # why\nb: 1\n"),
        ("a: x # why\r\nb:\r\n- 1\r\n", json!(["x"]), "a: # why\r\n- x\r\nb:\r\n- 1\r\n"),
        ("a: # why\n  - x\nb: 1\n", json!([]), "a: [] # why\nb: 1\n"),
        ("a: [x]\n", json!(["y", "no"]), "a: [\"y\", \"no\"]\n"),
        ("a: |\n  x\n\nb: 1\n", json!("z"), "a: z\n\nb: 1\n"),
    ] {
        assert_eq!(set(text, "/a", value).as_deref(), Some(expected));
    }
}

#[test]
fn nothing_is_written_that_would_change_more_than_was_asked() {
    let text = "a: &n\n  x: 1\nb: *n\nc: !!str 5\n";
    assert_eq!([set(text, "/b/x", json!(2)), set(text, "/a", json!(2)), set(text, "/c", json!(2))], [None, None, None]);
    assert_eq!(after(text, "", |document, root| edit::remove(document, root, root.get("a")?)), None);
    assert_eq!(after(text, "/b", |document, alias| edit::put(document, alias, "y", json!(2))), None);
}

#[test]
fn new_entries_follow_the_layout_of_the_file() {
    for (text, pointer, expected) in [
        ("a:\n    b: 1 # why", "/a", "a:\n    b: 1 # why\n    new:\n        - k: 1"),
        ("- b: 1\n    # about b\n# next\n- c\n", "/0", "- b: 1\n    # about b\n  new:\n    - k: 1\n# next\n- c\n"),
        ("a: {} # why\n", "/a", "a: # why\n  new:\n    - k: 1\n"),
        ("a: {b: 1}\n", "/a", "a: {b: 1, new: [{k: 1}]}\n"),
    ] {
        let added = after(text, pointer, |document, place| edit::put(document, place, "new", json!([{"k": 1}])));
        assert_eq!(added.as_deref(), Some(expected));
    }
}

#[test]
fn a_copy_comes_back_with_its_comments_in_the_new_indentation() {
    let source = read("jobs:\n- id: a\n# Urgent.\n- id: 'b' # why\n  note: |\n    x\n\n      y\n  # last\n");
    let copy = [NewEntry::copy_of(&source, source.root().unwrap().at("/jobs/1").unwrap())];
    let expected = "jobs:\r\n  - id: a\r\n  # Urgent.\r\n  - id: 'b' # why\r\n    note: |\r\n      x\r\n\r\n        y\r\n    # last\r\n";
    for text in ["jobs:\r\n  - id: a\r\n", "jobs:\r\n  - id: a\r\n  # Urgent.\r\n"] {
        assert_eq!(
            after(text, "/jobs", |document, jobs| edit::append(document, jobs, &copy)).as_deref(),
            Some(expected)
        );
    }
    let source = read("a: &n 1\nb:\n  c: *n\n");
    let copy = Fragment::copy_of(&source, source.root().unwrap().get("b").unwrap());
    assert_eq!(
        after("z: 0\n", "", |document, root| edit::put(document, root, "b", copy.clone())).unwrap(),
        "z: 0\nb:\n  c: 1\n"
    );
}

#[test]
fn a_removal_takes_its_own_lines() {
    for (text, pointer, index, expected) in [
        ("a: 1\n# stays\nb: 2 # goes\nc: 3\n", "", 1, "a: 1\n# stays\nc: 3\n"),
        ("a: 1\nb: 2", "", 1, "a: 1"),
        ("- a: 1\n  b: 2\n", "/0", 0, "- b: 2\n"),
        ("a:\n  - x\nb: 1\n", "/a", 0, "a: []\nb: 1\n"),
        ("a: [x, y]\n", "/a", 0, "a: [y]\n"),
        ("a: [\n  x, # stays\n  y,\n]\n", "/a", 1, "a: [\n  x, # stays\n]\n"),
    ] {
        let left = after(text, pointer, |document, container| edit::remove(document, container, container.nth(index)?));
        assert_eq!(left.as_deref(), Some(expected));
    }
}

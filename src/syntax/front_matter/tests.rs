use serde_json::json;

use super::{FRONT_MATTER, FrontMatter};
use crate::edit;
use crate::syntax::{Document, FaultKind, Fragment, Place};

const BODY: &str = "\n# Notes\n\nstate: not YAML: at all\n\n---\n\nMore.\n";

fn read(text: &str) -> Document {
    Document::read(FRONT_MATTER, text)
}

#[test]
fn only_the_lines_between_the_dashes_are_read() {
    for (text, value) in [
        (format!("---\nid: a\n---\n{BODY}"), json!({"id": "a"})),
        ("--- \r\nid: é\r\n\r\n# Later\r\n\r\nb: 1\r\n\r\n---".into(), json!({"id": "é", "b": 1})),
        ("---\n# Nothing yet.\n---\n".into(), json!({})),
        ("---\nA rule, and then prose.\n".into(), json!({})),
        (BODY.into(), json!({})),
        (String::new(), json!({})),
    ] {
        assert_eq!(read(&text).sound_root().map(Place::to_json), Some(value), "{text}");
    }
}

#[test]
fn misplaced_and_missing_dashes_are_mended() {
    for (text, expected, is_certain) in [
        ("\n \n---\nid: a\n---\n".into(), "---\nid: a\n---\n".into(), true),
        ("---\r\nid: a".into(), "---\r\nid: a\r\n---".into(), false),
        ("---\nid: a\nb:\n- 1\n\n- A point.\n".into(), "---\nid: a\nb:\n- 1\n---\n\n- A point.\n".into(), false),
        // The rule in the body does not close it.
        (format!("---\nid: a\n{BODY}"), format!("---\nid: a\n---\n{BODY}"), false),
    ] {
        let document = read(&text);
        let [fault] = document.faults() else { panic!("{text:?} has {:?}", document.faults()) };
        assert_eq!((document.edited(&fault.edits).text().to_string(), fault.certain), (expected, is_certain));
        assert_eq!(document.root().unwrap().text("id"), Some("a"));
    }
    assert_eq!(read("<<<<<<< a\n---\nid: a\n---\n=======\n>>>>>>> b\n").faults()[0].kind, FaultKind::Conflict);
}

#[test]
fn a_variant_ends_where_its_workflow_says() {
    static LOOSE: FrontMatter = FrontMatter {
        name: "loose",
        may_run_to_end: true,
        closes_at_any_dashes: true,
        starts_with_key: true,
        ..FrontMatter::STANDARD
    };
    for (text, count) in [("---\nid: a\n", 1), ("---\nid: a\n-----\nb: c: d\n", 1), ("---\n- a\n---\n", 0)] {
        assert_eq!(Document::read(&LOOSE, text).sound_root().map(Place::count), Some(count), "{text}");
    }
}

#[test]
fn writing_leaves_the_body_as_it_is() {
    for head in ["", "---\n---\n", "---\nid: b\n---\n"] {
        let document = read(&format!("{head}{BODY}"));
        let expected = format!("---\nid: a\n---\n{BODY}");
        let edit = edit::put(&document, document.root().unwrap(), "id", json!("a")).unwrap();
        assert_eq!(document.edited(&[edit]).text().to_string(), expected);
        assert_eq!(FRONT_MATTER.file(&Fragment::from(json!({"id": "a"})), Some(&document)), Some(expected));
    }
}

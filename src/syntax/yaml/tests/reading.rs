use serde_json::{Value, json};

use super::{fault_lines, read};
use crate::syntax::yaml::Yaml;
use crate::syntax::{Document, FaultKind, Place};
use crate::text::{Span, TextEdit};

fn value(text: &str) -> Option<Value> {
    read(text).sound_root().map(Place::to_json)
}

#[test]
fn scalars_follow_the_core_schema() {
    let text =
        "[no, on, 2026-03-04, 1_000, 0x1F, 0o17, +1, 007, 1., .5e1, ~, Null, TRUE, '1', !!str 2, ! 3, !!int '4', inf]";
    let expected =
        json!(["no", "on", "2026-03-04", "1_000", 31, 15, 1, 7, 1.0, 5.0, null, null, true, "1", "2", "3", 4, "inf"]);
    assert_eq!(value(text), Some(expected));
    let ids = read("[1.10, -.inf]");
    assert_eq!(ids.root().unwrap().nth(0).unwrap().as_id(), Some("1.10"));
    assert_eq!(ids.root().unwrap().nth(1).unwrap().as_f64(), Some(f64::NEG_INFINITY));
}

#[test]
fn the_rarer_forms_are_read() {
    assert_eq!(value("? [a]\n: b\n? c\n"), Some(json!({"[a]": "b", "c": null})));
    assert_eq!(value("a: [\n  x: 1,\n  {y},\n]\n"), Some(json!({"a": [{"x": 1}, {"y": null}]})));
    assert_eq!(value("%YAML 1.2\n---\na: >-\n  x\n  y\n...\n"), Some(json!({"a": "x y"})));
    assert_eq!(value("a: \"\\ud83d\\udc22\"\nb: 1\n"), Some(json!({"a": "🐢", "b": 1})));
    assert_eq!(value("a:\n  b: [\n  ]\n  c: [\n    \"x\",\n  ]\n"), Some(json!({"a": {"b": [], "c": ["x"]}})));
    assert_eq!(value("# Nothing yet.\n"), Some(Value::Null));
    assert_eq!(read(" \n").faults()[0].kind, FaultKind::Blank);
}

#[test]
fn each_mark_leads_back_to_its_value() {
    let text =
        "é: 'ü' # ö\r\nlist:\r\n- id: &n 1\r\n  none:\r\n-\r\n- - [*n, {bare}]\r\ntext: |\r\n  🐢\r\n\r\n# end\r\n";
    let document = read(text);
    for (pointer, marked) in [
        ("", ""),
        ("/é", "'ü'"),
        ("/list", ":"),
        ("/list/0", "-"),
        ("/list/0/id", "1"),
        ("/list/0/none", ":"),
        ("/list/1", "-"),
        ("/list/2/0", "["),
        ("/list/2/0/0", "*n"),
        ("/list/2/0/1/bare", ""),
        ("/text", "|\r\n  🐢"),
    ] {
        let mark = document.sound_root().unwrap().at(pointer).unwrap().mark();
        assert_eq!(document.slice(mark), marked, "{pointer}");
        assert_eq!(Document::pointer_along(&document.trail_to(mark)).as_str(), pointer);
    }
}

#[test]
fn what_lies_below_an_alias_is_reported_at_the_alias() {
    let document = read("a: &base {x: [1], y: 2}\nb: *base\n");
    let root = document.sound_root().unwrap();
    assert_eq!(root.get("b").unwrap().to_json(), json!({"x": [1], "y": 2}));
    let mark = root.at("/b/x/0").unwrap().mark();
    assert_eq!((&*document.slice(mark), &*document.pointer(mark.start)), ("base", "/b"));
}

#[test]
fn endless_expansion_and_depth_are_refused() {
    let level = |n: usize| format!("l{n}: &l{n} [{}]\n", vec![format!("*l{}", n - 1); 9].join(", "));
    let bomb = format!("l0: &l0 [x]\n{}", (1..30).map(level).collect::<String>());
    let kinds = |text: &str| read(text).faults().iter().map(|fault| fault.kind).collect::<Vec<_>>();
    assert_eq!(kinds(&bomb), [FaultKind::PastLimit]);
    assert_eq!(kinds(&format!("title: a: b\n{bomb}")), [FaultKind::PastLimit]);
    assert_eq!(kinds("&self [*self]"), [FaultKind::PastLimit]);
    assert_eq!(kinds(&"- ".repeat(256)), []);
    for deep in ["- ".repeat(257), "[".repeat(100_000), format!("a: b: c\nd:\n{}@", "- ".repeat(300))] {
        assert_eq!(kinds(&deep), [FaultKind::TooDeep]);
    }
}

#[test]
fn a_variant_forgives_and_refuses_what_its_workflow_does() {
    static TEXT: Yaml = Yaml {
        name: "text",
        scalars_are_text: true,
        top_level_colons: true,
        refuses_anchors: true,
        text_keys: &["owner"],
        first_fault_only: true,
        ..Yaml::STANDARD
    };
    let document = Document::read(&TEXT, "plan: 01\ntitle: Fix: it\nowner: [@a, @b]\nnone:\n");
    let expected = json!({"plan": "01", "title": "Fix: it", "owner": ["@a", "@b"], "none": null});
    assert_eq!(document.sound_root().map(Place::to_json), Some(expected));
    assert_eq!(fault_lines(&Document::read(&TEXT, "a: 1\nb: &x 2\nc: *x\n")), [2]);
    let nested = Document::read(&TEXT, "a:\n  b: c: d\ne: @f\n");
    assert_eq!((fault_lines(&nested), nested.faults()[0].edits.len()), (vec![2], 2));
}

#[test]
fn an_edit_shares_the_entries_that_it_does_not_touch() {
    let text = format!("---\njobs:\n{}", "  - id: a\n    state: open\n".repeat(200));
    let at = text.len() / 2 + text[text.len() / 2..].find("open").unwrap();
    let mut document = read(&text);
    // The second edit breaks the text, and the third mends it.
    for typed in ["done", "a: b", "open"] {
        let edited = document.edited(&[TextEdit::replace(Span::new(at, at + 4), typed)]);
        let items = |document: &Document| -> Vec<usize> {
            let jobs = document.root().unwrap().get("jobs").unwrap();
            jobs.items().map(|item| std::ptr::from_ref(item.run().unwrap().1).addr()).collect()
        };
        assert_eq!(items(&document).iter().zip(items(&edited)).filter(|(old, new)| *old != new).count(), 1);
        document = edited;
    }
}

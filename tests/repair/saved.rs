//! One file of each workflow, saved as people save files. A [`Project`]'s folder has a space and an accent.

use serde_json::Value;

use crate::common::{DECISIONS, PLAN, Project, TASK, fixture_with};
use crate::sample::{Layout, Sample};

const SCRIPTS: &str = "Größe 日本語 العربية 🐢\u{2028}e\u{301}";

/// Each with text in other scripts.
fn documents() -> [(&'static str, Value); 4] {
    let files = [
        (TASK, "task-implement", "/objective"),
        (DECISIONS, "agentful-decisions", "/decisions/0/question"),
        (PLAN, "framework-state", "/projectName"),
        ("SESSION_STATE.json", "canon-state", "/active_l0_sources/0/notes"),
    ];
    files.map(|(name, fixture, pointer)| (name, fixture_with(fixture, &[(pointer, SCRIPTS.into())])))
}

fn texts(value: &Value) -> Vec<String> {
    let pretty = Sample::new(value, Layout::Pretty).text;
    let escaped = pretty.encode_utf16().map(|unit| match u8::try_from(unit) {
        Ok(ascii @ ..0x80) => char::from(ascii).to_string(),
        _ => format!("\\u{unit:04X}"),
    });
    let others = [escaped.collect(), pretty.replace('\n', "\r"), pretty.trim_end().into(), format!("\n\n{pretty} \n")];
    Layout::ALL.iter().map(|&layout| Sample::new(value, layout).text).chain(others).collect()
}

fn marked(text: &str) -> [Vec<u8>; 3] {
    let text = format!("\u{feff}{text}");
    let utf_16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    [text.clone().into(), utf_16(u16::to_le_bytes), utf_16(u16::to_be_bytes)]
}

fn findings(project: &Project, name: &str) -> Vec<[Value; 3]> {
    project
        .findings(&[name])
        .iter()
        .map(|finding| ["code", "pointer", "message"].map(|key| finding[key].clone()))
        .collect()
}

fn with_trailing_comma(text: &str) -> String {
    let (body, end) = text.split_at(text[..text.rfind('}').unwrap()].trim_end().len());
    format!("{body},{end}")
}

#[test]
fn every_layout_has_the_same_findings_and_survives_a_repair_byte_for_byte() {
    for (name, value) in documents() {
        let project = Project::new();
        let plain = findings(project.write_json(name, &value), name);
        for text in texts(&value) {
            assert_eq!(findings(project.write(name, &text), name), plain, "{text}");
            let run = project.write(name, with_trailing_comma(&text)).run(&["fix", name]);
            assert_eq!((run.status, project.read(name)), (0, text), "{run:?}");
        }
    }
}

#[test]
fn a_byte_order_mark_hides_nothing_and_is_removed_after_a_backup() {
    for (name, value) in documents() {
        let text = Sample::new(&value, Layout::Crlf).text;
        for bytes in marked(&with_trailing_comma(&text)) {
            let project = Project::new();
            let plain = findings(project.write(name, with_trailing_comma(&text)), name);
            let mut found = findings(project.write(name, &bytes), name);
            let marks = found.extract_if(.., |[code, ..]| code == "byte-order-mark").count();
            // Canon's own reader takes UTF-8 with a mark.
            let is_harmless = name == "SESSION_STATE.json" && bytes[0] == 0xef;
            assert_eq!((found, marks), (plain, usize::from(!is_harmless)), "{name}");

            assert_eq!(project.run(&["fix", name]).status, 0);
            assert_eq!((project.read(name), project.backups(name)), (text.clone(), vec![bytes]));
        }
    }
}

#[test]
fn another_encoding_is_refused_by_name_and_left_alone() {
    for (name, value) in documents() {
        let text = Sample::new(&value, Layout::Pretty).text;
        let latin_1: Vec<u8> = text.chars().map(|character| u8::try_from(character).unwrap_or(b'?')).collect();
        let unmarked_utf_16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [latin_1, unmarked_utf_16] {
            let project = Project::new();
            let run = project.write(name, &bytes).run(&["fix", "--unsafe", name]);
            assert!(run.status == 1 && run.stdout.contains("Save it as UTF-8"), "{name}: {run:?}");
            assert_eq!(project.files_like(name), [bytes]);
        }
    }
}

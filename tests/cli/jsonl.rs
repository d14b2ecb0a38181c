//! JSON Lines files, from outside.

use crate::common::Project;

const QUEUE: &str = "queue.jsonl";
const RECORDS: &str =
    "{\"id\":\"a\",\"state\":\"open\"}\n{\"id\":\"b\",\"state\":\"open\"}\n{\"id\":\"c\",\"state\":\"done\"}\n";

fn project() -> Project {
    let project = Project::new();
    let format = "[[format]]\nkind = \"queue\"\nfiles = [\"queue.jsonl\"]\nschema = \"queue.schema.json\"\n\n\
        [[format.entries]]\nnoun = \"job\"\nat = \"$[*]\"\nid = \"id\"\n";
    let schema =
        r#"{"type": "array", "items": {"type": "object", "properties": {"state": {"enum": ["open", "done"]}}}}"#;
    project.write("stateward.toml", format).write("queue.schema.json", schema);
    project
}

fn codes_and_lines(project: &Project) -> Vec<String> {
    project
        .findings(&[])
        .iter()
        .map(|finding| format!("{} {}", finding["code"].as_str().unwrap(), finding["line"]))
        .collect()
}

#[test]
fn a_broken_line_hides_no_finding_however_the_file_is_saved() {
    let text = format!("7\n{{\"id\":\"x\"\n\n{RECORDS}{{\"id\":\"c\",\"state\":\"später\"}}");
    for saved in [text.clone(), text.replace('\n', "\r\n")] {
        let project = project();
        project.write(QUEUE, saved);
        assert_eq!(codes_and_lines(&project), ["wrong-type 1", "syntax 2", "duplicate-id 7", "invalid-value 7"]);
    }
}

#[test]
fn an_empty_file_is_sound_until_it_has_lost_records() {
    let project = project();
    assert!(project.write(QUEUE, "").codes().is_empty());
    project.write(QUEUE, RECORDS).commit();
    assert_eq!(project.write(QUEUE, "").codes(), ["entries-lost"]);
    project.run(&["fix", "--unsafe"]);
    assert_eq!(project.read(QUEUE), RECORDS);
}

#[test]
fn a_cut_off_record_comes_back_from_the_commit_and_newer_changes_stay() {
    let project = project();
    project.write(QUEUE, RECORDS).commit();
    let newer = RECORDS.replacen("open", "done", 1);
    project.write(QUEUE, &newer[..newer.find("open").unwrap()]).run(&["fix", "--unsafe"]);
    assert_eq!(project.read(QUEUE), newer);
}

#[test]
fn what_tools_leave_is_removed_and_the_file_stays_json_lines() {
    let numbered: String = RECORDS.lines().zip(1..).map(|(line, number)| format!("{number:6}\t{line}\n")).collect();
    for damaged in
        [numbered, RECORDS.replace('\n', "\\n"), RECORDS.replace("}\n{", "},\n{"), format!("```jsonl\n{RECORDS}```\n")]
    {
        let project = project();
        assert_eq!(project.write(QUEUE, &damaged).run(&["fix"]).status, 0, "{damaged}");
        assert_eq!(project.read(QUEUE), RECORDS);
    }
}

//! A project's own formats: the keys of a manifest, and each rule that it can declare.

use serde_json::{Value, json};

use crate::common::Project;
use crate::support::{NONE, each, text};

const FILE: &str = "state/plan.json";

/// A format that takes any object, with `more` added to its table.
fn project_with(more: &str) -> Project {
    let project = Project::with("schema.json", &json!({"type": "object"}));
    let format = "[[format]]\nkind = 'plan'\nfiles = ['state/plan.json']\nschema = 'schema.json'";
    project.write("stateward.toml", format!("{format}\n{more}"));
    project
}

fn verdicts(rule: &str, content: Value) -> Vec<String> {
    project_with(&format!("rules.{rule}")).write_json(FILE, &content).verdicts()
}

fn verdicts_after(rule: &str, committed: Value, content: Value) -> Vec<String> {
    let project = project_with(&format!("rules.{rule}"));
    project.write_json(FILE, &committed).commit();
    project.write_json(FILE, &content).verdicts()
}

#[test]
fn unique_holds_within_each_scope() {
    let rule = "unique = [{ within = '$.*', values = '$[*].id', code = 'same-step', severity = 'error' }]";
    assert_eq!(verdicts(rule, json!({"a": [{"id": 1}], "b": [{"id": 1}]})), NONE);
    assert_eq!(verdicts(rule, json!({"a": [{"id": 1}, {"id": "1"}]})), ["error same-step /a/1/id"]);
}

#[test]
fn a_filter_narrows_a_rule() {
    let rule = "unique = [{ values = '$.jobs[?@.running == true].owner' }]";
    let jobs = |running: bool| json!({"jobs": [{"owner": "a", "running": true}, {"owner": "a", "running": running}]});
    assert_eq!(verdicts(rule, jobs(false)), NONE);
    assert_eq!(verdicts(rule, jobs(true)), ["warning duplicate-id /jobs/1/owner"]);
}

#[test]
fn references_may_wait_for_their_first_target() {
    let rule = "references = [{ from = '$.owner', to = '$.people[*]', unless_empty = true }]";
    assert_eq!(verdicts(rule, json!({"owner": "ann", "people": []})), NONE);
    assert_eq!(verdicts(rule, json!({"owner": null, "people": ["bo"]})), NONE);
    assert_eq!(verdicts(rule, json!({"owner": "ann", "people": ["bo"]})), ["warning unknown-reference /owner"]);
}

#[test]
fn references_lead_into_another_file() {
    let project = project_with(
        "rules.references = [{ from = '$.owner', to = '$[*].name', file = '../team.json', noun = 'person' }]",
    );
    project.write_json(FILE, &json!({"owner": "ann"}));
    assert_eq!(project.write_json("team.json", &json!([{"name": "ann"}])).codes(), NONE);
    let finding = project.write_json("team.json", &json!([{"name": "bo"}])).only_finding();
    assert_eq!(finding["message"], "There is no person 'ann' in ../team.json");
    assert_eq!(finding["related"][0]["path"], "team.json");
    assert_eq!(project.write("team.json", r#"[{"name": "bo"}, {"na"#).codes(), NONE);
    assert_eq!(project.remove("team.json").codes(), NONE);
}

#[test]
fn acyclic_names_the_circle() {
    let project = project_with("rules.acyclic = [{ entries = '$.jobs[*]', id = '$.id', depends_on = '$.after' }]");
    let jobs = |last: &str| json!({"jobs": [{"id": "a", "after": "b"}, {"id": "b", "after": last}, {"id": "c"}]});
    assert_eq!(project.write_json(FILE, &jobs("c")).codes(), NONE);
    assert!(text(&project.write_json(FILE, &jobs("a")).only_finding()["message"]).ends_with("'a' → 'b' → 'a'"));
}

#[test]
fn ordered_compares_numbers_and_instants() {
    let rule = "ordered = [{ values = '$.log[*]' }]";
    assert_eq!(verdicts(rule, json!({"log": [1, 1, 10]})), NONE);
    assert_eq!(verdicts(rule, json!({"log": [10, 9]})), ["warning sequence-order /log/1"]);
    let times = json!({"log": ["2026-03-04T08:00:00Z", "2026-03-04T08:30:00+01:00"]});
    assert_eq!(verdicts(rule, times), ["warning time-order /log/1"]);
    let strict = "ordered = [{ values = '$.log[*]', strict = true }]";
    assert_eq!(verdicts(strict, json!({"log": [1, 1]})), ["warning sequence-order /log/1"]);
}

#[test]
fn equal_leaves_the_choice_to_a_person() {
    let project = project_with("rules.equal = [{ values = ['$.version', '$.tag'], severity = 'error' }]");
    assert_eq!(project.write_json(FILE, &json!({"version": "2", "tag": "2"})).codes(), NONE);
    let finding = project.write_json(FILE, &json!({"version": "2", "tag": "1"})).only_finding();
    assert_eq!(finding["code"], "value-mismatch");
    assert_eq!(each(&finding["fixes"], "title"), [r#"Set 'tag' to "2""#, r#"Set 'version' to "1""#]);
    project.cli("fix --unsafe").exits(1);
}

#[test]
fn rising_compares_with_the_previous_version() {
    let rule = "rising = [{ value = '$.round' }]";
    assert_eq!(verdicts_after(rule, json!({"round": 4}), json!({"round": 4})), NONE);
    assert_eq!(verdicts_after(rule, json!({"round": 4}), json!({"round": 3})), ["warning sequence-order /round"]);
}

#[test]
fn kept_follows_entries_between_lists_until_the_marker_changes() {
    let rule = "kept = [{ entries = ['$.open[*]', '$.done[*]'], id = ['id'], while_same = '$.sprint' }]";
    let after = |content| verdicts_after(rule, json!({"sprint": 1, "open": [{"id": "a"}], "done": []}), content);
    assert_eq!(after(json!({"sprint": 1, "open": [], "done": [{"id": "a", "by": "bo"}]})), NONE);
    assert_eq!(after(json!({"sprint": 1, "open": [], "done": []})), ["warning entries-lost /open"]);
    assert_eq!(after(json!({"sprint": 2, "open": [], "done": []})), NONE);
}

#[test]
fn a_code_of_the_projects_own_can_be_configured() {
    let rule = "unique = [{ values = '$.*', code = 'same-port' }]\n[severity]\nsame-port = 'info'";
    assert_eq!(verdicts(rule, json!({"a": 1, "b": 1})), ["info same-port /b"]);
}

#[test]
fn defaults_take_the_time_and_the_projects_name() {
    let project = project_with("defaults = { at = '{now}', name = '{project}', since = 2026-03-04, list = [1.5] }");
    let before = jiff::Timestamp::now().as_second();
    project.cli("init plan").exits(0);
    let file = project.read_json(FILE);
    assert!(text(&file["at"]).parse::<jiff::Timestamp>().unwrap().as_second() >= before);
    assert_eq!(file, json!({"at": file["at"], "name": "café app", "since": "2026-03-04", "list": [1.5]}));
}

#[test]
fn a_required_file_is_missed_only_while_its_folder_exists() {
    let project = project_with("required = true");
    assert_eq!(project.write("other/state/notes.txt", "").codes(), NONE);
    assert_eq!(project.write("state/notes.txt", "").codes(), ["missing-file"]);
}

#[test]
fn a_file_is_reset_only_if_its_format_allows_it() {
    let project = project_with("defaults = { jobs = [] }");
    project.write(FILE, "Bad gateway").cli("fix --unsafe").exits(1);
    let project = project_with("defaults = { jobs = [] }\nreset = true");
    project.write(FILE, "Bad gateway").cli("fix --unsafe").exits(0);
    assert_eq!((project.read_json(FILE), project.backups(FILE)), (json!({"jobs": []}), vec!["Bad gateway".into()]));
}

#[test]
fn a_shared_name_is_ours_by_its_text_and_not_where_excluded() {
    let project =
        project_with("exclude = ['old/**']\nshared_name = { files = ['**/todo.json'], mentions = ['sprint'] }");
    project.write("a/todo.json", r#"["sprint"]"#).write("b/todo.json", "[]").write("old/todo.json", r#"["sprint"]"#);
    assert_eq!(project.only_finding()["path"], "a/todo.json");
}

#[test]
fn the_kind_works_with_as_and_schema() {
    let project = project_with("");
    project.run_with_input(&["check", "--as", "plan", "-"], "[]").exits(1).says("wrong-type");
    assert_eq!(project.cli("schema plan").json(), json!({"type": "object"}));
}

#[test]
fn an_id_field_is_unmatched_only_if_no_entry_has_it() {
    let project = Project::new();
    let format = "kind = 'log'\nfiles = ['log.jsonl']\nentries = [{ noun = 'job', at = '$[*]', id = 'id' }]\n";
    project.write("stateward.toml", format!("[[format]]\n{format}"));
    for (first, second, is_unmatched) in [("name", "name", true), ("id", "name", false), ("name", "id", false)] {
        project.write("log.jsonl", format!("{{\"{first}\": \"a\"}}\n{{\"{second}\": \"b\"}}\n"));
        assert_eq!(project.codes().iter().any(|code| code == "unmatched-query"), is_unmatched, "{first}, {second}");
    }
}

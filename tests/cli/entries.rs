//! A project's own `[[format.entries]]`: what follows from declaring them, in one file and across many.

use serde_json::{Value, json};

use crate::common::Project;
use crate::support::{NONE, each, remove, text};

const PLAN: &str = "plan.json";

const JOBS: &str = r#"[[format]]
kind = "plan"
files = ["plan.json"]

[[format.entries]]
noun = "job"
at = "$.jobs[*]"
id = "id"
depends_on = "after"

[[format.entries]]
noun = "step"
within = "job"
at = "$.steps[*]"
id = "name"
"#;

const CARDS: &str = r#"[[format]]
kind = "card"
files = ["cards/**/*.json"]
entries = [{ noun = "card", at = "$", id = "id", depends_on = "after" }]
"#;

fn plan() -> Value {
    json!({"jobs": [
        {"id": "schema", "state": "done", "steps": [{"name": "draft"}, {"name": "review"}]},
        {"id": "import", "state": "open", "after": ["schema"], "steps": [{"name": "draft"}]},
    ]})
}

fn planned(settings: &str, plan: &Value) -> Project {
    let project = Project::with(PLAN, plan);
    project.write("stateward.toml", settings).commit();
    project
}

fn cards() -> Project {
    let project = Project::with("cards/a.json", &json!({"id": "a", "title": "Draw the map"}));
    project.write_json("cards/later/b.json", &json!({"id": "b", "title": "Print it", "after": ["a"]}));
    project.write("stateward.toml", CARDS).commit();
    project
}

#[test]
fn ids_are_scoped_to_their_parent() {
    let project = planned(JOBS, &plan());
    assert_eq!(project.codes(), NONE);
    project.edit(PLAN, |plan| plan["jobs"][1]["steps"] = json!([{"name": "draft"}, {"name": "draft"}]));
    assert_eq!(project.verdicts(), ["warning duplicate-id /jobs/1/steps/1/name"]);
}

#[test]
fn each_rule_has_its_own_severity_or_is_off() {
    let settings =
        JOBS.replace("depends_on", "severity = { unknown-reference = \"error\", entries-lost = \"off\" }\ndepends_on");
    let project = planned(&settings, &json!({"jobs": [{"id": "schema"}, {"id": "import", "after": "schema"}]}));
    assert_eq!(
        project.edit(PLAN, |plan| remove(plan, "/jobs/0")).verdicts(),
        ["error unknown-reference /jobs/0/after"]
    );
}

#[test]
fn a_dependency_on_no_entry_is_a_choice_between_the_near_id_and_none() {
    let project = planned(JOBS, &plan());
    let finding = project.edit(PLAN, |plan| plan["jobs"][1]["after"][0] = "shcema".into()).only_finding();
    assert_eq!(each(&finding["fixes"], "title"), ["Change to \"schema\"", "Remove 'shcema' from the list"]);
    let before = project.read(PLAN);
    project.cli("fix --unsafe").exits(0);
    assert_eq!(project.read(PLAN), before);
}

#[test]
fn a_renamed_id_is_no_loss_even_without_a_title() {
    let project = planned(JOBS, &plan());
    project.write(PLAN, project.read(PLAN).replace("schema", "tables"));
    assert_eq!(project.codes(), NONE);
}

#[test]
fn a_required_field_needs_no_schema() {
    let project = planned(&JOBS.replace("depends_on", "required = [\"state\"]\ndepends_on"), &plan());
    assert_eq!(
        project.edit(PLAN, |plan| remove(plan, "/jobs/1/state")).verdicts(),
        ["warning missing-field /jobs/1/state"]
    );
}

#[test]
fn a_query_that_matches_nothing_is_reported_once() {
    for (right, wrong, pointer) in [
        ("$.jobs[*]", "$.job[*]", "/jobs"),
        ("$.jobs[*]", "$.tasks[*]", "/jobs"),
        ("$.steps[*]", "$.step[*]", "/jobs/0/steps"),
        ("\"after\"", "\"afer\"", "/jobs/1/after"),
        ("id = \"name\"", "id = \"key\"", "/jobs/0/steps/0"),
    ] {
        let verdicts = planned(&JOBS.replace(right, wrong), &plan()).verdicts();
        assert_eq!(verdicts, [format!("warning unmatched-query {pointer}")], "{wrong}");
    }
}

#[test]
fn a_query_with_nothing_to_match_yet_is_fine() {
    for plan in [json!({}), json!({"jobs": []}), json!({"owner": "us", "labels": ["a"]}), json!({"jobs": [{"id": 1}]})]
    {
        assert_eq!(planned(JOBS, &plan).codes(), NONE, "{plan}");
    }
}

#[test]
fn files_that_are_entries_share_their_ids() {
    let project = cards();
    assert_eq!(project.codes(), NONE);
    let finding = project.write_json("cards/c.json", &json!({"id": "a"})).only_finding();
    assert_eq!(
        [&finding["code"], &finding["path"], &finding["related"][0]["path"]],
        ["duplicate-id", "cards/c.json", "cards/a.json"]
    );
    assert_eq!(project.write_json("cards/c.json", &json!({"id": "c", "after": ["d"]})).codes(), ["unknown-reference"]);
    assert_eq!(project.write("cards/d.json", "{\"i").codes(), ["syntax"]);
    assert_eq!(project.write_json("cards/d.json", &json!({"id": "d", "after": ["c"]})).codes(), ["dependency-cycle"]);
}

#[test]
fn a_file_that_is_renamed_is_not_lost_and_one_that_is_deleted_is() {
    let project = cards();
    let card = project.read("cards/later/b.json");
    assert_eq!(project.remove("cards/later/b.json").write("cards/b.json", &card).codes(), NONE);
    let finding = project.remove("cards/b.json").only_finding();
    assert_eq!([&finding["code"], &finding["path"]], ["entries-lost", "cards/later/b.json"]);
    assert!(text(&finding["message"]).ends_with("with the card 'b'"), "{finding}");
    assert_eq!(
        project.write("stateward.toml", CARDS.replace("entries", "deletion_is_loss = false\nentries")).codes(),
        NONE
    );
}

#[test]
fn a_file_that_is_emptied_has_lost_its_entry() {
    let project = cards();
    let card = project.read("cards/later/b.json");
    assert_eq!(project.write("cards/later/b.json", "{}").codes(), ["entries-lost"]);
    project.cli("fix --unsafe").exits(0);
    assert_eq!(project.read("cards/later/b.json"), card);
}

#[test]
fn one_glob_reads_each_file_in_the_dialect_of_its_extension() {
    let project = Project::new();
    project.write("stateward.toml", "[[format]]\nkind = \"notes\"\nfiles = [\"notes/*\"]\n");
    project
        .write("notes/a.md", "# Notes\n\n{\"a\": 1}\n")
        .write("notes/b.jsonl", "{}\n{}\n")
        .write("notes/c.yaml", "a: 1\n");
    assert_eq!(project.codes(), NONE);
    assert_eq!(project.write("notes/d.json", "a: 1\n").codes().first().map(String::as_str), Some("syntax"));
}

#[test]
fn an_unknown_syntax_or_parent_is_a_mistake_in_the_configuration() {
    for (settings, message) in [
        (JOBS.replace("files", "syntax = \"xml\"\nfiles"), "there is no syntax 'xml'"),
        (JOBS.replace("within = \"job\"", "within = \"jobs\""), "are within 'jobs'"),
    ] {
        planned(&settings, &plan()).cli("check").exits(2).says(message);
    }
}

/// Has an agent's step write `plan`, so that it is kept.
fn step(project: &Project, plan: &Value) {
    project.before_write(PLAN, project.read(PLAN));
    project.write_json(PLAN, plan).hook("PostToolUse", json!({"file_path": project.path(PLAN)}));
}

fn jobs(titled: &[(&str, &str)]) -> Value {
    json!({"jobs": titled.iter().map(|(id, title)| json!({"id": id, "title": title})).collect::<Value>()})
}

#[test]
fn what_several_versions_had_is_reported_once_and_all_comes_back() {
    let (a, b, c, d) = (("a", "Draw the map"), ("b", "Print it"), ("c", "Fold it"), ("d", "Post it"));
    let project = planned(JOBS, &jobs(&[a, b]));
    [jobs(&[a, b, c]), jobs(&[a, b]), jobs(&[a, d])].iter().for_each(|plan| step(&project, plan));
    let messages = project.findings(&[]).iter().map(|finding| text(&finding["message"])).collect::<String>();
    assert_eq!(["'a'", "'b'", "'c'"].map(|id| messages.matches(id).count()), [0, 1, 1], "{messages}");
    project.cli("restore plan.json --lost").exits(0);
    assert_eq!(project.read_json(PLAN), jobs(&[a, b, c, d]));
    assert_eq!(project.codes(), NONE);
}

#[test]
fn an_entry_that_was_renamed_in_the_last_kept_version_is_judged_by_that_name() {
    let project = planned(JOBS, &jobs(&[("a", "Draw the map")]));
    step(&project, &jobs(&[("map", "Draw the map")]));
    assert_eq!(project.write_json(PLAN, &jobs(&[("map", "Survey the coast")])).codes(), NONE);
    assert!(text(&project.write_json(PLAN, &jobs(&[])).only_finding()["message"]).ends_with(": 'map'"));
}

#[test]
fn front_matter_that_was_dropped_comes_back_above_the_newer_body() {
    let project = Project::new();
    project
        .write("stateward.toml", CARDS.replace(".json", ".md"))
        .write("cards/a.md", "---\nid: a\n---\nOld\n")
        .commit();
    assert_eq!(project.write("cards/a.md", "New\n").codes(), ["entries-lost"]);
    project.cli("restore cards/a.md --lost").exits(0);
    assert_eq!(project.read("cards/a.md"), "---\nid: a\n---\nNew\n");
}

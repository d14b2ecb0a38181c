//! `stateward.toml`: severities, ignores, more globs, and mistakes in it.

use serde_json::json;

use crate::common::guide::fenced_blocks;
use crate::common::{PLAN, Project, TASK, fixture, fixture_with};
use crate::support::{NONE, each, text, without};

const CONFIG: &str = "stateward.toml";
const NO_SOURCE: [&str; 2] =
    ["warning decision-without-source /decisions/0/source", "warning decision-without-source /decisions/1/source"];

/// A plan whose two decisions have no source.
fn configured(config: &str) -> Project {
    let plan = without(without(fixture("framework-state"), "/decisions/0/source"), "/decisions/1/source");
    let project = Project::with(PLAN, &plan);
    project.write(CONFIG, config);
    project
}

#[test]
fn a_severity_changes_the_finding_and_the_exit_status() {
    for (level, status, strict_status) in [("error", 1, 1), ("warning", 0, 1), ("info", 0, 0)] {
        let project = configured(&format!("[severity]\ndecision-without-source = '{level}'"));
        assert_eq!(project.verdicts(), NO_SOURCE.map(|verdict| verdict.replace("warning", level)));
        project.cli("check").exits(status);
        project.cli("check --strict").exits(strict_status);
    }
    assert_eq!(configured("severity.decision-without-source = 'off'").codes(), NONE);
}

#[test]
fn an_ignore_silences_what_matches_all_its_parts() {
    for (parts, left) in [
        ("code = 'decision-without-source'", &[][..]),
        ("code = 'duplicate-id'", &NO_SOURCE),
        ("files = ['.framework-blueprints/*']", &[]),
        ("files = ['other/**'], code = 'decision-without-source'", &NO_SOURCE),
        ("pointer = '/decisions/*/source'", &[]),
        ("pointer = '/decisions/0'", &NO_SOURCE[1..]),
        ("pointer = '/decision'", &NO_SOURCE),
        ("pointer = '/decisions', code = 'wrong-type'", &NO_SOURCE),
    ] {
        assert_eq!(configured(&format!("ignore = [{{ {parts} }}]")).verdicts(), left, "{parts}");
    }
}

#[test]
fn what_is_ignored_is_not_fixed() {
    let task = fixture_with("task-implement", &[("/owner", "backend".into())]);
    let project = Project::with(TASK, &task);
    project.write(CONFIG, "[[ignore]]\npointer = '/owner'").cli("fix --unsafe").exits(0);
    // Nor while the ignore fails to load.
    project.write(CONFIG, "[[ignore]]\npointre = '/owner'").cli("fix --unsafe").exits(2);
    assert_eq!(project.read_json(TASK), task);
}

#[test]
fn more_globs_add_to_a_built_in_kind_in_ignored_folders_too() {
    let project = Project::with("queue/next.task", &without(fixture("task-implement"), "/mode"));
    project.write_json(TASK, &fixture("task-implement")).write_json("other/queue/next.task", &json!({}));
    project.write(".gitignore", "queue/").write(CONFIG, "[files]\ntask = ['queue/*.task']");
    assert_eq!(each(&project.cli("check --output json").json()["files"], "path"), [TASK, "queue/next.task"]);
    assert_eq!(project.verdicts(), ["error missing-field /mode"]);
}

#[test]
fn only_the_nearest_configuration_applies() {
    let project = configured("severity.decision-without-source = 'off'");
    let plan = project.read(PLAN);
    project.write(&format!("plain/{PLAN}"), &plan).write(&format!("own/{PLAN}"), &plan).write("own/stateward.toml", "");
    assert_eq!(each(&json!(project.findings(&[])), "path"), [&format!("own/{PLAN}"); 2]);
    assert!(project.findings(&["plain"]).is_empty());
}

#[test]
fn a_mistake_is_reported_once_at_its_place_and_built_in_formats_keep_working() {
    let format = "[[format]]\nkind = 'notes'\nfiles = ['notes.json']\nschema = 'schema.json'\n";
    let with = |more: &str| format!("{format}{more}");
    let rule = |rule: &str| with(&format!("[format.rules]\n{rule}"));
    // Each configuration, the text that its finding starts at, and a part of the message.
    for (config, place, message) in [
        ("version = 1\nseverety = {}".into(), "severety", "unknown field `severety`"),
        ("[severity]\nsyntax = = 1".into(), "= 1", "extra `=`"),
        ("version = 2".into(), "2", "reads version 1"),
        ("[severity]\nentries-lots = 'off'".into(), "entries-lots", "did you mean 'entries-lost'?"),
        ("[severity]\nconfiguration = 'off'".into(), "configuration", "no code"),
        ("[severity]\nsyntax = 'loud'".into(), "'loud'", "`error`, `warning`, `info`, `off`"),
        ("[[ignore]]\npointer = 'decisions'".into(), "'decisions'", "starts with a slash"),
        ("[[ignore]]".into(), "[[ignore]]", "needs a code, files or a pointer"),
        ("[files]\ntsak = ['a.json']".into(), "tsak", "did you mean 'task'?"),
        ("[files]\ntask = ['../a.json']".into(), "['../a.json']", "must stay below"),
        (format.replace("'notes'", "'task'"), "'task'", "exists already"),
        (format.replace("schema.json", "absent.json") + "[files]\nnotes = ['b.json']", "'absent", "does not exist"),
        (format.replace("schema.json", "../schema.json"), "'../", "outside the project"),
        (with("create = '../notes.json'"), "'notes'", "leaves the project"),
        (with("reset = true"), "'notes'", "needs 'defaults'"),
        (with("defaults = '{nope'"), "'{nope'", "not JSON"),
        (with("defaults = 3"), "3", "expected a table"),
        (rule("unique = [{ value = '$.a' }]"), "value", "unknown field `value`"),
        (rule("unique = [{ values = 'a.b' }]"), "'a.b'", "not JSONPath"),
        (rule("unique = [{ values = '$.a[1:3]' }]"), "'$.a[1:3]'", "a slice"),
        (rule("unique = [{ values = '$.a', code = 'syntax' }]"), "'notes'", "'syntax' is reserved"),
        (rule("references = [{ from = '$.a', to = '$.b', file = '../b.json' }]"), "'../", "outside the project"),
    ] {
        let project = configured(&config);
        let findings = project.write("schema.json", "{}").findings(&[]);
        assert_eq!(project.verdicts()[1..], NO_SOURCE, "{config}");
        let finding = &findings[0];
        let [line, column] = ["line", "column"].map(|key| finding[key].as_u64().unwrap() as usize - 1);
        assert_eq!([&finding["path"], &finding["code"]], [CONFIG, "configuration"]);
        assert!(config.lines().nth(line).unwrap()[column..].starts_with(place), "{config}\n{finding}");
        assert!(text(&finding["message"]).contains(message), "{finding}");
        project.cli("check").exits(2);
    }
}

#[test]
fn every_command_that_reads_the_configuration_names_its_mistake() {
    let project = configured("[[format]]\nkind = 'notes'\nfiles = ['notes.json']\nschema = 'absent.json'");
    project.write("notes.json", "{}");
    for command in ["status", "init notes", "schema notes", "validate task notes.json"] {
        project.cli(command).exits(2).complains("stateward.toml:4:10: error[configuration]");
    }
    for command in ["check --as notes notes.json", "check stateward.toml", "fix"] {
        project.cli(command).exits(2).says("stateward.toml:4:10");
    }
}

#[test]
fn the_examples_of_the_reference_load() {
    let blocks = fenced_blocks(include_str!("../../docs/configuration.md"));
    let examples: Vec<_> = blocks.into_iter().filter(|(words, _)| words[..] == ["toml"]).collect();
    assert!(!examples.is_empty());
    for (_, example) in examples {
        Project::with("release.schema.json", &json!({})).write(CONFIG, example).cli("check").exits(0);
    }
}

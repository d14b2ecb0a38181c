//! The guide to a project's own format does what it says.

use serde_json::{Value, json};

use crate::common::Project;
use crate::common::guide::{BACKLOG, GUIDE, fenced_blocks, guide_project};
use crate::support::{NONE, each, remove, without};

#[test]
fn its_commands_print_what_it_shows() {
    let (_, session) = fenced_blocks(GUIDE).into_iter().find(|(words, _)| words[..] == ["console"]).unwrap();
    let commands: Vec<_> = session.split("$ stateward ").skip(1).map(|step| step.split_once('\n').unwrap()).collect();
    assert_eq!(commands.len(), 2);
    let project = Project::new();
    project.write(BACKLOG, guide_project().read(BACKLOG));
    for (command, output) in commands {
        assert_eq!(project.cli(command).exits(0).stdout, output);
    }
    let (_, config) = fenced_blocks(GUIDE).into_iter().find(|(words, _)| words[..] == ["toml"]).unwrap();
    assert_eq!(project.read("stateward.toml"), config);
}

#[test]
fn a_missing_file_is_created_from_the_defaults() {
    for command in ["fix", "init backlog"] {
        let project = guide_project();
        assert_eq!(project.remove(BACKLOG).codes(), ["missing-file"]);
        project.cli(command).exits(0);
        assert_eq!(project.read_json(BACKLOG)["jobs"], json!([]));
        assert_eq!(project.codes(), NONE);
    }
}

#[test]
fn a_missing_field_and_a_misspelt_value_are_fixed() {
    let project = guide_project();
    let jobs = project.read_json(BACKLOG)["jobs"].clone();
    project.edit(BACKLOG, |backlog| {
        remove(backlog, "/updated");
        backlog["jobs"][0]["state"] = "Done".into();
    });
    assert_eq!(project.verdicts(), ["error missing-field /updated", "error invalid-value /jobs/0/state"]);
    project.cli("fix").exits(0);
    assert_eq!(project.read_json(BACKLOG)["jobs"], jobs);
    assert_eq!(project.codes(), NONE);
}

#[test]
fn a_missing_comma_is_repaired_after_a_backup() {
    let project = guide_project();
    let sound = project.read(BACKLOG);
    let broken = sound.replace("[]},", "[]}");
    assert_eq!(project.write(BACKLOG, &broken).codes(), ["syntax"]);
    project.cli("fix").exits(0);
    assert_eq!(project.read(BACKLOG), sound);
    assert_eq!(project.backups(BACKLOG), [broken.as_bytes()]);
}

#[test]
fn its_declared_rules_hold() {
    let verdicts = |change: fn(&mut Value)| guide_project().edit(BACKLOG, |file| change(&mut file["jobs"])).verdicts();
    assert_eq!(verdicts(|jobs| jobs[1] = jobs[0].clone()), ["warning duplicate-id /jobs/1/id"]);
    assert_eq!(verdicts(|jobs| jobs[1]["after"][0] = "login".into()), ["warning unknown-reference /jobs/1/after/0"]);
    assert_eq!(verdicts(|jobs| jobs[0]["after"] = json!(["import"])), ["warning dependency-cycle /jobs/1/after/0"]);
}

#[test]
fn a_lost_job_is_guarded_and_put_back() {
    let project = guide_project();
    project.commit();
    project.before_write(BACKLOG, without(project.read_json(BACKLOG), "/jobs/1")).exits(2).complains("'import'");
    project.edit(BACKLOG, |backlog| backlog["jobs"][1] = json!({"id": "export", "state": "running"}));
    assert_eq!(project.verdicts(), ["warning entries-lost /jobs"]);
    project.cli("fix --unsafe").exits(0);
    assert_eq!(each(&project.read_json(BACKLOG)["jobs"], "id"), ["schema", "import", "export"]);
}

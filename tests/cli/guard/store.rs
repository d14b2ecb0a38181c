//! The store stays whole, private and small, and never stands in the way.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Child;

use serde_json::json;

use super::{Agent, LIST, assert_names, list};
use crate::support::{NONE, text};

fn everything_in(folder: &Path) -> Vec<PathBuf> {
    let children = std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    children.flat_map(|path| [everything_in(&path), vec![path]].concat()).collect()
}

fn spawn(agent: &Agent, event: &str, variables: &[(&str, &str)]) -> Child {
    let mut child = agent.command(&["hook"]).envs(variables.iter().copied()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(agent.event(event, json!({})).as_bytes()).unwrap();
    child
}

#[test]
fn an_unchanged_file_costs_nothing_and_check_writes_nothing() {
    let agent = Agent::at_work(true);
    let projects = agent.state.join("v1/projects");
    let snapshot = || {
        everything_in(&projects)
            .into_iter()
            .map(|path| (path.metadata().unwrap().modified().unwrap(), path))
            .collect::<Vec<_>>()
    };
    let before = snapshot();
    agent.step(|| ());
    assert_eq!(agent.remove(LIST).codes(), ["entries-lost"]);
    assert_eq!(snapshot(), before);
}

#[cfg(unix)]
#[test]
fn only_its_owner_can_read_it() {
    let agent = Agent::at_work(false);
    let paths = everything_in(&agent.state);
    assert!(paths.len() > 5);
    for path in paths {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o077, 0, "{path:?}");
    }
}

#[test]
fn the_oldest_versions_go_first_but_never_one_that_is_needed() {
    let agent = Agent::at_work(false);
    let changed = |round: usize| list(&["one", "two"]).replacen("false", &format!("false, \"round\": {round}"), 1);
    for round in 0..25 {
        agent.write(LIST, if round < 12 { changed(round) } else { format!("[{round}") });
        spawn(&agent, "PostToolUse", &[("STATEWARD_KEEP_MB", "0.03")]).wait().unwrap();
    }
    let parses: Vec<bool> = agent.versions(LIST).iter().map(|version| version["parses"] == true).collect();
    assert!(parses.len() <= 7 && parses.ends_with(&[false, true, true]), "{parses:?}");
    agent.cli("restore feature_list.json --lost").exits(0);
    assert!(agent.read(LIST).contains("\"round\": 11") && agent.read(LIST).contains("\"new\""));
}

#[test]
fn twenty_at_once_and_kills_leave_it_whole() {
    let agent = Agent::at_work(false);
    let mut ids: Vec<String> = ["one", "new", "two"].map(String::from).into();
    let mut running = Vec::new();
    for round in 0..40 {
        ids.push(format!("id{round}"));
        agent.write("next", list(&ids.iter().map(String::as_str).collect::<Vec<_>>()));
        std::fs::rename(agent.path("next"), agent.path(LIST)).unwrap();
        let mut child = spawn(&agent, "PostToolUse", &[]);
        if round % 2 == 0 {
            std::thread::sleep(std::time::Duration::from_micros(round * 700));
            child.kill().unwrap();
            child.wait().unwrap();
        } else {
            running.push(child);
        }
    }
    for output in running.into_iter().map(|child| child.wait_with_output().unwrap()) {
        assert!(output.status.success() && output.stdout.is_empty(), "{output:?}");
    }
    let last = agent.read(LIST);
    let stored = everything_in(&agent.state)
        .into_iter()
        .filter(|path| path.file_name().unwrap().to_string_lossy().starts_with('k'));
    assert_eq!(stored.count(), agent.versions(LIST).len());
    agent.obeys(&agent.step(|| agent.remove(LIST)));
    assert_eq!(agent.read(LIST), last);
}

#[test]
fn a_store_that_cannot_be_used_is_mentioned_once_and_blocks_nothing() {
    let agent = Agent::at_work(false);
    std::fs::remove_dir_all(&agent.state).unwrap();
    std::fs::write(&agent.state, "").unwrap();
    assert!(agent.writes(&["one", "new", "two", "later"]).contains("could not keep a version"));
    assert_eq!(agent.step(|| ()), "");
    agent.cli("check --strict").exits(0);
    agent.before_write(LIST, "[").exits(2);
}

#[test]
fn a_damaged_store_fails_no_check_restores_no_wrong_bytes_and_heals() {
    let agent = Agent::at_work(false);
    let newest = agent.versions(LIST).remove(0);
    for path in everything_in(&agent.state).into_iter().filter(|path| path.is_file()) {
        let mut bytes = std::fs::read(&path).unwrap();
        bytes.last_mut().into_iter().for_each(|last| *last ^= 1);
        std::fs::write(path, bytes).unwrap();
    }
    agent.cli("check --strict").exits(0).complains("is damaged");
    agent.run(&["restore", LIST, "--from", text(&newest["id"])]).exits(1).complains("is damaged");
    agent.step(|| ());
    assert_eq!(agent.codes(), NONE);
    assert_names(&agent.writes(&["one", "two"]), "new");
}

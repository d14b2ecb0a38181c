//! What is too large, too deep or no file at all gets one finding, and `fix` leaves it alone.

use crate::common::{DECISIONS, Project};

#[track_caller]
fn assert_only_finding(project: &Project, code: &str, cause: &str) {
    for arguments in [&[][..], &[DECISIONS]] {
        let findings = project.findings(arguments);
        let says_why = findings.len() == 1 && findings[0]["message"].as_str().unwrap().contains(cause);
        assert!(says_why && findings[0]["code"] == code, "{findings:?}");
    }
    let run = project.run(&["fix", "--unsafe"]);
    assert!(run.status == 1 && !run.stdout.contains("Fixed") && project.backups(DECISIONS).is_empty(), "{run:?}");
}

#[test]
fn a_file_past_128_mib_is_not_read() {
    let project = Project::agentful();
    std::fs::File::create(project.path(DECISIONS)).unwrap().set_len((128 << 20) + 1).unwrap();
    assert_only_finding(&project, "limit-exceeded", "128 MiB");
}

#[test]
fn nesting_is_checked_to_256_levels_and_no_further() {
    let project = Project::agentful();
    let nested =
        |depth: usize| format!("{{\"decisions\": [], \"a\": {}{},}}", "[".repeat(depth - 1), "]".repeat(depth - 1));
    assert_eq!(project.write(DECISIONS, nested(256)).codes(), ["syntax"]);
    for text in [nested(257), "[".repeat(1 << 20), "{\"a\":".repeat(1 << 16)] {
        assert_only_finding(project.write(DECISIONS, text), "limit-exceeded", "256 levels");
    }
    assert_eq!(project.write(DECISIONS, nested(256)).run(&["fix"]).status, 0);
}

#[test]
fn a_folder_under_one_of_our_names_is_unreadable() {
    let project = Project::agentful();
    std::fs::create_dir(project.remove(DECISIONS).path(DECISIONS)).unwrap();
    assert_only_finding(&project, "unreadable", "folder");
}

#[cfg(unix)]
#[test]
fn a_pipe_is_unreadable() {
    let project = Project::agentful();
    assert!(
        std::process::Command::new("mkfifo").arg(project.remove(DECISIONS).path(DECISIONS)).status().unwrap().success()
    );
    assert_only_finding(&project, "unreadable", "pipe");
}

#[cfg(unix)]
#[test]
fn a_link_loop_is_unreadable() {
    let project = Project::agentful();
    std::os::unix::fs::symlink("decisions.json", project.remove(DECISIONS).path(DECISIONS)).unwrap();
    assert_only_finding(&project, "unreadable", "link");
}

#[cfg(unix)]
#[test]
fn a_pipe_in_place_of_a_workflow_folder_stops_no_command() {
    let project = Project::new();
    assert!(std::process::Command::new("mkfifo").arg(project.path(".agentful")).status().unwrap().success());
    assert_ne!(project.run(&["init", "agentful"]).status, 0);
    assert!(project.run(&["fix"]).status < 2);
}

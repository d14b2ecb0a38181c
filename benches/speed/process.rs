//! Whole processes: start-up, a large project, awkward files, and files past the limits.

use std::fmt::Write as _;
use std::io::Write as _;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::common::{BINARY, PLAN, Project, RESULT, TASK, fixture, fixture_with, pretty};
use crate::documents::{HISTORY, history};
use crate::editor::{Editor, usual_capabilities};
use crate::{header, median, milliseconds, start_editor};

pub fn start() {
    let project = Project::agentful();
    project.write_json(TASK, &fixture("task-implement")).commit();
    project.write_json(".agentful/decisions.json", &fixture_with("agentful-decisions", &[("/lastUpdated", json!(7))]));
    let hook = |name: &str| {
        let tool = json!({"file_path": project.path(name), "content": project.read(name)});
        json!({"hook_event_name": "PostToolUse", "cwd": project.root, "tool_name": "Write", "tool_input": tool})
            .to_string()
    };
    let runs = [
        ("`validate task`", vec!["validate", "task", TASK], String::new(), "VALID"),
        ("`hook` after a sound task is written", vec!["hook"], hook(TASK), ""),
        (
            "`hook` after faulty decisions are written, compared with git",
            vec!["hook"],
            hook(".agentful/decisions.json"),
            "lastUpdated",
        ),
    ];
    header(&["process", "ms"]);
    for (name, arguments, input, answer) in runs {
        let once = || {
            let run = project.run_with_input(&arguments, &input);
            assert!(
                format!("{}{}", run.stdout, run.stderr).contains(answer) && (run.status == 0 || answer.len() > 5),
                "{run:?}"
            );
        };
        println!("| {name} | {:.1} |", median((0..200).map(|_| milliseconds(once))));
    }
}

/// Each task was committed and then deleted. Every hundredth result changed a file outside its task's scope.
fn project_with(results: usize) -> Project {
    let (project, mut commits) = (Project::new(), String::new());
    let mut commit =
        |change: String| write!(commits, "commit refs/heads/main\ncommitter bench <> 1 +0000\ndata 0\n{change}\n");
    for number in 0..results {
        let numbered = |name: &str| pretty(&fixture(name)).replace("retry-042", &format!("retry-{number}"));
        let (task, result) = (numbered("task-implement"), numbered("result-v2"));
        commit(format!("M 644 inline {TASK}\ndata {}\n{task}", task.len()))
            .and(commit(format!("D {TASK}")))
            .expect("a string grows");
        let result = if number % 100 == 0 { result.replace("src/upload/retry.rs", "Cargo.toml") } else { result };
        project.write(&RESULT.replace("042", &number.to_string()), result);
    }
    for number in 0..results * 25 {
        project.write(&format!("src/module-{}/file-{number}.rs", number / 25), "");
    }
    project.git(&["init", "-qb", "main"]);
    let import =
        Command::new("git").current_dir(&project.root).args(["fast-import", "--quiet"]).stdin(Stdio::piped()).spawn();
    let mut import = import.expect("git starts");
    import.stdin.take().expect("a pipe").write_all(commits.as_bytes()).expect("git reads");
    assert!(import.wait().expect("git ends").success());
    project.commit();
    project
}

pub fn project() {
    header(&["results", "other files", "`check`, ms", "the server's first scan, ms"]);
    for results in [200, 2_000] {
        let project = project_with(results);
        let check = || assert_eq!(project.codes(), vec!["out-of-scope"; results / 100]);
        let scan = || assert_eq!(start_editor(&project, false).published.len(), results / 100);
        let [check, scan] = [&check as &dyn Fn(), &scan].map(|work| median((0..5).map(|_| milliseconds(work))));
        println!("| {results} | {} | {check:.0} | {scan:.0} |", results * 25);
    }
}

fn circle(modules: usize) -> String {
    let model = fixture("framework-state")["modules"][0].clone();
    let module = |number: usize| {
        let mut module = model.clone();
        (module["name"], module["dependencies"]) =
            (json!(format!("module-{number}")), json!([format!("module-{}", (number + 1) % modules)]));
        module
    };
    pretty(&fixture_with("framework-state", &[("/modules", (0..modules).map(module).collect())]))
}

fn paths(count: usize) -> String {
    let paths = (0..count).map(|number| format!("lib/{}/{number}.rs", number % 977));
    pretty(&fixture_with("result-v2", &[("/changed_files", paths.collect())]))
}

/// The milliseconds and peak megabytes of one `check`, which must report `code`.
fn checked(project: &Project, name: &str, format: &str, code: &str) -> String {
    // GNU time reports the peak, which nothing can ask of a process that has ended.
    let mut timed = Command::new("time");
    timed.current_dir(&project.root).args(["-f", "%M", BINARY, "check", "--output", format, name]);
    let mut output = None;
    let time = milliseconds(|| output = timed.output().ok());
    let output = output.expect("GNU time is installed");
    assert!(String::from_utf8_lossy(&output.stdout).contains(code), "{}", String::from_utf8_lossy(&output.stderr));
    let peak: Option<f64> = String::from_utf8_lossy(&output.stderr).lines().last().and_then(|line| line.parse().ok());
    format!("{time:.0} ms, {:.0} MB", peak.unwrap_or(f64::NAN) / 1024.0)
}

pub fn growth() {
    type Awkward = (&'static str, &'static str, usize, &'static str, fn(usize) -> String);
    let files: [Awkward; 4] = [
        ("findings on one line", HISTORY, 200_000, "wrong-type", |count| {
            json!({"messages": vec![json!({"role": 7}); count]}).to_string()
        }),
        ("distinct paths out of scope", RESULT, 200_000, "out-of-scope", paths),
        ("modules in one circle", PLAN, 40_000, "dependency-cycle", circle),
        ("duplicate keys", HISTORY, 200_000, "duplicate-key", |count| {
            format!("{{{}\"messages\": []}}", "\"a\": 1,\n".repeat(count))
        }),
    ];
    header(&["file", "count", "`check`", "`check --output json`", "open in the server"]);
    for (what, name, most, code, text) in files {
        for count in [most / 10, most] {
            let (project, text) = (Project::new(), text(count));
            let mut editor = start_editor(&project, false);
            project.write_json(TASK, &fixture("task-implement"));
            let open = milliseconds(|| {
                editor.open(name, &text);
                editor.diagnostics_when(name, |found| found.iter().any(|found| found["code"] == code));
            });
            drop(editor);
            project.write(name, &text);
            let [plain, json] = ["text", "json"].map(|format| checked(&project, name, format, code));
            println!("| {what} | {count} | {plain} | {json} | {open:.0} ms |");
        }
    }
}

/// The program, with 1 GiB of address space.
fn capped(project: &Project, command: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.current_dir(&project.root).args(["-c", "ulimit -v 1048576 && exec \"$0\" \"$1\"", BINARY, command]);
    shell
}

pub fn limits() {
    header(&["file", "`check`, ms", "open in the server, ms"]);
    for (what, text) in [
        ("130 MiB", history(136_500_000)),
        ("300 MiB", history(315_000_000)),
        ("10 million open brackets", "[".repeat(10_000_000)),
    ] {
        let project = Project::new();
        let mut editor = Editor::start(capped(&project, "server"), &project.root, usual_capabilities());
        let document = json!({"uri": editor.uri(HISTORY), "languageId": "json", "version": 1, "text": text});
        let frame = json!({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": document}})
            .to_string();
        let is_refused = |pushed: &Value| pushed["diagnostics"][0]["code"] == "limit-exceeded";
        let open = milliseconds(|| {
            editor.send_bytes(frame.as_bytes());
            editor.until(|editor| editor.published.values().any(is_refused));
        });
        drop(editor);
        project.write(HISTORY, &text);
        let mut check = capped(&project, "check");
        let check = milliseconds(|| {
            assert!(String::from_utf8_lossy(&check.output().expect("sh starts").stdout).contains("limit-exceeded"))
        });
        println!("| {what} | {check:.0} | {open:.0} |");
    }
}

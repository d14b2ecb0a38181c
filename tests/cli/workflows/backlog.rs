use super::*;

const CONFIG: &str = "backlog/config.yml";
const CART: &str = "backlog/tasks/task-1 - Cart.md";
const CHECKOUT: &str = "backlog/tasks/task-2 - Check-out.md";

const SETTINGS: &str = "project_name: Shop: the sequel\nstatuses: [To Do, In Progress, Shipped]\n";

fn task(fields: &str) -> String {
    format!("---\n{fields}\n---\n\n<<<<<<< quoted\n- [] body: [\n")
}

/// The second task, with `fields` from its fourth line on.
fn checkout(fields: &str) -> String {
    task(&format!("id: task-2\ntitle: Check out\n{fields}"))
}

fn project() -> Project {
    project_with(&[(CONFIG, SETTINGS), (CART, &task("id: TASK-001\ntitle: Cart"))])
}

#[test]
fn the_config_says_which_files_are_tasks() {
    let paths = [
        CART,
        "backlog/tasks/readme.md",
        "backlog/completed/doc-1 - A.md",
        "backlog/tasks/old/task-3 - A.md",
        "backlog/drafts/task-4 - A.md",
        "docs/pm/completed/job-1 - A.md",
        "docs/pm/tasks/task-1 - A.md",
    ];
    let project = project_with(&paths.map(|path| (path, "Notes\n")));
    assert_eq!(checked(project.write(CONFIG, "theme: dark\n")), NOTHING);
    assert_eq!(checked(project.write(CONFIG, SETTINGS)), [CONFIG, CART]);
    project.write("backlog.config.yml", "project_name: Shop\nbacklog_directory: \"docs/pm/\"\ntask_prefix: 'JOB'\n");
    assert_eq!(checked(&project), ["backlog.config.yml", "docs/pm/completed/job-1 - A.md"]);
}

#[test]
fn what_the_tool_reads_raises_nothing() {
    let project = project();
    project.write("backlog/archive/tasks/task-1 - Old.md", task("id: task-1")).write("backlog/drafts/draft-8.md", "");
    project.write(
        "backlog/completed/task-epic-1.10.md",
        task("id: task-epic-1.10\ntitle: A\nstatus: Any\ndependencies: [99]"),
    );
    project.write("backlog/completed/task-epic-1.1.md", task("id: task-epic-1.1\ntitle: A"));
    let fields = [
        "assignee: @ana\nreporter: @bo",
        "assignee: [@ana, @bo]\nlabels:\ndependencies: ''",
        "status: in progress\npriority: soon\nown: 1\nparent_task_id: task-2\ndue_date: 2026-02-28 10:00",
        "status: Draft\ndue_date:\ndependencies: [1, task-01, DRAFT-8, task-epic-1.1]",
        "status: Shipped\ndependencies: [task-99]",
    ];
    let more =
        [format!("\u{feff}{}", checkout("")), "---\nid: 2\ntitle: A # a remark\n".into(), task("id: 2\ntitle: 'A #1'")];
    for text in fields.map(checkout).into_iter().chain(more) {
        assert_eq!(found_with(&project, CHECKOUT, &text), NOTHING, "{text}");
    }
    project.commit();
    assert_eq!(found(project.remove(CHECKOUT)), NOTHING);
}

#[test]
fn a_tasks_faults_are_mended_safely() {
    let cases = [
        ("note: a: b\nassignee:\n  - @ana", "4 error syntax", "note: \"a: b\"\nassignee:\n  - \"@ana\""),
        ("status: To Do\nstatus: To Do", "5 error duplicate-key", "status: To Do"),
        ("labels: ui, api", "4 error wrong-type", "labels: [ui, api]"),
        ("dependencies: 1", "4 error wrong-type", "dependencies: [1]"),
        ("status: in_progress", "4 warning invalid-value", "status: In Progress"),
    ];
    let project = project();
    for (fields, wanted, mended) in cases {
        assert_eq!(
            found_with(&project, CHECKOUT, &checkout(fields)),
            [format!("task-2 - Check-out.md:{wanted}")],
            "{fields}"
        );
        assert_eq!(fixed(&project, CHECKOUT), checkout(mended));
    }
}

#[test]
fn other_faults_of_a_task_are_left_to_a_person() {
    let cases = [
        (checkout("status: To Do\nstatus: Shipped"), "5 error duplicate-key"),
        (checkout("labels: {a: 1}"), "4 error wrong-type"),
        (checkout("due_date: 2026-02-30"), "4 error invalid-value"),
        (checkout("status: Parked"), "4 warning invalid-value"),
        (checkout("dependencies: [job-1]"), "4 warning unknown-reference"),
        (checkout("dependencies:\n  - 2"), "4 warning dependency-cycle"),
        (task("id: task-2.1\ntitle: A"), "2 warning value-mismatch"),
    ];
    let project = project();
    for (text, wanted) in cases {
        assert_eq!(found_with(&project, CHECKOUT, &text), [format!("task-2 - Check-out.md:{wanted}")], "{text}");
        assert_eq!(fixed_unsafely(&project, CHECKOUT), text);
    }
}

#[test]
fn a_missing_id_or_title_comes_from_the_files_name() {
    let project = project();
    let missing = ["task-2 - Check-out.md:1 error missing-field"];
    assert_eq!(found_with(&project, CHECKOUT, &task("title: Pay")), missing);
    assert_eq!(fixed(&project, CHECKOUT), task("id: task-2\ntitle: Pay"));
    assert_eq!(found_with(&project, CHECKOUT, "# Pay\n"), missing);
    assert_eq!(fixed_unsafely(&project, CHECKOUT), "---\nid: task-2\ntitle: Check out\n---\n# Pay\n");
}

#[test]
fn a_title_is_cut_short_at_a_number_sign() {
    let project = project();
    assert_eq!(
        found_with(&project, CHECKOUT, &task("id: 2\ntitle: Fix \"é\" #12")),
        ["task-2 - Check-out.md:3 warning invalid-value"]
    );
    assert_eq!(fixed_unsafely(&project, CHECKOUT), task("id: 2\ntitle: \"Fix \\\"é\\\" #12\""));
}

#[test]
fn ids_and_dependencies_reach_across_the_folders() {
    let project = project();
    project.write(CHECKOUT, checkout("dependencies: [1]")).write(CART, task("id: 1\ntitle: Cart\ndependencies: [2]"));
    assert_eq!(found(&project), ["task-1 - Cart.md:4 warning dependency-cycle"]);
    assert_eq!(found(project.write(CART, task("id: ["))), ["task-1 - Cart.md:2 error syntax"]);
    project
        .write(CART, task("id: 1\ntitle: Cart"))
        .write("backlog/completed/task-02 - Pay.md", task("id: TASK-02\ntitle: Pay"));
    assert_eq!(found(&project), ["task-2 - Check-out.md:2 error duplicate-id"]);
}

#[test]
fn the_config_is_read_line_by_line() {
    let project = project();
    project.write(CHECKOUT, checkout("status: Review"));
    let cases: [(&str, &[&str]); 5] = [
        ("statuses: x\nother: [\nstatuses:\n- Review\n# why\n- Done\ndefault_assignee: ana\nlabels:", &[]),
        ("statuses: [To Do, Review]\ndefault_status: 'to-do'", &["config.yml:3 warning invalid-value"]),
        ("statuses: []", &["task-2 - Check-out.md:4 warning invalid-value"]),
        ("statuses: [To Do, @home]", &["config.yml:2 error syntax"]),
        ("statuses: To Do, Done\ndefault_status: Other", &["config.yml:2 error wrong-type"]),
    ];
    for (lines, wanted) in cases {
        assert_eq!(found_with(&project, CONFIG, &format!("project_name: Shop\n{lines}\n")), wanted, "{lines}");
    }
    project.write(CONFIG, "project_name: Shop\nstatuses: To Do, Review\ndefault_status: todo\nlabels: [@ui]\n");
    assert_eq!(
        fixed(&project, CONFIG),
        "project_name: Shop\nstatuses: [To Do, Review]\ndefault_status: \"To Do\"\nlabels: [\"@ui\"]\n"
    );
}

#[test]
fn status_lists_the_tasks_that_are_ready() {
    let project = project();
    project
        .write(CHECKOUT, checkout("dependencies: [1]"))
        .write("backlog/tasks/task-3 - A.md", task("id: 3\ntitle: A\nstatus: Shipped"));
    assert_status(&project, &["1 of 3 tasks done", "Next: TASK-001 Cart\n"]);
}

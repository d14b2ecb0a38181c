//! Kept versions: what the server keeps, and what the command line then says.

use serde_json::{Value, json};

use crate::common::{DECISIONS, Project, RESULT, TASK, fixture, pretty};
use crate::editor::Editor;
use crate::features::{at, complete};
use crate::{STATE, codes, expect, last_message, parsed, start};

const PRD: &str = "prd.json";

pub fn stories(numbers: &[usize]) -> String {
    let titles = ["Moor the ferry", "Sell tickets", "Count passengers", "Refuel at night"];
    let story = |&number: &usize| json!({"id": format!("US-{number}"), "title": titles[number - 1], "passes": false});
    pretty(&json!({"userStories": numbers.iter().map(story).collect::<Value>()}))
}

fn type_over(editor: &mut Editor, text: &str) {
    editor.edit(PRD, 0..editor.text(PRD).len(), text);
}

fn is_clean(project: &Project) -> bool {
    project.command(&["check", "--strict"]).output().unwrap().status.success()
}

/// Returns once the server has seen all that was written before.
fn catch_up(project: &Project, editor: &mut Editor) {
    for (text, wanted) in [("[", &["syntax"][..]), ("[]", &[])] {
        project.write("feature_list.json", text);
        expect(editor, "feature_list.json", wanted);
    }
}

#[test]
fn a_story_added_to_an_open_file_comes_back_after_the_file_is_cut_off() {
    let project = Project::new();
    project.write(PRD, stories(&[1, 2])).commit();
    let mut editor = start(&project);
    editor.open_from_disk(PRD);
    project.write(PRD, stories(&[1, 2, 3]));
    expect(&mut editor, PRD, &["entries-lost"]);
    type_over(&mut editor, &stories(&[1, 2, 3]));
    expect(&mut editor, PRD, &[]);

    project.write(PRD, &stories(&[1, 2, 3])[..40]);
    expect(&mut editor, PRD, &["syntax"]);
    type_over(&mut editor, &project.read(PRD));
    editor.act(PRD, "restore");
    assert_eq!(editor.text(PRD), stories(&[1, 2, 3]));
}

#[test]
fn damage_on_disk_is_told_under_unsaved_edits_until_they_are_saved() {
    let project = Project::new();
    project.write(PRD, stories(&[1, 2]));
    let mut editor = start(&project);
    editor.open_from_disk(PRD);
    editor.replace(PRD, "Moor", "Tie up");
    expect(&mut editor, PRD, &[]);
    for (text, code) in [("{\"userStories\": [{", "syntax"), (&stories(&[2]), "entries-lost")] {
        project.write(PRD, text);
        let found = expect(&mut editor, PRD, &[code]);
        assert!(found[0]["message"].as_str().unwrap().contains("on disk"), "{found:?}");
    }
    editor.save(PRD);
    expect(&mut editor, PRD, &[]);
}

#[test]
fn a_removal_that_is_saved_and_closed_at_once_is_no_loss_on_the_command_line() {
    let project = Project::new();
    project.write(PRD, stories(&[1, 2, 3])).commit();
    let mut editor = start(&project);
    editor.open_from_disk(PRD);
    type_over(&mut editor, &stories(&[1, 3]));
    expect(&mut editor, PRD, &["entries-lost"]);
    editor.save(PRD);
    editor.close(PRD);
    catch_up(&project, &mut editor);
    expect(&mut editor, PRD, &[]);
    assert!(is_clean(&project));
}

#[test]
fn a_removal_is_meant_though_a_broken_text_was_saved_on_the_way() {
    let project = Project::new();
    project.write(PRD, stories(&[1, 2, 3])).commit();
    let mut editor = start(&project);
    editor.open_from_disk(PRD);
    for (text, wanted) in [(stories(&[1, 3]) + "}", &["syntax"][..]), (stories(&[1, 3]), &[])] {
        type_over(&mut editor, &text);
        editor.diagnostics(PRD);
        editor.save(PRD);
        catch_up(&project, &mut editor);
        editor.diagnostics_when(PRD, |found| codes(found).first() == wanted.first());
    }
    assert!(is_clean(&project));
}

#[test]
fn saving_does_not_settle_what_another_program_removed_but_accept_in_a_terminal_does() {
    let project = Project::new();
    project.write(PRD, stories(&[1, 2, 3]));
    let mut editor = start(&project);
    editor.open_from_disk(PRD);
    expect(&mut editor, PRD, &[]);
    project.write(PRD, stories(&[1, 3]));
    expect(&mut editor, PRD, &["entries-lost"]);
    type_over(&mut editor, &stories(&[1, 3]));
    editor.replace(PRD, "Moor", "Tie up");
    editor.save(PRD);
    catch_up(&project, &mut editor);
    assert!(expect(&mut editor, PRD, &["entries-lost"])[0]["message"].as_str().unwrap().contains("US-2"));
    assert!(!is_clean(&project));

    assert!(project.command(&["accept"]).output().unwrap().status.success());
    expect(&mut editor, PRD, &[]);
}

#[test]
fn a_deleted_file_shows_under_its_own_name_while_no_sibling_is_open() {
    let project = Project::agentful();
    project.write(PRD, stories(&[1]));
    let mut editor = start(&project);
    project.remove(DECISIONS);
    project.remove(PRD);
    expect(&mut editor, DECISIONS, &["missing-file"]);
    expect(&mut editor, PRD, &["entries-lost"]);
    editor.open_from_disk(STATE);
    expect(&mut editor, STATE, &["missing-file"]);
    expect(&mut editor, DECISIONS, &[]);
    editor.close(STATE);
    expect(&mut editor, DECISIONS, &["missing-file"]);

    // Neovim and Helix open a file that does not exist as an empty buffer.
    editor.open(PRD, "");
    editor.act(PRD, "restore");
    assert_eq!(editor.text(PRD), stories(&[1]));
}

#[test]
fn a_renamed_id_in_a_committed_file_is_no_loss() {
    let project = Project::new();
    project.write(PRD, stories(&[1, 2])).commit();
    let mut editor = start(&project);
    editor.open_from_disk(PRD);
    let mut params = at(&editor, PRD, "US|-1");
    params["newName"] = json!("US-9");
    let edit = editor.about("rename", PRD, params);
    editor.apply(&edit);
    assert_eq!(parsed(&editor, PRD)["userStories"][0]["id"], "US-9");
    assert_eq!(editor.request("stateward/status", json!({"uri": editor.uri(PRD)}))["warnings"], 0);
}

/// A committed task, and its result without a stamp.
fn unstamped_project() -> Project {
    let project = Project::new();
    let mut result = fixture("result-v2");
    result.as_object_mut().unwrap().remove("result_validation");
    result["source_commit"] = project.write_json(TASK, &fixture("task-implement")).commit().into();
    project.write_json(RESULT, &result).write("src/upload/retry.rs", "retry");
    project
}

#[test]
fn unstamped_offers_the_stamp_which_follows_the_projects_severities() {
    let project = unstamped_project();
    let mut editor = start(&project);
    editor.open_from_disk(RESULT);
    let found = expect(&mut editor, RESULT, &["unstamped"]);
    let stamp = editor.actions(RESULT, &found[0]).remove(0);

    project.write("stateward.toml", "[severity]\nout-of-scope = \"error\"\n");
    editor.replace(RESULT, "\"src/upload/retry.rs\"", "\"src/upload/retry.rs\", \"stateward.toml\"");
    editor.diagnostics_when(RESULT, |found| {
        found.iter().any(|found| found["code"] == "out-of-scope" && found["severity"] == 1)
    });
    assert_eq!(editor.execute("stateward.stamp", json!([editor.uri(RESULT)])), false);
    assert!(last_message(&mut editor).contains("not valid"));

    project.remove("stateward.toml");
    editor.replace(RESULT, ", \"stateward.toml\"", "");
    expect(&mut editor, RESULT, &["unstamped"]);
    assert_eq!(editor.run(&stamp), true);
    assert_eq!(parsed(&editor, RESULT)["result_validation"]["status"], "PASS");
}

#[test]
fn changed_files_is_completed_from_git() {
    let project = unstamped_project();
    project.write("src/upload/deep/backoff.rs", "wait");
    let mut editor = start(&project);
    editor.open_from_disk(RESULT);
    editor.replace(RESULT, "\"src/upload/retry.rs\"", "\"src/upload/retry.rs\", \"\"");
    complete(&mut editor, RESULT, "retry.rs\", \"|\"", "src/upload/deep/backoff.rs");
    expect(&mut editor, RESULT, &["unstamped"]);
}

#[test]
fn a_conflict_offers_its_choices_and_the_review_shows_the_outcome() {
    let project = Project::new();
    project.write(PRD, stories(&[1])).commit();
    let (ours, theirs) = (stories(&[1, 2]), stories(&[1, 3]).replace("US-3", "US-2"));
    let mut editor = start(&project);
    editor.open(PRD, &format!("<<<<<<< ours\n{ours}=======\n{theirs}>>>>>>> theirs\n"));
    let found = expect(&mut editor, PRD, &["syntax"]);
    let actions = editor.actions(PRD, &found[0]);
    let both = actions.iter().find(|action| action["title"].as_str().unwrap().starts_with("Keep both"));
    editor.run(both.unwrap_or_else(|| panic!("{actions:?}")));
    assert_eq!(editor.text(PRD), stories(&[1, 2, 3]));

    assert_eq!(editor.execute("stateward.diff", json!([editor.uri(PRD)])), true);
    editor.until(|editor| !editor.all_received("window/showDocument").is_empty());
    let uri = tower_lsp::lsp_types::Url::parse(editor.all_received("window/showDocument")[0]["uri"].as_str().unwrap());
    let page = uri.unwrap().to_file_path().unwrap();
    let review = std::fs::read_to_string(&page).unwrap();
    assert!(review.contains("Count passengers") && !review.contains("Moor"), "{review}");
    editor.notify("exit", Value::Null);
    editor.process.wait().unwrap();
    assert!(!page.exists());
}

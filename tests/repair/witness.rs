//! What damage took comes back from the previous version, and what was written since stays.

use serde_json::{Value, json};

use crate::common::{Project, pretty};

const PRD: &str = "prd.json";
const FEATURES: &str = "feature_list.json";

fn story(number: usize, passes: bool) -> Value {
    let criteria = [format!("Part {number} works"), "Tests pass".into()];
    json!({"id": format!("US-{number}"), "title": format!("Part {number}"), "acceptanceCriteria": criteria, "passes": passes, "notes": format!("Note {number}")})
}

fn stories(passes: [bool; 4]) -> Value {
    let stories: Vec<Value> = passes.into_iter().zip(1..).map(|(passes, number)| story(number, passes)).collect();
    json!({"branchName": "ralph/parts", "userStories": stories, "owner": "Ana"})
}

/// What `fix --unsafe` makes of `damaged`, which `fix` must leave alone.
#[track_caller]
fn mended(project: &Project, name: &str, damaged: &str) -> Value {
    project.write(name, damaged).run(&["fix"]);
    assert_eq!(project.read(name), damaged);
    project.run(&["fix", "--unsafe"]);
    assert!(project.backups(name).contains(&damaged.as_bytes().to_vec()), "{damaged}");
    project.read_json(name)
}

/// The first story was finished after the commit.
fn committed_and_newer() -> (Project, Value) {
    let project = Project::new();
    project.write_json(PRD, &stories([false, true, true, true])).commit();
    (project, stories([true; 4]))
}

/// `text` with `new` in place of all from `from` up to `to`.
fn spliced(text: &str, from: &str, to: &str, new: &str) -> String {
    let start = text.find(from).unwrap();
    [&text[..start], new, &text[start + text[start..].find(to).unwrap()..]].concat()
}

#[test]
fn a_story_cut_anywhere_comes_back_whole_with_all_after_it() {
    let (project, newer) = committed_and_newer();
    for text in [pretty(&newer), newer.to_string()] {
        for cut in ["US-3", "\"Part 3\"", "3 works", "Note 3", "\"owner"] {
            assert_eq!(mended(&project, PRD, &text[..text.find(cut).unwrap()]), newer, "{cut}");
        }
    }
}

#[test]
fn a_new_story_that_is_cut_takes_nothing_from_another() {
    let (project, mut newer) = committed_and_newer();
    newer["userStories"][2] = story(9, false);
    let text = pretty(&newer);
    let stories = mended(&project, PRD, &text[..text.find("Note 9").unwrap()])["userStories"].clone();
    assert_eq!((&stories[2]["id"], stories[2].get("notes"), &stories[3]), (&json!("US-9"), None, &story(3, true)));
}

#[test]
fn what_a_notice_or_a_placeholder_stands_for_comes_back() {
    let (project, newer) = committed_and_newer();
    let text = pretty(&newer);
    for damaged in [
        spliced(&text, "      \"title\": \"Part 2", "      \"notes\": \"Note 3", "[... 15 lines truncated ...]\n"),
        spliced(&text, "\"title\": \"Part 2", "\"notes", "...\n      "),
        spliced(&text, "Part 3 works", "\n  ],\n  \"owner", "Part\n\n(Showing lines 1-28 of 47)\n")
            .replace("\n  ],\n  \"owner\": \"Ana\"\n}\n", ""),
    ] {
        assert_eq!(mended(&project, PRD, &damaged), newer, "{damaged}");
    }
}

#[test]
fn a_half_string_or_a_wiped_stretch_comes_back() {
    let (project, newer) = committed_and_newer();
    let text = pretty(&newer);
    for damaged in [text.replace("Note 2\"", "No"), spliced(&text, "2 works", "pass\"", &"\0".repeat(24))] {
        assert_eq!(mended(&project, PRD, &damaged), newer, "{damaged}");
    }
}

#[test]
fn fused_stories_are_parted_and_completed() {
    let (project, newer) = committed_and_newer();
    for lost_from in ["\"Note 2\"", "\"passes\": true,\n      \"notes\": \"Note 2"] {
        let kept = if lost_from == "\"Note 2\"" { "\"Note 2\",\n      " } else { "" };
        let damaged = spliced(&pretty(&newer), lost_from, "\"id\": \"US-3", kept);
        assert_eq!(mended(&project, PRD, &damaged), newer, "{damaged}");
    }
}

#[test]
fn a_lost_field_comes_back_as_it_was() {
    let (project, newer) = committed_and_newer();
    let damaged = pretty(&newer).replace("\"passes\": true,\n      \"notes\": \"Note 2", "\"notes\": \"Note 2");
    assert_eq!(mended(&project, PRD, &damaged), newer);
}

#[test]
fn features_outside_their_array_are_all_kept() {
    let feature = |name: &str| json!({"description": name, "steps": ["Open it"], "passes": false});
    let (one, two) = (feature("Search"), feature("Lend"));
    for damaged in [pretty(&one) + &pretty(&two), pretty(&json!([one])) + &pretty(&two)] {
        assert_eq!(mended(&Project::new(), FEATURES, &damaged), json!([one, two]), "{damaged}");
    }
}

#[test]
fn a_deleted_file_is_lost_and_only_an_unsafe_fix_brings_it_back() {
    let (project, _) = committed_and_newer();
    let committed = project.read(PRD);
    project.remove(PRD).run(&["fix"]);
    assert_eq!(project.codes(), ["entries-lost"]);
    project.run(&["fix", "--unsafe"]);
    assert_eq!(project.read(PRD), committed);
}

#[test]
fn a_repeated_key_goes_safely_only_with_the_same_value() {
    let project = Project::new();
    let with = |members: &str| format!("[{{\"description\": \"Search\", \"passes\": false, {members}}}]");
    for members in [
        r#""s": "\ud83d", "s": "\ud83e""#,
        r#""f": 1e999, "f": 2e999"#,
        r#""f": 0, "f": 1e-999"#,
        r#""a": 1, "b": 2, "a": 1, "b": 2"#,
    ] {
        project.write(FEATURES, with(members)).run(&["fix"]);
        assert_eq!(project.read(FEATURES), with(members));
    }
    project.write(FEATURES, with(r#""f": 1.0, "f": 1"#)).run(&["fix"]);
    assert_eq!(project.read(FEATURES), with(r#""f": 1"#));
}

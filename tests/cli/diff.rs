//! `stateward diff`.

use serde_json::{Value, json};

use crate::common::Project;

const PRD: &str = "ralph/prd.json";

fn story(id: &str, title: &str) -> Value {
    json!({"id": id, "title": title, "acceptanceCriteria": ["The page loads in a second", "Tests pass"], "passes": false})
}

fn committed() -> Project {
    let mut stories =
        [story("US-1", "Buy a ticket"), story("US-2", "Refund a ticket"), story("US-3", "Scan at the gate")];
    stories[2]["passes"] = true.into();
    let project = Project::with(PRD, &json!({"project": "ferry", "userStories": stories}));
    project.commit();
    project
}

#[test]
fn it_says_what_changed_and_points_out_weakened_criteria() {
    let project = committed();
    project.edit(PRD, |prd| {
        prd["project"] = "ferries".into();
        let stories = &mut prd["userStories"];
        (stories[0]["passes"], stories[0]["acceptanceCriteria"]) = (true.into(), json!(["The page loads"]));
        stories[1] = json!({"id": "US-4", "title": "Show delays", "passes": false});
        stories[2]["passes"] = false.into();
    });
    let expected = "\
ralph/prd.json: 1 added, 1 removed, 1 finished, 1 reopened, 1 marked done with changed criteria
  finished story US-1 'Buy a ticket'
    warning: marked done, while a criterion was reworded: 'The page loads in a second' → 'The page loads'
    warning: marked done, while a criterion was removed: 'Tests pass'
    acceptanceCriteria: removed 'The page loads in a second' and 'Tests pass'; added 'The page loads'
    passes: false → true
  added story US-4 'Show delays'
  removed story US-2 'Refund a ticket'
  reopened story US-3 'Scan at the gate'
    passes: true → false
  outside the entries
    project: 'ferry' → 'ferries'
";
    assert_eq!(project.cli("diff").exits(0).stdout, expected);
    let entry = project.cli("diff --output json").exits(0).json()["files"][0]["entries"][0].take();
    assert_eq!((&entry["name"], &entry["events"]), (&json!("US-1"), &json!(["finished"])));
    assert_eq!(entry["dropped_criteria"][1], json!({"before": "Tests pass", "after": null}));

    project.commit();
    assert_eq!(project.cli("diff").stdout, "No entry or field changed.\n");
    assert_eq!(project.cli("diff HEAD~ HEAD ralph").stdout, expected);
    assert_eq!(project.cli("diff HEAD~ -- ralph/prd.json").stdout, expected);
}

#[test]
fn reformatting_is_no_change_and_reordering_is_a_move() {
    let project = committed();
    project.write(PRD, project.read_json(PRD).to_string());
    assert_eq!(project.cli("diff --output json").json()["files"], json!([]));
    project.edit(PRD, |prd| prd["userStories"].as_array_mut().unwrap().rotate_left(1));
    assert_eq!(project.cli("diff").stdout, "ralph/prd.json: 1 moved\n  moved story US-1 'Buy a ticket'\n");
}

#[test]
fn users_text_stays_text() {
    let title = "<b>x</b> [a](b) *c* `d` | @team #12 https://example.org/`x \u{1b}[2J\n# Heading";
    let project = committed();
    project.edit(PRD, |prd| prd["userStories"][0]["title"] = title.into());
    assert!(!project.cli("diff").stdout.contains('\u{1b}'));
    let markdown = project.cli("diff --output markdown").exits(0).stdout;
    let (mut shown, mut headings) = (String::new(), 0);
    for event in pulldown_cmark::Parser::new_ext(&markdown, pulldown_cmark::Options::all()) {
        use pulldown_cmark::{Event, Tag};
        match event {
            Event::Text(text) => {
                assert!(!text.contains(['@', '#']) && !text.contains("://"), "{text}");
                shown += &text;
            }
            Event::Code(text) => shown += &text,
            Event::Start(Tag::Heading { .. }) => headings += 1,
            Event::Start(Tag::Paragraph | Tag::List(_) | Tag::Item) | Event::End(_) => {}
            other => panic!("{other:?} in:\n{markdown}"),
        }
    }
    assert_eq!(headings, 1);
    assert!(shown.contains(&title.replace('\u{1b}', "\\u{1b}").replace('\n', "\\n")), "{shown}");
}

#[test]
fn a_file_that_is_one_entry_is_followed_when_it_moves_and_its_body_counts() {
    let project = Project::new();
    let format = "[[format]]\nkind = 'card'\nfiles = ['cards/**/*.md']\n\
                  [[format.entries]]\nnoun = 'card'\nat = '$'\nid = 'id'\ndone = { state = 'done' }\n";
    project
        .write("stateward.toml", format)
        .write("cards/a.md", "---\nid: a\nstate: open\n---\n- [ ] Fast\n- [ ] Safe\n");
    project.commit();
    project.remove("cards/a.md").write("cards/old/a.md", "---\nid: a\nstate: done\n---\n- [x] Fast\n");
    let run = project.cli("diff").says("cards/old/a.md: was 'cards/a.md', 1 finished").says("was removed: 'Safe'");
    assert_eq!(run.stdout.matches("warning").count(), 1);
}

#[test]
fn what_cannot_be_compared_is_said() {
    let project = committed();
    project.write(PRD, "{\"userStories\": [").cli("diff").exits(0).says("the later version does not parse (line 1)");
    project.remove(PRD).cli("diff ralph/prd.json").exits(0).says("deleted file, 3 removed");
    project.cli("diff nowhere").exits(2).complains("nowhere is no revision");
    Project::new().cli("diff").exits(2).complains("no git repository; name a kept version");
}

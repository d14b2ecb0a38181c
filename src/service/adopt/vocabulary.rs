//! What the names of fields, and the words for states, usually mean.

use crate::syntax::Place;

pub const TITLES: [&str; 10] =
    ["title", "name", "subject", "summary", "text", "task", "content", "label", "question", "description"];
pub const STATES: [&str; 5] = ["status", "state", "stage", "column", "progress"];
/// Fields that are true for what is done.
pub const DONE_FLAGS: [&str; 9] =
    ["done", "isdone", "passes", "passed", "complete", "completed", "finished", "checked", "resolved"];
pub const DONE_WORDS: [&str; 12] = [
    "done",
    "complete",
    "completed",
    "closed",
    "finished",
    "resolved",
    "pass",
    "passed",
    "passing",
    "merged",
    "shipped",
    "fixed",
];
const OPEN_WORDS: [&str; 17] = [
    "todo",
    "open",
    "pending",
    "backlog",
    "ready",
    "doing",
    "progress",
    "active",
    "review",
    "blocked",
    "remaining",
    "draft",
    "planned",
    "optional",
    "cancelled",
    "deferred",
    "archive",
];

/// A name without its case and its signs: `depends_on` and `dependsOn` are one.
pub fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub fn mentions(name: &str, words: &[&str]) -> bool {
    let name = plain(name);
    words.iter().any(|word| name.contains(word))
}

pub fn is_one_of(name: &str, words: &[&str]) -> bool {
    words.contains(&plain(name).as_str())
}

/// Whether a value or the name of a list says how far something is.
pub fn names_a_state(text: &str) -> bool {
    text.len() < 30 && (mentions(text, &DONE_WORDS) || mentions(text, &OPEN_WORDS))
}

pub fn names_dependencies(field: &str) -> bool {
    mentions(field, &["depend", "blockedby", "prereq", "predecessor"])
        || is_one_of(field, &["deps", "after", "needs", "requires", "waitsfor", "waitson", "waitingon", "upstream"])
}

pub fn is_time(value: Place) -> bool {
    value.as_str().is_some_and(|text| {
        text.len() >= 10 && text.parse::<jiff::civil::DateTime>().is_ok() || text.parse::<jiff::Timestamp>().is_ok()
    })
}

/// The pattern of an id: `T-012` and `US-4` are both `a-9`.
pub fn pattern(id: &str) -> String {
    let class = |c: char| {
        if c.is_numeric() {
            '9'
        } else if c.is_alphabetic() {
            'a'
        } else {
            c
        }
    };
    let mut classes: Vec<char> = id.chars().map(class).collect();
    classes.dedup();
    classes.into_iter().collect()
}

/// The words of a name, in lower case.
fn words_of(name: &str) -> Vec<String> {
    let (mut spaced, mut previous) = (String::new(), ' ');
    for character in name.chars() {
        spaced.extend((character.is_uppercase() && previous.is_lowercase()).then_some(' '));
        spaced.extend(if character.is_alphabetic() { character } else { ' ' }.to_lowercase());
        previous = character;
    }
    spaced.split_whitespace().map(String::from).collect()
}

/// For a list that is named after a state, the rest of its name: "tasks" for `tasksInProgress`.
pub fn subject_of_stage(list: &str) -> Option<String> {
    let is_about_state = |word: &String| names_a_state(word) || is_one_of(word, &["in", "to", "do"]);
    let subject: Vec<String> = words_of(list).into_iter().filter(|word| !is_about_state(word)).collect();
    names_a_state(list).then(|| subject.join(" "))
}

/// What one of the things in a list of this name is called: `userStories` holds each "user story".
pub fn noun_for(list: &str) -> String {
    let words = words_of(list).join(" ");
    let sibilant =
        words.strip_suffix("es").filter(|stem| ["ss", "x", "ch", "sh"].iter().any(|end| stem.ends_with(end)));
    match (words.strip_suffix("ies"), sibilant, words.strip_suffix('s')) {
        (Some(stem), ..) => format!("{stem}y"),
        (_, Some(stem), _) => stem.into(),
        (.., Some(stem)) if stem.len() > 1 && !stem.ends_with(['s', 'u']) => stem.into(),
        _ => "entry".into(),
    }
}

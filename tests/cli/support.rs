//! Assertions and shorthands that the tests of this program share.

use serde_json::{Value, json};

use crate::common::{Project, Run};

pub const NONE: [&str; 0] = [];

impl Run {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{self:#?}");
        self
    }

    /// Standard output has `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in:\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Standard error has `text`.
    #[track_caller]
    pub fn complains(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}\n{}", self.stderr, self.stdout);
        self
    }

    #[track_caller]
    pub fn is_silent(&self) {
        assert_eq!((self.status, &*self.stdout, &*self.stderr), (0, "", ""));
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{self:#?}"))
    }
}

impl Project {
    /// A project of one file.
    pub fn with(name: &str, content: &Value) -> Self {
        let project = Self::new();
        project.write_json(name, content);
        project
    }

    /// Runs a command line whose arguments have no spaces.
    pub fn cli(&self, line: &str) -> Run {
        self.run(&line.split_whitespace().collect::<Vec<_>>())
    }

    pub fn edit(&self, name: &str, change: impl FnOnce(&mut Value)) -> &Self {
        let mut content = self.read_json(name);
        change(&mut content);
        self.write_json(name, &content)
    }

    /// Each finding as `severity code pointer`.
    pub fn verdicts(&self) -> Vec<String> {
        let words = |finding: &Value| ["severity", "code", "pointer"].map(|key| text(&finding[key])).join(" ");
        self.findings(&[]).iter().map(|finding| words(finding).trim_end().into()).collect()
    }

    /// The project's one finding.
    #[track_caller]
    pub fn only_finding(&self) -> Value {
        let mut findings = self.findings(&[]);
        assert_eq!(findings.len(), 1, "{findings:#?}");
        findings.remove(0)
    }

    pub fn hook(&self, event: &str, input: Value) -> Run {
        let event = json!({"hook_event_name": event, "cwd": self.root, "tool_name": "Write", "tool_input": input});
        self.run_with_input(&["hook"], &event.to_string())
    }

    /// Asks the hook whether `content` may replace a file.
    pub fn before_write(&self, name: &str, content: impl ToString) -> Run {
        self.hook("PreToolUse", json!({"file_path": self.path(name), "content": content.to_string()}))
    }
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// The text of `field` in each item of `list`.
pub fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| text(&item[field])).collect()
}

/// Removes the member or item at a JSON Pointer.
pub fn remove(document: &mut Value, pointer: &str) {
    let (parent, last) = pointer.rsplit_once('/').unwrap();
    match document.pointer_mut(parent).unwrap() {
        Value::Array(items) => drop(items.remove(last.parse().unwrap())),
        object => drop(object.as_object_mut().unwrap().shift_remove(last).unwrap()),
    }
}

pub fn without(mut document: Value, pointer: &str) -> Value {
    remove(&mut document, pointer);
    document
}

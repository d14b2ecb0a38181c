//! What can be done about a finding.

use std::path::PathBuf;
use std::sync::Arc;

use ropey::Rope;
use serde::{Deserialize, Serialize};

use crate::syntax::{Document, Place};
use crate::text::{Span, TextEdit};

/// The kind of a fix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Action {
    /// Add a missing field.
    AddField,
    /// Fill a missing or empty file.
    Initialize,
    /// Save the file's bytes beside it and start again from the defaults.
    BackupAndReset,
    /// Mend the syntax.
    RepairSyntax,
    /// Bring back an earlier version, or entries of one.
    Restore,
    /// Any other change.
    Edit,
}

/// Who may apply a fix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Safety {
    /// There is one reading, and nothing is dropped or invented.
    Safe,
    /// Data may be gone, or is guessed.
    Unsafe,
    /// Only a person can say whether this is right.
    Choice,
}

impl Safety {
    pub fn safe_if(certain: bool) -> Self {
        if certain { Self::Safe } else { Self::Unsafe }
    }
}

/// What a fix does.
#[derive(Clone, Debug)]
pub enum Change {
    Edit(Arc<[TextEdit]>),
    /// Replaces the whole text, after a backup.
    Replace(Arc<Rope>),
    /// Creates a file.
    Create {
        path: PathBuf,
        text: String,
    },
    /// Writes the same text as plain UTF-8, which only the disk can do.
    Reencode,
    /// Runs the format's command of this name.
    Command(&'static str),
}

impl Change {
    pub fn replace(text: impl Into<Rope>) -> Self {
        Self::Replace(Arc::new(text.into()))
    }

    /// `document` after this change. Nothing, if the change is not one to its text.
    pub fn applied_to(&self, document: &Document) -> Option<Document> {
        match self {
            Self::Edit(edits) => Some(document.edited(edits)),
            Self::Replace(text) => Some(Document::read(document.dialect(), Rope::clone(text))),
            Self::Reencode => Some(document.clone()),
            Self::Create { .. } | Self::Command(_) => None,
        }
    }

    /// The change as edits of `document`, if edits can make it.
    pub fn edits_to(&self, document: &Document) -> Option<Arc<[TextEdit]>> {
        match self {
            Self::Edit(edits) => Some(edits.clone()),
            Self::Replace(text) => Some([TextEdit::replace(document.span(), text.to_string())].into()),
            Self::Reencode | Self::Create { .. } | Self::Command(_) => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Fix {
    pub action: Action,
    pub title: String,
    pub safety: Safety,
    pub change: Change,
}

impl Fix {
    pub fn new(action: Action, safety: Safety, title: impl Into<String>, change: Change) -> Self {
        Self { action, title: title.into(), safety, change }
    }

    pub fn edits(
        action: Action,
        safety: Safety,
        title: impl Into<String>,
        edits: impl IntoIterator<Item = TextEdit>,
    ) -> Self {
        Self::new(action, safety, title, Change::Edit(edits.into_iter().collect()))
    }

    /// Nothing, where the dialect could not write the edit.
    pub fn edit(safety: Safety, title: impl Into<String>, edit: Option<TextEdit>) -> Option<Self> {
        Some(Self::edits(Action::Edit, safety, title, [edit?]))
    }
}

/// Where a finding is now, for making its fixes.
pub struct Site<'a> {
    pub document: &'a Document,
    pub root: Place<'a>,
    /// The value that the finding marks, and its container.
    pub place: Place<'a>,
    pub parent: Option<Place<'a>>,
    /// The format's defaults, with the present time filled in.
    pub defaults: &'a serde_json::Value,
}

impl<'a> Site<'a> {
    pub fn at(document: &'a Document, span: Span, defaults: &'a serde_json::Value) -> Option<Self> {
        let mut trail = document.trail_to(span);
        Some(Self { document, root: document.root()?, place: trail.pop()?, parent: trail.pop(), defaults })
    }
}

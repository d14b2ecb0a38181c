//! Validating, recovering, reading and updating agentful's state files.
//!
//! `project` is the folder that holds `.agentful`, and `name` is a file in it, such as
//! `completion.json`. [`validate_file`], [`is_valid`], [`get`] and the updates also take Framework
//! Developer's `00-project-state.json`. Values are those of `serde_json` 1.
//!
//! ```
//! use serde_json::json;
//! use stateward::state;
//!
//! # let folder = tempfile::tempdir()?;
//! # let project = folder.path();
//! let report = state::validate_all(project, state::Options::default().auto_recover(true));
//! assert!(report.valid, "{report}");
//!
//! state::update(project, "completion.json", json!({"overall_progress": 75}))?;
//! assert_eq!(state::get(project, "completion.json")?["overall_progress"], 75);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod file;
mod recover;
mod report;
mod rewrite;
mod update;

pub(crate) use file::StateFile;
pub use report::{Options, Report, validate_all};

use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use crate::finding::Action;
use crate::host::{Disk, now};
use crate::syntax::Document;
use crate::text::{printable, quoted};

/// Why a state file was not read or written. The file is as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No state file has this name.
    #[error("Unknown state file: {}", printable(.0))]
    UnknownFile(String),
    /// The file is missing, is not a JSON object or lacks a required field, and was not recovered.
    #[error("{0}")]
    Invalid(String),
    /// The update would remove this required field.
    #[error("Update would remove required field {}", quoted(.0))]
    RequiredField(String),
    /// The update is not a JSON object, or is nested too deeply.
    #[error("An update must be a JSON object, nested at most 256 deep")]
    NotAnObject,
    /// The file could not be written, or another program changed it meanwhile.
    #[error("{0}")]
    Write(String),
}

/// What agentful asks of one of its files.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Schema {
    /// The file's name in `.agentful`.
    pub name: String,
    /// What it is for.
    pub description: String,
    /// The fields without which it is invalid.
    pub required_fields: Vec<String>,
    /// What a new file holds, with the present time filled in.
    pub defaults: Value,
    /// Whether it may be absent.
    pub optional: bool,
}

/// The verdict on one file.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Validation {
    /// Whether it exists, is a JSON object and has its required fields.
    pub valid: bool,
    /// The first reason why not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// agentful's name for the recovery. For [`Action::BackupAndReset`], [`recover`] tries to repair first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<Action>,
    /// The first required field that is absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing_field: Option<String>,
    /// The content of a valid file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Value>,
    /// Whether [`validate_all`] recovered it just now.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub recovered: bool,
}

/// agentful's seven files, in its own order.
pub fn schemas() -> Vec<Schema> {
    let schema = |file: StateFile| {
        let format = &file.subject.format;
        Schema {
            name: file.name.into(),
            description: format.schema().at(&[]).text("description").unwrap_or_default().into(),
            required_fields: file.required_fields().into_iter().map(Into::into).collect(),
            defaults: format.defaults(&file.subject.project, now()).unwrap_or_default(),
            optional: !format.manifest.required,
        }
    };
    StateFile::of_agentful(Path::new(".")).map(schema).collect()
}

/// What a new file of this name holds. Nothing, for a name that is not in [`schemas`].
pub fn defaults(name: &str) -> Option<Value> {
    schemas().into_iter().find(|schema| schema.name == name).map(|schema| schema.defaults)
}

/// Judges one file, and changes nothing.
pub fn validate_file(project: impl AsRef<Path>, name: &str) -> Result<Validation, Error> {
    let state = StateFile::named(project.as_ref(), name)?;
    Ok(state.validation(&Disk::read(&state.subject.path, crate::syntax::JSON)))
}

/// Whether the file exists and is valid.
pub fn is_valid(project: impl AsRef<Path>, name: &str) -> bool {
    StateFile::named(project.as_ref(), name).is_ok_and(|state| state.read().is_ok())
}

/// Makes the file valid, and gives a line for each step: none, if there was nothing to do.
///
/// A missing file is created, and every missing field is added. A file that does not parse is
/// backed up and then repaired, salvaged or restored; it is reset only if nothing of it can be read.
pub fn recover(project: impl AsRef<Path>, name: &str) -> Result<Vec<String>, Error> {
    StateFile::named(project.as_ref(), name)?.recover()
}

/// The content of a valid file. Call [`recover`] first to have an invalid one mended.
pub fn get(project: impl AsRef<Path>, name: &str) -> Result<Value, Error> {
    Ok(value_of(&StateFile::named(project.as_ref(), name)?.read()?))
}

/// Sets the top-level fields that the object `fields` has, as [`update_with`] does.
pub fn update(project: impl AsRef<Path>, name: &str, fields: Value) -> Result<Value, Error> {
    let Value::Object(fields) = fields else { return Err(Error::NotAnObject) };
    update_with(project, name, |state| fields.into_iter().for_each(|(key, value)| state[key] = value))
}

/// Lets `change` edit the file's content, writes what differs, and gives the new content.
///
/// An invalid file of agentful's is recovered first. Removing a required field is refused, and the
/// old bytes are backed up before entries are dropped. The file's folder is locked against other
/// threads and processes while `change` runs, so `change` must not itself recover or update a file.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let project = folder.path();
/// let state = stateward::state::update_with(project, "completion.json", |state| {
///     state["features_total"] = (state["features_total"].as_u64().unwrap_or(0) + 1).into();
/// })?;
/// assert_eq!(state["features_total"], 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn update_with(project: impl AsRef<Path>, name: &str, change: impl FnOnce(&mut Value)) -> Result<Value, Error> {
    let updated = StateFile::named(project.as_ref(), name)?.update(|document, root| {
        let mut value = root.to_json();
        change(&mut value);
        rewrite::spelt_like(document, Some(root), &value)
    })?;
    Ok(value_of(&updated.document))
}

fn value_of(document: &Document) -> Value {
    document.root().map(|root| root.to_json()).unwrap_or_default()
}

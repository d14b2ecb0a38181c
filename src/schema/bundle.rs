//! Joining a schema and the local files it refers to into one document.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use crate::text::quoted;
use crate::workspace::normalize;

/// The name under which validators find the bundled schema.
pub(super) const BUNDLE_URI: &str = "urn:stateward:schema";

const FILES_KEY: &str = "x-files";

/// Why a schema cannot be used, and where.
#[derive(Clone, Debug)]
pub struct SchemaError {
    pub file: PathBuf,
    pub pointer: String,
    pub message: String,
}

/// A schema whose every `$ref` is [`BUNDLE_URI`] and a JSON Pointer into it.
pub(super) struct Bundle {
    pub root: Value,
    /// The files it was made of. The first is the root, and the others lie under [`FILES_KEY`].
    files: Vec<PathBuf>,
}

pub(super) fn escape(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// Calls `visit` with each subschema that is an object, and its pointer.
pub(super) fn walk<'a>(schema: &'a Value, pointer: &str, visit: &mut impl FnMut(&'a Map<String, Value>, &str)) {
    let Some(keywords) = schema.as_object() else { return };
    visit(keywords, pointer);
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            (
                "properties" | "patternProperties" | "$defs" | "definitions" | "dependentSchemas" | "dependencies",
                Value::Object(named),
            ) => {
                named
                    .iter()
                    .for_each(|(name, inner)| walk(inner, &format!("{pointer}/{keyword}/{}", escape(name)), visit));
            }
            ("allOf" | "anyOf" | "oneOf" | "prefixItems" | "items", Value::Array(listed)) => {
                listed
                    .iter()
                    .enumerate()
                    .for_each(|(index, inner)| walk(inner, &format!("{pointer}/{keyword}/{index}"), visit));
            }
            (
                "items"
                | "additionalItems"
                | "unevaluatedItems"
                | "contains"
                | "additionalProperties"
                | "unevaluatedProperties"
                | "propertyNames"
                | "not"
                | "if"
                | "then"
                | "else",
                _,
            ) => walk(value, &format!("{pointer}/{keyword}"), visit),
            _ => {}
        }
    }
}

impl Bundle {
    pub fn load(path: &Path, read: &dyn Fn(&Path) -> Result<Value, SchemaError>) -> Result<Self, SchemaError> {
        let (mut files, mut schemas) = (vec![path.to_owned()], vec![read(path)?]);
        // What each `$id` and `$anchor` names, and each `$ref` with its file and its place in that file.
        let (mut names, mut references) = (HashMap::new(), Vec::new());
        let mut next = 0;
        while next < files.len() {
            let first_new = references.len();
            walk(&schemas[next], "", &mut |keywords, pointer| {
                let text = |keyword: &str| keywords.get(keyword).and_then(Value::as_str);
                let anchors =
                    [text("$anchor"), text("$dynamicAnchor"), text("$id").and_then(|id| id.strip_prefix('#'))];
                names.extend(
                    anchors
                        .into_iter()
                        .flatten()
                        .map(|anchor| (format!("{next}#{anchor}"), (next, pointer.to_owned()))),
                );
                names.extend(text("$id").map(|id| (id.trim_end_matches('#').to_owned(), (next, pointer.to_owned()))));
                references.extend(text("$ref").map(|target| (next, pointer.to_owned(), target.to_owned())));
            });
            for (_, pointer, target) in &references[first_new..] {
                let resource = target.split('#').next().unwrap_or_default();
                let file = sibling(&files[next], resource);
                if !resource.is_empty()
                    && !resource.contains(':')
                    && !names.contains_key(resource)
                    && !files.contains(&file)
                {
                    let at_reference = |error: SchemaError| SchemaError {
                        file: files[next].clone(),
                        pointer: format!("{pointer}/$ref"),
                        ..error
                    };
                    schemas.push(read(&file).map_err(at_reference)?);
                    files.push(file);
                }
            }
            next += 1;
        }
        for (file, pointer, target) in references {
            let (resource, fragment) = target.split_once('#').unwrap_or((&target, ""));
            let by_path = || {
                files
                    .iter()
                    .position(|known| *known == sibling(&files[file], resource))
                    .map(|index| (index, String::new()))
            };
            let resource = if resource.is_empty() {
                Some((file, String::new()))
            } else {
                names.get(resource).cloned().or_else(by_path)
            };
            let found = resource.and_then(|(index, base)| match fragment {
                _ if fragment.is_empty() || fragment.starts_with('/') => {
                    Some((index, base + &percent_decoded(fragment)))
                }
                anchor => names.get(&format!("{index}#{anchor}")).cloned(),
            });
            let Some((index, inner)) = found.filter(|(index, inner)| schemas[*index].pointer(inner).is_some()) else {
                let cause = if target.contains("://") {
                    "is remote, and nothing is ever fetched; copy that schema into the project"
                } else {
                    "leads nowhere"
                };
                let message = format!("The reference {} {cause}", quoted(&target));
                return Err(SchemaError { file: files[file].clone(), pointer: pointer + "/$ref", message });
            };
            let prefix = if index == 0 { String::new() } else { format!("/{FILES_KEY}/{index}") };
            if let Some(schema) = schemas[file].pointer_mut(&pointer) {
                schema["$ref"] = reference(&(prefix + &inner)).into();
            }
        }
        for (index, pointer) in names.values() {
            schemas[*index]
                .pointer_mut(pointer)
                .and_then(Value::as_object_mut)
                .map(|schema| schema.shift_remove("$id"));
        }
        let mut root = std::mem::take(&mut schemas[0]);
        if schemas.len() > 1 {
            root[FILES_KEY] = schemas.into();
        }
        Ok(Self { root, files })
    }

    /// Calls `visit` with every subschema of every file.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Map<String, Value>, &str)) {
        walk(&self.root, "", visit);
        (1..self.files.len())
            .for_each(|index| walk(&self.root[FILES_KEY][index], &format!("/{FILES_KEY}/{index}"), visit));
    }

    /// The bundle with references that need no registry.
    pub fn portable(&self) -> Value {
        let mut root = self.root.clone();
        self.walk(&mut |keywords, pointer| {
            let local =
                keywords.get("$ref").and_then(Value::as_str).and_then(|reference| reference.strip_prefix(BUNDLE_URI));
            if let Some((local, schema)) = local.zip(root.pointer_mut(pointer)) {
                schema["$ref"] = local.into();
            }
        });
        root
    }

    /// An error at `pointer` of the bundle, placed in the file it came from.
    pub fn error(&self, pointer: &str, message: String) -> SchemaError {
        let in_file = pointer.strip_prefix(&format!("/{FILES_KEY}/")).and_then(|rest| {
            let (index, inner) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            Some((self.files.get(index.parse::<usize>().ok()?)?, inner))
        });
        let (file, pointer) = in_file.unwrap_or((&self.files[0], pointer));
        SchemaError { file: file.clone(), pointer: pointer.into(), message }
    }
}

fn sibling(file: &Path, relative: &str) -> PathBuf {
    normalize(&file.with_file_name("").join(percent_decoded(relative)))
}

fn percent_decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into()
}

pub(super) fn reference(pointer: &str) -> String {
    const ESCAPED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'/').remove(b'$').remove(b'~').remove(b'-').remove(b'_');
    format!("{BUNDLE_URI}#{}", percent_encoding::utf8_percent_encode(pointer, ESCAPED))
}

/// The pointer of a bundled `$ref`.
pub(super) fn target(reference: &Value) -> Option<String> {
    Some(percent_decoded(reference.as_str()?.split_once('#')?.1))
}

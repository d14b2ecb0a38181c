//! Joining a schema and the local files it refers to into one document.

use std::path::{Path, PathBuf};

use jsonptr::Token;
use jsonschema::Draft;
use serde_json::{Map, Value, json};

use super::resolve::{Location, Read, Resolver};

/// The name under which validators find the bundled schema.
pub(super) const BUNDLE_URI: &str = "urn:stateward:schema";

const FILES_KEY: &str = "x-files";

/// The keywords that name a subschema. Once references are pointers they could only clash.
const NAMES: [&str; 4] = ["$id", "$anchor", "$dynamicAnchor", "$recursiveAnchor"];

/// Why a schema cannot be used, and where.
#[derive(Clone, Debug)]
pub struct SchemaError {
    pub file: PathBuf,
    pub pointer: String,
    pub message: String,
}

/// A schema whose every reference is a `$ref` of [`BUNDLE_URI`] and a JSON Pointer into it.
pub(super) struct Bundle {
    pub root: Value,
    /// The files it was made of. The first is the root, and the others lie under [`FILES_KEY`].
    files: Vec<PathBuf>,
    /// The pointers from which a walk reaches every subschema.
    starts: Vec<String>,
    pub draft: Draft,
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
                named.iter().for_each(|(name, inner)| {
                    walk(inner, &format!("{pointer}/{keyword}/{}", Token::new(name).encoded()), visit)
                });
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
    pub fn load(path: &Path, read: Read) -> Result<Self, SchemaError> {
        let mut resolver = Resolver::new(path, read)?;
        let references = resolver.resolve()?;
        let (files, mut schemas): (Vec<PathBuf>, Vec<Value>) = resolver.files.into_iter().unzip();
        for (file, pointer) in &resolver.subschemas {
            if let Some(Value::Object(keywords)) = schemas[*file].pointer_mut(pointer) {
                keywords.retain(|keyword, _| !NAMES.contains(&keyword.as_str()));
            }
        }
        for (written, target) in references {
            let Some(Value::Object(keywords)) = schemas[written.at.0].pointer_mut(&written.at.1) else { continue };
            let target = reference(&bundled(&target));
            if written.keyword == "$ref" {
                keywords["$ref"] = target.into();
            } else if let Value::Array(parts) = keywords.entry("allOf").or_insert(json!([])) {
                parts.push(json!({"$ref": target}));
                keywords.shift_remove(written.keyword);
            }
        }
        let mut root = std::mem::take(&mut schemas[0]);
        if schemas.len() > 1 {
            root[FILES_KEY] = schemas.into();
        }
        Ok(Self { root, files, starts: resolver.starts.iter().map(bundled).collect(), draft: resolver.draft })
    }

    /// Calls `visit` with every subschema of every file.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Map<String, Value>, &str)) {
        self.parts().for_each(|(start, part)| walk(part, start, visit));
    }

    /// The subschemas that no keyword leads to, with their pointers. The root, which refers to them, is last.
    pub fn parts(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.starts.iter().rev().filter_map(|start| Some((start.as_str(), self.root.pointer(start)?)))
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

/// The pointer that a subschema has in the bundle.
fn bundled((file, pointer): &Location) -> String {
    if *file == 0 { pointer.clone() } else { format!("/{FILES_KEY}/{file}{pointer}") }
}

pub(super) fn percent_decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into()
}

/// A path or a pointer as a part of a URI.
pub(super) fn encoded(text: &str) -> String {
    const ESCAPED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'/').remove(b'$').remove(b'~').remove(b'-').remove(b'_');
    percent_encoding::utf8_percent_encode(text, ESCAPED).to_string()
}

pub(super) fn reference(pointer: &str) -> String {
    format!("{BUNDLE_URI}#{}", encoded(pointer))
}

/// The pointer of a bundled `$ref`.
pub(super) fn target(reference: &Value) -> Option<String> {
    Some(percent_decoded(reference.as_str()?.split_once('#')?.1))
}

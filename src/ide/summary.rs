//! A file summed up, for the code lens and an editor's status item.

use super::{Open, excerpt};

/// How far the file's work is, in a few words each.
pub fn progress(Open { subject, document, .. }: Open) -> Vec<String> {
    let Some(root) = document.root() else { return Vec::new() };
    let mut parts: Vec<String> = subject.format.behaviour().headline(root).iter().map(|part| excerpt(part)).collect();
    parts.extend(subject.format.manifest.progress.as_ref().and_then(|progress| progress.describe(root)));
    parts
}

//! A story list that is wrapped in `prd`, where the loop does not look.

use crate::finding::edits::NewEntry;
use crate::finding::{Finding, Fix, Safety, Site, edits};
use crate::rules::Check;
use crate::text::json_string;

pub(super) fn check(check: &Check, findings: &mut [Finding]) {
    let wrapper =
        check.root.get("prd").filter(|wrapper| ["userStories", "tasks"].iter().any(|key| wrapper.get(key).is_some()));
    let missing = findings.iter_mut().find(|finding| finding.missing.as_deref() == Some("userStories"));
    if let Some((missing, key)) = missing.zip(wrapper.and_then(|wrapper| wrapper.key_span())) {
        let message =
            "Missing required field 'userStories': everything is wrapped in 'prd', where the loop does not look";
        *missing = Finding::error("missing-field", key, message).fixed_by(unwrap);
    }
}

fn unwrap(site: &Site) -> Option<Fix> {
    let outer = site.root.entries().filter(|member| member.key() != Some("prd"));
    let members: Vec<NewEntry> =
        outer.chain(site.place.entries()).map(|member| NewEntry::copy_of(site.document, member)).collect();
    let clashes = site.place.entries().any(|inner| inner.key().is_some_and(|key| site.root.get(key).is_some()));
    let texts: Vec<String> = members
        .iter()
        .map(|member| format!("{}:{}", json_string(member.key.as_deref().unwrap_or_default()), member.json))
        .collect();
    let edit = edits::set(site.document, site.root, &format!("{{{}}}", texts.join(",")));
    (site.root.is_sound() && !clashes)
        .then(|| Fix::edit(Safety::Unsafe, "Move the fields of 'prd' to the top level, keeping all of them", edit))
}

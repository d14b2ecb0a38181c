//! What a field means, and what it may hold.

use jiff::Timestamp;
use serde_json::Value;

use super::navigation::referent;
use super::{Open, excerpt, trail_at};
use crate::text::{Span, join_some};

/// Plain text throughout.
pub struct Hover {
    pub span: Span,
    pub title: String,
    pub paragraphs: Vec<String>,
}

pub fn hover(file: Open, offset: usize) -> Option<Hover> {
    let Open { subject, document, .. } = file;
    let trail = trail_at(document, offset);
    let (place, holders) = trail.split_last()?;
    let referent = referent(file, offset).and_then(|it| Some((it.from, format!("Refers to: {}", excerpt(&it.title?)))));
    let own = place.key_span().into_iter().chain([place.mark()]).find(|span| span.touches(Span::empty(offset)));
    let Some(span) = own else {
        // A reference in prose is no value of the tree.
        let (span, words) = referent?;
        return Some(Hover { span, title: excerpt(&document.slice(span)), paragraphs: vec![words] });
    };
    let (schema, holder) = (subject.format.schema().at(&trail), subject.format.schema().at(holders));
    // An item that has no words of its own is explained by its list.
    let description =
        schema.text("description").or_else(|| holder.text("description").filter(|_| place.key().is_none()));
    let mut paragraphs: Vec<String> = description.into_iter().map(Into::into).collect();

    let listed = |values: &[&Value]| join_some(values.iter().map(|value| excerpt(&value.to_string())), "or", 30);
    let examples: Vec<&Value> = schema.listed("examples").iter().collect();
    paragraphs.extend(match (&schema.allowed()[..], schema.text("x-expected"), &schema.types()[..]) {
        (allowed @ [_, ..], ..) => Some(format!("Allowed: {}", listed(allowed))),
        (_, Some(expected), _) => Some(format!("Allowed: {expected}")),
        _ if schema.is_time() => Some("Allowed: a time such as 2026-03-04T08:00:00Z".into()),
        _ if !examples.is_empty() => Some(format!("For example: {}", listed(&examples))),
        (.., types @ [_, ..]) => Some(format!("Type: {}", types.join(" or "))),
        _ => None,
    });
    let default_at = |now: Timestamp| {
        let defaults = subject.format.defaults(&subject.project, now)?;
        defaults.pointer(&document.pointer(span.start)).filter(|value| !value.is_object()).cloned()
    };
    paragraphs.extend(match schema.keyword("default").cloned().or_else(|| default_at(Timestamp::UNIX_EPOCH)) {
        Some(default) if default_at(Timestamp::MAX).is_some_and(|later| later != default && later.is_string()) => {
            Some("Default: the present time".into())
        }
        default => default.map(|default| format!("Default: {}", excerpt(&default.to_string()))),
    });
    paragraphs.extend(referent.map(|(_, words)| words));
    let name = trail.iter().rev().find_map(|place| place.key()).map_or(subject.format.kind().into(), excerpt);
    let is_required = place.key().is_some_and(|key| holder.required().contains(&key));
    let title = if is_required { format!("{name} (required)") } else { name };
    (!paragraphs.is_empty()).then_some(Hover { span, title, paragraphs })
}

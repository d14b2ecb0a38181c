//! Reading a mended copy of a text, and moving its tree back onto the original.

use crate::syntax::{Built, BuiltEntry, Fault, Integrity, Place};
use crate::text::{Span, TextEdit};

pub(super) struct Mended {
    pub text: String,
    /// For each edit, what it wrote in the copy and what that replaced in the original.
    edits: Vec<(Span, Span)>,
    origin: usize,
    /// Whether the edits drop entries, so that the containers around them are not whole.
    pub drops_entries: bool,
}

impl Mended {
    /// `text`, which starts at `origin`, with `edits`. They are in order and do not overlap.
    pub fn new(text: &str, origin: usize, edits: &[TextEdit]) -> Self {
        let (mut copy, mut spans, mut reached) = (String::new(), Vec::new(), 0);
        for edit in edits {
            copy.push_str(&text[reached..edit.span.start - origin]);
            spans.push((Span::new(copy.len(), copy.len() + edit.text.len()), edit.span));
            copy.push_str(&edit.text);
            reached = edit.span.end - origin;
        }
        Self { text: copy + &text[reached..], edits: spans, origin, drops_entries: false }
    }

    fn offset(&self, at: usize) -> usize {
        match self.edits[..self.edits.partition_point(|(written, _)| written.start <= at)].last() {
            None => self.origin + at,
            Some((written, replaced)) if at < written.end => replaced.start,
            Some((written, replaced)) => replaced.end + at - written.end,
        }
    }

    fn span(&self, span: Span) -> Span {
        Span::new(self.offset(span.start), self.offset(span.end))
    }

    pub fn fault(&self, fault: Fault) -> Fault {
        fault.moved(|span| self.span(span))
    }

    pub fn root(&self, root: &Built) -> Built {
        self.value(root.place(), 0, self.text.len())
    }

    /// No other value lies between `from` and `until`.
    fn value(&self, place: Place, from: usize, until: usize) -> Built {
        let span = self.span(place.span());
        if place.nth(0).is_none_or(Place::is_inside_alias) {
            return Built::scalar(span, place.value().clone());
        }
        let ends = place.all_entries().skip(1).map(|next| next.entry_span().start).chain([until]);
        let entries = place.all_entries().zip(ends).map(|(entry, until)| BuiltEntry {
            start: self.offset(entry.entry_span().start),
            key: entry.key().map(|key| (key.into(), entry.key_span().map_or(0, |key| self.span(key).len()))),
            value: self.value(entry, entry.span().start, until),
            faults: entry.entry_faults().map(|fault| self.fault(fault)).collect(),
        });
        let next_edit = self.edits.get(self.edits.partition_point(|(written, _)| written.start < from));
        let may_lack_entries = self.drops_entries && next_edit.is_some_and(|(written, _)| written.start <= until);
        let integrity = place.integrity().max(if may_lack_entries { Integrity::Partial } else { Integrity::Whole });
        let build = if place.is_object() { Built::object } else { Built::array };
        build(span, place.opener().len() as u8, entries.collect(), integrity)
    }
}

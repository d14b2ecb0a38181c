//! Merge conflicts. Git's markers cut across entries, so each side is read as a whole document and
//! the two are compared entry by entry.

use foldhash::HashMap;

use super::repair;
use crate::edit;
use crate::finding::{Action, Fix, Safety};
use crate::syntax::NewEntry;
use crate::syntax::{Document, Fault, FaultKind, Mend, Place};
use crate::text::{Span, TextEdit, count, edits_between, quoted};

/// One conflict, from its first marker's line to its last one's.
struct Hunk {
    span: Span,
    ours: Side,
    base: Option<Span>,
    theirs: Side,
}

struct Side {
    label: String,
    span: Span,
}

impl Hunk {
    fn at(document: &Document, start: usize) -> Option<Self> {
        let (mut at, mut markers) = (start, Vec::new());
        for line in document.text().lines_at(document.text().byte_to_line(start)) {
            let span = Span::new(at, at + line.len_bytes());
            at = span.end;
            let first = line.bytes().next().filter(|first| b"<|=>".contains(first));
            if let Some(marker) = first.filter(|&first| line.bytes().take_while(|&byte| byte == first).count() >= 7) {
                markers.push((marker, span));
                if marker == b'>' || marker == b'<' && markers.len() > 1 {
                    break;
                }
            }
        }
        let (first, base, middle, last) = match markers[..] {
            [(b'<', first), (b'=', middle), (b'>', last)] => (first, None, middle, last),
            [(b'<', first), (b'|', base), (b'=', middle), (b'>', last)] => (first, Some(base), middle, last),
            _ => return None,
        };
        let side = |marker: Span, span: Span| Side {
            label: document.slice(marker).trim_matches(['<', '>', ' ', '\r', '\n']).into(),
            span,
        };
        Some(Self {
            span: Span::new(first.start, last.end),
            ours: side(first, Span::new(first.end, base.unwrap_or(middle).start)),
            base: base.map(|base| Span::new(base.end, middle.start)),
            theirs: side(last, Span::new(middle.end, last.start)),
        })
    }

    fn keep(&self, side: Span) -> [TextEdit; 2] {
        [TextEdit::delete(Span::new(self.span.start, side.start)), TextEdit::delete(Span::new(side.end, self.span.end))]
    }
}

/// An action for each side of the conflict that starts at `fault`.
pub(super) fn sides(document: &Document, fault: &Fault) -> Vec<Fix> {
    let Some(hunk) = Hunk::at(document, fault.span.start) else { return Vec::new() };
    let lines = |side: &Side| count(document.slice(side.span).lines().count(), "line", "lines");
    let keep = |name: &str, kept: &Side, dropped: &Side| {
        let title = format!(
            "Keep {name} side {} ({}) and drop the other ({})",
            quoted(&kept.label),
            lines(kept),
            lines(dropped)
        );
        Fix::edits(Action::RepairSyntax, Safety::Choice, title, hunk.keep(kept.span))
    };
    vec![keep("our", &hunk.ours, &hunk.theirs), keep("their", &hunk.theirs, &hunk.ours)]
}

/// Both sides together, if each only added entries.
pub(super) fn join(document: &Document) -> Option<Mend> {
    let starts = document.faults().iter().filter(|fault| fault.kind == FaultKind::Conflict);
    let hunks: Vec<Hunk> = starts.map(|fault| Hunk::at(document, fault.span.start)).collect::<Option<_>>()?;
    // Git shows an empty side where one removed what the other changed.
    if hunks.iter().any(|hunk| hunk.base.is_none() && (hunk.ours.span.len() == 0 || hunk.theirs.span.len() == 0)) {
        return None;
    }
    let version = |side: fn(&Hunk) -> Option<Span>| -> Option<Document> {
        let edits: Vec<_> = hunks.iter().map(|hunk| Some(hunk.keep(side(hunk)?))).collect::<Option<_>>()?;
        let version = document.edited(&edits.concat());
        if version.faults().iter().any(|fault| matches!(fault.kind, FaultKind::Conflict | FaultKind::ConflictEnd)) {
            return None;
        }
        let safely = || repair(&version).filter(|repair| repair.fix.safety == Safety::Safe).map(|repair| repair.mended);
        if version.faults().is_empty() { Some(version.clone()) } else { safely() }
    };
    let (ours, theirs) = (version(|hunk| Some(hunk.ours.span))?, version(|hunk| Some(hunk.theirs.span))?);
    let (our_root, their_root) = (ours.root()?, theirs.root()?);

    // Where git shows the common ancestor, a side that removed or changed something of it is seen too.
    if let Some(base) = version(|hunk| hunk.base) {
        for side in [&ours, &theirs] {
            Union::of(side, &base).filter(|union| union.added == 0)?;
        }
    }
    let union = Union::of(&ours, &theirs)?;
    let only_ours = Union::of(&theirs, &ours)?.added;
    let joined = ours.edited(&union.edits);
    let risk = format!(
        "Join both sides of the merge: keep {} of ours and {} of theirs, drop none",
        count(only_ours, "new entry", "new entries"),
        union.added
    );
    let edits = edits_between(&document.slice(document.span()), &joined.slice(joined.span()));
    (our_root.is_object() == their_root.is_object()).then(|| Mend { edits, risks: vec![risk] })
}

/// The edits that add to one document what only another has.
struct Union<'a> {
    into: &'a Document,
    from: &'a Document,
    edits: Vec<TextEdit>,
    added: usize,
}

impl<'a> Union<'a> {
    /// Nothing, if the two disagree about a value.
    fn of(into: &'a Document, from: &'a Document) -> Option<Self> {
        let mut union = Self { into, from, edits: Vec::new(), added: 0 };
        union.add(into.root()?, from.root()?).map(|()| union)
    }

    fn add(&mut self, ours: Place, theirs: Place) -> Option<()> {
        if ours.same_value(theirs) {
            return Some(());
        }
        if !(ours.is_object() && theirs.is_object() || ours.is_array() && theirs.is_array()) {
            return None;
        }
        let mut unmatched: HashMap<Identity, Vec<Place>> = HashMap::default();
        let all_ours: Vec<Place> = ours.entries().collect();
        all_ours.iter().rev().for_each(|&entry| unmatched.entry(Identity::of(entry)).or_default().push(entry));
        let mut new = Vec::new();
        for entry in theirs.entries() {
            match unmatched.get_mut(&Identity::of(entry)).and_then(Vec::pop) {
                Some(twin) => self.add(twin, entry)?,
                None => new.push(entry),
            }
        }
        let mut only_ours: Vec<Place> = unmatched.into_values().flatten().collect();
        only_ours.sort_by_key(|entry| entry.index());
        if only_ours.iter().zip(&new).any(|(&left, &right)| may_be_one_entry(left, right)) {
            return None;
        }
        let new: Vec<NewEntry> = new.into_iter().map(|entry| NewEntry::copy_of(self.from, entry)).collect();
        self.added += new.len();
        self.edits.extend((!new.is_empty()).then(|| edit::append(self.into, ours, &new)).flatten());
        Some(())
    }
}

/// Whether two objects that nothing names differ in just one member, as two edits of one object would.
fn may_be_one_entry(ours: Place, theirs: Place) -> bool {
    let values: HashMap<_, _> = theirs.entries().map(|member| (member.key(), member)).collect();
    let is_shared = |member: &Place| values.get(&member.key()).is_some_and(|&twin| member.same_value(twin));
    let shared = ours.entries().filter(is_shared).count();
    let is_nameless = |entry: Place| entry.is_object() && matches!(Identity::of(entry), Identity::Value(_));
    is_nameless(ours) && is_nameless(theirs) && shared > 0 && shared + 1 >= ours.count().max(theirs.count())
}

/// What makes an entry of one side the same entry as one of the other.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Name(&'a str),
    Value(u64),
}

impl<'a> Identity<'a> {
    fn of(entry: Place<'a>) -> Self {
        let is_id = |member: &Place| member.key().is_some_and(|key| key.ends_with("_id"));
        let id = || entry.get("id").or_else(|| entry.entries().find(is_id)).or_else(|| entry.get("name"))?.as_id();
        // Objects without an id are one entry if their first sentence is: any difference is then a conflict.
        let by_value = || {
            entry
                .entries()
                .find(|member| member.as_str().is_some_and(|text| text.contains(' ')))
                .filter(|_| entry.is_object())
        };
        entry.key().or_else(id).map_or_else(|| Self::Value(by_value().unwrap_or(entry).value_hash()), Self::Name)
    }
}

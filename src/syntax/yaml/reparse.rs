//! Reading again only the entries that an edit touches.
//!
//! An entry of a block is read from its own lines alone (see [`super::recover`]). So if the edited lines still
//! start in their block's column, the entries made of them can replace the old ones, and all else is shared.

use super::Yaml;
use super::events::Reader;
use super::lines::{self, Line};
use super::recover::{Level, Recovery, has_fault};
use super::source::{column, is_block, line_at};
use super::whole::reaches_far;
use crate::syntax::build::placed;
use crate::syntax::{Built, BuiltEntry, Document, Earlier, Integrity, Place};
use crate::text::Span;
use ropey::Rope;

/// The note on a tree that has no anchor, and no line that [`reaches_far`].
pub(super) struct Reusable;

/// The root of `text`. None if it must be read as a whole.
pub(super) fn reparse(yaml: &Yaml, text: &Rope, Earlier { document, changes }: Earlier) -> Option<Built> {
    document.tree.notes.as_ref()?.downcast_ref::<Reusable>()?;
    let (changed, written) = changes.extent()?;
    let growth = written.len() as isize - changed.len() as isize;
    Reparse { yaml, old: document, text, changed, growth }.block(document.root()?, document.span().end, 0)
}

/// Offsets are those of the old text, unless they are called new.
struct Reparse<'a> {
    yaml: &'a Yaml,
    old: &'a Document,
    text: &'a Rope,
    changed: Span,
    growth: isize,
}

impl Reparse<'_> {
    /// The new value of a block whose lines end at `end`. None if the edit reaches beyond it.
    fn block(&self, block: Place, end: usize, depth: usize) -> Option<Built> {
        let is_regular = is_block(self.old, block) && block.integrity() != Integrity::Guessed;
        if !is_regular || !self.starts_entry(block, block.nth(0)?) {
            return None;
        }
        let entry_from = |index: usize| {
            let starts_before = |entry: &Place| entry.entry_span().start <= self.changed.start;
            (0..=index)
                .rev()
                .filter_map(|index| block.nth(index))
                .find(|entry| starts_before(entry) && self.starts_entry(block, *entry))
        };
        let first = entry_from(block.entry_before(self.changed.start)?.index())?;
        let line_start = |entry: Place| line_at(self.old, entry.entry_span().start).start;
        let later = (block.entry_before(self.changed.end)?.index()..).map_while(|index| block.nth(index));
        let next =
            later.into_iter().find(|&entry| line_start(entry) > self.changed.end && self.starts_entry(block, entry));
        let until = next.map_or(end, line_start);
        let (slots_start, run) = block.run()?;
        let after = next.map_or(run.count(), Place::index);

        let inner = || {
            let value = (after == first.index() + 1 && self.holds_block(first))
                .then(|| self.block(first, until, depth + 1))??;
            Some((first, vec![BuiltEntry { value, ..BuiltEntry::of(first) }]))
        };
        let from = |first: Place<'_>| self.entries(block, first, until, depth);
        // A line that no longer starts an entry belongs to the one before it.
        let (first, mut entries) = inner().or_else(|| Some((first, from(first)?))).or_else(|| {
            let before = entry_from(first.index().checked_sub(1)?)?;
            Some((before, from(before)?))
        })?;
        // The next entry's slot starts where the last new one ends.
        entries.extend(next.map(|next| BuiltEntry::of(next).shifted(self.growth)));
        let replaced = first.index()..after + usize::from(next.is_some());
        let run = run.spliced(replaced, placed(first.slot().start, entries));
        let span = Span::new(block.span().start, slots_start + run.width as usize);
        Some(Built::container(span, block.opener().len() as u8, run, Integrity::Whole, block.is_object()))
    }

    /// Looks at the first line of `entry`.
    fn head_is(&self, entry: Place, wanted: impl Fn(Line) -> bool) -> bool {
        let start = entry.entry_span().start;
        let text = self.old.slice(Span::new(start, line_at(self.old, start).end));
        wanted(Line { text: &text, start, column: 0, until: start })
    }

    fn starts_entry(&self, block: Place, entry: Place) -> bool {
        entry.key().is_some() == block.is_object()
            && self.head_is(entry, |line| if block.is_object() { line.is_member() } else { line.is_item() })
            && block.nth(0).is_some_and(|first| column(self.old, first) == column(self.old, entry))
    }

    fn holds_block(&self, entry: Place) -> bool {
        entry.is_container() && self.head_is(entry, |line| line.value().0.is_none_or(|value| value.is_entry()))
    }

    /// The entries that now stand from the start of `first` up to `until`, if they all belong to `block`.
    fn entries(&self, block: Place, first: Place, until: usize, depth: usize) -> Option<Vec<BuiltEntry>> {
        let (start, column) = (first.entry_span().start, column(self.old, first));
        let new_end = until.checked_add_signed(self.growth)?;
        let text = " ".repeat(column) + &Span::new(start, new_end).of(self.text);
        let mut lines = Line::all(&text, Span::new(0, text.len()));
        let level = Level { is_mapping: block.is_object(), depth };
        let is_own = |line: &Line| if level.is_mapping { line.is_member() } else { line.is_item() };
        // A key in the column of a sequence belongs to the mapping around it.
        let is_inside =
            |line: &Line| line.column > column || line.column == column && (level.is_mapping || line.is_item());
        let starts_well = lines.first().is_some_and(|line| line.start == column && is_own(line));
        if !starts_well || !lines.iter().all(is_inside) || lines::split(&text).any(|(_, line)| reaches_far(line)) {
            return None;
        }
        let mut reader = Reader::new(self.yaml, text.len());
        let mut recovery = Recovery { reader: &mut reader, text: &text, is_part: new_end < self.text.len_bytes() };
        let entries = match recovery.parse(&lines, level, &[]).ok()? {
            Ok(entries) => entries,
            // A broken line after a dash may be read as text and not as a block.
            Err(_) if first.index() == 0 && depth > 0 && line_at(self.old, start).start <= block.span().start => {
                return None;
            }
            Err(_) => {
                let (entries, is_aligned) = recovery.entries(&mut lines, level).ok()?;

                (is_aligned && (recovery.reader.excused > 0 || entries.iter().any(has_fault))).then_some(entries)?
            }
        };
        let origin = (start - column) as isize;
        (!reader.anchors.are_used()).then(|| entries.into_iter().map(|entry| entry.shifted(origin)).collect())
    }
}

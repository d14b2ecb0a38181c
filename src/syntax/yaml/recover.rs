//! Reading a block that the parser refuses. Indentation says where its entries start, and each is given
//! to the parser alone, so a fault stays inside the smallest entry that holds it.

use super::events::{Reader, Refusal, Stop};
use super::lines::{Line, plain_colon, quoted_length, starts_plain, without_comment};
use super::remap::Mended;
use super::scalars::double_quoted;
use super::values::{self, Cause};
use crate::syntax::{Built, BuiltEntry, Fault, FaultKind, Integrity, MAX_DEPTH, Value};
use crate::text::{Span, TextEdit};

/// A longer entry that holds a block is split without being tried, so that no text is parsed once for each level.
const LONGEST_TRIED: usize = if cfg!(test) { 64 } else { 2_048 };
const MISALIGNED: &str = "The indentation of this line does not fit the entries around it";

/// Only a limit ends the reading.
pub(super) type Reading<T> = Result<T, FaultKind>;

pub(super) struct Recovery<'r, 'a> {
    pub reader: &'r mut Reader<'a>,
    pub text: &'r str,
    /// Whether more YAML follows the text.
    pub is_part: bool,
}

/// The container whose entries are being read.
#[derive(Clone, Copy)]
pub(super) struct Level {
    pub is_mapping: bool,
    /// How many containers are around it.
    pub depth: usize,
}

impl<'r> Recovery<'r, '_> {
    /// The container that `lines` are the entries of. None if they do not look like entries.
    pub fn block(&mut self, lines: &mut [Line<'r>], indicator: Option<usize>, depth: usize) -> Reading<Option<Built>> {
        let Some(is_mapping) = is_mapping(lines) else { return Ok(None) };
        if depth >= MAX_DEPTH {
            return Err(FaultKind::TooDeep);
        }
        let start = indicator.unwrap_or(lines[0].start);
        let (entries, is_aligned) = self.entries(lines, Level { is_mapping, depth })?;
        let span = Span::new(start, entries.last().map_or(start, |last| last.value.span().end));
        let integrity = if is_aligned { Integrity::Whole } else { Integrity::Guessed };
        let build = if is_mapping { Built::object } else { Built::array };
        Ok(Some(build(span, indicator.is_some().into(), entries, integrity)))
    }

    /// The entries in `lines`, and whether they all start in one column.
    pub fn entries(&mut self, mut lines: &mut [Line<'r>], level: Level) -> Reading<(Vec<BuiltEntry>, bool)> {
        let column = lines[0].column;
        let mut is_aligned = lines.iter().all(|line| line.column >= column);
        let (mut entries, mut previous_column) = (Vec::<BuiltEntry>::new(), column);
        while let Some(&head) = lines.first() {
            let value = head.value().0;
            let starts_next = |line: &Line| match value {
                _ if level.is_mapping => {
                    (line.column <= head.column || line.column <= column && value.is_some()) && line.is_member()
                }
                Some(value) if value.is_entry() => line.column < value.column && line.is_item(),
                _ => line.column <= head.column.max(column) && line.is_item(),
            };
            let length = lines[1..].iter().position(starts_next).map_or(lines.len(), |next| next + 1);
            let (own, rest) = lines.split_at_mut(length);
            let first = entries.len();
            self.entry_and_strays(own, level, &mut entries)?;
            is_aligned &= head.column == column;
            if ![column, previous_column].contains(&head.column) && entries[first].faults.is_empty() {
                entries[first].faults.push(Fault::described(head.span(), MISALIGNED, "", false, []));
            }
            (lines, previous_column) = (rest, head.column);
        }
        Ok((entries, is_aligned))
    }

    fn entry_and_strays(&mut self, lines: &mut [Line<'r>], level: Level, into: &mut Vec<BuiltEntry>) -> Reading<()> {
        let head = lines[0];
        let is_long = lines[lines.len() - 1].until - head.start > LONGEST_TRIED;
        let is_nested = head
            .value()
            .0
            .map_or(lines.get(1).is_some_and(|next| next.is_entry()), |value| head.is_item() && value.is_entry());
        let refusal = match (!(is_long && is_nested)).then(|| self.parse(lines, level, &[])).transpose()? {
            Some(Ok(entries)) => {
                into.extend(entries);
                return Ok(());
            }
            refused => refused.and_then(Result::err),
        };
        let (first, excused) = (into.len(), self.reader.excused);
        let is_entry = if level.is_mapping { head.is_member() } else { head.is_item() };
        let length = if is_entry { first_stray(lines, is_nested) } else { 0 };
        let (own, strays) = lines.split_at_mut(length);
        if is_entry {
            into.extend(self.entry(own, level)?);
        }
        if !strays.is_empty() {
            let parsed = if strays[0].column == head.column { self.parse(strays, level, &[])?.ok() } else { None };
            into.extend(parsed.unwrap_or_else(|| vec![stray(strays)]));
        }
        // Each part may be valid although they are not together.
        if let Some(refusal) =
            refusal.filter(|_| self.reader.excused == excused && !into[first..].iter().any(has_fault))
        {
            into[first].faults.push(refusal.fault(self.text, Span::new(head.start, lines[lines.len() - 1].span().end)));
        }
        Ok(())
    }

    fn entry(&mut self, lines: &mut [Line<'r>], level: Level) -> Reading<Vec<BuiltEntry>> {
        let (head, is_one_line) = (lines[0], lines.len() == 1);
        let (inline, anchor) = head.value();
        let Some(mut entry) = self.head(head, level)? else { return Ok(vec![stray(lines)]) };
        let (indicator, depth) = (head.indicator(), level.depth + 1);
        // Only a sequence may start in the column of its key.
        let is_outside = |next: &&Line| next.column < head.column + usize::from(!(level.is_mapping && next.is_item()));
        if let Some(next) = lines.get(1).filter(|next| inline.is_none() && is_outside(next)) {
            entry.faults.push(Fault::described(next.span(), MISALIGNED, "", false, []));
        }
        let block = match inline {
            None => self.block(&mut lines[1..], indicator, depth)?,
            Some(_) if level.is_mapping => None,
            Some(value) if is_one_line && is_sentence(value) => None,
            Some(value) => {
                lines[0] = value;
                let block = self.block(lines, indicator, depth)?;
                lines[0] = head;
                block
            }
        };
        match block {
            Some(block) => entry.value = block,
            None => {
                let start = inline.or(lines.get(1).copied()).map_or(head.span().end, |value| value.start);
                let span = Span::new(start, lines[lines.len() - 1].span().end.max(start));
                match self.value(lines, span, level, entry.key.as_ref().map(|(key, _)| key.as_str()))? {
                    Ok(entries) => return Ok(entries),
                    Err(fault) => (entry.value, entry.faults) = (Built::scalar(span, Value::Unreadable), vec![fault]),
                }
            }
        }
        if let Some(name) = anchor {
            self.reader.anchors.begin(name);
            self.reader.anchors.finish(name, &entry.value);
        }
        Ok(vec![entry])
    }

    /// The entry that `line` starts, without its value.
    fn head(&mut self, line: Line<'r>, level: Level) -> Reading<Option<BuiltEntry>> {
        let Some(indicator) = line.indicator() else { return Ok(None) };
        Ok(self.parse(&[Line { until: indicator + 1, ..line }], level, &[])?.ok().and_then(|mut entries| entries.pop()))
    }

    /// The entry in `lines` if its value at `span` has one reading, or else that value's fault.
    fn value(
        &mut self,
        lines: &[Line],
        span: Span,
        level: Level,
        key: Option<&str>,
    ) -> Reading<Result<Vec<BuiltEntry>, Fault>> {
        let value = &self.text[span.start..span.end];
        // An alias can have no anchor or tag of its own.
        let has_property =
            |at: usize| self.text[..at].split_whitespace().next_back().is_some_and(|word| word.starts_with(['&', '!']));
        let known = values::aliases(value).into_iter().filter(|(_, name)| self.reader.anchors.has(name));
        let aliases: Vec<usize> = known.map(|(at, _)| span.start + at).filter(|&at| !has_property(at)).collect();
        self.reader.excused += aliases.len();
        let refusal = match self.parse(lines, level, &aliases)? {
            Ok(entries) => return Ok(Ok(entries)),
            Err(refusal) => refusal,
        };
        // Common readers allow a closing bracket below its key. The parser does so only after a plain scalar.
        let is_low_closer = |line: &&Line| line.is_closer() && line.column == lines[0].column;
        let indents: Vec<_> =
            lines.iter().filter(is_low_closer).map(|line| TextEdit::insert(line.start, " ")).collect();
        if !indents.is_empty()
            && let Some(entry) = self.mended(lines, level, indents.clone())?
        {
            self.reader.excused += 1;
            return Ok(Ok(vec![entry]));
        }
        let Some((fault, cause)) = values::diagnose(value) else { return Ok(Err(refusal.fault(self.text, span))) };
        let mut fault = fault.moved(|inner| inner.shifted(span.start));
        if fault.edits.is_empty() {
            return Ok(Err(fault));
        }
        let Some(mut entry) = self.mended(lines, level, [indents, fault.edits.clone()].concat())? else {
            (fault.edits, fault.certain) = (Vec::new(), false);
            return Ok(Err(if cause == Cause::SurrogatePair { refusal.fault(self.text, span) } else { fault }));
        };
        let yaml = self.reader.yaml;
        let top_key = key.filter(|_| level.depth == 0 && lines[0].span().end >= span.end);
        let is_excused = match cause {
            Cause::SurrogatePair => true,
            Cause::Colon if yaml.top_level_colons => top_key.is_some(),
            Cause::Colon | Cause::Unquoted => top_key.is_some_and(|key| yaml.text_keys.contains(&key)),
            Cause::Other => false,
        };
        if !is_excused && !fault.certain {
            return Ok(Err(fault));
        }
        self.reader.excused += usize::from(is_excused);
        entry.faults.extend((!is_excused).then_some(fault));
        Ok(Ok(vec![entry]))
    }

    /// The one entry that `lines` are after `edits`, if they then parse.
    fn mended(&mut self, lines: &[Line], level: Level, mut edits: Vec<TextEdit>) -> Reading<Option<BuiltEntry>> {
        edits.sort_by_key(|edit| edit.span);
        if edits.windows(2).any(|pair| pair[0].span.end > pair[1].span.start) {
            return Ok(None);
        }
        let (text, origin) = self.text_of(lines);
        let mended = Mended::new(&text, origin, &edits);
        match self.reader.parse(&mended.text, level.depth, &[]) {
            Ok(Some(root)) if root.place().count() == 1 => Ok(mended.root(&root).place().nth(0).map(BuiltEntry::of)),
            Err(Stop::Limit(limit)) => Err(limit),
            _ => Ok(None),
        }
    }

    /// The text of `lines` in their columns, and the offset that its start stands for.
    fn text_of(&self, lines: &[Line]) -> (String, usize) {
        let (first, end) = (lines[0], lines[lines.len() - 1].until);
        let mut text = " ".repeat(first.column) + &self.text[first.start..end];
        // The parser reads an empty block scalar differently at the end of its input.
        if (self.is_part || end < self.text.len()) && text.ends_with(['\r', '\n']) {
            text.push('#');
        }
        (text, first.start - first.column)
    }

    /// The entries in `lines` as the parser reads them. `aliases` are the offsets of those to earlier anchors.
    pub fn parse(
        &mut self,
        lines: &[Line],
        level: Level,
        aliases: &[usize],
    ) -> Reading<Result<Vec<BuiltEntry>, Refusal>> {
        let (mut text, origin) = self.text_of(lines);
        let aliases: Vec<usize> = aliases.iter().map(|at| at - origin).collect();
        aliases.iter().for_each(|&at| text.replace_range(at..=at, "_"));
        let is_block = |root: &Built| {
            let root = root.place();
            root.count() > 0 && root.opener().len() == 0 && root.is_object() == level.is_mapping
        };
        Ok(match self.reader.parse(&text, level.depth, &aliases) {
            Ok(Some(root)) if is_block(&root) => {
                Ok(root.place().all_entries().map(|entry| BuiltEntry::of(entry).shifted(origin as isize)).collect())
            }
            Ok(_) => Err(Refusal { at: lines[0].start, reason: "expected an entry".into() }),
            Err(Stop::Invalid(refusal)) => Err(Refusal { at: origin + refusal.at, ..refusal }),
            Err(Stop::Limit(limit)) => return Err(limit),
        })
    }
}

impl Refusal {
    /// The fault in the parser's words, on what is left of its line inside `within`.
    pub(super) fn fault(&self, text: &str, within: Span) -> Fault {
        let start = text.floor_char_boundary(self.at.min(within.end.saturating_sub(1))).max(within.start);
        let span = Span::new(start, super::lines::line_end(text, start).min(within.end));
        let reason = crate::text::printable(&self.reason);
        Fault::described(span, format!("This is not valid YAML: {reason}"), "", false, [])
    }
}

pub(super) fn has_fault(entry: &BuiltEntry) -> bool {
    let mut faults = entry.faults.clone();
    entry.value.place().collect_faults(&mut faults);
    !faults.is_empty()
}

/// Whether `lines` are a mapping or a sequence, by the first entry in their column. None if they are neither.
fn is_mapping(lines: &[Line]) -> Option<bool> {
    let first =
        lines.first().filter(|first| first.is_entry() || !first.text.starts_with(['|', '>', '"', '\'', '[', '{']))?;
    lines.iter().find(|line| line.column <= first.column && line.is_entry()).map(|line| !line.is_item())
}

/// Whether an item such as `- Fix the parser: step one: read` is text, rather than a member whose value lacks quotes.
fn is_sentence(item: Line) -> bool {
    starts_plain(item.text) && plain_colon(item.text).is_some_and(|colon| item.text[..colon].trim_end().contains(' '))
}

/// How many of `lines` belong to the entry that the first one starts.
fn first_stray(lines: &[Line], is_nested: bool) -> usize {
    let head = lines[0];
    let is_outside = |line: &Line| line.column <= head.column && !line.is_closer();
    let is_stray: &dyn Fn(&Line) -> bool = match head.value().0 {
        // A block that goes on after a stray line deals with that line itself.
        _ if is_nested && head.is_member() => {
            return lines.iter().rposition(|line| !is_outside(line) || line.is_item()).map_or(1, |last| last + 1);
        }
        _ if is_nested => &|line| is_outside(line) && !line.is_entry(),
        Some(value) if is_finished(value.text) => &|line| is_outside(line) || line.is_member() && !is_sentence(*line),
        // An open bracket or quote takes the lines that lack their indentation, as far as they are no entries.
        Some(value) if value.text.starts_with(['"', '\'', '[', '{']) => &|_| false,
        _ => &is_outside,
    };
    lines[1..].iter().position(is_stray).map_or(lines.len(), |stray| stray + 1)
}

/// Whether a value can end with its first line.
fn is_finished(value: &str) -> bool {
    match value.as_bytes()[0] {
        b'"' | b'\'' => quoted_length(value).is_some(),
        b'[' | b'{' => values::flow(value).1.is_some(),
        b'|' | b'>' => false,
        _ => !without_comment(value).ends_with(':'),
    }
}

/// Lines that are no entry of their container, as one that has no key and cannot be read.
fn stray(lines: &[Line]) -> BuiltEntry {
    let (line, span) = (lines[0], lines[0].span());
    let word = line.text.find(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).filter(|&end| end > 0);
    let tight_colon = word.filter(|&end| line.text[end..].starts_with(':') && !line.text[end..].starts_with("://"));
    let fault = match (plain_colon(line.text), tight_colon) {
        _ if line.is_entry() => Fault::described(span, MISALIGNED, "", false, []),
        (Some(colon), _) if line.text.starts_with(['@', '`']) => {
            let key = line.text[..colon].trim_end();
            let edit = TextEdit::replace(Span::new(0, key.len()).shifted(line.start), double_quoted(key));
            Fault::described(
                edit.span,
                "A key that starts with this character needs quotes",
                "Quote the key",
                false,
                [edit],
            )
        }
        (_, Some(colon)) => {
            let edit = TextEdit::insert(line.start + colon + 1, " ");
            Fault::described(
                span,
                "The colon after a key needs an ordinary space after it",
                "Add the space",
                false,
                [edit],
            )
        }
        _ => {
            Fault::described(span, "This line is neither 'key: value' nor an item that starts with '- '", "", false, [])
        }
    };
    let value = Built::scalar(Span::new(line.start, lines[lines.len() - 1].span().end), Value::Unreadable);
    BuiltEntry { faults: vec![fault], ..BuiltEntry::item(line.start, value) }
}

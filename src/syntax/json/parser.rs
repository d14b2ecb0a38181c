//! The grammar: containers, entries and the commas between them.

use std::sync::Arc;

use smol_str::SmolStr;

use super::brackets::Closer;
use super::lookahead::Token;
use super::plain::Plain;
use super::reuse::OldTree;
use super::source::Source;
use super::trivia::{Commas, Next};
use crate::syntax::MAX_DEPTH;
use crate::syntax::fault::{Fault, FaultKind, bracket_cost};
use crate::syntax::footprint::Footprint;
use crate::syntax::run::{Run, RunBuilder};
use crate::syntax::tree::{Container, Entry, Integrity, Node, Value};
use crate::text::{Span, TextEdit};

/// Why a reading was given up.
#[derive(Debug)]
pub(super) enum Halt {
    /// The document is nested too deeply at this offset.
    TooDeep(usize),
    /// The faults that were too much for its [`FaultBudget`].
    Faults(Vec<Fault>),
}

/// How many faults inside the root a reading puts up with.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FaultBudget {
    Zero,
    /// Any, until their [`FaultKind::bracket_cost`] comes to more than this.
    Brackets(u16),
    Unlimited,
}

/// An open container.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub is_object: bool,
    /// The indentation of its entry, if that is the first thing on its line.
    pub indent: Option<u16>,
    /// A hash of this frame and all around it.
    pub stack: u32,
}

impl Frame {
    pub fn code(self) -> u32 {
        self.indent.map_or(0, |indent| u32::from(indent) + 1) << 1 | u32::from(self.is_object)
    }

    pub fn same_kind(left: u32, right: u32) -> bool {
        left & 1 == right & 1
    }

    pub fn closer(self) -> u8 {
        if self.is_object { b'}' } else { b']' }
    }
}

pub(super) struct Parser<'a> {
    pub source: Source<'a>,
    pub old: Option<OldTree<'a>>,
    /// Whether indentation outranks brackets. Only tried on a text whose brackets do not balance.
    pub by_layout: bool,
    pub stack: Vec<Frame>,
    /// Faults, at absolute offsets, that no entry or container has claimed yet.
    pub faults: Vec<Fault>,
    /// Whether the present entry needed recovery, and so depends on the containers around it.
    pub recovered: bool,
    pub layout_matters: bool,
    /// What is left of it so far.
    pub budget: FaultBudget,
    plain: Plain,
}

/// What follows an entry.
enum Flow {
    /// Another entry, in this column if it starts a line.
    Entry(Option<u16>),
    /// The container's closer, or the end of the text.
    End,
    /// An entry of the parent: this container lacks its closer.
    Parent { certain: bool, next: Next },
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a ropey::Rope, old: Option<OldTree<'a>>, by_layout: bool, budget: FaultBudget) -> Self {
        Self {
            source: Source::new(text),
            old,
            by_layout,
            stack: Vec::new(),
            faults: Vec::new(),
            recovered: false,
            layout_matters: false,
            budget,
            plain: Plain::default(),
        }
    }

    pub fn frame(&self) -> Frame {
        self.stack.last().copied().unwrap_or(Frame { is_object: false, indent: None, stack: 0 })
    }

    pub fn report(&mut self, kind: FaultKind, span: Span, certain: bool, edits: impl Into<Vec<TextEdit>>) {
        self.recovered = true;
        self.faults.push(Fault::new(kind, span, certain, edits));
    }

    fn claim_faults(&mut self, from: usize, origin: usize) -> Result<Vec<Fault>, Halt> {
        if self.faults.len() > from && !self.afford(bracket_cost(&self.faults[from..])) {
            return Err(Halt::Faults(self.faults.split_off(from)));
        }
        Ok(self.faults.drain(from..).map(|fault| fault.moved(|span| span.relative_to(origin))).collect())
    }

    /// Spends the budget on faults, if there is enough of it.
    pub fn afford(&mut self, bracket_cost: u32) -> bool {
        match &mut self.budget {
            FaultBudget::Brackets(left) if u32::from(*left) >= bracket_cost => *left -= bracket_cost as u16,
            budget => return *budget == FaultBudget::Unlimited,
        }
        true
    }

    /// The value at `start`. `indent` is that of the entry it belongs to.
    pub fn value(&mut self, start: usize, indent: Option<u16>) -> Result<Node, Halt> {
        let (end, value) = match self.source.byte(start) {
            Some(b'{') => return self.container(start, true, 1, indent),
            Some(b'[') => return self.container(start, false, 1, indent),
            Some(b'"') => self.string_value(start, indent.is_some()),
            _ => self.bare_value(start),
        };
        Ok(Node::new(end - start, value))
    }

    /// An object whose members start at `start` without an opening brace.
    pub fn headless_object(&mut self, start: usize, indent: Option<u16>) -> Result<Node, Halt> {
        let first = self.source.character(start).map_or(0, char::len_utf8);
        self.report(FaultKind::MissingOpener, Span::new(start, start + first), false, [TextEdit::insert(start, "{")]);
        self.container(start, true, 0, indent)
    }

    fn container(&mut self, start: usize, is_object: bool, opener: u8, indent: Option<u16>) -> Result<Node, Halt> {
        if self.stack.len() == MAX_DEPTH {
            return Err(Halt::TooDeep(start));
        }
        // Below the root, column 0 says nothing about nesting: the whole file may be unindented.
        let indent = indent.filter(|&indent| indent > 0 || self.stack.is_empty());
        let mut frame = Frame { is_object, indent, stack: 0 };
        frame.stack = (self.frame().stack.rotate_left(7) ^ frame.code()).wrapping_mul(0x9e37_79b1) | 2;
        self.stack.push(frame);

        let first_fault = self.faults.len();
        let (entries, at, flow) = match (opener == 1).then(|| self.plain_entries(start)).flatten() {
            Some((entries, at)) => (entries, at, Flow::End),
            None => self.entries(start, opener)?,
        };
        let (end, cut_off) = self.close(start, at, flow);
        self.stack.pop();

        let faults = self.claim_faults(first_fault, start)?;
        let guessed = |fault: &Fault| {
            !fault.certain
                && matches!(fault.kind, FaultKind::MissingCloser | FaultKind::WrongCloser | FaultKind::StrayCloser)
        };
        let integrity = if opener == 0 || faults.iter().any(guessed) {
            Integrity::Guessed
        } else if cut_off || entries.may_hide_entries || faults.iter().any(Fault::may_hide_entries) {
            Integrity::Partial
        } else {
            Integrity::Whole
        };
        let container = Arc::new(Container {
            opener,
            cut_off,
            integrity,
            faults: faults.into(),
            ..Container::sound(entries, is_object)
        });
        let node = Node::new(end - start, if is_object { Value::Object(container) } else { Value::Array(container) });
        Ok(self.old_twin(start, &node).unwrap_or(node))
    }

    /// The entries of the container at `start`, where they end, and what follows them.
    fn entries(&mut self, start: usize, opener: u8) -> Result<(Run, usize, Flow), Halt> {
        let (mut at, mut builder) = (start + usize::from(opener), RunBuilder::default());
        let mut flow = if opener == 0 { Flow::Entry(None) } else { self.what_follows(at) };
        while matches!(flow, Flow::Entry(_)) {
            if let Some(width) = self.reuse(at, &mut builder) {
                at += width;
                continue;
            }
            let entry;
            (entry, flow) = self.entry(at)?;
            at += entry.width as usize;
            builder.push_entry(entry);
        }
        Ok((builder.finish(), at, flow))
    }

    /// The same by the quick way, which serves where there is no old tree to take anything from.
    fn plain_entries(&mut self, start: usize) -> Option<(Run, usize)> {
        if self.old.is_some() || self.by_layout {
            return None;
        }
        let (text, indent, depth) = (self.source.text, self.frame().indent, self.stack.len());
        let (entries, end) = self.plain.read(text, start, indent, depth)?;
        // What comes after the closer may still show it to be a stray one.
        matches!(self.what_follows(end), Flow::End).then_some((entries, end))
    }

    /// Ends the container that opens at `start` and whose entries end at `at`.
    fn close(&mut self, start: usize, at: usize, flow: Flow) -> (usize, bool) {
        let closer = char::from(self.frame().closer());
        let (certain, next) = match flow {
            Flow::Parent { certain, next } => (certain, next),
            _ => {
                let first_fault = self.faults.len();
                let next = self.trivia(at, Commas::AreExtra);
                if self.is_end(next) {
                    self.recovered = true;
                    return (next.at, true);
                }
                let span = Span::new(next.at, next.at + 1);
                match self.closer(next) {
                    Closer::Wrong { certain } => {
                        self.report(FaultKind::WrongCloser, span, certain, [TextEdit::replace(span, closer)]);
                        return (span.end, false);
                    }
                    Closer::Outer { certain } => {
                        self.faults.truncate(first_fault);
                        (certain, next)
                    }
                    Closer::Matching | Closer::Stray { .. } => return (span.end, false),
                }
            }
        };
        // A sibling's line shows the indentation that the closer needs.
        let comma = self.source.find(at, |byte| !super::source::is_space(byte));
        let edit = if self.source.byte(comma) == Some(b',') && comma > at {
            TextEdit::insert(comma, closer)
        } else if next.indent.is_some() && next.indent == self.frame().indent {
            TextEdit::insert(at, format!("{}{closer}", self.source.slice(Span::new(next.gap, next.at))))
        } else {
            TextEdit::insert(at, closer)
        };
        let first = self.source.character(start).map_or(0, char::len_utf8);
        let end = at.max(edit.span.end);
        self.report(FaultKind::MissingCloser, Span::new(start, start + first), certain, [edit]);
        (end, false)
    }

    fn entry(&mut self, at: usize) -> Result<(Entry, Flow), Halt> {
        #[cfg(test)]
        super::cost::ENTRIES.set(super::cost::ENTRIES.get() + 1);
        let first_fault = self.faults.len();
        let outer_seen = std::mem::replace(&mut self.source.seen, at);
        let outer_recovered = std::mem::take(&mut self.recovered);
        let outer_layout = std::mem::take(&mut self.layout_matters);

        let first = self.trivia(at, Commas::AreExtra);
        let (key, key_end, value_start, node) = if self.frame().is_object {
            self.member(first)?
        } else if self.token(first.at) == Token::Member {
            (
                None,
                first.at,
                first.at,
                self.headless_object(first.at, first.indent.map(|indent| indent.saturating_sub(1)))?,
            )
        } else {
            (None, first.at, first.at, self.value(first.at, first.indent)?)
        };
        let value_end = value_start + node.len as usize;
        let (end, flow) = self.separator(first.at, value_end);

        let stack = match flow {
            // The last entry has seen its container's end, which depends on much else.
            Flow::End | Flow::Parent { .. } => Footprint::NOWHERE,
            Flow::Entry(_) if self.recovered => self.frame().stack,
            Flow::Entry(_) => Footprint::ANYWHERE,
        };
        let faults =
            if self.faults.len() > first_fault { Some(Arc::new(self.claim_faults(first_fault, at)?)) } else { None };
        let entry = Entry {
            width: (end - at) as u32,
            key,
            start: (first.at - at) as u32,
            key_len: (key_end - first.at) as u32,
            value_start: (value_start - at) as u32,
            node,
            faults,
            footprint: Footprint {
                reach: (self.source.seen - at) as u32,
                frame: self.frame().code(),
                stack,
                column: if let Flow::Entry(Some(column @ 1..)) = flow { column } else { u16::MAX },
                layout_matters: self.layout_matters,
            },
        };
        self.source.looked_up_to(outer_seen);
        self.recovered |= outer_recovered;
        self.layout_matters |= outer_layout;
        Ok((entry, flow))
    }

    /// A member's key and where it ends, and its value and where that starts.
    fn member(&mut self, first: Next) -> Result<(Option<SmolStr>, usize, usize, Node), Halt> {
        let start = first.at;
        if let Some(b'{' | b'[') = self.source.byte(start) {
            self.report(FaultKind::MissingKey, Span::new(start, start + 1), false, []);
            return Ok((None, start, start, self.value(start, first.indent)?));
        }
        let first_fault = self.faults.len();
        let (key_end, key) = self.key(start);
        let key_span = Span::new(start, key_end);

        let after_key = self.faults.len();
        let colon = self.trivia(key_end, Commas::End);
        let has_colon = self.source.byte(colon.at) == Some(b':');
        let next = if has_colon { self.trivia(colon.at + 1, Commas::End) } else { colon };
        if self.is_end(next) {
            return Ok((key, key_end, next.at, Node::new(0, Value::CutOff)));
        }
        let absent = matches!(self.source.byte(next.at), Some(b',' | b'}' | b']'))
            || (!has_colon && key.is_none())
            || ((next.indent.is_some() || !has_colon) && self.token(next.at) == Token::Member);
        if !absent {
            if key.is_none() && after_key == first_fault {
                self.report(FaultKind::MissingKey, key_span, false, []);
            }
            if !has_colon {
                // Without a space, what follows may have taken the colon's place.
                let holds_colon = self.source.starts_with(key_end.saturating_sub(2), ":\"");
                let certain = next.indent.is_none() && next.at > key_end && !holds_colon;
                let edit = match holds_colon {
                    true => TextEdit::replace(Span::new(key_end - 2, key_end), "\":"),
                    false => TextEdit::insert(key_end, ":"),
                };
                self.report(FaultKind::MissingColon, key_span, certain, [edit]);
            }
            return Ok((key, key_end, next.at, self.value(next.at, first.indent)?));
        }
        // A placeholder in the value's place is the cause, and so the fault to report.
        let placeholder = self.faults[after_key..].iter().find(|fault| fault.kind == FaultKind::Placeholder);
        let end = placeholder.map_or(if has_colon { colon.at + 1 } else { key_end }, |fault| fault.span.end);
        let (kind, span) = match placeholder {
            Some(fault) => (fault.kind, fault.span),
            None if key.is_none() => (FaultKind::StrayText, key_span),
            None => (FaultKind::MissingValue, key_span),
        };
        self.faults.truncate(first_fault);
        self.report(kind, span, false, [TextEdit::delete(Span::new(first.gap, end))]);
        Ok((key, key_end, end, Node::new(0, Value::Unreadable)))
    }

    /// Reads the comma after the entry from `start` to `end`, and gives where the entry ends with it.
    fn separator(&mut self, start: usize, end: usize) -> (usize, Flow) {
        let first_fault = self.faults.len();
        let comma = self.trivia(end, Commas::End).at;
        let has_comma = self.source.byte(comma) == Some(b',');
        let flow = self.what_follows(if has_comma { comma + 1 } else { end });
        if !has_comma || matches!(flow, Flow::Parent { .. }) {
            self.faults.truncate(first_fault);
            // After a fault that is already reported, a missing comma is only its echo.
            let echo = self.faults.last().is_some_and(|fault| fault.span.start >= start && !fault.certain);
            if matches!(flow, Flow::Entry(_)) && !has_comma {
                let next = self.peek(end);
                let apart = next.at > end || matches!(self.source.byte(next.at), Some(b'"' | b'{' | b'['));
                let last = self.source.text.char_to_byte(self.source.text.byte_to_char(end.saturating_sub(1)));
                let edit = TextEdit::insert(end, ",");
                match self.faults.last_mut() {
                    Some(fault) if echo => fault.edits.push(edit),
                    _ => {
                        let certain = apart && (next.indent.is_some() || self.likely_token(next.at) != Token::Other);
                        self.report(FaultKind::MissingComma, Span::new(last.max(start), end), certain, [edit]);
                    }
                }
            }
            return (end, flow);
        }
        if matches!(flow, Flow::End) {
            let before = self.faults.len();
            let next = self.trivia(comma + 1, Commas::AreExtra);
            let explained = self.faults.drain(before..).any(|fault| fault.kind == FaultKind::Placeholder);
            let span = Span::new(comma, comma + 1);
            if !self.is_end(next) && !explained {
                self.report(FaultKind::TrailingComma, span, true, [TextEdit::delete(span)]);
            }
        }
        (comma + 1, flow)
    }

    /// The next token from `at`, without reporting what lies before it.
    fn peek(&mut self, at: usize) -> Next {
        let first_fault = self.faults.len();
        let next = self.trivia(at, Commas::AreExtra);
        self.faults.truncate(first_fault);
        next
    }

    fn what_follows(&mut self, at: usize) -> Flow {
        let next = self.peek(at);
        if matches!(self.source.byte(next.at), Some(b'}' | b']')) || self.is_end(next) {
            return Flow::End;
        }
        self.belongs_to_parent(next).map_or(Flow::Entry(next.indent), |certain| Flow::Parent { certain, next })
    }
}

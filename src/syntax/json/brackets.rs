//! Deciding what a bracket means when brackets, indentation and the next token disagree.
//!
//! Indentation alone never decides in the first reading, because valid JSON may be indented in any
//! way. It only notes that it would have; see [`Parser::by_layout`]. Likewise, a bracket that may or may
//! not be stray is kept in the first reading and dropped in the second.

use super::lookahead::Token;
use super::parser::{Frame, Parser};
use super::trivia::{HORIZON, Next};

/// The role of a `}` or `]`.
#[derive(Clone, Copy)]
pub(super) enum Closer {
    Matching,
    /// It closes the present container, but is of the other kind.
    Wrong {
        certain: bool,
    },
    /// It closes nothing.
    Stray {
        certain: bool,
    },
    /// It closes a container further out, so the present one lacks its closer.
    Outer {
        certain: bool,
    },
}

impl Frame {
    fn takes(self, token: Token) -> bool {
        token == if self.is_object { Token::Member } else { Token::Item }
    }

    /// Whether something in column `indent` lies inside this container, if the layout says.
    pub fn encloses(self, indent: Option<u16>) -> Option<bool> {
        // Column 0 says nothing: the whole file may be unindented.
        Some(indent.filter(|&indent| indent > 0)? > self.indent?)
    }
}

impl Parser<'_> {
    /// The token after `at` and an optional comma, and whether that comma is there.
    fn glance(&mut self, at: usize) -> (Next, bool) {
        let next = self.blank(at);
        if self.source.byte(next.at) != Some(b',') {
            return (next, false);
        }
        let doubled = self.source.byte(next.at + 1) == Some(b',');
        (self.blank(next.at + 1 + usize::from(doubled)), true)
    }

    /// Notes that indentation disagrees with the brackets, and says whether it wins.
    fn layout_decides(&mut self) -> bool {
        self.layout_matters = true;
        self.by_layout
    }

    fn outer_frame(&self, levels: usize) -> Option<Frame> {
        self.stack.len().checked_sub(levels + 1).map(|index| self.stack[index])
    }

    /// The role of the closing bracket at `next`.
    pub(super) fn closer(&mut self, next: Next) -> Closer {
        let (frame, byte) = (self.frame(), self.source.byte(next.at).unwrap_or_default());
        let aligned = next.indent.is_some() && next.indent == frame.indent;
        if byte == frame.closer() && aligned {
            return Closer::Matching;
        }
        let (after, comma) = self.glance(next.at + 1);
        let own_closer_follows = !comma
            && after.indent.is_some()
            && after.indent == frame.indent
            && self.source.byte(after.at) == Some(frame.closer());
        // Without a comma, what follows the root is rather the tail of an older document.
        let entry_follows = (comma || self.stack.len() > 1)
            && frame.encloses(after.indent) == Some(true)
            && !matches!(self.token(after.at), Token::Closer(_) | Token::End);
        let outdented = matches!((next.indent, frame.indent), (Some(closer), Some(opener)) if closer < opener);
        if byte != frame.closer() {
            self.recovered = true;
            return match () {
                () if own_closer_follows => Closer::Stray { certain: true },
                () if entry_follows && comma && !aligned => Closer::Stray { certain: true },
                () if aligned => Closer::Wrong { certain: true },
                () if outdented && self.closes_outer(next, byte) => Closer::Outer { certain: true },
                () => self.mismatched(next.at, byte),
            };
        }
        if (own_closer_follows || entry_follows) && self.layout_decides() {
            return Closer::Stray { certain: true };
        }
        if outdented && self.layout_decides() {
            self.recovered = true;
            if self.closes_outer(next, byte) {
                return Closer::Outer { certain: true };
            }
        }
        // The next entry suits this container and not its parent. In an array, though, the parent
        // may just as well lack its own closer.
        let parent = self.outer_frame(1);
        if comma && parent.is_none_or(|parent| parent.is_object != frame.is_object) {
            // Every object in a list comes here, so the usual case is settled by one byte.
            let is_next_object = frame.is_object && self.source.byte(after.at) == Some(b'{');
            if !is_next_object && frame.takes(self.likely_token(after.at)) {
                self.recovered = true;
                let is_plain = !frame.is_object && self.outer_frame(2).is_none_or(|grandparent| grandparent.is_object);
                if parent.is_none() || (is_plain || after.indent.is_none()) && self.layout_decides() {
                    return Closer::Stray { certain: false };
                }
            }
        }
        Closer::Matching
    }

    fn closes_outer(&self, next: Next, byte: u8) -> bool {
        self.stack.iter().rev().skip(1).any(|outer| outer.indent == next.indent && outer.closer() == byte)
    }

    /// Chooses the role under which the text after a bracket of the wrong kind makes sense.
    fn mismatched(&mut self, at: usize, byte: u8) -> Closer {
        let depth = self.stack.len();
        let wrong = self.continues(at + 1, depth - 1);
        let stray = self.continues(at + 1, depth);
        let outer =
            self.outer_frame(1).is_some_and(|parent| parent.closer() == byte) && self.continues(at + 1, depth - 2);
        if stray && (wrong || outer) && self.layout_decides() {
            return Closer::Stray { certain: false };
        }
        match (wrong, stray, outer) {
            (true, ..) => Closer::Wrong { certain: !stray && !outer },
            (_, _, true) => Closer::Outer { certain: !stray },
            (_, true, _) => Closer::Stray { certain: true },
            _ => Closer::Wrong { certain: false },
        }
    }

    /// Whether the text at `at` can follow a value while `depth` containers are open.
    fn continues(&mut self, mut at: usize, mut depth: usize) -> bool {
        loop {
            let (next, _) = self.glance(at);
            let token = self.likely_token(next.at);
            let Some(frame) = depth.checked_sub(1).map(|index| self.stack[index]) else { return token == Token::End };
            if token != Token::Closer(frame.closer()) {
                let inner = self.stack.get(depth).and_then(|closed| closed.encloses(next.indent));
                let suits = frame.takes(token) || self.is_placeholder(next.at);
                return suits && frame.encloses(next.indent) != Some(false) && inner != Some(true);
            }
            (at, depth) = (next.at + 1, depth - 1);
        }
    }

    /// If the entry at `next` belongs further out, whether that is certain.
    pub(super) fn belongs_to_parent(&mut self, next: Next) -> Option<bool> {
        let frame = self.frame();
        let misfit = match self.source.byte(next.at) {
            Some(b'{' | b'[') => frame.is_object,
            Some(b'"') => !frame.is_object && self.token(next.at) == Token::Member,
            _ => false,
        };
        self.recovered |= misfit;
        let enclosed = frame.encloses(next.indent);
        if enclosed == Some(false) && (misfit || self.layout_decides()) {
            self.recovered = true;
            let token = self.token(next.at);
            let parent = self.outer_frame(1)?;
            return Some(next.indent == frame.indent && parent.takes(token));
        }
        if !misfit || enclosed == Some(true) || self.outer_frame(1)?.is_object == frame.is_object {
            return None;
        }
        (frame.is_object || !self.lacks_opener(next.at)).then_some(false)
    }

    /// Whether the members at `at`, in an array, end like an object that is an item of it.
    fn lacks_opener(&mut self, start: usize) -> bool {
        let (mut at, mut depth) = (start, 0_usize);
        loop {
            at = self.source.find_before(at, start + HORIZON / 8, |byte| b"\"{}[]".contains(&byte));
            at = match self.source.byte(at) {
                Some(b'"') => self.string_end(at, b'"').unwrap_or(at + 1),
                Some(b'}') if depth == 0 => {
                    return self.continues(at + 1, self.stack.len()) && !self.continues(at + 1, self.stack.len() - 2);
                }
                Some(bracket @ (b'{' | b'[' | b'}' | b']')) if depth > 0 || bracket != b']' => {
                    depth = if matches!(bracket, b'{' | b'[') { depth + 1 } else { depth - 1 };
                    at + 1
                }
                _ => return false,
            };
            if at >= start + HORIZON / 8 {
                return false;
            }
        }
    }
}

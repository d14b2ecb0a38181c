//! Lines and columns.

use ropey::Rope;

/// What a column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unit {
    Utf8,
    #[default]
    Utf16,
    Character,
}

/// A place in a text. Both parts start at 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    /// The place of `offset` as people count: lines and characters, from 1.
    pub fn for_people(text: &Rope, offset: usize) -> Self {
        let Self { line, column } = Unit::Character.position(text, offset);
        Self { line: line + 1, column: column + 1 }
    }
}

impl Unit {
    pub fn position(self, text: &Rope, offset: usize) -> Position {
        let offset = offset.min(text.len_bytes());
        let line = text.byte_to_line(offset);
        let column = match self {
            Unit::Utf8 => offset - text.line_to_byte(line),
            Unit::Character => text.byte_to_char(offset) - text.line_to_char(line),
            Unit::Utf16 if text.len_bytes() == text.len_chars() => offset - text.line_to_byte(line),
            Unit::Utf16 => {
                text.char_to_utf16_cu(text.byte_to_char(offset)) - text.char_to_utf16_cu(text.line_to_char(line))
            }
        };
        Position { line, column }
    }

    /// The offset of `position`, moved back to the end of its line or the start of its character.
    pub fn offset(self, text: &Rope, position: Position) -> usize {
        let Some(line) = text.get_line(position.line) else { return text.len_bytes() };
        let line_end = line.chars_at(line.len_chars()).reversed().take_while(|c| matches!(c, '\r' | '\n')).count();
        let line = line.slice(..line.len_chars() - line_end);
        let characters = match self {
            Unit::Utf8 => line.byte_to_char(position.column.min(line.len_bytes())),
            Unit::Utf16 => line.utf16_cu_to_char(position.column.min(line.len_utf16_cu())),
            Unit::Character => position.column.min(line.len_chars()),
        };
        text.line_to_byte(position.line) + line.char_to_byte(characters)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_cr_and_lf_end_a_line() {
        assert_eq!(Rope::from("a\u{2028}b\u{85}c\u{b}d\u{c}e").len_lines(), 1);
        assert_eq!(Rope::from("a\rb\r\nc\nd").len_lines(), 4);
    }

    #[test]
    fn columns_count_in_their_unit() {
        let text = Rope::from("x\r\n🐢é!");
        for (unit, column) in [(Unit::Utf8, 6), (Unit::Utf16, 3), (Unit::Character, 2)] {
            assert_eq!(unit.position(&text, 9), Position { line: 1, column });
            assert_eq!(unit.offset(&text, Position { line: 1, column }), 9);
        }
    }

    #[test]
    fn positions_out_of_range_are_clamped() {
        let text = Rope::from("x\r\n🐢");
        assert_eq!(Unit::Utf16.offset(&text, Position { line: 0, column: 99 }), 1);
        assert_eq!(Unit::Utf16.offset(&text, Position { line: 1, column: 1 }), 3);
        assert_eq!(Unit::Utf8.offset(&text, Position { line: 9, column: 0 }), 7);
    }
}

//! Syntax faults: what is wrong, in words, and the edits that mend it.

mod leftovers;
mod mend;

pub(super) use leftovers::read_past_leftovers;
pub use mend::{Mend, value_count, values_in};

use smol_str::SmolStr;

use super::Document;
use crate::text::{Span, TextEdit};

/// One mistake in the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub kind: FaultKind,
    pub span: Span,
    /// The edits that make the text say what the parser took it to say. None if there are no such edits.
    pub edits: Vec<TextEdit>,
    /// Whether that is the only sound reading, and drops no data.
    pub certain: bool,
    /// What is wrong, where the kind does not say.
    message: Option<SmolStr>,
}

/// The cause of a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    TrailingComma,
    MissingComma,
    ExtraComma,
    MissingColon,
    MissingValue,
    MissingKey,
    Comment,
    CodeFence,
    OddSpace,
    UnquotedKey,
    UnquotedText,
    StrayText,
    StrayCharacter,
    SingleQuotes,
    /// Single quotes and Python's literals throughout, as one fault.
    PythonNotation,
    CurlyQuotes,
    ForeignLiteral,
    NotANumber,
    BadNumber,
    WrongCloser,
    StrayCloser,
    MissingCloser,
    MissingOpener,
    ControlCharacter,
    BadEscape,
    WindowsPath,
    MissingQuote,
    InnerQuotes,
    RawLineBreak,
    JoinedStrings,
    Placeholder,
    Conflict,
    /// The second half of a merge conflict; the first is reported.
    ConflictEnd,
    NulPadding,
    NulHole,
    Prose,
    /// Every quote of the document has a backslash before it.
    Escaped,
    /// The document is the content of a JSON string.
    InsideString,
    WrittenTwice,
    TwoDocuments,
    Appended,
    StaleTail,
    CutInString,
    CutOff,
    Blank,
    NotJson,
    SharedLine,
    CommaAfterRecord,
    TextAfterRecord,
    SpreadRecord,
    ArrayOfRecords,
    UnfinishedRecord,
    TornRecord,
    CutRecord,
    StrayLine,
    LineNumbers,
    LiteralLineBreaks,
    /// A tool's word that it shows only a part of the file.
    Notice,
    EditMarker,
    PatchSigns,
    TooDeep,
    TooLarge,
    /// Any other limit was passed.
    PastLimit,
    /// A fault that its dialect words itself, with the title of its edits.
    Described(&'static str),
}

impl FaultKind {
    /// What is wrong and what probably caused it, and the title of the fix.
    fn words(self) -> (&'static str, &'static str) {
        use FaultKind::*;
        match self {
            TrailingComma => ("Trailing comma: JSON allows none after the last entry", "Remove the trailing comma"),
            MissingComma => ("A comma is missing after this entry", "Add the missing comma"),
            ExtraComma => ("Extra comma: no entry comes before it", "Remove the extra comma"),
            MissingColon => ("A colon is missing after this key", "Add the missing colon"),
            MissingValue => ("This key has no value", "Drop the key that has no value"),
            MissingKey => ("This value is inside an object but has no key", ""),
            Comment => ("JSON has no comments", "Remove the comment"),
            CodeFence => ("A Markdown code fence was saved with the document", "Remove the code fence"),
            OddSpace => ("This invisible character is not white space in JSON", "Remove the invisible character"),
            UnquotedKey => ("A key needs double quotes around it", "Quote the key"),
            UnquotedText => ("Text needs double quotes around it", "Quote the text as one string"),
            StrayText => ("This text is neither a key nor a value", "Drop the stray text"),
            StrayCharacter => {
                ("This character is one too many; it was probably typed by mistake", "Remove the stray character")
            }
            SingleQuotes => ("JSON strings take double quotes, not single ones", "Use double quotes"),
            PythonNotation => (
                "The document is written as Python prints it; JSON strings take double quotes, not single ones",
                "Respell the document as JSON",
            ),
            CurlyQuotes => {
                ("Curly quotes, as a word processor writes them, do not delimit JSON strings", "Use straight quotes")
            }
            ForeignLiteral => ("JSON spells these true, false and null, unlike Python", "Use the JSON spelling"),
            NotANumber => ("JSON has no NaN, Infinity or undefined", "Write null instead, losing the value"),
            BadNumber => (
                "A JSON number has no plus sign or leading zero, and digits on both sides of its point",
                "Respell the number",
            ),
            WrongCloser => ("This bracket does not match the one it closes", "Use the matching bracket"),
            StrayCloser => ("This bracket closes nothing", "Remove the stray bracket"),
            MissingCloser => ("This bracket is never closed", "Add the closing bracket"),
            MissingOpener => ("These members have no opening brace", "Add the opening brace"),
            ControlCharacter => {
                ("A tab or another control character must be escaped inside a string", "Escape the control characters")
            }
            BadEscape => {
                ("This backslash starts no JSON escape; a literal backslash is written twice", "Mend the backslashes")
            }
            WindowsPath => ("The backslashes of this Windows path must be doubled", "Double the path's backslashes"),
            MissingQuote => ("This string has no closing quote", "Add the closing quote"),
            InnerQuotes => ("The quotes inside this string are not escaped", "Escape the inner quotes"),
            RawLineBreak => ("This string runs over a line break, which must be written \\n", "Escape the line breaks"),
            JoinedStrings => ("JSON cannot join strings with a plus", "Join the strings into one"),
            Placeholder => (
                "This placeholder stands for entries that were not written; they may be lost",
                "Drop the placeholder; the entries it stood for stay lost",
            ),
            Conflict | ConflictEnd => ("A merge conflict was left unresolved", ""),
            NulPadding => ("The document is padded with NUL bytes, as a crash leaves them", "Remove the NUL padding"),
            NulHole => (
                "NUL bytes lie inside the document; a crash may have wiped what was here",
                "Drop the NUL bytes; what they replaced stays lost",
            ),
            Prose => ("Prose was saved with the document", "Remove the prose around the document"),
            Escaped => {
                ("The whole document is escaped as if inside a string; it was encoded twice", "Decode the document")
            }
            InsideString => (
                "The whole document is inside a JSON string; it was encoded twice",
                "Decode the document, which was saved as a JSON string",
            ),
            WrittenTwice => ("The same document was written twice", "Remove the second copy"),
            TwoDocuments => {
                ("A second, different document follows the first; it was probably appended instead of replacing it", "")
            }
            Appended => ("This value follows the end of the document; it was probably meant to go inside", ""),
            StaleTail => (
                "Text follows the end of the document: the tail of an older, longer one, or entries added in the wrong place",
                "",
            ),
            CutInString => ("The file ends inside a string; the write was probably cut off", ""),
            CutOff => ("The file ends before the document does; the write was probably cut off", ""),
            Blank => ("The file holds no document: it is empty, or only white space and NUL bytes", ""),
            NotJson => ("The file holds no JSON document", ""),
            SharedLine => {
                ("A second record starts on this line; each needs a line of its own", "Put each record on its own line")
            }
            CommaAfterRecord => {
                ("Trailing comma: JSON Lines has none between its records", "Remove the trailing comma")
            }
            TextAfterRecord => {
                ("Text follows the record on this line", "Move what follows the record to the next line")
            }
            SpreadRecord => ("This record runs over several lines; each must be on one", "Put the record on one line"),
            ArrayOfRecords => (
                "This array runs over several lines; JSON Lines has one record on each line and no array around them",
                "",
            ),
            UnfinishedRecord => ("The line ends before its record does", "Close the record after its last whole value"),
            TornRecord => {
                ("Only a part of this record was written", "Drop the half-written record and keep the others")
            }
            CutRecord => (
                "The file ends inside this record; the write was probably cut off",
                "Drop the cut-off last line and keep the records before it",
            ),
            StrayLine => ("This line holds no JSON record", "Drop the line and keep the records"),
            LineNumbers => ("The lines start with their numbers, as a tool showed them", "Remove the line numbers"),
            LiteralLineBreaks => ("Line breaks were written as a backslash and an n", "Write real line breaks"),
            Notice => (
                "A tool's notice was saved with the text; the tool had cut off or left out a part of the file",
                "Drop the tool's notice; what the tool left out stays lost",
            ),
            EditMarker => ("An edit tool's marker was left in the file", "Drop the marker and keep the text around it"),
            PatchSigns => ("These lines start with the plus sign of a patch", "Remove the plus signs"),
            TooDeep => ("The document is nested more than 256 levels deep, so it is not checked", ""),
            PastLimit => ("The document expands past the limit, so it is not checked", ""),
            Described(remedy) => ("The text cannot be read here", remedy),
            TooLarge => ("The file is larger than 128 MiB, so it is not checked", ""),
        }
    }

    fn message(self) -> &'static str {
        self.words().0
    }

    /// The title of the fault's own edits; empty where mending takes a view of the whole document.
    pub fn remedy(self) -> &'static str {
        self.words().1
    }

    pub fn is_cut(self) -> bool {
        matches!(self, Self::CutInString | Self::CutOff)
    }

    /// About how many brackets mending it has to add, drop or change.
    pub fn bracket_cost(self) -> usize {
        use FaultKind::*;
        match self {
            WrongCloser | StrayCloser | MissingCloser | MissingOpener | MissingKey => 1,
            StaleTail | CutOff | CutInString => 2,
            _ => 0,
        }
    }

    /// Whether it is about a bracket, a comma or a colon.
    pub fn is_punctuation(self) -> bool {
        self.bracket_cost() > 0
            || matches!(self, Self::TrailingComma | Self::MissingComma | Self::ExtraComma | Self::MissingColon)
    }

    /// Whether more data follows the end of the document.
    pub fn follows_document(self) -> bool {
        matches!(self, Self::TwoDocuments | Self::Appended | Self::StaleTail)
    }

    pub fn is_conflict(self) -> bool {
        matches!(self, Self::Conflict | Self::ConflictEnd)
    }

    /// Whether a tool put it into the text, whatever the dialect.
    pub fn is_leftover(self) -> bool {
        matches!(self, Self::LineNumbers | Self::LiteralLineBreaks | Self::Notice | Self::EditMarker | Self::PatchSigns)
    }

    /// Whether a part of the file is gone where it stands, which an earlier version may still have.
    pub fn is_gap(self) -> bool {
        use FaultKind::*;
        self.is_cut() || matches!(self, Placeholder | NulHole | Notice | UnfinishedRecord | TornRecord | CutRecord)
    }

    pub fn is_limit(self) -> bool {
        matches!(self, Self::TooDeep | Self::TooLarge | Self::PastLimit)
    }
}

impl Fault {
    pub fn new(kind: FaultKind, span: Span, certain: bool, edits: impl Into<Vec<TextEdit>>) -> Self {
        Self { kind, span, edits: edits.into(), certain, message: None }
    }

    /// A fault in a dialect's own words. `remedy` is the title of the edits.
    pub fn described(
        span: Span,
        message: impl Into<SmolStr>,
        remedy: &'static str,
        certain: bool,
        edits: impl Into<Vec<TextEdit>>,
    ) -> Self {
        Self { message: Some(message.into()), ..Self::new(FaultKind::Described(remedy), span, certain, edits) }
    }

    pub fn message(&self) -> SmolStr {
        self.message.clone().unwrap_or(SmolStr::new_static(self.kind.message()))
    }

    pub fn moved(mut self, to: impl Fn(Span) -> Span) -> Self {
        self.span = to(self.span);
        self.edits.iter_mut().for_each(|edit| edit.span = to(edit.span));
        self
    }

    /// Whether its edits drop no text and move no string's end. The reading of such a string may well be
    /// right, and good enough to check the rest by, but nothing proves it.
    pub fn is_safe_to_mend(&self) -> bool {
        use FaultKind::*;
        self.certain && !matches!(self.kind, MissingQuote | InnerQuotes | RawLineBreak | Prose)
    }

    /// The title of its edits where they are not safe.
    pub fn risk(&self) -> String {
        let names_its_loss = self.kind.is_gap() || self.kind.is_leftover() || self.kind == FaultKind::StrayLine;
        format!("{}{}", self.kind.remedy(), if names_its_loss { "" } else { " (a guess)" })
    }

    /// Whether another fault of punctuation is at most a token away, so that one slip may have caused both.
    pub fn has_neighbour_in(&self, document: &Document) -> bool {
        let faults = document.faults();
        let index = faults.partition_point(|fault| fault.span.start < self.span.start);
        let is_near = |other: &Fault| {
            let (first, second) = (self.span.min(other.span), self.span.max(other.span));
            let between = document.text().bytes_at(first.end).take(second.start.saturating_sub(first.end));
            between.filter(|byte| !byte.is_ascii_whitespace()).nth(1).is_none()
        };
        faults[index.saturating_sub(1)..]
            .iter()
            .take(3)
            .any(|other| other != self && other.kind.is_punctuation() && is_near(other))
    }

    pub(super) fn may_hide_entries(&self) -> bool {
        use FaultKind::*;
        !self.certain && !matches!(self.kind, MissingValue | NotANumber | BadNumber | BadEscape | WindowsPath)
    }
}

pub(super) fn bracket_cost(faults: &[Fault]) -> u32 {
    faults.iter().map(|fault| fault.kind.bracket_cost() as u32).sum()
}

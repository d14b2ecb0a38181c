//! Syntax faults: what is wrong, in words, and the edits that mend it.

use smol_str::SmolStr;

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
    Placeholder,
    Conflict,
    /// The second half of a merge conflict; the first is reported.
    ConflictEnd,
    NulPadding,
    NulHole,
    Prose,
    /// Every quote of the document has a backslash before it.
    Escaped,
    WrittenTwice,
    TwoDocuments,
    Appended,
    StaleTail,
    CutInString,
    CutOff,
    Blank,
    NotJson,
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
            WrittenTwice => ("The same document was written twice", "Remove the second copy"),
            TwoDocuments => {
                ("A second, different document follows the first; it was probably appended instead of replacing it", "")
            }
            Appended => ("This value follows the end of the document; it was probably meant to go inside", ""),
            StaleTail => {
                ("Text follows the end of the document; a shorter write probably left the tail of an older one", "")
            }
            CutInString => ("The file ends inside a string; the write was probably cut off", ""),
            CutOff => ("The file ends before the document does; the write was probably cut off", ""),
            Blank => ("The file holds no document: it is empty, or only white space and NUL bytes", ""),
            NotJson => ("The file holds no JSON document", ""),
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

    pub(super) fn may_hide_entries(&self) -> bool {
        use FaultKind::*;
        !self.certain && !matches!(self.kind, MissingValue | NotANumber | BadNumber | BadEscape | WindowsPath)
    }
}

pub(super) fn bracket_cost(faults: &[Fault]) -> u32 {
    faults.iter().map(|fault| fault.kind.bracket_cost() as u32).sum()
}

//! Choosing between the readings of a broken text: by its brackets, by its indentation, or as a
//! sound text with one character too many. The choice depends on the text alone, never on an old tree.

use ropey::Rope;

use super::parser::{FaultBudget, Halt, Parser};
use super::reuse::OldTree;
use super::source::is_space;
use super::typo;
use crate::syntax::fault::{Fault, FaultKind};
use crate::syntax::place::Place;
use crate::syntax::tree::Node;
use crate::text::{Changes, Span};

/// More bracket faults than this are probably one, which put every later entry in the wrong container.
const CASCADE: u16 = 16;

/// One way to read a text.
#[derive(Clone, Debug)]
pub(super) struct Reading {
    /// The root and its offset, unless the file holds no document.
    pub root: Option<(usize, Node)>,
    /// Every fault, in text order.
    pub faults: Vec<Fault>,
    /// Where a stray character was read as white space.
    pub blanked: Option<usize>,
    /// Whether a reading by indentation could differ.
    layout_matters: bool,
}

impl Reading {
    pub fn failed(kind: FaultKind, span: Span) -> Self {
        Self { root: None, faults: vec![Fault::new(kind, span, false, [])], blanked: None, layout_matters: false }
    }

    pub fn as_old<'a>(&'a self, changes: &'a Changes) -> Option<OldTree<'a>> {
        self.root.as_ref().map(|(start, root)| OldTree { root, start: *start, changes, blanked: self.blanked })
    }

    pub fn parse(text: &Rope, old: Option<OldTree>) -> Self {
        let mut tree = Self::best_reading(text, old);
        // Items that a bracket left in an object are one mistake, however many they are.
        tree.faults.dedup_by(|later, earlier| later.kind == FaultKind::MissingKey && earlier.kind == later.kind);
        tree
    }

    /// Trusts the brackets first. If they do not balance, indentation may show which one is at fault.
    fn best_reading(text: &Rope, old: Option<OldTree>) -> Self {
        let unchanged = Changes::default();
        let Ok(first) = Self::read(text, old, false, FaultBudget::Brackets(CASCADE)) else {
            // Reading a cascade to its end takes as long as the file is, so that comes last.
            let lone_cause = Self::by_layout(text, old, 1).filter(|tree| !tree.may_be_typo());
            return lone_cause.or_else(|| typo::read(text, old)).unwrap_or_else(|| {
                let whole = Self::read(text, old, false, FaultBudget::Unlimited).expect("nothing halts this reading");
                whole.layout_reading(text, old.or(whole.as_old(&unchanged))).unwrap_or(whole)
            });
        };
        let old = old.or(first.as_old(&unchanged));
        let by_layout = first.layout_reading(text, old);
        let typo = by_layout.as_ref().unwrap_or(&first).may_be_typo().then(|| typo::read(text, old));
        typo.flatten().or(by_layout).unwrap_or(first)
    }

    /// The reading by indentation, if it is another one and no worse.
    fn layout_reading(&self, text: &Rope, old: Option<OldTree>) -> Option<Self> {
        let cost = Some(self.bracket_cost()).filter(|&cost| cost > 0 && self.layout_matters)?;
        Self::by_layout(text, old, cost).filter(|other| other.faults != self.faults)
    }

    fn by_layout(text: &Rope, old: Option<OldTree>, most_cost: usize) -> Option<Self> {
        let budget = u16::try_from(most_cost).map_or(FaultBudget::Unlimited, FaultBudget::Brackets);
        let ends_badly =
            |fault: &Fault| fault.kind.is_cut() || fault.kind.is_limit() || fault.kind == FaultKind::StaleTail;
        let tree = Self::read(text, old, true, budget).ok()?;
        (tree.bracket_cost() <= most_cost && !tree.faults.iter().any(ends_badly)).then_some(tree)
    }

    fn bracket_cost(&self) -> usize {
        self.faults.iter().map(|fault| fault.kind.bracket_cost()).sum()
    }

    /// Whether there are a few faults that do not all explain themselves.
    fn may_be_typo(&self) -> bool {
        let is_doubtful = |fault: &Fault| !fault.certain || fault.kind.bracket_cost() > 0;
        (2..=usize::from(CASCADE) * 2).contains(&self.faults.len()) && self.faults.iter().any(is_doubtful)
    }

    pub fn read(text: &Rope, old: Option<OldTree>, by_layout: bool, budget: FaultBudget) -> Result<Self, Halt> {
        let mut parser = Parser::new(text, old, by_layout, budget);
        let root = match parser.file() {
            Err(Halt::TooDeep(at)) => {
                let first = parser.source.character(at).map_or(0, char::len_utf8);
                return Ok(Self::failed(FaultKind::TooDeep, Span::new(at, at + first)));
            }
            root => root?,
        };
        let mut faults = parser.faults;
        if let Some((start, node)) = &root {
            Place::root(node, *start).collect_faults(&mut faults);
        }
        faults.sort_by_key(|fault| fault.span.start);
        if let Some((start, _)) = &root {
            fold_python_notation(text, *start, &mut faults);
        }
        Ok(Self { root, faults, blanked: None, layout_matters: parser.layout_matters })
    }
}

/// Makes one fault of all the quotes and literals of a document that is single-quoted from `start` on.
fn fold_python_notation(text: &Rope, start: usize, faults: &mut Vec<Fault>) {
    let mut quoted = faults.iter().filter(|fault| fault.kind == FaultKind::SingleQuotes);
    let (Some(first), Some(_)) = (quoted.next(), quoted.next()) else { return };
    let opening = text.bytes_at(start).take_while(|&byte| is_space(byte) || b"{[".contains(&byte)).count();
    if first.span.start != start + opening {
        return;
    }
    let mut folded = Fault::new(FaultKind::PythonNotation, first.span, true, []);
    for fault in
        faults.extract_if(.., |fault| matches!(fault.kind, FaultKind::SingleQuotes | FaultKind::ForeignLiteral))
    {
        folded.certain &= fault.certain;
        folded.edits.extend(fault.edits);
    }
    faults.insert(faults.partition_point(|fault| fault.span.start < folded.span.start), folded);
}

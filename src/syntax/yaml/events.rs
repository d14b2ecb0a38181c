//! Building the tree of a valid text from the parser's events.

use saphyr_parser::{Event, Parser, ScalarStyle, StrInput, Tag};
use smol_str::SmolStr;

use super::Yaml;
use super::aliases::Anchors;
use super::lines::{
    BLANKS, BREAKS, WHITE_SPACE, indentation, is_trivia, line_end, property_length, quoted_length, skip_trivia, split,
    starts_with_word,
};
use super::offsets::Offsets;
use super::scalars::resolve;
use crate::syntax::{Built, BuiltEntry, Fault, FaultKind, Integrity, MAX_DEPTH, Value};
use crate::text::Span;

/// What the parts of one text share while they are read.
pub(super) struct Reader<'a> {
    pub yaml: &'a Yaml,
    pub anchors: Anchors,
    /// How many values that the parser refuses were read without a fault.
    pub excused: usize,
}

/// Why a text has no tree.
pub(super) enum Stop {
    Invalid(Refusal),
    Limit(FaultKind),
}

/// Where the parser gave up, and its words.
pub(super) struct Refusal {
    pub at: usize,
    pub reason: String,
}

impl<'a> Reader<'a> {
    pub fn new(yaml: &'a Yaml, length: usize) -> Self {
        Self { yaml, anchors: Anchors::for_text(length), excused: 0 }
    }

    /// The root of `text`, which lies inside `depth` containers. The plain scalars that start at the sorted
    /// offsets `aliases` stand for aliases, since the parser knows no anchor outside of `text`.
    pub fn parse(&mut self, text: &str, depth: usize, aliases: &[usize]) -> Result<Option<Built>, Stop> {
        let (parser, offsets) = (Parser::new_from_str(text), Offsets::new(text));
        let mut walk =
            Walk { reader: self, text, parser, offsets, aliases, reached: 0, depth, in_flow: false, block_entry: None };
        let mut root = None;
        loop {
            match walk.next()? {
                (Event::StreamEnd, _) => return Ok(root),
                (Event::DocumentStart(_), span) if root.is_some() => {
                    return Err(Stop::Invalid(Refusal { at: span.start, reason: "a second document starts".into() }));
                }
                (Event::DocumentStart(is_marked), span) => walk.reached = if is_marked { span.end } else { span.start },
                (Event::StreamStart | Event::DocumentEnd, _) => {}
                (event, span) => root = Some(walk.node(event, span, None)?),
            }
        }
    }
}

struct Walk<'w, 'a> {
    reader: &'w mut Reader<'a>,
    text: &'w str,
    parser: Parser<'w, StrInput<'w>>,
    offsets: Offsets<'w>,
    aliases: &'w [usize],
    /// The end of the last token. The events give no indicators, so those are looked for from here.
    reached: usize,
    depth: usize,
    in_flow: bool,
    /// Where the innermost entry of a block starts.
    block_entry: Option<usize>,
}

impl<'w> Walk<'w, '_> {
    fn next(&mut self) -> Result<(Event<'w>, Span), Stop> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => {
                let start = self.offsets.of(span.start).max(self.reached);
                Ok((event, Span::new(start, self.offsets.of(span.end).max(start))))
            }
            Some(Err(error)) if error.info() == "recursion limit exceeded" => Err(Stop::Limit(FaultKind::TooDeep)),
            Some(Err(error)) => {
                Err(Stop::Invalid(Refusal { at: self.offsets.of(*error.marker()), reason: error.info().into() }))
            }
            None => Err(Stop::Invalid(Refusal { at: self.text.len(), reason: "the text ends early".into() })),
        }
    }

    /// Passes `indicator` if it comes next, and gives its offset.
    fn pass(&mut self, indicator: &str) -> Option<usize> {
        let at = skip_trivia(self.text, self.reached);
        let is_whole = self.in_flow && indicator != "?" || starts_with_word(&self.text[at..], indicator);
        (is_whole && self.text[at..].starts_with(indicator)).then(|| self.reached = at + 1)?;
        Some(at)
    }

    /// Passes the `count` anchors and tags at `start`. Gives the anchor's name, and where the content starts.
    fn properties(&mut self, mut start: usize, count: usize) -> (Option<&'w str>, usize) {
        let mut anchor = None;
        for _ in 0..count {
            self.reached = start + property_length(&self.text[start..]);
            anchor = self.text[start..self.reached].strip_prefix('&').or(anchor);
            start = skip_trivia(self.text, self.reached);
        }
        (anchor, start)
    }

    /// The value that `event` starts. `indicator` is the colon or dash before it.
    fn node(&mut self, event: Event<'w>, span: Span, indicator: Option<usize>) -> Result<Built, Stop> {
        let (anchor, tag) = match &event {
            Event::Scalar(_, _, anchor, tag) | Event::SequenceStart(anchor, tag) | Event::MappingStart(anchor, tag) => {
                (*anchor, tag.as_deref())
            }
            _ => return self.alias(span),
        };
        let properties = usize::from(anchor > 0) + usize::from(tag.is_some());
        let (anchor, start) = self.properties(span.start, properties);
        anchor.into_iter().for_each(|name| self.reader.anchors.begin(name));
        let content = Span::new(start, span.end.max(start));
        let built = match &event {
            Event::Scalar(..) if self.aliases.binary_search(&start).is_ok() => self.alias(content)?,
            Event::Scalar(text, style, ..) => {
                let own = match indicator {
                    _ if *style != ScalarStyle::Plain || !text.is_empty() => self.scalar_span(*style, content),
                    _ if properties > 0 => Span::new(span.start, self.reached),
                    Some(indicator) => Span::new(indicator, indicator + 1),
                    None => Span::empty(self.reached),
                };
                Built::scalar(own, self.scalar(text, *style, tag))
            }
            _ => self.container(matches!(event, Event::MappingStart(..)), content, indicator)?,
        };
        self.reached = built.span().end;
        anchor.into_iter().for_each(|name| self.reader.anchors.finish(name, &built));
        Ok(built)
    }

    fn alias(&mut self, span: Span) -> Result<Built, Stop> {
        self.reached = span.end;
        let name = self.text.get(span.start + 1..span.end).unwrap_or_default();
        self.reader.anchors.follow(name, span, self.depth).map_err(Stop::Limit)
    }

    fn scalar(&self, text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Value {
        let is_typed = match tag {
            _ if self.reader.yaml.scalars_are_text => style == ScalarStyle::Plain && text.is_empty(),
            Some(tag) if tag.is_yaml_core_schema() => matches!(&*tag.suffix, "null" | "bool" | "int" | "float"),
            Some(tag) if tag.handle.is_empty() && tag.suffix == "!" => false,
            _ => style == ScalarStyle::Plain,
        };
        if is_typed { resolve(text) } else { Value::String(text.into()) }
    }

    /// The parser's span goes on over the comment or the blank lines that follow.
    fn scalar_span(&self, style: ScalarStyle, span: Span) -> Span {
        let written = &self.text[span.start..span.end];
        let length = match style {
            _ if written.is_empty() => 0,
            ScalarStyle::Plain => written.len(),
            ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted => quoted_length(written).unwrap_or(written.len()),
            // With `|+` the blank lines are part of the value.
            _ if written.bytes().take(3).any(|byte| byte == b'+') => {
                let lines = written.trim_end_matches(BLANKS);
                lines.strip_suffix("\r\n").or(lines.strip_suffix(BREAKS)).unwrap_or(written).len()
            }
            _ => line_end(written, written.trim_end_matches(WHITE_SPACE).len()),
        };
        Span::new(span.start, span.start + length)
    }

    fn container(&mut self, is_mapping: bool, span: Span, indicator: Option<usize>) -> Result<Built, Stop> {
        if self.depth >= MAX_DEPTH {
            return Err(Stop::Limit(FaultKind::TooDeep));
        }
        let has_brackets = self.text[span.start..span.end].starts_with(['[', '{']);
        let was_in_flow = self.in_flow;
        if has_brackets {
            (self.reached, self.in_flow) = (span.start + 1, true);
        }
        self.depth += 1;
        let mut entries = Vec::new();
        loop {
            match self.next()? {
                (Event::MappingEnd | Event::SequenceEnd, _) => break,
                (event, span) if is_mapping => entries.push(self.member(event, span)?),
                (event, span) => entries.push(self.item(event, span)?),
            }
            if has_brackets {
                self.pass(",");
            }
        }
        if has_brackets {
            self.pass(if is_mapping { "}" } else { "]" });
        }
        if has_brackets
            && !was_in_flow
            && let Some(at) = self.unindented_line(Span::new(span.start, self.reached))
        {
            return Err(Stop::Invalid(Refusal { at, reason: "invalid indentation".into() }));
        }
        (self.depth, self.in_flow) = (self.depth - 1, was_in_flow);
        let opener = if has_brackets { Some(span.start) } else { indicator };
        let start = opener.or(entries.first().map(|entry| entry.start)).unwrap_or(self.reached);
        let build = if is_mapping { Built::object } else { Built::array };
        Ok(build(Span::new(start, self.reached), opener.is_some().into(), entries, Integrity::Whole))
    }

    /// The first line of a flow collection that lies outside its entry. YAML allows none, but the parser lets
    /// some through, and an entry could then not be told by its indentation.
    fn unindented_line(&self, flow: Span) -> Option<usize> {
        let before = &self.text[..self.block_entry?];
        let column = before[before.rfind(BREAKS).map_or(0, |at| at + 1)..].trim_start_matches('\u{feff}').len();
        let is_outside = |line: &str| {
            let is_closer = line.trim_start_matches(' ').starts_with([']', '}']);
            !is_trivia(line) && indentation(line) + usize::from(is_closer) <= column
        };
        let (at, _) = split(&self.text[flow.start..flow.end]).skip(1).find(|&(_, line)| is_outside(line))?;
        Some(flow.start + at)
    }

    fn enter_entry(&mut self, start: usize) {
        if !self.in_flow {
            self.block_entry = Some(start);
        }
    }

    fn item(&mut self, event: Event<'w>, span: Span) -> Result<BuiltEntry, Stop> {
        let start = skip_trivia(self.text, self.reached);
        self.enter_entry(start);
        let dash = if self.in_flow { None } else { self.pass("-") };
        let (value, faults) = self.value(event, span, dash)?;
        Ok(BuiltEntry { faults, ..BuiltEntry::item(start.min(value.start), value) })
    }

    fn member(&mut self, event: Event<'w>, span: Span) -> Result<BuiltEntry, Stop> {
        let start = skip_trivia(self.text, self.reached);
        self.enter_entry(start);
        self.pass("?");
        let scalar = if let Event::Scalar(text, ..) = &event { Some(SmolStr::new(text)) } else { None };
        let key = self.node(event, span, None)?;
        // A key that is a collection is known by its text.
        let written = || self.text[key.span().start..key.span().end].into();
        let name = scalar.or_else(|| key.place().as_id().map(Into::into)).unwrap_or_else(written);
        self.reached = self.reached.max(start);
        let key_span = Span::new(start, self.reached);
        let (event, span) = self.next()?;
        // A key that is a block had entries of its own.
        self.enter_entry(start);
        let colon = self.pass(":");
        let is_text = self.depth == 1 && self.reader.yaml.text_keys.contains(&name.as_str());
        let text = if let Event::Scalar(text, ..) = &event { is_text.then(|| SmolStr::new(text)) } else { None };
        let (mut value, faults) = self.value(event, span, colon)?;
        if let Some(text) = text.filter(|text| !text.is_empty()) {
            value.node.value = Value::String(text);
        }
        Ok(BuiltEntry { faults, ..BuiltEntry::member(name, key_span, value) })
    }

    /// An entry's value, and its fault if this variant of YAML refuses it.
    fn value(&mut self, event: Event<'w>, span: Span, indicator: Option<usize>) -> Result<(Built, Vec<Fault>), Stop> {
        let start = span.start.max(self.reached);
        let mut faults = Vec::new();
        let has_anchor = matches!(
            event,
            Event::Alias(_) | Event::Scalar(_, _, 1.., _) | Event::SequenceStart(1.., _) | Event::MappingStart(1.., _)
        );
        if has_anchor && self.reader.yaml.refuses_anchors {
            let name = Span::new(start, start + property_length(&self.text[start..]));
            let message =
                "This workflow's reader refuses anchors and aliases; write the value out, or quote it if it is text";
            faults.push(Fault::described(name, message, "", false, []));
        }
        Ok((self.node(event, Span::new(start, span.end.max(start)), indicator)?, faults))
    }
}

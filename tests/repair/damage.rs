//! The kinds of damage that agents, crashes and merges do, each at any place where it can happen.

use std::ops::Range;

use serde_json::{Value, json};

use crate::sample::{Layout, Sample, Spot};

/// What must bring a damaged file back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mend {
    /// `fix`.
    Safe,
    /// `fix` or `fix --unsafe`.
    Either,
    /// Only `fix --unsafe`.
    Unsafe,
    /// Neither of them.
    ByHand,
}

pub struct Kind {
    pub name: &'static str,
    pub mend: Mend,
    /// Words that the one finding's message must have.
    pub cause: &'static str,
    pub make: fn(&Sample, &Spot) -> Option<Damage>,
}

/// Replacements in a sample's text.
#[derive(Clone)]
pub struct Damage {
    pub edits: Vec<(Range<usize>, String)>,
    /// What the writer meant at a pointer, where that is not what the sample has.
    pub meant: Option<(String, Value)>,
}

impl Damage {
    pub fn touches(&self, other: &Damage) -> bool {
        let meets =
            |own: &Range<usize>| other.edits.iter().any(|(range, _)| own.start <= range.end && range.start <= own.end);
        self.edits.iter().any(|(own, _)| meets(own))
    }
}

/// The text that `damages` make of a sample, and the value to get back from it.
pub fn inflict(sample: &Sample, damages: &[Damage]) -> (String, Value) {
    let (mut text, mut value) = (sample.text.clone(), sample.value.clone());
    let mut edits: Vec<_> = damages.iter().flat_map(|damage| &damage.edits).collect();
    edits.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
    edits.into_iter().for_each(|(range, new)| text.replace_range(range.clone(), new));
    for (pointer, meant) in damages.iter().filter_map(|damage| damage.meant.clone()) {
        *value.pointer_mut(&pointer).unwrap() = meant;
    }
    (text, value)
}

fn replace(range: Range<usize>, text: impl Into<String>) -> Option<Damage> {
    Some(Damage { edits: vec![(range, text.into())], meant: None })
}

fn insert(at: usize, text: impl Into<String>) -> Option<Damage> {
    replace(at..at, text)
}

fn comma(sample: &Sample, spot: &Spot) -> Option<Range<usize>> {
    sample.text[spot.span.end..].starts_with(',').then(|| spot.span.end..spot.span.end + 1)
}

fn closer(sample: &Sample, spot: &Spot) -> Option<Range<usize>> {
    sample.text[spot.span.clone()].ends_with(['}', ']']).then(|| spot.span.end - 1..spot.span.end)
}

/// After the entry and its comma, if its line ends there.
fn line_end(sample: &Sample, spot: &Spot) -> Option<usize> {
    Some(comma(sample, spot).unwrap_or(spot.span.clone()).end)
        .filter(|&end| sample.text[end..].starts_with(['\r', '\n']))
}

/// A string as Python prints it.
fn single_quoted(json: &str) -> Option<String> {
    let inner = json.strip_prefix('"')?.strip_suffix('"')?;
    Some(format!("'{}'", inner.replace("\\\"", "\"").replace('\'', "\\'")))
}

fn curly_quoted(json: &str) -> Option<String> {
    Some(format!("“{}”", json.strip_prefix('"')?.strip_suffix('"')?))
}

fn python_literal(value: &Value) -> Option<&'static str> {
    value.as_bool().map(|truth| if truth { "True" } else { "False" }).or(value.is_null().then_some("None"))
}

/// `meant` in place of a string, written between quotes with nothing escaped.
fn unescaped(sample: &Sample, spot: &Spot, meant: &str) -> Option<Damage> {
    sample.at(spot).as_str()?;
    let written = format!("\"{}\"", meant.replace('\n', sample.layout.line_end()));
    Some(Damage { meant: Some((spot.pointer.clone(), meant.into())), ..replace(spot.span.clone(), written)? })
}

fn around(sample: &Sample, spot: &Spot, before: &str, after: &str) -> Option<Damage> {
    let line = |text: &str| text.replace('\n', sample.layout.line_end());
    let end = sample.text.len();
    (spot.depth == 0).then(|| Damage { edits: vec![(0..0, line(before)), (end..end, line(after))], meant: None })
}

fn python_dictionary(sample: &Sample, spot: &Spot) -> Option<Damage> {
    let respelt = |spot: &Spot| {
        let key = spot.key.clone().map(|key| (key.clone(), single_quoted(&sample.text[key]).unwrap()));
        let value = single_quoted(&sample.text[spot.span.clone()]).or(python_literal(sample.at(spot)).map(Into::into));
        key.into_iter().chain(value.map(|value| (spot.span.clone(), value)))
    };
    (spot.depth == 0).then(|| Damage { edits: sample.spots.iter().flat_map(respelt).collect(), meant: None })
}

/// A closer written twice, unless one line would read as well with another doubled closer removed.
fn doubled_closer(sample: &Sample, spot: &Spot) -> Option<Damage> {
    let damage = insert(spot.span.end, &sample.text[closer(sample, spot)?])?;
    let (text, _) = inflict(sample, std::slice::from_ref(&damage));
    let reads_otherwise = |(at, _): (usize, &str)| {
        !text[at.min(spot.span.end)..at.max(spot.span.end)].contains('\n')
            && serde_json::from_str::<Value>(&[&text[..at], &text[at + 1..]].concat())
                .is_ok_and(|value| value != sample.value)
    };
    (!text.match_indices("}}").chain(text.match_indices("]]")).any(reads_otherwise)).then_some(damage)
}

/// The white space before an entry, to put another before it.
fn gap<'a>(sample: &'a Sample, spot: &Spot) -> &'a str {
    let before = &sample.text[..spot.entry_start()];
    &before[before.trim_end().len()..]
}

fn middle(sample: &Sample, spot: &Spot) -> usize {
    sample.text.floor_char_boundary((spot.span.start + spot.span.end) / 2)
}

fn cut(sample: &Sample, at: usize, padding: &str) -> Option<Damage> {
    let kept = Some(sample.whole_before(at)).filter(|kept| *kept != json!({}) && *kept != sample.value)?;
    Some(Damage { meant: Some((String::new(), kept)), ..replace(at..sample.text.len(), padding)? })
}

/// Two versions of a sample with git's markers around the lines that differ.
fn conflict(sample: &Sample, ours: &Sample, theirs: &Sample) -> Option<Damage> {
    let [ours, theirs] = [ours, theirs].map(|side| side.text.split_inclusive('\n').collect::<Vec<_>>());
    let head = ours.iter().zip(&theirs).take_while(|(left, right)| left == right).count();
    let tail =
        ours[head..].iter().rev().zip(theirs[head..].iter().rev()).take_while(|(left, right)| left == right).count();
    let ([before, after], end) =
        ([&ours[..head], &ours[ours.len() - tail..]].map(<[_]>::concat), sample.layout.line_end());
    let [ours, theirs] = [&ours, &theirs].map(|side| side[head..side.len() - tail].concat());
    replace(
        0..sample.text.len(),
        format!("{before}<<<<<<< HEAD{end}{ours}======={end}{theirs}>>>>>>> topic{end}{after}"),
    )
}

fn both_added(sample: &Sample, spot: &Spot) -> Option<Damage> {
    let grown = |names: &[&str]| {
        let mut grown = sample.at(spot).clone();
        for name in names {
            match &mut grown {
                Value::Object(members) => drop(members.insert(name.to_string(), json!({"added": true}))),
                Value::Array(items) if items.iter().any(Value::is_object) => {
                    items.push(json!({"id": name, "done": false}))
                }
                Value::Array(items) => items.push(json!(name)),
                _ => return None,
            }
        }
        Some(grown)
    };
    let [ours, theirs] = [grown(&["by us"])?, grown(&["by them"])?].map(|side| sample.with(spot, side));
    Some(Damage {
        meant: Some((spot.pointer.clone(), grown(&["by us", "by them"])?)),
        ..conflict(sample, &ours, &theirs)?
    })
}

fn both_changed(sample: &Sample, spot: &Spot) -> Option<Damage> {
    // Two changes of an item or of what names an entry look just like two additions.
    let key = sample.text[spot.key.clone()?].trim_matches('"');
    let text = sample.at(spot).as_str().filter(|_| !["id", "name"].contains(&key) && !key.ends_with("_id"))?;
    conflict(sample, sample, &sample.with(spot, format!("{text}2").into()))
}

const fn kind(name: &'static str, mend: Mend, cause: &'static str, make: fn(&Sample, &Spot) -> Option<Damage>) -> Kind {
    Kind { name, mend, cause, make }
}

/// Mistakes inside one entry, any number of which can be in one file.
pub const LOCAL: &[Kind] = &[
    kind("trailing comma", Mend::Safe, "Trailing comma", |sample, spot| {
        insert(comma(sample, spot).is_none().then_some(spot.span.end)?, ",")
    }),
    kind("missing comma", Mend::Safe, "comma is missing", |sample, spot| {
        // Without its comma, `1,2` is another number.
        let joins = sample.at(spot).is_number() && sample.text[spot.span.end + 1..].starts_with(char::is_numeric);
        replace(comma(sample, spot).filter(|_| !joins)?, "")
    }),
    kind("doubled comma", Mend::Safe, "Extra comma", |sample, spot| replace(comma(sample, spot)?, ",,")),
    kind("line comment", Mend::Safe, "no comments", |sample, spot| {
        insert(line_end(sample, spot)?, " // it's \"fine\", see https://example.org [1]")
    }),
    kind("comment before", Mend::Safe, "no comments", |_, spot| insert(spot.entry_start(), "/* keep, {really} */ ")),
    kind("comment after", Mend::Safe, "no comments", |_, spot| insert(spot.span.end, " /* was: \"x\" */")),
    kind("unquoted key", Mend::Safe, "key needs double quotes", |sample, spot| {
        let key = sample.text[spot.key.clone()?].trim_matches('"');
        // A number in a key's place may be a value that strayed there.
        let is_name = key.parse::<u64>().is_err() && key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
        replace(spot.key.clone().filter(|_| is_name)?, key)
    }),
    kind("single-quoted key", Mend::Safe, "not single", |sample, spot| {
        replace(spot.key.clone()?, single_quoted(&sample.text[spot.key.clone()?])?)
    }),
    kind("single quotes", Mend::Safe, "not single", |sample, spot| {
        replace(spot.span.clone(), single_quoted(&sample.text[spot.span.clone()])?)
    }),
    kind("curly-quoted key", Mend::Safe, "Curly quotes", |sample, spot| {
        replace(spot.key.clone()?, curly_quoted(&sample.text[spot.key.clone()?])?)
    }),
    kind("curly quotes", Mend::Safe, "Curly quotes", |sample, spot| {
        replace(spot.span.clone(), curly_quoted(&sample.text[spot.span.clone()])?)
    }),
    kind("Python literal", Mend::Safe, "Python", |sample, spot| {
        replace(spot.span.clone(), python_literal(sample.at(spot))?)
    }),
    kind("wrong closer", Mend::Safe, "does not match", |sample, spot| {
        let closer = closer(sample, spot).filter(|_| spot.span.len() > 2)?;
        replace(closer, if sample.at(spot).is_object() { "]" } else { "}" })
    }),
    kind("wrong closer of nothing", Mend::Unsafe, "does not match", |sample, spot| {
        let closer = closer(sample, spot).filter(|_| spot.span.len() == 2)?;
        replace(closer, if sample.at(spot).is_object() { "]" } else { "}" })
    }),
    kind("doubled closer", Mend::Either, "closes nothing", doubled_closer),
    kind("raw tab", Mend::Safe, "control character", |sample, spot| {
        unescaped(sample, spot, "Tabs\tor\u{1b}[0m spaces?")
    }),
    kind("Windows path", Mend::Safe, "Windows path", |sample, spot| unescaped(sample, spot, r"C:\Users\new\table.txt")),
    kind("Windows path in a sentence", Mend::Safe, "Windows path", |sample, spot| {
        unescaped(sample, spot, r"Copy D:\build\Program Files\node to the share")
    }),
    kind("Windows folder", Mend::Safe, "Windows path", |sample, spot| unescaped(sample, spot, r"C:\temp\Logs\")),
    kind("relative Windows path", Mend::Safe, "Windows path", |sample, spot| {
        unescaped(sample, spot, r"src\utils\new.ts")
    }),
    kind("closer on two lines", Mend::Safe, "closes nothing", |sample, spot| {
        let closer = closer(sample, spot).filter(|_| sample.text[spot.span.clone()].contains('\n'))?;
        insert(spot.span.end, &sample.text[sample.text[..closer.start].trim_end().len()..closer.end])
    }),
    kind("missing closer", Mend::Unsafe, "never closed", |sample, spot| {
        let closer =
            closer(sample, spot).filter(|_| spot.depth > 0 && sample.text[spot.span.clone()].contains('\n'))?;
        replace(sample.text[..closer.start].trim_end().len()..closer.end, "")
    }),
    kind("missing colon", Mend::Either, "colon is missing", |sample, spot| {
        replace(spot.key.clone().map(|key| key.end..key.end + 1).filter(|_| sample.layout != Layout::Minified)?, "")
    }),
    kind("stray character", Mend::Unsafe, "one too many", |_, spot| insert(spot.key.clone()?.end, ",")),
    kind("missing closing quote", Mend::Unsafe, "no closing quote", |sample, spot| {
        replace(sample.at(spot).as_str().map(|_| spot.span.end - 1..spot.span.end)?, "")
    }),
    kind("key without closing quote", Mend::Unsafe, "no closing quote", |_, spot| {
        replace(spot.key.clone().map(|key| key.end - 1..key.end)?, "")
    }),
    kind("inner quotes", Mend::Unsafe, "quotes inside", |sample, spot| {
        unescaped(sample, spot, r#"Is "fast" or "safe" first?"#)
    }),
    kind("inner quotes at the end", Mend::Unsafe, "quotes inside", |sample, spot| {
        unescaped(sample, spot, r#"Set it to "done""#)
    }),
    kind("inner quotes at the start", Mend::Unsafe, "quotes inside", |sample, spot| {
        unescaped(sample, spot, r#""Done", she said"#)
    }),
    kind("German quotes", Mend::Unsafe, "quotes inside", |sample, spot| {
        unescaped(sample, spot, "Heißt es „Kasse\" im Menü?")
    }),
    kind("raw line break", Mend::Unsafe, "line break", |sample, spot| {
        unescaped(sample, spot, "First line\nsecond line?")
    }),
    kind("raw paragraphs", Mend::Unsafe, "line break", |sample, spot| {
        unescaped(sample, spot, "Steps:\n\n- run \"make\" first,\n  1. then [the rest]\n")
    }),
    kind("placeholder", Mend::Unsafe, "were not written", |sample, spot| {
        insert(Some(spot.entry_start()).filter(|_| spot.depth > 0)?, format!("...existing,{}", gap(sample, spot)))
    }),
    kind("placeholder at the end", Mend::Unsafe, "were not written", |sample, spot| {
        let is_last = spot.depth > 0 && comma(sample, spot).is_none();
        insert(is_last.then_some(spot.span.end)?, format!(",{}...", gap(sample, spot)))
    }),
    kind("placeholder comment", Mend::Unsafe, "were not written", |sample, spot| {
        insert(
            line_end(sample, spot).filter(|_| spot.depth > 0)?,
            format!("{}// ... the rest, as before", gap(sample, spot)),
        )
    }),
];

/// What is put around a document, whatever else is wrong with it.
pub const WRAPPERS: &[Kind] = &[
    kind("code fence", Mend::Safe, "code fence", |sample, spot| around(sample, spot, "```json\n", "```\n")),
    kind("NUL padding", Mend::Safe, "NUL", |sample, spot| around(sample, spot, "", &"\0".repeat(100))),
    kind("prose and a fence", Mend::Unsafe, "Prose", |sample, spot| {
        around(sample, spot, "Here is the updated file:\n\n```json\n", "```\n\nLet me know what is next.\n")
    }),
    kind("prose with punctuation", Mend::Unsafe, "Prose", |sample, spot| {
        around(sample, spot, "I set \"status\" [see {1}]:\n", "\nDone! Note that \"id\" is {unchanged}.\n")
    }),
];

/// What happens to a file as a whole.
pub const WHOLE: &[Kind] = &[
    kind("stray closer", Mend::Safe, "closes nothing", |sample, spot| around(sample, spot, "", "}\n")),
    kind("written twice", Mend::Safe, "written twice", |sample, spot| {
        insert(Some(sample.text.len()).filter(|_| spot.depth == 0)?, &sample.text)
    }),
    kind("encoded twice", Mend::Safe, "encoded twice", |sample, spot| {
        replace(Some(spot.span.clone()).filter(|_| spot.depth == 0)?, json!(sample.text.trim_end()).to_string())
    }),
    kind("escaped throughout", Mend::Safe, "encoded twice", |sample, spot| {
        let string = json!(sample.text.trim_end()).to_string();
        replace(Some(spot.span.clone()).filter(|_| spot.depth == 0)?, &string[1..string.len() - 1])
    }),
    kind("Python dictionary", Mend::Safe, "not single", python_dictionary),
    kind("cut in a value", Mend::Unsafe, "cut off", |sample, spot| cut(sample, middle(sample, spot), "")),
    kind("cut after an entry", Mend::Unsafe, "cut off", |sample, spot| cut(sample, comma(sample, spot)?.end, "")),
    kind("cut and padded", Mend::Unsafe, "cut off", |sample, spot| cut(sample, middle(sample, spot), "\0\0\0\0")),
    kind("stale tail", Mend::Unsafe, "tail of an older", |sample, spot| {
        insert(sample.text.len(), &sample.text[Some(spot.entry_start()).filter(|_| spot.depth > 0)?..])
    }),
    kind("stale tail from inside a value", Mend::Unsafe, "tail of an older", |sample, spot| {
        insert(sample.text.len(), &sample.text[sample.at(spot).as_str().map(|_| middle(sample, spot))?..])
    }),
    kind("two versions", Mend::Unsafe, "different document", |sample, spot| {
        insert(0, sample.with(spot, sample.at(spot).as_str().map(|text| format!("old {text}"))?.into()).text)
    }),
    kind("both sides added", Mend::Unsafe, "merge conflict", both_added),
    kind("both sides changed", Mend::ByHand, "merge conflict", both_changed),
];

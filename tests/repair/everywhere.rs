//! Each kind of damage at places all over the fixtures, in every layout.
//!
//! `DAMAGE_PLACES` asks for more places of each document, and `DAMAGE_SAMPLES` names a folder of
//! other JSON files to damage in their stead.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::Value;
use stateward::{check_text, repair_text};

use crate::damage::{Damage, Kind, LOCAL, Mend, WHOLE, WRAPPERS, inflict};
use crate::sample::{Layout, Sample};

fn places() -> usize {
    std::env::var("DAMAGE_PLACES").map_or(2, |places| places.parse().unwrap())
}

/// Each document in each layout, with its kind, which its name starts with.
fn samples() -> Vec<(String, Sample)> {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let folder = std::env::var_os("DAMAGE_SAMPLES").map_or(fixtures, PathBuf::from);
    let mut paths: Vec<PathBuf> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    paths.sort();
    let of_file = |path: &PathBuf| {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let names = [name, name.split('-').next().unwrap(), folder.file_name().unwrap().to_str().unwrap()];
        let kind = names.into_iter().find(|kind| check_text(kind, "{}").is_ok())?;
        let value: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).ok()?;
        Some(Layout::ALL.map(|layout| (kind.to_owned(), Sample::new(&value, layout))))
    };
    let samples: Vec<_> = paths.iter().filter_map(of_file).flatten().collect();
    assert!(!samples.is_empty(), "{} has no file of a known kind", folder.display());
    samples
}

fn seeded() -> TestRng {
    TestRng::deterministic_rng(RngAlgorithm::ChaCha)
}

fn shuffled<T>(mut items: Vec<T>, random: &mut TestRng) -> Vec<T> {
    (1..items.len()).for_each(|last| items.swap(last, random.next_u64() as usize % (last + 1)));
    items
}

/// `kind` at each place where it can happen, in random order.
fn anywhere<'a>(kind: &'a Kind, sample: &'a Sample, random: &mut TestRng) -> impl Iterator<Item = Damage> + use<'a> {
    shuffled(sample.spots.iter().collect(), random).into_iter().filter_map(|spot| (kind.make)(sample, spot))
}

/// What is wrong with how `text` comes back.
fn misrepair(text: &str, meant: &Value, mend: Mend) -> Option<&'static str> {
    let Some(repaired) = repair_text(text) else { return (mend != Mend::ByHand).then_some("not repaired") };
    let is_right = serde_json::from_str::<Value>(&repaired.text).is_ok_and(|value| value == *meant);
    match mend {
        Mend::ByHand => Some("repaired without a person"),
        _ if !is_right && repaired.safe => Some("WRONG AND CALLED SAFE"),
        _ if !is_right => Some("guessed wrong"),
        Mend::Safe if !repaired.safe => Some("called unsafe"),
        Mend::Unsafe if repaired.safe => Some("called safe"),
        _ => None,
    }
}

/// What is wrong with the findings of `text`, which has one mistake that `cause` names.
fn misreport(format: &str, text: &str, meant: [&Value; 2], cause: &str) -> Option<String> {
    let (syntax, others): (Vec<_>, Vec<_>) =
        check_text(format, text).unwrap().into_iter().partition(|finding| finding.code == "syntax");
    let clean = || meant.iter().flat_map(|value| check_text(format, value.to_string()).unwrap());
    let is_new = |other: &&stateward::Finding| {
        clean().all(|old| (old.code, old.pointer) != (other.code.clone(), other.pointer.clone()))
    };
    match &syntax[..] {
        [only] if only.message.contains(cause) => others.iter().find(is_new).map(|new| format!("causes {}", new.code)),
        [only] => Some(format!("says '{}'", only.message)),
        _ => Some("not one syntax finding".into()),
    }
}

/// Failures by what went wrong, each with its count, and the shortest text with the damaged part of it.
#[derive(Default)]
struct Failures {
    tried: usize,
    by_problem: BTreeMap<String, (usize, String, String)>,
}

impl Failures {
    fn note(&mut self, name: &str, sample: &Sample, text: &str, problems: impl IntoIterator<Item = String>) {
        self.tried += 1;
        for problem in problems {
            let shape = if sample.layout.breaks_at(1) { "indented" } else { "one line" };
            let (count, shortest, excerpt) = self.by_problem.entry(format!("{name}, {shape}: {problem}")).or_default();
            if *count == 0 || text.len() < shortest.len() {
                (*shortest, *excerpt) = (text.into(), around_the_change(&sample.text, text).into());
            }
            *count += 1;
        }
    }

    fn assert_none(self) {
        let line = |(problem, (count, text, excerpt))| {
            let (_, path) = tempfile::NamedTempFile::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap().keep().unwrap();
            std::fs::write(&path, text).unwrap();
            format!("{problem} ({count} times, as in {})\n    {excerpt:?}\n", path.display())
        };
        let lines: String = self.by_problem.into_iter().map(line).collect();
        println!("{} damaged texts", self.tried);
        assert!(self.tried > 0 && lines.is_empty(), "\n{lines}");
    }
}

fn around_the_change<'a>(old: &str, new: &'a str) -> &'a str {
    let head = old.bytes().zip(new.bytes()).take_while(|(left, right)| left == right).count();
    let tail = old.bytes().rev().zip(new.bytes().skip(head).rev()).take_while(|(left, right)| left == right).count();
    let end = (new.len() - tail + 70).min(head + 600);
    &new[new.floor_char_boundary(head.saturating_sub(70))..new.floor_char_boundary(end)]
}

fn try_alone(kinds: &[Kind]) {
    let (mut failures, mut random) = (Failures::default(), seeded());
    for (format, sample) in samples() {
        for kind in kinds {
            for damage in anywhere(kind, &sample, &mut random).take(places()) {
                let (text, meant) = inflict(&sample, &[damage]);
                let repair = misrepair(&text, &meant, kind.mend).map(String::from);
                let report = misreport(&format, &text, [&meant, &sample.value], kind.cause);
                failures.note(kind.name, &sample, &text, repair.into_iter().chain(report));
            }
        }
    }
    failures.assert_none();
}

#[test]
fn a_mistake_in_one_entry_makes_one_finding_and_is_mended() {
    try_alone(LOCAL);
}

#[test]
fn damage_to_the_whole_file_makes_one_finding_and_is_mended() {
    try_alone(WRAPPERS);
    try_alone(WHOLE);
}

#[test]
fn several_mistakes_are_mended_together() {
    let (mut failures, mut random) = (Failures::default(), seeded());
    for (_, sample) in samples() {
        for round in 0..places() * 4 {
            let mut kinds = shuffled(LOCAL.iter().filter(|kind| kind.mend == Mend::Safe).collect(), &mut random);
            kinds.truncate(2 + round % 3);
            kinds.extend(WRAPPERS.get(round % 4).filter(|kind| kind.mend == Mend::Safe));
            let mut damages: Vec<Damage> = Vec::new();
            for kind in &kinds {
                let is_apart = |damage: &Damage| damages.iter().all(|other| !damage.touches(other));
                let damage = anywhere(kind, &sample, &mut random).find(is_apart);
                damages.extend(damage);
            }
            let (text, meant) = inflict(&sample, &damages);
            // Two slips of punctuation can have a second reading even where each alone has none.
            let count = |word: &str| kinds.iter().filter(|kind| kind.name.contains(word)).count();
            let is_clear = |problem: &str| match problem {
                "called unsafe" => count("closer") + count("comma") < 2,
                _ => count("closer") < 2,
            };
            let problem =
                misrepair(&text, &meant, Mend::Safe).filter(|problem| is_clear(problem) || problem.contains("WRONG"));
            let mut names: Vec<&str> = kinds.iter().map(|kind| kind.name).collect();
            names.sort();
            failures.note(
                &names.join(" + "),
                &sample,
                &text,
                problem.filter(|_| text != sample.text).map(String::from),
            );
        }
    }
    failures.assert_none();
}

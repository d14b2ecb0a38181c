//! Telling a slip of the pen from a different word.

fn bare(word: &str) -> String {
    word.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).flat_map(char::to_lowercase).collect()
}

/// Whether the words differ only in case, `_`, `-` and spaces.
pub fn same_but_for_style(left: &str, right: &str) -> bool {
    bare(left) == bare(right)
}

/// The one candidate that `word` is a slip for. Short words allow fewer slips, or all would match.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = bare(word);
    let mut close: Vec<(usize, &str)> = candidates
        .into_iter()
        .filter(|candidate| word.len() <= candidate.len() + 2 && candidate.len() <= 200)
        .map(|candidate| (strsim::osa_distance(&word, &bare(candidate)), candidate))
        .filter(|&(distance, candidate)| distance <= (candidate.len() / 4).min(2))
        .collect();
    close.sort_unstable();
    match close[..] {
        [(best, _), (second, _), ..] if best == second => None,
        _ => close.first().map(|&(_, candidate)| candidate),
    }
}

//! The labels that start task items, and the parts that their shapes are made of.

/// The id in `word` if it is a label such as `T012`, `1.2` or `US-4`.
///
/// Ordinary text starts with `3`, `S3` or `3D` too, so those count only when set off, as in `3.` or `**S3**`.
pub fn any_label(word: &str) -> Option<&str> {
    let label = undecorated(word).trim_end_matches(['.', ')']);
    let is_set_off = label.len() < word.len();
    let number = label.trim_start_matches(|letter: char| letter.is_alphabetic() || matches!(letter, '-' | '_'));
    let prefix = &label[..label.len() - number.len()];
    let levels = levels(number, 1)?;
    let is_label = match prefix {
        "" => levels > 1 || is_set_off,
        _ if !prefix.starts_with(char::is_alphabetic) => false,
        _ if prefix.ends_with(['-', '_']) => true,
        _ if !prefix.chars().all(char::is_uppercase) => false,
        _ => prefix == "T" || is_set_off || number.bytes().filter(u8::is_ascii_digit).count() > 1,
    };
    is_label.then_some(label)
}

/// `word` without the bold and the colon that may surround an id.
pub fn undecorated(word: &str) -> &str {
    let word = word.strip_prefix("**").or_else(|| word.strip_prefix("__")).unwrap_or(word);
    word.trim_end_matches(['*', '_', ':', '：', '\\'])
}

/// How many numbers a text such as `3.1.2b` has, if it is one and ends in at most `most_letters` letters.
pub fn levels(text: &str, most_letters: usize) -> Option<usize> {
    let numbers = text.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
    (text.len() - numbers.len() <= most_letters && numbers.split('.').all(is_number))
        .then(|| numbers.split('.').count())
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

//! Between paths and URIs. A file has one path, however an editor spells its URI.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tower_lsp::lsp_types::Url;

use crate::host::Spellings;

/// Editors escape more than the `url` crate does, and some compare URIs as text.
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'%').remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b':');

/// Nothing, for what is not a file: an untitled buffer, or one side of a diff.
pub fn path_of(uri: &Url) -> Option<PathBuf> {
    let mut uri = Some(uri).filter(|uri| uri.scheme() == "file")?.clone();
    if cfg!(windows)
        && let Some(path) = with_usual_drive(uri.path())
    {
        uri.set_path(&path);
    }
    Some(Spellings::default().on_disk(&uri.to_file_path().ok()?))
}

pub fn uri_of(path: &Path) -> Option<Url> {
    let mut uri = Url::from_file_path(dunce::simplified(path)).ok()?;
    let escaped = utf8_percent_encode(uri.path(), ESCAPED).to_string();
    uri.set_path(&escaped);
    Some(uri)
}

/// VS Code writes `/c%3A/`, where Windows, git and the other editors write `C:`.
fn with_usual_drive(path: &str) -> Option<String> {
    let (letter, rest) = path.strip_prefix('/')?.split_at_checked(1)?;
    let rest = [":", "%3A", "%3a"].iter().find_map(|colon| rest.strip_prefix(colon))?;
    let is_drive = letter.chars().all(|c| c.is_ascii_alphabetic()) && (rest.is_empty() || rest.starts_with('/'));
    is_drive.then(|| format!("/{}:/{}", letter.to_ascii_uppercase(), rest.trim_start_matches('/')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drive_has_one_spelling() {
        for path in ["/c%3A/a%20b/x", "/c%3a/a%20b/x", "/c:/a%20b/x", "/C:/a%20b/x"] {
            assert_eq!(with_usual_drive(path).as_deref(), Some("/C:/a%20b/x"));
        }
        assert_eq!(with_usual_drive("/d%3A").as_deref(), Some("/D:/"));
        assert_eq!(["/share/x", "/c:x/y", "/"].map(with_usual_drive), [None, None, None]);
    }

    #[test]
    fn a_path_comes_back_from_its_uri() {
        let path = Spellings::default().on_disk(&std::env::temp_dir().join("café [1] 100%25 #a+b.json"));
        assert_eq!(path_of(&uri_of(&path).unwrap()), Some(path));
    }
}

//! Which files a scope list covers, as real tasks write them: exact paths, `dir/`, globs with `*`
//! and `**`, and sentences, which cover nothing.

use std::borrow::Cow;

use foldhash::HashMap;

use crate::syntax::Place;

/// A path as git would write it.
pub(super) fn tidy(path: &str) -> Cow<'_, str> {
    let path = path.trim_start_matches("./");
    if path.contains('\\') { path.replace('\\', "/").trim_start_matches("./").to_owned().into() } else { path.into() }
}

pub(super) struct Scope<'a> {
    /// Paths and folders, which are looked up, so that a long list costs no more for each file.
    literals: HashMap<Cow<'a, str>, Place<'a>>,
    /// Each glob under one of its plain segments, which any path that it covers has too; or else under "".
    globs: HashMap<String, Vec<(String, Place<'a>)>>,
}

impl<'a> Scope<'a> {
    pub fn of(root: Place<'a>, field: &str) -> Self {
        let mut scope = Self { literals: HashMap::default(), globs: HashMap::default() };
        for (text, item) in super::texts(root, field) {
            let text = tidy(text);
            if text.contains('*') {
                // Brackets and braces are parts of names here, as in `app/[id]/page.tsx`.
                let escaped: String =
                    text.chars().flat_map(|c| "[]{}?!".contains(c).then_some('\\').into_iter().chain([c])).collect();
                let plain = text.split('/').filter(|segment| !segment.is_empty() && !segment.contains('*'));
                let rarest = plain.min_by_key(|segment| scope.globs.get(*segment).map_or(0, Vec::len));
                scope
                    .globs
                    .entry(rarest.unwrap_or_default().into())
                    .or_default()
                    .push((escaped + if text.ends_with('/') { "**" } else { "" }, item));
            }
            scope.literals.insert(text, item);
        }
        scope
    }

    pub fn names(&self, path: &str) -> bool {
        self.literals.contains_key(path)
    }

    /// The item that covers `path`.
    pub fn covering(&self, path: &str) -> Option<Place<'a>> {
        let mut literals = path.match_indices('/').map(|(at, _)| &path[..=at]).chain([path]);
        let literal = literals.find_map(|candidate| self.literals.get(candidate));
        let mut globs = path.split('/').chain([""]).filter_map(|segment| self.globs.get(segment)).flatten();
        literal.or_else(|| globs.find(|(glob, _)| fast_glob::glob_match(glob, path)).map(|(_, item)| item)).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Document;

    #[test]
    fn items_cover_what_real_tasks_mean() {
        let document = Document::json(
            r#"{"s": ["a.rs", "lib/", "app/[id]/*.tsx", "packages/**/tsconfig*.json", "any source file"]}"#,
        );
        let scope = Scope::of(document.root().unwrap(), "s");
        for path in
            ["a.rs", "lib/x/y.rs", "app/[id]/page.tsx", "packages/tsconfig.json", "packages/a/b/tsconfig.base.json"]
        {
            assert!(scope.covering(path).is_some(), "{path}");
        }
        for path in ["b/a.rs", "library/x.rs", "app/i/page.tsx", "app/[id]/x/page.tsx", "source"] {
            assert!(scope.covering(path).is_none(), "{path}");
        }
    }
}

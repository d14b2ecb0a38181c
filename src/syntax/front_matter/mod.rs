//! The `front-matter` dialect.

use ropey::Rope;

use super::{Dialect, Earlier, Tree};

pub const FRONT_MATTER: &dyn Dialect = &FrontMatter;

struct FrontMatter;

impl Dialect for FrontMatter {
    fn name(&self) -> &'static str {
        "front-matter"
    }

    fn language(&self) -> &'static str {
        "YAML front matter"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["md"]
    }

    fn read(&self, _: &Rope, _: Option<Earlier>) -> Tree {
        Tree::default()
    }
}

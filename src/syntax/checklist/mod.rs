//! The `checklist` dialect.

use ropey::Rope;

use super::{Dialect, Earlier, Tree};

pub const CHECKLIST: &dyn Dialect = &Checklist;

struct Checklist;

impl Dialect for Checklist {
    fn name(&self) -> &'static str {
        "checklist"
    }

    fn language(&self) -> &'static str {
        "Markdown"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &[]
    }

    fn read(&self, _: &Rope, _: Option<Earlier>) -> Tree {
        Tree::default()
    }
}

//! The `jsonl` dialect.

use ropey::Rope;

use super::{Dialect, Earlier, Tree};

pub const JSONL: &dyn Dialect = &JsonLines;

struct JsonLines;

impl Dialect for JsonLines {
    fn name(&self) -> &'static str {
        "jsonl"
    }

    fn language(&self) -> &'static str {
        "JSON Lines"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["jsonl", "ndjson"]
    }

    fn read(&self, _: &Rope, _: Option<Earlier>) -> Tree {
        Tree::default()
    }
}

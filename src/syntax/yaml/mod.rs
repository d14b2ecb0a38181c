//! The `yaml` dialect.

use ropey::Rope;

use super::{Dialect, Earlier, Tree};

pub const YAML: &dyn Dialect = &Yaml;

struct Yaml;

impl Dialect for Yaml {
    fn name(&self) -> &'static str {
        "yaml"
    }

    fn language(&self) -> &'static str {
        "YAML"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["yaml", "yml"]
    }

    fn read(&self, _: &Rope, _: Option<Earlier>) -> Tree {
        Tree::default()
    }
}

//! JSON Schemas: compiling them, checking a tree piece by piece, and wording the errors.
//!
//! A schema is taken apart into [`Shape`]s, one for each subschema that a value can meet through
//! `properties`, `items`, `$ref`, `allOf` or `if`. The jsonschema crate judges each value against
//! its shape's own keywords. That lets every result be remembered on the part of the tree it is
//! about, so an edit rechecks only what it changed.

mod bundle;
mod chain;
mod check;
mod choices;
mod describe;
mod fields;
mod instance;
mod resolve;
mod shape;
mod time;
mod values;

pub use bundle::SchemaError;
pub use describe::Applied;
pub use shape::Schema;
pub use time::instant;

#[cfg(test)]
pub use check::VALUES_CHECKED;

//! A strict JSON parser that recovers from faults and reparses only what an edit touches.
//!
//! Reading an entry depends on nothing but the text that was looked at and the containers around
//! it. Both are recorded (see [`reuse`]), so an old entry is taken over exactly when reading it
//! again would give the same result, and an edited tree always equals a fresh one.

mod ahead;
mod bare;
mod brackets;
mod document;
mod escapes;
mod fault;
mod lookahead;
mod parser;
mod place;
mod plain;
mod readings;
mod reuse;
mod root;
mod run;
mod source;
mod strings;
mod tree;
mod trivia;
mod typo;

pub use document::{Document, MAX_BYTES, MAX_DEPTH, STACK_BYTES};
pub use fault::{Fault, FaultKind};
pub use place::Place;
pub use run::Run;
pub use tree::{Integrity, Value};

#[cfg(test)]
pub mod cost;
#[cfg(test)]
pub mod strategies;
#[cfg(test)]
mod tests;

//! The command line and the library, run on scratch projects.

#[path = "../common/mod.rs"]
mod common;

mod guide;
mod support;

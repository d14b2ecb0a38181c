//! The library's public surface. Programs rely on it, so it is small and holds only plain data.

mod check;
mod repair;
pub mod state;

pub use check::{Error, FileReport, Finding, Fix, Location, check_project, check_text};
pub use repair::{Repaired, repair_text};

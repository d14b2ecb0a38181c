//! The command line and the library, run on scratch projects.

#[path = "../common/mod.rs"]
mod common;

mod community;
mod configuration;
mod framework;
mod guide;
mod history;
mod hook;
mod library;
mod own_formats;
mod reference;
mod reports;
mod schemas;
mod state;
mod support;
mod validate;

//! Broken files from outside: what is said about them, how they come back, and how they are written.

#[path = "../common/mod.rs"]
mod common;
mod damage;
mod everywhere;
mod limits;
mod restoring;
mod sample;
mod saved;
mod witness;
mod writing;

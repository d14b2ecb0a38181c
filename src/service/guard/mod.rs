//! Watching over an agent's steps.

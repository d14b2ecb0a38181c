//! Saying that a loss was meant.

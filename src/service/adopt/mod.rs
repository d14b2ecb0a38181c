//! Working out a format from a file.

//! Merging two versions of a file by entry.

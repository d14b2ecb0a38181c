//! What an entry is, as a format declares it.

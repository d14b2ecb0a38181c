//! Listing a file's versions, and bringing one back.

//! Adding to a file that is no state file.

use std::io::{self, Write};
use std::path::Path;

/// Creates the file if need be. If the disk fills up, the file is left as it was.
pub fn append(path: &Path, text: &str) -> io::Result<()> {
    let mut file = std::fs::OpenOptions::new().append(true).create(true).open(path)?;
    let length = file.metadata()?.len();
    file.write_all(text.as_bytes()).inspect_err(|_| drop(file.set_len(length)))
}

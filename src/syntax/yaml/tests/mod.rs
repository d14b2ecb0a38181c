mod damage;
mod properties;
mod reading;
mod writing;

use super::YAML;
use crate::syntax::Document;

fn read(text: &str) -> Document {
    Document::read(YAML, text)
}

/// The line of each fault, from 1.
fn fault_lines(document: &Document) -> Vec<usize> {
    document.faults().iter().map(|fault| document.text().byte_to_line(fault.span.start) + 1).collect()
}

//! `--output json`. Programs rely on it: add fields, but never change or drop one.

use serde::Serialize;

use super::Report;
use crate::api::Finding;
use crate::cli::terminal::{relative, say_json};

#[derive(Serialize)]
struct Output<'a> {
    version: u32,
    valid: bool,
    files: Vec<File<'a>>,
}

#[derive(Serialize)]
struct File<'a> {
    path: String,
    kind: &'a str,
    findings: Vec<Finding>,
}

pub(super) fn print(report: &Report) {
    let files = report.files.iter().map(|file| File {
        path: relative(&file.path),
        kind: &file.kind,
        findings: Finding::all_of(file, &|path| relative(path).into()),
    });
    say_json(&Output { version: 1, valid: report.is_valid(), files: files.collect() });
}

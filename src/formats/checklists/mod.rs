//! Spec Kit, Kiro and OpenSpec.

use super::Workflow;

pub(super) const WORKFLOW: Workflow = Workflow { manifest: "", schemas: &[], behaviours: &[], rules: &[] };

//! JSON that works only while the engine reads it as Python data, as ansible-core does before 2.19.

use crate::render::Render;
use crate::{Finding, Level};

/// For a finding about text that Python reads. It breaks on an upgrade, and perhaps not today.
pub(super) fn excuse(render: &Render<'_>, finding: &mut Finding) {
    if render.site.was_evaluated && render.format().is_some_and(|format| format.id == "json") {
        finding.level = finding.level.min(Level::Warning);
        finding.label = "ansible-core before 2.19 forgives this if Python can read the text".to_owned();
    }
}

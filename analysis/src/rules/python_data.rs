//! JSON that works only while the engine reads it as Python data, as ansible-core does before 2.19.

use super::Candidate;
use super::boolean_spelling::BOOLEAN_SPELLING;
use super::native_repr::NATIVE_REPR;
use super::structure::MALFORMED_OUTPUT;
use crate::Level;
use crate::render::Render;

const LABEL: &str = "ansible-core before 2.19 forgives this if Python can read the text";

/// `True`, single quotes and a trailing comma break on an upgrade, and perhaps not today.
pub(super) fn excuse(render: &Render<'_>, found: &mut [Candidate]) {
    if render.site.was_evaluated && render.format().is_some_and(|format| format.id == "json") {
        let findings = found.iter_mut().map(|candidate| &mut candidate.finding);
        for finding in findings.filter(|it| [&BOOLEAN_SPELLING, &NATIVE_REPR, &MALFORMED_OUTPUT].contains(&it.rule)) {
            (finding.level, finding.label) = (finding.level.min(Level::Warning), LABEL.to_owned());
        }
    }
}

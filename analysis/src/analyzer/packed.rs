//! Nobody can open or edit a file in an archive, so a finding never points at one.

use crate::paths::below;
use crate::tracker::Tracker;
use crate::{Family, Finding, Level, Location};

/// Moves an error in a packed chart to the project's own value or call that brings it about. False for any other
/// finding there, which is the business of the chart's authors.
pub(super) fn bring_out(unit: &Tracker<'_>, finding: &mut Finding) -> bool {
    let is_own = |at: &Location| unit.archive_of(at.file).is_none();
    let cause = finding.cause.map(|index| finding.related[index].at);
    finding.related.retain(|related| is_own(&related.at));
    finding.public.retain(is_own);
    finding.fix.take_if(|fix| !fix.edits.iter().all(|edit| is_own(&edit.at)));
    if let Some(archive) = unit.archive_of(finding.at.file) {
        let place = cause.or(finding.related.first().map(|related| related.at)).filter(is_own);
        let inner = below(unit.path(finding.at.file), unit.path(archive)).unwrap_or_default();
        finding.at = match place {
            _ if finding.rule.family == Family::Syntax => Location::start_of(archive),
            Some(place) if finding.level == Level::Error => place,
            _ => return false,
        };
        finding.related.retain(|related| related.at != finding.at);
        finding.help = Some(format!("this happens in `{inner}`, in a packed chart"));
        finding.reproduce = None;
    }
    finding.cause = finding.related.iter().position(|related| Some(related.at) == cause);
    true
}

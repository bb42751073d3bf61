//! What the units that read a file know of it.

use crate::render::Render;
use crate::rules::{self, Judged};
use crate::site::Site;
use crate::tracker::Focus;
use crate::unit::{Placed, Unit};
use crate::value::{Condition, Piece, Shape};
use crate::{FileId, HoleSummary, Inspection, SiteSummary};

/// Of one unit, an editor is told so many renders.
const MOST_SITES: usize = 6;

pub(super) fn of_unit(unit: &Unit<'_>, file: FileId, is_linked: bool) -> Inspection {
    let mut inspection = Inspection::default();
    let (mut is_broken, mut laid_out) = (false, 0);
    for (record, sites) in unit.take_results() {
        for Placed { site, .. } in sites.iter().filter(|placed| !is_linked || placed.unless_linked.is_none()) {
            if unit.is_query() && (laid_out >= MOST_SITES || !is_asked_about(unit, site, file)) {
                continue;
            }
            laid_out += 1;
            let render = Render::new(unit, site, &[], !matches!(unit.focus(), Some(Focus::Sites(_))));
            // The rules note the heuristics that they apply.
            if !unit.is_query() {
                rules::check(&render, &mut Judged::default());
            }
            render.summarise(file, &mut inspection);
        }
        for name in &record.trace.bad_names {
            let holes = inspection
                .holes
                .iter_mut()
                .filter(|it| it.at.file == name.at.file && it.at.span.contains(name.at.span));
            holes.for_each(|hole| hole.heuristics.extend(name.evidence.and_then(|it| it.heuristic())));
        }
        inspection.links.extend(record.links.into_iter().filter(|link| link.from.file == file));
        inspection.unresolved.extend(record.unresolved.values().filter(|name| name.at.file == file).map(|name| {
            match &name.reached {
                Condition::Always(_) => (name.at, name.to_string()),
                reached => (name.at, format!("{name}, where {}", reached.describe(true))),
            }
        }));
        is_broken |= record.problems.iter().any(|(at, problem)| at.file == file && problem.is_syntax_error());
        let skipped = record.skipped.into_iter().find(|(skipped, _)| *skipped == file);
        inspection.skipped = inspection.skipped.or(skipped.map(|(_, why)| why));
    }
    // After a stray quote, the words of a string are read as names.
    inspection.unresolved.retain(|_| !is_broken);
    inspection
}

fn is_asked_about(unit: &Unit<'_>, site: &Site, file: FileId) -> bool {
    let is_of_file = matches!(unit.focus(), Some(Focus::Sites(_)));
    let is_it = |piece: &Piece| match piece {
        Piece::Hole(hole) => hole.tag.file == file && (is_of_file || unit.is_asked_about(hole.tag)),
        piece => is_of_file && matches!(piece, Piece::Literal(_, at) if at.file == file),
    };
    let mut is_found = is_of_file && site.template == Some(file);
    site.output.walk(|value| {
        is_found = is_found || matches!(value.shape(), Shape::Text(text) if Piece::leaves(&text.pieces).any(is_it));
        !is_found && !matches!(value.shape(), Shape::List(_) | Shape::Map(_))
    });
    is_found
}

impl Inspection {
    /// That of a site, which is added if it is new.
    pub(super) fn index_of(&mut self, site: SiteSummary) -> usize {
        let index = self.sites.iter().position(|known| *known == site).unwrap_or(self.sites.len());
        self.sites.extend((index == self.sites.len()).then_some(site));
        index
    }
}

fn compare(a: &HoleSummary, b: &HoleSummary) -> std::cmp::Ordering {
    (a.at, a.site, &a.contexts, &a.facts).cmp(&(b.at, b.site, &b.contexts, &b.facts))
}

pub(super) fn merged(parts: Vec<Inspection>) -> Inspection {
    let mut whole = Inspection::default();
    for part in parts {
        let indices: Vec<usize> = part.sites.into_iter().map(|site| whole.index_of(site)).collect();
        whole.holes.extend(part.holes.into_iter().map(|hole| HoleSummary { site: indices[hole.site], ..hole }));
        whole.links.extend(part.links);
        whole.unresolved.extend(part.unresolved);
        whole.skipped = whole.skipped.or(part.skipped);
    }
    whole.holes.sort_by(compare);
    whole.holes.dedup_by(|later, first| {
        let is_same = compare(later, first).is_eq();
        if is_same {
            first.heuristics.extend(later.heuristics.iter());
        }
        is_same
    });
    whole.links.sort();
    whole.links.dedup();
    whole.unresolved.sort();
    whole.unresolved.dedup();
    whole
}

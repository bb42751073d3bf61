//! Where each part of a layout is written in the templates.

use std::ops::Range;

use crate::formats::HoleId;
use crate::layout::Layout;
use crate::tracker::Tracker;
use crate::{FileId, Location, Span};

/// A hole, or the part of a line that one literal wrote, without the white space around it.
pub(super) struct Stretch {
    range: Range<usize>,
    pub at: Location,
    pub dormant: bool,
    /// `at` has the very same bytes.
    is_verbatim: bool,
}

pub(crate) struct Places(Vec<Stretch>);

impl Places {
    pub fn new(unit: &Tracker<'_>, layout: &Layout) -> Self {
        let (mut stretches, mut cursor) = (Vec::new(), 0);
        for run in &layout.runs {
            let source = unit.part_of(run.at.file).text().get(run.at.span.range()).unwrap_or_default();
            let mut rest = Some(source);
            for line in run.text.lines().map(str::trim).filter(|line| !line.is_empty()) {
                let Some(start) = layout.text[cursor..].find(line).map(|found| cursor + found) else { break };
                cursor = start + line.len();
                rest = rest.and_then(|rest| Some(rest.split_once(line)?.1));
                let end = rest.map(|rest| run.at.span.end as usize - rest.len());
                let span = end.map_or(run.at.span, |end| Span::new(end - line.len(), end));
                let at = Location { span, ..run.at };
                stretches.push(Stretch { range: start..cursor, at, dormant: run.dormant, is_verbatim: end.is_some() });
            }
        }
        stretches.extend(HoleId::all_in(&layout.text).map(|(start, hole)| {
            let (placed, range) = (&layout.holes[hole.0 as usize], start..start + hole.mark().len_utf8());
            Stretch { range, at: placed.hole.tag, dormant: placed.dormant, is_verbatim: false }
        }));
        stretches.sort_by_key(|stretch| stretch.range.start);
        Self(stretches)
    }

    /// Those that overlap the range.
    pub(super) fn within(&self, range: &Range<usize>) -> &[Stretch] {
        let first = self.0.partition_point(|stretch| stretch.range.end <= range.start);
        &self.0[first..self.0.partition_point(|stretch| stretch.range.start < range.end).max(first)]
    }

    /// The place of a range, and whether today's data misses it. An empty range is at the end of what comes before.
    pub fn of(&self, range: &Range<usize>) -> (Location, bool) {
        let clipped = |Stretch { range: own, at, is_verbatim, .. }: &Stretch| {
            let moved = |offset: usize| at.span.start as usize + offset.clamp(own.start, own.end) - own.start;
            if *is_verbatim { Location { span: Span::new(moved(range.start), moved(range.end)), ..*at } } else { *at }
        };
        let before = || self.0[..self.0.partition_point(|stretch| stretch.range.start <= range.start)].last();
        let within = self.within(range);
        let Some(first) = within.first().or_else(before) else {
            return (Location::start_of(self.0.first().map_or(FileId(0), |stretch| stretch.at.file)), false);
        };
        let start = clipped(first);
        let end = within.last().map(clipped).filter(|end| end.file == start.file && end.span.end >= start.span.end);
        (Location { span: start.span.to(end.unwrap_or(start).span), ..start }, first.dormant)
    }
}

//! Findings as ariadne draws them: the heading, the place, and the first line of source.

use std::collections::BTreeMap;
use std::iter::repeat_n;
use std::ops::Range;

use ariadne::{Color, Label, Report, ReportKind, Source};
use renderlint_analysis::{ELISION, Finding, Level, Mask, Span, elided};
use yansi::Condition;

use super::Placed;
use super::places::Place;
use super::terminal::visible;
use super::text::heading;

/// How many bytes of a long line are shown before the finding, and from its start on.
const BEFORE: usize = 80;
const AFTER: usize = 160;

struct Excerpt<'a> {
    finding: &'a Finding,
    /// Among the findings to draw.
    index: usize,
    column: usize,
    line: String,
    marked: Range<usize>,
}

/// A drawing for each finding that has a line to show.
pub fn draw(findings: &[&Placed], has_colour: bool) -> Vec<Option<String>> {
    // Ariadne's own switch leaves a custom heading coloured.
    yansi::whenever(if has_colour { Condition::ALWAYS } else { Condition::NEVER });
    // Ariadne numbers the lines that it is given, so it gets a copy of the file that is blank but for masked lines.
    // Findings share a copy, which keeps the cost linear, unless they share a line: each has its own mask.
    let mut copies: BTreeMap<(String, usize), BTreeMap<usize, Excerpt>> = BTreeMap::new();
    let mut counts = BTreeMap::new();
    for (index, (finding, places)) in findings.iter().enumerate() {
        let place = places.of(finding.at);
        let mask = Mask::new(places.snapshot.file(finding.at.file), [*finding]);
        let (line, marked) = shown_line(&place, &mask, finding.at.span);
        // An empty span at the very start stands for the whole file.
        if finding.at.span.end > 0 && !line.trim().is_empty() {
            let path = visible(&place.source.path);
            let on_line = counts.entry((path.clone(), place.start.line)).and_modify(|count| *count += 1).or_insert(0);
            let excerpt = Excerpt { finding, index, column: place.start.column as usize, line, marked };
            copies.entry((path, *on_line)).or_default().insert(place.start.line as usize, excerpt);
        }
    }
    let mut drawings = vec![None; findings.len()];
    for ((path, _), excerpts) in &copies {
        let mut copy = (path.as_str(), Source::from(blank_but_for(excerpts)));
        for (number, excerpt) in excerpts {
            let start = copy.1.line(number - 1).expect("the copy has each excerpt's line").offset();
            drawings[excerpt.index] = Some(excerpt.draw(&mut copy, start));
        }
    }
    drawings
}

/// Each line is padded up to its finding's column in the real file, for ariadne to name that column.
fn blank_but_for(excerpts: &BTreeMap<usize, Excerpt>) -> String {
    let (mut text, mut last) = (String::new(), 1);
    for (&number, Excerpt { line, column, .. }) in excerpts {
        text.extend(repeat_n('\n', number - last));
        text += line;
        text.extend(repeat_n(' ', column.saturating_sub(line.chars().count())));
        last = number;
    }
    text
}

impl Excerpt<'_> {
    /// `start` is where the line starts in the copy, in characters.
    fn draw(&self, copy: &mut (&str, Source), start: usize) -> String {
        let Self { finding, column, marked, .. } = self;
        let colour = if finding.level == Level::Error { Color::Red } else { Color::Yellow };
        let label = Label::new((copy.0, start + marked.start..start + marked.end))
            .with_message(if finding.label.is_empty() { "here".to_owned() } else { visible(&finding.label) })
            .with_color(colour);
        let (heading, at) = (heading(finding), start + column - 1);
        let report = Report::build(ReportKind::Custom(&heading, colour), (copy.0, at..at))
            .with_message(visible(&finding.headline()))
            .with_label(label);
        let mut drawing = Vec::new();
        report.finish().write(copy, &mut drawing).expect("a vector takes any write");
        String::from_utf8_lossy(&drawing).into_owned()
    }
}

/// What may be shown of the line, and the characters of it to underline: at least one.
fn shown_line(place: &Place, mask: &Mask, span: Span) -> (String, Range<usize>) {
    let source = &place.source;
    let line = source.lines.line(place.start.line - 1);
    let boundary = |offset: usize| source.text.floor_char_boundary(offset.clamp(line.start, line.end));
    let start = boundary(span.start as usize);
    let shown = boundary(start.saturating_sub(BEFORE))..boundary(start + AFTER);
    let end = boundary(span.end as usize).clamp(start, shown.end);

    let hidden = mask.hidden(shown.clone());
    let cut = |is_cut: bool| if is_cut { ELISION } else { "" };
    let before = cut(shown.start > line.start && hidden.first().is_none_or(|part| part.start > shown.start));
    let after = cut(shown.end < line.end && hidden.last().is_none_or(|part| part.end < shown.end));
    let up_to = |offset: usize| format!("{before}{}", elided(source.text, shown.start..offset, &hidden));
    let text = visible(&(up_to(shown.end) + after));
    let start = hidden.iter().find(|part| part.contains(&start)).map_or(start, |part| part.start);
    // Ariadne draws nothing under the spaces at a line's end.
    let first = up_to(start).chars().count().min(text.trim_end().chars().count().saturating_sub(1));
    (text, first..up_to(end).chars().count().max(first + 1))
}

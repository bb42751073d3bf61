//! The line of source under a finding.

use std::ops::Range;

use ariadne::{Color, Config, IndexType, Label, Report, ReportKind};
use renderlint_analysis::{ELISION, Finding, Mask, Span, elided};

use super::places::{Place, Places};
use super::terminal::{Page, visible};

/// How many bytes of a long line are shown before the finding, and from its start on.
const BEFORE: usize = 80;
const AFTER: usize = 160;

/// Draws the finding's first line. Ariadne is given that line alone, since it would index a whole file.
pub fn draw(page: &mut Page, finding: &Finding, places: &Places, colour: Color) {
    let (place, label) = (places.of(finding.at), &finding.label);
    let mask = Mask::new(places.snapshot.file(finding.at.file), [finding]);
    let (line, marked) = shown_line(&place, &mask, finding.at.span);
    if line.trim().is_empty() {
        return;
    }
    let source = ariadne::Source::from(line);
    let label = if label.is_empty() { "here".to_owned() } else { visible(label) };
    let report = Report::build(ReportKind::Error, marked.clone())
        .with_config(Config::new().with_color(page.has_colour).with_index_type(IndexType::Char))
        .with_label(Label::new(marked).with_message(label).with_color(colour))
        .finish();
    let mut drawing = Vec::new();
    report.write(source, &mut drawing).expect("a vector takes any write");
    // To ariadne this is line 1, and perhaps cut: its heading is left out, and its line number is mended.
    let drawing = String::from_utf8_lossy(&drawing);
    let lines: Vec<&str> = drawing.lines().map(str::trim_end).collect();
    let [_, _, _, code, marks @ .., _frame] = lines.as_slice() else { return };
    let number = place.start.line.to_string();
    page.drawn(&format!(" {}", code.replacen("1 │", &format!("{number} │"), 1)));
    for line in marks {
        page.drawn(&format!("{}{line}", " ".repeat(number.len())));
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

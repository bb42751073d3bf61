//! The line of source under a finding.

use std::ops::Range;

use ariadne::{Color, Config, IndexType, Label, Report, ReportKind};
use renderlint_analysis::{Span, mask_excerpt};

use super::places::Place;
use super::terminal::{Page, visible};

/// How many bytes of a long line are shown before the finding, and from its start on.
const BEFORE: usize = 80;
const AFTER: usize = 160;
const CUT: &str = "…";

/// Draws the first line of `span`. Ariadne is given that line alone, since it would index a whole file.
pub fn draw(page: &mut Page, place: &Place, span: Span, label: &str, colour: Color) {
    let (line, marked) = shown_line(place, span);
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

/// The line with its secrets masked, and the characters of it to underline: at least one.
fn shown_line(place: &Place, span: Span) -> (String, Range<usize>) {
    let source = &place.source;
    let line = source.lines.line(place.start.line - 1);
    let boundary = |offset: usize| source.text.floor_char_boundary(offset.clamp(line.start, line.end));
    let start = boundary(span.start as usize);
    let shown = boundary(start.saturating_sub(BEFORE))..boundary(start + AFTER);
    let end = boundary(span.end as usize).clamp(start, shown.end);

    let cut = |is_cut: bool| if is_cut { CUT } else { "" };
    let (before, after) = (cut(shown.start > line.start), cut(shown.end < line.end));
    let text = visible(&mask_excerpt(source.text, shown.clone(), &source.text[shown.clone()]));
    let text = format!("{before}{text}{after}");
    let column = |offset: usize| before.chars().count() + source.text[shown.start..offset].chars().count();
    // Ariadne draws nothing under the spaces at a line's end.
    let first = column(start).min(text.trim_end().chars().count().saturating_sub(1));
    (text, first..column(end).max(first + 1))
}

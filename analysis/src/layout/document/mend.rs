//! Makes a layout parse as YAML, without moving a byte of it.

use std::ops::Range;

use renderlint_parser::yaml;
use rustc_hash::FxHashMap;

use crate::formats::HoleId;
use crate::limits;

struct Line<'t> {
    start: usize,
    indent: usize,
    /// Without the indentation.
    text: &'t str,
}

impl Line<'_> {
    fn is_item(&self) -> bool {
        self.text == "-" || self.text.starts_with("- ")
    }

    /// The column of what follows the dashes.
    fn inner_indent(&self) -> usize {
        let dashes = self.text.len() - self.text.trim_start_matches(['-', ' ']).len();
        self.indent + if self.is_item() { dashes } else { 0 }
    }

    fn is_only_holes(&self) -> bool {
        self.text.chars().all(|c| c == ' ' || HoleId::of(c).is_some())
    }

    fn opens_block_scalar(&self) -> bool {
        let code = self.text.split(" #").next().unwrap_or_default().trim_end();
        let before = code.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, '+' | '-'));
        before.strip_suffix(['|', '>']).is_some_and(|before| before.is_empty() || before.ends_with(' '))
    }

    fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

/// The lines that are YAML's own syntax: no comment, and nothing inside a block scalar.
fn lines(text: &str) -> Vec<Line<'_>> {
    let (mut lines, mut end, mut block) = (Vec::new(), 0, None);
    for whole in text.split_inclusive('\n') {
        let indent = whole.len() - whole.trim_start_matches(' ').len();
        let line = Line { start: end + indent, indent, text: whole[indent..].trim_ascii_end() };
        end += whole.len();
        if !line.text.is_empty() && !line.text.starts_with('#') && block.is_none_or(|owner| indent <= owner) {
            let owner = if line.text.contains(": ") { line.inner_indent() } else { indent };
            block = line.opens_block_scalar().then_some(owner);
            lines.push(line);
        }
    }
    lines
}

fn overwrite(text: &mut String, range: Range<usize>, with: &str) {
    let padded = with.to_owned() + &" ".repeat(range.len() - with.len());
    text.replace_range(range, &padded);
}

/// A hole alone on its line, beside entries or items, stands for more of them. It becomes one null entry or item. Gives
/// the text, and those holes by the offset of the null.
pub(super) fn with_stand_ins(layout: &str) -> (String, FxHashMap<usize, HoleId>) {
    let (mut text, mut spread) = (layout.to_owned(), FxHashMap::default());
    let (holes, syntax): (Vec<_>, Vec<_>) = lines(layout).into_iter().partition(Line::is_only_holes);
    let (mut open, mut next, mut filled): (Vec<&Line<'_>>, _, _) = (Vec::new(), 0, None);
    for line in &holes {
        while let Some(earlier) = syntax.get(next).filter(|earlier| earlier.start < line.start) {
            open.truncate(open.partition_point(|outer| outer.indent < earlier.indent));
            open.push(earlier);
            next += 1;
        }
        let (before, after) = (open.iter().rfind(|outer| outer.indent <= line.indent), syntax.get(next));
        let among_items = match (before, after) {
            (_, Some(after)) if after.indent > line.indent => None,
            (Some(before), _) if before.indent == line.indent && !before.text.starts_with("---") => {
                Some(before.is_item())
            }
            (Some(before), _) if before.is_item() && before.inner_indent() == line.indent => Some(false),
            (_, Some(after)) if after.indent == line.indent => Some(after.is_item()),
            // The first such hole after a key is its value.
            _ if open.last().is_none_or(|last| last.indent <= line.indent && last.text.ends_with([':', '-']))
                && filled.replace(next) != Some(next) =>
            {
                continue;
            }
            _ => None,
        };
        let (stand_in, null) = among_items.map_or(("", 0), |items| if items { ("- ~", 2) } else { ("~: ~", 0) });
        overwrite(&mut text, line.range(), stand_in);
        let hole = HoleId::all_in(line.text).next().filter(|_| among_items.is_some());
        spread.extend(hole.map(|(_, hole)| (line.start + null, hole)));
    }
    (text, spread)
}

/// The documents, each with the offset that its spans count from. If YAML refuses the text, each top-level entry is a
/// document of its own. `give_up` is told of one that has too many such lines.
pub(super) fn parse(text: &str, give_up: impl Fn()) -> Vec<(usize, yaml::Node)> {
    if let Ok(documents) = yaml::parse_with_repeats(text) {
        return documents.into_iter().map(|document| (0, document)).collect();
    }
    let tops = lines(text).into_iter().filter(|line| line.indent == 0 && !line.is_item()).map(|line| line.start);
    let bounds: Vec<_> = [0].into_iter().chain(tops).chain([text.len()]).collect();
    let entry = |bounds: &[usize]| {
        let start = bounds[0];
        let documents = without_refused_lines(text[start..bounds[1]].to_owned());
        if documents.is_none() {
            give_up();
        }
        documents.into_iter().flatten().map(move |document| (start, document))
    };
    bounds.windows(2).flat_map(entry).collect()
}

fn without_refused_lines(mut text: String) -> Option<Vec<yaml::Node>> {
    for _ in 0..=limits::BLANKED_LINES.most {
        let at = match yaml::parse_with_repeats(&text) {
            Ok(documents) => return Some(documents),
            Err(error) => error.span.start as usize,
        };
        let line = lines(&text).iter().rfind(|line| line.start - line.indent <= at).map(Line::range);
        // With no line left to blame, there is nothing to read.
        let Some(line) = line else { return Some(Vec::new()) };
        overwrite(&mut text, line, "");
    }
    None
}

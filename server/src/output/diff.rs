//! `--diff`: a unified diff to read. It leaves out what may be secret, so it is not one to apply.

use std::ops::Range;
use std::time::Duration;

use renderlint_analysis::{Mask, copies, elided};
use similar::{ChangeTag, DiffOp, DiffTag, DiffableStr, TextDiff};

use super::terminal::{Page, Style};

/// After this, the diff stays right but may not be the shortest.
const PATIENCE: Duration = Duration::from_secs(1);

/// `mask` is that of the text `old`.
pub fn render(page: &mut Page, path: &str, mask: &Mask, old: &str, new: &str) {
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(old, new);
    let [old_starts, new_starts] = [old, new].map(|text| starts(&text.tokenize_lines()));
    let shows_returns = old.contains('\r') != new.contains('\r');
    page.line(format_args!("--- {path}"));
    page.line(format_args!("+++ {path}"));
    for hunk in diff.unified_diff().context_radius(1).iter_hunks() {
        page.styled(Style::Cyan, hunk.header(), "");
        let (first, last) = (hunk.ops()[0], hunk.ops()[hunk.ops().len() - 1]);
        let old_part = old_starts[first.old_range().start]..old_starts[last.old_range().end];
        let new_part = new_starts[first.new_range().start]..new_starts[last.new_range().end];
        let (old_hidden, new_hidden) = hidden(mask, (old, old_part), (new, new_part));
        for change in hunk.iter_changes() {
            let line = match (change.old_index(), change.new_index()) {
                (Some(index), _) => elided(old, old_starts[index]..old_starts[index + 1], &old_hidden),
                (None, Some(index)) => elided(new, new_starts[index]..new_starts[index + 1], &new_hidden),
                (None, None) => continue,
            };
            let line = line.trim_end_matches(|c| c == '\n' || c == '\r' && !shows_returns);
            let style = match change.tag() {
                ChangeTag::Equal => Style::Plain,
                ChangeTag::Delete => Style::Red,
                ChangeTag::Insert => Style::Green,
            };
            page.styled(style, format_args!("{}{line}", change.tag()), "");
        }
    }
}

type Parts = Vec<Range<usize>>;

/// What to leave out of each side of a hunk. What the fixes write is shown, unless it repeats what is hidden.
fn hidden(mask: &Mask, (old, old_part): (&str, Range<usize>), (new, new_part): (&str, Range<usize>)) -> (Parts, Parts) {
    let old_hidden = mask.hidden(old_part.clone());
    let tokens = [&old[old_part.clone()], &new[new_part.clone()]].map(tokens);
    let [old_starts, new_starts] = tokens.each_ref().map(|tokens| starts(tokens));
    let diff = TextDiff::configure().timeout(PATIENCE).diff_slices(&tokens[0], &tokens[1]);
    let ranges = |op: &DiffOp| {
        let (from, to) = (op.old_range(), op.new_range());
        (
            old_part.start + old_starts[from.start]..old_part.start + old_starts[from.end],
            new_part.start + new_starts[to.start]..new_part.start + new_starts[to.end],
        )
    };
    let hidden_in = |range: Range<usize>| {
        let from = old_hidden[old_hidden.partition_point(|part| part.end <= range.start)..].iter();
        let parts = from.take_while(move |part| part.start < range.end);
        parts.map(move |part| part.start.max(range.start)..part.end.min(range.end)).filter(|part| !part.is_empty())
    };
    let changed = diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal);
    let removed: Vec<&str> = changed.flat_map(|op| hidden_in(ranges(op).0)).map(|part| &old[part]).collect();
    let mut new_hidden = Parts::new();
    for op in diff.ops() {
        let (from, to) = ranges(op);
        let parts = match op.tag() {
            DiffTag::Equal => {
                hidden_in(from.clone()).map(|part| part.start - from.start..part.end - from.start).collect()
            }
            _ => copies(&new[to.clone()], removed.iter().copied()),
        };
        for part in parts {
            let part = to.start + part.start..to.start + part.end;
            match new_hidden.last_mut() {
                Some(last) if last.end == part.start => last.end = part.end,
                _ => new_hidden.push(part),
            }
        }
    }
    (old_hidden, new_hidden)
}

/// Words, and each other character.
fn tokens(text: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii();
    let split = |piece| {
        let (word, sign) = str::split_at(piece, str::trim_end_matches(piece, |c| !is_word(c)).len());
        [word, sign]
    };
    text.split_inclusive(|c| !is_word(c)).flat_map(split).filter(|token| !token.is_empty()).collect()
}

/// Where each piece of a text starts, and where the last one ends.
fn starts(pieces: &[&str]) -> Vec<usize> {
    let ends = pieces.iter().scan(0, |end, piece| {
        *end += piece.len();
        Some(*end)
    });
    [0].into_iter().chain(ends).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures;

    fn shown(old: &str, new: &str) -> String {
        let (snapshot, mut page) = (fixtures::snapshot(&[("/a.j2", old)]), Page::default());
        render(&mut page, "a.j2", &Mask::new(snapshot.find("/a.j2").unwrap(), []), old, new);
        page.into_text().replace("--- a.j2\n+++ a.j2\n", "")
    }

    #[test]
    fn what_a_fix_writes_is_shown_and_data_is_not() {
        let text = shown("far: x\r\na: abc\r\nb: 123\r\n::\r\n", "far: x\r\na: abc\r\nb: \"123\" # new\r\n::\r\n");
        assert_eq!(text, "@@ -2,3 +2,3 @@\n a: …\n-b: …\n+b: \"…\" # new\n ∶∶\n");
    }

    #[test]
    fn data_that_a_fix_moves_and_escapes_stays_hidden() {
        let text = shown("a: {{ 1 }}hun%ter2\n", "a: {{ printf \"%shun%%ter2\" 1 }}\n");
        assert!(text.contains("printf \"%s") && !text.contains("hun") && !text.contains("ter2"), "{text}");
    }
}

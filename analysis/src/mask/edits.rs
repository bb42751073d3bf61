//! Edits for reports and editors. A fix that takes a template's text into an expression repeats that text, so it is
//! rewritten to leave the hidden parts where they are.

use std::ops::Range;

use super::{Mask, REACH, copies, elided};
use crate::{Edit, File, Finding, Snapshot, Span};

pub struct ShownEdit {
    pub edit: Edit,
    /// Its text lacks a part that it has to move, so it cannot be applied.
    pub is_masked: bool,
}

/// Edits with the same effect as the findings' fixes, which must not collide.
pub fn shown_edits(snapshot: &Snapshot, findings: &[&Finding]) -> Vec<ShownEdit> {
    let mut edits = Vec::from_iter(findings.iter().flat_map(|finding| &finding.fix).flat_map(|fix| &fix.edits));
    edits.sort_by_key(|edit| edit.at);
    edits.dedup();
    let mut shown = Vec::new();
    for edits in edits.chunk_by(|a, b| a.at.file == b.at.file) {
        let file = snapshot.file(edits[0].at.file);
        let mask = Mask::new(file, findings.iter().copied());
        let are_neighbours = |a: &&Edit, b: &&Edit| {
            let gap = file.text().get(a.at.span.range().end..b.at.span.range().start);
            gap.is_some_and(|gap| gap.len() <= REACH && !gap.contains('\n'))
        };
        shown.extend(edits.chunk_by(are_neighbours).flat_map(|edits| around_hidden(file, &mask, edits)));
    }
    shown
}

fn around_hidden(file: &File, mask: &Mask<'_>, edits: &[&Edit]) -> Vec<ShownEdit> {
    let text = file.text();
    let replaced = edits.iter().flat_map(|edit| mask.hidden(edit.at.span.range()));
    let moved: Vec<&str> = replaced.map(|part| &text[part]).collect();
    if edits.iter().all(|edit| copies(&edit.text, moved.iter().copied()).is_empty()) {
        return edits.iter().map(|&edit| ShownEdit { edit: edit.clone(), is_masked: false }).collect();
    }
    let whole = edits[0].at.span.to(edits[edits.len() - 1].at.span).range();
    let (mut new, mut done) = (String::new(), whole.start);
    for edit in edits {
        new += &text[done..edit.at.span.range().start];
        new += &edit.text;
        done = edit.at.span.range().end;
    }

    let hidden = mask.hidden(whole.clone());
    let mut parts: Vec<(Range<usize>, &str)> = Vec::new();
    let (mut start, mut rest) = (whole.start, new.as_str());
    for part in &hidden {
        let is_intact = rest.contains(&text[part.clone()]);
        let words = super::words(&text[part.clone()]).map(|word| part.start + word.start..part.start + word.end);
        for kept in if is_intact { vec![part.clone()] } else { words.collect() } {
            if let Some(copy) = super::copies_of(&text[kept.clone()], rest).next() {
                parts.push((start..kept.start, &rest[..copy.start]));
                (start, rest) = (kept.end, &rest[copy.end..]);
            }
        }
    }
    parts.push((start..whole.end, rest));
    parts.retain(|(old, new)| text[old.clone()] != **new);
    let shown = |(old, new): (Range<usize>, &str)| {
        let left = copies(new, hidden.iter().map(|part| &text[part.clone()]));
        let edit = Edit { at: file.at(Span::new(old.start, old.end)), text: elided(new, 0..new.len(), &left) };
        ShownEdit { edit, is_masked: !left.is_empty() }
    };
    parts.into_iter().map(shown).collect()
}

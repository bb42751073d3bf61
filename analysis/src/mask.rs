//! Decides which source text may be shown. Any of it may be a secret, so it is left out unless it is known to be none:
//! the code that the analysis has cleared for a finding, a setting's key, and punctuation.

mod edits;
mod keys;
mod public;
mod rendered;

use std::ops::Range;

pub use edits::{ShownEdit, shown_edits};
pub(crate) use public::{Clearance, is_telling_number, opening};
pub(crate) use rendered::rendered;

use crate::{File, Finding};

/// Stands for text that is left out, whatever its length.
pub const ELISION: &str = "…";
/// How many bytes of a long line count as beside a finding or an edit.
const REACH: usize = 256;
/// Shown beside what is left out, since they tell how a value is quoted and joined.
const DELIMITERS: &[u8] = b"\"'`,;:=@%/\\|[]{}()<>";
/// More signs than this between two shown words may be a password.
const MAX_SIGNS: usize = 2;

/// What may be shown of one file.
pub struct Mask<'a> {
    text: &'a str,
    /// In order, and apart.
    public: Vec<Range<usize>>,
}

impl<'a> Mask<'a> {
    /// Shows what any of the findings needs.
    pub fn new<'f>(file: &'a File, findings: impl IntoIterator<Item = &'f Finding>) -> Self {
        let (text, mut all) = (file.text(), Vec::new());
        for finding in findings {
            all.extend(finding.public.iter().filter(|at| at.file == file.id()).map(|at| at.span.range()));
            if let Some(subject) = finding.message.split('`').nth(1).filter(|_| finding.at.file == file.id()) {
                let start = finding.at.span.range().start;
                let marked = text.get(finding.at.span.range()).filter(|marked| marked.len() <= REACH);
                let named = marked.and_then(|marked| copies_of(subject, marked).next());
                all.extend(named.map(|named| start + named.start..start + named.end));
            }
        }
        Self { text, public: joined(all, |end, next| next <= end) }
    }

    /// How many bytes the findings have cleared.
    pub fn shown(&self) -> usize {
        self.public.iter().map(Range::len).sum()
    }

    /// The parts of `range` to leave out, in order. None holds a line break.
    pub fn hidden(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let lines = beside(self.text, range.clone());
        let (mut hidden, mut start) = (Vec::new(), lines.start);
        for line in self.text[lines].split(['\n', '\r']) {
            let parts = self.hidden_in_line(start..start + line.len()).into_iter();
            hidden.extend(parts.map(|part| part.start.max(range.start)..part.end.min(range.end)));
            start += line.len() + 1;
        }
        hidden.retain(|part| !part.is_empty());
        hidden
    }

    fn hidden_in_line(&self, line: Range<usize>) -> Vec<Range<usize>> {
        let (text, mut shown) = (&self.text[line.clone()], vec![false; line.len()]);
        let first = self.public.partition_point(|public| public.end <= line.start);
        for public in self.public[first..].iter().take_while(|public| public.start < line.end) {
            shown[public.start.saturating_sub(line.start)..public.end.min(line.end) - line.start].fill(true);
        }
        let is_whole = line.start == 0 || self.text[..line.start].ends_with(['\n', '\r']);
        for key in keys::find(text, &shown, is_whole) {
            shown[key].fill(true);
        }
        let bytes = text.as_bytes();
        let is_data = |at: &usize| !bytes[*at].is_ascii_whitespace() && !DELIMITERS.contains(&bytes[*at]);
        let data_in = |gap: Range<usize>| {
            let is_signs = bytes[gap.clone()].iter().all(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
            if is_signs && gap.clone().filter(is_data).count() <= MAX_SIGNS {
                return None;
            }
            Some(line.start + gap.clone().find(is_data)?..line.start + gap.clone().rfind(is_data)? + 1)
        };
        runs(0..text.len(), |at| !shown[at]).filter_map(data_in).collect()
    }
}

/// `range` of a text, with `ELISION` for each of the parts `hidden`, which are in order.
pub fn elided(text: &str, range: Range<usize>, hidden: &[Range<usize>]) -> String {
    let (mut shown, mut done) = (String::new(), range.start);
    for part in hidden.iter().filter(|part| part.start < range.end && range.start < part.end) {
        shown += &text[done..part.start.max(done)];
        shown += ELISION;
        done = part.end.clamp(done, range.end);
    }
    shown + &text[done..range.end]
}

/// Where `text` repeats a hidden part, in order. A fix may have escaped it, so its words count one by one.
pub fn copies<'h>(text: &str, hidden: impl IntoIterator<Item = &'h str>) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for part in hidden {
        let whole = found.len();
        // After a dot it is a field of the same name.
        found.extend(copies_of(part, text).filter(|copy| !text[..copy.start].ends_with('.')));
        if found.len() == whole {
            found.extend(words(part).flat_map(|word| copies_of(&part[word], text)));
        }
    }
    let is_slight = |gap: &str| !gap.contains(['"', '\'', '\n']) && words(gap).count() == 0;
    joined(found, |end, next| text.get(end..next).is_none_or(is_slight))
}

/// The ranges in order, with each joined to the next where `meet` holds for its end and that one's start.
fn joined(mut ranges: Vec<Range<usize>>, meet: impl Fn(usize, usize) -> bool) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let meet = meet(kept.end, next.start);
        kept.end = if meet { kept.end.max(next.end) } else { kept.end };
        meet
    });
    ranges
}

/// Where `part` stands in `text`, other than inside a longer word. `%s` and `\n` end a word.
fn copies_of<'t>(part: &'t str, text: &'t str) -> impl Iterator<Item = Range<usize>> + 't {
    let bytes = text.as_bytes();
    let starts_word = move |at: usize| at == 0 || !is_word(bytes[at - 1]) || at > 1 && b"%\\".contains(&bytes[at - 2]);
    let ends_word = move |at: usize| bytes.get(at).is_none_or(|&byte| !is_word(byte));
    let all = text.match_indices(part).map(move |(at, _)| at..at + part.len());
    all.filter(move |copy| {
        !copy.is_empty()
            && (!is_word(bytes[copy.start]) || starts_word(copy.start))
            && (!is_word(bytes[copy.end - 1]) || ends_word(copy.end))
    })
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    runs(0..text.len(), |at| is_word(text.as_bytes()[at]))
}

/// The longest runs of offsets that pass a test.
fn runs(within: Range<usize>, test: impl Fn(usize) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut at = within.start;
    std::iter::from_fn(move || {
        let start = (at..within.end).find(|&at| test(at))?;
        at = (start..within.end).find(|&at| !test(at)).unwrap_or(within.end);
        Some(start..at)
    })
}

/// `range` with the rest of its lines, as far as `REACH`.
fn beside(text: &str, range: Range<usize>) -> Range<usize> {
    let [first, start, end, last] = [range.start.saturating_sub(REACH), range.start, range.end, range.end + REACH]
        .map(|offset| text.floor_char_boundary(offset));
    let line_start = text[first..start].rfind(['\n', '\r']).map_or(first, |at| first + at + 1);
    line_start..text[end..last].find(['\n', '\r']).map_or(last, |at| end + at)
}

#[cfg(test)]
mod tests;

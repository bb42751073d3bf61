//! The table-driven readers and lexers that formats are built from.

pub(super) mod code;
pub(super) mod directives;
pub(super) mod literals;
pub(super) mod quoting;
pub(super) mod settings;
pub(super) mod words;

use std::ops::Range;

use super::HoleId;

/// The error completes "the consumer ...", as `Reading::Fault` does.
pub(super) type Read<T> = Result<T, &'static str>;

pub(super) const REFUSES: &str = "refuses the file";
pub(super) const OPEN_QUOTE: &str = "finds a quote that is never closed";
pub(super) const ENDS_EARLY: &str = "ends the string early, and takes the rest for syntax";
pub(super) const NEXT_LINE: &str = "takes what follows the line break for another setting";
pub(super) const JOINS_LINES: &str = "joins the next line to this one";
pub(super) const BLANKS: [char; 2] = [' ', '\t'];

pub(super) fn is_mark(c: char) -> bool {
    HoleId::of(c).is_some()
}

pub(super) fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || is_mark(c)
}

pub(super) fn has_mark(text: &str) -> bool {
    HoleId::all_in(text).next().is_some()
}

pub(super) fn only_marks(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_mark)
}

/// The length of the run of characters that starts `text` and passes `test`.
pub(super) fn run_len(text: &str, test: impl Fn(char) -> bool) -> usize {
    text.find(|c| !test(c)).unwrap_or(text.len())
}

pub(super) fn char_len(text: &str) -> usize {
    text.chars().next().map_or(0, char::len_utf8)
}

pub(super) fn skip_blanks(text: &str, at: usize) -> usize {
    at + text.as_bytes()[at..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

pub(super) fn indentation(line: &str) -> usize {
    line.bytes().take_while(|&byte| byte == b' ').count()
}

/// The offset of the next line break, or the end of the text.
pub(super) fn line_end(text: &str, at: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[at..]).map_or(text.len(), |length| at + length)
}

pub(super) fn next_line(text: &str, at: usize) -> usize {
    (line_end(text, at) + 1).min(text.len())
}

/// Each line from `at` on, without its line break.
pub(super) fn lines(text: &str, mut at: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let line = (at < text.len()).then(|| at..line_end(text, at))?;
        at = line.end + 1;
        Some(line)
    })
}

pub(super) fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let rest = text[range.clone()].trim_ascii_start();
    let start = range.end - rest.len();
    start..start + rest.trim_ascii_end().len()
}

/// The length of the bracketed run that starts `text`, if it closes.
pub(super) fn bracketed_len(text: &str, open: u8, close: u8) -> Option<usize> {
    let mut depth = 0_usize;
    let last = text.bytes().position(|byte| {
        depth = (depth + usize::from(byte == open)).saturating_sub(usize::from(byte == close));
        byte == close && depth == 0
    });
    last.map(|at| at + 1)
}

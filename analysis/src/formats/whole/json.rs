//! JSON, by serde_json. A first pass gives each bare mark the text that fits its place, and notes the keys.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::de::IgnoredAny;

use super::document::MARK_BYTES;
use super::{Document, Fault, Problem, Reading};
use crate::formats::lex::{char_len, has_mark, is_mark, line_end, lines, run_len};

pub(super) fn read(document: Document<'_>, reading: &mut Reading) {
    let bytes = document.text.as_bytes().to_vec();
    let mut filler = Filler { document, bytes, open: Vec::new(), last: b'[', has_comments: false, reading };
    filler.fill();
    let Filler { bytes, has_comments, open, .. } = filler;
    // One value on each line is JSON too.
    let mut values = serde_json::Deserializer::from_slice(&bytes).into_iter::<IgnoredAny>();
    let Some(error) = values.find_map(Result::err) else { return };
    let start = lines(document.text, 0).nth(error.line().saturating_sub(1)).map_or(bytes.len(), |line| line.start);
    let at = if error.is_eof() { bytes.len() } else { (start + error.column()).saturating_sub(1) };
    let mut fault = document.diagnosed(at);
    if let (Problem::Unclosed(_), Some((opener, _))) = (&fault.problem, open.last()) {
        fault = Fault { other: Some(fault.at), at: *opener..*opener + 1, ..fault };
    }
    fault.is_python = is_python(document.text, &fault);
    // A consumer that takes comments reads a dialect, and those take more.
    if has_comments || fault.problem == Problem::Syntax && has_mark(&document.text[fault.at.clone()]) {
        reading.is_refused = true;
    } else {
        reading.refuse(document, fault);
    }
}

/// Whether Python has a literal for what JSON refuses here.
fn is_python(text: &str, fault: &Fault) -> bool {
    let rest = |from: usize| text[from..].trim_ascii_start();
    match fault.problem {
        Problem::StrayComma => {
            rest(fault.at.end).starts_with([']', '}'])
                && !text[..fault.at.start].trim_ascii_end().ends_with(['[', '{', ','])
        }
        Problem::Syntax => ["'", "(", "True", "False", "None"].iter().any(|it| rest(fault.at.start).starts_with(it)),
        _ => false,
    }
}

struct Filler<'f, 'd> {
    document: Document<'d>,
    bytes: Vec<u8>,
    /// The offset of each open bracket, with the keys so far.
    open: Vec<(usize, FxHashMap<String, Range<usize>>)>,
    /// The last punctuation, or `"` after any value.
    last: u8,
    has_comments: bool,
    reading: &'f mut Reading,
}

impl Filler<'_, '_> {
    fn fill(&mut self) {
        let (text, mut at) = (self.document.text, 0);
        while let Some(&byte) = text.as_bytes().get(at) {
            let rest = &text[at..];
            at += match byte {
                _ if byte.is_ascii_whitespace() => 1,
                b'"' => self.string(at),
                b'#' | b'/' if rest.starts_with('#') || rest.starts_with("//") => self.comment(at, line_end(rest, 0)),
                b'/' if rest.starts_with("/*") => self.comment(at, rest.find("*/").map_or(rest.len(), |end| end + 2)),
                b'{' | b'[' | b'}' | b']' | b',' | b':' => {
                    match byte {
                        b'{' | b'[' => self.open.push((at, FxHashMap::default())),
                        b'}' | b']' => drop(self.open.pop()),
                        _ => {}
                    }
                    self.last = if matches!(byte, b'}' | b']') { b'"' } else { byte };
                    1
                }
                _ => {
                    let is_bare = |c: char| !c.is_ascii_whitespace() && !"\"{}[],:".contains(c);
                    let length = run_len(rest, is_bare).max(char_len(rest));
                    self.bare(at..at + length);
                    length
                }
            };
        }
    }

    fn comment(&mut self, at: usize, length: usize) -> usize {
        self.has_comments = true;
        self.bytes[at..at + length].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        length
    }

    fn string(&mut self, start: usize) -> usize {
        let (text, mut end) = (self.document.text, start + 1);
        while let Some(byte) = text.as_bytes().get(end).filter(|byte| !matches!(byte, b'"' | b'\n')) {
            end += 1 + usize::from(*byte == b'\\');
        }
        let end = text.len().min(end + 1);
        self.last = b'"';
        // Such keys stand in for the comments that JSON lacks.
        let is_remark = |key: &str| !key.starts_with(char::is_alphanumeric) || key.eq_ignore_ascii_case("comment");
        if text[end..].trim_ascii_start().starts_with(':')
            && let Some(key) = self.document.known(start..end).filter(|key| !is_remark(key))
            && let Some((opener, keys)) = self.open.last_mut()
        {
            let fault =
                |first| Fault::new(Problem::Duplicate(key.as_ref().into(), false), start..end).beside(Some(first));
            self.reading.faults.extend(keys.insert(key.to_string(), start..end).map(fault));
            self.reading.keys.push((*opener, start..end));
        }
        end - start
    }

    /// A mark where no single value fits stands for members or items, with the commas that they need.
    fn bare(&mut self, range: Range<usize>) {
        let (document, word) = (self.document, &self.document.text[range.clone()]);
        let last = std::mem::replace(&mut self.last, b'"');
        if !has_mark(word) {
            return;
        }
        let next = document.text[range.end..].trim_ascii_start().chars().next();
        let is_in_object = self.open.last().is_some_and(|(opener, _)| self.bytes[*opener] == b'{');
        let ends_loosely = word.ends_with(|c| document.is_loose(c));
        let is_followed = next.is_some_and(|next| !",]}".contains(next));
        let is_one_item = !is_in_object && !ends_loosely && next.is_none_or(|next| !is_followed || is_mark(next));
        let text = match last {
            _ if next == Some(':') => "\"\"",
            b'"' if is_one_item && is_followed => "1",
            b'"' if is_followed => ",",
            b'"' if is_one_item && document.text[..range.start].trim_ascii_end().ends_with(is_mark) => "1",
            b'"' => "",
            _ if word.len() > MARK_BYTES && ends_loosely && is_followed && (last == b':' || !is_in_object) => "1,",
            b':' => "1",
            _ if is_followed && !is_one_item => "",
            _ if is_in_object => "\"\":1",
            _ => "1",
        };
        self.bytes[range.clone()].fill(b' ');
        self.bytes[range.start..range.start + text.len()].copy_from_slice(text.as_bytes());
        self.last = text.bytes().last().map_or(last, |end| if end == b',' { b',' } else { b'"' });
    }
}

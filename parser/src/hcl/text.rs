//! The literal text of a template: strip markers, a heredoc's indentation, and escapes.

use std::ops::Range;

use smol_str::{SmolStr, ToSmolStr};

use super::scan::{self, escapes_tag, opens_tag};
use crate::Source;
use crate::ast::SyntaxError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// A file, or a heredoc that keeps its indentation.
    File,
    /// A heredoc that starts with `<<-`.
    Indented,
    Quoted,
}

pub(super) enum Part<T> {
    /// At most one line.
    Text(Range<usize>),
    Tag(T),
}

/// Adds the lines of `range` up to its first tag to `parts`. Gives where that tag starts.
pub(super) fn until_tag<T>(text: &str, range: Range<usize>, form: Form, parts: &mut Vec<Part<T>>) -> Option<usize> {
    let bytes = &text.as_bytes()[..range.end];
    let (mut start, mut at) = (range.start, range.start);
    while at < range.end && !opens_tag(&bytes[at..]) {
        let byte = bytes[at];
        at += match byte {
            b'\\' if form == Form::Quoted => 2,
            _ if escapes_tag(&bytes[at..]) => 3,
            _ => 1,
        };
        if byte == b'\n' {
            parts.push(Part::Text(start..at));
            start = at;
        }
    }
    let end = at.min(range.end);
    if start < end {
        parts.push(Part::Text(start..end));
    }
    (end < range.end).then_some(end)
}

/// Applies a `~` to the part before its tag, or with `is_after` to the one after it.
pub(super) fn strip<T>(text: &str, part: Option<&mut Part<T>>, form: Form, is_after: bool) {
    let Some(Part::Text(range)) = part else { return };
    let escapes: &[&str] = if form == Form::Quoted { &["\\n", "\\t", "\\r"] } else { &[] };
    let mut rest = &text[range.clone()];
    if is_after {
        while let Some(more) = escapes.iter().find_map(|escape| rest.trim_start().strip_prefix(escape)) {
            rest = more;
        }
        range.start = range.end - rest.trim_start().len();
    } else {
        let is_whole = |before: &&str| (before.len() - before.trim_end_matches('\\').len()).is_multiple_of(2);
        while let Some(more) = escapes.iter().find_map(|escape| rest.trim_end().strip_suffix(escape).filter(is_whole)) {
            rest = more;
        }
        range.end = range.start + rest.trim_end().len();
    }
}

/// Takes away the indentation that all lines but blank ones share. A line that starts with a tag has none.
pub(super) fn dedent<T>(text: &str, parts: &mut [Part<T>]) {
    let (mut shared, mut starts_line, mut lines) = (usize::MAX, true, Vec::new());
    for part in parts {
        let Part::Text(range) = part else {
            shared = if std::mem::take(&mut starts_line) { 0 } else { shared };
            continue;
        };
        let line = &text[range.clone()];
        let is_blank = line.ends_with('\n') && line.trim_start().is_empty();
        if std::mem::replace(&mut starts_line, line.ends_with('\n')) && !is_blank {
            shared = shared.min(line.chars().take_while(|c| c.is_whitespace()).count());
            lines.push(range);
        }
    }
    for range in lines {
        range.start += text[range.clone()].chars().take(shared).map(char::len_utf8).sum::<usize>();
    }
}

/// Gives `write` each run of text that stands as it is written, and each escape, with its range.
pub(super) fn unescape(
    source: Source<'_>,
    range: Range<usize>,
    form: Form,
    mut write: impl FnMut(SmolStr, Range<usize>),
) -> Result<(), SyntaxError> {
    let text = &source.text[..range.end];
    let (mut start, mut at) = (range.start, range.start);
    let mut run = |written: SmolStr, range: Range<usize>| (!range.is_empty()).then(|| write(written, range));
    while at < range.end {
        let rest = &text.as_bytes()[at..];
        if escapes_tag(rest) {
            run(text[start..at].into(), start..at);
            (start, at) = (at + 1, at + 3);
        } else if rest[0] == b'\\' && form == Form::Quoted {
            let (c, length) =
                escape(&text[at + 1..]).ok_or_else(|| scan::error_at(source, at, "HCL has no such escape"))?;
            run(text[start..at].into(), start..at);
            run(c.to_smolstr(), at..at + 1 + length);
            at += 1 + length;
            start = at;
        } else {
            at += 1;
        }
    }
    run(text[start..].into(), start..range.end);
    Ok(())
}

fn escape(rest: &str) -> Option<(char, usize)> {
    let digits = match rest.bytes().next()? {
        b'n' => return Some(('\n', 1)),
        b'r' => return Some(('\r', 1)),
        b't' => return Some(('\t', 1)),
        byte @ (b'"' | b'\\') => return Some((byte.into(), 1)),
        b'u' => 4,
        b'U' => 8,
        _ => return None,
    };
    Some((char::from_u32(u32::from_str_radix(rest.get(1..=digits)?, 16).ok()?)?, 1 + digits))
}

/// The text of a string with its tags left as they are written, and the anchors of a `Source` for it.
pub(super) fn decoded(source: Source<'_>, inside: Range<usize>, form: Form) -> Option<(String, Vec<(u32, u32)>)> {
    let (mut parts, mut at) = (Vec::new(), inside.start);
    while let Some(start) = until_tag(source.text, at..inside.end, form, &mut parts) {
        at = scan::tag_end(source, start, 0).ok()?;
        parts.push(Part::Tag(start..at));
    }
    if form == Form::Indented {
        dedent(source.text, &mut parts);
    }
    let (mut text, mut anchors) = (String::new(), Vec::new());
    let mut write = |run: SmolStr, range: Range<usize>| {
        anchors.push((text.len() as u32, range.start as u32));
        text.push_str(&run);
    };
    for part in parts {
        match part {
            Part::Text(range) => unescape(source, range, form, &mut write).ok()?,
            Part::Tag(range) => write(source.text[range.clone()].into(), range),
        }
    }
    write(SmolStr::default(), inside.end..inside.end);
    Some((text, anchors))
}

//! Finds where strings, heredocs and tags end, and blanks code down to what hcl-edit reads as HCL does.
//!
//! hcl-edit ends a heredoc at any line that starts with its word, stops at the first broken tag, and refuses some line
//! breaks inside brackets. So it is given text of the same length, with plain strings, no comments and no such breaks.

use std::ops::Range;

use super::text::Form;
use crate::ast::SyntaxError;
use crate::{MAX_HCL_ENTRIES, MAX_NESTING, Source};

pub(super) struct Quotation {
    pub inside: Range<usize>,
    pub form: Form,
    pub end: usize,
}

/// The character at `at`, as the place of an error.
pub(super) fn error_at(source: Source<'_>, at: usize, message: &str) -> SyntaxError {
    let start = source.text.floor_char_boundary(at);
    SyntaxError::new(source.span(start..source.text.ceil_char_boundary(start + 1)), message)
}

pub(super) fn is_name_character(c: char) -> bool {
    crate::is_alphanumeric(c) || matches!(c, '_' | '-')
}

/// Whether `${` or `%{` starts here. The caller steps over `$${` and `%%{` first.
pub(super) fn opens_tag(rest: &[u8]) -> bool {
    matches!(rest, [b'$' | b'%', b'{', ..])
}

pub(super) fn escapes_tag(rest: &[u8]) -> bool {
    matches!(rest, [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..])
}

/// The quoted string or heredoc that starts at `start`, if one does.
pub(super) fn string(source: Source<'_>, start: usize, depth: usize) -> Result<Option<Quotation>, SyntaxError> {
    let bytes = source.text.as_bytes();
    let (form, word, first) = match (bytes.get(start), heredoc_head(source.text, start)) {
        (Some(b'"'), _) => (Form::Quoted, "", start + 1),
        (_, Some(head)) => head,
        _ => return Ok(None),
    };
    let mut at = first;
    while let Some(rest) = bytes.get(at..).filter(|rest| !rest.is_empty()) {
        if form != Form::Quoted && bytes[at - 1] == b'\n' {
            let line = source.text[at..at + memchr::memchr(b'\n', rest).unwrap_or(rest.len())].trim_ascii_end();
            if line.trim_ascii_start() == word {
                return Ok(Some(Quotation { inside: first..at, form, end: at + line.len() }));
            }
        }
        at = match rest[0] {
            b'"' if form == Form::Quoted => return Ok(Some(Quotation { inside: first..at, form, end: at + 1 })),
            b'\n' if form == Form::Quoted => break,
            b'\\' if form == Form::Quoted => at + 2,
            _ if escapes_tag(rest) => at + 3,
            _ if opens_tag(rest) => tag_end(source, at, depth + 1)?,
            _ => at + 1,
        };
    }
    let message = if form == Form::Quoted { "this string has no closing quote" } else { "this heredoc has no end" };
    Err(error_at(source, start, message))
}

/// The form, the word that ends it, and where its text starts.
fn heredoc_head(text: &str, start: usize) -> Option<(Form, &str, usize)> {
    let rest = text.get(start..)?.strip_prefix("<<")?;
    let (form, rest) = rest.strip_prefix('-').map_or((Form::File, rest), |rest| (Form::Indented, rest));
    let after = rest.trim_start_matches(is_name_character);
    let word = Some(&rest[..rest.len() - after.len()]).filter(|word| !word.is_empty())?;
    let body = after.strip_prefix('\r').unwrap_or(after).strip_prefix('\n')?;
    Some((form, word, text.len() - body.len()))
}

/// Just after the brace that closes the tag at `start`.
pub(super) fn tag_end(source: Source<'_>, start: usize, depth: usize) -> Result<usize, SyntaxError> {
    if depth > MAX_NESTING {
        return Err(SyntaxError::too_deep(source.span(start..start + 2)));
    }
    let (bytes, mut at, mut braces) = (source.text.as_bytes(), start + 2, 0);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'}' if braces == 0 => return Ok(at + 1),
            b'}' => braces -= 1,
            b'{' => braces += 1,
            _ => {}
        }
        let skipped = match byte {
            b'"' | b'<' => string(source, at, depth)?.map(|string| string.end),
            _ => comment_end(bytes, at),
        };
        at = skipped.unwrap_or(at + 1);
    }
    Err(SyntaxError::new(source.span(start..start + 2), "this tag has no closing `}`"))
}

/// A line comment ends before its line break.
fn comment_end(bytes: &[u8], at: usize) -> Option<usize> {
    let rest = &bytes[at..];
    let length = match rest {
        [b'#', ..] | [b'/', b'/', ..] => memchr::memchr(b'\n', rest),
        [b'/', b'*', inside @ ..] => memchr::memmem::find(inside, b"*/").map(|found| found + 4),
        _ => return None,
    };
    Some(at + length.unwrap_or(rest.len()))
}

#[derive(Default)]
struct Bracket {
    joins_lines: bool,
    entries: usize,
}

/// The code in `range`, blanked. With `joins_lines` it is inside a tag, where a line break is a space.
pub(super) fn blanked(source: Source<'_>, range: Range<usize>, joins_lines: bool) -> Result<Vec<u8>, SyntaxError> {
    let bytes = &source.text.as_bytes()[..range.end];
    let mut out = Vec::with_capacity(range.len());
    let (mut outer, mut bracket) = (Vec::new(), Bracket { joins_lines, entries: 0 });
    while let Some(&byte) = bytes.get(range.start + out.len()) {
        let at = range.start + out.len();
        if let Some(end) = comment_end(bytes, at) {
            out.resize(end - range.start, b' ');
            continue;
        }
        if let Some(string) = if matches!(byte, b'"' | b'<') { string(source, at, 0)? } else { None } {
            let is_special = |byte: u8| matches!(byte, b'"' | b'\\' | b'{' | b'\n' | b'\r');
            let inside = source.text.as_bytes()[at + 1..string.end - 1].iter();
            out.push(b'"');
            out.extend(inside.map(|&byte| if is_special(byte) || !byte.is_ascii() { byte % 26 + b'a' } else { byte }));
            out.push(b'"');
            continue;
        }
        match byte {
            b'(' | b'[' | b'{' if outer.len() == MAX_NESTING => {
                return Err(SyntaxError::too_deep(source.span(at..at + 1)));
            }
            b'(' | b'[' | b'{' => {
                outer.push(std::mem::replace(&mut bracket, Bracket { joins_lines: byte != b'{', entries: 0 }));
            }
            b')' | b']' | b'}' => bracket = outer.pop().unwrap_or_default(),
            b'=' | b':' if !bracket.joins_lines && !outer.is_empty() => bracket.entries += 1,
            b'f' if starts_loop(&bytes[at..]) && out.trim_ascii_end().ends_with(b"{") => bracket.joins_lines = true,
            _ => {}
        }
        if bracket.entries > MAX_HCL_ENTRIES {
            let message = format!("one object has more than {MAX_HCL_ENTRIES} entries");
            return Err(SyntaxError::past_limit(source.span(at..at + 1), message));
        }
        out.push(if byte == b'\r' || (byte == b'\n' && bracket.joins_lines) { b' ' } else { byte });
    }
    Ok(out)
}

fn starts_loop(rest: &[u8]) -> bool {
    let after = rest.strip_prefix(b"for").filter(|after| after.first().is_some_and(u8::is_ascii_whitespace));
    after.and_then(|after| after.trim_ascii_start().first()).is_some_and(|next| !matches!(next, b'=' | b':' | b'{'))
}

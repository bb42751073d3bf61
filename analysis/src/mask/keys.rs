//! The words of a line that say what a value is for, or where it goes.

use std::ops::Range;

use super::{is_word, runs};

/// `is_code` has one flag for each byte. Without `is_whole`, the line's start is cut off.
pub(super) fn find(line: &str, is_code: &[bool], is_whole: bool) -> Vec<Range<usize>> {
    let bytes = line.as_bytes();
    let first = line.len() - line.trim_start_matches([' ', '\t', '-', '#', '"', '\'', '$', '<', '{']).len();
    let is_name = |at: usize| !is_code[at] && (is_word(bytes[at]) || b"-.$".contains(&bytes[at]));
    let code_follows = |rest: &str| {
        let at = line.len() - rest.trim_start_matches([' ', '"', '\'', '\\']).len();
        is_code.get(at) == Some(&true)
    };
    let has_code = is_code.contains(&true);
    let mut keys = Vec::from_iter(is_whole.then(|| leading(line, first, has_code)).flatten());
    keys.extend(line.trim_start().starts_with("- ").then(|| 0..line.len() - line.trim_start().len() + 1));
    for name in runs(0..line.len(), is_name) {
        let (before, after) = (&line[..name.start], &line[name.end..]);
        let unquoted = after.trim_start_matches(['"', '\'']);
        let stands_apart = before.ends_with([' ', '\t', '"', '\'', '{', '(', ',', ';', '?', '&']) || before.is_empty();
        let is_key = ["=", ": "].iter().any(|sign| unquoted.strip_prefix(sign).is_some_and(code_follows))
            || [" = ", " => "].iter().any(|sign| unquoted.starts_with(sign))
            || after.starts_with("\": ");
        let is_flag = line[name.clone()].starts_with("--") && after.strip_prefix(' ').is_some_and(code_follows);
        let is_function = ["('", "(\"", "($", "()"].iter().any(|start| after.starts_with(start));
        let is_end_tag = before.ends_with("</") && after.starts_with('>');
        if after.starts_with("://") {
            keys.push(name.clone());
            keys.extend(address(line, is_code, name.end + "://".len()));
        } else if stands_apart && (is_key || is_flag || is_function) || is_end_tag {
            keys.push(name);
        }
    }
    keys
}

/// The key at `first`, with all that comes before it. A word before other words is a directive only in a line with
/// code: another may be a line of a passphrase.
fn leading(line: &str, first: usize, has_code: bool) -> Option<Range<usize>> {
    let rest = &line[first..];
    let name_end = |part: &str| part.bytes().position(|byte| !is_word(byte) && !b"-./[]'\"".contains(&byte));
    let mut length = name_end(rest).unwrap_or(rest.len());
    while let Some(part) = rest[length..].strip_prefix("::") {
        length += "::".len() + name_end(part).unwrap_or(part.len());
    }
    let (name, after) = rest.split_at(length);
    let is_set = |value: &str| !value.trim_matches(['=', '"', '\'', ',', ';', ' ']).is_empty();
    let is_key = after == ":"
        || after.starts_with(": ")
        || after.trim_start().strip_prefix('=').is_some_and(is_set)
        || line[..first].ends_with('<') && after.starts_with(['>', ' ']);
    let is_directive = (has_code || after.trim_start().starts_with(['"', '\'']))
        && after.starts_with([' ', '\t'])
        && name.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_-.".contains(&byte));
    (!name.is_empty() && (is_key || is_directive)).then_some(0..first + length)
}

/// The parts of the URL whose authority begins at `start` that are no credentials. A path can be one, as a webhook's
/// is, unless the password has its own place.
fn address(line: &str, is_code: &[bool], start: usize) -> Vec<Range<usize>> {
    let bytes = line.as_bytes();
    let end_of = |from: usize, signs: &[u8]| {
        let is_part = |at: usize| !is_code[at] && (is_word(bytes[at]) || signs.contains(&bytes[at]));
        (from..line.len()).find(|&at| !is_part(at)).unwrap_or(line.len())
    };
    let end = (start..line.len()).find(|&at| !is_code[at] && bytes[at] == b' ').unwrap_or(line.len());
    let Some(host) = (start..end).rfind(|&at| !is_code[at] && bytes[at] == b'@') else {
        let mut name = start..end_of(start, b".-");
        name.end = (name.end..end).find(|&at| !is_code[at]).unwrap_or(end);
        let port = name.end..end_of(name.end, b":");
        let is_port = port.len() <= ":65535".len() && bytes[port.clone()].iter().skip(1).all(u8::is_ascii_digit);
        return [name].into_iter().chain(is_port.then_some(port)).collect();
    };
    let user = start..end_of(start, b".-");
    let has_user = bytes[user.end] == b':';
    let rest = host..end_of(host + 1, if is_code[host - 1] { b".-:/" } else { b".-:" });
    has_user.then_some(user).into_iter().chain([rest]).collect()
}

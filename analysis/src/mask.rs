//! Hides the secret literals in an excerpt of source. It knows no format or dialect, and errs towards hiding too much.

use std::ops::Range;

use crate::names;

const TAGS: &[(&str, &str)] = &[("{{", "}}"), ("{%", "%}"), ("<%", "%>"), ("${", "}"), ("%{", "}"), ("#{", "}")];
/// Last words that are too weak for a finding, but enough to hide a value.
const SUSPECT: &[&str] = &[
    "key",
    "keys",
    "salt",
    "auth",
    "authorization",
    "bearer",
    "identified",
    "community",
    "cookie",
    "pin",
    "hash",
    "credentials",
    "tokens",
    "sshpass",
    "webhook",
];
/// Enough to hide a value wherever they stand in its name, unless the name ends in one of `ABOUT_A_SECRET`.
const SUSPECT_PARTS: &[&str] = &["password", "passwd", "secret", "vault_"];
const ABOUT_A_SECRET: &[&str] = &["file", "path", "dir", "name", "ref", "length", "j", "yml", "yaml", "conf"];
const SEPARATORS: &[&str] = &["=>", ":=", "=", ":", ",", ">", "(", "BY ", "by "];
/// Functions whose first literals are no secrets: how many, and up to what length.
const PUBLIC_ARGUMENTS: &[(&[&str], usize, usize)] = &[
    (&["lookup", "query", "get", "fetch", "include", "template", "password_hash", "hash"], 1, usize::MAX),
    (&["required", "var", "lookupvar", "onepasswordRead"], 1, usize::MAX),
    (&["replace", "regex_replace", "gsub"], 2, 4),
];
/// So many letters and digits in a row are a key or a token, whatever they are called.
const RANDOM_LENGTH: usize = 20;
/// How many bytes around an excerpt are searched for signs that it holds a secret.
const CONTEXT_BEFORE: usize = 1024;
const CONTEXT_AFTER: usize = 256;

/// Masks `excerpt` as it would be masked if it stood in the place of `range` in a file's text.
pub fn mask_excerpt(file: &str, range: Range<usize>, excerpt: &str) -> String {
    let boundary = |offset: usize| file.floor_char_boundary(offset);
    let before = &file[boundary(range.start.saturating_sub(CONTEXT_BEFORE))..boundary(range.start)];
    let after = &file[boundary(range.end)..boundary(range.end + CONTEXT_AFTER)];
    let whole = mask_secrets(&[before, excerpt, after].concat());
    whole.chars().skip(before.chars().count()).take(excerpt.chars().count()).collect()
}

/// Whether the text in `range` of a file holds anything to hide.
pub(crate) fn holds_secret(file: &str, range: Range<usize>) -> bool {
    let text = file.get(range.clone()).unwrap_or_default();
    text.contains(char::is_alphanumeric) && mask_excerpt(file, range, text) != text
}

/// Replaces each character of a secret by `*`, so lines and columns stay.
pub fn mask_secrets(text: &str) -> String {
    let mut mask = Mask::new(text);
    mask.tags_that_name_secrets();
    mask.values_of_secret_names();
    mask.user_info();
    mask.armoured_text();
    mask.random_text();
    text.char_indices().map(|(at, c)| if mask.hidden[at] && !matches!(c, '\n' | '\r') { '*' } else { c }).collect()
}

fn is_suspect(name: &str) -> bool {
    let has_part = |part: &&str| name.as_bytes().windows(part.len()).any(|it| it.eq_ignore_ascii_case(part.as_bytes()));
    names::is_secret(name)
        || names::ends_in(name, SUSPECT)
        || SUSPECT_PARTS.iter().any(has_part) && !names::ends_in(name, ABOUT_A_SECRET)
}

fn is_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

/// The longest runs of bytes of a class.
fn runs(bytes: &[u8], within: Range<usize>, class: impl Fn(u8) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut at = within.start;
    std::iter::from_fn(move || {
        let start = (at..within.end).find(|&at| class(bytes[at]))?;
        at = (start..within.end).find(|&at| !class(bytes[at])).unwrap_or(within.end);
        Some(start..at)
    })
}

/// A tag that is never closed is text, unless a space after its opening shows that it was meant as one.
fn find_tags(bytes: &[u8]) -> Vec<Range<usize>> {
    let mut tags = Vec::new();
    let mut at = 0;
    while at < bytes.len() {
        let starts = |at: usize, text: &str| bytes[at..].starts_with(text.as_bytes());
        let Some(&(open, close)) = TAGS.iter().find(|(open, _)| starts(at, open)) else {
            at += 1;
            continue;
        };
        let inside = at + open.len();
        let stops = |at: usize| starts(at, close) || starts(at, open) || close.len() == 1 && bytes[at] == b'\n';
        let stop = (inside..bytes.len()).find(|&at| stops(at)).unwrap_or(bytes.len());
        let end = match () {
            _ if starts(stop, close) => stop + close.len(),
            _ if starts(inside, " ") => (inside..stop).find(|&at| bytes[at] == b'\n').unwrap_or(stop),
            _ => inside,
        };
        tags.extend((end > inside).then_some(at..end));
        at = end;
    }
    tags
}

/// Ranges may split a character: it is hidden if its first byte is.
struct Mask<'a> {
    text: &'a str,
    bytes: &'a [u8],
    tags: Vec<Range<usize>>,
    in_tag: Vec<bool>,
    hidden: Vec<bool>,
}

impl<'a> Mask<'a> {
    fn new(text: &'a str) -> Self {
        let (bytes, tags) = (text.as_bytes(), find_tags(text.as_bytes()));
        let mut in_tag = vec![false; bytes.len()];
        for tag in &tags {
            in_tag[tag.clone()].fill(true);
        }
        Self { text, bytes, tags, in_tag, hidden: vec![false; bytes.len()] }
    }

    /// 0 past the end.
    fn byte(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(0)
    }

    fn starts(&self, at: usize, text: &str) -> bool {
        self.bytes[at..].starts_with(text.as_bytes())
    }

    fn skip(&self, from: usize, class: impl Fn(u8) -> bool) -> usize {
        (from..self.bytes.len()).find(|&at| !class(self.bytes[at])).unwrap_or(self.bytes.len())
    }

    /// The first byte of a class outside tags, or else the end of the line.
    fn until(&self, from: usize, class: impl Fn(u8) -> bool) -> usize {
        let stops = |at: usize| !self.in_tag[at] && (matches!(self.bytes[at], b'\n' | b'\r') || class(self.bytes[at]));
        (from..self.bytes.len()).find(|&at| stops(at)).unwrap_or(self.bytes.len())
    }

    /// `db_password | default('hunter2')`, and the body of `{% set password %}`.
    fn tags_that_name_secrets(&mut self) {
        for tag in self.tags.clone() {
            let names = || runs(self.bytes, tag.clone(), is_name).map(|name| &self.text[name]);
            let is_login_flag = |name: &str| name.starts_with("-p") || matches!(name, "-u" | "--user");
            if !names().any(|name| is_suspect(name) || is_login_flag(name)) {
                continue;
            }
            if names().take(2).any(|name| name == "set") && !self.bytes[tag.clone()].contains(&b'=') {
                let end = (tag.end..self.bytes.len()).find(|&at| self.starts(at, "{%")).unwrap_or(self.bytes.len());
                self.hide_value(tag.end..end);
            }
            self.hide_literals(tag);
        }
    }

    fn hide_literals(&mut self, tag: Range<usize>) {
        let (mut at, mut function, mut arguments) = (tag.start, "", 0);
        while at < tag.end {
            let byte = self.bytes[at];
            if is_name(byte) {
                let end = self.skip(at, is_name).min(tag.end);
                if byte.is_ascii_digit() && end - at > 3 {
                    self.hidden[at..end].fill(true);
                }
                (function, arguments, at) = (&self.text[at..end], 0, end);
            } else if is_quote(byte) {
                let mut end = at + 1;
                while end < tag.end && self.bytes[end] != byte {
                    end += 1 + usize::from(self.bytes[end] == b'\\');
                }
                let inside = at + 1..end.min(tag.end);
                let literal = self.text.get(inside.clone()).unwrap_or("");
                let before = self.bytes[at - 2];
                if self.bytes[at - 1] == b'[' && (is_name(before) || matches!(before, b']' | b')')) {
                    (function, arguments) = (literal, 0);
                } else {
                    arguments += 1;
                    if !is_public(function, arguments, literal) {
                        self.hidden[inside].fill(true);
                    }
                }
                at = end + 1;
            } else {
                at += 1;
            }
        }
    }

    /// Hides a value's text and its tags' literals. Mere punctuation around a tag stays, since it is the context.
    fn hide_value(&mut self, value: Range<usize>) {
        let first = self.tags.partition_point(|tag| tag.start < value.start);
        let tags: Vec<_> = self.tags[first..].iter().take_while(|tag| tag.start < value.end).cloned().collect();
        let mut start = value.start;
        for tag in tags.iter().cloned().chain(std::iter::once(value.end..value.end)) {
            let piece = &self.bytes[start.min(tag.start)..tag.start];
            if tags.is_empty() || piece.iter().any(|byte| !byte.is_ascii() || byte.is_ascii_alphanumeric()) {
                let from = tag.start - piece.trim_ascii_start().len();
                self.hidden[from..from + piece.trim_ascii().len()].fill(true);
            }
            start = tag.end;
            self.hide_literals(tag);
        }
    }

    /// `password: x`, `"token" => 'x'`, `--password=x`, `requirepass x` and their like.
    fn values_of_secret_names(&mut self) {
        let mut done = 0;
        for line in runs(self.bytes, 0..self.bytes.len(), |byte| byte != b'\n') {
            let first = self.skip(line.start, |byte| is_blank(byte) || is_quote(byte) || byte == b'-');
            let mut runs_mysql = false;
            for name in runs(self.bytes, line.clone(), is_name) {
                if name.start < done || self.in_tag[name.start] {
                    continue;
                }
                let word = &self.text[name.clone()];
                runs_mysql |= word.starts_with("mysql") || word.starts_with("mariadb");
                if runs_mysql && word.starts_with("-p") {
                    done = self.value(name.start + 2, true);
                } else if matches!(word, "-u" | "--user") {
                    let colon = self.until(self.skip(name.end, is_blank), |byte| byte == b':' || is_blank(byte));
                    done = if self.byte(colon) == b':' { self.value(colon + 1, true) } else { colon };
                } else if is_suspect(word) {
                    let key_column = (name.start <= first).then(|| name.start - line.start);
                    done = self.after_name(name, key_column);
                }
            }
        }
    }

    /// `key_column` is set for a name that starts its line. Gives the end of what was hidden.
    fn after_name(&mut self, name: Range<usize>, key_column: Option<usize>) -> usize {
        let closed = self.skip(name.end, |byte| is_quote(byte) || matches!(byte, b']' | b'\\'));
        let gap = self.skip(closed, is_blank);
        let separator = SEPARATORS.iter().find(|separator| self.starts(gap, separator)).copied().unwrap_or("");
        let start = self.skip(gap + separator.len(), is_blank);
        let is_in_path = name.start > 0 && self.bytes[name.start - 1] == b'/' && !matches!(separator, "=" | ":");
        if separator.is_empty() && matches!(self.byte(start), b'\n' | b'\r') {
            // `name: DB_PASSWORD`, and `value: x` on the next line.
            let next = self.skip(start, |byte| byte.is_ascii_whitespace());
            return if self.starts(next, "value:") { self.value(self.skip(next + 6, is_blank), false) } else { start };
        }
        if start == name.end || is_in_path || self.starts(name.end, "::") {
            return name.end;
        }
        let is_word = separator == "=" && start == name.end + 1 && key_column.is_none();
        let opens_block = separator == ":" && {
            let untagged = if self.starts(start, "!vault ") { start + "!vault ".len() } else { start };
            b"\0\r\n".contains(&self.byte(self.skip(untagged, |byte| b"|>+- ".contains(&byte))))
        };
        let end = if opens_block { self.until(start, |_| false) } else { self.value(start, is_word) };
        key_column.map_or(end, |column| self.lines_indented_past(column, end))
    }

    /// Hides a quoted value, a word or the rest of the line, and gives its end.
    fn value(&mut self, start: usize, is_word: bool) -> usize {
        let quote = self.byte(start);
        if !is_quote(quote) {
            let end = self.until(start, |byte| is_word && is_blank(byte));
            self.hide_value(start..end);
            return end;
        }
        let mut end = self.until(start + 1, |byte| byte == quote);
        let is_last = |at: usize| b"\0 \t\r\n,;)]}/>".contains(&self.byte(at + 1));
        let is_escaped = |at: usize| at > start + 1 && [b'\\', quote].contains(&self.bytes[at - 1]);
        while self.byte(end) == quote && (is_escaped(end) || !is_last(end)) {
            end = self.until(end + 1, |byte| byte == quote);
        }
        // Where no quote ends the value for sure, the last one on the line still shows how it is quoted.
        let is_closed_early = self.byte(end) != quote && end > start + 1 && self.bytes[end - 1] == quote;
        self.hide_value(start + 1..end - usize::from(is_closed_early));
        end
    }

    /// A block scalar, a continued value or a collection of secrets, whose keys stay. Gives its end.
    fn lines_indented_past(&mut self, column: usize, mut end: usize) -> usize {
        if !matches!(self.byte(end), b'\n' | b'\r') {
            return end;
        }
        loop {
            let first = self.skip(end, |byte| byte.is_ascii_whitespace());
            let indent = self.bytes[end..first].iter().rev().take_while(|&&byte| is_blank(byte)).count();
            let is_item = self.starts(first, "- ");
            if first == self.bytes.len() || indent + usize::from(is_item) <= column {
                return end;
            }
            let item = first + if is_item { 2 } else { 0 };
            let key_end = self.skip(item, is_name);
            let has_key = self.byte(key_end) == b':' && self.byte(key_end + 1).is_ascii_whitespace();
            end = self.until(item, |_| false);
            self.hide_value(if has_key { key_end + 1 } else { item }..end);
        }
    }

    /// `scheme://user:x@host`, or `scheme://x@host` with a token for a user.
    fn user_info(&mut self) {
        let mut end = 0;
        for (at, _) in self.text.match_indices("://") {
            if at < end {
                continue;
            }
            let start = at + 3;
            // Inside a tag, the URL is a part of a literal.
            let is_quoted = self.in_tag[at];
            end = if is_quoted {
                self.skip(start, |byte| !byte.is_ascii_whitespace())
            } else {
                self.until(start, is_blank)
            };
            let is = |at: usize, byte: u8| self.bytes[at] == byte && (is_quoted || !self.in_tag[at]);
            let Some(host) = (start..end).rfind(|&at| is(at, b'@')) else { continue };
            self.hide_value((start..host).find(|&at| is(at, b':')).map_or(start, |colon| colon + 1)..host);
        }
    }

    /// The bodies of Ansible Vault values and of private keys.
    fn armoured_text(&mut self) {
        let is_body = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=\\;.,".contains(&byte);
        for header in ["$ANSIBLE_VAULT;", "PRIVATE KEY-----", "PRIVATE KEY BLOCK-----", "ENC["] {
            for (at, _) in self.text.match_indices(header) {
                let mut start = at + header.len();
                let mut end = self.skip(start, is_body);
                loop {
                    self.hidden[start..end].fill(true);
                    start = self.skip(end, |byte| byte.is_ascii_whitespace());
                    end = self.skip(start, is_body);
                    if start == end || !b"\0\r\n\"'".contains(&self.byte(end)) {
                        break;
                    }
                }
            }
        }
    }

    fn random_text(&mut self) {
        for token in
            runs(self.bytes, 0..self.bytes.len(), |byte| byte.is_ascii_alphanumeric() || b"+/_-".contains(&byte))
        {
            let is_random = |run: Range<usize>| {
                let count = |class: fn(&u8) -> bool| self.bytes[run.clone()].iter().filter(|byte| class(byte)).count();
                run.len() >= RANDOM_LENGTH
                    && (count(u8::is_ascii_digit) + count(u8::is_ascii_uppercase)) * 3 > run.len()
            };
            if runs(self.bytes, token.clone(), |byte| byte.is_ascii_alphanumeric() || byte == b'+').any(is_random) {
                self.hidden[token].fill(true);
            }
        }
    }
}

/// Whether a literal is a function's harmless argument, or only a separator. `position` counts from 1.
fn is_public(function: &str, position: usize, literal: &str) -> bool {
    let function = function.rsplit('.').next().unwrap_or(function);
    // An escape, as in `replace(x, "$", "\\$")`, takes more room.
    literal.len() <= if literal.contains('\\') { 8 } else { 2 } && !literal.chars().any(char::is_alphanumeric)
        || PUBLIC_ARGUMENTS
            .iter()
            .any(|&(names, count, length)| names.contains(&function) && position <= count && literal.len() <= length)
}

#[cfg(test)]
mod tests;

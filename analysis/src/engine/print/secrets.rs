//! Finds the secrets in rendered text that no value brought as one: those that only their place shows to be secret.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::marks::{CLOSE, OPEN};
use super::{Gap, Placeholder, marks, rewritten};
use crate::evidence::Heuristic;
use crate::evidence::names::{self, Meaning};
use crate::evidence::vocabulary::Class;
use crate::policy::Policy;

/// Credentials that are known by their form. Each has a text that is quick to look for, and a pattern with one group.
static FORMS: LazyLock<[(&str, Regex); 4]> = LazyLock::new(|| {
    [
        ("://", r#"://[^\s/:@"']*:([^\s"]+)@"#),
        ("PRIVATE KEY", r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|$))"),
        ("uthorization", r#"[Aa]uthorization\W+(?:Bearer|Basic|[Tt]oken) ([^\s"']+)"#),
        ("$", r"(\$(?:2[aby]|apr1|[156y])\$[\w./$=]{12,})"),
    ]
    .map(|(sign, pattern)| (sign, Regex::new(pattern).expect("a valid pattern")))
});

/// The text with a mark for each such secret.
pub(crate) fn concealed(text: &str, policy: &Policy) -> String {
    // The marks of branches would hide where a line starts, so they are put back afterwards.
    let (mut plain, mut lifted, mut done) = (String::new(), Vec::new(), 0);
    for (range, mark) in marks(text).filter(|(_, mark)| !mark.gap.is_value()) {
        plain += &text[done..range.start];
        lifted.push((plain.len(), mark));
        done = range.end;
    }
    plain += &text[done..];
    let mut finder = Finder { text: &plain, policy, is_secret: vec![false; plain.len()] };
    finder.forms();
    finder.secret_objects();
    finder.settings();
    let (mut result, mut start) = (String::new(), 0);
    for (end, mark) in lifted.into_iter().map(|(at, mark)| (at, Some(mark))).chain([(plain.len(), None)]) {
        for run in finder.is_secret[start..end].chunk_by(|a, b| a == b) {
            let part = &plain[start..start + run.len()];
            result += &if run[0] { hidden(part) } else { part.to_owned() };
            start += run.len();
        }
        result.extend(mark.map(|mark| mark.to_string()));
    }
    result
}

/// That a name is undefined must still be told.
fn hidden(text: &str) -> String {
    let kept = |mark: Placeholder<'_>| if mark.gap == Gap::Undefined { mark.to_string() } else { String::new() };
    let undefined = rewritten(text, |_| String::new(), kept);
    if undefined.is_empty() { Placeholder::SECRET.to_string() } else { undefined }
}

struct Finder<'t> {
    text: &'t str,
    policy: &'t Policy,
    /// For each byte.
    is_secret: Vec<bool>,
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t', '-']).len()
}

/// The key of a line of YAML or JSON, and where its value starts.
fn entry(line: &str) -> Option<(&str, usize)> {
    let colon = line.find(": ").or_else(|| line.trim_end().strip_suffix(':').map(str::len))?;
    Some((line.get(indent(line)..colon)?.trim_matches(['"', '\'', ' ']), colon + 1))
}

/// As `$TOKEN`, `${token}`, `$(TOKEN)` and `$(cat file)` are.
fn is_reference(value: &str) -> bool {
    let Some(rest) = value.strip_prefix('$') else { return false };
    if let Some(path) = ["(cat ", "(<"].iter().find_map(|start| rest.strip_prefix(start)) {
        return !path.trim().contains(' ');
    }
    let name = rest.trim_matches(['{', '}', '(', ')']);
    name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && (name.len() + 2 == rest.len() || !name.contains(|c: char| !c.is_ascii_uppercase() && c != '_'))
}

impl<'t> Finder<'t> {
    fn lines_from(&self, start: usize) -> impl Iterator<Item = (usize, &'t str)> + use<'t> {
        self.text[start..].split_inclusive('\n').scan(start, |at, line| {
            Some((std::mem::replace(at, *at + line.len()), line.trim_end_matches(['\n', '\r'])))
        })
    }

    /// The lines after the one at `start` that belong to a key in this column.
    fn below(&self, start: usize, column: usize) -> Vec<(usize, &'t str)> {
        let lines = self.lines_from(start).skip(1).filter(|(_, line)| !line.trim().is_empty());
        let is_inside = |line: &str| indent(line) > column && !line.starts_with("---") || line.starts_with('#');
        let mut lines = Vec::from_iter(lines.take_while(|(_, line)| is_inside(line)));
        while lines.pop_if(|(_, line)| line.starts_with('#')).is_some() {}
        lines
    }

    /// The quotes and the space around a value stay, and so does a value that says there is none.
    fn hide(&mut self, range: Range<usize>) {
        let whole = &self.text[range.clone()];
        let mut value = whole.trim();
        for quote in ['"', '\''] {
            value = value.strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote)).unwrap_or(value);
        }
        let start = range.start + (value.as_ptr().addr() - whole.as_ptr().addr());
        if !matches!(value, "null" | "~" | "{}" | "[]" | "{" | "[") {
            self.is_secret[start..start + value.len()].fill(true);
        }
    }

    fn hide_setting(&mut self, range: Range<usize>) {
        let value = self.text[range.clone()].trim().trim_matches(['"', '\'']);
        if !Class::SwitchValue.has(value) && !is_reference(value) && value != "Sensitive [value redacted]" {
            self.hide(range);
        }
    }

    fn forms(&mut self) {
        let text = self.text;
        for (_, pattern) in FORMS.iter().filter(|(sign, _)| text.contains(sign)) {
            for found in pattern.captures_iter(text).filter_map(|found| found.get(1)) {
                self.hide_setting(found.range());
            }
        }
    }

    /// The data of Kubernetes' Secrets.
    fn secret_objects(&mut self) {
        let lines = Vec::from_iter(self.lines_from(0));
        for document in lines.split(|(_, line)| line.starts_with("---")) {
            let entries = || document.iter().filter_map(|&(at, line)| Some((at, line, entry(line)?)));
            let is_kind = |line: &str, key, value: usize| {
                key == "kind" && line[value..].split(|c: char| !c.is_alphanumeric()).any(|word| word == "Secret")
            };
            let kinds = entries().filter(|&(_, line, (key, value))| is_kind(line, key, value));
            let columns = Vec::from_iter(kinds.map(|(_, line, _)| indent(line)));
            for (at, line, (key, value)) in entries() {
                if matches!(key, "data" | "stringData") && columns.contains(&indent(line)) {
                    self.entry_value(at + value, indent(line), &|_, _| false);
                }
            }
        }
    }

    /// What follows a key of YAML, up to the next key. `is_plain` spares entries below it, by their key and value.
    fn entry_value(&mut self, start: usize, column: usize, is_plain: &dyn Fn(&str, &str) -> bool) {
        let mut pending = vec![(start, column)];
        while let Some((start, column)) = pending.pop() {
            let own = self.lines_from(start).next().map_or("", |(_, line)| line);
            let below = self.below(start, column);
            let end = below.last().map_or(start + own.len(), |(at, line)| at + line.len());
            let head = own.split(" #").next().unwrap_or_default().trim();
            let Some(&(first, first_line)) = below.first().filter(|_| head.len() <= 3) else {
                self.hide(start..end);
                continue;
            };
            if head.starts_with(['|', '>']) {
                self.hide(first..end);
            } else if !matches!(head, "" | "{" | "[") {
                self.hide(start..end);
            } else {
                let depth = below.iter().map(|(_, line)| indent(line)).filter(|depth| *depth > column).min();
                let depth = depth.unwrap_or(indent(first_line));
                for &(at, line) in below.iter().filter(|(_, line)| indent(line) <= depth) {
                    match entry(line) {
                        Some((key, value)) if is_plain(key, line[value..].trim()) => {}
                        Some((_, value)) => pending.push((at + value, depth)),
                        None if line.trim_start().starts_with('#') => {}
                        None => pending.push((at + indent(line), depth)),
                    }
                }
            }
        }
    }

    fn is_secret_key(&self, word: &str) -> bool {
        let said = self.policy.judge(word);
        said.meaning.is_secret()
            || said.meaning == Meaning::Secrets
            || said.doubt == Some(Heuristic::SwitchName) && Class::Password.ends(word)
    }

    /// The values after a secret's name, in any format.
    fn settings(&mut self) {
        // After `name: DB_PASSWORD`, so many lines may still hold its `value`.
        let mut named_lines = 0_u8;
        for (at, line) in self.lines_from(0) {
            named_lines = named_lines.saturating_sub(1);
            let (mut start, mut in_mark) = (0, false);
            for (end, c) in line.char_indices().chain([(line.len(), ' ')]) {
                if c.is_ascii_alphanumeric() || "_.-".contains(c) {
                    continue;
                }
                let word = &line[start..end];
                let is_key = || {
                    self.is_secret_key(word)
                        || named_lines > 0 && word == "value"
                        || names::is_key_file(word) && line[end..].starts_with(": |")
                };
                if word.len() > 1 && !in_mark && !self.is_secret[at + start] && is_key() {
                    named_lines = if self.setting(at, line, start..end) { 0 } else { 2 };
                }
                in_mark = c == OPEN || in_mark && c != CLOSE;
                start = end + c.len_utf8();
            }
        }
    }

    /// False if no value follows the name.
    fn setting(&mut self, at: usize, line: &str, name: Range<usize>) -> bool {
        let (before, word, after) = (&line[..name.start], &line[name.clone()], &line[name.end..]);
        let closed = after.trim_start_matches(['"', '\'', '\\', ']']);
        let lead = before.trim_start_matches([' ', '\t', '-', '"', '\'', '$']);
        // An annotation's key has a prefix.
        let is_first = lead.is_empty() || lead.ends_with('/') && !lead.contains([' ', '=', ':']);
        let is_comment = before.trim_start().starts_with(['#', ';', '/', '*']);
        let signs = closed.trim_start_matches([' ', '\t']);
        if is_first && (signs == ":" || signs.starts_with(": ")) && !signs.ends_with(',') {
            let start = at + line.len() - signs.len() + 1;
            let value = signs[1..].trim().trim_matches(['"', '\'']);
            if !Class::SwitchValue.has(value) && !is_reference(value) {
                let is_plain = |key: &str, value: &str| {
                    names::is_plain_field(key)
                        || matches!(key, "key" | "description" | "format")
                        || Class::SwitchValue.has(value)
                };
                self.entry_value(start, indent(line), &is_plain);
            }
            return true;
        }
        let is_quoted = closed.len() < after.len();
        let is_element = before.ends_with('<') && after.starts_with('>');
        let is_word = !is_quoted && signs.len() < closed.len() && !before.ends_with(['$', '{', '/']);
        // A line of prose may start with such a word too.
        let is_alone = is_first && (Class::Password.ends(word) || !signs.trim_end().contains(' '));
        let is_directive = is_alone || word.starts_with("--") || word == "password" && !is_comment;
        let value = match ["=>", ":=", "=", ":", ",", ">"].iter().find_map(|it| Some((*it, signs.strip_prefix(it)?))) {
            Some(("=", rest)) if rest.starts_with(['=', '~']) => return false,
            Some((":", rest))
                if before.ends_with('{') && (!rest.starts_with(['-', '=', ' ']) || rest.starts_with("-}")) =>
            {
                return false;
            }
            Some((":", "'" | "\"")) => return false,
            Some((",", rest)) if is_quoted && before.trim_end_matches(['"', '\'']).ends_with('(') => rest,
            Some((">", rest)) if is_element => rest,
            Some(("," | ">", _)) => return false,
            Some((_, rest)) => rest,
            None if is_word && (is_directive || signs.starts_with(['"', '\''])) => signs,
            None => return false,
        };
        let is_spaced = value.starts_with(' ');
        let value = value.trim_start_matches([' ', '\t']);
        let start = at + line.len() - value.len();
        let length = match value.chars().next() {
            None => return false,
            Some('"' | '\'') => quoted_length(&self.text[start..]).unwrap_or(value.len()),
            _ if is_element => value.find("</").unwrap_or(value.len()),
            _ if is_first && !word.starts_with("--") || is_spaced => value.len(),
            _ => value.find([' ', '\t']).unwrap_or(value.trim_end_matches(['"', '\'']).len()),
        };
        self.hide_setting(start..start + length);
        true
    }
}

/// Of the string that the text starts with. A quote that more of the word follows does not end it.
fn quoted_length(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 1);
    while at < bytes.len() {
        let is_end = bytes[at] == bytes[0] && bytes.get(at + 1).is_none_or(|next| b" \t\r\n,;)]}/>".contains(next));
        if is_end {
            return Some(at + 1);
        }
        at += 1 + usize::from(bytes[at] == b'\\' && bytes[0] == b'"');
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_hidden_by_its_place() {
        let policy = Policy::new(&Default::default());
        for text in [
            "password: @\nuser: app",
            "db:\n  token: \"@\"\n  port: 1",
            "password: |\n  @\nother: 1",
            "passwords:\n- @\n- @\nother: 1",
            "- name: DB_PASSWORD\n  value: '@'\n- name: A\n  value: b",
            r#"{"name":"API_TOKEN","value":"@","apiKey": "@", "a": 1}"#,
            "kind: Secret\ndata:\n  a: @\n  b: |\n    @\ntype: Opaque\n---\nkind: ConfigMap\ndata:\n  a: b",
            "export DB_PASS=@\nrun --password @ --user app",
            "requirepass @\n# Sets the password of the user\n# password = @",
            "<password>@</password><user>app</user>",
            "define('DB_PASSWORD', '@');",
            "secretName: a\nautomountToken: true\npassword: \"\"\ntoken: ${TOKEN}\nproxy_pass http://a;",
        ] {
            let shown = rewritten(&concealed(&text.replace('@', "hunter2"), &policy), str::to_owned, |_| "@".into());
            assert_eq!(shown, text);
        }
    }
}

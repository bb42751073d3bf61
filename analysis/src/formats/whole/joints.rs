//! Whether two texts that white space control has put on one line were meant to stay apart.

use super::Document;
use crate::formats::Format;
use crate::formats::lex::{is_mark, is_name_char, lines, run_len};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Joint {
    Statements,
    /// The second is a statement, and the first a comment.
    Comment,
    /// In YAML, a key's colon and its value.
    KeyAndValue,
    /// No joint: blank lines that tags leave before `#!`.
    Shebang,
}

/// What the statements of a format look like, where a line break ends them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lines {
    /// `key = value`.
    Assignments,
    /// A keyword and its arguments.
    Directives,
    /// Either of those.
    Commands,
    /// As directives, but only a comment ends with its line.
    Terminated,
    Entries,
}

impl Lines {
    pub fn of(format: &Format) -> Option<Self> {
        Some(match format.id {
            "yaml" | "kubernetes" | "compose" => Self::Entries,
            "apache" | "haproxy" | "logrotate" | "redis" | "ssh-config" | "sshd-config" | "directives" => {
                Self::Directives
            }
            "shell" | "sudoers" | "crontab" => Self::Commands,
            "nginx" => Self::Terminated,
            "ini" | "configparser" | "oslo-config" | "go-ini" | "git-config" | "mysql-options" | "php-ini"
            | "systemd" | "toml" | "hcl" | "nomad-job" | "python" | "properties" | "postgresql-conf" | "key-value"
            | "env" | "docker-env" | "environment-file" | "etc-default" | "compose-env" | "nomad-env" => {
                Self::Assignments
            }
            _ => return None,
        })
    }
}

/// `at` is where the second text starts. `is_aligned` if the template indents it as it does the start of the line, and
/// `was_apart` if it is on another line there.
pub(crate) fn joint(
    style: Lines,
    document: Document<'_>,
    at: usize,
    was_apart: bool,
    is_aligned: bool,
) -> Option<Joint> {
    let (text, line) = (document.text, document.line(at));
    let (before, after) = (text[line.start..at].trim_ascii_start(), &text[at..line.end]);
    let (first, second) = (before.trim_ascii_end(), after.trim_ascii_start());
    let is_glued = first.len() == before.len() && second.len() == after.len();
    if style == Lines::Entries && is_glued && entry_value(first) == Some("") {
        let is_value = second.starts_with(|c| !document.is_loose(c) && !":/,".contains(c));
        return is_value.then_some(if was_apart && entry_value(second).is_some() {
            Joint::Statements
        } else {
            Joint::KeyAndValue
        });
    }
    let is_keyword = || {
        let word = second.split_ascii_whitespace().next().unwrap_or_default();
        let starts_line = |own: std::ops::Range<usize>| text[own].split_ascii_whitespace().next() == Some(word);
        word.starts_with(char::is_alphabetic) && second.len() > word.len() && lines(text, 0).any(starts_line)
    };
    let is_assignment = || key_length(second, '=').is_some() || second.starts_with('[') && second.ends_with(']');
    // Where nothing comes before it, the marker is not needed.
    let ends_document = || {
        let before = document.lines_before(at).next();
        second.trim_ascii_end() == "---" && (!first.starts_with('#') || before.is_some_and(|it| &text[it] != "---"))
    };
    let starts_statement = was_apart
        && match style {
            Lines::Entries => entry_value(second).is_some() || second.starts_with("- ") || ends_document(),
            Lines::Assignments => is_aligned && is_assignment(),
            Lines::Directives | Lines::Terminated => is_aligned && is_keyword(),
            Lines::Commands => is_aligned && (is_keyword() || is_glued && is_assignment()),
        };
    if !starts_statement || document.is_open(line.start..at) {
        return None;
    }
    // A comment sign alone is there to turn the statement off.
    if first.starts_with('#') {
        return (first.contains(char::is_alphanumeric) && !first.ends_with(['#', ':'])).then_some(Joint::Comment);
    }
    let is_in_quotes = ['"', '\''].iter().any(|quote| first.matches(*quote).count() % 2 == 1);
    let is_in_brackets = first.matches(['(', '[', '{']).count() > first.matches([')', ']', '}']).count();
    let ends_value = first.ends_with(|c: char| c.is_alphanumeric() || is_mark(c) || "\"'])}>".contains(c));
    let is_complete = match style {
        Lines::Entries => {
            first.starts_with("- ") && first.len() > 2 && ends_value
                || entry_value(first).is_some_and(|it| !it.is_empty())
        }
        Lines::Assignments => {
            // Several `a=b` with blanks between them may be one value.
            let is_spaced = key_length(second, '=').is_some_and(|length| second[length..].starts_with(' '));
            let is_statement = key_length(first, '=').is_some() || first.starts_with('[');
            let is_value = second.starts_with('[') && first.ends_with('=');
            is_statement
                && !is_value
                && (ends_value || first.ends_with('=') && is_spaced)
                && (is_glued || is_spaced || first.len() == before.len())
        }
        Lines::Directives => ends_value && first.contains([' ', '\t']),
        Lines::Commands => ends_value && is_glued,
        Lines::Terminated => false,
    };
    (is_complete
        && !is_in_quotes
        && !is_in_brackets
        && !first.ends_with(|c| document.is_loose(c) && style == Lines::Entries))
    .then_some(Joint::Statements)
}

/// The length of the literal key that starts a line, if the separator follows it.
fn key_length(line: &str, separator: char) -> Option<usize> {
    let length = run_len(line, |c| is_name_char(c) || "./-".contains(c));
    let starts_well = line.starts_with(|c: char| c.is_alphabetic() || c == '_');
    (starts_well && line[length..].trim_ascii_start().starts_with(separator)).then_some(length)
}

/// What follows the key, if the line is an entry of a YAML map.
fn entry_value(line: &str) -> Option<&str> {
    let line = line.trim_start_matches("- ");
    let value = line[key_length(line, ':')?..].strip_prefix(':')?;
    (value.is_empty() || value.starts_with(' ')).then_some(value.trim_ascii())
}

//! What a YAML 1.1 parser makes of a token. The schema says which plain scalars are no strings.

use renderlint_parser::yaml::{self, Node, Schema, Typed};
use serde_json::Value;

use super::outline::key_len;
use crate::formats::Reading;
use crate::formats::lex::quoting::{Other, Quoting};
use crate::formats::lex::{BLANKS, REFUSES, Read, indentation};

pub(crate) const READS_DATE: &str = "reads a date, not a string";

pub const SINGLE_QUOTES: Quoting = Quoting::new("'").multiline().doubled();
pub const DOUBLE_QUOTES: Quoting =
    Quoting::new("\"").multiline().backslash("\\\"/ \t", "0abtnvfreN_LPxuU\n", Other::Refused);

const LEAVES_BLOCK: &str = "finds a line that has left its block";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    Key,
    Value,
    /// After a dash, where a map or a list may start.
    Item,
    Flow,
}

pub fn scalar(token: &str, indent: usize, position: Position, schema: Schema) -> Reading {
    with_plain_breaks(token).and_then(|token| node(token.trim_start_matches(BLANKS), indent, position, schema)).into()
}

/// Makes every line break a line feed, and refuses what no YAML file may hold.
fn with_plain_breaks(token: &str) -> Read<String> {
    if token.contains(|c: char| c.is_control() && !matches!(c, '\t' | '\n' | '\r' | '\u{85}')) {
        return Err("refuses the control character");
    }
    Ok(token.replace("\r\n", "\n").replace(['\r', '\u{85}'], "\n"))
}

fn node(token: &str, indent: usize, position: Position, schema: Schema) -> Read<Value> {
    if token.starts_with(['"', '\'']) {
        return quoted(token).map(Value::String);
    }
    let first_line = token.lines().next().unwrap_or_default();
    let starts_collection = is_entry(first_line) && position == Position::Item;
    let is_flow = token.starts_with(['[', '{']);
    if !is_flow && later_lines(token).any(|line| indentation(line) < indent) {
        return Err(LEAVES_BLOCK);
    }
    if is_flow || starts_collection || token.starts_with(['|', '>', '\n']) {
        return parsed(token, indent, position, schema);
    }
    if let Some(anchored) = token.strip_prefix('&').filter(|name| name.starts_with(char::is_alphanumeric)) {
        return plain(anchored.split_once(' ').map_or("", |(_, rest)| rest), position, schema);
    }
    plain(token, position, schema)
}

fn is_entry(line: &str) -> bool {
    line == "-" || line.starts_with("- ") || key_len(line).is_some()
}

/// Those after the first that hold more than a comment.
fn later_lines(token: &str) -> impl Iterator<Item = &str> {
    token.lines().skip(1).filter(|line| !matches!(line.trim_ascii_start().chars().next(), None | Some('#')))
}

fn quoted(token: &str) -> Read<String> {
    let quoting = if token.starts_with('"') { DOUBLE_QUOTES } else { SINGLE_QUOTES };
    let length = quoting.take(token).map_or(0, |string| string.len);
    let after = &token[length..];
    let has_comment = after.trim_start_matches(BLANKS).starts_with('#') && !after.trim_ascii_end().contains('\n');
    quoting.whole(&folded(if has_comment { &token[..length] } else { token }, true)).unwrap_or(Err(REFUSES))
}

/// Joins lines as a flow scalar does: one break is a space, and each further one is kept.
fn folded(text: &str, is_quoted: bool) -> String {
    let mut out = String::with_capacity(text.len());
    let mut breaks = 0;
    for (index, line) in text.split('\n').enumerate() {
        let line = if index == 0 { line } else { line.trim_start_matches(BLANKS) };
        if index > 0 && line.is_empty() {
            breaks += 1;
            continue;
        } else if index > 0 && is_quoted && text.starts_with('"') && out.ends_with('\\') && !out.ends_with("\\\\") {
            out.pop();
        } else if index > 0 {
            out.truncate(out.trim_end_matches(BLANKS).len());
            out.push_str(&if breaks == 0 { " ".to_owned() } else { "\n".repeat(breaks) });
        }
        out.push_str(line);
        breaks = 0;
    }
    out
}

fn plain(token: &str, position: Position, schema: Schema) -> Read<Value> {
    let is_comment = |&at: &usize| at == 0 || token[..at].ends_with([' ', '\t', '\n']);
    let (text, comment) =
        token.split_at(token.match_indices('#').map(|(at, _)| at).find(is_comment).unwrap_or(token.len()));
    let text = text.trim_ascii();
    let is_indicator =
        |sign: char| text.strip_prefix(sign).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '));
    if text.starts_with('*') {
        Err("takes it for an alias, and refuses the file")
    } else if text.starts_with('!') {
        Err("takes it for a tag")
    } else if text.starts_with(['&', '%', '@', '`', ',', ']', '}'])
        || ['-', '?', ':'].into_iter().any(is_indicator)
        || text.contains(['\u{2028}', '\u{2029}'])
        || later_lines(comment).next().is_some()
        || (position == Position::Key && (text.contains('\n') || !comment.is_empty()))
    {
        Err(REFUSES)
    } else if position == Position::Flow && (text.contains([',', '[', ']', '{', '}']) || !comment.is_empty()) {
        Err("ends the item there")
    } else if text.ends_with(':') && !(position == Position::Key && token.ends_with(':'))
        || [": ", ":\t", ":\n"].iter().any(|colon| text.contains(colon))
    {
        Err(if position == Position::Flow {
            "reads a map"
        } else {
            "takes the colon for a second key, and refuses the file"
        })
    } else {
        let text = folded(text, false);
        match yaml::resolve(&text, schema) {
            Typed::Date => Err(READS_DATE),
            typed => Ok(data(typed, &text)),
        }
    }
}

fn data(typed: Typed, text: &str) -> Value {
    match typed {
        Typed::Null => Value::Null,
        Typed::Bool(value) => value.into(),
        Typed::Int { value, .. } => value.into(),
        Typed::Float(value) => value.into(),
        Typed::Date | Typed::Text => text.into(),
    }
}

/// Gives the token to the real parser, after a key or a dash at its parent's column.
fn parsed(token: &str, indent: usize, position: Position, schema: Schema) -> Read<Value> {
    let lead = match position {
        _ if indent == 0 => "",
        Position::Item => "- ",
        _ => "k: ",
    };
    let documents =
        yaml::parse(&format!("{}{lead}{token}\n", " ".repeat(indent.saturating_sub(1)))).map_err(|_| REFUSES)?;
    let [root] = documents.as_slice() else { return Err(REFUSES) };
    match (root.items(), root.entries()) {
        _ if indent == 0 => Ok(tree(root, schema)),
        ([value], _) | (_, [(_, value)]) => Ok(tree(value, schema)),
        _ => Err(LEAVES_BLOCK),
    }
}

fn tree(node: &Node, schema: Schema) -> Value {
    match &node.kind {
        yaml::Kind::Scalar(scalar) => data(node.typed(schema).unwrap_or(Typed::Text), &scalar.text),
        yaml::Kind::List(items) => items.iter().map(|item| tree(item, schema)).collect(),
        yaml::Kind::Map(entries) => {
            entries.iter().map(|(key, value)| (key.text().unwrap_or_default(), tree(value, schema))).collect()
        }
    }
}

pub fn block_line(token: &str, indent: usize) -> Reading {
    let read = with_plain_breaks(&token.replace(['\u{2028}', '\u{2029}'], "\n")).and_then(|token| {
        let lines = token.split('\n').enumerate().map(|(index, line)| match indentation(line) {
            _ if index == 0 => Ok(line),
            column if column >= indent => Ok(&line[indent..]),
            column if column == line.len() => Ok(""),
            _ => Err(LEAVES_BLOCK),
        });
        Ok(lines.collect::<Read<Vec<_>>>()?.join("\n"))
    });
    read.into()
}

/// The token keeps its indentation, so that its first line can be compared with the others.
pub fn entries(token: &str, indent: usize) -> Reading {
    let first = token.lines().next().unwrap_or_default();
    let source = first.trim_ascii_start();
    if source.starts_with(['[', '{', '"', '\'']) && !is_entry(source) {
        return Reading::Text(token.to_owned());
    }
    // A list may stand at the column of its key.
    let least =
        |line: &str| indent - usize::from(indent > 0 && source.is_empty() && line.trim_ascii().starts_with('-'));
    if later_lines(token).any(|line| indentation(line) < least(line)) {
        Reading::Fault(LEAVES_BLOCK)
    } else if is_entry(source) && later_lines(token).any(|line| indentation(line) < indentation(first)) {
        Reading::Fault("finds the first line indented more than the lines below it")
    } else {
        Reading::Text(token.to_owned())
    }
}

//! The lines of a host's file that a `#` comment can stand above: none inside a string or a heredoc.

use std::ops::Range;

use renderlint_parser::yaml::{self, Node};

use super::line_at;
use crate::File;
use crate::mask::opening;
use crate::paths::has_extension;

/// Their starts, ascending. Empty for a file of another kind.
pub(super) fn lines(file: &File) -> Vec<usize> {
    let text = file.text();
    let mut starts = Vec::new();
    if has_extension(file.path(), &["yml", "yaml"]) {
        yaml::parse(text).iter().flatten().for_each(|document| yaml_keys(text, document, &mut starts));
        starts.sort_unstable();
        starts.dedup();
    } else if has_extension(file.path(), &["rb", "pp", "tf", "tofu", "tfvars", "hcl", "nomad"]) {
        code_lines(text, &mut starts);
    }
    starts
}

/// The end of a line, and of all that is indented below it or continues it.
pub(super) fn block_end(text: &str, starts: &[usize], line: Range<usize>) -> usize {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let own = &text[line.clone()];
    let mut end = line.end;
    while end < text.len() {
        let next = &text[line_at(text, end)];
        // YAML lets a list stand level with its key.
        let is_item =
            own.trim_end().ends_with(':') && !own.trim_start().starts_with("- ") && next.trim_start().starts_with("- ");
        let is_below = next.trim().is_empty() || indent(next) + usize::from(is_item) > indent(own);
        let is_comment = next.trim_start().starts_with('#');
        let continues =
            !starts.is_empty() && starts.binary_search(&end).is_err() && !next.trim_start().starts_with('-');
        if !is_below && !is_comment && !continues {
            break;
        }
        end += next.len();
    }
    end
}

fn yaml_keys(text: &str, node: &Node, starts: &mut Vec<usize>) {
    let mut note = |node: &Node| {
        let before = text[..node.span.start as usize].trim_end_matches([' ', '-']);
        if before.is_empty() || before.ends_with(['\n', '\r']) {
            starts.push(before.len());
        }
    };
    node.entries().iter().for_each(|(key, _)| note(key));
    node.items().iter().filter(|item| !item.entries().is_empty()).for_each(note);
    // An alias lies before its use, and has been seen there.
    node.children().filter(|it| it.span.start >= node.span.start).for_each(|inner| yaml_keys(text, inner, starts));
}

/// Ruby, Puppet and HCL, which agree enough on strings, heredocs and comments.
fn code_lines(text: &str, starts: &mut Vec<usize>) {
    let (mut closer, mut heredocs) = (None::<&str>, Vec::<&str>::new());
    let (mut at, mut is_continued) = (0, false);
    while at < text.len() {
        let range = line_at(text, at);
        let line = &text[range.clone()];
        at = range.end;
        if let Some(word) = heredocs.first() {
            if line.trim().trim_start_matches(['|', '-', ' ']) == *word {
                heredocs.remove(0);
            }
            continue;
        }
        if closer.is_none() && !is_continued {
            starts.push(range.start);
        }
        is_continued = line.trim_end().ends_with('\\');
        let mut rest = line;
        while let Some(first) = rest.chars().next() {
            let mut length = first.len_utf8();
            match closer {
                _ if first == '\\' => length += rest[1..].chars().next().map_or(0, char::len_utf8),
                Some(end) if rest.starts_with(end) => (closer, length) = (None, end.len()),
                Some(_) => {}
                None if first == '#' || rest.starts_with("// ") => break,
                None => match opening(rest.as_bytes()) {
                    Some((opener, end)) => (closer, length) = (Some(end), opener),
                    None => heredocs.extend(heredoc_word(rest)),
                },
            }
            rest = &rest[length..];
        }
    }
}

fn heredoc_word(code: &str) -> Option<&str> {
    let rest = code.strip_prefix("<<").or_else(|| code.strip_prefix("@("))?;
    let rest = rest.trim_start_matches(['-', '~']).trim_start_matches(['"', '\'']);
    rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().filter(|word| !word.is_empty())
}

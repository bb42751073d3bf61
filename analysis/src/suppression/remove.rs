//! Takes out a name of a suppression comment, or the comment with its last name.

use std::ops::Range;

use renderlint_parser::tags::{TagKind, Tags};

use super::{Comment, line_at};
use crate::{Edit, File, Fix, Span};

/// It is unsafe, since a run with other flags may need the comment.
pub(super) fn fix(file: &File, tags: Option<&Tags>, comment: &Comment, name: Span) -> Option<Fix> {
    let names = &comment.names;
    let (title, range, changes_output) = match names.iter().position(|own| *own == name).filter(|_| names.len() > 1) {
        Some(0) => ("Remove it from the comment", name.range().start..names[1].range().start, false),
        Some(at) => ("Remove it from the comment", names[at - 1].range().end..name.range().end, false),
        None => {
            let (range, changes_output) = extent(file.text(), tags, comment.span.range())?;
            ("Remove the comment", range, changes_output)
        }
    };
    Fix::unsafe_(
        title,
        changes_output,
        vec![Edit { at: file.at(Span::new(range.start, range.end)), text: String::new() }],
    )
}

/// The comment with its delimiters, and whether the output may differ without it.
fn extent(text: &str, tags: Option<&Tags>, words: Range<usize>) -> Option<(Range<usize>, bool)> {
    let (line, tag) = (line_at(text, words.start), tags.and_then(|tags| tags.at(words.start)));
    let before = text[line.start..words.start].trim_end();
    let own = match tag {
        // It may say other things too.
        Some(tag) if tag.kind == TagKind::Comment => {
            let is_alone = !text[tag.inside as usize..words.start].contains(char::is_alphanumeric);
            Some(tag.span.range()).filter(|_| is_alone)?
        }
        _ if let Some(lead) = before.strip_suffix("/*") => {
            line.start + lead.len()..words.end + text[words.end..].find("*/")? + "*/".len()
        }
        _ => {
            let lead = before.strip_suffix('#').or(before.strip_suffix("//"))?.trim_end();
            let end = words.end + text[words.end..line.end].trim_end_matches(['\r', '\n']).len();
            Some(line.start + lead.len()..end).filter(|_| tag.is_none_or(|tag| tag.span.range().end > end))?
        }
    };
    let end = line_at(text, own.end).end;
    let is_alone = own.start >= line.start
        && text[line.start..own.start].trim().is_empty()
        && text[own.end..end].trim().is_empty();
    let is_before_tag = tags.is_some_and(|tags| tags.at(own.end).is_some());
    Some((if is_alone { line.start..end } else { own }, tags.is_some() && !is_before_tag))
}

//! Writes a suppression comment where it changes no rendered byte.
//!
//! A comment with a line of its own would add or take white space, depending on the engine's options. So in a template
//! it goes directly before a tag, and takes over that tag's white space control, or else inside the tag.

use super::tags::{self, Delimiters, Kind, Tag};
use super::{MARK, line_at, statements};
use crate::{Dialect, Edit, Family, File, FileId, Finding, Location, Snapshot, Span};

pub struct Suppression {
    pub title: String,
    pub edit: Edit,
}

/// The ways to silence a finding. `dialect_of` tells the files that are templates.
pub fn suppressions(
    snapshot: &Snapshot,
    finding: &Finding,
    dialect_of: impl Fn(FileId) -> Option<Dialect>,
) -> Vec<Suppression> {
    if finding.rule.family == Family::Syntax {
        return Vec::new();
    }
    let rule = finding.rule.name;
    let offer = |at: Location, is_whole_file: bool, place: &str| {
        let words = format!("{MARK} ignore{}[{rule}]", if is_whole_file { "-file" } else { "" });
        let (file, offset) = (snapshot.file(at.file), at.span.start as usize);
        let (offset, text) = match dialect_of(at.file) {
            Some(dialect) => in_template(file, dialect, offset, is_whole_file, &words)?,
            None => in_host_file(file, offset, &words)?,
        };
        let edit = Edit { at: file.at(Span::new(offset, offset)), text };
        Some(Suppression { title: format!("Ignore {rule} {place}"), edit })
    };
    // Delimiters that the host sets cannot be seen from the template.
    let has_own_delimiters = dialect_of(finding.at.file).is_some()
        && finding.related.iter().filter(|related| related.at.file != finding.at.file).any(|related| {
            ["_start_string", "left_delimiter"]
                .iter()
                .any(|option| snapshot.file(related.at.file).text().contains(option))
        });
    let own = [(false, "for this line"), (true, "in this file")].into_iter().filter(|_| !has_own_delimiters);
    let mut offers: Vec<_> = own.filter_map(|(is_whole_file, place)| offer(finding.at, is_whole_file, place)).collect();
    if offers.is_empty() {
        let mut sites = finding.related.iter().filter(|related| related.message.starts_with("written to"));
        offers.extend(sites.find_map(|site| offer(site.at, false, "where the file is written")));
    }
    offers
}

fn line_break(text: &str) -> &'static str {
    if text[line_at(text, 0)].ends_with("\r\n") { "\r\n" } else { "\n" }
}

fn in_host_file(file: &File, offset: usize, words: &str) -> Option<(usize, String)> {
    let (text, starts) = (file.text(), statements::lines(file));
    let start = starts[starts.partition_point(|&start| start <= offset).checked_sub(1)?];
    let line = &text[start..];
    let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
    Some((start, format!("{indent}# {words}{}", line_break(text))))
}

fn in_template(
    file: &File,
    dialect: Dialect,
    offset: usize,
    is_whole_file: bool,
    words: &str,
) -> Option<(usize, String)> {
    let (delimiters, tags) = tags::scan(file, dialect);
    let is_code = |tag: &&Tag| tag.kind != Kind::Inert;
    let own = tags::at(&tags, offset).filter(is_code);
    let tag = if is_whole_file { own.or_else(|| tags.iter().find(is_code)) } else { own }?;
    Some(at_tag(file.text(), dialect, &delimiters, tag, words))
}

fn at_tag(text: &str, dialect: Dialect, delimiters: &Delimiters, tag: &Tag, words: &str) -> (usize, String) {
    let (start, inside, (open, close)) = (tag.range.start, &text[tag.inside..], &delimiters.comment);
    let past = |marker: char| tag.inside + usize::from(inside.starts_with(marker));
    match dialect {
        Dialect::Jinja => {
            let before = &text[line_at(text, start).start..start];
            let sign = match () {
                _ if inside.starts_with(['-', '+']) => &inside[..1],
                // `lstrip_blocks` takes the indentation of a comment, but not of a value.
                _ if tag.kind == Kind::Value && !before.is_empty() && before.trim().is_empty() => "+",
                _ => "",
            };
            (start, format!("{open}{sign} {words} {close}"))
        }
        Dialect::Go => {
            let trims = inside.strip_prefix('-').is_some_and(|rest| rest.starts_with(char::is_whitespace));
            (start, format!("{open}{}/* {words} */{close}", if trims { "- " } else { "" }))
        }
        Dialect::Erb if tag.kind == Kind::Value => (start, format!("<%# {words} %>")),
        // Erubis drops a line that holds one statement alone, so no second tag may join it.
        Dialect::Erb => (past('-'), format!(" # {words}{}", line_break(text))),
        Dialect::Epp if tag.kind == Kind::Value => (tag.inside, format!(" /* {words} */")),
        Dialect::Epp => (past('-'), format!(" /* {words} */")),
        Dialect::Terraform => (past('~'), format!("/* {words} */ ")),
    }
}

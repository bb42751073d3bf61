//! Writes a suppression comment where it changes no rendered byte.
//!
//! A comment with a line of its own would add or take white space, depending on the engine's options. So in a template
//! it goes directly before a tag, and takes over that tag's white space control, or else inside the tag.

use renderlint_parser::tags::{Tag, TagKind};

use super::{MARK, line_at, statements};
use crate::{Dialect, Edit, Family, File, Finding, Location, Snapshot, Span, TemplateSummary};

pub struct Suppression {
    pub title: String,
    pub edit: Edit,
}

/// The ways to silence a finding.
pub fn suppressions(snapshot: &Snapshot, finding: &Finding, templates: &[TemplateSummary]) -> Vec<Suppression> {
    if finding.rule.family == Family::Syntax {
        return Vec::new();
    }
    let rule = finding.rule.name;
    let offer = |at: Location, is_whole_file: bool, place: &str| {
        let words = format!("{MARK} ignore{}[{rule}]", if is_whole_file { "-file" } else { "" });
        let (file, offset) = (snapshot.file(at.file), at.span.start as usize);
        let (offset, text) = match templates.iter().find(|template| template.file == at.file) {
            Some(template) => at_tag(file.text(), template, anchor(template, offset, is_whole_file)?, &words),
            None => in_host_file(file, offset, &words)?,
        };
        let edit = Edit { at: file.at(Span::new(offset, offset)), text };
        Some(Suppression { title: format!("Ignore {rule} {place}"), edit })
    };
    let own = [(false, "for this line"), (true, "in this file")].into_iter();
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

/// The tag that a comment can go at.
fn anchor(template: &TemplateSummary, offset: usize, is_whole_file: bool) -> Option<&Tag> {
    let first = template.tags.all.iter().filter(|_| is_whole_file);
    template.tags.at(offset).into_iter().chain(first).find(|tag| tag.is_code() && !template.has_several_readings)
}

fn at_tag(text: &str, template: &TemplateSummary, tag: &Tag, words: &str) -> (usize, String) {
    let (start, inside, (open, close)) =
        (tag.span.start as usize, &text[tag.inside as usize..], &template.tags.comment_delimiters);
    let past = |marker: char| tag.inside as usize + usize::from(inside.starts_with(marker));
    match template.dialect {
        Dialect::Jinja => {
            let before = &text[line_at(text, start).start..start];
            let sign = match () {
                _ if inside.starts_with(['-', '+']) => &inside[..1],
                // `lstrip_blocks` takes the indentation of a comment, but not of a value.
                _ if tag.kind == TagKind::Value && !before.is_empty() && before.trim().is_empty() => "+",
                _ => "",
            };
            (start, format!("{open}{sign} {words} {close}"))
        }
        Dialect::Go => {
            let trims = inside.strip_prefix('-').is_some_and(|rest| rest.starts_with(char::is_whitespace));
            (start, format!("{open}{}/* {words} */{close}", if trims { "- " } else { "" }))
        }
        Dialect::Erb if tag.kind == TagKind::Value => (start, format!("<%# {words} %>")),
        // Erubis drops a line that holds one statement alone, so no second tag may join it.
        Dialect::Erb => (past('-'), format!(" # {words}{}", line_break(text))),
        Dialect::Epp if tag.kind == TagKind::Value => (tag.inside as usize, format!(" /* {words} */")),
        Dialect::Epp => (past('-'), format!(" /* {words} */")),
        Dialect::Terraform => (past('~'), format!("/* {words} */ ")),
    }
}

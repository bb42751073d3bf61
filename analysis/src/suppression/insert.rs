//! Writes a suppression comment where it changes no rendered byte.
//!
//! A comment with a line of its own would add or take white space, depending on the engine's options. So in a template
//! it goes directly before a tag, and takes over that tag's white space control, or else inside the tag.

use renderlint_parser::tags::{Tag, TagKind};

use super::{Comment, MARK, comments, line_at, statements};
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
        let template = templates.iter().find(|template| template.file == at.file);
        let (offset, text) = match template {
            _ if let Some(end) = end_of_list(file, template, offset, is_whole_file) => (end, format!(", {rule}")),
            Some(template) if is_whole_file => at_top(file.text(), template, &words)?,
            Some(template) => at_tag(file.text(), template, anchor(template, template.tags.at(offset))?, &words),
            None => in_host_file(file, (!is_whole_file).then_some(offset), &words)?,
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

/// Where a comment that covers the place, and starts on its line or the one above, can take another name.
fn end_of_list(file: &File, template: Option<&TemplateSummary>, offset: usize, is_whole_file: bool) -> Option<usize> {
    let is_near = |comment: &Comment| {
        let between = file.text().get(comment.covers.start..offset).filter(|_| comment.covers.contains(&offset));
        between.is_some_and(|between| between.matches('\n').count() <= 1)
    };
    let fits = |it: &&Comment| (it.covers.end == usize::MAX) == is_whole_file && (is_whole_file || is_near(it));
    let all = comments(file, template.map(|template| &*template.tags));
    all.iter().filter(fits).find_map(|comment| Some(comment.names.last()?.range().end))
}

/// A line of its own, which takes its line break with it. A first line that a program looks for stays first.
fn at_top(text: &str, template: &TemplateSummary, words: &str) -> Option<(usize, String)> {
    let (open, close) = &template.tags.comment_delimiters;
    let start = if text.starts_with("#!") || text.starts_with("#jinja2") { line_at(text, 0).end } else { 0 };
    // The comment would take the white space after it too.
    let fits = text[start..].starts_with(|c: char| !c.is_whitespace()) && !template.has_several_readings;
    let comment = match template.dialect {
        Dialect::Jinja if fits => format!("{open} {words} -{close}"),
        Dialect::Go if fits => format!("{open}/* {words} */ -{close}"),
        Dialect::Erb if fits => format!("<%# {words} -%>"),
        _ => return Some(at_tag(text, template, anchor(template, &template.tags.all)?, words)),
    };
    Some((start, comment + line_break(text)))
}

/// Above the statement at `offset`, or else above the first.
fn in_host_file(file: &File, offset: Option<usize>, words: &str) -> Option<(usize, String)> {
    let (text, starts) = (file.text(), statements::lines(file));
    let start = match offset {
        Some(offset) => starts[starts.partition_point(|&start| start <= offset).checked_sub(1)?],
        None => starts.into_iter().find(|&start| !text[start..].starts_with('#'))?,
    };
    let line = &text[start..];
    let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
    Some((start, format!("{indent}# {words}{}", line_break(text))))
}

/// The first of the tags that a comment can go at.
fn anchor<'t>(template: &TemplateSummary, tags: impl IntoIterator<Item = &'t Tag>) -> Option<&'t Tag> {
    tags.into_iter().find(|tag| tag.is_code() && !template.has_several_readings)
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

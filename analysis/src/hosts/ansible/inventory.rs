//! The variables in INI and YAML inventories.

use std::ops::Range;

use renderlint_parser::Span;
use renderlint_parser::ast::Name;
use renderlint_parser::yaml::{self, Kind, Node, Scalar, Style};

use super::arguments::{pair, words};
use super::datum::Datum;
use crate::FileId;
use crate::paths::has_extension;
use crate::unit::Unit;

pub(super) struct Assignment {
    /// `None` for a host's.
    pub group: Option<Name>,
    pub name: Name,
    pub value: Datum,
}

pub(super) struct Line<'t> {
    pub section: &'t str,
    pub text: &'t str,
    pub start: usize,
}

/// The lines of an INI file that are no headers or comments, trimmed.
pub(super) fn ini_lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let (mut section, mut next) = ("", 0);
    text.split_inclusive(['\n', '\r']).filter_map(move |line| {
        let start = next + line.len() - line.trim_start().len();
        next += line.len();
        let text = line.trim();
        if let Some((name, _)) = text.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            section = name;
            return None;
        }
        (!text.is_empty() && !text.starts_with(['#', ';'])).then_some(Line { section, text, start })
    })
}

/// Whether the text alone shows an inventory that sets variables. Ansible takes one of any name after `-i`.
pub(super) fn is_shown_by_text(unit: &Unit<'_>, file: FileId) -> bool {
    let text = unit.file(file).text();
    let is_group = |group: &Datum| {
        group.entries().all(|(key, part)| {
            matches!(key, "hosts" | "vars" | "children") && (part.is_map() || part.text().is_some_and(str::is_empty))
        })
    };
    if (text.contains("hosts:") || text.contains("children:") || text.contains("\"hosts\""))
        && let Some(groups) = yaml_groups(unit, file)
    {
        return groups
            .entries()
            .all(|(_, group)| group.text().map_or(group.is_map() && is_group(&group), str::is_empty));
    }
    // Other INI files have `key = value` where an inventory has `host key=value`.
    let is_valid = |line: Line<'_>| {
        let mut words = words(line.text).into_iter().take_while(|word| !line.text[word.start..].starts_with('#'));
        let is_host = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "._-:[]".contains(c));
        if line.section.ends_with(":vars") {
            return line.text.contains('=');
        }
        words.next().is_some_and(|word| is_host(&line.text[word])) && words.all(|word| pair(line.text, word).is_some())
    };
    text.contains('=') && ini_lines(text).all(is_valid)
}

/// An INI line with `: ` in it reads as a YAML map too, but not as one of maps.
fn yaml_groups(unit: &Unit<'_>, file: FileId) -> Option<Datum> {
    Datum::try_read(unit, file).filter(|groups| groups.entries().any(|(_, group)| group.is_map()))
}

/// Nothing for a file that is no inventory.
pub(super) fn read(unit: &Unit<'_>, file: FileId) -> Vec<Assignment> {
    let mut assignments = Vec::new();
    let (path, text) = (unit.file(file).path(), unit.file(file).text());
    match yaml_groups(unit, file) {
        Some(groups) => groups.entries().for_each(|(name, group)| read_group(name, &group, &mut assignments)),
        None if has_extension(path, &["yml", "yaml", "json"]) || text.starts_with("#!") => {}
        None => ini_lines(text).for_each(|line| read_line(&line, file, &mut assignments)),
    }
    assignments
}

fn read_group(name: &str, group: &Datum, assignments: &mut Vec<Assignment>) {
    let mut assign = |group: Option<&str>, variables: &Datum| {
        let assignment =
            |(name, value): (&str, _)| Assignment { group: group.map(Name::from), name: name.into(), value };
        assignments.extend(variables.entries().map(assignment));
    };
    group.get("vars").iter().for_each(|variables| assign(Some(name), variables));
    group.get("hosts").iter().flat_map(Datum::entries).for_each(|(_, variables)| assign(None, &variables));
    for (name, child) in group.get("children").iter().flat_map(Datum::entries) {
        read_group(name, &child, assignments);
    }
}

fn read_line(line: &Line<'_>, file: FileId, assignments: &mut Vec<Assignment>) {
    let group = line.section.strip_suffix(":vars");
    let mut assign = |name: &str, value: Range<usize>, is_quoted: bool| {
        let node = literal(&line.text[value.clone()], line.start + value.start, is_quoted);
        assignments.push(Assignment { group: group.map(Name::from), name: name.into(), value: Datum { file, node } });
    };
    match (group, line.text.split_once('=')) {
        (Some(_), Some((name, value))) => {
            let (start, end) = (line.text.len() - value.trim_start().len(), line.text.len());
            let quoted =
                ['"', '\''].iter().any(|&q| value.trim_start().strip_prefix(q).is_some_and(|v| v.ends_with(q)));
            assign(name.trim(), if quoted { start + 1..end - 1 } else { start..end }, quoted);
        }
        (None, Some(_)) => {
            let words =
                words(line.text).into_iter().skip(1).take_while(|word| !line.text[word.start..].starts_with('#'));
            // A host's line is split as a shell splits it, so its quotes are gone before the value is typed.
            words.filter_map(|word| pair(line.text, word)).for_each(|(name, value)| assign(name, value, false));
        }
        _ => {}
    }
}

/// A value is a Python literal if it reads as one, and else a string.
fn literal(text: &str, start: usize, is_quoted: bool) -> Node {
    let is_integer = text.parse::<i64>().is_ok() && (text == "0" || !text.starts_with('0'));
    let is_typed = !is_quoted && (is_integer || matches!(text, "True" | "False"));
    let span = Span::new(start, start + text.len());
    if !is_quoted
        && text.starts_with('[')
        && let Ok([list]) = yaml::parse(text).as_deref()
    {
        let items = list.items().iter().filter(|item| item.text().is_some());
        let items = items.map(|item| {
            let span = Span::new(start + item.span.start as usize, start + item.span.end as usize);
            Node { span, ..item.clone() }
        });
        return Node { span, tag: None, kind: Kind::List(items.collect()) };
    }
    let kind = Kind::Scalar(Scalar { text: text.into(), style: Style::Plain });
    Node { span, tag: (!is_typed).then(|| Name::new_static("!!str")), kind }
}

//! Tells a template's format from what is known around it. A wrong guess makes false alarms, so doubt gives none.

mod content;
mod dialects;
mod names;

use std::cell::LazyCell;

pub(crate) use content::refutes;

use super::nginx::NGINX;
use super::postgresql::POSTGRESQL;
use super::{Format, JSON, SHELL, YAML};
use crate::evidence::Evidence;
use crate::paths::file_name;

/// Unknown parts of a path are written `{name}`.
#[derive(Default)]
pub(crate) struct Clues<'a> {
    pub destination: Option<&'a str>,
    /// The command that checks the file before it is installed.
    pub validator: Option<&'a str>,
    pub template: Option<&'a str>,
    /// The role, module or chart.
    pub owner: Option<&'a str>,
    /// It may hold the marks of holes.
    pub content: &'a str,
}

#[derive(Clone, Copy)]
pub(crate) struct Detected {
    pub format: &'static Format,
    pub why: Evidence,
}

/// What a clue says: a format, or that the file is of a kind that we do not judge.
type Verdict = Option<&'static Format>;

const TEMPLATE_SUFFIXES: [&str; 10] =
    [".j2", ".jinja", ".jinja2", ".erb", ".epp", ".tmpl", ".tpl", ".tftpl", ".ctmpl", ".gotmpl"];

pub(crate) fn detect(clues: &Clues) -> Option<Detected> {
    let found = first_sign(clues, true)?;
    // A template's name is a guess, so a finding rests on another sign that says the same, where there is one.
    let agrees = |other: &Detected| other.format.id == found.format.id && other.why != Evidence::Shape;
    let other = (found.why == Evidence::TemplateName).then(|| first_sign(clues, false)).flatten();
    other.filter(agrees).or(Some(found))
}

fn first_sign(clues: &Clues, takes_template_name: bool) -> Option<Detected> {
    let content = clues.content.trim_start_matches('\u{feff}');
    let lines = LazyCell::new(|| content::significant(content));
    let destination = clues.destination.map(normalised).unwrap_or_default();
    let template = clues.template.map(normalised).map(below_templates).unwrap_or_default();
    let owner = clues.owner.unwrap_or_default().to_ascii_lowercase();
    let name = [&destination, &template].into_iter().map(|path| file_name(path)).find(|name| is_known(name));
    let name = name.unwrap_or_default();
    let by_name = |table: &'static [_]| {
        let by_destination = names::find(table, &destination).map(|verdict| (verdict, Evidence::Destination));
        by_destination.or_else(|| Some((names::find(table, &template)?, Evidence::TemplateName)))
    };
    let is_misnamed = |verdict: &Verdict| match verdict.map(|format| format.id) {
        Some(id) if id == YAML.id => content::is_all_assignments(content),
        // Another program's settings for PostgreSQL, or for nginx.
        Some(id) if id == POSTGRESQL.id => lines.iter().any(|line| line.starts_with('[')),
        Some(id) if id == NGINX.id => {
            let starts_section = lines.first().is_some_and(|line| line.starts_with('['));
            (starts_section || lines.len() > 2) && lines.iter().all(|line| !line.contains([';', '{']))
        }
        _ => false,
    };
    // What the text says of itself counts for more than what its template is called.
    let is_outranked = |verdict: &Verdict| {
        let is_other = |format: &Format| verdict.is_some_and(|named| named.id == SHELL.id) && format.id != SHELL.id;
        content::by_shebang(content).flatten().is_some() || unnamed(content).is_some_and(is_other)
    };
    let is_trusted = |(verdict, why): &(Verdict, Evidence)| {
        !is_misnamed(verdict) && (*why != Evidence::TemplateName || takes_template_name && !is_outranked(verdict))
    };
    let by_validator = clues.validator.and_then(names::by_validator);
    let (verdict, why) = (by_validator.map(|format| (Some(format), Evidence::Validator)))
        .or_else(|| by_name(&names::NAMES.strong).filter(is_trusted))
        .or_else(|| Some((content::by_shebang(content)?, Evidence::Shebang)))
        .or_else(|| Some((Some(content::by_modeline(content)?), Evidence::Modeline)))
        .or_else(|| Some((content::by_header(content, &lines)?, Evidence::Header)))
        .or_else(|| Some((by_name(&names::NAMES.weak).filter(|(it, _)| !is_misnamed(it))?.0, Evidence::UsualName)))
        .or_else(|| Some((Some(content::by_shape(&lines, name, &owner)?), Evidence::Shape)))?;
    let format = dialects::narrow(verdict?, name, &[&destination, &template, &owner], &|| &lines);
    let is_narrowed = why == Evidence::Shape && Some(format.id) != verdict.map(|format| format.id);
    Some(Detected { format, why: if is_narrowed { Evidence::Dialect } else { why } })
}

/// The format of a file that is written inside another, as a heredoc or a block scalar.
pub(super) fn embedded(name: Option<&str>, content: &str) -> Option<&'static Format> {
    match name {
        Some(_) => Some(detect(&Clues { destination: name, content, ..Clues::default() })?.format),
        None => content::by_shebang(content).or_else(|| content::by_header(content, &content::significant(content)))?,
    }
}

/// The same for a file that has no name, and is known to be configuration. Of the shapes, only these two are sure.
pub(super) fn unnamed(content: &str) -> Option<&'static Format> {
    let by_shape = || content::by_shape(&content::significant(content), "", "");
    embedded(None, content).or_else(|| by_shape().filter(|format| [YAML.id, JSON.id].contains(&format.id)))
}

fn is_known(name: &str) -> bool {
    !name.is_empty() && !name.ends_with('}')
}

/// In lower case, with a slash in front, and without the suffix of a template or a sample.
fn normalised(path: &str) -> String {
    let mut path = ["/", path].concat();
    path.make_ascii_lowercase();
    if path.contains('\\') {
        path = path.replace('\\', "/");
    }
    let path = TEMPLATE_SUFFIXES.iter().find_map(|suffix| path.strip_suffix(suffix)).unwrap_or(&path);
    [".example", ".sample", ".dist"].iter().find_map(|suffix| path.strip_suffix(suffix)).unwrap_or(path).to_owned()
}

/// Of a template's directories, only those below `templates` say where it goes.
fn below_templates(mut path: String) -> String {
    path.split_off(path.rfind("/templates/").map_or(0, |start| start + "/templates".len()))
}

//! Jinja templates outside any project.

use renderlint_parser::ast::{Expr, ExprKind};
use renderlint_parser::walk::has_expression;

use super::frame::{Subject, TaskRun};
use super::functions::{ENGINE, PLAIN_JINJA};
use super::magic::TABLES;
use super::repository::Repository;
use crate::paths::{file_name, has_extension};
use crate::tracker::Program;
use crate::unit::Unit;
use crate::{File, FileId};

pub(super) fn has_jinja_name(path: &str) -> bool {
    has_extension(path, super::HOST.templates)
}

/// Whether a `{{ }}` tag with this inside is another tool's.
fn is_foreign(inside: &str) -> bool {
    let inside = inside.trim_matches(['-', '+']).trim();
    let (first, rest) = inside.split_once(' ').unwrap_or((inside, ""));
    let takes_argument = rest.trim_start().starts_with(['.', '$', '"']);
    inside.starts_with(['.', '$', '/', '#', '^', '>', '!', '`'])
        || matches!(first, "end" | "else")
        || takes_argument && first.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// Whether the text has tags, and more of them are Jinja's than another tool's.
fn looks_like_jinja(text: &str) -> bool {
    let tags = || text.split("{%").skip(1).map(|tag| tag.trim_start_matches(['-', '+', ' ']));
    if tags().any(|tag| TABLES.page_tags.iter().any(|start| tag.starts_with(start))) {
        return false;
    }
    let own = ["if ", "for ", "set ", "include ", "import ", "from ", "macro ", "extends ", "raw"];
    let mut lead = tags().filter(|tag| own.iter().any(|start| tag.starts_with(start))).count() as i64;
    let mut before = "";
    for (index, part) in text.split("{{").enumerate() {
        if let Some((inside, _)) = part.split_once("}}").filter(|_| index > 0) {
            lead += if before.ends_with('$') || is_foreign(inside) { -1 } else { 1 };
        }
        before = part;
    }
    lead > 0
}

/// Whether its blocks end as `<% endfor %>` does: a program of the project's own renders it, with other delimiters.
pub(super) fn has_other_delimiters(text: &str) -> bool {
    let ends_block = |at: usize| {
        let tag = text[at + 1..].trim_start_matches(['-', '+', ' ']);
        text[..at].ends_with(['<', '[', '(']) && (tag.starts_with("endfor") || tag.starts_with("endif"))
    };
    text.match_indices('%').any(|(at, _)| ends_block(at))
}

/// For a file in a `templates` directory, where some are only copied.
pub(super) fn may_be_template(file: &File) -> bool {
    has_jinja_name(file.path()) || !has_extension(file.path(), &["md", "rst"]) && looks_like_jinja(file.text())
}

pub(super) fn recognises(file: &File, named: bool) -> Option<u8> {
    let path = file.path();
    if has_jinja_name(path) {
        let (inner, _) = file_name(path).rsplit_once('.')?;
        return (!has_extension(inner, &["html", "htm", "xhtml"])).then_some(60);
    }
    let is_other = TABLES.other_extensions.iter().any(|it| has_extension(path, &[it])) || path.contains("/.github/");
    (named && !is_other && looks_like_jinja(file.text())).then_some(30)
}

/// Whether nothing shows that Ansible renders the template: no project, setting, variable or filter of its own.
pub(super) fn may_be_plain(unit: &Unit<'_>, program: &Program) -> bool {
    let is_ansibles = |expr: &Expr| match &expr.kind {
        ExprKind::Name(name) => name.starts_with("ansible_") || name == "inventory_hostname" || name == "hostvars",
        ExprKind::Call(call) => {
            let [is_own, is_plain] =
                [&ENGINE, &PLAIN_JINJA].map(|it| it.functions.find(&call.name, call.style).is_some());
            is_own && !is_plain
        }
        _ => false,
    };
    unit.is_lone()
        && unit.policy.host_of(unit.path(program.file)).is_none()
        && !has_expression(&program.template.body, &is_ansibles)
}

pub(super) fn analyse(unit: &Unit<'_>, file: FileId) {
    TaskRun::new(unit, &Repository::default(), Subject::Alone).root().analyse_unlinked(file);
}

#[cfg(test)]
mod tests {
    #[test]
    fn jinja_is_told_from_other_tools_tags() {
        let jinja =
            ["a: {{ db_password }}", "{{ a | default('b') }}", "{% if a %}b{% endif %}", "{{- key -}}", "{{ a if b }}"];
        let other =
            ["a: b", "{{ .Values.x }}", "${{ secrets.x }}", "{{ key \"a\" }}", "{{ if a }}{{ .b }}{{ end }}", "{{#a}}"];
        jinja.iter().for_each(|text| assert!(super::looks_like_jinja(text), "{text}"));
        other.iter().for_each(|text| assert!(!super::looks_like_jinja(text), "{text}"));
    }
}

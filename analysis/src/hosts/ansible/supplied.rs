//! Whether anything in the project may give a variable that is not in scope: a task or file elsewhere, a script or a
//! plugin, or a user whom a comment or the manual tells of it.

use renderlint_parser::yaml::Node;

use super::alone::has_jinja_name;
use super::layout::is_data;
use crate::libraries::jinja::references::Checker;
use crate::libraries::jinja::written::{Mention, mention};
use crate::paths::is_within;
use crate::tracker::parsed_yaml;
use crate::{File, Location};

/// The keys under which a task, play or inventory has variables,
const HOLDERS: [&str; 7] = ["vars", "set_fact", "add_host", "options", "hosts", "roles", "dependencies"];
/// and those whose value names one.
const NAMERS: [&str; 4] = ["register", "loop_var", "index_var", "vars_prompt"];

/// `own` is the read in question. With `counts_reads`, so does a read in another file: a name that several
/// files read may come from a role that is not at hand, and a template that nothing renders may be included by them.
pub(super) fn anywhere(checker: &Checker<'_, '_>, name: &str, own: Option<Location>, counts_reads: bool) -> bool {
    let (_, home) = checker.host.mentions();
    // A single word is everywhere, in other senses.
    let is_plain_word = !name.contains('_');
    let is_template = |path: &str| has_jinja_name(path) || path.contains("/templates/");
    // No mention in a template gives the name, so one search serves all of its reads.
    let own = own
        .map(|at| if is_template(checker.interpreter.unit.path(at.file)) { Location::start_of(at.file) } else { at });
    checker.is_mentioned(name, (own, counts_reads), &|file, at| {
        let is_own_file = own.is_some_and(|own| own.file == file.id());
        let is_template = is_template(file.path());
        match mention(file, at, name.len()) {
            _ if is_own_file && own.is_some_and(|own| own.span.range().contains(&at)) => false,
            Mention::Code => counts_reads && !is_own_file,
            Mention::Prose if is_template => !is_plain_word && !is_own_file,
            _ if is_template => false,
            Mention::Prose if is_plain_word => is_within(file.path(), home) && file.text()[..at].ends_with('`'),
            _ if is_plain_word => defines(file, name),
            _ => true,
        }
    })
}

fn defines(file: &File, name: &str) -> bool {
    let is_assigned = || file.text().match_indices(name).any(|(at, _)| file.text()[at + name.len()..].starts_with('='));
    match is_data(file.path()).then(|| parsed_yaml(file)) {
        Some(Ok(documents)) if documents.iter().any(|root| root.text().is_none()) => {
            documents.iter().any(|root| root.get(name).is_some() || has_variable(root, name))
        }
        _ => is_assigned() && super::layout::may_be_inventory(file.path()),
    }
}

fn has_variable(node: &Node, name: &str) -> bool {
    let gives = |(key, value): &(Node, Node)| {
        let key = key.text().and_then(|key| key.rsplit('.').next()).unwrap_or_default();
        let assigns =
            |text: &str| text.split_whitespace().any(|word| word.split_once('=').is_some_and(|it| it.0 == name));
        let with_parts = || std::iter::once(value).chain(value.children());
        let is_include = key.starts_with("include") || key.starts_with("import");
        (HOLDERS.contains(&key) || is_include)
            && (with_parts().any(|it| it.get(name).is_some()) || value.text().is_some_and(assigns))
            || (NAMERS.contains(&key) || key == "include_vars")
                && with_parts().any(|it| it.get("name").unwrap_or(it).text() == Some(name))
    };
    node.entries().iter().any(gives) || node.children().any(|inner| has_variable(inner, name))
}

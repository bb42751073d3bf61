//! Ansible's engine: its filters and tests, how it prints, and how it spells a fix.

mod exact;
mod filters;
mod networks;
mod predicates;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use crate::engine::{Engine, MapItem, Notation, Table, signatures};
use crate::escape::Escape;
use crate::libraries::jinja::{self, JinjaFixSyntax, Recipe};
use crate::libraries::operations::data;

pub(crate) static ENGINE: Engine = Engine {
    host: "ansible",
    title: "Ansible",
    functions: LazyLock::new(|| {
        let computed = [filters::rows(), networks::rows(), predicates::rows()].into_iter().flatten();
        let own = computed.chain(signatures(include_str!("functions/functions.toml")));
        Table::new(jinja::rows().chain(own.map(|row| row.computed_by(exact::compute))), PREFIXES)
    }),
    notation: &Notation { null: "", ..Notation::PYTHON },
    empty_is_false: true,
    map_item: MapItem::Key,
    sorts_maps: false,
    pads_empty_lines: false,
    loop_variable: Some("loop"),
    fix_syntax: &FIX_SYNTAX,
};

/// For the fixes of a template that any program may render.
pub(super) static PLAIN_JINJA: Engine = Engine {
    host: "ansible",
    title: "Jinja",
    functions: LazyLock::new(|| Table::new(jinja::rows(), &[])),
    notation: ENGINE.notation,
    empty_is_false: true,
    map_item: MapItem::Key,
    sorts_maps: false,
    pads_empty_lines: false,
    loop_variable: Some("loop"),
    fix_syntax: &JinjaFixSyntax {
        // `tojson` refuses an undefined value, which plain Jinja prints as nothing.
        recipes: &[Recipe { escape: Escape::JSON, filters: "tojson", needs_string: true }],
        base64: None,
        has_ternary: false,
        prints_null_as_nothing: false,
        literal_backslashes: false,
        is_certain: false,
    },
};

const PREFIXES: &[&str] =
    &["ansible.builtin.", "ansible.legacy.", "ansible.utils.", "ansible.netcommon.", "community.general."];

static FIX_SYNTAX: JinjaFixSyntax = JinjaFixSyntax {
    recipes: &[
        Recipe { escape: Escape::JSON, filters: "to_json(ensure_ascii=false)", needs_string: false },
        Recipe { escape: Escape::ASCII_JSON, filters: "to_json", needs_string: false },
        Recipe {
            escape: Escape::Quoted,
            filters: "to_yaml(default_style='\"', width=1000000) | trim",
            needs_string: true,
        },
        Recipe { escape: data::YAML, filters: "to_nice_yaml", needs_string: false },
        Recipe { escape: data::TRIMMED_YAML, filters: "to_nice_yaml | trim", needs_string: false },
        Recipe { escape: Escape::ShellWord, filters: "quote", needs_string: false },
    ],
    base64: Some("b64encode"),
    has_ternary: true,
    prints_null_as_nothing: true,
    literal_backslashes: true,
    is_certain: true,
};

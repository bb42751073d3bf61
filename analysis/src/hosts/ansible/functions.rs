//! Ansible's engine: its filters and tests, how it prints, and how it spells a fix.

mod filters;
mod networks;
mod predicates;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use crate::engine::jinja::{self, JinjaSpeller, Recipe};
use crate::engine::{Engine, MapItem, Notation, Table};
use crate::escape::{Escape, Flow};

pub(crate) static ENGINE: Engine = Engine {
    host: "ansible",
    title: "Ansible",
    functions: LazyLock::new(|| {
        let own = [
            filters::text_rows(),
            filters::collection_rows(),
            filters::volatile_rows(),
            networks::rows(),
            predicates::rows(),
        ];
        Table::new(jinja::rows().chain(own.into_iter().flatten()), PREFIXES)
    }),
    notation: &Notation { null: "", ..Notation::PYTHON },
    empty_is_false: true,
    map_item: MapItem::Key,
    sorts_maps: false,
    loop_variable: Some("loop"),
    speller: &SPELLER,
};

const PREFIXES: &[&str] =
    &["ansible.builtin.", "ansible.legacy.", "ansible.utils.", "ansible.netcommon.", "community.general."];

static SPELLER: JinjaSpeller = JinjaSpeller {
    recipes: &[
        Recipe { escape: Escape::JSON, filters: "to_json(ensure_ascii=false)", needs_string: false },
        Recipe { escape: Escape::ASCII_JSON, filters: "to_json", needs_string: false },
        Recipe {
            escape: Escape::Quoted,
            filters: "to_yaml(default_style='\"', width=1000000) | trim",
            needs_string: true,
        },
        Recipe {
            escape: Escape::Yaml { final_newline: true, flow: Flow::Never },
            filters: "to_nice_yaml",
            needs_string: false,
        },
        Recipe {
            escape: Escape::Yaml { final_newline: false, flow: Flow::Never },
            filters: "to_nice_yaml | trim",
            needs_string: false,
        },
        Recipe { escape: Escape::ShellWord, filters: "quote", needs_string: false },
    ],
    base64: "b64encode",
    has_ternary: true,
    prints_null_as_nothing: true,
    literal_backslashes: true,
};

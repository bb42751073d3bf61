//! Salt's engine: how it prints, and how it spells a fix.

use std::sync::LazyLock;

use super::{filters, modules};
use crate::File;
use crate::engine::{Code, Engine, FixSyntax, Intent, MapItem, Notation, NullBecomes, Part, Table, signatures};
use crate::escape::Escape;
use crate::libraries::jinja::{self, JinjaFixSyntax, Recipe};
use crate::libraries::operations::data;
use crate::value::{Kind, Spot};

pub(super) static ENGINE: Engine = Engine {
    host: "salt",
    title: "Salt",
    functions: LazyLock::new(|| {
        let own = [filters::rows(), modules::rows(), signatures(include_str!("functions.toml"))];
        Table::new(jinja::rows().chain(own.into_iter().flatten()), &["salt."])
    }),
    notation: &Notation::PYTHON,
    empty_is_false: true,
    map_item: MapItem::Key,
    sorts_maps: false,
    pads_empty_lines: false,
    loop_variable: Some("loop"),
    fix_syntax: &SaltFixSyntax,
};

static JINJA: JinjaFixSyntax = JinjaFixSyntax {
    recipes: &[
        Recipe { escape: Escape::JSON, filters: "json", needs_string: false },
        Recipe { escape: Escape::ASCII_JSON, filters: "tojson", needs_string: false },
        Recipe { escape: Escape::Quoted, filters: "yaml_dquote", needs_string: false },
        Recipe { escape: data::TRIMMED_YAML, filters: "yaml(False)", needs_string: false },
        Recipe { escape: Escape::ShellWord, filters: "quote", needs_string: true },
    ],
    base64: Some("base64_encode"),
    has_ternary: false,
    prints_null_as_nothing: false,
    literal_backslashes: false,
    is_certain: true,
};

struct SaltFixSyntax;

impl FixSyntax for SaltFixSyntax {
    fn apply(&self, code: Code, intent: Intent<'_>, spot: &Spot, file: &File) -> Option<Code> {
        // `json` sorts keys, and the order of a map's keys may matter to its reader.
        let keeps_order = code.kind == Kind::Map && matches!(intent, Intent::Escape(&Escape::JSON));
        let mut code = JINJA.apply(code, intent, spot, file)?;
        if keeps_order {
            code.text.push_str("(sort_keys=False)");
        }
        Some(code)
    }

    fn null_through(&self, escape: &Escape) -> NullBecomes {
        JINJA.null_through(escape)
    }

    fn concat(&self, parts: Vec<Part>, spot: &Spot, file: &File) -> Option<Code> {
        JINJA.concat(parts, spot, file)
    }
}

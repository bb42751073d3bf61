//! What every host that renders Go templates shares.

mod builtins;
mod calls;
mod collections;
mod exact;
mod fix_syntax;
mod named;
mod strings;
mod versions;
mod volatile;

use std::sync::LazyLock;

use renderlint_parser::go::{self, Options};

pub(crate) use calls::{Arguments, SPRIG_ARGUMENTS, check_functions, unknown_functions};
pub(crate) use exact::parsed;
pub(crate) use fix_syntax::GoFixSyntax;
pub(crate) use named::{Named, render, render_for};

use crate::engine::print::YamlWriter;
use crate::engine::{Engine, FixSyntax, Floats, MapItem, Notation, Row, Strings, Table, Undefined, signatures};
use crate::escape::{Escape, JsonStyle};
use crate::tracker::{Program, Tracker};
use crate::{Dialect, FileId};

/// What `encoding/json` writes.
pub(crate) const JSON: Escape = Escape::Json(JsonStyle { ascii: false, also: "<>&\u{2028}\u{2029}", pretty: false });

pub(crate) const NOTATION: Notation = Notation {
    language: "Go",
    booleans: ("true", "false"),
    null: "<no value>",
    inner_null: "<nil>",
    strings: Strings::Bare,
    floats: Floats { exponent_from: 6, keeps_point: false },
    list: ["[", " ", "]"],
    map: ["map[", " ", "]"],
    key_separator: ":",
    undefined: Undefined::Null,
    yaml: Some(YamlWriter::Go),
    divides_whole: true,
};

pub(crate) const fn engine(
    host: &'static str,
    title: &'static str,
    functions: LazyLock<Table>,
    fix_syntax: &'static dyn FixSyntax,
) -> Engine {
    let (notation, map_item) = (&NOTATION, MapItem::Value);
    Engine {
        host,
        title,
        functions,
        notation,
        empty_is_false: true,
        map_item,
        sorts_maps: true,
        pads_empty_lines: true,
        loop_variable: None,
        fix_syntax,
    }
}

pub(crate) fn program(unit: &Tracker<'_>, file: FileId, options: &Options) -> Option<Program> {
    unit.program(file, Dialect::Go, options, |source| go::parse(source, options))
}

/// Go's own functions, and the Sprig library under its own names.
pub(crate) fn rows() -> impl Iterator<Item = Row> {
    let computed = [builtins::rows(), strings::rows(), collections::rows(), volatile::rows()];
    computed
        .into_iter()
        .flatten()
        .chain(signatures(include_str!("functions.toml")))
        .map(|row| row.computed_by(exact::compute))
}

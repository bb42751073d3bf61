//! What every host that renders Go templates shares.

mod builtins;
mod collections;
mod named;
mod speller;
mod strings;
mod volatile;

pub(crate) use builtins::rows as builtins;
pub(crate) use named::{Named, render};
pub(crate) use speller::GoSpeller;

use super::{Floats, Notation, Row, Strings};
use crate::escape::{Escape, JsonStyle};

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
};

/// The Sprig library, under its own names.
pub(crate) fn sprig() -> impl Iterator<Item = Row> {
    let tables = [strings::rows(), strings::encodings(), collections::lists(), collections::maps(), volatile::rows()];
    tables.into_iter().flatten().chain(builtins::sprig_logic())
}

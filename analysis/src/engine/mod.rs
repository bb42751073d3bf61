//! What differs between template engines, as data: functions, truth, printing, and how a fix is spelled.

mod description;
mod notation;
pub(crate) mod print;
mod spelling;
mod table;

use std::sync::LazyLock;

pub(crate) use description::{Description, Descriptions};
pub(crate) use notation::{Floats, Notation, Strings, Undefined};
pub(crate) use spelling::{Code, FixSyntax, Intent, NullBecomes, Part, backslash_replacements, backslashed};
pub(crate) use table::{Compute, Effect, Row, Table, filter, function, method, row, signatures, test};

pub(crate) struct Engine {
    /// The host's id: "ansible".
    pub host: &'static str,
    /// The host's name in a sentence: "Ansible".
    pub title: &'static str,
    pub functions: LazyLock<Table>,
    pub notation: &'static Notation,
    /// Zero, an empty string and an empty collection are false, besides null and `false`.
    pub empty_is_false: bool,
    /// What a loop with one variable takes from a map.
    pub map_item: MapItem,
    /// Loops take a map in the order of its keys.
    pub sorts_maps: bool,
    /// Its way to indent a text also pads what follows the last line break.
    pub pads_empty_lines: bool,
    /// The variable that tells a loop's position.
    pub loop_variable: Option<&'static str>,
    pub fix_syntax: &'static dyn FixSyntax,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum MapItem {
    Key,
    Pair,
    Value,
}

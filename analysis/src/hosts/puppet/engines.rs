//! Puppet's two engines. The one for EPP runs manifests too.

use std::sync::LazyLock;

use super::fix_syntax::PuppetFixSyntax;
use super::{functions, sensitive};
use crate::Dialect;
use crate::engine::{Engine, MapItem, Notation, Strings, Table, method, signatures};
use crate::libraries::ruby;

pub(super) static EPP: Engine = Engine {
    host: "puppet",
    title: "Puppet",
    functions: LazyLock::new(|| {
        Table::new([functions::rows(), signatures(include_str!("functions.toml"))].concat(), &["stdlib::"])
    }),
    notation: &Notation {
        language: "Puppet",
        inner_null: "",
        strings: Strings::Bare,
        key_separator: " => ",
        ..ruby::NOTATION
    },
    empty_is_false: false,
    map_item: MapItem::Pair,
    sorts_maps: false,
    pads_empty_lines: false,
    loop_variable: None,
    fix_syntax: &PuppetFixSyntax(Dialect::Epp),
};

pub(super) static ERB: Engine = Engine {
    host: "puppet",
    title: "Puppet",
    functions: LazyLock::new(|| {
        let unwrap = method("unwrap").runs(|_, call| sensitive::unwrap(&call.subject(), call.spot.at));
        Table::new(ruby::rows().chain([unwrap]), &[])
    }),
    notation: &ruby::NOTATION,
    empty_is_false: false,
    map_item: MapItem::Pair,
    sorts_maps: false,
    pads_empty_lines: false,
    loop_variable: None,
    fix_syntax: &PuppetFixSyntax(Dialect::Erb),
};

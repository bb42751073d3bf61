//! Every filter, test and global that an engine has, whether or not we know what it does.

use std::sync::LazyLock;

use renderlint_parser::ast::{CallStyle, Name};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::tables::{self, Words};

pub(super) static JINJA: LazyLock<Listed> = LazyLock::new(|| tables::load(include_str!("catalogue.toml")));

/// The least and the most arguments after the subject.
pub(super) type Bounds = Option<[usize; 2]>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Listed {
    pub guards: Words,
    pub tolerant: Words,
    filters: Vec<Group>,
    tests: Vec<Group>,
    globals: Words,
}

#[derive(Deserialize)]
struct Group {
    names: Words,
    arguments: Bounds,
}

pub(crate) struct Catalogue(FxHashMap<CallStyle, FxHashMap<Name, Bounds>>);

impl Catalogue {
    /// Jinja's own, under those of a host's table.
    pub fn with(table: &str) -> Self {
        let mut all: FxHashMap<_, FxHashMap<_, _>> = FxHashMap::default();
        for listed in [&*JINJA, &tables::load(table)] {
            for (style, groups) in [(CallStyle::Filter, &listed.filters), (CallStyle::Test, &listed.tests)] {
                let each =
                    groups.iter().flat_map(|group| group.names.iter().map(|name| (name.into(), group.arguments)));
                all.entry(style).or_default().extend(each);
            }
            all.entry(CallStyle::Function).or_default().extend(listed.globals.iter().map(|name| (name.into(), None)));
        }
        Self(all)
    }

    pub(super) fn find(&self, name: &str, style: CallStyle) -> Option<Bounds> {
        self.0.get(&style)?.get(name).copied()
    }

    pub fn has_filter(&self, name: &str) -> bool {
        self.find(name, CallStyle::Filter).is_some()
    }

    pub fn has_global(&self, name: &str) -> bool {
        self.find(name, CallStyle::Function).is_some()
    }

    pub fn names(&self, style: CallStyle) -> impl Iterator<Item = Name> {
        self.0.get(&style).into_iter().flat_map(|names| names.keys().cloned())
    }
}

//! Pillar data. Any minion may get any file, so a key has the values of all of them.

use std::collections::BTreeSet;

use renderlint_parser::ast::Name;
use rustc_hash::FxHashMap;

use super::layout::{Layout, is_sls};
use super::run::StateRender;
use super::{data, renderer, top};
use crate::FileId;
use crate::evidence::twins;
use crate::hosts::holds_tests_or_samples;
use crate::libraries::jinja::has_tags;
use crate::ordered::OrderedMap;
use crate::paths::{below, file_name};
use crate::unit::Unit;
use crate::value::{Key, Kind, SettingPath, Shape, Standing, Value};

/// The files that may define each top-level key, so that a unit evaluates only those that it needs.
#[derive(Default)]
pub(super) struct Index {
    files: FxHashMap<Name, Vec<(FileId, Standing)>>,
    /// The targets of the files that the top file gives only to some minions.
    targets: FxHashMap<FileId, Vec<Name>>,
}

impl Index {
    pub fn load(unit: &Unit<'_>, layout: &Layout) -> Self {
        let mut index = Self::default();
        for root in &layout.pillars {
            let targets = top::targets(unit, root);
            for file in unit.under(root).filter(|file| is_sls(file.path())) {
                if file_name(file.path()) == "top.sls" {
                    continue;
                }
                let mut words = below(file.path(), root).unwrap_or_default().split(['/', '.']);
                let standing = if words.any(holds_tests_or_samples) { Standing::Supposed } else { Standing::Data };
                let own = targets.get(&top::name_of(below(file.path(), root).unwrap_or_default()));
                index.targets.extend(own.map(|own| (file.id(), own.clone())));
                for key in outer_keys(unit.file(file.id()).text()) {
                    let files = index.files.entry(key.into()).or_default();
                    if files.last() != Some(&(file.id(), standing)) {
                        files.push((file.id(), standing));
                        unit.define(key.into(), (file.id(), own));
                    }
                }
            }
        }
        unit.pin(index.environments());
        index
    }

    pub fn keys(&self) -> impl Iterator<Item = Name> {
        self.files.keys().cloned()
    }

    pub fn environments(&self) -> Vec<Name> {
        BTreeSet::from_iter(self.targets.values().flatten().cloned()).into_iter().collect()
    }
}

/// The keys of the lines that are indented no further than the first key.
fn outer_keys(text: &str) -> impl Iterator<Item = &str> {
    let mut outermost = usize::MAX;
    text.lines().filter_map(move |line| {
        let entry = line.trim_start();
        let key = entry.split_once(':')?.0.trim_end().trim_matches(['"', '\'']);
        let indent = line.len() - entry.len();
        if key.starts_with(['#', '-']) || key.contains(['{', ' ']) || indent > outermost {
            return None;
        }
        outermost = indent;
        Some(key)
    })
}

impl StateRender<'_> {
    /// A top-level key's value.
    pub fn pillar(&self, key: &Name) -> Value {
        self.pillar_value(key).into_setting(|| SettingPath::root(false).child(Key::Name(key.clone())))
    }

    /// The top-level keys that are twins of this one.
    pub fn pillar_keys_near(&self, key: &Name) -> Vec<Name> {
        self.unit.look_near(key);
        self.deployment.pillar.files.keys().filter(|known| twins::are_alike(key, known)).cloned().collect()
    }

    pub fn pillar_files_with(&self, key: &Name) -> impl Iterator<Item = FileId> {
        self.unit.look_up(key);
        self.deployment.pillar.files.get(key).into_iter().flatten().map(|(file, _)| *file)
    }

    fn pillar_value(&self, key: &Name) -> Value {
        self.unit.look_up(key);
        let Some(files) = self.deployment.pillar.files.get(key) else { return Value::absent() };
        let targets = |file| self.deployment.pillar.targets.get(file).map_or(&[][..], Vec::as_slice);
        let files = files.iter().filter(|(file, _)| self.unit.sees(*file, targets(file)));
        let values = files.map(|&(file, standing)| self.pillar_file(file).field(key).weakened(standing));
        self.pillar_keys.get(key.clone(), Value::absent, || united(values.collect()))
    }

    fn pillar_file(&self, file: FileId) -> Value {
        let text = self.unit.file(file).text();
        self.pillar_files.get(file, Value::absent, || match renderer::of(text) {
            renderer::Renderer::Other(_) => Value::unknown(Kind::Map),
            renderer::Renderer::JinjaYaml if has_tags(text) => {
                self.render_sls(file).map_or_else(Value::absent, |output| data::rendered(self.unit, &output))
            }
            _ => data::plain(self.unit, file),
        })
    }
}

/// One map with the keys of all, where each value that is no map is any of those given.
pub(super) fn united(values: Vec<Value>) -> Value {
    let all: Vec<_> = values.iter().flat_map(Value::alternatives).collect();
    let (maps, mut others): (Vec<_>, Vec<_>) = all.into_iter().partition(|it| matches!(it.shape(), Shape::Map(_)));
    others.retain(|value| !matches!(value.shape(), Shape::Undefined));
    let (mut keys, mut rest) = (OrderedMap::<Name, Vec<Value>>::default(), Vec::new());
    let map = match maps[..] {
        [] if others.is_empty() => return Value::absent(),
        [] => None,
        [only] => Some(only.clone()),
        [first, ..] => {
            for whole in &maps {
                let Shape::Map(map) = whole.shape() else { continue };
                for (key, value) in &map.entries {
                    keys.entry(key.clone()).or_default().push(whole.part(value));
                }
                rest.extend(map.rest.iter().map(|value| whole.part(value)));
            }
            let entries = keys.into_iter().map(|(key, values)| (key, united(values))).collect();
            let map = Value::map(entries, Value::any_of(rest));
            Some(first.reshaped(map.shape().clone()).with(|facts| facts.standing = Standing::Data))
        }
    };
    Value::one_of(map.into_iter().chain(others.into_iter().cloned()))
}

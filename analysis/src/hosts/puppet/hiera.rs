//! Hiera's data. A key's values are those of every level, since some node may take each.

use std::collections::{BTreeMap, BTreeSet};

use regex_lite::Regex;
use renderlint_parser::ast::Name;
use renderlint_parser::yaml::{self, Node, Schema};
use rustc_hash::FxHashMap;

use super::catalog::Catalog;
use super::sensitive;
use crate::evidence::Evidence;
use crate::paths::{self, below, file_name, has_extension, parent};
use crate::tracker::{Outline, parsed_yaml};
use crate::unit::Unit;
use crate::value::{Alphabet, Kind, Piece, Secret, Spot, Standing, Value, from_yaml};
use crate::{FileId, Location, limits};

const OPTIONS: Name = Name::new_static("lookup_options");

#[derive(Default)]
pub(super) struct Hiera {
    keys: FxHashMap<Name, Vec<Entry>>,
    /// For each data file, the directory whose code sees it and the module whose keys it sets for everyone.
    owners: FxHashMap<FileId, (String, Name)>,
    /// Each data file's place among the entries of a key.
    ranks: FxHashMap<FileId, usize>,
    /// The keys that `lookup_options` converts to `Sensitive`.
    sensitive: Vec<Regex>,
}

struct Entry {
    file: FileId,
    node: Node,
}

/// What Hiera has for a key.
pub(super) struct Found {
    pub value: Value,
    /// A level that every node takes has it, so no default is used.
    pub is_common: bool,
}

impl Found {
    /// The value of a key that has this data, and this default for nodes that get none.
    pub fn or_default(data: Option<Self>, default: Option<Value>) -> Value {
        let default = default.filter(|_| data.as_ref().is_none_or(|data| !data.is_common));
        Value::any_of(data.map(|data| data.value).into_iter().chain(default))
            .unwrap_or_else(|| Value::unknown(Kind::Any))
    }
}

impl Hiera {
    pub fn load(unit: &Unit<'_>, modules: &[(&str, Name)]) -> Self {
        let environments = modules.iter().map(|(root, _)| (parent(parent(root)), Name::default()));
        let roots: BTreeMap<&str, Name> = environments.chain(modules.iter().cloned()).collect();
        let mut hiera = Self::default();
        let mut files = Vec::new();
        for (root, module) in roots {
            for file in data_directories(unit, root).iter().flat_map(|directory| unit.under(directory)) {
                let is_data = has_extension(file.path(), &["yaml", "yml", "eyaml", "json"]);
                if is_data && hiera.owners.insert(file.id(), (root.to_owned(), module.clone())).is_none() {
                    files.push(file);
                }
            }
        }
        files.sort_by_key(|file| !is_common(file.path()));
        unit.preload(files.iter().copied(), |file| drop(parsed_yaml(file)));
        hiera.ranks = files.iter().map(|file| file.id()).zip(0..).collect();
        for file in files {
            unit.index(file.id(), Outline::of_yaml, &hiera.owners[&file.id()]);
            hiera.add_file(unit, file.id());
        }
        hiera.read_options();
        // Any unit may run for each of a few nodes.
        unit.pin(Some(hiera.nodes(unit)).filter(|nodes| nodes.len() <= limits::ENVIRONMENT_RUNS));
        hiera
    }

    pub fn nodes(&self, unit: &Unit<'_>) -> Vec<Name> {
        BTreeSet::from_iter(self.ranks.keys().filter_map(|&file| node_of(unit.path(file)))).into_iter().collect()
    }

    /// Puts a data file's new entries in the place of its earlier ones. False for any other file.
    pub fn replace_file(&mut self, unit: &Unit<'_>, file: FileId) -> bool {
        if !self.ranks.contains_key(&file) {
            return false;
        }
        self.keys.retain(|_, entries| {
            entries.retain(|entry| entry.file != file);
            !entries.is_empty()
        });
        self.add_file(unit, file);
        self.read_options();
        true
    }

    fn add_file(&mut self, unit: &Unit<'_>, file: FileId) {
        let (documents, rank) = (unit.yaml(file).unwrap_or_default(), self.ranks[&file]);
        for (key, node) in documents.iter().take(1).flat_map(Node::entries) {
            let Some(key) = key.text() else { continue };
            let entries = self.keys.entry(key.into()).or_default();
            let at = entries.partition_point(|entry| self.ranks[&entry.file] <= rank);
            entries.insert(at, Entry { file, node: node.clone() });
        }
    }

    fn read_options(&mut self) {
        let converts = |options: &Node| options.get("convert_to").and_then(Node::text) == Some("Sensitive");
        let options = self.keys.get(&OPTIONS).into_iter().flatten().flat_map(|entry| entry.node.entries());
        let keys = options.filter(|(_, options)| converts(options)).filter_map(|(key, _)| key.text());
        let pattern = |key: &str| if key.starts_with('^') { key.to_owned() } else { format!("^{key}$") };
        self.sensitive = keys.filter_map(|key| Regex::new(&pattern(key)).ok()).collect();
    }
}

/// The node whose own level a data file is.
fn node_of(path: &str) -> Option<Name> {
    let is_of_nodes =
        matches!(file_name(parent(path)), "nodes" | "node" | "hosts" | "host" | "fqdn" | "certname" | "clientcert");
    file_name(path).rsplit_once('.').filter(|_| is_of_nodes).map(|(node, _)| node.into())
}

fn is_common(path: &str) -> bool {
    matches!(file_name(path).split('.').next(), Some("common" | "default" | "defaults" | "global"))
}

/// Where `hiera.yaml` says that the data is. Without one, only `hieradata` is surely Hiera's.
fn data_directories(unit: &Unit<'_>, root: &str) -> Vec<String> {
    let mut directories = vec![format!("{root}/hieradata")];
    let config = unit.find(&format!("{root}/hiera.yaml")).and_then(|file| unit.yaml(file.id()));
    if let Some(config) = config.as_ref().and_then(|documents| documents.first()) {
        let levels = config.get("hierarchy").map(Node::items).unwrap_or_default();
        let named = config.get("defaults").into_iter().chain(levels).filter_map(|level| level.get("datadir")?.text());
        directories.extend(named.chain(["data"]).map(|directory| paths::join(root, directory)));
    }
    directories.retain(|directory| below(directory, root).is_some());
    directories
}

impl Catalog<'_> {
    pub fn lookup(&self, key: &str) -> Option<Found> {
        self.lookup_within(key, &[])
    }

    /// `outer` are the keys whose values led to this one.
    fn lookup_within(&self, path: &str, outer: &[&str]) -> Option<Found> {
        let hiera = &self.layout.hiera;
        let mut steps = path.trim_start_matches("::").split('.');
        let key = steps.next().filter(|key| !outer.contains(key))?;
        [key, &OPTIONS].into_iter().for_each(|key| self.unit.look_up(key));
        let aliases = &[outer, &[key]].concat();
        let is_visible = |entry: &&Entry| {
            let (root, module) = &hiera.owners[&entry.file];
            *root == self.part.root || below(&self.part.root, root).is_some() || key.split("::").next() == Some(module)
        };
        let node = |entry: &Entry| node_of(self.unit.path(entry.file));
        let is_seen = |entry: &&Entry| self.unit.sees(entry.file, node(entry).as_slice());
        let mut entries: Vec<_> = hiera.keys.get(key)?.iter().filter(is_visible).filter(is_seen).collect();
        // The chosen node's own level wins, unless the value is one that levels can be merged in.
        let own = entries
            .iter()
            .find(|it| self.unit.chosen().is_some() && node(it).is_some() && it.node.text().is_some())
            .copied();
        let is_common = own.is_some() || is_common(self.unit.path(entries.first()?.file));
        entries = own.map_or(entries, |own| vec![own]);
        let values = entries.iter().map(|Entry { file, node }| {
            self.unit.part_of(*file);
            from_yaml(node, *file, Schema::Yaml11, self.unit.policy, &mut |node| self.special(node, *file, aliases))
        });
        let value = steps.fold(Value::one_of(values), |value, step| value.field(step)).weakened(Standing::Data);
        let is_sensitive = hiera.sensitive.iter().any(|pattern| pattern.is_match(key));
        Some(Found { value: if is_sensitive { sensitive::wrap(value, None) } else { value }, is_common })
    }

    /// An encrypted or interpolated string.
    fn special(&self, node: &yaml::Node, file: FileId, aliases: &[&str]) -> Option<Value> {
        let (text, at) = (node.text()?, Location { file, span: node.span });
        if text.contains("ENC[") && text.contains(',') {
            return Some(Value::unknown(Kind::Text).secret(&Secret::new(Evidence::Eyaml, Some(at))));
        }
        let (first, rest) = text.split_once("%{")?;
        let mut pieces = vec![Piece::Literal(first.into(), at)];
        for part in rest.split("%{") {
            let (inside, after) = part.split_once('}')?;
            let argument = inside.split(['\'', '"']).nth(1).unwrap_or_default();
            let value = match inside.split_once('(') {
                Some(("literal", _)) => Some(Value::str(argument)),
                Some(("lookup" | "hiera" | "alias", _)) => {
                    let look_up = || self.unit.spend(1, at).then(|| self.lookup_within(argument, aliases))?;
                    let value = Found::or_default(self.unit.nested(at, look_up).flatten(), None);
                    Some(value.named(&argument.into(), None, self.unit.policy))
                }
                _ => None,
            };
            let value = value.unwrap_or_else(|| Value::spelled_with(Alphabet::Opaque));
            if inside.starts_with("alias(") {
                return Some(value);
            }
            pieces.extend([Piece::operand(value, Spot::at(at)), Piece::Literal(after.into(), at)]);
        }
        pieces.retain(|piece| !matches!(piece, Piece::Literal(text, _) if text.is_empty()));
        Some(Value::concat(pieces))
    }
}

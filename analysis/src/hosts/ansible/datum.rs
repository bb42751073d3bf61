//! A YAML node that knows its file.

use renderlint_parser::yaml::{Kind, Node};

use crate::unit::Unit;
use crate::{FileId, Location};

#[derive(Clone)]
pub(super) struct Datum {
    pub file: FileId,
    pub node: Node,
}

pub(super) fn is_encrypted(text: &str) -> bool {
    text.trim_start().starts_with("$ANSIBLE_VAULT;")
}

impl Datum {
    /// The file's document. A malformed file is reported, and an encrypted one is not.
    pub fn read(unit: &Unit<'_>, file: FileId) -> Option<Self> {
        if is_encrypted(unit.text(file)?) {
            return None;
        }
        Some(Self { file, node: unit.yaml(file)?.first()?.clone() })
    }

    /// For a file that may be something else.
    pub fn try_read(unit: &Unit<'_>, file: FileId) -> Option<Self> {
        Some(Self { file, node: unit.try_yaml(file).ok()?.first()?.clone() })
    }

    pub fn at(&self) -> Location {
        Location { file: self.file, span: self.node.span }
    }

    pub fn child(&self, node: &Node) -> Self {
        Self { file: self.file, node: node.clone() }
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        self.node.get(key).map(|node| self.child(node))
    }

    pub fn text(&self) -> Option<&str> {
        self.node.text()
    }

    pub fn is_map(&self) -> bool {
        matches!(self.node.kind, Kind::Map(_))
    }

    /// The node as it is written.
    pub fn source<'u>(&self, unit: &Unit<'u>) -> &'u str {
        unit.part_of(self.file).text().get(self.node.span.range()).unwrap_or_default()
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, Self)> {
        self.node.entries().iter().filter_map(|(key, value)| Some((key.text()?, self.child(value))))
    }

    /// A list's items. Ansible takes anything else as a list of one.
    pub fn listed(&self) -> Vec<Self> {
        match &self.node.kind {
            Kind::List(items) => items.iter().map(|item| self.child(item)).collect(),
            Kind::Scalar(scalar) if scalar.text.is_empty() => Vec::new(),
            _ => vec![self.clone()],
        }
    }

    /// The items under a key, if there is one.
    pub fn list(&self, key: &str) -> Vec<Self> {
        self.get(key).map_or_else(Vec::new, |value| value.listed())
    }
}

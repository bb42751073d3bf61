//! A file as its keyed entries, such as the variables of a data file or the named templates of a library.

use std::sync::Arc;

use renderlint_parser::ast::Name;
use renderlint_parser::tags::Tags;
use renderlint_parser::yaml::{Kind, Node};

use super::parsed_yaml;
use crate::{File, Span};

/// `None` when the file is malformed, or not made of entries.
pub(crate) type Outliner = fn(&File) -> Option<Outline>;

#[derive(Default)]
pub(crate) struct Outline {
    pub entries: Vec<Entry>,
    /// Set for a template.
    pub tags: Option<Arc<Tags>>,
}

pub(crate) struct Entry {
    pub key: Name,
    pub span: Span,
    /// Set for YAML, where an alias brings in text from outside the span.
    pub node: Option<Node>,
}

impl Outline {
    pub fn of_code(entries: impl Iterator<Item = (Name, Span)>, tags: Option<Arc<Tags>>) -> Self {
        Self { entries: entries.map(|(key, span)| Entry { key, span, node: None }).collect(), tags }
    }

    pub fn of_yaml(file: &File) -> Option<Self> {
        let documents = parsed_yaml(file).ok()?;
        let Kind::Map(entries) = &documents.first()?.kind else { return None };
        let entry = |(key, value): &(Node, Node)| {
            Some(Entry { key: key.text()?.into(), span: value.span, node: Some(value.clone()) })
        };
        Some(Self { entries: entries.iter().filter_map(entry).collect(), tags: None })
    }
}

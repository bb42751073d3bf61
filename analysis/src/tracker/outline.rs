//! A file as its keyed entries, such as the variables of a data file or the named templates of a library.

use std::sync::Arc;

use renderlint_parser::ast::Name;
use renderlint_parser::tags::Tags;
use renderlint_parser::yaml::{Kind, Node, Scalar, Style};

use super::parsed_yaml;
use crate::examples::Examples;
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
        let mut entries: Vec<_> = entries.iter().filter_map(entry).collect();
        // An example in a comment is evidence about its variable.
        let examples = Examples::in_comments(file.text());
        entries.extend(examples.all().map(|(path, example)| {
            // Its path stands for the commented keys above it, which lie outside its span.
            let kind = Kind::Scalar(Scalar { text: format!("#{}", path.join("/")).into(), style: Style::Plain });
            Entry { key: path[0].clone(), span: example.span, node: Some(Node { span: example.span, tag: None, kind }) }
        }));
        Some(Self { entries, tags: None })
    }
}

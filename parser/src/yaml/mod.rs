//! YAML and JSON, as a tree with byte spans. It accepts what PyYAML and libyaml accept.

mod anchors;
mod load;
mod schema;
mod simple;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use smol_str::SmolStr;

use crate::ast::Name;
use crate::{Embedding, Source, Span};
pub use load::{MAX_EXPANDED_NODES, MAX_NODES, parse, parse_in_full, parse_with_repeats};
pub use schema::{Schema, Typed, resolve};

/// An alias is the node that it names, with that node's span.
#[derive(Clone, Debug)]
pub struct Node {
    /// Includes a scalar's quotes. A block scalar's runs from its first content byte to its last.
    pub span: Span,
    /// Such as `!vault`, `!unsafe` or `!!str`.
    pub tag: Option<Name>,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Scalar(Scalar),
    List(Arc<[Node]>),
    /// Merge keys are applied, and of equal keys the last wins.
    Map(Arc<[(Node, Node)]>),
}

#[derive(Clone, Debug)]
pub struct Scalar {
    /// Decoded. Empty for a value that is left out.
    pub text: SmolStr,
    pub style: Style,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Single,
    Double,
    Literal,
    Folded,
}

impl Node {
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().iter().find(|(name, _)| name.text() == Some(key)).map(|(_, value)| value)
    }

    /// The text of any scalar, whatever its type.
    pub fn text(&self) -> Option<&str> {
        self.scalar().map(|scalar| scalar.text.as_str())
    }

    /// Empty unless this is a list.
    pub fn items(&self) -> &[Node] {
        if let Kind::List(items) = &self.kind { items } else { &[] }
    }

    /// A list's items, or a map's values.
    pub fn children(&self) -> impl Iterator<Item = &Node> {
        self.items().iter().chain(self.entries().iter().map(|(_, value)| value))
    }

    /// Empty unless this is a map.
    pub fn entries(&self) -> &[(Node, Node)] {
        if let Kind::Map(entries) = &self.kind { entries } else { &[] }
    }

    /// What a scalar is read as. Quotes make it text, and so does any tag that names no other type.
    pub fn typed(&self, schema: Schema) -> Option<Typed> {
        let Scalar { text, style } = self.scalar()?;
        Some(match self.tag.as_deref() {
            None if *style == Style::Plain => resolve(text, schema),
            Some("!!int" | "!!bool" | "!!timestamp") => resolve(text, schema),
            Some("!!float") => text.parse().map_or_else(|_| resolve(text, schema), Typed::Float),
            Some("!!null") => Typed::Null,
            _ => Typed::Text,
        })
    }

    /// For a scalar, gives `read` its decoded text, mapped back to the `file_text` that it was parsed from.
    pub fn with_source<T>(&self, file_text: &str, read: impl FnOnce(Source<'_>) -> T) -> Option<T> {
        let scalar = self.scalar()?;
        let embedding = match scalar.style {
            Style::Plain => Embedding::YamlPlain,
            Style::Single => Embedding::YamlSingle,
            Style::Double => Embedding::Backslashed('"'),
            Style::Literal | Style::Folded => Embedding::Block,
        };
        Some(read(Source { text: &scalar.text, anchors: &anchors::align(scalar, self.span, file_text), embedding }))
    }

    fn scalar(&self) -> Option<&Scalar> {
        if let Kind::Scalar(scalar) = &self.kind { Some(scalar) } else { None }
    }
}

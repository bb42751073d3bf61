//! HCL: bodies of blocks and attributes, and the template language of Terraform and OpenTofu.
//!
//! `scan` finds where strings, heredocs and tags end, and blanks them for hcl-edit, which parses what is left. `lower`
//! turns its tree into ours. `template` reads the inside of strings and template files, one tag at a time.

pub mod legacy;
mod lower;
mod scan;
mod template;
#[cfg(test)]
mod tests;
mod text;

use crate::ast::{Expr, Name, SyntaxError, Template};
use crate::{Embedding, Source, Span};
use lower::Lowering;

/// The call that `[for k, v in all : item if test]` lowers to. Its arguments are the collection, a lambda of key and
/// value that gives the item, and one for the test if there is one.
pub const FOR_LIST: &str = "[for]";
/// As `FOR_LIST`, but the lambda gives a list of the new key and value.
pub const FOR_MAP: &str = "{for}";
/// As `FOR_MAP`, for a value that ends in `...`: the values of each key are gathered in a list.
pub const FOR_GROUPS: &str = "{for...}";
/// The call that `all[*].field` lowers to, with the first two arguments of `FOR_LIST`.
pub const SPLAT: &str = "[*]";
/// The call around a last argument that ends in `...`.
pub const SPREAD: &str = "...";

#[derive(Debug, Default)]
pub struct Document {
    /// Empty when the structure is broken. A broken tag inside a string loses only itself.
    pub body: Body,
    pub errors: Vec<SyntaxError>,
}

#[derive(Debug, Default)]
pub struct Body {
    pub attributes: Vec<Attribute>,
    pub blocks: Vec<Block>,
}

/// A string without tags is an `ExprKind::Str`, `"${x}"` is a `Group`, and any other a `Capture`.
#[derive(Debug)]
pub struct Attribute {
    pub name: Name,
    pub value: Expr,
    /// From the name to the end of the value.
    pub span: Span,
}

#[derive(Debug)]
pub struct Block {
    pub kind: Name,
    pub labels: Vec<Name>,
    pub body: Body,
    /// The kind and the labels.
    pub head: Span,
    /// From the kind to the closing brace.
    pub span: Span,
}

impl Body {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    pub fn blocks<'b>(&'b self, kind: &'b str) -> impl Iterator<Item = &'b Block> {
        self.blocks.iter().filter(move |block| block.kind == kind)
    }
}

pub fn parse(source: Source<'_>) -> Document {
    let mut lowering = Lowering::new(source);
    match lowering.document() {
        Ok(body) => Document { body, errors: lowering.errors() },
        Err(error) => Document { body: Body::default(), errors: vec![error] },
    }
}

/// A template file, as `templatefile` reads it.
pub fn parse_template(source: Source<'_>) -> Template {
    let mut lowering = Lowering::new(source);
    let body = lowering.template(0..source.text.len(), text::Form::File);
    let tags = std::mem::take(&mut lowering.tags).into();
    Template { body, errors: lowering.errors(), embedding: source.embedding, tags, ..Template::default() }
}

/// For the quoted string or heredoc at `span` of `file_text`, gives `read` its decoded text, mapped back to the file.
/// HCL's own tags stay in it as they are written.
pub fn with_source<T>(file_text: &str, span: Span, read: impl FnOnce(Source<'_>) -> T) -> Option<T> {
    let source = Source::file(file_text);
    let string = scan::string(source, span.start as usize, 0).ok()??;
    let (text, anchors) = text::decoded(source, string.inside, string.form)?;
    let embedding = if string.form == text::Form::Quoted { Embedding::Backslashed('"') } else { Embedding::Block };
    (string.end == span.end as usize).then(|| read(Source { text: &text, anchors: &anchors, embedding }))
}

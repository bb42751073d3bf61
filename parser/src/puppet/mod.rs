//! The Puppet language, in manifests and in EPP.
//!
//! A block may open in one EPP tag and close in another, so a file is one run of tokens, in which text is a token too.
//! Variables keep their `$`. What the shared tree has no node for becomes a call of a name in [`construct`].

mod expression;
mod lex;
mod lower;
mod recover;
mod statement;
mod strings;
mod syntax;
mod tags;
#[cfg(test)]
mod tests;
mod token;

use crate::ast::{Block, Expr, Name, SyntaxError, Template};
use crate::{Embedding, MAX_TOKENS, Source, Span};

/// The names of the calls that stand for syntax. No function can have one.
pub mod construct {
    /// The type's name, then keys and values in turn. The key [`TITLE`] starts each body, and `*` gives a hash of more.
    pub const RESOURCE: &str = "{resource}";
    pub const TITLE: &str = ":";
    /// `File { ... }`, `File['a'] { ... }` or a collector's block: the reference, then keys and values in turn.
    pub const AMEND: &str = "{amend}";
    /// `File <| ... |>`, with the type.
    pub const COLLECT: &str = "{collect}";
    /// `a ~> b`
    pub const NOTIFY: &str = "{notify}";
    /// A type or a reference to a resource: its name, then what stands in its brackets.
    pub const TYPE: &str = "{type}";
    /// The parts of a string that interpolates.
    pub const STRING: &str = "{string}";
    pub const REGEX: &str = "{regex}";
    /// The word `default`.
    pub const DEFAULT: &str = "{default}";
    /// `a =~ b`
    pub const MATCH: &str = "{match}";
    /// Whether the subject of a `case` or selector fits one of the other arguments.
    pub const CASE: &str = "{case}";
    /// `a << b`
    pub const APPEND: &str = "{append}";
    /// The value of an EPP parameter: its name, its type or null, and its default if it has one.
    pub const PARAMETER: &str = "{parameter}";
}

#[derive(Debug, Default)]
pub struct Manifest {
    /// The code outside all definitions.
    pub body: Block,
    pub definitions: Vec<Definition>,
    /// With one, the rest is empty: Puppet reads no part of such a file.
    pub error: Option<SyntaxError>,
}

#[derive(Debug)]
pub struct Definition {
    pub kind: DefinitionKind,
    /// In full, in lower case and without a leading `::`. Empty for a node.
    pub name: Name,
    /// The keyword and the name.
    pub span: Span,
    /// From the keyword to the end of the body.
    pub extent: Span,
    pub parent: Option<Name>,
    pub parameters: Vec<TypedParameter>,
    /// For a type alias, the type.
    pub body: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefinitionKind {
    Class,
    DefinedType,
    Function,
    Node,
    TypeAlias,
}

#[derive(Debug)]
pub struct TypedParameter {
    pub name: Name,
    pub span: Span,
    pub declared: Option<Expr>,
    pub default: Option<Expr>,
}

/// The text of a string or heredoc that interpolates nothing, with its place in the file.
#[derive(Debug)]
pub struct Literal {
    text: String,
    anchors: Vec<(u32, u32)>,
    embedding: Embedding,
}

impl Literal {
    /// The one that starts at this offset of a manifest.
    pub fn at(manifest: &str, offset: usize) -> Option<Self> {
        lex::Lexer::new(Source::file(manifest)).literal(offset)
    }

    pub fn source(&self) -> Source<'_> {
        Source { text: &self.text, anchors: &self.anchors, embedding: self.embedding }
    }
}

pub fn parse_manifest(text: &str) -> Manifest {
    let lexemes = lex::Lexer::new(Source::file(text)).manifest();
    if let Some(last) = lexemes.get(MAX_TOKENS) {
        return Manifest { error: Some(SyntaxError::too_large(last.span)), ..Manifest::default() };
    }
    match statement::manifest(lexemes) {
        Ok((body, definitions)) => Manifest { body, definitions, error: None },
        Err(failure) => Manifest { error: Some(failure.error), ..Manifest::default() },
    }
}

pub fn parse_epp(source: Source<'_>) -> Template {
    let (lexemes, tags) = lex::Lexer::new(source).template();
    let (body, error) = match lexemes.get(MAX_TOKENS) {
        Some(last) => (Block::new(), Some(SyntaxError::too_large(last.span))),
        None => recover::template(lexemes),
    };
    Template {
        body,
        errors: error.into_iter().collect(),
        embedding: source.embedding,
        tags: tags.into(),
        ..Template::default()
    }
}

/// A class or type's name as Puppet compares it.
pub fn canonical(name: &str) -> Name {
    smol_str::StrExt::to_ascii_lowercase_smolstr(name.trim_start_matches("::"))
}

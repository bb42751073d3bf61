//! Jinja, with Ansible's and Salt's additions.
//!
//! `scan` finds the tags, `lex` turns each into tokens, `expression` and `statement` parse it alone, and `structure`
//! nests the results.

mod expression;
mod header;
mod lex;
mod lower;
mod scan;
mod statement;
mod structure;
mod syntax;
#[cfg(test)]
mod tests;
mod token;

use smol_str::SmolStr;

use crate::Source;
use crate::ast::{Stmt, Template};

/// The settings of a Jinja environment, under Jinja's names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Options {
    pub trim_blocks: bool,
    pub lstrip_blocks: bool,
    pub keep_trailing_newline: bool,
    pub block_start_string: SmolStr,
    pub block_end_string: SmolStr,
    pub variable_start_string: SmolStr,
    pub variable_end_string: SmolStr,
    pub comment_start_string: SmolStr,
    pub comment_end_string: SmolStr,
    pub line_statement_prefix: Option<SmolStr>,
    pub line_comment_prefix: Option<SmolStr>,
    pub newline_sequence: SmolStr,
    pub header: Header,
    /// A backslash in a string inside `{{ }}` stands for itself, as in Ansible's YAML files. Statements and bare
    /// expressions keep their escapes.
    pub literal_backslashes: bool,
    /// Accepts `import_yaml`, `load_yaml`, their kin, and `profile`.
    pub salt_tags: bool,
    pub extensions: Extensions,
}

/// Those of Jinja's own that add statements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Extensions {
    pub r#do: bool,
    pub loop_controls: bool,
}

impl Extensions {
    pub const ALL: Self = Self { r#do: true, loop_controls: true };

    /// The one that a statement needs, if it is not loaded.
    fn missing(self, statement: &str) -> Option<&'static str> {
        match statement {
            "do" if !self.r#do => Some("jinja2.ext.do"),
            "break" | "continue" if !self.loop_controls => Some("jinja2.ext.loopcontrols"),
            _ => None,
        }
    }
}

/// Which form of `#jinja2:` line may change the options.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Header {
    None,
    /// `#jinja2: trim_blocks: False`
    Ansible,
    /// `#jinja2: {"trim_blocks": true}`
    Salt,
}

impl Default for Options {
    /// Plain Jinja, but for `keep_trailing_newline`.
    fn default() -> Self {
        Self {
            trim_blocks: false,
            lstrip_blocks: false,
            keep_trailing_newline: true,
            block_start_string: SmolStr::new_inline("{%"),
            block_end_string: SmolStr::new_inline("%}"),
            variable_start_string: SmolStr::new_inline("{{"),
            variable_end_string: SmolStr::new_inline("}}"),
            comment_start_string: SmolStr::new_inline("{#"),
            comment_end_string: SmolStr::new_inline("#}"),
            line_statement_prefix: None,
            line_comment_prefix: None,
            newline_sequence: SmolStr::new_inline("\n"),
            header: Header::None,
            literal_backslashes: false,
            salt_tags: false,
            extensions: Extensions::ALL,
        }
    }
}

impl Options {
    /// For template files.
    pub fn ansible() -> Self {
        Self { trim_blocks: true, header: Header::Ansible, ..Self::default() }
    }

    pub fn salt() -> Self {
        Self { header: Header::Salt, salt_tags: true, ..Self::default() }
    }
}

pub fn parse(source: Source<'_>, options: &Options) -> Template {
    scan::template(source, options)
}

/// A bare expression, as in Ansible's `when:`. The body is one `Stmt::Emit`, or empty when there is an error.
pub fn parse_expression(source: Source<'_>, options: &Options) -> Template {
    let mut tokens = syntax::Tokens::default();
    let tag = source.span(0..source.text.len());
    let lexer = lex::Lexer { source, options, enclosure: lex::Enclosure::Bare };
    let (body, errors) = match lexer.run(0, &mut tokens).and_then(|_| statement::bare_expression(&mut tokens)) {
        Ok(expr) => (vec![Stmt::Emit { expr, tag }], Vec::new()),
        Err(error) => (Vec::new(), vec![error]),
    };
    Template { body, errors, embedding: source.embedding, ..Template::default() }
}

//! Ruby, and ERB in the two ways that Puppet and Chef compile it.
//!
//! `erb` turns a template into Ruby as its engine does, prism parses that, and the other modules lower the tree:
//!
//! | Ruby | becomes |
//! |---|---|
//! | `@x`, `Time`, `ERB::Util` | a `Name`, as written |
//! | `:a` | a string |
//! | a bare identifier that is no local | a function call |
//! | `f(a: 1)` | a call with a map as its last argument |
//! | `each` and its kin, as a statement | a loop, over the same call without its block |
//! | any other block, `&:name` | a lambda as the last argument |
//! | an operator that the tree lacks | a call in the filter style |
//! | `/a/i`, `1..2`, backticks | calls of `Regexp.new`, `Range.new` and `%x` |
//! | `alias a b` | a call of `alias_method` |
//! | `Constant[a]` | a call of the method `[]` |
//! | `return`, `raise` | `Continue`, which ends the running block. `raise` is first called without its arguments |

mod assignment;
mod call;
mod erb;
mod expression;
mod function;
mod lower;
mod statement;
#[cfg(test)]
mod tests;

use crate::Source;
use crate::ast::{SyntaxError, Template};

/// The variable that stands for every precedence level of Chef's attributes: `default`, `node.override` and so on.
pub const ATTRIBUTES: &str = "default";

/// The variable that holds what a Chef definition is given.
pub const PARAMS: &str = "params";

/// The function around an interpolated string in a template that has the target's syntax in it, as `"#{a}='#{b}'"` has.
pub const SYNTAX: &str = "(syntax)";

/// Whose way of compiling ERB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flavor {
    /// Ruby's own ERB, with the trim mode `-`.
    Puppet,
    /// Erubis, with Chef's objects as in `parse`.
    Erubis,
}

/// A Ruby file of a cookbook. `node` and `new_resource` are names, and their plain methods are fields.
pub fn parse(source: Source<'_>) -> Template {
    lower::template(source, &erb::Script::plain(source.text), true)
}

pub fn parse_erb(source: Source<'_>, flavor: Flavor) -> Template {
    let parse = |source: Source<'_>| {
        let script = erb::Script::compile(source.text, flavor);
        (lower::template(source, &script, flavor == Flavor::Erubis), script)
    };
    let (template, script) = parse(source);
    let Some(open) = script.unclosed(source.text).filter(|_| !template.errors.is_empty()) else { return template };
    // The tag has run on to the next one's end, and taken the text between for code.
    let mut text = source.text.to_owned();
    text.replace_range(open.clone(), &" ".repeat(open.len()));
    let error = SyntaxError::new(source.span(open.start..open.start + "<%".len()), "this tag is not closed");
    Template { errors: vec![error], ..parse(Source { text: &text, ..source }).0 }
}

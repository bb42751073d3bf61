//! Ruby's literals.

use super::common::{BACKSLASH_SINGLE, Escapes, add, keep};
use super::lex::code::Code;
use super::lex::literals::Literals;
use super::lex::quoting::{Other, Quoting, braced};
use super::lex::{is_name_char, run_len};
use super::{Booleans, Context, Format};
use crate::escape::Escape;

pub(super) static RUBY: Format = Format::new("ruby", |text, scan| CODE.scan(text, scan));

const SINGLE: Quoting = Quoting::new("'").multiline().backslash("\\'", "", Other::Kept);
const DOUBLE: Quoting = SINGLE.quoted_by("\"").backslash("", "abefnrstvxuo\n", Other::Dropped).expands(|text| {
    let name =
        text.strip_prefix("#$").or_else(|| text.strip_prefix("#@")).filter(|name| name.starts_with(is_name_char));
    name.map(|name| Ok((2 + run_len(name, is_name_char), ""))).or_else(|| braced(text, '#'))
});

static CODE: Code = Code {
    block_comments: &[("=begin", "\n=end"), ("%r{", "}"), ("%w[", "]"), ("%w(", ")"), ("%q(", ")"), ("%q{", "}")],
    heredoc: Some("<<"),
    regexes: true,
    ..Code::new(&[(SINGLE, &IN_SINGLE), (DOUBLE, &IN_DOUBLE)], &VALUE)
};
static LITERALS: Literals = Literals::new(&CODE, "nil", &["=>", ":"]);

const BACKSLASH_HASH: Escapes = &[Escape::backslash("\\\"#")];

static VALUE: Context = Context::new("a Ruby value", "Ruby", |token, _| LITERALS.read(token))
    .remedies(&[add('\'', BACKSLASH_SINGLE)])
    .booleans(Booleans::Typed);
static IN_SINGLE: Context = VALUE.variant("a single-quoted Ruby string", &[keep(BACKSLASH_SINGLE)]);
static IN_DOUBLE: Context = VALUE.variant("a double-quoted Ruby string", &[keep(BACKSLASH_HASH)]);

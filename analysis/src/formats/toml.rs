//! TOML.

use super::common::{Escapes, INSIDE_JSON, TO_JSON, keep, own};
use super::lex::code::Code;
use super::lex::literals::Literals;
use super::lex::quoting::{Other, Quoting};
use super::{Booleans, Context, Format, Reading, Remedy};
use crate::escape::Escape;

pub(super) static TOML: Format = Format::new("toml", |text, scan| CODE.scan(text, scan));

const LITERAL: Quoting = Quoting::new("'").refuses(|c| c.is_ascii_control() && !matches!(c, '\t' | '\n'));
const BASIC: Quoting = LITERAL.quoted_by("\"").backslash("\\\"", "btnfruU", Other::Refused);
const LONG_BASIC: Quoting = BASIC.quoted_by("\"\"\"").multiline().backslash("\\\"", "btnfruU\n", Other::Refused);
const LONG_LITERAL: Quoting = LITERAL.quoted_by("'''").multiline();

static CODE: Code = Code::new(
    &[(LONG_BASIC, &IN_LONG_BASIC), (LONG_LITERAL, &IN_LITERAL), (BASIC, &IN_BASIC), (LITERAL, &IN_LITERAL)],
    &VALUE,
);
static LITERALS: Literals =
    Literals { null: None, leading_zero: None, expressions: false, ..Literals::new(&CODE, "", &["="]) };

const WITH_DELETE: Escapes = &[Escape::JSON, Escape::replace("\x7f", "\\u007f")];
const SERIALISE: &[Remedy] = &[own(TO_JSON), own(WITH_DELETE)];

static VALUE: Context = Context::new("a TOML value", "TOML", read).remedies(SERIALISE).booleans(Booleans::Typed);
static IN_BASIC: Context = VALUE.variant("a TOML string", &[own(TO_JSON), keep(INSIDE_JSON), own(WITH_DELETE)]);
static IN_LONG_BASIC: Context = VALUE.variant("a multi-line TOML string", &[keep(INSIDE_JSON)]);
static IN_LITERAL: Context = VALUE.variant("a TOML literal string", SERIALISE);

fn read(token: &str, _: usize) -> Reading {
    let shape: String = token.chars().take(10).map(|c| if c.is_ascii_digit() { '0' } else { c }).collect();
    let is_date = shape == "0000-00-00" && token.chars().all(|c| c.is_ascii_digit() || "-:.+TZ ".contains(c));
    if is_date {
        return Reading::Text(token.to_owned());
    }
    // A multi-line string may end in one or two of its own quotes.
    let ends_in_quotes = |quoting: Quoting| {
        let string = quoting.take(token).filter(|string| string.fault.is_none())?;
        let rest = &token[string.len..];
        (matches!(rest.len(), 1 | 2) && quoting.close.starts_with(rest)).then(|| Reading::Text(string.text + rest))
    };
    [LONG_BASIC, LONG_LITERAL].into_iter().find_map(ends_in_quotes).unwrap_or_else(|| LITERALS.read(token))
}

//! The configuration of a NATS server.

use super::common::{BACKSLASH_DOUBLE, TO_QUOTED, add, keep, own};
use super::lex::REFUSES;
use super::lex::code::Code;
use super::lex::quoting::{Other, Quoting};
use super::{Context, Format, Reading};

pub(super) static NATS: Format = Format::new("nats", |text, scan| CODE.scan(text, scan));

const DOUBLE_QUOTES: Quoting = Quoting::new("\"").multiline().backslash("\\\"", "nrtx", Other::Refused);
const SINGLE_QUOTES: Quoting = Quoting::new("'").multiline();

static CODE: Code = Code {
    line_comments: &["#", "//"],
    word_extras: ".-/",
    ..Code::new(&[(DOUBLE_QUOTES, &DOUBLE), (SINGLE_QUOTES, &SINGLE)], &BARE)
};

static BARE: Context =
    Context::new("an unquoted NATS value", "NATS", read).remedies(&[own(TO_QUOTED), add('"', BACKSLASH_DOUBLE)]);
static DOUBLE: Context = BARE.variant("a double-quoted NATS string", &[own(TO_QUOTED), keep(BACKSLASH_DOUBLE)]);
static SINGLE: Context = BARE.variant("a single-quoted NATS string", BARE.remedies);

fn read(token: &str, _: usize) -> Reading {
    match [DOUBLE_QUOTES, SINGLE_QUOTES].iter().find_map(|quoting| quoting.whole(token)) {
        Some(string) => string.into(),
        // A list, a map or a variable is the file's own syntax.
        None if token.starts_with(['[', '{', '$']) => Reading::Text(token.to_owned()),
        None if token.contains([' ', '\t', '\n', ';', ',', ']', '}', '\'']) => Reading::Fault("ends the value early"),
        None if token.starts_with('(') => Reading::Fault(REFUSES),
        None => Reading::Text(token.to_owned()),
    }
}

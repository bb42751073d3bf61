//! JSON. The lexer also passes over the comments that some consumers allow.

use serde_json::Value;

use super::common::{INSIDE_JSON, TO_JSON, keep, own};
use super::lex::code::Code;
use super::lex::quoting::{Other, Quoting};
use super::lex::{REFUSES, only_marks};
use super::{Booleans, Context, Format, Reading};

pub(crate) static JSON: Format =
    Format::new("json", |text, scan| CODE.scan(text, scan)).broken_by_bom("most JSON parsers refuse the file");

const STRING: Quoting = Quoting::new("\"").backslash("\\\"/", "bfnrtuD", Other::Refused).refuses(|c| c < ' ');

static CODE: Code =
    Code { line_comments: &["//", "#"], block_comments: &[("/*", "*/")], ..Code::new(&[(STRING, &IN_STRING)], &VALUE) };

static VALUE: Context = Context::new("a JSON value", "JSON", read).remedies(&[own(TO_JSON)]).booleans(Booleans::Typed);
static IN_STRING: Context = VALUE.variant("a JSON string", &[own(TO_JSON), keep(INSIDE_JSON)]);

fn read(token: &str, _: usize) -> Reading {
    match STRING.whole(token) {
        Some(string) => string.into(),
        None if only_marks(token) => Reading::Text(token.to_owned()),
        None => serde_json::from_str::<Value>(token).map_err(|_| REFUSES).into(),
    }
}

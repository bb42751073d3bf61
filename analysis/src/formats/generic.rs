//! Fallbacks for a file of which we know only the shape of a line. Only a line break is sure to break them.

use super::common::{ANY_READER, ONE_LINE};
use super::lex::quoting::{Other, Quoting};
use super::lex::settings::{Continuation, Settings, Values, one_line, unwrapped};
use super::{Context, Format, Reading, shell};

pub(super) static KEY_VALUE: Format =
    Format { generic: true, ..Format::new("key-value", |text, scan| ASSIGNED.scan(&Values::all(&VALUE), text, scan)) };
pub(super) static SPACED: Format =
    Format { generic: true, ..Format::new("directives", |text, scan| WORDS.scan(&Values::all(&VALUE), text, scan)) };

static ASSIGNED: Settings = Settings { comments: "#;", separators: "=", continuation: Continuation::Backslash };
static WORDS: Settings = Settings { separators: " \t", ..ASSIGNED };

static VALUE: Context = Context::new("a setting's line", ANY_READER, read).advice(ONE_LINE);

/// As it stands, or with the quotes of any usual kind read.
fn read(token: &str, _: usize) -> Reading {
    const STRING: Quoting = Quoting::new("\"").multiline().backslash("\\\"'", "nrtuD", Other::Kept);
    let joined = token.replace("\\\n", " ");
    let line = one_line(&joined);
    let string = [STRING, STRING.quoted_by("'").doubled()].iter().find_map(|quoting| quoting.whole(token));
    let string = string.map_or_else(|| line.into(), Reading::from);
    Reading::Either(vec![line.into(), line.map(unwrapped).into(), string, shell::assigned(token).into()])
}

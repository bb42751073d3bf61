//! The file of a Nomad `template` with `env = true`, as go-envparse reads it.

use super::common::{INSIDE_JSON, TO_JSON, keep, own};
use super::lex::quoting::{Other, Quoting};
use super::lex::settings::{Continuation, Settings, Values, one_line};
use super::lex::{BLANKS, Read};
use super::{Context, Format};

pub(crate) static NOMAD_ENV: Format = Format::new("nomad-env", |text, scan| {
    LINES.scan(&Values { bare: &BARE, single: &QUOTED, double: &QUOTED }, text, scan);
});

static LINES: Settings = Settings { comments: "#", separators: "=", continuation: Continuation::None };

static BARE: Context = Context::new("an unquoted value in Nomad's env file", "Nomad", |token, _| read(token).into())
    .remedies(&[own(TO_JSON)]);
static QUOTED: Context = BARE.variant("a quoted value in Nomad's env file", &[own(TO_JSON), keep(INSIDE_JSON)]);

/// Quotes count anywhere in the value, and so does a `#` outside them.
fn read(token: &str) -> Read<String> {
    const STRINGS: [Quoting; 2] = [Quoting::new("'"), Quoting::new("\"").backslash("\\\"/", "bfnrtuD", Other::Refused)];
    let (mut rest, mut value) = (one_line(token)?, String::new());
    if rest.contains(|c: char| c < ' ') {
        return Err("refuses the file");
    }
    loop {
        let (bare, more) = rest.split_at(rest.find(['"', '\'', '#']).unwrap_or(rest.len()));
        let Some(string) = STRINGS.iter().find_map(|quoting| quoting.take(more)) else {
            return Ok(value + bare.trim_end_matches(BLANKS));
        };
        string.fault.map_or(Ok(()), Err)?;
        value.extend([bare, &string.text]);
        rest = &more[string.len..];
    }
}

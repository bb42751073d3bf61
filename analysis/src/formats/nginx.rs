//! nginx's configuration.

use super::common::{BACKSLASH_DOUBLE, BACKSLASH_SINGLE, add, keep};
use super::lex::directives::Directives;
use super::lex::quoting::{Other, Quoting, braced_variable};
use super::lex::words::{Hash, Words};
use super::lex::{Read, bracketed_len, is_name_char, run_len};
use super::{Booleans, Context, Format, Reading, Role, Scan};

pub(super) static NGINX: Format = Format::new("nginx", |text, scan| DIRECTIVES.scan(text, scan))
    .broken_by_bom("nginx refuses the first line as an unknown directive");

const BARE: Quoting = Quoting::BARE.backslash("\\\"'", "nrt", Other::Kept).expands(variable);

pub(super) static WORDS: Words = Words {
    stops: ";{",
    stop_fault: "ends the directive there",
    multiline: true,
    ..Words::new(BARE, &[BARE.quoted_by("\"").multiline(), BARE.quoted_by("'").multiline()], Hash::WordStart)
};

static DIRECTIVES: Directives =
    Directives { switch: |_| Some(&SWITCH), body: skip_lua, ..Directives::new(&WORDS, &WORD, &[&DOUBLE, &SINGLE]) };

static WORD: Context = Context::new("an unquoted nginx argument", "nginx", read)
    .role(Role::Word)
    .remedies(&[add('"', BACKSLASH_DOUBLE)])
    .advice("nginx has no escape for `$`: write it as a variable that a `geo` block sets to \"$\"");
static SWITCH: Context = Context { booleans: Booleans::Words { pairs: &[("on", "off")], ignore_case: true }, ..WORD };
static DOUBLE: Context = WORD.variant("a double-quoted nginx argument", &[keep(BACKSLASH_DOUBLE)]);
static SINGLE: Context = WORD.variant("a single-quoted nginx argument", &[keep(BACKSLASH_SINGLE)]);

fn read(token: &str, _: usize) -> Reading {
    // The `;` that follows must still end the directive.
    match (WORDS.split(token), WORDS.split(&format!("{token};"))) {
        (Ok(_), Ok(_)) if token.ends_with('\\') => Reading::Fault("takes the `;` for a part of the value"),
        (Ok(_), Ok(_)) => Reading::Fault("takes the rest of the line for a comment"),
        (words, _) => words.into(),
    }
}

/// A variable that nginx is likely to know is meant, and reads as it is written. Any other reads as nothing.
fn variable(text: &str) -> Option<Read<(usize, &str)>> {
    const SHORT_NAMES: [&str; 10] =
        ["host", "hostname", "scheme", "uri", "args", "request", "status", "https", "msec", "backend"];
    let rest = text.strip_prefix('$')?;
    let length = match braced_variable(text) {
        Some(Ok((length, _))) => length,
        Some(fault) => return Some(fault),
        None => 1 + run_len(rest, is_name_char),
    };
    let name = text[1..length].trim_matches(['{', '}']);
    let is_capture = name.len() == 1 && name.starts_with(|c: char| c.is_ascii_digit());
    let known = name.is_empty() || is_capture || name.contains('_') || SHORT_NAMES.contains(&name);
    Some(Ok((length, if known { &text[..length] } else { "" })))
}

fn skip_lua(name: &str, text: &str, at: usize, _: &mut Scan) -> usize {
    if !(name.ends_with("_by_lua_block") && text[at..].starts_with('{')) {
        return at;
    }
    bracketed_len(&text[at..], b'{', b'}').map_or(text.len(), |length| at + length - 1)
}

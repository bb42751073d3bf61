//! Apache httpd's configuration.

use super::common::{BACKSLASH_DOUBLE, BACKSLASH_SINGLE, add, keep};
use super::lex::directives::Directives;
use super::lex::quoting::{Other, Quoting, braced_reference};
use super::lex::words::{Hash, Words};
use super::{Booleans, Context, Format, Role};

pub(super) static APACHE: Format = Format::new("apache", |text, scan| DIRECTIVES.scan(text, scan));

const BARE: Quoting = Quoting::BARE.backslash("\\", "\n", Other::Kept).expands(braced_reference);
const DOUBLE_QUOTES: Quoting = BARE.quoted_by("\"").backslash("\\\"", "\n", Other::Kept);
const SINGLE_QUOTES: Quoting = BARE.quoted_by("'").backslash("\\'", "\n", Other::Kept);

static WORDS: Words = Words::new(BARE, &[DOUBLE_QUOTES, SINGLE_QUOTES], Hash::LineStart);
static DIRECTIVES: Directives = Directives { switch, ..Directives::new(&WORDS, &WORD, &[&DOUBLE, &SINGLE]) };

/// The directives of httpd 2.4's own modules for which `apache2 -t` takes `On` and `Off`, and refuses `false`.
const SWITCHES: &str = include_str!("apache-switches.txt");

fn switch(directive: &str) -> Option<&'static Context> {
    SWITCHES.split_ascii_whitespace().any(|name| name.eq_ignore_ascii_case(directive)).then_some(&SWITCH)
}

static WORD: Context = Context::new("an unquoted Apache argument", "Apache", |token, _| WORDS.read(token))
    .role(Role::Word)
    .remedies(&[add('"', BACKSLASH_DOUBLE)])
    .advice("Apache has no escape for a line break or `${`: read the value from a file");
static SWITCH: Context = Context { booleans: Booleans::Words { pairs: &[("On", "Off")], ignore_case: true }, ..WORD };
static DOUBLE: Context = WORD.variant("a double-quoted Apache argument", &[keep(BACKSLASH_DOUBLE)]);
static SINGLE: Context = WORD.variant("a single-quoted Apache argument", &[keep(BACKSLASH_SINGLE)]);

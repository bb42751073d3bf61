//! HAProxy's configuration.

use super::common::{BACKSLASH_DOLLAR, Escapes, ONE_LINE, add, keep};
use super::lex::directives::Directives;
use super::lex::quoting::{Other, Quoting, variable};
use super::lex::words::{Hash, Words};
use super::{Context, Format, Role, Wants, shell};
use crate::escape::Escape;

pub(super) static HAPROXY: Format = Format::new("haproxy", |text, scan| {
    DIRECTIVES.scan(text, scan);
    scan.wants_after(text, " password", Wants::Hash);
});

const BARE: Quoting = Quoting::BARE.backslash("\\\"' #", "nrtx", Other::Kept);
const DOUBLE_QUOTES: Quoting = BARE.quoted_by("\"").backslash("\\\"' #$", "nrtx", Other::Kept).expands(variable);

static WORDS: Words = Words::new(BARE, &[DOUBLE_QUOTES, Quoting::new("'")], Hash::Anywhere).joined();
static DIRECTIVES: Directives = Directives::new(&WORDS, &WORD, &[&DOUBLE, &SINGLE]);

const BACKSLASHED: Escapes = &[Escape::backslash("\\\"' #")];

static WORD: Context = Context::new("an unquoted HAProxy argument", "HAProxy", |token, _| WORDS.read(token))
    .role(Role::Word)
    .remedies(&[keep(shell::AS_WORD), add('\'', shell::IN_SINGLE), keep(BACKSLASHED)])
    .advice(ONE_LINE);
static DOUBLE: Context = WORD.variant("a double-quoted HAProxy argument", &[keep(BACKSLASH_DOLLAR)]);
static SINGLE: Context = WORD.variant("a single-quoted HAProxy argument", &[keep(shell::IN_SINGLE)]);

//! The configuration of Redis, Valkey and their sentinels.

use super::common::{BACKSLASH_DOUBLE, Escapes, add, keep};
use super::lex::directives::Directives;
use super::lex::quoting::{Other, Quoting};
use super::lex::words::{Hash, Words};
use super::{Booleans, Context, Format, Role};
use crate::escape::Escape;

pub(super) static REDIS: Format = Format::new("redis", |text, scan| DIRECTIVES.scan(text, scan));

const DOUBLE_QUOTES: Quoting = Quoting::new("\"").backslash("", "nrtbax", Other::Dropped);
const SINGLE_QUOTES: Quoting = Quoting::new("'").backslash("'", "", Other::Kept);

static WORDS: Words = Words::new(Quoting::BARE, &[DOUBLE_QUOTES, SINGLE_QUOTES], Hash::LineStart).joined();
static DIRECTIVES: Directives =
    Directives { switch: |_| Some(&SWITCH), ..Directives::new(&WORDS, &WORD, &[&DOUBLE, &SINGLE]) };

/// JSON would not do: Redis reads no `\u` escape.
const WITH_LINES: Escapes = &[Escape::backslash("\\\""), Escape::replace("\n", "\\n")];

static WORD: Context = Context::new("an unquoted Redis argument", "Redis", |token, _| WORDS.read(token))
    .role(Role::Word)
    .remedies(&[add('"', BACKSLASH_DOUBLE), add('"', WITH_LINES)]);
static SWITCH: Context = Context { booleans: Booleans::Words { pairs: &[("yes", "no")], ignore_case: true }, ..WORD };
static DOUBLE: Context = WORD.variant("a double-quoted Redis argument", &[keep(BACKSLASH_DOUBLE), keep(WITH_LINES)]);
static SINGLE: Context = WORD.variant("a single-quoted Redis argument", WORD.remedies);

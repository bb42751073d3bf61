//! postgresql.conf.

use super::common::{Escapes, add, keep};
use super::lex::quoting::{Other, Quoting};
use super::lex::settings::{Continuation, Settings, Values, one_line};
use super::lex::{REFUSES, is_name_char};
use super::{Context, Format, Reading};
use crate::escape::Escape;

pub(super) static POSTGRESQL: Format = Format::new("postgresql-conf", |text, scan| {
    LINES.scan(&Values { bare: &BARE, single: &QUOTED, double: &BARE }, text, scan);
});

static LINES: Settings = Settings { comments: "#", separators: "= \t", continuation: Continuation::None };

const IN_QUOTES: Escapes = &[Escape::replace("\\", "\\\\"), Escape::replace("'", "''")];

static BARE: Context =
    Context::new("an unquoted PostgreSQL setting", "PostgreSQL", read).remedies(&[add('\'', IN_QUOTES)]);
static QUOTED: Context = BARE.variant("a quoted PostgreSQL setting", &[keep(IN_QUOTES)]);

fn read(token: &str, _: usize) -> Reading {
    const STRING: Quoting = Quoting::new("'").doubled().backslash("", "bfnrto", Other::Dropped);
    if let Some(string) = STRING.whole(token) {
        return string.into();
    }
    let word = one_line(token).map(|line| line.split('#').next().unwrap_or(line).trim_ascii_end());
    let is_word = |word: &str| {
        word.starts_with(|c| is_name_char(c) || "+-.".contains(c))
            && word.chars().all(|c| is_name_char(c) || !c.is_ascii() || "+-.:/".contains(c))
    };
    word.and_then(|word| if is_word(word) { Ok(word) } else { Err(REFUSES) }).into()
}

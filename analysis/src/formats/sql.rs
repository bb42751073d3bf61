//! SQL's strings and identifiers. MySQL reads backslashes, and the standard does not.

use super::common::{DOUBLE_SINGLE_QUOTES, Escapes, STATEMENT, add, keep};
use super::lex::code::Code;
use super::lex::quoting::{Other, Quoting};
use super::lex::{Read, is_name_char};
use super::{Context, Format, Reading, Wants};
use crate::escape::Escape;

/// For a database that we cannot tell.
pub(super) static SQL: Format = Format::new("sql", |text, scan| ANY_CODE.scan(text, scan));
pub(super) static MYSQL: Format = Format::new("mysql", |text, scan| {
    MYSQL_CODE.scan(text, scan);
    scan.wants_after(text, "by password", Wants::Hash);
});

const DATABASE: &str = "the database";
const STANDARD: Quoting = Quoting::new("'").multiline().doubled();
const WITH_BACKSLASH: Quoting = STANDARD.backslash("", "0bnrt", Other::Dropped);
const QUOTED_NAME: Quoting = STANDARD.quoted_by("\"");
const TICKED_NAME: Quoting = STANDARD.quoted_by("`");

static ANY_CODE: Code = Code {
    line_comments: &["--"],
    block_comments: &[("/*", "*/")],
    word_extras: "",
    after_word: |word| if names_an_object(word) { &NAME } else { &STATEMENT },
    ..Code::new(&[(STANDARD, &STRING), (QUOTED_NAME, &IN_QUOTES), (TICKED_NAME, &IN_TICKS)], &STATEMENT)
};
static MYSQL_CODE: Code = Code {
    line_comments: &["--", "#"],
    strings: &[
        (WITH_BACKSLASH, &MYSQL_SINGLE),
        (WITH_BACKSLASH.quoted_by("\""), &MYSQL_DOUBLE),
        (TICKED_NAME, &IN_TICKS),
    ],
    after_word: |word| if names_an_object(word) { &MYSQL_NAME } else { &STATEMENT },
    ..ANY_CODE
};

const DOUBLE_QUOTES: Escapes = &[Escape::replace("\"", "\"\"")];
const DOUBLE_TICKS: Escapes = &[Escape::replace("`", "``")];
const MYSQL_IN_SINGLE: Escapes = &[Escape::replace("\\", "\\\\"), Escape::replace("'", "''")];
const MYSQL_IN_DOUBLE: Escapes = &[Escape::replace("\\", "\\\\"), Escape::replace("\"", "\"\"")];

static STRING: Context = Context::new("an SQL string", DATABASE, |token, _| {
    Reading::Either(vec![string(STANDARD, token).into(), string(WITH_BACKSLASH, token).into()])
})
.remedies(&[keep(DOUBLE_SINGLE_QUOTES)]);
static MYSQL_SINGLE: Context = Context::new("a MySQL string", "MySQL", |token, _| string(WITH_BACKSLASH, token).into())
    .remedies(&[keep(MYSQL_IN_SINGLE)]);
static MYSQL_DOUBLE: Context = MYSQL_SINGLE.variant("a double-quoted MySQL string", &[keep(MYSQL_IN_DOUBLE)]);

static NAME: Context = Context::new("a bare SQL identifier", DATABASE, read_name).remedies(&[add('"', DOUBLE_QUOTES)]);
static MYSQL_NAME: Context = NAME.variant("a bare MySQL identifier", &[add('`', DOUBLE_TICKS)]);
static IN_QUOTES: Context = NAME.variant("a quoted SQL identifier", &[keep(DOUBLE_QUOTES)]);
static IN_TICKS: Context = NAME.variant("a quoted MySQL identifier", &[keep(DOUBLE_TICKS)]);

fn names_an_object(keyword: &str) -> bool {
    "role user database schema table view index extension keyspace tablespace owner exists use into to on"
        .split(' ')
        .any(|known| keyword.eq_ignore_ascii_case(known))
}

fn string(quoting: Quoting, token: &str) -> Read<String> {
    quoting.whole(token).or_else(|| quoting.quoted_by("\"").whole(token)).unwrap_or(Err("finds no string"))
}

fn read_name(token: &str, _: usize) -> Reading {
    let quoted = [QUOTED_NAME, TICKED_NAME, STANDARD].iter().find_map(|quoting| quoting.whole(token));
    // `db.*`, `'user'@'host'` and lists of names are meant.
    let is_name = |part: &str| {
        let is_quoted = part.len() > 1 && part.starts_with(['"', '\'', '`']) && part.ends_with(&part[..1]);
        is_quoted
            || part == "*"
            || (!part.is_empty() && part.chars().all(|c| is_name_char(c) || c == '$' || !c.is_ascii()))
    };
    let has_parts = token.contains(['.', '@', ',']);
    match quoted {
        Some(name) if name.is_ok() || !has_parts => name.into(),
        _ if token.contains("'@'") || token.split(['.', '@', ',']).map(str::trim).all(is_name) => {
            Reading::Text(token.to_owned())
        }
        _ => Reading::Fault("refuses the statement"),
    }
}

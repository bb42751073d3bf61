//! Contexts and remedies that many formats share.

use super::lex::settings::one_line;
use super::{Context, Quotes, Reading, Remedy, Role};
use crate::escape::Escape;

/// For contexts that no one program reads.
pub(super) const ANY_READER: &str = "the file's reader";
pub(super) const ONE_LINE: &str = "keep the value on one line, or give it a file of its own";

pub(super) static STATEMENT: Context = Context::new("a statement", ANY_READER, as_it_is).role(Role::Statement);
pub(super) static RAW_LINES: Context = Context::new("a block of text", ANY_READER, as_it_is).role(Role::Lines);
pub(super) static KEY: Context =
    Context::new("the name of a setting", ANY_READER, |token, _| one_line(token).into()).role(Role::Key);
pub(super) static COMMENT: Context = Context::new("a comment", ANY_READER, read_comment)
    .role(Role::Comment)
    .advice("start each line of the value with the comment sign");
pub(super) static BLOCK_COMMENT: Context = Context::new("a comment", ANY_READER, read_block_comment)
    .role(Role::Comment)
    .advice("keep what closes the comment out of the value");

fn as_it_is(token: &str, _: usize) -> Reading {
    Reading::Text(token.to_owned())
}

fn read_comment(token: &str, _: usize) -> Reading {
    let sign = token.chars().next().unwrap_or('#');
    let mut later = token.lines().skip(1).map(str::trim_ascii);
    if later.all(|line| line.is_empty() || line.starts_with([sign, '#'])) {
        return Reading::Text(token.to_owned());
    }
    Reading::Fault("takes what follows the line break for a setting or a command")
}

fn read_block_comment(token: &str, _: usize) -> Reading {
    let closer = if token.starts_with("<!--") { "-->" } else { "*/" };
    if token.strip_suffix(closer).unwrap_or(token).contains(closer) {
        return Reading::Fault("ends the comment early");
    }
    Reading::Text(token.to_owned())
}

pub(super) const fn keep(escapes: &'static [Escape]) -> Remedy {
    Remedy { escapes, quotes: Quotes::Keep }
}

pub(super) const fn own(escapes: &'static [Escape]) -> Remedy {
    Remedy { escapes, quotes: Quotes::Own }
}

pub(super) const fn add(quote: char, escapes: &'static [Escape]) -> Remedy {
    Remedy { escapes, quotes: Quotes::Add(quote) }
}

/// Lists of escapes are constants because a temporary one does not live long enough.
pub(super) type Escapes = &'static [Escape];

pub(super) const TO_JSON: Escapes = &[Escape::JSON];
pub(super) const INSIDE_JSON: Escapes = &[Escape::JSON, Escape::Unwrap];
pub(super) const TO_QUOTED: Escapes = &[Escape::Quoted];
pub(super) const DOUBLE_SINGLE_QUOTES: Escapes = &[Escape::replace("'", "''")];
pub(super) const BACKSLASH_DOUBLE: Escapes = &[Escape::backslash("\\\"")];
pub(super) const BACKSLASH_DOLLAR: Escapes = &[Escape::backslash("\\\"$")];
pub(super) const BACKSLASH_SINGLE: Escapes = &[Escape::backslash("\\'")];
pub(super) const INDENT: Escapes = &[Escape::Indent { width: 0, first: false, newline: false }];

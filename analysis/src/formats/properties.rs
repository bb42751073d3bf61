//! Java's properties files, read as UTF-8.

use super::common::{Escapes, keep};
use super::lex::quoting::{Other, Quoting};
use super::lex::settings::{Continuation, Settings, Values};
use super::lex::{BLANKS, NEXT_LINE};
use super::{Context, Format, Reading};
use crate::escape::Escape;

pub(super) static PROPERTIES: Format =
    Format::new("properties", |text, scan| LINES.scan(&Values::all(&VALUE), text, scan))
        .broken_by_bom("Java takes it for part of the first key");

static LINES: Settings = Settings { comments: "#!", separators: "=: \t", continuation: Continuation::Backslash };

const BACKSLASHES: Escapes = &[Escape::replace("\\", "\\\\")];
const AS_ASCII: Escapes = &[Escape::ASCII_JSON, Escape::Unwrap, Escape::replace(" ", "\\ ")];
const ON_ONE_LINE: Escapes = &[
    Escape::replace("\\", "\\\\"),
    Escape::replace("\n", "\\n"),
    Escape::replace("\r", "\\r"),
    Escape::replace(" ", "\\ "),
];

static VALUE: Context =
    Context::new("a Java property", "Java", read).remedies(&[keep(BACKSLASHES), keep(AS_ASCII), keep(ON_ONE_LINE)]);

fn read(token: &str, _: usize) -> Reading {
    const TEXT: Quoting = Quoting::BARE.backslash("", "tnrfuD\n", Other::Dropped);
    let lines: Vec<&str> = token.trim_end_matches(['\n', '\r']).split("\\\n").collect();
    let joined: String = lines.iter().map(|line| line.trim_start_matches(BLANKS)).collect();
    if joined.contains(['\n', '\r']) { Err(NEXT_LINE) } else { TEXT.decode(&joined) }.into()
}

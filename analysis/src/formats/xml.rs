//! XML: text, attribute values, CDATA sections and comments.

use std::ops::Range;

use super::common::{BLOCK_COMMENT, Escapes, STATEMENT, keep};
use super::lex::quoting::Quoting;
use super::lex::{REFUSES, Read, has_mark, lines, only_marks, run_len, trimmed};
use super::place::Place;
use super::{Context, Format, Reading, Scan};
use crate::escape::Escape;

pub(super) static XML: Format = Format::new("xml", scan);

const CHARACTERS: Quoting = Quoting::BARE.multiline().refuses(|c| c < ' ' && !matches!(c, '\t' | '\n' | '\r'));

const ENTITIES: Escapes = &[Escape::Xml { quotes: true }];
const TEXT_ENTITIES: Escapes = &[Escape::Xml { quotes: false }];
const WITH_WHITE_SPACE: Escapes = &[
    Escape::Xml { quotes: true },
    Escape::replace("\n", "&#10;"),
    Escape::replace("\r", "&#13;"),
    Escape::replace("\t", "&#9;"),
];
const SPLIT_SECTION: Escapes = &[Escape::replace("]]>", "]]]]><![CDATA[>")];

static TEXT: Context = Context::new("XML text", "XML", read_text).remedies(&[keep(ENTITIES), keep(TEXT_ENTITIES)]);
static ATTRIBUTE: Context =
    Context::new("an XML attribute", "XML", read_attribute).remedies(&[keep(ENTITIES), keep(WITH_WHITE_SPACE)]);
static CDATA: Context = Context::new("a CDATA section", "XML", read_section).remedies(&[keep(SPLIT_SECTION)]);

fn scan(text: &str, scan: &mut Scan) {
    // The element just opened, and the text of the last `<name>`, which names a `<value>`.
    let (mut element, mut name) = ("", "");
    let mut at = 0;
    while at < text.len() {
        let rest = &text[at..];
        let through = |closer: &str| at..rest.find(closer).map_or(text.len(), |length| at + length + closer.len());
        let key = if element == "value" { name } else { element };
        at = if rest.starts_with("<!--") {
            land(Place::new(&BLOCK_COMMENT, through("-->")), text, scan)
        } else if rest.starts_with("<![CDATA[") {
            land(Place::new(&CDATA, through("]]>")).key(key), text, scan)
        } else if let Some(tag) = rest.strip_prefix('<') {
            element = &tag[..run_len(tag, |c| !c.is_ascii_whitespace() && !"/<>".contains(c))];
            attributes(text, at + 1 + element.len(), scan)
        } else {
            let run = at..at + run_len(rest, |c| c != '<');
            name = if matches!(element, "name" | "key") { text[run.clone()].trim_ascii() } else { name };
            land_text(text, run.clone(), key, scan);
            run.end
        };
    }
}

fn land(place: Place, text: &str, scan: &mut Scan) -> usize {
    place.land(text, scan);
    place.token.end
}

fn land_text(text: &str, run: Range<usize>, key: &str, scan: &mut Scan) {
    if !has_mark(&text[run.clone()]) {
        return;
    }
    let is_leaf = !key.is_empty() && text[run.end..].starts_with("</") && !text[run.clone()].contains('\n');
    for line in lines(&text[..run.end], run.start).map(|line| trimmed(text, line)) {
        // Among elements, or on a line of its own, a hole may well be markup.
        let context = if !is_leaf && only_marks(&text[line.clone()]) { &STATEMENT } else { &TEXT };
        Place::new(context, line).key(key).land(text, scan);
    }
}

/// Reads to the end of a tag.
fn attributes(text: &str, mut at: usize, scan: &mut Scan) -> usize {
    let mut name = "";
    loop {
        let before = &text[at..at + run_len(&text[at..], |c| !"\"'<>".contains(c))];
        at += before.len();
        let Some(quote) = text[at..].chars().next().filter(|&c| c != '<' && c != '>') else {
            return at + usize::from(text[at..].starts_with('>'));
        };
        let Some(length) = text[at + 1..].find(quote) else { return text.len() };
        let attribute = before.trim_end_matches(['=', ' ']).split_ascii_whitespace().next_back().unwrap_or_default();
        name = if matches!(attribute, "name" | "key") { &text[at + 1..at + 1 + length] } else { name };
        let key = if attribute == "value" && !name.is_empty() { name } else { attribute };
        at = land(Place::new(&ATTRIBUTE, at..at + length + 2).in_quotes().key(key), text, scan);
    }
}

fn read_text(token: &str, _: usize) -> Reading {
    if token.starts_with("<![CDATA[") {
        return read_section(token, 0);
    }
    if token.contains("]]>") { Err(REFUSES) } else { decoded(&token.replace("\r\n", "\n").replace('\r', "\n")) }.into()
}

fn read_attribute(token: &str, _: usize) -> Reading {
    let value = ["\"", "'"].into_iter().find_map(|quote| CHARACTERS.quoted_by(quote).whole(token));
    value.unwrap_or(Err(REFUSES)).and_then(|value| decoded(&value.replace(['\t', '\n', '\r'], " "))).into()
}

fn read_section(token: &str, _: usize) -> Reading {
    let inside = token.strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>"));
    let sections = inside.ok_or(REFUSES).map(|inside| inside.split("]]><![CDATA["));
    let decode = |section: &str| if section.contains("]]>") { Err(REFUSES) } else { CHARACTERS.decode(section) };
    sections.and_then(|sections| sections.map(decode).collect::<Read<String>>()).into()
}

fn decoded(text: &str) -> Read<String> {
    const BAD_ENTITY: &str = "refuses the `&`, which starts no known entity";
    if text.contains('<') {
        return Err("takes the `<` for the start of a tag");
    }
    let mut parts = text.split('&');
    let mut out = CHARACTERS.decode(parts.next().unwrap_or_default())?;
    for part in parts {
        let (entity, rest) = part.split_once(';').ok_or(BAD_ENTITY)?;
        out.push(character(entity).ok_or(BAD_ENTITY)?);
        out.push_str(&CHARACTERS.decode(rest)?);
    }
    Ok(out)
}

fn character(entity: &str) -> Option<char> {
    const NAMED: [(&str, char); 5] = [("amp", '&'), ("lt", '<'), ("gt", '>'), ("quot", '"'), ("apos", '\'')];
    let Some(number) = entity.strip_prefix('#') else {
        return NAMED.iter().find(|(name, _)| *name == entity).map(|&(_, character)| character);
    };
    char::from_u32(number.strip_prefix('x').map_or_else(|| number.parse(), |hex| u32::from_str_radix(hex, 16)).ok()?)
}

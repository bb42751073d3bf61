//! URLs and connection strings, anywhere in a text. Only the user, the password and query values are judged: a hole
//! anywhere else is usually meant to hold slashes or colons.

use std::ops::Range;

use super::common::{Escapes, keep};
use super::lex::{Read, is_name_char, run_len};
use super::place::Place;
use super::{Context, Format, Reading, Scan};
use crate::escape::Escape;

pub(crate) static URL: Format = Format::new("url", scan);

const ENCODE: Escapes = &[Escape::URL];
const FORM_ENCODE: Escapes = &[Escape::Url { keeps: "", space_as_plus: true }];
const PARSER: &str = "a URL parser";

static USER: Context = Context::new("the user name of a URL", PARSER, |token, _| match token.contains(':') {
    true => Reading::Fault("takes what follows the `:` for the password"),
    false => read_userinfo(token).into(),
})
.remedies(&[keep(ENCODE)]);
static PASSWORD: Context =
    Context::new("the password of a URL", PARSER, |token, _| read_userinfo(token).into()).remedies(&[keep(ENCODE)]);
static QUERY_VALUE: Context =
    Context::new("a query value of a URL", PARSER, read_query_value).remedies(&[keep(ENCODE), keep(FORM_ENCODE)]);

fn scan(text: &str, scan: &mut Scan) {
    let mut at = 0;
    while let Some(scheme_end) = text[at..].find("://").map(|offset| at + offset) {
        let start = scheme_end + 3;
        let authority = start..start + run_len(&text[start..], |c| !ends_url(c) && !"/?#".contains(c));
        at = authority.end;
        if !text[..scheme_end].ends_with(is_name_char) {
            continue;
        }
        land_userinfo(text, authority, scan);
        if text[..at].ends_with(':') && text[at..].starts_with("//") {
            at -= 1;
            continue;
        }
        // A comma starts the next URL of a list.
        at += run_len(&text[at..], |c| !ends_url(c) && !"?#,;".contains(c));
        if text[at..].starts_with('?') {
            let query = at + 1..at + 1 + run_len(&text[at + 1..], |c| !ends_url(c) && c != '#');
            at = query.end;
            land_query(text, query, scan);
        }
    }
}

fn ends_url(c: char) -> bool {
    c.is_ascii_whitespace() || "\"'`<>".contains(c)
}

/// A connection string may list several hosts, each with its own user.
fn land_userinfo(text: &str, authority: Range<usize>, scan: &mut Scan) {
    let mut start = authority.start;
    for host in text[authority].split(',') {
        if let Some((userinfo, _)) = host.rsplit_once('@') {
            let (end, colon) = (start + userinfo.len(), userinfo.find(':').map(|colon| start + colon));
            Place::new(&USER, start..colon.unwrap_or(end)).key("user").land(text, scan);
            Place::new(&PASSWORD, colon.map_or(end, |colon| colon + 1)..end).key("password").land(text, scan);
        }
        start += host.len() + 1;
    }
}

fn land_query(text: &str, query: Range<usize>, scan: &mut Scan) {
    let mut at = query.start;
    for pair in text[query].split('&') {
        if let Some((name, _)) = pair.split_once('=') {
            Place::new(&QUERY_VALUE, at + name.len() + 1..at + pair.len()).key(name).land(text, scan);
        }
        at += pair.len() + 1;
    }
}

fn read_userinfo(token: &str) -> Read<String> {
    if token.contains(['/', '?', '#', '@']) {
        Err("takes part of it for the host")
    } else if token.contains(|c: char| c.is_ascii_control() || "[] ".contains(c)) {
        Err("refuses the URL")
    } else {
        percent_decoded(token)
    }
}

fn read_query_value(token: &str, _: usize) -> Reading {
    let value = token.split(['&', '#']).next().unwrap_or(token);
    if value.contains(|c: char| c.is_ascii_control() || c == ' ') {
        return Reading::Fault("refuses the URL");
    }
    percent_decoded(&value.replace('+', " ")).into()
}

fn percent_decoded(text: &str) -> Read<String> {
    let mut parts = text.split('%');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        let digits = part.get(..2).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        bytes.push(digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()).ok_or("refuses the stray `%`")?);
        bytes.extend(&part.as_bytes()[2..]);
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

//! Where a template's tags lie. The syntax tree keeps neither comments nor the delimiters of every statement.

use std::ops::Range;

use renderlint_parser::jinja;

use crate::{Dialect, File};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Value,
    Statement,
    /// A comment, a raw block or an escaped delimiter.
    Inert,
}

pub(crate) struct Tag {
    pub range: Range<usize>,
    /// Where the opening delimiter ends.
    pub inside: usize,
    pub kind: Kind,
}

pub(crate) struct Delimiters {
    /// Triples of (opener, closer, kind). The first that fits counts.
    pairs: Vec<(String, String, Kind)>,
    /// What opens and closes a string, inside which a closer is text.
    quotes: &'static [u8],
    /// Where the lines end that set the delimiters.
    header_end: usize,
    /// What Jinja and Go write around a comment.
    pub comment: (String, String),
}

impl Delimiters {
    fn of(file: &File, dialect: Dialect) -> Self {
        use Kind::*;
        let text = file.text();
        let new = |pairs: &[(&str, &str, Kind)], quotes, header_end, (open, close): (&str, &str)| Self {
            pairs: pairs.iter().map(|&(open, close, kind)| (open.to_owned(), close.to_owned(), kind)).collect(),
            quotes,
            header_end,
            comment: (open.to_owned(), close.to_owned()),
        };
        match dialect {
            Dialect::Jinja => {
                let headers = [jinja::Options::ansible(), jinja::Options::salt()];
                let (end, own) = headers.iter().find_map(|options| options.after_header(text)).unwrap_or_default();
                let comment = (own.comment_start_string.as_str(), own.comment_end_string.as_str());
                let mut pairs = [
                    (own.variable_start_string.as_str(), own.variable_end_string.as_str(), Value),
                    (&own.block_start_string, &own.block_end_string, Statement),
                    (comment.0, comment.1, Inert),
                ];
                pairs.sort_by_key(|(opener, ..)| std::cmp::Reverse(opener.len()));
                new(&pairs, b"\"'", end, comment)
            }
            Dialect::Go => {
                let (end, open, close) = go_delimiters(file);
                let comments = [format!("{open}/*"), format!("{open}- /*")];
                let pairs = [(&*comments[0], "*/", Inert), (&comments[1], "*/", Inert), (open, close, Value)];
                new(&pairs, b"\"`'", end, (open, close))
            }
            Dialect::Erb | Dialect::Epp => {
                let pairs = [("<%%", "", Inert), ("<%#", "%>", Inert), ("<%=", "%>", Value), ("<%", "%>", Statement)];
                new(&pairs, b"", 0, ("", ""))
            }
            Dialect::Terraform => new(
                &[("$${", "", Inert), ("%%{", "", Inert), ("${", "}", Value), ("%{", "}", Statement)],
                b"\"",
                0,
                ("", ""),
            ),
        }
    }

    /// Past the closer, or the end of the text.
    fn code_end(&self, text: &[u8], mut at: usize, closer: &str) -> usize {
        let (mut quote, mut braces) = (None, 0);
        while let Some(&byte) = text.get(at) {
            match (quote, byte) {
                (Some(b'"' | b'\''), b'\\') => at += 1,
                (Some(own), _) => quote = quote.filter(|_| byte != own),
                _ if braces == 0 && text[at..].starts_with(closer.as_bytes()) => return at + closer.len(),
                _ if self.quotes.contains(&byte) => quote = Some(byte),
                (_, b'{') if closer.starts_with('}') => braces += 1,
                (_, b'}') if braces > 0 => braces -= 1,
                _ => {}
            }
            at += 1;
        }
        text.len()
    }
}

/// chezmoi takes them from a line in the file, and a Nomad pack uses square brackets.
fn go_delimiters(file: &File) -> (usize, &str, &str) {
    let text = file.text();
    let Some(line) = text.find("chezmoi:template:").map(|at| super::line_at(text, at)) else {
        let path = file.path().to_ascii_lowercase();
        let is_pack = path.ends_with(".nomad.tpl") || !text.contains("{{");
        return if is_pack { (0, "[[", "]]") } else { (0, "{{", "}}") };
    };
    let value = |key: &str| {
        let (_, rest) = text[line.clone()].split_once(key)?;
        let value = rest.strip_prefix('"').map_or(rest.split_whitespace().next(), |rest| rest.split('"').next());
        value.filter(|value| !value.is_empty())
    };
    let header_end = if line.start == 0 { line.end } else { 0 };
    (header_end, value("left-delimiter=").unwrap_or("{{"), value("right-delimiter=").unwrap_or("}}"))
}

/// The tags, in order.
pub(crate) fn scan(file: &File, dialect: Dialect) -> (Delimiters, Vec<Tag>) {
    scan_part(file, dialect, 0..file.text().len())
}

pub(crate) fn scan_part(file: &File, dialect: Dialect, part: Range<usize>) -> (Delimiters, Vec<Tag>) {
    let (text, delimiters) = (&file.text()[..part.end], Delimiters::of(file, dialect));
    let (bytes, mut at, mut tags) = (text.as_bytes(), delimiters.header_end.max(part.start), Vec::new());
    while at < bytes.len() {
        let opens = |(opener, ..): &&(String, String, Kind)| bytes[at..].starts_with(opener.as_bytes());
        let Some((opener, closer, kind)) = delimiters.pairs.iter().find(opens) else {
            at += 1;
            continue;
        };
        let past =
            |from: usize, end: &str| text[from..].find(end).map_or(text.len(), |length| from + length + end.len());
        let inside = at + opener.len();
        let mut end =
            if *kind == Kind::Inert { past(inside, closer) } else { delimiters.code_end(bytes, inside, closer) };
        let words = text[inside..end].trim_end_matches(closer.as_str()).trim_matches(['-', '+']).trim();
        let is_raw = dialect == Dialect::Jinja && *kind == Kind::Statement && words == "raw";
        if is_raw {
            let is_tag = |at: &usize| text[..*at].trim_end().trim_end_matches(['-', '+']).ends_with(opener.as_str());
            let endraw = text[end..].match_indices("endraw").map(|(length, _)| end + length).find(is_tag);
            end = endraw.map_or(text.len(), |at| past(at, closer));
        }
        tags.push(Tag { range: at..end, inside, kind: if is_raw { Kind::Inert } else { *kind } });
        at = end;
    }
    (delimiters, tags)
}

pub(super) fn at(tags: &[Tag], offset: usize) -> Option<&Tag> {
    tags.get(tags.partition_point(|tag| tag.range.end <= offset)).filter(|tag| tag.range.start <= offset)
}

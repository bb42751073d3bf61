//! What is being typed at a cursor. Half-typed code does not parse, so this reads only the text just before it, and
//! puts an expression that does parse in its place.

use std::ops::Range;

use renderlint_parser::ast::CallStyle;

use crate::hosts::CONDITIONS;
use crate::paths::has_extension;
use crate::tracker::{Probe, Wanted};
use crate::{Dialect, File, Span};

/// How far back an opening delimiter is looked for.
const REACH: usize = 2000;
/// Any dialect has this expression.
const ANY: &str = "0";
const INCLUDES: &[&str] = &[
    "epp",
    "extends",
    "from",
    "import",
    "import_json",
    "import_text",
    "import_yaml",
    "include",
    "includeTemplate",
    "render",
    "template",
];

/// A tag's delimiters, and those of a tag that writes a value.
#[derive(Clone, Copy)]
struct Delimiters {
    own: [&'static str; 2],
    value: [&'static str; 2],
}

const fn tag(own: [&'static str; 2], value: [&'static str; 2]) -> Delimiters {
    Delimiters { own, value }
}

const BRACES: Delimiters = tag(["{{", "}}"], ["{{ ", " }}"]);
const INTERPOLATION: Delimiters = tag(["${", "}"], ["${", "}"]);
const JINJA: &[Delimiters] = &[BRACES, tag(["{%", "%}"], BRACES.value)];
const GO: &[Delimiters] = &[BRACES, tag(["[[", "]]"], ["[[ ", " ]]"])];
const EMBEDDED: &[Delimiters] = &[tag(["<%", "%>"], ["<%= ", " %>"])];
const HCL: &[Delimiters] = &[INTERPOLATION, tag(["%{", "}"], INTERPOLATION.value), BRACES];
const RUBY: &[Delimiters] = &[tag(["#{", "}"], ["#{", "}"])];

pub(super) struct Cursor {
    pub typed: Span,
    wanted: Wanted,
    /// The expression that is evaluated at the cursor.
    probe: String,
    /// The half-typed code that the probe can stand for, and what must come before the probe there.
    in_place: Option<(Range<usize>, &'static str)>,
    /// The whole tag, with what a value's tag has around it.
    tag: Option<(Range<usize>, [String; 2])>,
    is_quoted: bool,
    /// Puppet writes a variable in a string without its `$`.
    drops_sigil: bool,
}

pub(super) fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Where the chain of names, fields, indexes and calls that the text ends with starts.
fn chain_start(text: &str) -> usize {
    let (mut depth, mut start) = (0_usize, text.len());
    for (at, c) in text.char_indices().rev() {
        let is_scope = c == ':' && (text[..at].ends_with(':') || text[at + 1..].starts_with(':'));
        match c {
            ')' | ']' => depth += 1,
            '(' | '[' if depth > 0 => depth -= 1,
            _ if depth > 0 || is_word(c) || is_scope || ".$@".contains(c) => {}
            _ => break,
        }
        start = at;
    }
    start
}

/// The place of the quote that is still open at the end.
fn open_quote(code: &str) -> Option<usize> {
    code.char_indices().filter(|(_, c)| matches!(c, '"' | '\'')).fold(None, |open: Option<usize>, (at, c)| match open {
        Some(start) if code[start..].starts_with(c) => None,
        open => open.or(Some(at)),
    })
}

/// Where the expression of a condition starts in a line of YAML.
fn condition_start(line: &str) -> Option<usize> {
    let rest = line.trim_start();
    let item = rest.strip_prefix("- ").map(str::trim_start);
    let keyed = CONDITIONS.iter().find_map(|key| item.unwrap_or(rest).strip_prefix(key)?.strip_prefix(':'));
    let code = keyed.or(item.filter(|item| !item.contains(": ")))?.trim_start();
    Some(line.len() - code.strip_prefix(['"', '\'']).unwrap_or(code).len())
}

impl Cursor {
    /// `dialect` is that of a template. `None` where no code can stand.
    pub fn at(file: &File, dialect: Option<Dialect>, offset: usize) -> Option<Self> {
        let (text, is) = (file.text(), |extensions| has_extension(file.path(), extensions));
        let (before, after) = text.split_at_checked(offset)?;
        let (line_start, after) = (before.rfind('\n').map_or(0, |at| at + 1), after.lines().next().unwrap_or_default());
        let is_code = dialect.is_none() && is(&["pp", "rb", "tf", "tofu", "hcl", "nomad"]);
        let all = match dialect {
            Some(Dialect::Go) => GO,
            Some(Dialect::Erb | Dialect::Epp) => EMBEDDED,
            Some(Dialect::Terraform) => &HCL[..2],
            None if is(&["rb"]) => RUBY,
            None if is_code => HCL,
            Some(Dialect::Jinja) | None => JINJA,
        };
        let earliest = before.ceil_char_boundary(offset.saturating_sub(REACH));
        let openers = all.iter().filter_map(|it| Some((earliest + before[earliest..].rfind(it.own[0])?, *it)));
        let open = openers.filter(|(at, it)| !before[at + 2..].contains(it.own[1])).max_by_key(|(at, _)| *at);
        let start = match open {
            Some((at, _)) => at + 2,
            None if is_code => line_start,
            None => line_start + condition_start(&before[line_start..]).filter(|_| dialect.is_none())?,
        };
        let mut cursor = Self::in_code(&text[start..offset], start, after)?;
        if let Some((at, Delimiters { own, value })) = open {
            let closer = after.find(own[1]).filter(|&end| !after[..end].contains(own[0]));
            let word_end = cursor.in_place.as_ref().map_or(offset, |(range, _)| range.end);
            // The string that the tag stands in may be open as well.
            let quote = open_quote(&before[line_start.min(at)..at]).map(|quote| &before[line_start + quote..][..1]);
            let quote = quote.filter(|quote| dialect.is_none() && !after.contains(quote)).unwrap_or_default();
            let end = closer.map_or(word_end, |end| offset + end + own[1].len());
            cursor.tag = Some((at..end, [value[0].to_owned(), [value[1], quote].concat()]));
            let is_operand = matches!(cursor.wanted, Wanted::Variables | Wanted::Fields);
            cursor.in_place.take_if(|_| closer.is_none() || !is_operand);
            cursor.drops_sigil = own == INTERPOLATION.own && is(&["pp"]);
        }
        Some(cursor)
    }

    /// `code` starts at `base` and ends at the cursor, and `after` is the rest of the line.
    fn in_code(code: &str, base: usize, after: &str) -> Option<Self> {
        let (offset, quote) = (base + code.len(), open_quote(code));
        let mut end = offset + after.len() - after.trim_start_matches(is_word).len();
        let typed = quote.map_or_else(
            || {
                let word = code.trim_end_matches(|c| is_word(c) || c == ':' && code.contains("::"));
                word.strip_suffix(['$', '@']).unwrap_or(word).len()
            },
            |quote| quote + 1,
        );
        let lead = code[..quote.unwrap_or(typed)].trim_end();
        let fields = |holder: &str| (Wanted::Fields, holder[chain_start(holder)..].to_owned(), chain_start(holder), "");
        let other = |wanted, start, join| (wanted, ANY.to_owned(), start, join);
        let (wanted, mut probe, start, join) = if let Some(quote) = quote {
            let rest = after.split_once(&code[quote..=quote]).map_or(after, |(_, rest)| rest);
            let rest = rest.strip_prefix([']', ')']).unwrap_or(rest);
            end = end.max(offset + after.len() - rest.len());
            let callee = lead.trim_end_matches(['(', ' ']);
            let (start, name) = (chain_start(callee), &callee[chain_start(callee)..]);
            match lead.strip_suffix('[').or(callee.strip_suffix(".get")) {
                Some(holder) => fields(holder),
                None if INCLUDES.contains(&name) => other(Wanted::Templates, start, ""),
                None if matches!(name, "var" | "must_var") => (Wanted::Fields, "(vars .)".to_owned(), start, ""),
                None => return None,
            }
        } else if let Some(holder) = code[..typed].strip_suffix('.') {
            fields(holder)
        } else if let Some(subject) = lead.strip_suffix('|').filter(|rest| !rest.ends_with('|')) {
            other(Wanted::Functions(CallStyle::Filter), subject.len(), "or ")
        } else if let Some(subject) = lead.strip_suffix(" is").or(lead.strip_suffix(" is not")) {
            other(Wanted::Functions(CallStyle::Test), subject.len(), " or ")
        } else {
            other(Wanted::Variables, typed, "")
        };
        if probe.is_empty() {
            // Go's dot.
            probe = quote.is_none().then(|| ".".to_owned())?;
        }
        let (typed, in_place) = (Span::new(base + typed, offset), Some((base + start..end, join)));
        Some(Self { typed, wanted, probe, in_place, tag: None, is_quoted: quote.is_some(), drops_sigil: false })
    }

    /// Each text to try, with the probe in it.
    pub fn probes(&self, file: &File) -> Vec<(String, Probe)> {
        let text = file.text();
        let in_place = self.in_place.iter().map(|(range, join)| (range, [*join, ""]));
        let as_tag = self.tag.iter().map(|(range, [open, close])| (range, [open.as_str(), close.as_str()]));
        let patched = |(range, [open, close]): (&Range<usize>, [&str; 2])| {
            let start = range.start + open.len();
            let at = file.at(Span::new(start, start + self.probe.len()));
            let probe = Probe { at, wanted: self.wanted, typed: text[self.typed.range()].into() };
            ([&text[..range.start], open, &self.probe, close, &text[range.end..]].concat(), probe)
        };
        in_place.chain(as_tag).map(patched).collect()
    }

    /// Spells a name as it is written here. False if it cannot be.
    pub fn fit(&self, name: &mut String) -> bool {
        if self.drops_sigil && name.starts_with('$') {
            name.remove(0);
        }
        self.is_quoted
            || name.chars().all(|c| is_word(c) || "$@:.?!".contains(c) && (c != '.' || self.wanted != Wanted::Fields))
    }
}

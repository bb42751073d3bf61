//! Python's literals.

use super::common::{INSIDE_JSON, TO_JSON, keep, own};
use super::lex::code::Code;
use super::lex::is_name_char;
use super::lex::literals::Literals;
use super::lex::quoting::{Other, Quoting};
use super::{Booleans, Context, Format, JSON, Reading, Scan};

pub(super) static PYTHON: Format = Format::new("python", scan);

fn scan(text: &str, scan: &mut Scan) {
    let first = scan.landings.len();
    CODE.scan(text, scan);
    let mut strings = Vec::from_iter(scan.landings[first..].iter().filter_map(|landing| landing.quoted.clone()));
    strings.dedup();
    for string in strings.into_iter().filter(|string| opens_json_call(&text[..string.start])) {
        if let Reading::Text(json) = LITERALS.read(&text[string]) {
            // As a member, a hole that is the whole document is read as one value.
            scan.nested.push((format!("{{\"\": {json}}}"), &JSON));
        }
    }
}

/// Whether the code ends in a call of the `json` module's parser.
fn opens_json_call(code: &str) -> bool {
    let Some(callee) = code.trim_ascii_end().strip_suffix('(') else { return false };
    matches!(callee.rsplit(|c| !is_name_char(c) && c != '.').next(), Some("json.loads" | "loads"))
}

const SHORT: Quoting = Quoting::BARE.backslash("\\'\"", "abfnrtvxuUo\n", Other::Kept).refuses(|c| c == '\r');
const LONG: Quoting = SHORT.multiline();
const RAW: Quoting = SHORT.backslash("", "", Other::Kept);

pub(super) static CODE: Code = Code::new(
    &[
        (LONG.quoted_by("\"\"\""), &IN_LONG),
        (LONG.quoted_by("'''"), &IN_LONG),
        (SHORT.quoted_by("\""), &IN_DOUBLE),
        (SHORT.quoted_by("'"), &IN_SINGLE),
        (RAW.multiline().quoted_by("\"\"\"").opened_by("r\"\"\""), &IN_RAW),
        (RAW.multiline().quoted_by("'''").opened_by("r'''"), &IN_RAW),
        (RAW.quoted_by("\"").opened_by("r\""), &IN_RAW),
        (RAW.quoted_by("'").opened_by("r'"), &IN_RAW),
    ],
    &VALUE,
);
static LITERALS: Literals =
    Literals { booleans: ["True", "False"], leading_zero: None, ..Literals::new(&CODE, "None", &[":"]) };

static VALUE: Context = Context::new("a Python value", "Python", |token, _| LITERALS.read(token))
    .remedies(&[own(TO_JSON)])
    .booleans(Booleans::Typed);
static IN_DOUBLE: Context = VALUE.variant("a double-quoted Python string", &[own(TO_JSON), keep(INSIDE_JSON)]);
static IN_SINGLE: Context = VALUE.variant("a single-quoted Python string", &[own(TO_JSON)]);
static IN_LONG: Context = VALUE.variant("a triple-quoted Python string", &[keep(INSIDE_JSON), own(TO_JSON)]);
static IN_RAW: Context = VALUE.variant("a raw Python string", &[]).advice("use a string that is not raw");

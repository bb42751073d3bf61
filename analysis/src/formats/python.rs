//! Python's literals.

use super::common::{INSIDE_JSON, TO_JSON, keep, own};
use super::lex::code::Code;
use super::lex::literals::Literals;
use super::lex::quoting::{Other, Quoting};
use super::{Booleans, Context, Format};

pub(super) static PYTHON: Format = Format::new("python", |text, scan| CODE.scan(text, scan));

const SHORT: Quoting = Quoting::BARE.backslash("\\'\"", "abfnrtvxuUo\n", Other::Kept).refuses(|c| c == '\r');
const LONG: Quoting = SHORT.multiline();
const RAW: Quoting = SHORT.backslash("", "", Other::Kept);

static CODE: Code = Code::new(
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

//! PHP's literals.

use super::common::{BACKSLASH_DOLLAR, BACKSLASH_SINGLE, add, keep};
use super::lex::code::Code;
use super::lex::literals::Literals;
use super::lex::quoting::{Other, Quoting, variable};
use super::lex::{REFUSES, bracketed_len};
use super::{Booleans, Context, Format};

pub(super) static PHP: Format =
    Format::new("php", |text, scan| CODE.scan_from(text, text.find("<?").unwrap_or(0), scan))
        .broken_by_bom("PHP prints it ahead of any header");

const SINGLE: Quoting = Quoting::new("'").multiline().backslash("\\'", "", Other::Kept);
const DOUBLE: Quoting =
    SINGLE.quoted_by("\"").backslash("\\\"$", "nrtvefxo", Other::Kept).expands(|text| match text.starts_with("{$") {
        true => Some(bracketed_len(text, b'{', b'}').map(|length| (length, "")).ok_or(REFUSES)),
        false => variable(text),
    });

static CODE: Code = Code {
    line_comments: &["//", "#"],
    block_comments: &[("/*", "*/"), ("?>", "<?")],
    heredoc: Some("<<<"),
    ..Code::new(&[(SINGLE, &IN_SINGLE), (DOUBLE, &IN_DOUBLE)], &VALUE)
};
static LITERALS: Literals = Literals { ignore_case: true, ..Literals::new(&CODE, "null", &["=>"]) };

static VALUE: Context = Context::new("a PHP value", "PHP", |token, _| LITERALS.read(token))
    .remedies(&[add('\'', BACKSLASH_SINGLE)])
    .booleans(Booleans::Typed);
static IN_SINGLE: Context = VALUE.variant("a single-quoted PHP string", &[keep(BACKSLASH_SINGLE)]);
static IN_DOUBLE: Context = VALUE.variant("a double-quoted PHP string", &[keep(BACKSLASH_DOLLAR)]);

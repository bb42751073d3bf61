//! HCL, as Terraform, Nomad, Consul and Vault read it.

use super::common::{Escapes, INSIDE_JSON, TO_JSON, keep, own};
use super::lex::code::Code;
use super::lex::literals::Literals;
use super::lex::quoting::{Other, Quoting, braced, braced_reference};
use super::{Booleans, Context, Format};
use crate::escape::Escape;

pub(super) static HCL: Format = Format::new("hcl", |text, scan| CODE.scan(text, scan));

const STRING: Quoting = Quoting::new("\"").backslash("\\\"", "nrtuU", Other::Refused).expands(|text| {
    match text.starts_with("$${") || text.starts_with("%%{") {
        true => Some(Ok((3, &text[1..3]))),
        false => braced_reference(text).or_else(|| braced(text, '%')),
    }
});

static CODE: Code = Code {
    line_comments: &["#", "//"],
    block_comments: &[("/*", "*/")],
    heredoc: Some("<<"),
    ..Code::new(&[(STRING, &IN_STRING)], &VALUE)
};
static LITERALS: Literals = Literals {
    code: &CODE,
    booleans: ["true", "false"],
    null: Some("null"),
    ignore_case: false,
    leading_zero: Some(10),
    pairs: &["=", ":"],
    expressions: true,
};

const NO_TEMPLATES: Escapes = &[Escape::JSON, Escape::replace("${", "$${"), Escape::replace("%{", "%%{")];

static VALUE: Context = Context::new("an HCL value", "HCL", |token, _| LITERALS.read(token))
    .remedies(&[own(TO_JSON), own(NO_TEMPLATES)])
    .booleans(Booleans::Typed);
static IN_STRING: Context = VALUE.variant("an HCL string", &[own(TO_JSON), keep(INSIDE_JSON), own(NO_TEMPLATES)]);

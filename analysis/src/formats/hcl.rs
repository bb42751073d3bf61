//! HCL, as Terraform, Nomad, Consul and Vault read it.

use super::common::{Escapes, INSIDE_JSON, TO_JSON, keep, own};
use super::lex::REFUSES;
use super::lex::code::Code;
use super::lex::literals::Literals;
use super::lex::quoting::{Other, Quoting, braced, braced_reference};
use super::{Booleans, Context, Format};
use crate::escape::Escape;

pub(super) static HCL: Format = Format::new("hcl", |text, scan| CODE.scan(text, scan));

const STRING: Quoting = Quoting::new("\"").backslash("\\\"", "nrtuU", Other::Refused).expands(|text| {
    match text.starts_with("$${") || text.starts_with("%%{") {
        true => Some(Ok((3, &text[1..3]))),
        // A shell's `${name:-default}` is no expression.
        false if text.starts_with("${") && text.split('}').next().is_some_and(|inside| inside.contains(":-")) => {
            Some(Err(REFUSES))
        }
        false => braced_reference(text).or_else(|| braced(text, '%')),
    }
});

/// Nomad leaves a plain reference that it does not know as it is written.
pub(crate) static NOMAD_JOB: Format = Format::new("nomad-job", |text, scan| {
    CODE.scan(text, scan);
    scan.replace_contexts(&[(&VALUE, &JOB_VALUE), (&IN_STRING, &IN_JOB_STRING)]);
});

static CODE: Code = Code {
    line_comments: &["#", "//"],
    block_comments: &[("/*", "*/")],
    heredoc: Some("<<"),
    ..Code::new(&[(STRING, &IN_STRING)], &VALUE)
};
static LITERALS: Literals = Literals { leading_zero: Some(10), ..Literals::new(&CODE, "null", &["=", ":"]) };

const NO_TEMPLATES: Escapes = &[Escape::JSON, Escape::replace("${", "$${"), Escape::replace("%{", "%%{")];

static VALUE: Context = Context::new("an HCL value", "HCL", |token, _| LITERALS.read(token))
    .remedies(&[own(TO_JSON), own(NO_TEMPLATES)])
    .booleans(Booleans::Typed);
static IN_STRING: Context = VALUE.variant("an HCL string", &[own(TO_JSON), keep(INSIDE_JSON), own(NO_TEMPLATES)]);

static JOB_VALUE: Context = Context { read: |token, _| LITERALS.read(&keeping_references(token)), ..VALUE };
static IN_JOB_STRING: Context = Context { read: JOB_VALUE.read, ..IN_STRING };

fn keeping_references(token: &str) -> String {
    let is_plain = |name: &str| {
        name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
    };
    let mut parts = token.split("${");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        let is_kept = !text.ends_with('$') && part.split_once('}').is_some_and(|(name, _)| is_plain(name));
        text + if is_kept { "$${" } else { "${" } + part
    })
}

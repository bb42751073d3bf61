//! How a fix is written in HCL.

use renderlint_parser::Embedding;

use crate::File;
use crate::engine::{Code, FixSyntax, Intent, Part, backslash_replacements, backslashed};
use crate::escape::{Escape, Flow};
use crate::value::{Binding, Kind, Spot};

pub(crate) struct HclFixSyntax;

/// The inside of a quoted string.
fn escaped(text: &str) -> String {
    backslashed(text, "\"\\", |code| format!("\\u{code:04x}")).replace("${", "$${").replace("%{", "%%{")
}

/// `template` has `@` for the code.
fn within(code: Code, template: &str) -> Code {
    let text = template.replacen('@', &code.text, 1);
    code.wrapped(text, Binding::Atom)
}

fn replace(code: Code, from: &str, to: &str) -> Code {
    within(code, &format!("replace(@, \"{}\", \"{}\")", escaped(from), escaped(to)))
}

fn escape(code: Code, escape: &Escape) -> Option<Code> {
    let replace_all =
        |code, pairs: &[(&str, &str)]| pairs.iter().fold(code, |code, (from, to)| replace(code, from, to));
    Some(match escape {
        &Escape::JSON => within(code, "jsonencode(@)"),
        Escape::Yaml { final_newline: true, flow: Flow::Never } => within(code, "yamlencode(@)"),
        Escape::Unwrap => within(code, r#"trimsuffix(trimprefix(@, "\""), "\"")"#),
        // A pattern between slashes is a regular expression.
        Escape::Replace(from, to) if from.len() < 2 || !from.starts_with('/') => replace(code, from, to),
        Escape::Backslash(characters) => {
            backslash_replacements(characters).fold(code, |code, (from, to)| replace(code, &from, &to))
        }
        Escape::Xml { quotes } => {
            let code = replace_all(code, &[("&", "&amp;"), ("<", "&lt;"), (">", "&gt;")]);
            replace_all(code, if *quotes { &[("\"", "&#34;"), ("'", "&#39;")] } else { &[] })
        }
        Escape::Url { keeps: "", space_as_plus: true } => within(code, "urlencode(@)"),
        &Escape::URL => replace(within(code, "urlencode(@)"), "+", "%20"),
        Escape::Trim => within(code, "trimspace(@)"),
        Escape::Indent { width, first: false, newline: false } => within(code, &format!("indent({width}, @)")),
        _ => return None,
    })
}

impl FixSyntax for HclFixSyntax {
    fn apply(&self, code: Code, intent: Intent<'_>, _: &Spot, _: &File) -> Option<Code> {
        Some(match intent {
            Intent::Escape(wanted) => escape(code, wanted)?,
            Intent::Print if code.kind == Kind::Text => code,
            Intent::Print => within(code, "tostring(@)"),
            Intent::BlankIfEmpty => within(code, r#"trimprefix(@, "\"\"")"#),
            Intent::Sort => Code { kind: Kind::List, ..within(code, "sort(@)") },
            Intent::Boolean { yes, no } => {
                let text = format!("{} ? \"{yes}\" : \"{no}\"", code.operand(Binding::Call));
                code.wrapped(text, Binding::Loose)
            }
            Intent::Join(separator) => {
                let text = format!("join(\"{}\", {})", escaped(separator), code.text);
                code.wrapped(text, Binding::Atom)
            }
            Intent::Base64 => within(code, "base64encode(@)"),
            // Maps are sorted, numbers have no exponent, null is refused, and a secret has no placeholder.
            Intent::SortMap | Intent::Integer | Intent::OrEmpty | Intent::Reveal => return None,
        })
    }

    fn concat(&self, parts: Vec<Part>, spot: &Spot, _: &File) -> Option<Code> {
        let part = |part: &Part| match part {
            // It would escape the tag after it.
            Part::Literal(text) if text.ends_with('$') => None,
            Part::Literal(text) => Some(escaped(text)),
            Part::Code(code) => Some(format!("${{{}}}", code.text)),
        };
        // In a template that is itself a string, the outer one would take the tags.
        let inside: String =
            parts.iter().map(part).collect::<Option<_>>().filter(|_| spot.embedding == Embedding::File)?;
        Some(Code::string(format!("\"{inside}\""), Binding::Atom))
    }
}

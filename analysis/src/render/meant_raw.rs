//! Text that its author wrote for the consumer to act on, and that must not be escaped.

use super::flows::names_no_secret;
use super::{Case, Evidence, Sample};
use crate::formats::{Layer, Role, Wants};
use crate::names::{self, Meaning};
use crate::value::{Mark, Secret, Shape, Standing};

/// The samples that the consumer should read back as they are.
pub(crate) fn meant_literally(mut samples: Vec<Sample>, case: &Case, layer: &Layer) -> Vec<Sample> {
    let role = layer.context.role;
    if role == Role::Statement || (case.leaf.facts().meaning == Meaning::Fragment && case.serialiser().is_none()) {
        let is_indented = layer.indent > 0 && matches!(role, Role::Statement | Role::Lines);
        samples.retain(|sample| is_indented && sample.text.trim().contains('\n'));
        return samples;
    }
    let is_own = |sample: &&Sample| sample.evidence == Evidence::Known && sample.source.is(&case.leaf);
    if samples.iter().find(is_own).is_some_and(|own| is_syntax(own, layer)) {
        return Vec::new();
    }
    let takes_no_secret = std::cell::LazyCell::new(|| names_no_secret(&layer.key));
    samples.retain_mut(|sample| {
        let source = sample.source.facts();
        if let Some(secret) = &source.secret {
            let is_encoded = matches!(layer.wants, Wants::Hash | Wants::Base64) && sample.evidence == Evidence::Secret;
            let is_disproved = secret.why == Secret::BY_NAME && *takes_no_secret;
            return !(is_encoded || is_disproved || matches!(secret.mark, Mark::Placeholder(_)));
        }
        match sample.evidence {
            Evidence::Known => sample.text = without_syntax(&sample.text, source.meaning == Meaning::FreeText),
            // What a command prints for use as a word, or as a part of a string, is a word.
            Evidence::Stated(_) => {
                return !is_bare_word(layer)
                    && !matches!(case.leaf.shape(), Shape::Text(_))
                    && names::meaning(&layer.key) != Meaning::Word
                    && !names::ends_in(&layer.key, &["hash"]);
            }
            _ => {}
        }
        true
    });
    samples
}

fn is_bare_word(layer: &Layer) -> bool {
    layer.quoted.is_none() && layer.context.role == Role::Word
}

/// Whether a known value shows that the variable holds the target's own syntax.
fn is_syntax(known: &Sample, layer: &Layer) -> bool {
    let (text, facts) = (known.text.trim(), known.source.facts());
    // As in `["{{ items | join('", "') }}"]`.
    let quote = layer.quoted.as_ref().and_then(|quoted| layer.token[quoted.start..].chars().next());
    if quote.is_some_and(|q| [", ", ",", " "].iter().any(|between| text.contains(&format!("{q}{between}{q}")))) {
        return true;
    }
    if facts.secret.is_some() {
        return false;
    }
    if facts.meaning == Meaning::FreeText {
        return text.contains("$(") || text.contains("${");
    }
    let brings_quotes = text.len() > 1 && ['"', '\''].iter().any(|q| text.starts_with(*q) && text.ends_with(*q));
    let is_redirection = is_bare_word(layer) && text.trim_start_matches(['1', '2', '&']).starts_with(['<', '>', '|']);
    let is_constant = matches!(known.source.shape(), Shape::Str(_));
    (brings_quotes && layer.quoted.is_none() && !known.source.has_secret())
        || (is_bare_word(layer) && (known.text.contains(char::is_whitespace) || text.contains("\"$")))
        || (is_constant && facts.standing == Standing::Fixed && (facts.name.is_none() || is_redirection))
}

/// `$name`, `%h` and `\n` in a known value were written for the consumer. In prose, `$5` is a price.
fn without_syntax(text: &str, is_prose: bool) -> String {
    let is_windows_path = text.contains(":\\");
    let mut out = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = rest.find(['$', '%', '\\', '`']) {
        out.push_str(&rest[..at]);
        rest = &rest[at..];
        let up_to = |closer| rest[1..].find(closer).map(|at| at + 2);
        let length = match rest.as_bytes() {
            [b'$' | b'%', next, ..] if is_prose && next.is_ascii_digit() => None,
            [b'$', b'(', ..] => rest.rfind(')').map(|at| at + 1),
            [b'$' | b'%', b'{', ..] => up_to('}'),
            [b'%', b'(', ..] => up_to(')'),
            [b'`', ..] if !is_prose => up_to('`'),
            [b'$', next, ..] if next.is_ascii_alphanumeric() || b"_$@*?".contains(next) => Some(2),
            [b'%', next, ..] if next.is_ascii_alphanumeric() || *next == b'%' => Some(2),
            [b'\\', next, ..] if b"\\\"'nrt$ \n".contains(next) && !is_windows_path => Some(2),
            _ => None,
        };
        out.push_str(if length.is_some() { "x" } else { &rest[..1] });
        rest = &rest[length.unwrap_or(1)..];
    }
    out + rest
}

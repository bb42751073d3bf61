//! Text that its author wrote for the consumer to act on, and that must not be escaped.

use std::cell::{LazyCell, OnceCell};

use super::{Case, Landed, Outcome, Render, Sample, carry_through, cases};
use crate::FileId;
use crate::escape::{Escape, apply_all};
use crate::evidence::issued;
use crate::evidence::names::{self, Meaning};
use crate::evidence::vocabulary::Class;
use crate::evidence::{Evidence, Heuristic};
use crate::formats::{Booleans, CRON_COMMAND, Layer, Role, SHELL, URL, Wants};
use crate::value::{Mark, Piece, Shape, Standing, is_placeholder};

const ENTITIES: [&str; 5] = ["&amp;", "&lt;", "&gt;", "&quot;", "&apos;"];

/// The samples that the consumer should read back as they are.
pub(crate) fn meant_literally(
    render: &Render<'_>,
    mut samples: Vec<Sample>,
    case: &Case,
    landed: &Landed,
) -> Vec<Sample> {
    let Some((layer, outer)) = landed.layers.split_last() else { return samples };
    let (role, tag) = (layer.context.role, landed.placed().hole.tag);
    let applies = |heuristic| render.applies(heuristic, tag);
    let is_own = |sample: &&Sample| sample.evidence == Evidence::Known && sample.source.is(&case.leaf);
    let shows_syntax = (samples.iter().find(is_own).is_some_and(|own| is_syntax(own, layer, tag.file))
        || is_between_unknown_quotes(case, layer)
        || is_markup_of_tag(case, landed)
        || starts_comment(case, landed))
        && applies(Heuristic::SyntaxValue);
    let is_raw = role == Role::Statement
        || (case.leaf.facts().meaning == Meaning::Fragment
            && case.serialiser().is_none()
            && applies(Heuristic::FragmentName));
    if is_raw || shows_syntax {
        let is_indented = is_raw && layer.indent > 0 && matches!(role, Role::Statement | Role::Lines);
        // Where only a name says that it is syntax, it has to fit the innermost place too.
        let is_free = shows_syntax
            || case.leaf.facts().name.is_none()
            || role == Role::Statement
            || is_bare_word(layer)
            || is_code_block(case, layer);
        let around = if is_free { outer } else { &landed.layers };
        samples.retain_mut(|sample| {
            if is_indented && sample.text.trim().contains('\n') {
                return true;
            }
            sample.text = without_syntax(&sample.text, false);
            sample.evidence == Evidence::Known && breaks_out(&sample.text, case, landed, around)
        });
        return samples;
    }
    let is_strict = render.unit.policy.settings.strict;
    let takes_encoded = LazyCell::new(|| {
        let is_hashed = case.leaf.constant().is_some_and(|today| issued::is_hash(&today));
        (takes_encoded(layer) || is_hashed) && applies(Heuristic::EncodedSetting)
    });
    // If the template already escapes this value, its author expects punctuation, so do not narrow its alphabet.
    let is_issued = LazyCell::new(|| {
        let drops_space = |step: &Escape| matches!(step, Escape::Replace(from, _) if from.trim().is_empty());
        case.steps().all(|step| step.is_layout() || drops_space(step))
            && !is_strict
            && is_issued(case, landed, layer)
            && applies(Heuristic::IssuedToken)
    });
    // What a service takes in a URL, it issues URL-safe. The secret half of a key is not meant for one.
    let is_url_token = layer.format.id == URL.id && case.leaf.facts().name.as_deref().is_some_and(issued::is_token);
    let takes_no_secret = OnceCell::new();
    let is_posix = |it: &Case| it.leaf.constant().is_some_and(|path| path.starts_with('/') && !path.contains('\\'));
    let is_for_windows = |text: &str| {
        is_windows_path(text) || text.contains('\\') && cases(&landed.placed().hole.value).iter().any(is_posix)
    };
    samples.retain_mut(|sample| {
        let source = sample.source.facts();
        // A second render puts the value there.
        if sample.evidence == Evidence::Known && sample.text.starts_with("<%=") && sample.text.ends_with("%>") {
            return false;
        }
        let is_setting = sample.evidence == Evidence::Known && source.name.is_some();
        if is_setting && is_placeholder(&sample.text) && applies(Heuristic::PlaceholderValue) {
            return false;
        }
        if let Some(secret) = &source.secret {
            let is_encoded = sample.evidence == Evidence::AnyPunctuation && *takes_encoded;
            let is_disproved = sample.evidence != Evidence::Known
                && secret.why == Evidence::Name
                && *takes_no_secret.get_or_init(|| {
                    // A name or a path is one word. Salt's `name` also takes a command.
                    role == Role::Key
                        || selects_key(layer)
                        || !layer.token.contains(' ') && render.is_disproved(secret, tag, &layer.key)
                });
            let is_inner_token = || {
                !is_strict
                    && !sample.is_escaped()
                    && source.name.as_deref().is_some_and(issued::is_token)
                    && sample.probe.as_deref().is_some_and(|probe| !issued::can_be(probe))
                    && case.escapes.is_empty()
                    && applies(Heuristic::IssuedToken)
            };
            let is_too_odd = sample.evidence == Evidence::AnyPunctuation
                && match sample.source.is(&case.leaf) {
                    true => *is_issued && (!issued::can_be(&sample.text) || is_url_token),
                    false => is_inner_token(),
                };
            return !(is_encoded || is_disproved || is_too_odd || matches!(secret.mark, Mark::Placeholder(_)));
        }
        // That is the value for Windows, where no POSIX shell reads it.
        if sample.evidence == Evidence::Known && layer.format.id == SHELL.id && is_for_windows(&sample.text) {
            return false;
        }
        if sample.evidence == Evidence::Known && case.escapes.is_empty() {
            sample.text = without_own_indent(&sample.text, landed);
        }
        // What the template puts between items is its own text, as in `[a, {{ items | join(', ') }}]`.
        if source.has_commas && applies(Heuristic::SyntaxValue) {
            let mut items = Vec::from_iter(sample.text.split(',').map(str::trim_start));
            for at in 1..items.len() {
                let quote = items[at].chars().next().filter(|c| matches!(c, '"' | '\'') && layer.quoted.is_some());
                if let Some(closed) = quote.and_then(|quote| items[at - 1].strip_suffix(quote)) {
                    (items[at - 1], items[at]) = (closed, &items[at][1..]);
                }
            }
            sample.text = items.join(if layer.quoted.is_none() { "x" } else { "," });
        }
        // A template that escapes single characters of a value means them all literally.
        if sample.evidence == Evidence::Known && !case.steps().any(|step| matches!(step, Escape::Replace(..))) {
            let plain = |text: &str| without_syntax(text, source.meaning == Meaning::FreeText);
            // Cron expands nothing at a `%`: it ends the command there.
            let plain = match landed.layers.iter().any(|layer| std::ptr::eq(layer.context, &CRON_COMMAND)) {
                true => sample.text.replace("\\%", "x").split('%').map(plain).collect::<Vec<_>>().join("%"),
                false => plain(&sample.text),
            };
            if plain != sample.text && applies(Heuristic::ConsumerExpansion) {
                sample.text = plain;
            }
        }
        // Where the template leaves room for one line only, the file is taken to have one.
        sample.evidence != Evidence::FileLines || role == Role::Lines || is_strict
    });
    samples
}

/// Lines that bring the indentation of the block that they land in were written for it, and count as one.
fn without_own_indent(text: &str, landed: &Landed) -> String {
    let block = landed.layers.iter().find(|layer| layer.context.role == Role::Lines && layer.indent > 0);
    let joined = block.map(|block| text.replace(&format!("\n{:1$}", "", block.indent), " "));
    joined.filter(|joined| !joined.contains('\n')).unwrap_or_else(|| text.to_owned())
}

/// Whether raw text is refused in one of the layers, or changes how the text around it is read.
fn breaks_out(text: &str, case: &Case, landed: &Landed, layers: &[Layer]) -> bool {
    let written = landed.indented(&apply_all(&landed.escapes(case), text));
    let outcomes = carry_through(layers, landed.mark(), &written);
    outcomes.iter().all(|(_, outcome)| matches!(outcome, Outcome::Fault(_) | Outcome::Spills(_)))
}

/// In a Kubernetes object, a field named `key` tells which entry to read.
fn selects_key(layer: &Layer) -> bool {
    layer.key == "key" && layer.field.is_some() && !matches!(layer.wants, Wants::Base64 | Wants::Unencoded)
}

/// Whether the place takes no password as it is typed.
fn takes_encoded(layer: &Layer) -> bool {
    matches!(layer.wants, Wants::Hash | Wants::Base64) || layer.token.contains("pbkdf2 ")
}

/// By the value's own name, or by the setting's, today's value and the holes around it where that says nothing.
fn is_issued(case: &Case, landed: &Landed, layer: &Layer) -> bool {
    let (name, today) = (case.leaf.facts().name.as_deref().unwrap_or_default(), case.leaf.constant());
    // No service has issued a default. A blank client secret may come from any provider, and RFC 6749 allows any ASCII.
    let is_client = || names::words(name).iter().any(|word| word.eq_ignore_ascii_case("client"));
    let is_chosen = match &today {
        Some(today) => !today.is_empty() || is_client(),
        None => is_client() && case.leaf.facts().standing == Standing::Supposed,
    };
    issued::is_named_so(name)
        || !Class::Password.ends(name)
            && (issued::is_named_so(&layer.key)
                || names::ends_in(&layer.key, "id")
                || today.is_some_and(|today| issued::is_example(&today))
                || !is_chosen && landed.is_beside_its_id())
}

/// Where a hole quotes what it holds in one way, the text that the template writes there in another is syntax too:
/// `password&.inspect || "secrets.password"`.
pub(crate) fn is_written_as_syntax(case: &Case, all: &[Case], template: FileId) -> bool {
    let is_quoted =
        |piece: &Piece| matches!(piece, Piece::Hole(hole) if matches!(hole.value.shape(), Shape::Escaped(_)));
    let is_own_text = match case.leaf.shape() {
        Shape::Str(_) => case.leaf.facts().origin.is_some_and(|at| at.file == template) && !case.leaf.has_secret(),
        Shape::Text(text) => !case.leaf.has_secret() || text.pieces.iter().any(is_quoted),
        _ => false,
    };
    is_own_text && case.escapes.is_empty() && all.iter().any(|other| other.steps().any(|step| step.brings_quotes()))
}

/// A string that starts and ends with one unknown part, as `"${quote}a b${quote}"` does, brings its own quotes.
fn is_between_unknown_quotes(case: &Case, layer: &Layer) -> bool {
    let Shape::Text(text) = case.leaf.shape() else { return false };
    let [Piece::Hole(first), _, .., Piece::Hole(last)] = &text.pieces[..] else { return false };
    let name = &first.value.facts().name;
    layer.quoted.is_none()
        && !case.leaf.has_secret()
        && first.value.constant().is_none()
        && (first.value.is(&last.value) || name.is_some() && *name == last.value.facts().name)
}

/// As in `{{ "<" ~ key ~ "/>" }}`: the literals that the tag itself joins would break out whatever came between them.
fn is_markup_of_tag(case: &Case, landed: &Landed) -> bool {
    let (Shape::Text(text), tag) = (case.leaf.shape(), landed.placed().hole.tag) else { return false };
    let own = text.pieces.iter().map(|piece| match piece {
        Piece::Literal(text, at) if at.file == tag.file && tag.span.contains(at.span) => text.as_str(),
        _ => "x",
    });
    case.escapes.is_empty()
        && case.leaf.facts().name.is_none()
        && !case.leaf.has_secret()
        && breaks_out(&String::from_iter(own), case, landed, &landed.layers)
}

/// A template for several formats takes the sign that starts their comments.
fn starts_comment(case: &Case, landed: &Landed) -> bool {
    let is_first_on_line =
        |(before, _): (&str, &str)| before.rsplit('\n').next().is_some_and(|it| it.trim().is_empty());
    case.leaf.constant().is_some_and(|text| matches!(text.trim(), "#" | ";" | "//" | "--"))
        && landed.layout.text.split_once(landed.mark()).is_some_and(is_first_on_line)
}

/// An object or a list, in a format where it may span lines with any indentation.
fn is_code_block(case: &Case, layer: &Layer) -> bool {
    let is_bracketed = |text: &str| text.starts_with(['{', '[']) && text.ends_with(['}', ']']);
    layer.context.booleans == Booleans::Typed
        && layer.quoted.is_none()
        && layer.indent == 0
        && case.leaf.constant().is_some_and(|text| is_bracketed(text.trim()))
}

fn is_bare_word(layer: &Layer) -> bool {
    layer.quoted.is_none() && layer.context.role == Role::Word
}

/// Whether a known value shows that the variable holds the target's own syntax.
fn is_syntax(known: &Sample, layer: &Layer, template: FileId) -> bool {
    let (text, facts) = (known.text.trim(), known.source.facts());
    // As in `["{{ items | join('", "') }}"]`.
    let quote = layer.quoted.as_ref().and_then(|quoted| layer.token[quoted.start..].chars().next());
    let separates = |between: &str| between.starts_with([',', ' ']) && between.ends_with([',', ' ']);
    if quote.is_some_and(|q| text.split_inclusive(q).skip(1).any(|part| part.strip_suffix(q).is_some_and(separates))) {
        return true;
    }
    let brings_quotes = text.len() > 1 && ['"', '\''].iter().any(|q| text.starts_with(*q) && text.ends_with(*q));
    let is_built = matches!(known.source.shape(), Shape::Text(_));
    if brings_quotes && layer.quoted.is_none() && (is_built || !known.source.has_secret()) {
        return true;
    }
    // As in `--name='{{ name }}'`, put together before the command is.
    let is_paired = |quote: &char| text.contains(*quote) && text.matches(*quote).count().is_multiple_of(2);
    if is_built && !known.source.has_secret() && is_bare_word(layer) && ['"', '\''].iter().any(is_paired) {
        return true;
    }
    // A user and a password, put together before the URL is.
    let is_colon = |piece: &Piece| matches!(piece, Piece::Literal(text, _) if text == ":");
    if layer.format.id == URL.id
        && matches!(known.source.shape(), Shape::Text(text) if text.pieces.iter().any(is_colon))
    {
        return true;
    }
    if facts.secret.is_some() {
        return false;
    }
    // More parameters for the query that it follows.
    if is_built && text.starts_with('&') && text.contains('=') && facts.origin.is_none_or(|at| at.file == template) {
        return true;
    }
    if facts.meaning == Meaning::FreeText {
        return text.contains("$(") || text.contains("${");
    }
    let has_quoted_argument = ["('", "(\""].iter().any(|opening| text.contains(opening));
    let is_redirection = is_bare_word(layer) && text.trim_start_matches(['1', '2', '&']).starts_with(['<', '>', '|']);
    let is_constant = matches!(known.source.shape(), Shape::Str(_));
    let is_own_code =
        text.contains(['"', '\'']) && layer.quoted.is_none() && facts.origin.is_some_and(|at| at.file == template);
    (is_bare_word(layer) && (known.text.contains(char::is_whitespace) || text.contains("\"$") || has_quoted_argument))
        || (is_redirection && (facts.name.is_none() || [">/", ">&", ">>"].iter().any(|it| text.contains(it))))
        || (is_constant && facts.standing == Standing::Fixed && (facts.name.is_none() || is_redirection || is_own_code))
}

fn is_windows_path(text: &str) -> bool {
    text.contains(":\\") && !text.contains(":\\/")
}

/// `$name`, `%h`, `&amp;` and `\n` in a known value were written for the consumer. In prose, `$5` is a price.
fn without_syntax(text: &str, is_prose: bool) -> String {
    // One whose backslashes are all doubled is escaped by hand.
    let is_windows_path = is_windows_path(text) && text.replace("\\\\", "").contains('\\');
    let mut out = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = rest.find(['$', '%', '\\', '`', '&']) {
        out.push_str(&rest[..at]);
        rest = &rest[at..];
        let up_to = |closer| rest[1..].find(closer).map(|at| at + 2);
        let length = match rest.as_bytes() {
            [b'$' | b'%', next, ..] if is_prose && next.is_ascii_digit() => None,
            [b'$', b'(', ..] => rest.rfind(')').map(|at| at + 1),
            [b'$' | b'%', b'{', ..] => up_to('}'),
            [b'%', b'(', ..] => up_to(')'),
            [b'&', ..] if ENTITIES.iter().any(|entity| rest.starts_with(entity)) => up_to(';'),
            [b'`', ..] if !is_prose => up_to('`'),
            [b'$', next, ..] if next.is_ascii_alphanumeric() || b"_$@*?".contains(next) => Some(2),
            [b'%', next, ..] if next.is_ascii_alphanumeric() || *next == b'%' => Some(2),
            [b'\\', b'u', digits @ ..] if digits.get(..4).is_some_and(|it| it.iter().all(u8::is_ascii_hexdigit)) => {
                Some(6)
            }
            [b'\\', next, ..] if b"\\\"'nrt$:=/ \n".contains(next) && !is_windows_path => Some(2),
            _ => None,
        };
        out.push_str(if length.is_some() { "x" } else { &rest[..1] });
        rest = &rest[length.unwrap_or(1)..];
    }
    out + rest
}

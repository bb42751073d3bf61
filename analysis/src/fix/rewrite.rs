//! Writes around a user's expressions. Their own text is never copied, so a fix cannot show a literal in them.

use renderlint_parser::Embedding;

use super::usage::is_built_string;
use crate::engine::{Code, Intent};
use crate::formats::HoleId;
use crate::render::Render;
use crate::value::{Kind, Mark, Spot, Value};
use crate::{Edit, Span};

pub(crate) struct Rewrite {
    pub edits: Vec<Edit>,
    /// The new expression. `Clearance` takes any secret out of the title that quotes it.
    pub preview: String,
}

/// The stand-in for the `index`th of the user's expressions.
pub(super) fn stand_in(index: usize, spot: &Spot, value: Option<&Value>) -> Code {
    let secret = value.and_then(|value| value.facts().secret.as_ref().or(value.subject().facts().secret.as_ref()));
    Code {
        text: HoleId(index as u32).mark().into(),
        binding: spot.binding,
        kind: value.filter(|value| value.kind() != Kind::Text || is_built_string(value)).map_or(Kind::Any, Value::kind),
        marked: secret.is_some_and(|secret| matches!(secret.mark, Mark::Kept | Mark::Placeholder(_))),
        requires: Vec::new(),
    }
}

/// Code that was built around the first of the user's expressions, for the `index`th.
pub(super) fn renumbered(code: Code, index: usize) -> Code {
    Code { text: code.text.replace(HoleId(0).mark(), &HoleId(index as u32).mark().to_string()), ..code }
}

/// Applies `intents` to the expression at `spot`.
pub(crate) fn rewrite(
    render: &Render<'_>,
    spot: &Spot,
    value: Option<&Value>,
    intents: &[Intent<'_>],
) -> Option<Rewrite> {
    let code = apply(render, stand_in(0, spot, value), spot, intents)?;
    write(render, code, spot, &[spot.at.span])
}

/// Replaces the expression at `spot` with its part `kept`, after `intents`. What it drops took that part for a string.
pub(crate) fn rewrite_part(
    render: &Render<'_>,
    spot: &Spot,
    kept: &Spot,
    value: &Value,
    intents: &[Intent<'_>],
) -> Option<Rewrite> {
    let code = stand_in(0, kept, Some(value));
    let code = if kept.at == spot.at { code } else { Code { kind: Kind::Text, ..code } };
    let code = apply(render, code, spot, intents).filter(|_| kept.at.file == spot.at.file)?;
    write(render, code, spot, &[kept.at.span])
}

pub(super) fn apply(render: &Render<'_>, code: Code, spot: &Spot, intents: &[Intent<'_>]) -> Option<Code> {
    let file = render.file(spot.at.file);
    intents.iter().try_fold(code, |code, intent| render.site.engine.fix_syntax.apply(code, *intent, spot, file))
}

/// Replaces all of `spot` but the spans `kept` with the text around the code's stand-ins.
pub(super) fn write(render: &Render<'_>, code: Code, spot: &Spot, kept: &[Span]) -> Option<Rewrite> {
    let file = render.file(spot.at.file);
    let (text, mut edits) = render.site.engine.fix_syntax.finish(code, spot, file);
    let in_order = HoleId::all_in(&text).map(|(_, id)| id.0 as usize).eq(0..kept.len());
    if !in_order || spot.at.span.start == spot.at.span.end || !kept.iter().all(|span| spot.at.span.contains(*span)) {
        return None;
    }
    let mut preview = String::new();
    let mut start = spot.at.span.start;
    let ends = kept.iter().map(Some).chain([None]);
    for (around, next) in text.split(|c| HoleId::of(c).is_some()).zip(ends) {
        let span = Span { start, end: next.map_or(spot.at.span.end, |next| next.start) };
        let text = embedded(around, spot.embedding)?;
        if file.text().get(span.range())? != text {
            edits.push(Edit { at: file.at(span), text });
        }
        preview.push_str(around);
        if let Some(next) = next {
            preview.push_str(render.source(file.at(*next)));
            start = next.end;
        }
    }
    let preview = preview.lines().map(str::trim).collect::<Vec<_>>().join(" ");
    Some(Rewrite { edits, preview })
}

/// Text as it must be written inside a host's string.
pub(super) fn embedded(text: &str, embedding: Embedding) -> Option<String> {
    match embedding {
        Embedding::File => Some(text.to_owned()),
        _ if text.contains('\n') => None,
        Embedding::Block => Some(text.to_owned()),
        Embedding::YamlPlain => (!text.contains(": ") && !text.contains(" #")).then(|| text.to_owned()),
        Embedding::YamlSingle => Some(text.replace('\'', "''")),
        Embedding::Backslashed(quote) => Some(text.replace('\\', "\\\\").replace(quote, &format!("\\{quote}"))),
    }
}

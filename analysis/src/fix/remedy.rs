//! Finds the escapes that carry a value through all of its layers, by trying each context's remedies on its samples.

use std::hash::Hash;
use std::rc::Rc;

use super::rewrite::{self, Rewrite, embedded, stand_in};
use super::token::Token;
use crate::engine::{Intent, Part};
use crate::escape::{Escape, apply_all};
use crate::formats::{Layer, Quotes, Reading, Remedy, Role};
use crate::render::memo::{Around, Memo, remembered};
use crate::render::{ALL_PROBES, Landed, Outcome, Render, carry, carry_through, cases};
use crate::value::{Hole, Shape, Spot, Value};
use crate::{Edit, Fix, Span};

/// What can be done for a hole.
pub(crate) struct Plan {
    /// For each of the texts, whether the best remedies carry it.
    pub carried: Vec<bool>,
    /// `safe` here means only that no value which worked stops working.
    pub fix: Option<Fix>,
}

/// A hole's expression without the escapes at its end, which a fix replaces.
struct Bare<'v> {
    spot: Spot,
    value: &'v Value,
    /// In the order in which they apply.
    dropped: Vec<Escape>,
    /// Those of them that are no escapes, and that the fix writes again.
    restored: Vec<Escape>,
}

impl<'v> Bare<'v> {
    fn of(hole: &'v Hole, keeps_serialiser: bool) -> Self {
        let mut bare = Self { spot: hole.spot, value: &hole.value, dropped: Vec::new(), restored: Vec::new() };
        let (mut spot, mut value, mut passed) = (hole.spot, &hole.value, Vec::new());
        while let Shape::Escaped(escaped) = value.shape() {
            let is_written_here = spot.at.file == escaped.call.at.file
                && spot.at.span.contains(escaped.call.at.span)
                && spot.at.span.range().len() <= escaped.call.at.span.range().len() + 2
                && escaped.call.at != escaped.operand.at;
            let is_escape = escaped.escape.purpose().is_some()
                || escaped.escape == Escape::replace("\n", "\\n")
                || matches!(escaped.escape, Escape::Indent { .. } | Escape::Unwrap);
            let is_wanted =
                (keeps_serialiser && escaped.escape.serialises()) || (!is_escape && escaped.escape != Escape::Trim);
            if !is_written_here || is_wanted {
                break;
            }
            (spot, value) = (escaped.operand, &escaped.inner);
            passed.insert(0, escaped.escape.clone());
            if is_escape {
                let restored = passed.iter().filter(|escape| **escape == Escape::Trim).take(1).cloned().collect();
                bare = Self { spot, value, dropped: passed.clone(), restored };
            }
        }
        bare
    }
}

fn around(layer: &Layer, mark: char) -> Around<'_> {
    Around { context: layer.context, token: &layer.token, indent: layer.indent, mark }
}

/// One layer's remedy, ready to try.
struct Step {
    escapes: Vec<Escape>,
    quotes: Quotes,
    token: Option<Token>,
}

impl Step {
    /// The ways to use a remedy, least invasive first.
    fn all_of(render: &Render<'_>, landed: &Landed, layer: &Layer, remedy: &Remedy) -> Vec<Self> {
        let column = layer.token.len() - layer.token.trim_start_matches(' ').len();
        let reach = if layer.context.role == Role::Statement { column.max(layer.indent) } else { layer.indent };
        let sized = |escape: &Escape| match *escape {
            Escape::Indent { width: 0, first, newline } => {
                Escape::Indent { width: reach.saturating_sub(landed.placed().outer_indent), first, newline }
            }
            _ => escape.clone(),
        };
        let step = |quotes, token| Self { escapes: remedy.escapes.iter().map(sized).collect(), quotes, token };
        let whole = || Token::find(render, landed, layer).map(|token| step(remedy.quotes, Some(token)));
        match remedy.quotes {
            Quotes::Keep => vec![step(Quotes::Keep, None)],
            Quotes::Own if layer.quoted.is_none() => [step(Quotes::Keep, None)].into_iter().chain(whole()).collect(),
            Quotes::Add(quote)
                if layer.quoted.as_ref().is_some_and(|at| layer.token[at.start..].starts_with(quote)) =>
            {
                vec![step(Quotes::Keep, None)]
            }
            Quotes::Own | Quotes::Add(_) => whole().into_iter().collect(),
        }
    }

    /// All that `outcomes` depends on, but for the text.
    fn key<'k>(&'k self, layer: &'k Layer, mark: char) -> impl Hash + 'k {
        let token = self.token.as_ref().map(|token| (&token.literals, token.holes.iter().position(|it| it.0 == mark)));
        (around(layer, mark), &self.escapes, self.quotes, token)
    }

    fn outcomes(&self, layer: &Layer, mark: char, text: &str) -> Rc<[Outcome]> {
        let through =
            |token: &str, text: &str| carry(layer.context, token, layer.indent, mark, &apply_all(&self.escapes, text));
        match (&self.token, self.quotes) {
            (Some(token), Quotes::Add(quote)) => through(&format!("{quote}{}{quote}", token.inside()), text),
            (Some(token), _) => {
                let whole = token
                    .inside()
                    .replace(|c| c != mark && token.holes.iter().any(|(other, _)| *other == c), "x")
                    .replacen(mark, text, 1);
                let as_text = |outcome: &Outcome| {
                    if outcome.reads(&whole) { Outcome::Text(text.to_owned()) } else { Outcome::Words(0) }
                };
                through(&mark.to_string(), &whole).iter().map(as_text).collect()
            }
            (None, _) => through(&layer.token, text),
        }
    }

    /// The template's own text must be read as before, so it may hold no expansion or escape that new quotes change.
    fn keeps_literals(&self, layer: &Layer, own: char) -> bool {
        let Some(token) = &self.token else { return true };
        let read = |token: &str| (layer.context.read)(token, layer.indent);
        let inside = token.inside();
        let is_escaped = |hole: &Hole| {
            cases(&hole.value)
                .iter()
                .any(|case| case.steps().any(|step| step.purpose().is_some_and(|purpose| purpose != "a URL")))
        };
        let others_are_raw = token.holes.iter().all(|(mark, hole)| *mark == own || !is_escaped(hole));
        others_are_raw
            && match self.quotes {
                _ if token.literals.iter().all(String::is_empty) => true,
                Quotes::Add(quote) => read(&format!("{quote}{inside}{quote}")) == read(&layer.token),
                _ => read(&layer.token) == Reading::Text(inside),
            }
    }
}

/// `texts` are what the consumer should read, and `applied` the escapes that they go through before the hole's own
/// last ones. With `keeps_serialiser` they are serialised data, so a serialiser is no wrong escape.
pub(crate) fn plan(render: &Render<'_>, landed: &Landed, texts: &[(&str, &[Escape])], keeps_serialiser: bool) -> Plan {
    let hole = &landed.placed().hole;
    let bare = Bare::of(hole, keeps_serialiser);
    let before_dropped = |(text, escapes): &(&str, &[Escape])| {
        apply_all(&escapes[..escapes.len().saturating_sub(bare.dropped.len())], text)
    };
    let mut texts: Vec<String> = texts.iter().map(before_dropped).collect();
    let mut carried = vec![true; texts.len()];
    let mut steps: Vec<(&Layer, Option<Step>)> = Vec::new();
    let mut can_be_written = true;
    // The innermost layer's escape is applied first, and each outer one must carry the result.
    for (depth, layer) in landed.layers.iter().enumerate().rev() {
        let may_requote = steps.iter().all(|(_, step)| step.as_ref().is_none_or(|step| step.token.is_none()));
        let (best, step) = choose(render, landed, layer, &texts, may_requote);
        carried.iter_mut().zip(&best).for_each(|(all, here)| *all &= here);
        can_be_written &= step.is_some();
        let step = step.filter(|step| !step.escapes.is_empty() || step.token.is_some());
        if let Some(step) = step.as_ref().filter(|_| depth > 0) {
            let quote = if let (Some(_), Quotes::Add(quote)) = (&step.token, step.quotes) {
                quote.into()
            } else {
                String::new()
            };
            texts.iter_mut().for_each(|text| *text = format!("{quote}{}{quote}", apply_all(&step.escapes, text)));
        }
        steps.push((layer, step));
    }
    let fix = can_be_written.then(|| write(render, landed, &bare, &steps)).flatten();
    Plan { carried, fix }
}

/// Which texts the layer's best remedy carries, and the first way to carry those that the host can spell.
fn choose(
    render: &Render<'_>,
    landed: &Landed,
    layer: &Layer,
    texts: &[String],
    may_requote: bool,
) -> (Vec<bool>, Option<Step>) {
    let (mark, spot) = (landed.mark(), &landed.placed().hole.spot);
    let carries = |step: &Step, text: &str| {
        let is_same_data = |data: &serde_json::Value| {
            (data.is_array() || data.is_object())
                && serde_json::from_str(text).is_ok_and(|meant: serde_json::Value| meant == *data)
        };
        let is_fine =
            |outcome: &Outcome| outcome.reads(text) || matches!(outcome, Outcome::Data(data) if is_same_data(data));
        step.outcomes(layer, mark, text).iter().any(is_fine)
    };
    thread_local!(static KNOWN: Memo<bool> = Memo::default());
    let carries_all = |step: &Step| {
        remembered(&KNOWN, (step.key(layer, mark), texts), || texts.iter().all(|text| carries(step, text)))
    };
    let is_spelled = |step: &Step| {
        let intents: Vec<_> = step.escapes.iter().map(Intent::Escape).collect();
        rewrite::apply(render, stand_in(0, spot, None), spot, &intents).is_some()
    };
    let steps_of = |remedy| {
        let steps = Step::all_of(render, landed, layer, remedy).into_iter();
        steps.filter(|step| (may_requote || step.token.is_none()) && step.keeps_literals(layer, mark))
    };
    let mut remedies: Vec<_> = layer.context.remedies.iter().collect();
    let idiom = render.site.engine.speller.idiom();
    remedies.sort_by_key(|remedy| idiom.is_none_or(|idiom| remedy.escapes != std::slice::from_ref(idiom)));
    let nothing = || Step { escapes: Vec::new(), quotes: Quotes::Keep, token: None };
    let mut all = std::iter::once(nothing()).chain(remedies.iter().copied().flat_map(steps_of));
    if let Some(step) = all.find(|step| carries_all(step) && is_spelled(step)) {
        return (vec![true; texts.len()], Some(step));
    }

    let carried_by = |step: &Step| texts.iter().map(|text| carries(step, text)).collect::<Vec<_>>();
    let count = |carried: &[bool]| carried.iter().filter(|is_carried| **is_carried).count();
    let (mut best, mut chosen) = (carried_by(&nothing()), Some(nothing()));
    for remedy in remedies.iter().copied() {
        // What the remedy could carry tells whether a hazard has a cure, even where we cannot write it.
        let alone = |token: String| -> Vec<bool> {
            let outcomes = |text| carry(layer.context, &token, layer.indent, mark, &apply_all(remedy.escapes, text));
            texts.iter().map(|text| outcomes(text).iter().any(|outcome| outcome.reads(text))).collect()
        };
        let ideal = match remedy.quotes {
            Quotes::Keep => None,
            Quotes::Own => Some((alone(mark.into()), None)),
            Quotes::Add(quote) => Some((alone(format!("{quote}{mark}{quote}")), None)),
        };
        let written = steps_of(remedy).map(|step| (carried_by(&step), Some(step).filter(is_spelled)));
        for (carried, step) in ideal.into_iter().chain(written) {
            if count(&carried) > count(&best) || (chosen.is_none() && count(&carried) == count(&best)) {
                (best, chosen) = (carried, step);
            }
        }
    }
    (best, chosen)
}

fn write(render: &Render<'_>, landed: &Landed, bare: &Bare<'_>, steps: &[(&Layer, Option<Step>)]) -> Option<Fix> {
    let hole = &landed.placed().hole;
    let file = render.file(hole.tag.file);
    let restored: Vec<_> = bare.restored.iter().map(Intent::Escape).collect();
    let (mut spot, mut kept, mut quote_edits) = (hole.spot, vec![bare.spot.at.span], Vec::new());
    let requoted =
        steps.iter().filter_map(|(_, step)| step.as_ref()).find_map(|step| Some((step.quotes, step.token.as_ref()?)));
    let position = requoted
        .filter(|(quotes, _)| *quotes == Quotes::Own)
        .and_then(|(_, token)| token.holes.iter().position(|(mark, _)| *mark == landed.mark()));
    let mut code =
        rewrite::apply(render, stand_in(position.unwrap_or(0), &bare.spot, Some(bare.value)), &spot, &restored)?;
    for (depth, step) in steps.iter().enumerate().filter_map(|(depth, (_, step))| Some((depth, step.as_ref()?))) {
        match (&step.token, step.quotes) {
            (Some(token), Quotes::Add(quote)) => {
                // The new quotes must get through the outer layers too.
                let outer = steps[depth + 1..].iter().flat_map(|(_, step)| step).flat_map(|step| &step.escapes);
                let quote = apply_all(outer, &quote.to_string());
                let (first, last) = (&token.literals[0], &token.literals[token.holes.len()]);
                let texts = [(token.before, format!("{quote}{first}")), (token.after, format!("{last}{quote}"))];
                for (at, text) in texts {
                    quote_edits.push(Edit { at, text: embedded(&text, spot.embedding)? });
                }
            }
            (Some(token), _) => {
                quote_edits.extend(
                    [token.before, token.after]
                        .into_iter()
                        .filter(|at| at.span.start < at.span.end)
                        .map(|at| Edit { at, text: String::new() }),
                );
                let mut parts = Vec::new();
                for (index, literal) in token.literals.iter().enumerate() {
                    parts.extend((!literal.is_empty()).then(|| Part::Literal(literal.clone())));
                    parts.extend(token.holes.get(index).map(|(_, other)| {
                        Part::Code(if position == Some(index) {
                            code.clone()
                        } else {
                            stand_in(index, &other.spot, Some(&other.value))
                        })
                    }));
                }
                kept = token
                    .holes
                    .iter()
                    .enumerate()
                    .map(
                        |(index, (_, other))| {
                            if position == Some(index) { bare.spot.at.span } else { other.spot.at.span }
                        },
                    )
                    .collect();
                spot.at.span = token.holes.iter().map(|(_, other)| other.spot.at.span).reduce(Span::to)?;
                if parts.len() > 1 {
                    code = render.site.engine.speller.concat(parts, &spot, file)?;
                }
            }
            (None, _) => {}
        }
        let intents: Vec<_> = step.escapes.iter().map(Intent::Escape).collect();
        code = rewrite::apply(render, code, &spot, &intents)?;
    }
    // Padding that the dropped escape put before the value was part of the document.
    if landed.placed().lead_is_written
        && let Some(indent @ Escape::Indent { .. }) = bare.dropped.last()
    {
        if steps
            .iter()
            .flat_map(|(_, step)| step)
            .flat_map(|step| &step.escapes)
            .any(|escape| matches!(escape, Escape::Indent { .. }))
        {
            return None;
        }
        code = rewrite::apply(render, code, &spot, &[Intent::Escape(indent)])?;
    }
    let taken_in: Vec<Span> = quote_edits.iter().map(|edit| edit.at.span).collect();
    let Rewrite { mut edits, preview } = rewrite::write(render, code, &spot, &kept, &taken_in)?;
    edits.extend(quote_edits);
    edits.sort_by_key(|edit| edit.at);
    let title = match requoted {
        Some((Quotes::Add(quote), _)) => format!("Write `{preview}`, between {quote} quotes"),
        Some((_, token)) if token.quote.is_some() => format!("Write `{preview}`, without the quotes around it"),
        _ => format!("Write `{preview}`"),
    };
    let escapes: Vec<&Escape> = steps.iter().flat_map(|(_, step)| step).flat_map(|step| &step.escapes).collect();
    let quotes_before = requoted.and_then(|(_, token)| token.quote).map_or(String::new(), String::from);
    let quotes_after = if let Some((Quotes::Add(quote), _)) = requoted { quote.to_string() } else { String::new() };
    let today = cases(bare.value)
        .iter()
        .find_map(|case| case.leaf.constant().filter(|text| !text.is_empty() && !case.leaf.has_secret()))
        .unwrap_or("text".into());
    let changes_output = format!("{quotes_before}{}{quotes_before}", apply_all(&bare.dropped, &today))
        != format!("{quotes_after}{}{quotes_after}", apply_all(escapes, &today));
    (!edits.is_empty()).then(|| Fix { title, safe: loses_nothing(landed, bare, steps), changes_output, edits })
}

/// Whether each made-up value that comes through today still does, in every dialect that may read it.
fn loses_nothing(landed: &Landed, bare: &Bare<'_>, steps: &[(&Layer, Option<Step>)]) -> bool {
    let mark = landed.mark();
    let survives = |probe: &&str| {
        let worked = || {
            let outcomes = carry_through(&landed.layers, mark, &apply_all(&bare.dropped, probe));
            outcomes.iter().any(|(_, outcome)| outcome.reads(probe))
        };
        let mut text = (*probe).to_owned();
        let works = steps.iter().all(|(layer, step)| match step {
            None => {
                carry(layer.context, &layer.token, layer.indent, mark, &text).iter().any(|outcome| outcome.reads(&text))
            }
            Some(step) => {
                let works = step.outcomes(layer, mark, &text).iter().all(|outcome| outcome.reads(&text));
                text = apply_all(&step.escapes, &text);
                works
            }
        });
        works || !worked()
    };
    thread_local!(static KNOWN: Memo<bool> = Memo::default());
    let keys = steps.iter().map(|(layer, step)| (around(layer, mark), step.as_ref().map(|step| step.key(layer, mark))));
    let key = (keys.collect::<Vec<_>>(), &bare.dropped);
    remembered(&KNOWN, key, || ALL_PROBES.iter().copied().flatten().all(survives))
}

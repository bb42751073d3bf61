//! Finds the escapes that carry a value through all of its layers, by trying each context's remedies on its samples.

use std::hash::Hash;
use std::rc::Rc;

use super::rewrite::{self, stand_in};
use super::spell;
use super::token::Token;
use crate::Fix;
use crate::engine::Intent;
use crate::escape::{Escape, apply_all};
use crate::formats::{Booleans, Layer, Quotes, Reading, Remedy, Role, Wants};
use crate::memo::{Memo, remembered};
use crate::render::{Around, Landed, Outcome, Render, carry, cases};
use crate::value::{Hole, Shape, Spot, Value};

/// What can be done for a hole.
pub(crate) struct Plan {
    /// For each of the texts, whether the best remedies carry it.
    pub carried: Vec<bool>,
    pub fix: Option<Fix>,
}

/// A hole's expression without the escapes at its end, which a fix replaces.
pub(super) struct Bare<'v> {
    pub spot: Spot,
    pub value: &'v Value,
    /// In the order in which they apply.
    pub dropped: Vec<Escape>,
    /// What the fix writes in their place before any remedy: a `trim` among them, or another serialiser.
    pub restored: Vec<Escape>,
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
pub(super) struct Step {
    pub escapes: Vec<Escape>,
    pub quotes: Quotes,
    pub token: Option<Token>,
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
        let is_between =
            |quote| layer.quoted.as_ref().is_some_and(|at| layer.token[at.start..].starts_with::<char>(quote));
        match remedy.quotes {
            Quotes::Keep => vec![step(Quotes::Keep, None)],
            Quotes::Own if layer.quoted.is_none() => [step(Quotes::Keep, None)].into_iter().chain(whole()).collect(),
            Quotes::Add(quote) if is_between(quote) => vec![step(Quotes::Keep, None)],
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
                let is_other = |c| c != mark && token.holes.iter().any(|(other, _)| *other == c);
                let whole = token.inside().replace(is_other, "x").replacen(mark, text, 1);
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
        let protects = |step: &Escape| step.purpose().is_some_and(|purpose| purpose != "a URL");
        let is_escaped = |hole: &Hole| cases(&hole.value).iter().any(|case| case.steps().any(protects));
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
    // Quotes around serialised data would make a string of it. JSON is the same data on one line.
    let as_json = (keeps_serialiser && takes_data(landed))
        .then(|| Bare { restored: vec![Escape::JSON], ..Bare::of(hole, false) })
        .filter(|bare| matches!(bare.dropped.first(), Some(Escape::Yaml { .. })));
    let is_json = as_json.is_some();
    let bare = as_json.unwrap_or_else(|| Bare::of(hole, keeps_serialiser));
    let before_dropped = |(text, escapes): &(&str, &[Escape])| {
        let kept = &escapes[..escapes.len().saturating_sub(bare.dropped.len())];
        if is_json { r#"{"a":"b"}"#.to_owned() } else { apply_all(kept, text) }
    };
    let mut texts: Vec<String> = texts.iter().map(before_dropped).collect();
    let keeps_type = takes_data(landed) && !bare.dropped.iter().any(Escape::brings_quotes);
    let mut carried = vec![true; texts.len()];
    let mut steps: Vec<(&Layer, Option<Step>)> = Vec::new();
    let mut can_be_written = !landed.is_data;
    // The innermost layer's escape is applied first, and each outer one must carry the result.
    for (depth, layer) in landed.layers.iter().enumerate().rev() {
        let may_requote = steps.iter().all(|(_, step)| step.as_ref().is_none_or(|step| step.token.is_none()));
        let (best, step) = choose(render, landed, layer, &texts, may_requote, keeps_type);
        carried.iter_mut().zip(&best).for_each(|(all, here)| *all &= here);
        can_be_written &= step.is_some();
        let step = step.filter(|step| !step.escapes.is_empty() || step.token.is_some());
        if let Some(step) = step.as_ref().filter(|_| depth > 0) {
            let quote = step.token.as_ref().and(step.quotes.added()).map_or(String::new(), String::from);
            texts.iter_mut().for_each(|text| *text = format!("{quote}{}{quote}", apply_all(&step.escapes, text)));
        }
        steps.push((layer, step));
    }
    let fix = can_be_written.then(|| spell::with_steps(render, landed, &bare, &steps)).flatten();
    Plan { carried, fix }
}

/// Whether the hole is a whole value whose type the consumer takes from its text.
fn takes_data(landed: &Landed) -> bool {
    let is_typed = |layer: &Layer| layer.context.booleans == Booleans::Typed && layer.wants == Wants::Anything;
    landed.is_whole_token() && landed.layers.last().is_some_and(|layer| is_typed(layer) && layer.quoted.is_none())
}

/// Which texts the layer's best remedy carries, and the first way to carry those that the host can spell.
fn choose(
    render: &Render<'_>,
    landed: &Landed,
    layer: &Layer,
    texts: &[String],
    may_requote: bool,
    keeps_type: bool,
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
    // The idiom makes a string, and would change the type of a number.
    let idiom = render.site.engine.fix_syntax.idiom().filter(|_| !keeps_type);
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

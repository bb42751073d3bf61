//! Writes a plan's steps as edits, in the shortest spelling that the guard lets through.

use super::effect::{Change, Effect, Operation, Requote, Rewriting};
use super::guard::{Harm, judge};
use super::remedy::{Bare, Step};
use super::rewrite::{self, Rewrite, embedded, stand_in};
use super::token::Token;
use super::usage::{Usage, is_built_string};
use crate::engine::{Code, Intent, Part};
use crate::escape::{Escape, apply_all};
use crate::formats::{Layer, Quotes};
use crate::render::{Landed, Render, cases, sampled};
use crate::value::Spot;
use crate::{Edit, Fix, Span};

/// The innermost layer comes first.
type Steps<'s> = [(&'s Layer, Option<Step>)];

fn escapes<'s>(steps: &'s Steps<'_>) -> impl Iterator<Item = &'s Escape> {
    steps.iter().flat_map(|(_, step)| step).flat_map(|step| &step.escapes)
}

/// What a fix may add, so that values which are no strings, or are empty, are read as before.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Precaution {
    None,
    Print,
    BlankIfEmpty,
}

/// The fix that takes each layer's step.
pub(super) fn with_steps(render: &Render<'_>, landed: &Landed, bare: &Bare<'_>, steps: &Steps<'_>) -> Option<Fix> {
    least_harmful(render, landed, |precaution| Writer::new(render, landed, bare, precaution)?.write(steps))
}

/// The fix that applies one intent to a hole's whole expression.
pub(crate) fn with_intent(render: &Render<'_>, landed: &Landed, intent: Intent<'_>) -> Option<Fix> {
    let hole = &landed.placed().hole;
    let bare = Bare { spot: hole.spot, value: &hole.value, dropped: Vec::new(), restored: Vec::new() };
    least_harmful(render, landed, |precaution| {
        let mut writer = Writer::new(render, landed, &bare, precaution)?;
        writer.apply(intent)?;
        writer.finish(None)
    })
}

fn least_harmful(render: &Render<'_>, landed: &Landed, write: impl Fn(Precaution) -> Option<Fix>) -> Option<Fix> {
    let usage = Usage::of(render, landed, &sampled(render, landed, &cases(&landed.placed().hole.value)));

    let mut best: Option<(Harm, Fix)> = None;
    for fix in [Precaution::None, Precaution::Print, Precaution::BlankIfEmpty].into_iter().filter_map(write) {
        let (harm, is_done_by_hand) = match fix.effect.tags.first() {
            Some((_, Change::Expression(rewriting))) => (judge(rewriting, &usage).harm, rewriting.is_done_by_hand()),
            _ => (Harm::Changes, false),
        };
        // Where no precaution makes the fix safe, a null that the project does not hold is not worth one.
        if harm == Harm::None || (harm == Harm::Unlikely && (is_done_by_hand || !fix.safe)) {
            return Some(fix);
        } else if harm < best.as_ref().map_or(Harm::Breaks, |(least, _)| *least) {
            best = Some((harm, fix));
        }
    }
    best.map(|(_, fix)| fix)
}

/// Builds the new expression and, in step with it, what the guard will run.
struct Writer<'w> {
    render: &'w Render<'w>,
    landed: &'w Landed,
    bare: &'w Bare<'w>,
    precaution: Precaution,
    code: Code,
    spot: Spot,
    /// The user's expressions, which stay.
    kept: Vec<Span>,
    quote_edits: Vec<Edit>,
    /// `None` once it does something that the guard cannot run.
    operations: Option<Vec<Operation>>,
}

impl<'w> Writer<'w> {
    fn new(render: &'w Render<'w>, landed: &'w Landed, bare: &'w Bare<'w>, precaution: Precaution) -> Option<Self> {
        let (code, spot) = (stand_in(0, &bare.spot, Some(bare.value)), landed.placed().hole.spot);
        let (kept, quote_edits, operations) = (vec![bare.spot.at.span], Vec::new(), Some(Vec::new()));
        let mut writer = Self { render, landed, bare, precaution, code, spot, kept, quote_edits, operations };
        if precaution == Precaution::Print {
            writer.apply(Intent::Print)?;
        }
        bare.restored.iter().try_for_each(|escape| writer.apply(Intent::Escape(escape)))?;
        Some(writer)
    }

    fn apply(&mut self, intent: Intent<'_>) -> Option<()> {
        self.code = rewrite::apply(self.render, self.code.clone(), &self.spot, &[intent])?;
        let operation = match intent {
            Intent::Escape(escape) => Some(Operation::Escape(escape.clone())),
            Intent::Print => Some(Operation::Print),
            Intent::BlankIfEmpty => Some(Operation::BlankIfEmpty),
            Intent::Boolean { yes, no } => Some(Operation::Boolean { yes, no }),
            _ => None,
        };
        self.note(operation);
        Some(())
    }

    fn note(&mut self, operation: Option<Operation>) {
        match (&mut self.operations, operation) {
            (Some(done), Some(next)) => done.push(next),
            _ => self.operations = None,
        }
    }

    fn write(mut self, steps: &Steps<'_>) -> Option<Fix> {
        let mut requoted = None;
        for (index, (layer, step)) in steps.iter().enumerate() {
            let Some(step) = step else { continue };
            if let Some(token) = &step.token {
                let (depth, context) = (steps.len() - 1 - index, std::ptr::from_ref(layer.context).addr());
                requoted = Some((Requote { depth, context, quotes: step.quotes }, token));
                match step.quotes {
                    Quotes::Add(quote) => self.add_quotes(token, quote, &steps[index + 1..])?,
                    _ => self.take_in(token)?,
                }
            }
            step.escapes.iter().try_for_each(|escape| self.apply(Intent::Escape(escape)))?;
            if index == 0 && self.precaution == Precaution::BlankIfEmpty {
                self.apply(Intent::BlankIfEmpty)?;
            }
        }
        // Padding that the dropped escape put before the value was part of the document.
        if self.landed.placed().lead_is_written
            && let Some(indent @ &Escape::Indent { width, .. }) = self.bare.dropped.last()
        {
            if escapes(steps).any(|escape| matches!(escape, Escape::Indent { .. })) {
                return None;
            }
            self.code = rewrite::apply(self.render, self.code.clone(), &self.spot, &[Intent::Escape(indent)])?;
            self.note(Some(Operation::Escape(Escape::Indent { width, first: false, newline: false })));
        }
        self.finish(requoted)
    }

    fn add_quotes(&mut self, token: &Token, quote: char, outer: &Steps<'_>) -> Option<()> {
        // A quote would stand between a sign and the white space that it trims.
        if token.sides().any(|(at, sign)| at.span.start == at.span.end && sign.is_some()) {
            return None;
        }
        // The new quotes must get through the outer layers too.
        let quote = apply_all(escapes(outer), &quote.to_string());
        let (first, last) = (&token.literals[0], &token.literals[token.holes.len()]);
        for (at, text) in [(token.before, format!("{quote}{first}")), (token.after, format!("{last}{quote}"))] {
            self.quote_edits.push(Edit { at, text: embedded(&text, self.spot.embedding)? });
        }
        Some(())
    }

    /// Makes one expression of the token's text and holes, in place of the token.
    fn take_in(&mut self, token: &Token) -> Option<()> {
        // With the text beside it gone, a sign would start to trim the white space behind that.
        let outside = token.sides().filter(|(at, _)| at.span.start < at.span.end);
        let outside = outside.flat_map(|(at, sign)| [at].into_iter().chain(sign));
        self.quote_edits.extend(outside.map(|at| Edit { at, text: String::new() }));
        let (mut parts, mut kept) = (Vec::new(), Vec::new());
        for (index, literal) in token.literals.iter().enumerate() {
            parts.extend((!literal.is_empty()).then(|| Part::Literal(literal.clone())));
            let Some((mark, hole)) = token.holes.get(index) else { continue };
            let is_own = *mark == self.landed.mark();
            kept.push(if is_own { self.bare.spot.at.span } else { hole.spot.at.span });
            let own = || rewrite::renumbered(self.code.clone(), index);
            parts.push(Part::Code(if is_own { own() } else { stand_in(index, &hole.spot, Some(&hole.value)) }));
        }
        self.spot.at.span = token.holes.iter().map(|(_, hole)| hole.spot.at.span).reduce(Span::to)?;
        self.kept = kept;
        if parts.len() > 1 {
            let file = self.render.file(self.spot.at.file);
            self.code = self.render.site.engine.fix_syntax.concat(parts, &self.spot, file)?;
            self.note(Some(Operation::Join));
        }
        // Outside quotes, the space beside an empty value at either end was dropped.
        let (literals, last) = (&token.literals, token.holes.len());
        let starts_loose = literals[0].is_empty() && literals[1].starts_with(' ');
        if token.quote.is_none() && (starts_loose || literals[last].is_empty() && literals[last - 1].ends_with(' ')) {
            self.apply(Intent::Escape(&Escape::Trim))?;
        }
        Some(())
    }

    fn finish(self, requoted: Option<(Requote, &Token)>) -> Option<Fix> {
        // A reviewer wants a look at a chain of replacements.
        let replacements: usize =
            ["replace", "gsub", "regsubst"].iter().map(|name| self.code.text.matches(name).count()).sum();
        let is_requoted_with_others =
            requoted.is_some_and(|(it, token)| it.quotes != Quotes::Own && token.holes.len() > 1);
        let (effect, changes_output) = (self.effect(requoted), self.changes_output(requoted));
        let Rewrite { mut edits, preview } = rewrite::write(self.render, self.code, &self.spot, &self.kept)?;
        edits.extend(self.quote_edits);
        edits.sort_by_key(|edit| edit.at);
        let title = match requoted {
            Some((it, _)) if let Some(quote) = it.quotes.added() => {
                format!("Write `{preview}`, between {quote} quotes")
            }
            Some((_, token)) if token.quote.is_some() => format!("Write `{preview}`, without the quotes around it"),
            _ => format!("Write `{preview}`"),
        };
        // A macro or a named template may have callers outside the repository.
        let safe = replacements < 2 && !is_requoted_with_others && self.landed.placed().caller.is_none();
        (!edits.is_empty()).then_some(Fix { title, safe, changes_output, edits, effect })
    }

    fn effect(&self, requoted: Option<(Requote, &Token)>) -> Effect {
        let Some(operations) = self.operations.clone() else { return Effect::default() };
        let (host, requote) = (self.render.site.engine.host, requoted.map(|(it, _)| it));
        let joined = operations.iter().position(|operation| *operation == Operation::Join);
        let others = requoted.zip(joined).into_iter().flat_map(|((_, token), joined)| {
            let others = token.holes.iter().filter(|(mark, _)| *mark != self.landed.mark());
            let rewriting =
                Rewriting { host, operations: operations[joined..].to_vec(), requote, ..Rewriting::default() };
            others.map(move |(_, hole)| (hole.tag, Change::Expression(rewriting.clone())))
        });
        let others: Vec<_> = others.collect();
        let (dropped, needs_string) = (self.bare.dropped.len(), is_built_string(self.bare.value));
        let own = Change::Expression(Rewriting { host, dropped, operations, requote, needs_string });
        Effect { tags: [(self.landed.placed().hole.tag, own)].into_iter().chain(others).collect() }
    }

    /// With today's value, or a plain word. The guard adds what it finds for the other known values.
    fn changes_output(&self, requoted: Option<(Requote, &Token)>) -> bool {
        let Some(operations) = &self.operations else { return true };
        let today = cases(self.bare.value)
            .into_iter()
            .find_map(|case| case.leaf.constant().filter(|text| !text.is_empty() && !case.leaf.has_secret()));
        let today = today.unwrap_or("text".into());
        let escapes =
            operations.iter().filter_map(|it| if let Operation::Escape(escape) = it { Some(escape) } else { None });
        let old = requoted.and_then(|(_, token)| token.quote).map_or(String::new(), String::from);
        let new = requoted.and_then(|(it, _)| it.quotes.added()).map_or(String::new(), String::from);
        format!("{old}{}{old}", apply_all(&self.bare.dropped, &today))
            != format!("{new}{}{new}", apply_all(escapes, &today))
    }
}

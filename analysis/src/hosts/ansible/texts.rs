//! Commands and other arguments that go to no file, as render sites.

use std::rc::Rc;

use renderlint_parser::yaml::{Schema, Typed};

use super::arguments::{Argument, Module, pair, words};
use super::datum::Datum;
use super::frame::Context;
use super::functions::ENGINE;
use super::modules::{Log, MODULES, Text};
use super::renders::Output;
use crate::escape::Escape;
use crate::libraries::jinja::has_tags;
use crate::paths::file_name;
use crate::resources::texts;
use crate::site::{Sink, Site};
use crate::tables::Words;
use crate::unit::Unit;
use crate::value::{Hole, Piece, Spot, Value};

/// The arguments of a task that the table lists and that hold a tag. Nothing is evaluated.
pub(super) fn of(module: &Module, unit: &Unit<'_>) -> Vec<(&'static Text, Argument)> {
    let mut found = Vec::new();
    for row in MODULES.texts.iter().filter(|row| row.modules.has(module.name())) {
        let given = match row {
            Text { free_form: true, .. } => Vec::from_iter(command(module, &row.argument)),
            Text { each: true, .. } => row.argument.split(' ').filter_map(|name| module.argument(name)).collect(),
            _ => Vec::from_iter(module.argument(&row.argument)),
        };
        let is_templated = |given: &Argument| match given.datum.text() {
            Some(_) => given.datum.node.tag.is_none() && (row.is_expression || has_tags(given.text())),
            None => has_tags(given.datum.source(unit)),
        };
        found.extend(given.into_iter().filter(is_templated).map(|given| (row, given)));
    }
    found
}

/// A free-form command, without the options before and after it.
fn command(module: &Module, name: &str) -> Option<Argument> {
    let given = module.free_form(name);
    let (whole, text) = (given.datum.text()?, given.text());
    if module.argument(name).is_some() {
        return Some(given);
    }
    let mut own = words(text);
    let count = own.len();
    own.retain(|word| pair(text, word.clone()).is_none_or(|(key, _)| !MODULES.command_options.has(key)));
    let start = whole.len() - text.len();
    let part = start + own.first()?.start..start + own.last()?.end;
    Some(if own.len() == count { given } else { Argument { part: Some(part), ..given } })
}

impl Context<'_> {
    pub fn render_text(&self, module: &Module, row: &'static Text, given: &Argument) {
        // An argument that may have one of the values counts as having it.
        let has = |(name, values): (&String, &Words)| {
            let Some(value) = module.argument(name).map(|other| self.evaluate(&other)) else { return false };
            let is_listed = |one: &Value| {
                let text = one.boolean().map(|holds| holds.to_string().into()).or_else(|| one.constant());
                text.is_some_and(|text| values.has(&text))
            };
            value.alternatives().iter().any(is_listed)
        };
        let is_other_text = row.opens_with.as_ref().is_some_and(|starts| {
            let text = given.text().trim_start();
            !starts.iter().any(|start| text.starts_with(start))
        });
        if is_other_text || row.unless.iter().any(has) || !row.only.iter().all(has) {
            return;
        }
        let (unit, is_data) = (self.run.unit, given.datum.text().is_none());
        let at = given.at(unit);
        let is_shell =
            |program: Argument| file_name(program.text()).ends_with("sh") && !program.text().ends_with("pwsh");
        let format = row.format.filter(|_| !is_data || row.takes_data);
        let format = format.filter(|_| module.argument("executable").is_none_or(is_shell) || !row.free_form);
        let output = self.output(module, |interpreter| {
            // `debug` prints that a `var` is undefined, and goes on.
            interpreter.is_rescued |= row.is_expression;
            let mut pieces = Vec::from_iter(row.lead.as_ref().map(|lead| Piece::Literal(lead.into(), at)));
            match (is_data, row.takes_data) {
                (true, true) => self.write_data(&given.datum, 0, &mut pieces),
                (true, false) => pieces.extend(given.datum.listed().iter().flat_map(|item| self.operands(item))),
                _ => pieces
                    .extend(texts::pieces(&interpreter.render(&self.inline(given, row.is_expression)), Spot::at(at))),
            }
            Value::output(pieces)
        });
        let Some(Output { reached, value: output, .. }) = output else { return };
        let pieces = texts::pieces(&output, Spot::at(at));
        let opens_as_said = row.opens_with.as_ref().is_none_or(|starts| {
            let first = Piece::leaves(&pieces).next();
            matches!(first, Some(Piece::Literal(text, _)) if starts.iter().any(|it| text.trim_start().starts_with(it)))
        });
        let is_lone_value = row.takes_data && matches!(Vec::from_iter(Piece::leaves(&pieces))[..], [Piece::Hole(_)]);
        let log = row.log.filter(|_| output.has_secret()).and_then(|log| self.log(module, log));
        let (output, sink) = match format {
            Some(_) if !opens_as_said || is_lone_value => return,
            Some(_) => (Some(output), Sink::Document(&row.place)),
            None if row.is_compared => (texts::holes(&pieces, at, Value::has_reads), Sink::Document(&row.place)),
            None => (texts::holes(&pieces, at, Value::has_secret).filter(|_| log.is_some()), Sink::Log),
        };
        let Some(output) = output else { return };
        unit.add_site(Site {
            at: Some(module.at),
            reached,
            format,
            log,
            was_evaluated: row.opens_with.is_some(),
            keeps_first: !row.is_compared || row.takes_data && self.depends_on_results(),
            on_change: if row.is_compared { self.notified() } else { Vec::new() },
            ..Site::new(&ENGINE, output, sink)
        });
    }

    /// The pieces of a scalar that holds a tag.
    fn operands(&self, scalar: &Datum) -> Vec<Piece> {
        if !scalar.text().is_some_and(has_tags) || scalar.node.tag.is_some() {
            return Vec::new();
        }
        let output = self.interpreter(scalar.file).render(&self.inline(&scalar.clone().into(), false));
        texts::pieces(&output, Spot::at(scalar.at()))
    }

    /// Writes a map as the YAML that it stands for. The module serialises it, so no value can break out, and only the
    /// secrets and volatile reads are kept as holes.
    fn write_data(&self, datum: &Datum, depth: usize, pieces: &mut Vec<Piece>) {
        let literal = |text: String| Piece::Literal(text.into(), datum.at());
        if let Some(text) = datum.text() {
            let own = self.operands(datum);
            let holes = || Piece::holes(&own);
            let kept = holes().find(|it| it.value.has_secret()).or_else(|| holes().find(|it| it.value.has_reads()));
            let serialised =
                |hole: &Hole| Hole { value: hole.value.escaped(Escape::JSON, hole.spot, hole.spot), ..*hole };
            // A tag that stands alone gives data of any type, and null fits every field.
            let plain = || match &own[..] {
                [Piece::Hole(_)] => literal("null".to_owned()),
                [] if datum.node.typed(Schema::Yaml11) == Some(Typed::Null) => literal("null".to_owned()),
                [] => literal(Escape::JSON.apply(text)),
                _ => literal(Escape::JSON.apply("x")),
            };
            return pieces.push(kept.map_or_else(plain, |hole| Piece::Hole(Rc::new(serialised(hole)))));
        }
        let items = datum.node.items().iter().map(|item| ("-".to_owned(), datum.child(item)));
        for (lead, inner) in datum.entries().map(|(key, value)| (format!("{key}:"), value)).chain(items) {
            pieces.push(literal(format!("\n{}{lead} ", "  ".repeat(depth))));
            self.write_data(&inner, depth + 1, pieces);
        }
    }

    fn log(&self, module: &Module, log: Log) -> Option<crate::site::Diff> {
        let is_on_request = module.argument("verbosity").is_some_and(|level| level.text() != "0");
        match log {
            Log::Always => self.unless_no_log("with the task's arguments, in the target's log and when it fails", true),
            Log::Output if !is_on_request => self.unless_no_log("in the output of the run", true),
            Log::Output | Log::Verbose => self.unless_no_log("by `--verbose`", false),
        }
    }
}

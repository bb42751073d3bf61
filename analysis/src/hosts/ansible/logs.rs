//! `no_log`, and the secrets that a loop prints without it.

use renderlint_parser::ast::{CallStyle, Expr, ExprKind, Stmt};

use super::arguments::{Argument, Module};
use super::datum::Datum;
use super::edits;
use super::frame::Context;
use super::functions::ENGINE;
use crate::Location;
use crate::libraries::jinja::has_tags;
use crate::resources::texts;
use crate::site::{Diff, Sink, Site};
use crate::value::{Piece, Spot, Standing, Value};

pub(super) const AS_ITEM: &str = "in the log, as part of the loop's item";

pub(super) fn label(task: &Datum) -> Option<Datum> {
    task.get("loop_control")?.get("label")
}

/// The secret in an item, if the repository holds one.
pub(super) fn known_secret(item: &Value) -> Option<&Value> {
    item.secret_part().filter(|secret| secret.standing() <= Standing::Data && secret.facts().origin.is_some())
}

/// The field of a variable that an expression starts from, unless it provides for one that is missing.
fn required_field<'e>(expr: &'e Expr, variable: &str) -> Option<&'e Expr> {
    fn root(expr: &Expr) -> Option<&str> {
        match &expr.kind {
            ExprKind::Name(name) => Some(name),
            ExprKind::Field(whole, _) | ExprKind::Index(whole, _) => root(whole),
            _ => None,
        }
    }
    match &expr.kind {
        ExprKind::Field(..) | ExprKind::Index(..) => (root(expr) == Some(variable)).then_some(expr),
        ExprKind::Call(call) if call.style == CallStyle::Filter && !matches!(call.name.as_str(), "default" | "d") => {
            required_field(call.arguments.first()?, variable)
        }
        _ => None,
    }
}

impl Context<'_> {
    /// Whether the task has `no_log`, or may have.
    pub fn is_hidden(&self) -> bool {
        let hides_all = self.run.config.is_some_and(|config| config.no_log);
        let hides = |given: &Option<Datum>| given.clone().map_or(Some(hides_all), |given| self.flag(&given.into()));
        self.inherited("no_log").iter().all(|given| hides(given) != Some(false))
    }

    pub fn unless_no_log(&self, printed: &'static str, by_default: bool) -> Option<Diff> {
        let task = self.holders().next().filter(|_| !self.is_hidden())?;
        let hide = edits::set_keyword(self.run.unit, task, "no_log", "true");
        Some(Diff { printed, by_default, remedy: "Add `no_log: true`", hide, idle: None })
    }

    /// Ansible prints each item of a loop whole, or its label. A file's site tells of an item that is written there.
    pub fn check_loop_log(&self, task: &Datum, module: &Module, writes_file: bool) {
        let label = label(task);
        if label.as_ref().map_or(writes_file, |label| !has_tags(label.source(self.run.unit))) || self.is_hidden() {
            return;
        }
        // An expression most often picks the items to hide.
        if self.inherited("no_log").iter().flatten().any(|given| given.text().is_some_and(has_tags)) {
            return;
        }
        let printed = if label.is_some() { "in the log, as the loop's label" } else { AS_ITEM };
        let site = |pass: &Self| {
            let secret = pass.printed_secret(task, module, label.as_ref())?;
            let output = texts::holes(&[secret], module.at, Value::has_secret)?;
            // A task that is skipped prints its items too, unless the whole loop is.
            let output = pass.output(module, |_| output)?.value;
            let log = self.unless_no_log(printed, true);
            Some(Site { at: Some(module.at), log, keeps_first: true, ..Site::new(&ENGINE, output, Sink::Log) })
        };
        self.passes().iter().find_map(site).into_iter().for_each(|site| self.run.unit.add_site(site));
    }

    fn printed_secret(&self, task: &Datum, module: &Module, label: Option<&Datum>) -> Option<Piece> {
        let operand = |secret: &Value, at| Piece::operand(secret.clone(), Spot::at(at));
        let (variable, item) = self.frame.values.first()?;
        let (printed, source) = match label {
            Some(label) => (self.data(label), label.clone()),
            None => (item.clone(), super::loops::source(task)?.1),
        };
        if let Some(secret) = known_secret(&printed).filter(|_| item.has_secret()) {
            return Some(operand(secret, source.at()));
        }
        // What the task needs of an item that a user supplies shows what such an item holds.
        let arguments: Vec<Argument> = match label {
            Some(label) => vec![label.clone().into()],
            None => module.arguments().map(|(_, given)| given).collect(),
        };
        arguments.into_iter().filter(|given| has_tags(given.text())).find_map(|given| {
            let program = self.inline(&given, false);
            program.template.body.iter().find_map(|statement| {
                let Stmt::Emit { expr, .. } = statement else { return None };
                let at = Location { file: given.datum.file, span: required_field(expr, variable)?.span };
                let value = self.evaluate(&given);
                Some(operand(value.secret_part().filter(|secret| secret.used_at() == Some(at))?, at))
            })
        })
    }
}

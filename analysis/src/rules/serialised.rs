//! A serialiser or an escape that does not fit its place, whatever text the value holds.

use serde_json::{Value as Json, json};

use super::boolean_spelling::BOOLEAN_SPELLING;
use super::escaping::WRONG_ESCAPE;
use super::native_repr::NATIVE_REPR;
use super::{JudgedHole, at_hole, at_value, level_of};
use crate::escape::{Escape, apply_all};
use crate::evidence::Evidence;
use crate::evidence::vocabulary::Class;
use crate::fix::{plan, without_quotes};
use crate::formats::{Booleans, JSON, Role, Wants};
use crate::render::{Case, Landed, Outcome, Render};
use crate::value::{Alphabet, Kind, Shape, Standing};
use crate::{Finding, Fix, Level, Witness};

const WORD: &str = "text";

/// For a hole none of whose samples breaks.
pub(super) fn check_escape(hole: &JudgedHole<'_>) -> Option<Finding> {
    hole.first_case(quoted_twice).or_else(|| hole.first_case(html_in_json))
}

pub(super) fn check_type(hole: &JudgedHole<'_>) -> Option<Finding> {
    hole.first_case(foreign_keywords).or_else(|| hole.first_case(boolean_as_string))
}

fn may_be_text(case: &Case) -> bool {
    matches!(case.leaf.kind(), Kind::Text | Kind::Any)
}

/// `"{{ x | to_json }}"`.
fn quoted_twice(render: &Render<'_>, landed: &Landed, case: &Case) -> Option<Finding> {
    let layer = landed.layers.last().filter(|layer| layer.context.role == Role::Value && layer.quoted.is_some())?;
    let is_quoted = matches!(case.steps().last()?, Escape::Json(_) | Escape::Quoted);
    if !is_quoted || !may_be_text(case) || !landed.is_whole_token() {
        return None;
    }
    let written = apply_all(&landed.escapes(case), WORD);
    let outcome = Some(landed.outcome_of(&written)).filter(|outcome| matches!(outcome, Outcome::Fault(_)))?;
    let (facts, name) = (case.leaf.facts(), render.name_of(&landed.placed().hole.value));
    // JSON gives a boolean or a number no quotes, so this is a way to spell one in a format that JSON is no part of.
    let may_be_other = matches!(case.steps().last()?, Escape::Json(_))
        && !matches!(layer.format.id, "json" | "yaml" | "kubernetes")
        && !case.leaf.has_secret()
        && !case.is_printed;
    let level = match case.leaf.kind() {
        Kind::Text => level_of(landed, facts.standing),
        _ if may_be_other => Level::Note,
        _ => Level::Warning,
    };
    let message = name.says("brings its own quotes, and is written between a second pair");
    // No format that refuses `""text""` is needed to see the fault, so a guessed one does not weaken it.
    let mut finding = at_value(&WRONG_ESCAPE, level, landed, facts.origin, message);
    finding.witness = Some(Witness { value: WORD.to_owned(), outcome: outcome.describe(layer.context.consumer) });
    finding.fix = without_quotes(render, landed, layer);
    finding.help = finding.fix.is_none().then(|| "leave out the quotes around it".to_owned());
    Some(finding)
}

/// `"{{ x | escape }}"`, which JSON does not undo.
fn html_in_json(render: &Render<'_>, landed: &Landed, case: &Case) -> Option<Finding> {
    let [layer] = &landed.layers[..] else { return None };
    let facts = case.leaf.facts();
    let is_html = matches!(landed.escapes(case)[..], [Escape::Xml { .. }]);
    let can_change = facts.standing > Standing::Fixed && !matches!(facts.alphabet, Alphabet::Only(_));
    let is_for_page = layer.token.contains('<') || Class::Markup.occurs_in(&layer.key);
    if layer.format.id != JSON.id
        || layer.quoted.is_none()
        || !is_html
        || !may_be_text(case)
        || !can_change
        || is_for_page
    {
        return None;
    }
    let name = render.name_of(&landed.placed().hole.value);
    let message = name.says("is escaped for HTML, which JSON does not undo");
    let mut finding = at_hole(&WRONG_ESCAPE, Level::Warning, landed, facts.origin, message);
    finding.rest_on([Evidence::Hypothetical]);
    let outcome = landed.outcome(case, "a&b").describe(layer.context.consumer);
    finding.witness = Some(Witness { value: "a&b".to_owned(), outcome });
    let fix = plan(render, landed, &[("a&\"b", &landed.escapes(case))], false).fix;
    finding.fix = fix.map(|fix| Fix { safe: false, changes_output: true, ..fix });
    finding.help = finding.fix.is_none().then(|| "serialise it as JSON instead".to_owned());
    Some(finding)
}

/// Whether JSON is all of a value whose type the consumer takes from its text.
fn is_json_value(landed: &Landed, case: &Case) -> bool {
    let is_typed = landed.layers.last().is_some_and(|layer| {
        layer.context.booleans == Booleans::Typed && layer.context.role == Role::Value && layer.wants == Wants::Anything
    });
    let mut steps = case.steps();
    is_typed && matches!(steps.next(), Some(Escape::Json(_))) && steps.all(Escape::is_layout) && landed.is_whole_token()
}

fn holds(data: &Json, is_wanted: fn(&Json) -> bool) -> bool {
    match data {
        Json::Array(items) => items.iter().any(|item| holds(item, is_wanted)),
        Json::Object(entries) => entries.values().any(|entry| holds(entry, is_wanted)),
        _ => is_wanted(data),
    }
}

/// JSON's `true` or `null` in a language that spells them otherwise, as Python does.
fn foreign_keywords(render: &Render<'_>, landed: &Landed, case: &Case) -> Option<Finding> {
    let is_data = matches!(case.leaf.kind(), Kind::List | Kind::Map | Kind::Null);
    if !is_data || case.is_printed || !is_json_value(landed, case) {
        return None;
    }
    if !matches!(landed.outcome_of("true"), Outcome::Fault(_)) {
        return None;
    }
    let (today, facts) = (case.leaf.example(WORD), case.leaf.facts());
    let known = level_of(landed, facts.standing);
    let (keyword, level, evidence) = match case.leaf.shape() {
        _ if holds(&today, Json::is_boolean) => ("true", known, Evidence::Known),
        // A null in a part that is switched off is a blank to fill in.
        Shape::Null if known != Level::Error => return None,
        _ if holds(&today, Json::is_null) => ("null", known, Evidence::Known),
        // An empty map is there for the user's own settings, and some settings are switches.
        Shape::Map(_) if today == json!({}) && facts.standing > Standing::Fixed => {
            ("true", Level::Warning, Evidence::Collection)
        }
        _ => return None,
    };
    let consumer = landed.layers.last()?.context.consumer;
    let name = render.name_of(&landed.placed().hole.value);
    let message = name.says(format!("is written as JSON, and {consumer} has no `{keyword}`"));
    let mut finding = at_hole(&NATIVE_REPR, level, landed, facts.origin, message);
    finding.rest_on([evidence]);
    let outcome = landed.outcome_of(keyword).describe(consumer);
    finding.witness = Some(Witness { value: format!("{{\"a\":{keyword}}}"), outcome });
    finding.help = Some(format!("write it in {consumer}'s own notation, or as a string that the file parses as JSON"));
    Some(finding)
}

/// `{{ flag | string | to_json }}`, which is `"False"`: true to most readers, and a boolean to none.
fn boolean_as_string(render: &Render<'_>, landed: &Landed, case: &Case) -> Option<Finding> {
    let (layer, (_, no)) = (landed.layers.last()?, render.site.engine.notation.booleans);
    // The variables of an environment are strings, and `"false"` is a spelling that a reader may ask for.
    let is_meant = no == "false" || !layer.key.contains(char::is_lowercase);
    if case.leaf.kind() != Kind::Bool || !case.is_printed || is_meant || !is_json_value(landed, case) {
        return None;
    }
    let name = render.name_of(&landed.placed().hole.value);
    let message = name.says("is a boolean, and is made a string before it is serialised");
    let mut finding = at_hole(&BOOLEAN_SPELLING, Level::Warning, landed, case.leaf.facts().origin, message);
    let outcome = format!("{} reads the string `{no}`", layer.context.consumer);
    finding.witness = Some(Witness { value: "false".to_owned(), outcome });
    finding.help = Some("serialise the boolean itself".to_owned());
    Some(finding)
}

use super::{at_hole, level_of, python_data, rule};
use crate::engine::Intent;
use crate::escape::Escape;
use crate::fix::with_intent;
use crate::formats::{Booleans, Role, Wants};
use crate::render::{Case, Landed, Outcome, Render};
use crate::value::{Kind, Shape};
use crate::{Finding, Fix, Witness};

rule!(BOOLEAN_SPELLING, "boolean-spelling", Types);

const COMPARED: Booleans = Booleans::Words { pairs: &[("true", "false")], ignore_case: false };

pub(super) fn check(render: &Render<'_>, landed: &Landed, case: &Case) -> Option<Finding> {
    let layer = landed
        .layers
        .last()
        .filter(|layer| case.leaf.kind() == Kind::Bool && matches!(layer.context.role, Role::Value | Role::Word))?;
    if !landed.is_whole_token() || (case.is_printed && case.steps().any(Escape::serialises)) {
        return None;
    }
    let spelled = if case.serialiser().is_some() { ("true", "false") } else { render.site.engine.notation.booleans };
    let holds = !matches!(case.leaf.shape(), Shape::Bool(false));
    let printed = if holds { spelled.0 } else { spelled.1 };
    let outcome = landed.outcome(case, printed);
    let reads_as_boolean = |word| matches!(landed.outcome_of(word), Outcome::Data(data) if data.is_boolean());
    let booleans = if layer.wants == Wants::LowerBoolean { COMPARED } else { layer.context.booleans };
    let (yes, no) = match (booleans, &outcome) {
        (Booleans::Any, _) | (_, Outcome::Unsure | Outcome::Data(_)) => return None,
        // In quotes it is a string, whose reader we do not know.
        (Booleans::Typed, _) if layer.quoted.is_some() || case.steps().any(|step| !step.serialises()) => return None,
        (Booleans::Typed, _) => {
            [("true", "false"), ("True", "False")].into_iter().find(|pair| reads_as_boolean(pair.0))?
        }
        (words, Outcome::Text(text)) if words.lists(text) => return None,
        (Booleans::Words { pairs, .. }, _) => *pairs.first()?,
    };
    let (hole, consumer) = (&landed.placed().hole, layer.context.consumer);
    let message = render
        .name_of(&hole.value)
        .says(format!("is written as `{printed}`, and {consumer} wants `{}`", if holds { yes } else { no }));
    let facts = case.leaf.facts();
    let mut finding = at_hole(&BOOLEAN_SPELLING, level_of(landed, facts.standing), landed, facts.origin, message);
    python_data::excuse(render, &mut finding);
    let outcome = match outcome {
        Outcome::Text(text) => format!("{consumer} reads the word `{text}`, which is no boolean"),
        other => other.describe(consumer),
    };
    finding.witness = Some(Witness { value: holds.to_string(), outcome });
    // A hole that other types share needs a spelling that leaves them alone.
    let is_always_boolean = hole.value.kind() == Kind::Bool
        && hole.value.subject().facts().name.as_deref().is_none_or(|_| landed.is_only_use());
    let intent = match layer.context.booleans {
        Booleans::Typed if yes == "true" && !is_always_boolean => Some(Intent::Escape(&Escape::JSON)),
        _ => (is_always_boolean && case.escapes.is_empty()).then_some(Intent::Boolean { yes, no }),
    };
    // A user who had worked around it by supplying the word itself would get another result.
    let safe = is_always_boolean && yes == "true";
    let fix = intent.and_then(|intent| with_intent(render, landed, intent));
    finding.fix = fix.map(|fix| Fix { safe: fix.safe && safe, changes_output: true, ..fix });
    finding.help = finding.fix.is_none().then(|| format!("write `{yes}` or `{no}` when the value is a boolean"));
    Some(finding)
}

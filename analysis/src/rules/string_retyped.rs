use super::{at_hole, hypothetical, level_of, rule};
use crate::engine::Intent;
use crate::escape::Escape;
use crate::evidence::Evidence;
use crate::evidence::names::Meaning;
use crate::evidence::vocabulary::Class;
use crate::fix::{plan, with_intent};
use crate::formats::{FieldType, SHELL, Takes, Wants};
use crate::mask::is_telling_number;
use crate::render::{Case, Landed, Outcome, Render, cases};
use crate::site::Sink;
use crate::source::Subject;
use crate::value::{Kind, Map, Shape, Standing, Value};
use crate::{Finding, Fix, Witness};

rule!(STRING_RETYPED, "string-retyped", Types);

pub(super) fn check(render: &Render<'_>, landed: &Landed, case: &Case) -> Option<Finding> {
    let (layer, facts) = (landed.layers.last()?, case.leaf.facts());
    let wants_text = matches!(layer.wants, Wants::Text | Wants::Unencoded);
    let text = match case.leaf.shape() {
        Shape::Str(text)
            if !text.is_empty() && text.len() < 40 && !case.leaf.has_secret() && facts.meaning != Meaning::Fragment =>
        {
            text.to_string()
        }
        Shape::Map(map) => return in_entries(landed, case, map),
        _ if wants_text && matches!(case.leaf.kind(), Kind::Bool | Kind::Number) && !is_for_podman(render, landed) => {
            render.site.engine.notation.print(&case.leaf.example("1"))
        }
        _ => return None,
    };
    let outcome = landed.outcome(case, &text);
    let name = facts.name.as_deref().unwrap_or_default();
    let takes_number =
        layer.wants == Wants::DecimalMode || landed.field().map(FieldType::takes) == Some(Takes::Quantity);
    let is_own = facts.origin.is_some_and(|at| at.file == landed.placed().hole.tag.file);
    let evidence = match &outcome {
        Outcome::Data(serde_json::Value::Array(_) | serde_json::Value::Object(_)) => return None,
        // The template's own `null` leaves a field unset.
        Outcome::Data(serde_json::Value::Null) if is_own => return None,
        Outcome::Data(_) if wants_text => Evidence::Known,
        // Digits that the template itself leaves bare are spelled for the reader, as an octal mode is.
        Outcome::Data(data) if data.is_number() && (takes_number || is_own && text.starts_with('0')) => return None,
        // A quoted "yes" or "8080" is most often meant to become a boolean or a number.
        Outcome::Data(serde_json::Value::Number(number)) if number.to_string() != text && !is_usual_number(&text) => {
            Evidence::Known
        }
        Outcome::Data(serde_json::Value::Bool(_))
            if Class::Label.ends(name) && !["true", "false"].contains(&text.to_lowercase().as_str()) =>
        {
            Evidence::LabelName
        }
        _ => return None,
    };
    let (name, consumer) = (render.name_of(&landed.placed().hole.value), layer.context.consumer);
    let message = match case.leaf.kind() {
        Kind::Text => name.says(format!("is a string, and {consumer} does not read it as one")),
        kind => name.says(format!("is {}, and only a string is allowed here", kind.phrase())),
    };
    let mut finding = at_hole(&STRING_RETYPED, level_of(landed, facts.standing), landed, facts.origin, message);
    finding.rest_on([evidence]);
    let value = if is_telling_number(render, landed, &case.leaf, &text) { text.as_str() } else { "0123" };
    finding.witness =
        Some(Witness { value: value.to_owned(), outcome: landed.outcome(case, value).describe(consumer) });
    let fix = match case.leaf.kind() {
        Kind::Text => plan(render, landed, &[(&text, &landed.escapes(case))], false).fix,
        _ => with_intent(render, landed, Intent::Escape(&Escape::Quoted)),
    };
    // What is quoted already would be quoted twice.
    let has_quoted = cases(&landed.placed().hole.value).iter().any(|other| other.steps().any(Escape::brings_quotes));
    // Unless it is refused today, the consumer gets another type than before.
    let safe = wants_text && landed.is_whole_token();
    finding.fix = fix.filter(|_| !has_quoted).map(|fix| Fix { safe: fix.safe && safe, changes_output: true, ..fix });
    finding.help = finding.fix.is_none().then(|| "put it in quotes".to_owned());
    Some(finding)
}

/// Podman reads a manifest too, and makes a string of a number or a boolean where the field is one.
fn is_for_podman(render: &Render<'_>, landed: &Landed) -> bool {
    let is_in_script = landed.layers.first().is_some_and(|layer| layer.format.id == SHELL.id);
    let path = if let Sink::File(file) = &render.site.sink { file.path.as_deref() } else { None };
    is_in_script && landed.layout.text.contains("podman ") || path.is_some_and(|it| it.contains("/containers/systemd/"))
}

/// As a share and a mode are written: `0.80`, `0644`.
fn is_usual_number(text: &str) -> bool {
    text.starts_with("0.") || text.len() == 4 && text.starts_with('0') && u32::from_str_radix(text, 8).is_ok()
}

/// A number or boolean in a map that is serialised into a field whose values are strings, such as `annotations`.
fn in_entries(landed: &Landed, case: &Case, map: &Map) -> Option<Finding> {
    let Takes::Map(field) = landed.whole_field()?.takes() else { return None };
    if field.takes() != Takes::String || case.serialiser().is_none() || !case.steps().skip(1).all(Escape::is_layout) {
        return None;
    }
    let is_no_string =
        |value: &&Value| matches!(value.kind(), Kind::Bool | Kind::Number) && value.standing() != Standing::Vague;
    let (key, value) =
        map.entries.iter().find_map(|(key, value)| Some((key, value.alternatives().iter().find(is_no_string)?)))?;
    let message =
        Subject(Some(key.to_string())).says(format!("is {}, and only a string is allowed here", value.kind().phrase()));
    let level = level_of(landed, value.standing().max(case.leaf.facts().standing));
    let mut finding = at_hole(&STRING_RETYPED, level, landed, value.facts().origin, message);
    finding.rest_on(hypothetical(value));
    finding.relate(case.leaf.facts().origin, "in this map");
    finding.help = Some("make a string of it where it enters the map".to_owned());
    Some(finding)
}

use serde_json::{Value as Json, json};

use super::{at_hole, level_of, python_data, rule};
use crate::engine::Intent;
use crate::escape::Escape;
use crate::evidence::Evidence;
use crate::fix::with_intent;
use crate::formats::{self, Booleans, FieldType, HoleId, Layer, Role};
use crate::render::{Case, Landed, Outcome, Render, carry, cases};
use crate::site::Sink;
use crate::value::{Kind, Shape, Standing, Value};
use crate::{Finding, Fix, Level, Witness};

rule!(NATIVE_REPR, "native-repr", Types);

pub(super) fn check(render: &Render<'_>, landed: &Landed, case: &Case) -> Option<Finding> {
    let layer = landed.layers.last().filter(|layer| layer.context.role != Role::Comment)?;
    let is_rewritten = case.serialiser().is_some() || case.steps().any(|step| matches!(step, Escape::Replace(..)));
    let mut finding = match case.leaf.kind() {
        _ if is_rewritten || matches!(render.site.sink, Sink::Data) => None,
        Kind::Null => null(render, landed, case, layer),
        Kind::Map if is_blank_to_fill_in(landed, case) || is_for_other_arm(render, landed, case) => None,
        Kind::List if is_of_another_engine(render, case) => None,
        Kind::List | Kind::Map if is_doubtful(landed, case) || is_taken_apart(landed) => None,
        Kind::List | Kind::Map => collection(render, landed, case, layer),
        _ => None,
    }?;
    python_data::excuse(render, &mut finding);
    Some(finding)
}

/// `{{server,api}}` in a file that nothing renders is a tag for its consumer, and no tuple.
fn is_of_another_engine(render: &Render<'_>, case: &Case) -> bool {
    let Shape::List(list) = case.leaf.shape() else { return false };
    matches!(render.site.sink, Sink::Unknown)
        && case.leaf.facts().name.is_none()
        && list.items.iter().any(|item| matches!(item.shape(), Shape::Undefined))
}

/// A template that takes one value or a list most often tells them apart in a way that we did not follow.
fn is_doubtful(landed: &Landed, case: &Case) -> bool {
    let placed = landed.placed();
    let is_computed = |case: &Case| matches!(case.leaf.shape(), Shape::Text(_) | Shape::Unknown(Kind::Text));
    let is_ruled_out = case.leaf.facts().standing == Standing::Supposed && !placed.dormant;
    // A walk through unknown data leaves every field either unknown or the result of a deeper walk.
    let is_open = match case.leaf.shape() {
        Shape::Map(map) => map.rest.is_some(),
        Shape::List(list) => list.rest.is_some() && list.items.is_empty(),
        _ => false,
    };
    let is_instead = |other: &Case| {
        (is_ruled_out || placed.is_behind_unknown) && other.leaf.kind() == Kind::Text
            || is_open && matches!(other.leaf.shape(), Shape::Unknown(Kind::Any))
    };
    (placed.dormant
        && !landed.is_whole_token()
        && landed.layers.last().is_some_and(|layer| layer.context.role != Role::Statement))
        || cases(&placed.hole.value).iter().any(|other| is_computed(other) || is_instead(other))
}

/// One arm writes a value whole and another reads its keys, so each arm is for a shape of its own.
fn is_for_other_arm(render: &Render<'_>, landed: &Landed, case: &Case) -> bool {
    let Shape::Map(map) = case.leaf.shape() else { return false };
    let is_entry = |value: &Value| {
        let origin = value.subject().facts().origin;
        origin.is_some() && map.entries.iter().any(|(_, entry)| entry.subject().facts().origin == origin)
    };
    landed.placed().dormant
        && landed.field().is_some_and(FieldType::is_scalar)
        && !landed.layout.holes.iter().any(|placed| is_entry(&placed.hole.value))
        && render.landed.iter().any(|other| is_entry(&other.placed().hole.value))
}

/// Charts write `{}` for any value that is not set, and one that is quoted, or whose field says so, will be a scalar.
fn is_blank_to_fill_in(landed: &Landed, case: &Case) -> bool {
    let is_scalar =
        case.steps().any(|step| *step == Escape::Quoted) || landed.whole_field().is_some_and(FieldType::is_scalar);
    is_scalar && case.leaf.example("") == json!({})
}

/// A script that strips the brackets, as with `tr -d '[]'`, counts on the notation.
fn is_taken_apart(landed: &Landed) -> bool {
    let after = landed.layout.text.split_once(landed.mark()).map_or("", |(_, after)| after);
    let piped = after.lines().next().and_then(|line| line.split_once('|'));
    piped.is_some_and(|(_, commands)| ["[]", "]["].iter().any(|brackets| commands.contains(brackets)))
}

fn null(render: &Render<'_>, landed: &Landed, case: &Case, layer: &Layer) -> Option<Finding> {
    let (printed, facts) = (render.site.engine.notation.null, case.leaf.facts());
    // A null default in a part that is switched off is a blank to fill in.
    if printed.is_empty() || !case.escapes.is_empty() || level_of(landed, facts.standing) != Level::Error {
        return None;
    }
    let outcome =
        Some(landed.outcome(case, printed)).filter(|outcome| !matches!(outcome, Outcome::Data(_) | Outcome::Unsure))?;
    let hole = &landed.placed().hole;
    // Which alternative a host gets is often tied to what makes the others null, in a way that we do not follow.
    let is_certain = cases(&hole.value)
        .iter()
        .all(|other| other.leaf.kind() != Kind::Text || other.leaf.standing() == Standing::Supposed);
    // A script that compares with `"None"` counts on it.
    let is_expected = ['"', '\''].iter().any(|it| landed.layout.text.contains(&format!("= {it}{printed}{it}")));
    let is_fault = !is_expected && (is_certain || render.site.environment.is_some());
    let level = if is_fault { Level::Error } else { Level::Note };
    let message = render.name_of(&hole.value).says(format!("is null, and is written as `{printed}`"));
    let mut finding = at_hole(&NATIVE_REPR, level, landed, facts.origin, message);
    finding.witness = Some(Witness { value: "null".to_owned(), outcome: outcome.describe(layer.context.consumer) });
    let is_typed = layer.context.booleans == Booleans::Typed && layer.quoted.is_none() && landed.is_whole_token();
    offer(render, landed, if is_typed { Intent::Escape(&Escape::JSON) } else { Intent::OrEmpty }, false, &mut finding);
    Some(finding)
}

fn collection(render: &Render<'_>, landed: &Landed, case: &Case, layer: &Layer) -> Option<Finding> {
    let (notation, facts) = (render.site.engine.notation, case.leaf.facts());
    let statement = (layer.context.role == Role::Statement).then(|| value_layer(layer)).flatten();
    if layer.context.role == Role::Statement && statement.is_none() {
        return None;
    }
    let layer = statement.as_ref().unwrap_or(layer);
    let read = |text: &str| match &statement {
        Some(layer) => carry(layer.context, &layer.token, layer.indent, HoleId(0).mark(), text)[0].clone(),
        None => landed.outcome(case, text),
    };
    let misread = |data: &Json| {
        Some(read(&notation.print(data)))
            .filter(|outcome| *outcome != Outcome::Unsure && *outcome != Outcome::Data(data.clone()))
    };

    let today = case.leaf.example("secret");
    let is_known =
        matches!(case.leaf.shape(), Shape::List(_) | Shape::Map(_)) && today != json!([]) && today != json!({});
    let plausible = plausible(case, &today);
    let (level, data, evidence) = match misread(&today) {
        Some(_) if is_known => (level_of(landed, facts.standing), today, Evidence::Known),
        _ if facts.standing == Standing::Fixed && is_known => return None,
        _ => (Level::Warning, plausible.into_iter().find(|data| misread(data).is_some())?, Evidence::Collection),
    };
    // A parameter's type is all that is known, and nothing is seen to pass it.
    let is_unused = matches!(render.site.sink, Sink::Unknown)
        && matches!(case.leaf.shape(), Shape::Map(map) if map.entries.is_empty() && map.rest.is_some());
    let level = if is_unused { Level::Note } else { level };
    let hole = &landed.placed().hole;
    let message = render.name_of(&hole.value).says(format!(
        "is {}, and is written in {}'s notation",
        case.leaf.kind().phrase(),
        notation.language
    ));
    let mut finding = at_hole(&NATIVE_REPR, level, landed, facts.origin, message);
    finding.rest_on([evidence]);
    let shown = [
        json!(["a", "b"]),
        json!({"a": "b"}),
        json!([null]),
        json!({"a": null}),
        json!([true]),
        json!({"a": true}),
        json!(["a\\b"]),
        json!({"a": "b\\c"}),
        json!([{"a": "b"}]),
    ];
    let has_null = |data: &Json| data.to_string().contains("null");
    let is_alike = |shown: &&Json| shown.is_array() == data.is_array() && (has_null(&data) || !has_null(shown));
    finding.witness = shown.iter().filter(is_alike).find_map(|shown| {
        Some(Witness { value: shown.to_string(), outcome: misread(shown)?.describe(layer.context.consumer) })
    });
    let is_always_one = matches!(hole.value.kind(), Kind::List | Kind::Map) && landed.is_only_use();
    match read(&data.to_string()) {
        Outcome::Data(_) => offer(render, landed, Intent::Escape(&Escape::JSON), is_always_one, &mut finding),
        _ if data.is_array() && is_always_one => {
            let separator = if layer.context.role == Role::Word { " " } else { "," };
            offer(render, landed, Intent::Join(separator), false, &mut finding);
        }
        _ => finding.help = Some("write its items one by one, as the consumer spells them".to_owned()),
    }
    Some(finding)
}

/// What the collection will hold once a user fills it.
fn plausible(case: &Case, today: &Json) -> Vec<Json> {
    let fuller = match today {
        Json::Array(items) if !items.is_empty() => json!([items[0], items[0]]),
        Json::Array(_) => json!(["a", "b"]),
        _ => json!({"a": "b", "c": "d"}),
    };
    [fuller].into_iter().chain(case.leaf.has_secret().then(|| case.leaf.example("pa\\ss"))).collect()
}

/// A collection that stands for a whole document is read as one value of that document's format.
fn value_layer(statement: &Layer) -> Option<Layer> {
    let mark = HoleId(0).mark();
    let document = match statement.format.id {
        "json" => format!("{{\"key\": {mark}}}"),
        "yaml" | "kubernetes" => format!("key: {mark}"),
        _ => return None,
    };
    formats::locate(statement.format, &document, 1).swap_remove(0).into_iter().next()
}

fn offer(render: &Render<'_>, landed: &Landed, intent: Intent<'_>, safe: bool, finding: &mut Finding) {
    let is_escaped = matches!(landed.placed().hole.value.shape(), Shape::Escaped(_));
    let fix = if is_escaped { None } else { with_intent(render, landed, intent) };
    finding.fix = fix.map(|fix| Fix { safe: fix.safe && safe, changes_output: true, ..fix });
    finding.help = finding.fix.is_none().then(|| "serialise it first".to_owned());
}

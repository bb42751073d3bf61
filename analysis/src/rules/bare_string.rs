//! A string without quotes, in a format that takes none bare.

use super::escaping::UNESCAPED_VALUE;
use super::{JudgedHole, at_hole, level_of};
use crate::evidence::Evidence;
use crate::evidence::names::{self, Meaning};
use crate::fix::plan;
use crate::formats::{Booleans, HoleId, Layer, Reading, Role};
use crate::render::{Case, Landed, Render};
use crate::value::{Alphabet, Kind, Shape, Standing};
use crate::{Finding, Fix, Level, Witness};

const WORD: &str = "text";

pub(super) fn check(&JudgedHole { render, landed, cases, .. }: &JudgedHole<'_>) -> Option<Finding> {
    let layer = landed.layers.iter().rfind(|layer| layer.context.booleans == Booleans::Typed)?;
    if layer.context.role != Role::Value || layer.quoted.is_some() || !is_refused(layer, WORD) {
        return None;
    }
    let plain = || cases.iter().filter(|case| case.escapes.is_empty());
    // A fallback such as `'false'` shows what the setting takes, whatever its name.
    let is_bare = |case: &Case| case.leaf.constant().is_some_and(|text| !text.is_empty() && !is_refused(layer, &text));
    let (case, level, evidence) =
        match landed.layers.last().is_some_and(|last| std::ptr::eq(last, layer)) && landed.is_whole_token() {
            true => plain()
                .find_map(|case| whole_value(landed, layer, case))
                .filter(|(.., why)| *why == Evidence::Known || !plain().any(is_bare))?,
            // The template's own text around it is no value either.
            false => {
                let takes_words = !matches!((layer.context.read)(WORD, layer.indent), Reading::Fault(_));
                let is_literal_text = layer.token.contains('/') && !takes_words;
                (plain().next().filter(|_| is_literal_text)?, level_of(landed, Standing::Fixed), Evidence::Known)
            }
        };
    Some(finding(render, landed, layer, case, level, evidence))
}

/// Whether the consumer refuses the token with this text in its holes.
fn is_refused(layer: &Layer, text: &str) -> bool {
    let token = layer.token.replace(|c| HoleId::of(c).is_some(), text);
    matches!((layer.context.read)(&token, layer.indent), Reading::Fault(_))
}

/// A string may hold a number or code, so one that is blank or unknown needs a name that says otherwise.
fn whole_value<'c>(landed: &Landed, layer: &Layer, case: &'c Case) -> Option<(&'c Case, Level, Evidence)> {
    let facts = case.leaf.facts();
    if facts.standing == Standing::Vague || facts.meaning == Meaning::Fragment {
        return None;
    }
    let is_named_text = names::is_text(facts.name.as_deref()?);
    match case.leaf.shape() {
        Shape::Str(text) if !text.is_empty() || !is_refused(layer, "") => None,
        Shape::Str(_) if level_of(landed, facts.standing) == Level::Error => {
            Some((case, Level::Error, Evidence::Known))
        }
        Shape::Str(_) if is_named_text => Some((case, Level::Note, Evidence::TextName)),
        Shape::Unknown(Kind::Text) if is_named_text && facts.alphabet != Alphabet::Opaque => {
            Some((case, Level::Note, Evidence::TextName))
        }
        _ => None,
    }
}

fn finding(
    render: &Render<'_>,
    landed: &Landed,
    layer: &Layer,
    case: &Case,
    level: Level,
    evidence: Evidence,
) -> Finding {
    let predicate = format!("is written without the quotes that {} needs for a string", layer.context.consumer);
    let message = render.name_of(&landed.placed().hole.value).says(predicate);
    let mut finding = at_hole(&UNESCAPED_VALUE, level, landed, case.leaf.facts().origin, message);
    finding.rest_on([evidence]);
    let value =
        if level == Level::Error && case.leaf.constant().is_some_and(|text| text.is_empty()) { "" } else { WORD };
    let outcome = format!("{} refuses the file, or takes the value for code", layer.context.consumer);
    finding.witness = Some(Witness { value: value.to_owned(), outcome });
    // Unsafe: a user may have been supplying the quotes.
    let fix =
        plan(render, landed, &[(WORD, &[])], false).fix.filter(|_| landed.is_whole_token() && landed.layers.len() == 1);
    finding.fix = fix.map(|fix| Fix { safe: false, changes_output: true, ..fix });
    finding.help = finding.fix.is_none().then(|| "put the whole value in quotes".to_owned());
    finding
}

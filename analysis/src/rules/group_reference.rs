//! A value whose first digit joins the `\1` before it, in the replacement of a regular expression.

use super::escaping::UNESCAPED_VALUE;
use super::{at_hole, level_of};
use crate::evidence::Evidence;
use crate::formats::AFTER_GROUP;
use crate::render::{Case, Landed, Render};
use crate::value::{Alphabet, Kind, Value};
use crate::{Edit, Finding, Fix, Level, Location, Span, Witness};

pub(super) fn check(render: &Render<'_>, landed: &Landed, case: &Case) -> Option<Finding> {
    landed.layers.first().filter(|layer| std::ptr::eq(layer.context, &AFTER_GROUP))?;
    let evidence = leading_digit(&case.leaf).filter(|_| !case.steps().any(|step| step.brings_quotes()))?;
    let (hole, facts) = (&landed.placed().hole, case.leaf.facts());
    let level = if evidence == Evidence::Known { level_of(landed, facts.standing) } else { Level::Warning };
    let message = render.name_of(&hole.value).says("can start with a digit, which joins the group's number before it");
    let mut finding = at_hole(&UNESCAPED_VALUE, level, landed, facts.origin, message);
    finding.label = evidence.text().to_owned();
    finding.rest_on([evidence]);
    let outcome = r"Python reads `\1` and the value as `\180`, which is no reference to the group".to_owned();
    finding.witness = Some(Witness { value: "80".to_owned(), outcome });
    finding.fix = delimit(render, hole.tag);
    finding.help = finding.fix.is_none().then(|| r"write `\g<1>` for `\1`".to_owned());
    Some(finding)
}

/// Why the value can start with a digit.
fn leading_digit(value: &Value) -> Option<Evidence> {
    let is_known = value.patterns().iter().any(|text| text.starts_with(|c: char| c.is_ascii_digit()));
    match &value.facts().alphabet {
        _ if is_known => Some(Evidence::Known),
        _ if value.kind() == Kind::Number => Some(Evidence::Alphabet),
        _ if value.facts().secret.is_some() => Some(Evidence::AnyPunctuation),
        // An address or a digest. What may have a hyphen is a name.
        Alphabet::Only(others) if value.constant().is_none() && !others.contains('-') => Some(Evidence::Alphabet),
        _ => None,
    }
}

fn delimit(render: &Render<'_>, tag: Location) -> Option<Fix> {
    let end = tag.span.start as usize;
    let [b'\\', digit @ b'1'..=b'9'] = *render.file(tag.file).text().as_bytes().get(..end)?.last_chunk()? else {
        return None;
    };
    let text = format!("g<{}>", char::from(digit));
    let edit = Edit { at: Location { span: Span::new(end - 1, end), ..tag }, text: text.clone() };
    Fix::unsafe_(format!("Write `\\{text}`"), true, vec![edit])
}

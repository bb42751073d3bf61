//! A value that a user sets, written without quotes in a field whose legal strings YAML does not all read as strings.

use super::escaping::UNESCAPED_VALUE;
use super::string_retyped::STRING_RETYPED;
use super::{JudgedHole, at_hole};
use crate::engine::Intent;
use crate::escape::Escape;
use crate::evidence::Evidence;
use crate::evidence::vocabulary::Class;
use crate::fix::with_intent;
use crate::formats::Accepts;
use crate::render::{Case, Documented, Outcome, is_blank};
use crate::{Finding, Fix, Level, Witness};

pub(super) fn check(&JudgedHole { render, landed, cases, .. }: &JudgedHole<'_>) -> Option<Finding> {
    // Only where the tool is for manifests are its settings the manifest's own fields.
    let documented = render.documented.as_ref().filter(|_| render.site.format.is_some())?;
    let layer = landed.layers.last().filter(|layer| layer.quoted.is_none() && landed.is_whole_token())?;
    let accepts = layer.accepts?;
    let is_bare = |case: &Case| !case.is_printed && case.steps().all(Escape::is_layout);
    let is_unknown = cases.iter().all(|case| is_blank(&case.leaf));
    let mut set_by_user = cases.iter().filter(|case| documented.is_user_value(&case.leaf));
    let (case, (text, evidence)) =
        set_by_user.find_map(|case| Some((case, plausible(documented, case, accepts, is_unknown)?)))?;
    if !cases.iter().all(is_bare) {
        return None;
    }
    let (outcome, name) = (landed.outcome(case, text), render.name_of(&landed.placed().hole.value));
    let (rule, message) = match outcome {
        Outcome::Data(_) => (&STRING_RETYPED, name.says("is not quoted, and only a string is allowed here")),
        Outcome::Fault(_) => (&UNESCAPED_VALUE, name.says(format!("is not escaped for {}", layer.context.name))),
        _ => return None,
    };
    let mut finding = at_hole(rule, Level::Warning, landed, case.leaf.facts().origin, message);
    finding.label = evidence.text().to_owned();
    finding.rest_on([evidence]);
    finding.witness = Some(Witness { value: text.to_owned(), outcome: outcome.describe(layer.context.consumer) });
    // Unsafe: a user may have been supplying the quotes.
    let fix = with_intent(render, landed, Intent::Escape(&Escape::Quoted));
    finding.fix = fix.map(|fix| Fix { safe: false, changes_output: true, ..fix });
    finding.help = finding.fix.is_none().then(|| "put it in quotes".to_owned());
    Some(finding)
}

fn is_wildcard(host: &str) -> bool {
    host.starts_with("*.")
}

/// A string that the user will plausibly supply, and that needs quotes.
fn plausible(
    documented: &Documented<'_>,
    case: &Case,
    accepts: &'static Accepts,
    is_unknown: bool,
) -> Option<(&'static str, Evidence)> {
    let name = case.leaf.facts().name.as_deref().unwrap_or_default();
    let is_numbered = |text: &str| text.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit());
    let is_version =
        Class::Version.ends(name) && case.leaf.constant().is_none_or(|it| it.is_empty() || is_numbered(&it));
    // Most settings hold words. An example shows what one setting holds, and not what other items do.
    let is_named_figure =
        || (Class::Measure.ends(name) || Class::Figure.ends(name)) && documented.values(&case.leaf).is_empty();
    match accepts {
        // The application's own host goes into its links too, where a wildcard makes no sense.
        Accepts::Also(text) if is_wildcard(text) && !documented.is_for_optional_object(&case.leaf) => None,
        // Among a user's hosts one may well be a wildcard. A chart's single host seldom is.
        Accepts::Also(text) if is_wildcard(text) && !documented.is_in_list(&case.leaf) => {
            Some((text, Evidence::WildcardHost))
        }
        Accepts::Also(text) => Some((text, Evidence::LegalValue)),
        Accepts::AnyText if is_version => Some(("1.10", Evidence::UserVersion)),
        Accepts::AnyText if is_unknown && documented.is_item(&case.leaf) => Some(("1", Evidence::FreeFormField)),
        Accepts::AnyText => (is_unknown && is_named_figure()).then_some(("1", Evidence::FigureName)),
    }
}

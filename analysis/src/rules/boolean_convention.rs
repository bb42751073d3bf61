//! A boolean in an env file that is spelled unlike the file's others. Its reader is unknown, but its author knows it.

use rustc_hash::FxHashSet;

use super::boolean_spelling::BOOLEAN_SPELLING;
use super::{Candidate, at_value};
use crate::engine::Intent;
use crate::evidence::Evidence;
use crate::fix::with_intent;
use crate::formats::{Role, Wants, holds_environment};
use crate::render::{Case, Landed, Render, cases};
use crate::value::{Kind, Standing};
use crate::{Fix, Level, Witness};

fn is_printed(case: &Case) -> bool {
    case.leaf.kind() == Kind::Bool && case.escapes.is_empty() && case.leaf.facts().standing != Standing::Vague
}

fn is_lower(case: &Case) -> bool {
    (case.leaf.kind() == Kind::Bool && case.serialiser().is_some())
        || case.leaf.constant().is_some_and(|text| text == "true" || text == "false")
}

pub(super) fn check(render: &Render<'_>, found: &mut Vec<Candidate>) {
    let (printed, _) = render.site.engine.notation.booleans;
    if printed == "true" || !render.format().is_some_and(holds_environment) {
        return;
    }
    let is_setting = |landed: &&Landed| {
        matches!(&landed.layers[..], [layer] if layer.context.role == Role::Value && layer.wants == Wants::Anything)
            && landed.is_whole_token()
    };
    let spelled = |is_so: fn(&Case) -> bool| {
        let mut tags = FxHashSet::default();
        let all = render.landed.iter().filter(is_setting);
        let all = all.filter(|landed| cases(&landed.placed().hole.value).iter().any(is_so));
        Vec::from_iter(all.filter(|landed| tags.insert(landed.placed().hole.tag)))
    };
    let (odd, lower) = (spelled(is_printed), spelled(is_lower));
    if lower.len() <= odd.len() {
        return;
    }
    for landed in odd {
        let value = &landed.placed().hole.value;
        let predicate = format!("is written as `{printed}`, and the file's other booleans as `true`");
        let (origin, message) = (value.subject().facts().origin, render.name_of(value).says(predicate));
        // The other lines show the spelling, whichever format reads them.
        let mut finding = at_value(&BOOLEAN_SPELLING, Level::Warning, landed, origin, message);
        finding.rest_on([Evidence::OtherBooleans]);
        finding.relate(Some(lower[0].placed().hole.tag), "this one is written in lower case");
        finding.related.extend(render.written());
        let outcome = format!("the program reads the word `{printed}`");
        finding.witness = Some(Witness { value: "true".to_owned(), outcome });
        // Unsafe: this one setting may be read by other code.
        let fix = with_intent(render, landed, Intent::Boolean { yes: "true", no: "false" });
        let fix = fix.filter(|_| value.kind() == Kind::Bool);
        finding.fix = fix.map(|fix| Fix { safe: false, changes_output: true, ..fix });
        finding.help = finding.fix.is_none().then(|| "write `true` or `false` when the value is a boolean".to_owned());
        found.push(finding.into());
    }
}

use super::{Candidate, at_hole, at_secrets, rule};
use crate::Level;
use crate::render::{Render, SecretUse};
use crate::site::Sink;

rule!(SECRET_EXPOSED, "secret-exposed", Secrets);

const HELP: &str = "keep the secret in a store or private file, and pass only a reference to it";

/// A second choice that the project offers beside a safe one is the user's to make.
fn level<'u>(uses: impl Iterator<Item = &'u SecretUse>) -> Level {
    let is_optional = uses.map(|used| used.is_second_choice).reduce(|a, b| a && b) == Some(true);
    if is_optional { Level::Note } else { Level::Warning }
}

pub(super) fn check(render: &Render<'_>, found: &mut Vec<Candidate>) {
    let place = if let Sink::Exposed(place) = render.site.sink { Some(place) } else { render.site.exposure };
    if let Some(place) = place {
        let predicate = format!("lands in {place}");
        let new = render.flows.secrets.iter().filter(|used| !render.site.exposed_already.contains(&used.hole.tag));
        let secrets = Vec::from_iter(new.cloned());
        let level = level(secrets.iter());
        let Some(mut finding) = at_secrets(&SECRET_EXPOSED, level, render, &secrets, &predicate) else { return };
        finding.related.extend(render.written());
        finding.help = render.site.secret_help.clone().or_else(|| Some(HELP.to_owned()));
        return found.push(finding.into());
    }
    for landed in &render.landed {
        let Some(part) = landed.placed().hole.value.secret_part() else { continue };
        let Some(place) = landed.layers.iter().find_map(|layer| layer.exposure) else { continue };
        let key = landed.layers.last().map_or("", |layer| &layer.key);
        let Some(secret) =
            part.facts().secret.as_ref().filter(|secret| !render.is_disproved(secret, landed.placed().hole.tag, key))
        else {
            continue;
        };
        let message = render.name_of(part).says(format!("lands in {place}"));
        let level = level(render.flows.secrets.iter().filter(|used| used.hole.tag == landed.placed().hole.tag));
        let mut finding = at_hole(&SECRET_EXPOSED, level, landed, secret.at, message);
        finding.related.extend(render.written());
        finding.label = format!("a secret: {}", secret.why.text());
        finding.rest_on([secret.why]);
        finding.help = Some(HELP.to_owned());
        found.push(finding.into());
    }
}

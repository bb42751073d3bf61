use super::{Candidate, at_hole, at_secrets, rule};
use crate::Level;
use crate::render::Render;
use crate::site::Sink;

rule!(SECRET_EXPOSED, "secret-exposed", Secrets);

const HELP: &str = "keep the secret in a store or private file, and pass only a reference to it";

pub(super) fn check(render: &Render<'_>, found: &mut Vec<Candidate>) {
    let place = if let Sink::Exposed(place) = render.site.sink { Some(place) } else { render.site.exposure };
    if let Some(place) = place {
        let predicate = format!("lands in {place}");
        let Some(mut finding) = at_secrets(&SECRET_EXPOSED, Level::Warning, render, &render.flows.secrets, &predicate)
        else {
            return;
        };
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
        let mut finding = at_hole(&SECRET_EXPOSED, Level::Warning, landed, secret.at, message);
        finding.related.extend(render.written());
        finding.label = format!("a secret: {}", secret.why.text());
        finding.rest_on([secret.why]);
        finding.help = Some(HELP.to_owned());
        found.push(finding.into());
    }
}

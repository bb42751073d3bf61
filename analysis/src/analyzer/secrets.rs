//! Each secret that reaches an output, and every place where it lands.

use std::collections::{BTreeMap, BTreeSet};

use crate::render::{Render, SecretUse};
use crate::resources::history::History;
use crate::site::{Declared, Sink};
use crate::unit::Unit;
use crate::value::Value;
use crate::{Destination, FileId, SecretSummary};

/// One for each secret in each hole. `is_linked` tells the templates that something renders.
pub(super) fn of_unit(unit: &Unit<'_>, is_linked: &dyn Fn(FileId) -> bool) -> Vec<SecretSummary> {
    let (steps, mut found) = (unit.take_steps(), Vec::new());
    for (_, sites) in unit.take_results() {
        for placed in sites.iter().filter(|placed| !placed.unless_linked.is_some_and(is_linked)) {
            // Such a value is listed where it lands in the end.
            if matches!(placed.site.sink, Sink::Data) {
                continue;
            }
            let render = Render::new(unit, &placed.site, &steps[placed.after_steps..], false);
            for used in &render.flows.secrets {
                found.extend(parts(used).iter().map(|part| summary(&render, used, part)));
            }
        }
    }
    found
}

/// A serialised map may hold many.
fn parts(used: &SecretUse) -> Vec<Value> {
    let mut parts = Vec::new();
    used.hole.value.walk(|value| {
        parts.extend(value.facts().secret.is_some().then(|| value.clone()));
        value.has_secret() && value.facts().secret.is_none()
    });
    // One that only its destination shows to be a secret has no such part.
    if parts.is_empty() { vec![used.part.clone()] } else { parts }
}

fn summary(render: &Render<'_>, used: &SecretUse, part: &Value) -> SecretSummary {
    let (site, secret) = (render.site, part.facts().secret.as_ref().unwrap_or(&used.secret));
    let file = if let Sink::File(file) = &site.sink { Some(file) } else { None };
    let (path, place) = match &site.sink {
        Sink::File(file) => (file.path.clone(), "a file"),
        Sink::Exposed(place) | Sink::Document(place) => (None, *place),
        Sink::Log => (None, "the log"),
        Sink::Data | Sink::Unknown => (None, "an unknown place"),
    };
    let exposure = render.landings(used.hole.tag).flat_map(|landed| &landed.layers).find_map(|layer| layer.exposure);
    let mode = file.and_then(|file| file.mode);
    let mode = mode.map(|mode| History::of(path.as_deref().unwrap_or_default(), mode, render.later_steps).last_mode());
    let destination = Destination {
        path,
        place: exposure.or(site.exposure).unwrap_or(place),
        at: used.hole.tag,
        rendered_at: site.at,
        mode: mode.map(|mode| mode.bits),
        is_default_mode: mode.is_some_and(|mode| mode.declared == Declared::No),
        owner: file.and_then(|file| file.owner.clone()),
        printed: file.map_or(&site.log, |file| &file.diff).as_ref().map(|diff| diff.printed),
    };
    SecretSummary {
        name: name(render, part),
        why: secret.why.text(),
        confidence: secret.why.strength(),
        defined_at: part
            .facts()
            .origin
            .filter(|at| at.file != used.hole.tag.file || !used.hole.tag.span.contains(at.span)),
        destinations: vec![destination],
    }
}

/// `database.password` for `.password`, whose start a `with` around it gives.
fn name(render: &Render<'_>, part: &Value) -> Option<String> {
    let written = render.name_of(part).0?;
    let path = part.setting().filter(|path| {
        written.starts_with(['.', '$']) && path.name().is_some_and(|last| written.ends_with(last.as_str()))
    });
    Some(path.map_or(written, ToString::to_string))
}

/// Two names for the data at one place are one secret, and so are the uses of a name that nothing defines.
pub(super) fn merged(all: impl Iterator<Item = SecretSummary>) -> Vec<SecretSummary> {
    let mut by_source = BTreeMap::<_, SecretSummary>::new();
    for mut secret in all {
        let destinations = std::mem::take(&mut secret.destinations);
        let key = (secret.defined_at, secret.name.clone().filter(|_| secret.defined_at.is_none()));
        let known = by_source.entry(key).or_insert_with(|| secret.clone());
        // The longest path says most: `db.password`, not `item`.
        if secret.name.as_ref().map(|name| (name.len(), name)) > known.name.as_ref().map(|name| (name.len(), name)) {
            known.name = secret.name;
        }
        known.destinations.extend(destinations);
    }
    let mut secrets: Vec<_> = by_source.into_values().collect();
    for secret in &mut secrets {
        secret.destinations.sort();
        secret.destinations.dedup();
        // A state file is rendered only on the way to the files that its states write.
        let passed_on =
            BTreeSet::from_iter(secret.destinations.iter().filter(|it| it.rendered_at.is_some()).map(|it| it.at));
        secret.destinations.retain(|it| it.rendered_at.is_some() || !passed_on.contains(&it.at));
    }
    secrets.sort_by(|a, b| a.name.cmp(&b.name));
    secrets
}

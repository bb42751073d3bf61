use super::{Candidate, at_secrets, rule};
use crate::render::Render;
use crate::site::Sink;
use crate::{Fix, Level};

rule!(SECRET_IN_DIFF, "secret-in-diff", Secrets);

pub(super) fn check(render: &Render<'_>, found: &mut Vec<Candidate>) {
    let diff = if let Sink::File(file) = &render.site.sink { &file.diff } else { &render.site.log };
    let Some(diff) = diff else { return };
    let level = if diff.by_default { Level::Warning } else { Level::Note };
    let predicate = format!("is printed {}", diff.printed);
    let Some(mut finding) = at_secrets(&SECRET_IN_DIFF, level, render, &render.flows.secrets, &predicate) else {
        return;
    };
    finding.related.extend(render.written().into_iter().chain(diff.idle.clone()));
    // Unsafe: someone may rely on seeing the file's other changes.
    finding.fix = Fix::unsafe_(diff.remedy, false, diff.hide.clone());
    finding.help = finding.fix.is_none().then(|| diff.remedy.to_owned());
    found.push(Candidate { cause: render.site.at.unwrap_or(finding.at), ..finding.into() });
}

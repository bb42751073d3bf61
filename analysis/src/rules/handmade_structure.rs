use super::{Candidate, rule};
use crate::formats::{JSON, YAML};
use crate::render::Render;
use crate::{Finding, Level};

rule!(HANDMADE_STRUCTURE, "handmade-structure", Escaping);

pub(super) fn check(render: &Render<'_>, found: &mut Vec<Candidate>) {
    let Some(format) = render.format().filter(|format| [JSON.id, YAML.id].contains(&format.id)) else { return };
    for &at in &render.flows.comma_loops {
        let message =
            format!("this loop writes {} by hand, with a comma that has to be left out once", format.id.to_uppercase());
        let mut finding = Finding::new(&HANDMADE_STRUCTURE, Level::Note, at, message);
        finding.rest_on(render.format.map(|it| it.why));
        finding.related.extend(render.written());
        finding.help = Some("build the list or map first, and write it with a serialiser".to_owned());
        found.push(finding.into());
    }
}

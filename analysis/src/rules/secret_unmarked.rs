use super::{Candidate, at_secrets, rule};
use crate::engine::Intent;
use crate::fix::rewrite;
use crate::render::Render;
use crate::site::Sink;
use crate::value::{Mark, Standing};
use crate::{Fix, Level};

rule!(SECRET_UNMARKED, "secret-unmarked", Secrets);

pub(super) fn check(render: &Render<'_>, found: &mut Vec<Candidate>) {
    let is_printed =
        matches!(&render.site.sink, Sink::File(file) if file.diff.as_ref().is_some_and(|diff| diff.by_default));
    for used in &render.flows.secrets {
        let (level, predicate) = match used.secret.mark {
            // A function that we do not know may well take the mark off.
            Mark::Placeholder(_) if used.part.standing() == Standing::Vague => continue,
            Mark::Placeholder(text) => (Level::Error, format!("is written as `{text}`, not as the secret")),
            Mark::Stripped(_) if is_printed => {
                (Level::Warning, "has lost the mark that keeps it out of reports".to_owned())
            }
            _ => continue,
        };
        let Some(mut finding) = at_secrets(&SECRET_UNMARKED, level, render, std::slice::from_ref(used), &predicate)
        else {
            continue;
        };
        match used.secret.mark {
            Mark::Stripped(at) => finding.relate(Some(at), "the mark is taken off here"),
            _ if used.hole.value.subject().is(&used.hole.value) => {
                let revealed = rewrite(render, &used.hole.spot, Some(&used.hole.value), &[Intent::Reveal]);
                finding.fix =
                    revealed.and_then(|new| Fix::unsafe_(format!("Write `{}`", new.preview), true, new.edits));
            }
            _ => {}
        }
        finding.related.extend(render.written());
        found.push(finding.into());
    }
}

//! Values that the engine reads with another type, and that are then written wrongly.

use super::Candidate;
use super::numbers::NUMBER_NOTATION;
use super::string_retyped::STRING_RETYPED;
use crate::engine::Intent;
use crate::evidence::{Evidence, Heuristic};
use crate::fix::rewrite;
use crate::render::{ReadUse, Render};
use crate::value::{Kind, Misprint, Source, Standing, Value};
use crate::{Finding, Fix, Level, Witness};

pub(super) fn check(render: &Render<'_>, found: &mut Vec<Candidate>) {
    found.extend(render.flows.reads.iter().filter_map(|used| finding(render, used)).map(Candidate::from));
}

fn finding(render: &Render<'_>, used: &ReadUse) -> Option<Finding> {
    let read = &used.read;
    let Source::Misprint(misprint, standing) = read.source else { return None };
    if misprint == Misprint::Digits && !render.applies(Heuristic::DigitsName, used.at) {
        return None;
    }
    let (predicate, value, written, help) = match misprint {
        Misprint::Verb(verb) => (
            format!("is read as a float, which `%{verb}` does not take"),
            "8080",
            format!("%!{verb}(float64=8080)"),
            "use `%v`",
        ),
        Misprint::Toml => (
            "is read as a float, so TOML gets no integer".to_owned(),
            "8080",
            "8080.0".to_owned(),
            "convert it with `int` before it is serialised",
        ),
        Misprint::Respelt => {
            ("is read as a number, and is written with other digits".to_owned(), "1.10", "1.1".to_owned(), "quote it")
        }
        Misprint::Digits => (
            "is declared as a number, so a leading zero is lost".to_owned(),
            "012345",
            "12345".to_owned(),
            "declare it as a string",
        ),
        Misprint::Switch => (
            "is a word, and becomes a boolean when the YAML around it is read".to_owned(),
            "yes",
            render.site.engine.notation.booleans.0.to_owned(),
            "put it in quotes",
        ),
    };
    let level = if used.dormant || standing > Standing::Data { Level::Warning } else { Level::Error };
    let number = Value::unknown(Kind::Number)
        .with(|facts| facts.name = (!read.what.is_empty()).then(|| read.what.clone()))
        .used(matches!(misprint, Misprint::Verb(_)).then_some(read.spot.at));
    let rule = if misprint == Misprint::Switch { &STRING_RETYPED } else { &NUMBER_NOTATION };
    let subject = render.name_of(&number);
    let mut finding = Finding::about(rule, level, read.spot.at, subject.says(predicate));
    finding.rest_on((standing > Standing::Data).then_some(Evidence::Hypothetical));
    finding.rest_on((misprint == Misprint::Digits).then_some(Evidence::DigitsName));
    finding.relate(read.origin, "the value is set here");
    if used.at.file != read.spot.at.file || !used.at.span.contains(read.spot.at.span) {
        finding.relate(Some(used.at), "it reaches the output here");
    }
    finding.witness = Some(Witness { value: value.to_owned(), outcome: format!("the output has `{written}`") });
    // Unsafe: the consumer gets another text, and a user may supply a string.
    finding.fix = match (misprint, &read.cure) {
        (_, Some((title, edits))) => Fix::unsafe_(*title, true, edits.clone()),
        (Misprint::Verb(verb), None) => {
            let intent = if matches!(verb, 's' | 'q') { Intent::Print } else { Intent::Integer };
            let new = rewrite(render, &read.spot, None, &[intent]);
            new.and_then(|new| Fix::unsafe_(format!("Write `{}`", new.preview), true, new.edits))
        }
        _ => None,
    };
    finding.help = finding.fix.is_none().then(|| help.to_owned());
    Some(finding)
}

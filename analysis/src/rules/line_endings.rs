//! Bytes around the text that break its consumer.

use super::{Candidate, rule};
use crate::render::Render;
use crate::site::{Setting, Sink};
use crate::{Edit, Finding, Fix, Level, Location, Span};

rule!(LINE_ENDINGS, "line-endings", Determinism);
rule!(OUTPUT_ENCODING, "output-encoding", Determinism);

pub(super) fn check(render: &Render<'_>, found: &mut Vec<Candidate>) {
    let Some(format) = render.format().filter(|_| !matches!(render.site.sink, Sink::Data)) else { return };
    let crlf = || render.site.crlf.clone().or_else(|| Some(in_source(render, render.flows.crlf?)));
    let causes = [
        (
            &LINE_ENDINGS,
            format.crlf_fault.and_then(|fault| Some((fault, crlf()?))),
            "its lines end in CRLF",
            "Use LF line endings",
        ),
        (
            &OUTPUT_ENCODING,
            format.bom_fault.zip(render.site.bom.clone()),
            "it starts with a byte order mark",
            "Write plain UTF-8",
        ),
    ];
    for (rule, cause, what, remedy) in causes {
        let Some((fault, setting)) = cause else { continue };
        let mut finding = Finding::new(
            rule,
            Level::Error,
            setting.at,
            format!("the output is {}, and {what}, so {fault}", format.id),
        );
        finding.relate(render.site.template.map(|file| Location { file, span: Span::default() }), "the template");
        finding.rest_on(render.format.map(|it| it.why));
        finding.related.extend(render.written());
        finding.fix = Fix::unsafe_(remedy, true, setting.undo);
        finding.help = finding.fix.is_none().then(|| remedy.to_lowercase());
        found.push(finding.into());
    }
}

/// The first line of a template whose own CRLFs come through.
fn in_source(render: &Render<'_>, literal: Location) -> Setting {
    let file = render.file(literal.file);
    let first_line = render.source(literal).find(['\r', '\n']).unwrap_or(0) as u32;
    let returns = file
        .text()
        .match_indices("\r\n")
        .map(|(at, _)| Edit { at: file.at(Span::new(at, at + 1)), text: String::new() });
    Setting {
        at: file.at(Span { start: literal.span.start, end: literal.span.start + first_line }),
        undo: returns.collect(),
    }
}

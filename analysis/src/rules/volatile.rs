//! Output that differs between two renders of the same data.

use super::{Candidate, rule};
use crate::engine::Intent;
use crate::fix::rewrite;
use crate::paths::has_extension;
use crate::render::{ReadUse, Render};
use crate::site::{FileSink, Sink};
use crate::source::Subject;
use crate::value::{Piece, Read, Shape, Source};
use crate::{Finding, Fix, Level, Location, Rule, Span};

rule!(UNORDERED_ITERATION, "unordered-iteration", Determinism);
rule!(MAP_ORDER, "map-order", Determinism);
rule!(DIRECTORY_ORDER, "directory-order", Determinism);
rule!(CLOCK_READ, "clock-read", Determinism);
rule!(RANDOM_VALUE, "random-value", Determinism);
rule!(PROCESS_READ, "process-read", Determinism);
rule!(HOST_READ, "host-read", Determinism);
rule!(COMMAND_READ, "command-read", Determinism);
rule!(ENVIRONMENT_READ, "environment-read", Determinism);
rule!(LIVE_READ, "live-read", Determinism);

const DECLARE: &str = "declare the value as data";

/// A source's rule and level, what follows the reader's name in the message, and what to do.
#[rustfmt::skip]
static WORDING: &[(Source, &Rule, Level, &str, &str)] = &[
    (Source::SetOrder, &UNORDERED_ITERATION, Level::Warning, "gives another order on each run, and it reaches the output", "sort it"),
    (Source::MapOrder, &MAP_ORDER, Level::Note, "is written in the order of its keys in the data, so equal maps can give different files", "sort it"),
    (Source::DirectoryOrder, &DIRECTORY_ORDER, Level::Warning, "lists files in the file system's order, which differs between machines", "sort it"),
    (Source::Clock, &CLOCK_READ, Level::Warning, "changes with time, so the output differs on every run", "leave it out, or declare the value as data"),
    (Source::Random, &RANDOM_VALUE, Level::Warning, "is random, so the output differs on every run", "give it a seed or salt, or generate it once and store it"),
    (Source::Process, &PROCESS_READ, Level::Warning, "belongs to the rendering process, so the output differs on every run", "leave it out"),
    (Source::Host, &HOST_READ, Level::Warning, "comes from the machine that renders, so the output differs when another one does", "leave it out, or use the target's declared name"),
    (Source::HostPath, &HOST_READ, Level::Warning, "comes from the machine that renders, so the output differs when another one does", "leave it out, or declare the path as data"),
    (Source::TargetIdentity, &HOST_READ, Level::Note, "is what the target calls itself at the time, not declared data", "use the target's declared name"),
    (Source::Command, &COMMAND_READ, Level::Warning, "gives a command's output, which depends on where and when it runs", DECLARE),
    (Source::Environment, &ENVIRONMENT_READ, Level::Warning, "reads the renderer's environment, so the output depends on who runs it", DECLARE),
    (Source::Live, &LIVE_READ, Level::Note, "reads a live source, and the output keeps that answer until the next run", DECLARE),
];

pub(super) fn check(render: &Render<'_>, found: &mut Vec<Candidate>) {
    // Data is judged where it is written.
    if matches!(render.site.sink, Sink::Data) || render.site.keeps_first {
        return;
    }
    for used in &render.flows.reads {
        let read = &used.read;
        let Some(&(_, rule, level, predicate, help)) = WORDING.iter().find(|row| row.0 == read.source) else {
            continue;
        };
        let level = if read.expected || used.dormant || is_meant(render, used) { Level::Note } else { level };
        let predicate = match &read.sources[..] {
            [others @ .., last] if !others.is_empty() => {
                format!("{predicate}; it is merged from `{}` and `{last}`", others.join("`, `"))
            }
            _ => predicate.to_owned(),
        };
        let mut finding = if read.what.is_empty() {
            Finding::new(rule, level, read.spot.at, format!("this map {predicate}"))
        } else {
            Finding::about(rule, level, read.spot.at, Subject(Some(read.what.to_string())).says(predicate))
        };
        if used.at.file != read.spot.at.file || !used.at.span.contains(read.spot.at.span) {
            finding.relate(Some(used.at), "it reaches the output here");
        }
        finding.relate(used.caller, "used here");
        finding.related.extend(render.written().into_iter().chain(render.site.on_change.iter().cloned()));
        finding.fix = cure(render, read);
        finding.help = finding.fix.is_none().then(|| help.to_owned());
        // `year ~ month` on one line is one cause.
        let (text, start) = (render.file(finding.at.file).text().as_bytes(), finding.at.span.start as usize);
        let line = text.get(..start).and_then(|before| memchr::memrchr(b'\n', before)).unwrap_or(0);
        let cause =
            if finding.fix.is_some() { finding.at } else { Location { span: Span::new(line, line), ..finding.at } };
        found.push(Candidate { cause, ..finding.into() });
    }
}

fn is_meant(render: &Render<'_>, used: &ReadUse) -> bool {
    let site = render.site;
    match (used.read.source, &site.sink) {
        (Source::Environment | Source::Command, _) if used.gives_secret => true,
        (Source::HostPath, _) => site.may_stay_on_renderer,
        // A working file is not deployed, and nothing follows from a change.
        (Source::Clock | Source::Random, Sink::File(file)) if site.may_stay_on_renderer && is_working_file(file) => {
            site.on_change.is_empty()
        }
        // A zone's serial has to grow with each change, and the time is the usual way to see to that.
        (Source::Clock, _) if is_zone(render) => true,
        // A page tells its readers when it was made, and a log when something happened.
        (Source::Clock, Sink::File(file)) => {
            let is_dated = |path: &String| has_extension(path, &["html", "htm", "log"]);
            site.on_change.is_empty() && file.path.as_ref().is_some_and(is_dated)
        }
        _ => false,
    }
}

/// In the checkout, or wherever the operator keeps it: not at a fixed place of the system.
fn is_working_file(file: &FileSink) -> bool {
    file.is_in_checkout || file.path.as_ref().is_some_and(|path| path.starts_with(['~', '{']))
}

fn is_zone(render: &Render<'_>) -> bool {
    let is_start = |piece: &Piece| matches!(piece, Piece::Literal(text, _) if text.split_ascii_whitespace().any(|word| word == "SOA"));
    let mut is_found = false;
    render.site.output.walk(|part| {
        is_found |= matches!(part.shape(), Shape::Text(text) if Piece::leaves(&text.pieces).any(is_start));
        !is_found
    });
    is_found
}

fn cure(render: &Render<'_>, read: &Read) -> Option<Fix> {
    match (&read.cure, read.source) {
        (Some((title, edits)), _) => Fix::unsafe_(*title, true, edits.clone()),
        (None, source) if source.is_order() => {
            let intent = if source == Source::MapOrder { Intent::SortMap } else { Intent::Sort };
            let sorted = rewrite(render, &read.spot, None, &[intent])?;
            Fix::unsafe_(format!("Write `{}`", sorted.preview), true, sorted.edits)
        }
        (None, _) => None,
    }
}

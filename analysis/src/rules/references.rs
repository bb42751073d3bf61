//! Names that stand for nothing.

use rustc_hash::FxHashMap;

use super::Candidate;
use crate::evidence::Strength;
use crate::tracker::{BadName, Fault, NameKind, Problem, Record};
use crate::value::{Kind, Reach};
use crate::{Finding, Fix, Level, Rule};

super::rule!(UNDEFINED_NAME, "undefined-name", References);
super::rule!(MISSPELT_NAME, "misspelt-name", References);
super::rule!(BAD_CALL, "bad-call", References);
super::rule!(MISSING_TEMPLATE, "missing-template", References);
static NOT_IN_MAP: Rule = Rule { formerly: Some(&super::syntax::SYNTAX_ERROR), ..UNDEFINED_NAME };

pub(super) fn check(record: &Record, found: &mut Vec<Candidate>) {
    let errors =
        Vec::from_iter(record.problems.iter().filter(|(_, it)| matches!(it, Problem::Refused(_))).map(|(at, _)| *at));
    // After a stray quote the words of a string are read as names, and a broken tag may hide a definition.
    let is_doubtful =
        |name: &BadName| errors.iter().any(|error| error.file == name.at.file && error.span.start < name.at.span.end);
    let (mut findings, mut positions) = (Vec::<Finding>::new(), FxHashMap::default());
    for name in record.trace.bad_names.iter().filter(|name| !is_doubtful(name)) {
        let Some(reach) = name.reach.clone().or_else(|| Reach::of(&name.reached, &record.trace.stops)) else {
            continue;
        };
        let mut finding = worded(name, &reach);
        finding.hold_in(name.environment.as_deref());
        // Of several ways to one place, the surest is told.
        match *positions.entry((name.at, &name.environment)).or_insert(findings.len()) {
            next if next == findings.len() => findings.push(finding),
            known if findings[known].level < finding.level => findings[known] = finding,
            _ => {}
        }
    }
    found.extend(findings.into_iter().map(Candidate::from));
}

fn rule_of(name: &BadName) -> &'static Rule {
    match (&name.fault, name.kind) {
        (Fault::Tolerated | Fault::Unread, _) => &MISSPELT_NAME,
        (Fault::NotInMap, _) => &NOT_IN_MAP,
        (_, NameKind::Function) => &BAD_CALL,
        (_, NameKind::Template) => &MISSING_TEMPLATE,
        (_, NameKind::Variable | NameKind::Field) => &UNDEFINED_NAME,
    }
}

fn statement(BadName { name, kind, fault, .. }: &BadName) -> String {
    match (fault, kind) {
        (Fault::Undefined, NameKind::Function | NameKind::Template) => format!("there is no {} `{name}`", kind.noun()),
        (Fault::Undefined, _) => format!("nothing defines `{name}`, so the render fails"),
        (Fault::Tolerated, _) => format!("nothing defines `{name}`, so it is taken as not set"),
        (Fault::Unread, _) => format!("nothing reads `{name}`, so it has no effect"),
        (Fault::NoParent(field), _) => format!("`{name}` is not set, so reading its `{field}` fails"),
        (Fault::OutOfScope, _) => format!("`{name}` is read from a scope that does not have it"),
        (Fault::Skipped(result), _) => {
            format!("`{result}` has no `{name}` if its task is skipped, so the render fails")
        }
        (Fault::NotDeclared, _) => format!("the template has no parameter `{name}`, so the render fails"),
        (Fault::NotPassed | Fault::NotInMap, _) => format!("the template needs `{name}`, and is not given it"),
        (Fault::Refused(function), _) => format!("`{name}` is not set, and `{function}` refuses that"),
        (Fault::NoText(kind), _) => {
            format!("`{name}` takes a string, and is given a {}", if *kind == Kind::List { "list" } else { "map" })
        }
        (Fault::NoFields(kind), _) => {
            let kind = match kind {
                Kind::Bool => "a boolean",
                Kind::Number => "a number",
                Kind::List => "a list",
                _ => "a string",
            };
            format!("`{name}` is read from {kind}, which has no fields")
        }
        (Fault::Arguments { given, least, most }, _) => {
            let count = match most {
                None => format!("at least {least}"),
                Some(most) if most == least => least.to_string(),
                Some(most) => format!("{least} to {most}"),
            };
            let plural = if most.unwrap_or(*least) == 1 { "" } else { "s" };
            format!("`{name}` takes {count} argument{plural}, and is given {given}")
        }
    }
}

fn worded(name: &BadName, reach: &Reach) -> Finding {
    let level = match name.fault {
        _ if name.may_be_supplied || name.evidence.is_some_and(|it| it.strength() == Strength::Guessed) => Level::Note,
        Fault::Tolerated | Fault::Unread => Level::Warning,
        _ if name.evidence.is_some() => Level::Warning,
        _ => Level::Error,
    };
    let mut finding = Finding::new(rule_of(name), level, name.at, statement(name));
    if !matches!(name.fault, Fault::Tolerated | Fault::Unread) {
        finding.reached_by(reach, name.root.as_deref());
    }
    name.nearest.iter().for_each(|nearest| finding.message += &format!("; did you mean `{nearest}`?"));
    finding.rest_on(name.evidence);
    finding.label = match name.fault {
        Fault::Tolerated | Fault::Unread => "the engine says nothing of it",
        _ => "the render stops here",
    }
    .to_owned();
    for (index, related) in name.related.iter().enumerate() {
        let relate = if index == 0 { Finding::blame } else { Finding::relate };
        relate(&mut finding, Some(related.at), &related.message);
    }
    finding.help.clone_from(&name.advice);
    // Which name was meant is a guess, so the fix is never safe.
    finding.fix =
        name.cure.clone().map(|(title, edit)| Fix { title, edits: vec![edit], changes_output: true, ..Fix::default() });
    finding
}

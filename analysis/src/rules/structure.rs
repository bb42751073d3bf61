//! Output that its consumer refuses or misreads whatever the values, in some combination of settings.

use super::escaping::BROKEN_INDENT;
use super::{Candidate, python_data, rule};
use crate::evidence::Evidence;
use crate::formats::whole::{self, Joint, Problem};
use crate::mask;
use crate::render::{Flaw, KnownFlaws, Render, flaws};
use crate::tracker::{BadName, Fault};
use crate::{Family, Finding, Fix, Level, Rule};

rule!(MALFORMED_OUTPUT, "malformed-output", Structure);
rule!(JOINED_LINES, "joined-lines", Structure);
rule!(DUPLICATE_KEY, "duplicate-key", Structure);
rule!(SCHEMA_MISMATCH, "schema-mismatch", Structure);

/// How many of the conditions that a fault needs are pointed at.
const RELATED_CONDITIONS: usize = 3;

/// It comes after the blocks are judged, whose findings tell more of the same fault.
pub(super) fn check(render: &Render<'_>, known: &KnownFlaws, found: &mut Vec<Candidate>) {
    let is_told = |flaw: &Flaw| {
        let tells = |it: &Finding| *it.rule == BROKEN_INDENT || it.rule.family == Family::Escaping && it.at == flaw.at;
        let mut bad_names = render.record.into_iter().flat_map(|record| &record.trace.bad_names);
        // The render stops before it writes the empty value.
        let stops = |bad: &BadName| {
            bad.fault != Fault::Tolerated && bad.at.file == flaw.at.file && flaw.at.span.contains(bad.at.span)
        };
        found.iter().any(|it| tells(&it.finding) && flaw.blocks.contains(&it.finding.at))
            || flaw.problem == Problem::EmptyBlock && bad_names.any(stops)
    };
    let flaws = Vec::from_iter(flaws(render, known).into_iter().filter(|flaw| !is_told(flaw)));
    found.extend(flaws.into_iter().map(|flaw| Candidate::from(finding(render, flaw))));
}

fn finding(render: &Render<'_>, flaw: Flaw) -> Finding {
    let Wording { rule, message, other, help } = wording(&flaw);
    let level = if flaw.is_doubtful || flaw.is_choice { Level::Note } else { Level::Error };
    let mut finding = Finding::new(rule, level, flaw.at, message);
    // Two statements are apart in any format that has them.
    let format = if *rule == JOINED_LINES { Some(Evidence::OwnLine) } else { render.format.map(|it| it.why) };
    finding.rest_on(format.into_iter().chain(flaw.is_nested.then_some(Evidence::Embedded)));
    finding.rest_on((*rule == SCHEMA_MISMATCH).then_some(Evidence::ApiSchema));
    finding.rest_on(matches!(flaw.problem, Problem::Outside { .. }).then_some(Evidence::Collection));
    finding.reached_by(&flaw.reach, render.site.root.as_deref());
    if flaw.is_python {
        python_data::excuse(render, &mut finding);
    }
    finding.relate(flaw.other, other);
    finding.relate(flaw.data, "the value is set here");
    flaw.callers.iter().for_each(|at| finding.relate(Some(*at), "used here"));
    flaw.forks.iter().take(RELATED_CONDITIONS).for_each(|at| finding.relate(Some(*at), "it depends on this"));
    let template = render.site.template.filter(|file| finding.related.iter().all(|it| it.at.file != *file));
    finding.relate(template.filter(|file| *file != flaw.at.file).map(crate::Location::start_of), "in this template");
    finding.related.extend(render.written());
    finding.excerpt = mask::rendered(&flaw.lines);
    finding.fix = flaw.mend.map(|(title, edits)| Fix { title, edits, changes_output: true, ..Fix::default() });
    finding.help = help.filter(|_| finding.fix.is_none()).map(str::to_owned);
    finding
}

struct Wording {
    rule: &'static Rule,
    message: String,
    /// For the place that it clashes with.
    other: &'static str,
    help: Option<&'static str>,
}

fn wording(flaw: &Flaw) -> Wording {
    let consumer = flaw.format.map_or("its reader", whole::consumer);
    let says = |rule, message: String, other, help| Wording { rule, message, other, help };
    let refused =
        |what: &str, other| says(&MALFORMED_OUTPUT, format!("{consumer} refuses the output: {what}"), other, None);
    let misread = |message: &str, other| says(&MALFORMED_OUTPUT, message.to_owned(), other, None);
    let commas = Some("write each comma under the condition of the items on both sides, or serialise the whole value");
    match &flaw.problem {
        Problem::StrayComma => {
            Wording { help: commas, ..refused("this comma has no item on one side", "this is beside it") }
        }
        Problem::MissingComma => Wording { help: commas, ..refused("a comma is missing", "the other item") },
        Problem::OpenQuote => refused("this quote is never closed", ""),
        Problem::Unclosed(what) => refused(&format!("this {what} is never closed"), "what holds it ends here"),
        Problem::Unopened(what) => refused(&format!("this ends no {what} that is open"), ""),
        Problem::Tab => refused("this line is indented with a tab", ""),
        Problem::Indent => refused("the indentation does not fit the lines around it", "it does not line up with this"),
        Problem::SecondKey => refused("a map or list starts on the line of another key", "the line before"),
        // Some directives take any number of arguments, and then nothing is refused.
        Problem::MissingSemicolon => {
            misread("a semicolon is missing, so nginx reads what follows as a part of this directive", "this follows")
        }
        Problem::StraySemicolon => refused("this semicolon ends no directive", ""),
        Problem::EmptyBlock => {
            refused("this value is empty, and is written as `null`, `{}` or `[]`", "it is beside this")
        }
        Problem::EmptyBody => refused("no command follows this word", "the body ends here"),
        Problem::NoStatement if flaw.is_refusal => refused("this line is no statement of its own", "it follows this"),
        Problem::NoStatement => {
            misread("this line is cut off from the statement that it belongs to", "it follows this")
        }
        Problem::Syntax => refused("it does not parse here", "this is beside it"),
        Problem::MissingBackslash => {
            misread("this line has no backslash, so the next is cut off from it", "the next line")
        }
        Problem::StrayBackslash => {
            misread("this backslash makes the next setting a part of this one", "the next setting")
        }
        Problem::Joined(joint) => {
            let what = match joint {
                Joint::Statements => "white space control joins this to the line before",
                Joint::Comment => "white space control joins this to the comment before",
                Joint::KeyAndValue => "white space control leaves no space between this value and its key",
                Joint::Shebang => "the tags before `#!` leave white space, so the file has no interpreter line",
            };
            let other = "it is joined to this";
            if flaw.is_refusal { refused(what, other) } else { says(&JOINED_LINES, what.to_owned(), other, None) }
        }
        Problem::Duplicate(key, is_refused) => {
            let outcome =
                if *is_refused { format!("{consumer} refuses that") } else { "one of its values is lost".to_owned() };
            says(
                &DUPLICATE_KEY,
                format!("the key `{key}` is written twice, and {outcome}"),
                "it is first written here",
                (key == "apiVersion").then_some("if these are two objects, start each with a line of `---`"),
            )
        }
        Problem::UnknownField { key, owner, outer } => {
            let hint = outer.map_or(String::new(), |outer| format!(": it belongs to the {outer} around it"));
            says(&SCHEMA_MISMATCH, format!("Kubernetes' {owner} has no field `{key}`{hint}"), "", None)
        }
        Problem::WrongShape { key, wanted, found } => says(
            &SCHEMA_MISMATCH,
            format!("Kubernetes takes {wanted} here in `{key}`, and gets {found}"),
            "the field",
            None,
        ),
        Problem::Outside { name, field } => {
            let message = format!("the entries of `{name}` are indented too little to lie below the key `{field}`");
            says(&SCHEMA_MISMATCH, message, "the field", None)
        }
    }
}

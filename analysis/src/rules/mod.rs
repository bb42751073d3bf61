//! The rules. Each compares a hole's facts with its context and sink, and names no dialect.

mod bare_string;
mod bare_value;
mod blocks;
mod boolean_convention;
mod boolean_spelling;
mod conflicting_writes;
mod documented;
mod encoding;
mod env_references;
mod escaping;
mod group_reference;
mod handmade_structure;
mod line_endings;
mod misprints;
mod native_repr;
mod numbers;
mod python_data;
mod references;
mod secret_exposed;
mod secret_files;
mod secret_in_diff;
mod secret_unmarked;
mod serialised;
mod string_retyped;
mod structure;
pub(crate) mod syntax;
mod volatile;

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::cache_key::CacheKey;
use crate::evidence::{Evidence, Strength};
use crate::fix::Usage;
use crate::formats::URL;
use crate::render::{Case, KnownFlaws, Landed, Render, Sampled, SecretUse, cases, sampled};
use crate::report::Message;
use crate::site::Sink;
use crate::tracker::Record;
use crate::value::{Reach, Standing, Value};
use crate::{Finding, Level, Location, Related, Reproduce, Rule};

/// Declares a rule whose documentation is in `docs/`.
macro_rules! rule {
    ($id:ident, $name:literal, $family:ident) => {
        pub(crate) static $id: crate::Rule = crate::Rule {
            name: $name,
            family: crate::Family::$family,
            docs: include_str!(concat!("docs/", $name, ".md")),
            formerly: None,
        };
    };
}
use rule;

pub static RULES: &[&Rule] = &[
    &volatile::UNORDERED_ITERATION,
    &volatile::MAP_ORDER,
    &volatile::DIRECTORY_ORDER,
    &volatile::CLOCK_READ,
    &volatile::RANDOM_VALUE,
    &volatile::PROCESS_READ,
    &volatile::HOST_READ,
    &volatile::COMMAND_READ,
    &volatile::ENVIRONMENT_READ,
    &volatile::LIVE_READ,
    &conflicting_writes::CONFLICTING_WRITES,
    &line_endings::LINE_ENDINGS,
    &line_endings::OUTPUT_ENCODING,
    &escaping::UNESCAPED_VALUE,
    &escaping::WRONG_ESCAPE,
    &escaping::BROKEN_INDENT,
    &handmade_structure::HANDMADE_STRUCTURE,
    &secret_files::SECRET_WORLD_READABLE,
    &secret_files::SECRET_MODE_WINDOW,
    &secret_files::SECRET_STAGED,
    &secret_in_diff::SECRET_IN_DIFF,
    &secret_exposed::SECRET_EXPOSED,
    &secret_unmarked::SECRET_UNMARKED,
    &boolean_spelling::BOOLEAN_SPELLING,
    &native_repr::NATIVE_REPR,
    &numbers::OCTAL_LOST,
    &numbers::NUMBER_NOTATION,
    &string_retyped::STRING_RETYPED,
    &structure::MALFORMED_OUTPUT,
    &structure::JOINED_LINES,
    &structure::DUPLICATE_KEY,
    &structure::SCHEMA_MISMATCH,
    &references::UNDEFINED_NAME,
    &references::MISSPELT_NAME,
    &references::BAD_CALL,
    &references::MISSING_TEMPLATE,
    &syntax::SYNTAX_ERROR,
    &syntax::UNREADABLE_FILE,
    &syntax::UNUSED_SUPPRESSION,
];

/// A rule's code, by what it looks at.
enum Check {
    /// What the interpreter and the host have recorded of the code.
    Code(fn(&Record, &mut Vec<Candidate>)),
    Render(fn(&Render<'_>, &mut Vec<Candidate>)),
    /// It reads each variant of the output, unless one like it has been read.
    Whole(fn(&Render<'_>, &KnownFlaws, &mut Vec<Candidate>)),
    /// Its answer is remembered, so it depends on nothing but the hole, its cases and the kind of sink.
    Hole(fn(&JudgedHole<'_>) -> Option<Finding>),
}

/// In the order that they run, but that the checks of a render see the findings of its holes.
const CHECKS: &[Check] = &[
    Check::Code(syntax::check),
    Check::Code(references::check),
    Check::Code(conflicting_writes::check),
    Check::Hole(|hole| hole.first_case(group_reference::check)),
    Check::Hole(|hole| {
        encoding::check(hole)
            .or_else(|| escaping::check(hole))
            .or_else(|| bare_string::check(hole))
            .or_else(|| serialised::check_escape(hole))
    }),
    Check::Hole(|hole| hole.first_case(boolean_spelling::check)),
    Check::Hole(|hole| hole.first_case(native_repr::check)),
    Check::Hole(serialised::check_type),
    Check::Hole(|hole| hole.first_case(numbers::check)),
    Check::Hole(|hole| hole.first_case(string_retyped::check)),
    Check::Render(env_references::check),
    Check::Render(boolean_convention::check),
    Check::Render(misprints::check),
    Check::Render(volatile::check),
    Check::Render(line_endings::check),
    Check::Render(handmade_structure::check),
    Check::Render(secret_files::check),
    Check::Render(secret_in_diff::check),
    Check::Render(secret_exposed::check),
    Check::Render(secret_unmarked::check),
    Check::Render(blocks::check),
    Check::Whole(structure::check),
];

pub(crate) enum Checked<'c> {
    Code(&'c Record),
    Render(&'c Render<'c>, &'c KnownFlaws),
    Hole(&'c JudgedHole<'c>),
}

/// The one way that a rule is called.
pub(crate) fn run(checked: &Checked<'_>, found: &mut Vec<Candidate>) {
    for check in CHECKS {
        match (check, checked) {
            (Check::Code(check), Checked::Code(record)) => check(record, found),
            (Check::Render(check), Checked::Render(render, _)) => check(render, found),
            (Check::Whole(check), Checked::Render(render, flaws)) => check(render, flaws, found),
            (Check::Hole(check), Checked::Hole(hole)) => found.extend(check(hole).map(Candidate::from)),
            _ => {}
        }
    }
}

pub(crate) struct JudgedHole<'h> {
    render: &'h Render<'h>,
    landed: &'h Landed,
    /// Each thing that it can hold.
    cases: &'h [Case],
    sampled: &'h [Sampled<'h>],
}

impl JudgedHole<'_> {
    /// The first case with a finding stands for the hole.
    fn first_case(&self, check: fn(&Render<'_>, &Landed, &Case) -> Option<Finding>) -> Option<Finding> {
        self.cases.iter().filter(|case| case.leaf.facts().standing != Standing::Vague).find_map(|case| {
            let mut finding = check(self.render, self.landed, case)?;
            finding.rest_on(hypothetical(&case.leaf));
            Some(finding)
        })
    }
}

/// A finding that the rest of the project may still merge or overrule.
#[derive(Clone, PartialEq)]
pub(crate) struct Candidate {
    pub finding: Finding,
    /// Findings of one rule with one cause are told once.
    pub cause: Location,
    /// A path on the target, and whether it must lie in a private directory for the finding to hold.
    pub privacy: Option<(String, bool)>,
}

impl From<Finding> for Candidate {
    fn from(finding: Finding) -> Self {
        Self { cause: finding.at, finding, privacy: None }
    }
}

/// What each hole gave before. Many sites render one template, and most of its holes get the same values each time.
#[derive(Default)]
pub(crate) struct Judged {
    holes: FxHashMap<CacheKey, (Vec<Candidate>, Arc<Usage>)>,
    flaws: KnownFlaws,
}

/// Gives the findings, and each tag that was judged with its usage.
pub(crate) fn check(render: &Render<'_>, judged: &mut Judged) -> (Vec<Candidate>, Vec<(Location, Arc<Usage>)>) {
    let (mut found, mut usages) = (Vec::new(), Vec::new());
    for landed in &render.landed {
        let cases = cases(&landed.placed().hole.value);
        let key = CacheKey::of((landed, &cases, std::mem::discriminant(&render.site.sink), render.site.was_evaluated));
        let (findings, usage) = judged.holes.entry(key).or_insert_with(|| check_hole(render, landed, &cases));
        usages.push((landed.placed().hole.tag, usage.clone()));
        for mut candidate in findings.iter().cloned() {
            candidate.finding.environments = environments(render, &candidate.finding, &cases);
            candidate.finding.related.extend(render.written());
            found.push(candidate);
        }
    }
    run(&Checked::Render(render, &judged.flaws), &mut found);
    if !render.unit.policy.settings.strict {
        let is_guess = |it: &Finding| it.heuristics.iter().any(|guess| guess.is_guess());
        found.iter_mut().filter(|it| is_guess(&it.finding)).for_each(|it| it.finding.level = Level::Note);
    }
    found.retain(|Candidate { finding, .. }| finding.heuristics.iter().all(|it| render.applies(it, finding.at)));
    (found, usages)
}

/// Those whose values the hole can hold, if the finding is about one of them. The analyzer tries them.
fn environments(render: &Render<'_>, finding: &Finding, cases: &[Case]) -> Vec<String> {
    let readers = |at: Location| render.unit.readers(at.file);
    if finding.cause.is_none_or(|cause| readers(finding.related[cause].at).is_empty()) {
        return Vec::new();
    }
    let all = cases.iter().filter_map(|case| case.leaf.facts().origin).flat_map(readers);
    BTreeSet::from_iter(all.map(String::from)).into_iter().collect()
}

fn check_hole(render: &Render<'_>, landed: &Landed, cases: &[Case]) -> (Vec<Candidate>, Arc<Usage>) {
    let (sampled, mut found) = (sampled(render, landed, cases), Vec::new());
    let hole = JudgedHole { render, landed, cases, sampled: &sampled };
    run(&Checked::Hole(&hole), &mut found);
    // Weaker evidence is asked only where the stronger has found nothing.
    if found.is_empty() {
        found = documented::check(&hole);
    }
    if found.is_empty() {
        found.extend(bare_value::check(&hole).map(Candidate::from));
    }
    (found, Usage::of(render, landed, &sampled))
}

/// An error when today's data gets this value here, and else a warning.
fn level_of(landed: &Landed, standing: Standing) -> Level {
    if landed.placed().dormant || standing > Standing::Data { Level::Warning } else { Level::Error }
}

/// What a finding about a value rests on when the repository does not hold that value.
fn hypothetical(value: &Value) -> Option<Evidence> {
    (value.facts().standing > Standing::Data).then_some(Evidence::Hypothetical)
}

/// A finding at a hole that holds in any format, with the trail of the value and of the text.
fn at_value(rule: &'static Rule, level: Level, landed: &Landed, origin: Option<Location>, message: Message) -> Finding {
    let placed = landed.placed();
    let mut finding = Finding::about(rule, level, placed.hole.tag, message);
    finding.blame(origin, "the value is set here");
    finding.relate(placed.caller, "used here");
    finding
}

/// One that rests on the hole's context too.
fn at_hole(rule: &'static Rule, level: Level, landed: &Landed, origin: Option<Location>, message: Message) -> Finding {
    let mut finding = at_value(rule, level, landed, origin, message);
    // A URL is one in any format.
    let is_in_url = landed.layers.len() > 1 && landed.layers.last().is_some_and(|layer| layer.format.id == URL.id);
    finding.rest_on(landed.format_evidence.filter(|why| !is_in_url || why.strength() > Strength::Guessed));
    finding.rest_on((landed.layers.len() > 1).then_some(Evidence::Embedded));
    finding
}

/// One finding for all the secrets that one cause exposes. `predicate` follows the first one's name.
fn at_secrets(
    rule: &'static Rule,
    level: Level,
    render: &Render<'_>,
    secrets: &[SecretUse],
    predicate: &str,
) -> Option<Finding> {
    // A certificate or a user's name is often encrypted only because it lies among secrets.
    let is_plain = |used: &SecretUse| {
        let name = used.part.facts().name.as_deref().filter(|_| used.secret.why.is_encryption());
        name.is_some_and(|name| render.unit.policy.is_surely_plain_field(name))
    };
    let chief = secrets.iter().position(|used| !is_plain(used));
    let first = secrets.get(chief.unwrap_or(0))?;
    // A working copy that is only made on request is the user's own choice.
    let is_working_copy = matches!(&render.site.sink, Sink::File(file) if file.is_in_checkout);
    let level = if is_working_copy && secrets.iter().all(|used| used.dormant) { Level::Note } else { level };
    let level = if chief.is_none() { Level::Note } else { level };
    let mut finding = Finding::about(rule, level, first.hole.tag, render.name_of(&first.part).says(predicate));
    finding.rest_on([first.secret.why]);
    finding.label = format!("a secret: {}", first.secret.why.text());
    finding.blame(first.secret.at, "the secret comes from here");
    finding.relate(first.caller, "used here");
    for other in secrets.iter().filter(|other| !std::ptr::eq(*other, first)) {
        finding.relate(Some(other.hole.tag), &format!("also {}", render.name_of(&other.part)));
    }
    Some(finding)
}

impl Finding {
    /// Says which settings lead to the fault. It is an error only with the defaults, and a note where none are known.
    fn reached_by(&mut self, reach: &Reach, root: Option<&str>) {
        let most = match reach.is_unshown {
            true => Level::Note,
            false if reach.is_today() => Level::Error,
            false => Level::Warning,
        };
        self.level = self.level.min(most);
        if reach.told().next().is_some() && !reach.is_unshown {
            self.message += &format!(", when {reach}");
        }
        self.reproduce =
            root.zip(reach.values()).map(|(root, values)| Box::new(Reproduce { root: root.to_owned(), values }));
    }

    /// Relates the place that the fault comes from.
    fn blame(&mut self, at: Option<Location>, message: &str) {
        self.relate(at, message);
        self.cause = self.related.iter().position(|related| Some(related.at) == at);
    }

    /// Adds a related place, unless it is within the finding's own.
    fn relate(&mut self, at: Option<Location>, message: &str) {
        let is_elsewhere = |at: &Location| at.file != self.at.file || !self.at.span.contains(at.span);
        let at = at.filter(|at| is_elsewhere(at) && self.related.iter().rev().take(64).all(|known| known.at != *at));
        self.related.extend(at.map(|at| Related { at, message: message.to_owned() }));
    }
}

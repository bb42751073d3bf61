//! Decides whether a fix is safe, by simulating each tag that it edits before and after the edit: at every site and
//! for every loop item, with each known value and each kind of value that can arrive unseen.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value as Json, json};

use super::effect::{Change, Operation, Rewriting};
use super::simulate::{Datum, read, written};
use super::usage::{Input, Known, Unseen, Usage, UsedTag};
use crate::escape::Escape;
use crate::formats::{Booleans, KUBERNETES, Role, YAML};
use crate::memo::{Memo, remembered};
use crate::render::{ALL_PROBES, Outcome};
use crate::{Finding, Location, Snapshot, Span};

/// From the least to the worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Harm {
    #[default]
    None,
    /// Only a value that the project does not hold would be read differently: a null, a boolean, or text encoded
    /// by hand.
    Unlikely,
    /// A value that works is read differently, or we cannot tell.
    Changes,
    /// A value that works no longer renders or parses.
    Breaks,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Verdict {
    pub harm: Harm,
    /// A known value is written as other bytes.
    pub changes_output: bool,
}

impl Verdict {
    fn of(harm: Harm) -> Self {
        Self { harm, changes_output: false }
    }

    fn worse(self, other: Self) -> Self {
        Self { harm: self.harm.max(other.harm), changes_output: self.changes_output || other.changes_output }
    }
}

/// Takes the word "safe" from each fix that has not earned it, and drops one that breaks a file.
pub(crate) fn review<'u>(findings: &mut [Finding], snapshot: &Snapshot, used: impl Iterator<Item = &'u UsedTag>) {
    let edited = findings.iter().flat_map(|finding| &finding.fix).flat_map(|fix| &fix.effect.tags);
    // A file that symbolic links lead to is rendered under each of its names.
    let place = |tag: Location| (tag.span, snapshot.real_path(tag.file));
    let mut by_place: FxHashMap<_, Vec<&UsedTag>> = edited.map(|(tag, _)| (place(*tag), Vec::new())).collect();
    let spans: FxHashSet<Span> = by_place.keys().map(|(span, _)| *span).collect();
    for tag in used.filter(|tag| spans.contains(&tag.at.span)) {
        by_place.get_mut(&place(tag.at)).into_iter().for_each(|all| all.push(tag));
    }
    let usages = |tag: Location| {
        let counted = by_place[&place(tag)].iter().filter(move |it| it.at == tag || it.unless_linked.is_none());
        counted.map(|it| it.usage.as_deref())
    };
    for finding in findings {
        let Some(fix) = &mut finding.fix else { continue };
        let own: Vec<_> = fix.effect.tags.first().into_iter().flat_map(|(tag, _)| usages(*tag)).collect();
        // An unknown value beside the finding's may be meant as the consumer's syntax, or land in another format.
        let is_seen = !own.is_empty() && own.iter().all(Option::is_some);
        let verdicts = fix.effect.tags.iter().flat_map(|(tag, change)| {
            usages(*tag).flatten().map(move |usage| match change {
                Change::Expression(rewriting) => judge(rewriting, usage),
                Change::Column => Verdict::of(if is_block_of_yaml(usage) { Harm::None } else { Harm::Changes }),
            })
        });
        let verdict = verdicts.fold(Verdict::default(), Verdict::worse);
        fix.safe &= is_seen && verdict.harm == Harm::None;
        fix.changes_output |= verdict.changes_output;
        if verdict.harm == Harm::Breaks {
            finding.fix = None;
            finding.help = Some(super::DIFFERENT_FIXES.to_owned());
        }
    }
}

/// Whether all that the tag writes is serialised data, which YAML reads the same on a line of its own.
fn is_block_of_yaml(usage: &Usage) -> bool {
    let innermost = usage.places.last().filter(|place| place.context.role != Role::Lines);
    innermost.is_some_and(|place| [YAML.id, KUBERNETES.id].contains(&place.format.id))
        && usage.inputs.iter().all(|input| input.escapes.iter().any(Escape::serialises))
}

pub(super) fn judge(rewriting: &Rewriting, usage: &Usage) -> Verdict {
    thread_local!(static KNOWN: Memo<Verdict> = Memo::default());
    remembered(&KNOWN, (rewriting, usage), || {
        let fits_quotes = rewriting.requote.is_none_or(|requote| {
            let place = usage.places.get(requote.depth);
            place.is_some_and(|place| std::ptr::from_ref(place.context).addr() == requote.context)
        });
        if usage.engine.host != rewriting.host || (rewriting.needs_string && !usage.is_string) {
            return Verdict::of(Harm::Breaks);
        }
        if usage.places.last().is_some_and(|place| place.context.role == Role::Comment) {
            return Verdict::default();
        }
        if !fits_quotes
            || !usage.engine.fix_syntax.is_certain()
            || usage.inputs.iter().any(|input| input.escapes.len() < rewriting.dropped)
        {
            return Verdict::of(Harm::Changes);
        }
        let trials = usage.inputs.iter().map(|input| Trial::new(rewriting, usage, input).verdict());
        trials.fold(Verdict::default(), Verdict::worse)
    })
}

/// When a value's reading is allowed to change.
#[derive(Clone, Copy, PartialEq, Eq)]
enum MayChange {
    Never,
    /// It is refused, split or cut short today. Any other misreading may be what its author wanted.
    IfDamaged,
    IfMisread,
}

struct Trial<'t> {
    rewriting: &'t Rewriting,
    usage: &'t Usage,
    input: &'t Input,
    before: Vec<Operation>,
    after: Vec<Operation>,
}

impl<'t> Trial<'t> {
    fn new(rewriting: &'t Rewriting, usage: &'t Usage, input: &'t Input) -> Self {
        let escapes = input.escapes.iter().cloned().map(Operation::Escape);
        let before: Vec<_> = input.is_printed.then_some(Operation::Print).into_iter().chain(escapes).collect();
        let after = [&before[..before.len() - rewriting.dropped], &rewriting.operations].concat();
        Self { rewriting, usage, input, before, after }
    }

    fn verdict(&self) -> Verdict {
        let known = self.input.known.iter().flat_map(|known| self.values(known));
        let known = known.map(|(value, may_change)| self.compare(&value, may_change));
        known.fold(Verdict::of(self.unseen()), Verdict::worse)
    }

    fn values(&self, known: &Known) -> Vec<(Datum, MayChange)> {
        let misread = |all: &[Json]| all.iter().map(|data| (Some(data.clone()), MayChange::IfMisread)).collect();
        // A blank secret that vanishes from a command line is the fault. Another blank may be an option that is off.
        let blank = if self.input.is_secret { MayChange::IfDamaged } else { MayChange::Never };
        match known {
            Known::Literal(text) => vec![(Some(json!(text.as_str())), MayChange::IfDamaged)],
            Known::Syntax(text) if text.is_empty() => vec![(Some(json!("")), blank)],
            Known::Syntax(text) => vec![(Some(json!(text.as_str())), MayChange::Never)],
            Known::Omitted => vec![(None, MayChange::Never)],
            Known::Scalar(data) if data.is_null() && self.usage.engine.notation.null.is_empty() => {
                vec![(Some(Json::Null), blank)]
            }
            Known::Scalar(data) => misread(std::slice::from_ref(data)),
            Known::List => misread(&[json!([]), json!(["a"]), json!(["a", "b"])]),
            Known::Map => misread(&[json!({}), json!({"a": "b"}), json!({"a": "b", "c": "d"})]),
        }
    }

    fn unseen(&self) -> Harm {
        let harm = |data: Json| self.compare(&Some(data), MayChange::IfMisread).harm;
        let strings = || ALL_PROBES.iter().copied().flatten().map(|probe| harm(json!(probe))).max().unwrap_or_default();
        let scalars = || {
            let unlikely = |harm| if harm == Harm::Changes { Harm::Unlikely } else { harm };
            let others = [json!(true), json!(false), Json::Null].map(harm).map(unlikely);
            [json!(123_456), json!(0)].map(harm).into_iter().chain(others).max().unwrap_or_default()
        };
        let by_hand = if self.rewriting.is_done_by_hand() { Harm::Unlikely } else { Harm::None };
        match self.input.unseen {
            Unseen::Nothing => Harm::None,
            Unseen::Generated => strings(),
            Unseen::Scalars => scalars(),
            Unseen::Anything if self.rewriting.needs_string && self.before.len() == self.rewriting.dropped => {
                strings().max(by_hand)
            }
            Unseen::Anything => strings().max(scalars()).max(by_hand),
        }
    }

    fn compare(&self, value: &Datum, may_change: MayChange) -> Verdict {
        let (usage, requote) = (self.usage, self.rewriting.requote);
        let Some(old) = written(usage, value.clone(), &self.before, None) else { return Verdict::default() };
        let Some(new) = written(usage, value.clone(), &self.after, requote) else { return Verdict::of(Harm::Breaks) };
        if old == new && requote.is_none() {
            return Verdict::default();
        }
        let (before, after) = (read(usage, &old, None), read(usage, &new, requote));
        // Where only a string is allowed, null stands for the empty one.
        let wants_string = usage.places.last().is_some_and(|place| place.wants.is_string());
        if wants_string && before == [Outcome::Data(Json::Null)] && after == [Outcome::Text(String::new())] {
            return Verdict { harm: Harm::None, changes_output: true };
        }
        let is_known = may_change != MayChange::IfMisread;
        let is_understood = |outcome: &Outcome| match outcome {
            // Readings have no white space at their ends, which quotes would keep.
            Outcome::Text(text) if is_known => !self.is_code(text, &old) && (old.trim() == old || !self.adds_quotes()),
            Outcome::Text(_) | Outcome::Data(_) => true,
            _ => false,
        };
        let working = before.iter().find(|outcome| self.is_meant(value, outcome));
        let is_same = match working {
            Some(working) => is_understood(working) && after.iter().all(|outcome| outcome == working),
            None => before == after && before.iter().all(is_understood),
        };
        let is_refused = |outcomes: &[Outcome]| outcomes.iter().all(|outcome| matches!(outcome, Outcome::Fault(_)));
        let is_fault = working.is_none()
            && match may_change {
                MayChange::Never => false,
                MayChange::IfDamaged => before.iter().all(|outcome| is_damaged(value, outcome)),
                MayChange::IfMisread => !before.contains(&Outcome::Unsure),
            };
        let harm = match () {
            () if is_same || is_fault => Harm::None,
            () if is_known && is_refused(&after) && !is_refused(&before) => Harm::Breaks,
            () => Harm::Changes,
        };
        Verdict { harm, changes_output: requote.is_none() }
    }

    fn adds_quotes(&self) -> bool {
        let brings_quotes = |it: &Operation| matches!(it, Operation::Escape(escape) if escape.brings_quotes());
        self.rewriting.requote.is_some() || self.rewriting.operations.iter().any(brings_quotes)
    }

    /// Where a bare word is no string, a text that is read as it stands is an expression, as `ENV["KEY"]` is.
    fn is_code(&self, reading: &str, written: &str) -> bool {
        let takes_words = || read(self.usage, "word", None).iter().any(|outcome| outcome.reads("word"));
        !reading.is_empty() && reading == written && !takes_words()
    }

    fn is_meant(&self, value: &Datum, outcome: &Outcome) -> bool {
        let booleans = self.usage.places.last().map_or(Booleans::Any, |place| place.context.booleans);
        match (value.as_ref().unwrap_or(&Json::Null), outcome) {
            (data, Outcome::Data(read)) => data == read,
            (Json::Null, Outcome::Text(text)) => text.is_empty(),
            (Json::Bool(_), Outcome::Text(text)) if matches!(booleans, Booleans::Words { .. }) => booleans.lists(text),
            (Json::Bool(holds), Outcome::Text(text)) => text.eq_ignore_ascii_case(&holds.to_string()),
            // What the template's own escapes make of the value may be meant to last, as base64 is.
            (_, Outcome::Text(text)) => (0..=self.before.len() - self.rewriting.dropped)
                .filter_map(|done| written(self.usage, value.clone(), &self.before[..done], None))
                .any(|stage| stage.trim() == text),
            _ => false,
        }
    }
}

fn is_damaged(value: &Datum, outcome: &Outcome) -> bool {
    let text = value.as_ref().and_then(Json::as_str).unwrap_or_default();
    match outcome {
        Outcome::Fault(_) | Outcome::Spills(_) | Outcome::Words(_) => true,
        Outcome::Text(read) => text.starts_with(read.as_str()),
        Outcome::Data(data) => data.is_null() && text.starts_with('#'),
        Outcome::Unsure => false,
    }
}

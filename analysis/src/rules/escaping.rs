//! Values that the consumer does not read back as they were.

use std::cell::OnceCell;

use super::{JudgedHole, at_hole, hypothetical, level_of, rule};
use crate::escape::{Escape, apply_all};
use crate::evidence::vocabulary::Class;
use crate::evidence::{Evidence, names};
use crate::fix::plan;
use crate::formats::{Layer, READS_DATE, Role};
use crate::render::{Landed, Outcome, Render, Sample, Sampled, carry_through, made_up};
use crate::value::Value;
use crate::{Finding, Level, Witness};

rule!(UNESCAPED_VALUE, "unescaped-value", Escaping);
rule!(WRONG_ESCAPE, "wrong-escape", Escaping);
rule!(BROKEN_INDENT, "broken-indent", Escaping);

/// A sample on its way to the consumer.
struct Trial<'s> {
    sample: &'s Sample,
    escapes: Vec<Escape>,
    is_serialised: bool,
    broken_in: OnceCell<Option<usize>>,
}

impl Trial<'_> {
    /// The layer where it breaks. Most are never asked, since the first few that break tell all.
    fn broken_in(&self, landed: &Landed) -> Option<usize> {
        let Sample { text, evidence, .. } = self.sample;
        *self.broken_in.get_or_init(|| Some(breakage(landed, &self.escapes, text, *evidence, self.is_serialised)?.0))
    }
}

pub(super) fn check(&JudgedHole { render, landed, sampled, .. }: &JudgedHole<'_>) -> Option<Finding> {
    let mut trials = Vec::new();
    for Sampled { case, literal, applied, .. } in sampled {
        let escapes = landed.escapes(case).split_off(*applied);
        for sample in literal {
            let broken_in = OnceCell::new();
            trials.push(Trial { sample, escapes: escapes.clone(), is_serialised: *applied > 0, broken_in });
        }
    }
    let is_broken = |trial: &Trial| trial.broken_in(landed).is_some();
    let is_serialised = trials.iter().find(|trial| is_broken(trial))?.is_serialised;
    let texts: Vec<_> = trials.iter().map(|trial| (trial.sample.text.as_str(), &trial.escapes[..])).collect();
    let plan = plan(render, landed, &texts, is_serialised);

    let first_broken = |is_wanted: &dyn Fn(&Trial, bool) -> bool| {
        let mut judged = trials.iter().zip(plan.carried.iter().copied());
        judged.find(|&(trial, is_carried)| is_wanted(trial, is_carried) && is_broken(trial))
    };
    let known = first_broken(&|trial, _| trial.sample.evidence == Evidence::Known);
    let curable = first_broken(&|trial, is_carried| is_carried && !is_unlikely(render, landed, trial.sample))
        .or_else(|| first_broken(&|_, is_carried| is_carried));
    let (trial, is_carried) = known.or(curable).or_else(|| first_broken(&|_, _| true))?;
    let purpose = trial.escapes.iter().rev().find_map(Escape::purpose);
    let level = match (known, curable) {
        (Some(_), _) => level_of(landed, trial.sample.source.facts().standing),
        (None, Some(_)) if is_unlikely(render, landed, trial.sample) => Level::Note,
        (None, Some(_)) => Level::Warning,
        // The user has done all that can be done.
        (None, None) if purpose.is_some() => return None,
        (None, None) => Level::Note,
    };

    let layer = &landed.layers[trial.broken_in(landed)?];
    let (whole, source) = (&landed.placed().hole.value, &trial.sample.source);
    let is_part = source.has_secret() && source.facts().name.is_some() && whole.subject().facts().secret.is_none();
    let (name, place) = (render.name_of(if is_part { source } else { whole }), layer.context.name);
    let (rule, message) = match purpose {
        _ if leaves_block(trial, layer) => {
            (&BROKEN_INDENT, name.says_after("the lines of ", format!("are not indented to fit {place}")))
        }
        Some(purpose) if purpose != "some characters" && !is_serialised => {
            (&WRONG_ESCAPE, name.says(format!("is escaped for {purpose}, which does not carry it through {place}")))
        }
        Some(_) if !is_serialised => (&UNESCAPED_VALUE, name.says(format!("is only partly escaped for {place}"))),
        _ => (&UNESCAPED_VALUE, name.says(format!("is not escaped for {place}"))),
    };
    let mut finding = at_hole(rule, level, landed, trial.sample.source.facts().origin, message);
    let Sample { evidence, source, .. } = trial.sample;
    let evidence = if is_prose_default(render, trial.sample) { Evidence::ProseDefault } else { *evidence };
    finding.label = evidence.text().to_owned();
    finding.rest_on([evidence]);
    finding.rest_on(match evidence {
        Evidence::Known => hypothetical(source),
        // Such a text is tried because the value is a secret.
        _ => source.facts().secret.as_ref().map(|secret| secret.why),
    });
    finding.witness = witness(landed, trial, &trials);
    let may_split = layer.context.role == Role::Word && layer.quoted.is_none() && !trial.sample.source.has_secret();
    // The plan would put later lines at the block's margin, and so outside the key that the first one is under.
    let is_nested = leaves_block(trial, layer) && is_serialised && landed.depth_in_block() > 0;
    finding.fix =
        plan.fix.filter(|_| is_carried && !is_nested).map(|fix| crate::Fix { safe: fix.safe && !may_split, ..fix });
    let advice = landed.layers.iter().rev().map(|layer| layer.context.advice).find(|advice| !advice.is_empty());
    finding.help = match (plan.carried.contains(&false), advice) {
        _ if is_nested => Some("indent its later lines as far as the first".to_owned()),
        (true, Some(advice)) => Some(format!("no escape carries every value here: {advice}")),
        (true, None) => {
            Some("no escape carries every value here: give the value a file of its own, or encode it".to_owned())
        }
        (false, _) if finding.fix.is_none() => {
            Some(format!("build the whole value in one expression, and escape that for {place}"))
        }
        (false, _) => None,
    };
    Some(finding)
}

/// Most titles and descriptions stay a few plain words. A sentence that a chart's users rewrite does not.
fn is_prose_default(render: &Render<'_>, Sample { source, evidence, .. }: &Sample) -> bool {
    let is_sentence = |text: &str| text.contains(' ') && text.contains([',', '.', '!', '?']);
    *evidence == Evidence::FreeText
        && render.site.format.is_some()
        && source.constant().is_some_and(|text| is_sentence(&text))
        && render.documented.as_ref().is_some_and(|it| it.is_user_value(source))
}

/// Whether a made-up value is one that the variable will seldom hold.
fn is_unlikely(render: &Render<'_>, landed: &Landed, sample: &Sample) -> bool {
    let Sample { source, evidence, .. } = sample;
    let (facts, Some(layer)) = (source.facts(), landed.layers.last()) else { return false };
    let why = facts.secret.as_ref().map(|secret| secret.why);
    let is_of_whole = |why| {
        matches!(
            why,
            Evidence::VaultVariable | Evidence::EncryptedItem | Evidence::NoLogRecord | Evidence::SensitiveRecord
        )
    };
    let is_only_encrypted = why.is_some_and(|why| why.is_encryption() || is_of_whole(why));
    match evidence {
        _ if render.unit.policy.settings.strict => false,
        Evidence::FreeText => !is_prose_default(render, sample),
        // Where no word can stand, as in JSON without quotes, a `secret` or `token` is a switch or a number.
        Evidence::AnyPunctuation if why == Some(Evidence::Name) && is_bare_in_code(landed, layer, source) => {
            !facts.name.as_ref().is_some_and(|name| Class::Password.ends(name))
        }
        // Salts, addresses and hashes are encrypted and listed as `secrets` too, so something has to call it a
        // password.
        Evidence::AnyPunctuation => {
            (is_only_encrypted && facts.name.is_some() || why == Some(Evidence::Name))
                && facts.name.as_ref().is_none_or(|name| !names::read(name).0.is_secret())
                && !facts.meaning.is_secret()
                && !names::is_secret(&layer.key)
        }
        // A key of several lines would have broken the first run, so the one that is in use has one.
        Evidence::KeyLines => {
            let is_in_use = !landed.placed().dormant && source.constant().is_none();
            is_in_use
                && (is_only_encrypted || matches!(why, Some(Evidence::Name | Evidence::FileName)))
                && !landed.layers.iter().any(|layer| matches!(layer.context.role, Role::Lines | Role::Statement))
        }
        _ => false,
    }
}

fn is_bare_in_code(landed: &Landed, layer: &Layer, source: &Value) -> bool {
    landed.is_whole_token()
        && source.constant().is_none()
        && layer.quoted.is_none()
        && matches!(landed.outcome_of("word"), Outcome::Fault(_))
}

/// `None` when some dialect reads the text, or what one of the escapes made of it: an encoding may be meant to last.
fn breakage(
    landed: &Landed,
    escapes: &[Escape],
    text: &str,
    evidence: Evidence,
    is_serialised: bool,
) -> Option<(usize, Outcome)> {
    // Sprig pads after a last line break too, so what follows the tag stays in the block.
    let is_in_padded_block = landed.placed().outer_indent > 0 && landed.layers.first()?.context.role == Role::Lines;
    let text = if landed.placed().lead_is_written || is_in_padded_block { text.trim_end_matches('\n') } else { text };
    let mut stages = vec![text.to_owned()];
    for escape in escapes {
        stages.push(escape.apply(stages.last()?));
    }
    let rendered = landed.indented(stages.last()?);
    // An escape that this very context would undo is not meant to last.
    let innermost = landed.layers.last()?;
    let is_own = |escape: &Escape| {
        let mut remedies = innermost.context.remedies.iter().flat_map(|remedy| remedy.escapes);
        escape.brings_quotes()
            && landed.is_whole_token()
            && innermost.token.trim().chars().count() <= 3
            && remedies.any(|remedy| std::mem::discriminant(remedy) == std::mem::discriminant(escape))
    };
    let is_doubled = |index: usize| {
        escapes[index + 1..].iter().any(|later| *later == escapes[index])
            || (innermost.quoted.is_some() && index + 1 == escapes.len())
    };
    let lasting =
        (0..escapes.len()).position(|index| is_own(&escapes[index]) && is_doubled(index)).unwrap_or(escapes.len());
    let outcomes = carry_through(&landed.layers, landed.mark(), &rendered);
    // A replacement may be meant to last, before the quotes are put on or after.
    let replaced = || apply_all(escapes.iter().filter(|escape| matches!(escape, Escape::Replace(..))), text);
    let lined_up =
        |text: &str| Escape::Indent { width: landed.depth_in_block(), first: false, newline: false }.apply(text);
    let is_fine = |outcome: &Outcome| match outcome {
        Outcome::Fault(_) if escapes.iter().any(Escape::brings_quotes) => landed.is_before_unseen_text(),
        // Padding past the block's own is part of its text, on the first line too.
        Outcome::Text(read)
            if landed.placed().lead_is_written
                && read.lines().map(str::trim).eq(rendered.trim().lines().map(str::trim)) =>
        {
            true
        }
        // Later lines may line up with the first, as in a document that the block holds.
        Outcome::Text(_) if stages.iter().any(|stage| stage.contains('\n') && outcome.reads(&lined_up(stage))) => true,
        // Data quotes a date to keep it from its own reader, and the consumer most often wants one.
        Outcome::Fault(READS_DATE) => evidence != Evidence::AnyPunctuation,
        // Whether the type is right is another rule's question.
        Outcome::Data(data) => {
            is_serialised
                || (evidence == Evidence::Known && !data.is_null())
                || matches!(text.trim(), "~" | "null" | "None")
        }
        _ => {
            stages[..=lasting].iter().any(|stage| outcome.reads(stage))
                || (lasting == escapes.len() && (outcome.reads(&rendered) || outcome.reads(&replaced())))
        }
    };
    if outcomes.iter().any(|(_, outcome)| is_fine(outcome)) { None } else { outcomes.into_iter().next() }
}

fn leaves_block(trial: &Trial, layer: &Layer) -> bool {
    let has_lines = apply_all(&trial.escapes, &trial.sample.text).trim().contains('\n');
    has_lines
        && layer.indent > 0
        && (trial.is_serialised || matches!(layer.context.role, Role::Lines | Role::Statement))
}

/// Real data is never shown, since it may be a secret that we did not recognise.
fn witness(landed: &Landed, trial: &Trial, all: &[Trial]) -> Option<Witness> {
    let tried = |escapes: &[Escape], text: String| {
        let (depth, outcome) = breakage(landed, escapes, &text, Evidence::AnyPunctuation, trial.is_serialised)?;
        Some(Witness {
            value: text.trim_end().to_owned(),
            outcome: outcome.describe(landed.layers[depth].context.consumer),
        })
    };
    let by_probe = |trial: &Trial| match &trial.sample.probe {
        Some(_) if trial.is_serialised => tried(&trial.escapes, trial.sample.text.clone()),
        Some(probe) => tried(&trial.escapes, probe.clone()),
        None => None,
    };
    let alike = || match trial.sample.evidence {
        Evidence::Collection => tried(&trial.escapes, trial.sample.text.clone()),
        _ => made_up(&trial.sample.text, trial.sample.source.has_secret()).find_map(|text| tried(&trial.escapes, text)),
    };
    let of_another = || all.iter().filter(|other| other.broken_in(landed).is_some()).find_map(by_probe);
    by_probe(trial).or_else(alike).or_else(of_another)
}

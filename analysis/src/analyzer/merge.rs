//! Makes one report of what the units found. One cause gives one finding.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::outcome::Outcome;
use crate::hosts::only_tries_project;
use crate::ordered::OrderedMap;
use crate::paths::ancestors;
use crate::policy::Policy;
use crate::suppression::Comments;
use crate::{Family, FileId, Finding, Fix, Level, Location, Related, Report, Snapshot, TemplateSummary, fix};

/// Closed to others on every common system, unless the project sets their mode.
const PRIVATE_DIRECTORIES: [&str; 5] =
    ["/root", "~root", "/etc/ssl/private", "/etc/wireguard", "/var/spool/cron/crontabs"];
/// A helper with thousands of callers names only the first.
pub(super) const MAX_RELATED: usize = 40;

/// Each group is one project, whose private directories protect each other's files.
pub(super) fn report(
    snapshot: &Snapshot,
    policy: &Policy,
    groups: &[Vec<&Outcome>],
    only: Option<&FxHashSet<FileId>>,
) -> Report {
    let all = || groups.iter().flatten();
    let is_wanted = |file: FileId| only.is_none_or(|only| only.contains(&file));
    let is_shown = |finding: &Finding| {
        let edits = finding.fix.iter().flat_map(|fix| &fix.edits).map(|edit| edit.at);
        [finding.at].into_iter().chain(finding.related.iter().map(|it| it.at)).chain(edits).any(|at| is_wanted(at.file))
    };
    let ranks = snapshot.ranks();
    let rank = |file: FileId| ranks[file.0 as usize];
    let commented: FxHashSet<FileId> = all().flat_map(|outcome| outcome.files_with_comments()).collect();
    let (mut templates, mut linked) = (FxHashMap::<_, TemplateSummary>::default(), FxHashSet::default());
    for template in all().flat_map(|outcome| &outcome.templates) {
        linked.extend(template.linked.then_some(template.file));
        if is_wanted(template.file) || commented.contains(&template.file) {
            templates.entry(template.file).and_modify(|it| it.merge(template)).or_insert_with(|| template.clone());
        }
    }
    for (file, format) in all().flat_map(|outcome| &outcome.formats) {
        if let Some(template) = templates.get_mut(file) {
            template.format = Some(template.format.map_or(*format, |known| known.min(format)));
        }
    }

    let is_linked = |file: FileId| linked.contains(&file);
    let mut found: Vec<(Location, &Finding)> = Vec::new();
    for group in groups {
        let private = private_directories(group, policy);
        let is_private = |path: &str| path.match_indices('/').any(|(at, _)| at > 0 && private.contains(&path[..at]));
        for (candidate, unless_linked) in group.iter().flat_map(|outcome| &outcome.candidates) {
            let is_overruled = unless_linked.is_some_and(is_linked);
            if !is_overruled && candidate.privacy.as_ref().is_none_or(|(path, wanted)| is_private(path) == *wanted) {
                found.push((candidate.cause, &candidate.finding));
            }
        }
    }
    if only.is_some() {
        let causes = FxHashSet::from_iter(found.iter().filter(|(_, it)| is_shown(it)).map(|(cause, _)| *cause));
        found.retain(|(cause, _)| causes.contains(cause));
    }
    let tags_of = |file| templates.get(&file).map(|template| &*template.tags);
    let mut comments = Comments::read(commented.into_iter().map(|file| (snapshot.file(file), tags_of(file))));
    // Before findings merge, so that a comment at one task leaves those of another.
    found.retain(|(_, finding)| !comments.silence(finding));
    let compare = |a: &Location, b: &Location| (rank(a.file), a.span).cmp(&(rank(b.file), b.span));
    found.sort_by(|(_, a), (_, b)| {
        let mut related = a.related.iter().zip(&b.related).map(|(a, b)| compare(&a.at, &b.at));
        let by_related = || related.find(|order| order.is_ne()).unwrap_or(a.related.len().cmp(&b.related.len()));
        compare(&a.at, &b.at).then_with(by_related)
    });
    let by_cause = merged(found.into_iter().map(|(cause, finding)| (cause, Cow::Borrowed(finding))));
    let mut findings = merged(by_cause.into_iter().map(|finding| (finding.at, Cow::Owned(finding))));
    if !policy.settings.strict {
        excuse_trials(&mut findings, snapshot);
    }
    let usages = all().flat_map(|outcome| &outcome.usages);
    fix::review(&mut findings, snapshot, usages.filter(|tag| !tag.unless_linked.is_some_and(is_linked)));
    findings.extend(comments.unused(&findings).into_iter().filter(is_shown));
    findings.sort_by(|a, b| compare(&a.at, &b.at).then(a.rule.name.cmp(b.rule.name)));

    let mut unknown_functions: BTreeMap<&str, Location> = BTreeMap::new();
    // After a stray quote, a string's words are read as names.
    let refused = findings.iter().filter(|finding| *finding.rule == crate::rules::syntax::SYNTAX_ERROR);
    let broken: FxHashSet<FileId> = refused.map(|finding| finding.at.file).collect();
    let unknown = all().flat_map(|outcome| &outcome.unknown_functions);
    for (name, at) in unknown.filter(|(_, at)| is_wanted(at.file) && !broken.contains(&at.file)) {
        let first = unknown_functions.entry(name).or_insert(*at);
        *first = std::cmp::min_by(*first, *at, compare);
    }
    let mut inline: BTreeMap<Location, bool> = BTreeMap::new();
    for site in all().flat_map(|outcome| &outcome.inline).filter(|site| is_wanted(site.at.file)) {
        // Text that a template file gives is counted with that file.
        if !site.files.iter().any(|file| *file != site.at.file && templates.contains_key(file)) {
            *inline.entry(site.at).or_default() |= site.has_format;
        }
    }
    let mut inline_templates = Vec::from_iter(inline);
    inline_templates.sort_by(|(a, _), (b, _)| compare(a, b));
    let mut templates: Vec<_> = templates.into_values().collect();
    templates.sort_unstable_by_key(|template| rank(template.file));
    let unknown_functions = unknown_functions.into_iter().map(|(name, at)| (name.to_owned(), at)).collect();
    Report { findings, templates, inline_templates, unknown_functions, is_partial: only.is_some() }
}

/// A warning is about other values than today's, and a project's tests and samples are run with no others.
fn excuse_trials(findings: &mut [Finding], snapshot: &Snapshot) {
    let mut known = FxHashMap::default();
    for finding in findings.iter_mut().filter(|it| it.level == Level::Warning && it.rule.family != Family::Syntax) {
        let is_trial = |directory| *known.entry(directory).or_insert_with(|| only_tries_project(snapshot, directory));
        if ancestors(snapshot.file(finding.at.file).path()).any(is_trial) {
            finding.level = Level::Note;
        }
    }
}

fn private_directories<'a>(project: &[&'a Outcome], policy: &'a Policy) -> FxHashSet<&'a str> {
    let with_mode = || project.iter().flat_map(|outcome| &outcome.directories);
    let assumed = PRIVATE_DIRECTORIES.into_iter().filter(|usual| with_mode().all(|(path, _)| path != usual));
    let closed = with_mode().filter(|(_, is_private)| *is_private).map(|(path, _)| path);
    closed.chain(&policy.settings.private_directories).map(|path| path.trim_end_matches('/')).chain(assumed).collect()
}

/// One finding for each rule and key, in the order in which they first come.
fn merged<'f>(findings: impl Iterator<Item = (Location, Cow<'f, Finding>)>) -> Vec<Finding> {
    let mut kept = OrderedMap::default();
    for (key, finding) in findings {
        match kept.get_mut(&(finding.rule.name, key)) {
            Some(known) => absorb(known, &finding),
            None => drop(kept.insert((finding.rule.name, key), finding.into_owned())),
        }
    }
    kept.into_values().collect()
}

/// A shared template gives one finding in hundreds of units, so `other` is copied only where it adds something.
fn absorb(kept: &mut Finding, other: &Finding) {
    let weight = |it: &Finding| (it.level, it.environments.is_empty(), it.confidence, it.subject.is_some());
    if weight(other) > weight(kept) {
        let weaker = std::mem::replace(kept, other.clone());
        return absorb(kept, &weaker);
    }
    // An error in one environment is not told of another, where it is only a warning.
    if other.level == kept.level && !kept.environments.is_empty() {
        kept.environments.extend_from_slice(&other.environments);
        kept.environments.sort_unstable();
        kept.environments.dedup();
    }
    if other.public != kept.public {
        kept.public.extend(Vec::from_iter(other.public.iter().filter(|at| !kept.public.contains(at)).copied()));
    }
    let own = (other.at != kept.at).then(|| Related { at: other.at, message: "also here".to_owned() });
    for related in own.iter().chain(&other.related) {
        if kept.related.len() < MAX_RELATED && kept.related.iter().all(|known| known.at != related.at) {
            kept.related.push(related.clone());
        }
    }
    let (Some(mine), Some(theirs)) = (&mut kept.fix, &other.fix) else { return };
    mine.safe &= theirs.safe;
    mine.changes_output |= theirs.changes_output;
    if mine.edits == theirs.edits || mine.effect.covers(&theirs.effect) {
        return;
    }
    if theirs.effect.covers(&mine.effect) {
        *mine = Fix { safe: mine.safe, changes_output: mine.changes_output, ..theirs.clone() };
        return;
    }
    let touches =
        |a: Location, b: Location| a.file == b.file && a.span.start <= b.span.end && b.span.start <= a.span.end;
    let new: Vec<_> = theirs.edits.iter().filter(|edit| !mine.edits.contains(edit)).cloned().collect();
    if new.iter().any(|edit| mine.edits.iter().any(|known| touches(known.at, edit.at))) {
        kept.fix = None;
        kept.help = Some(fix::DIFFERENT_FIXES.to_owned());
    } else {
        mine.safe = false;
        mine.edits.extend(new);
    }
}

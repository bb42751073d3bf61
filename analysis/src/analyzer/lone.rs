//! Templates that no project claims.

use std::collections::BTreeMap;

use rayon::prelude::*;
use renderlint_parser::ast::Name;
use rustc_hash::FxHashSet;

use super::results::Results;
use crate::hosts::{ANY_TEMPLATE, HOSTS, Host, by_dialect};
use crate::paths::has_extension;
use crate::policy::Policy;
use crate::rules::syntax::SYNTAX_ERROR;
use crate::unit::Unit;
use crate::{File, FileId, Settings, Snapshot};

/// Holds for one policy.
#[derive(Default)]
pub(super) struct Lone {
    /// The files that a host takes for a template even when the user does not name them.
    suspects: Option<Vec<FileId>>,
    pub analysed: BTreeMap<FileId, (&'static Host, Results)>,
}

/// What the projects have done.
pub(super) struct Projects<'p> {
    pub has_analysed: &'p dyn Fn(FileId) -> bool,
    pub claims: &'p dyn Fn(&File) -> bool,
    pub render_any: bool,
}

impl Lone {
    /// Takes in the paths at which a file has come or gone.
    pub fn follow(&mut self, paths: &FxHashSet<Name>) {
        self.suspects = None;
        self.analysed.values_mut().for_each(|(_, results)| results.reach(paths));
    }

    pub fn refresh(&mut self, snapshot: &Snapshot, settings: &Settings, policy: &Policy, projects: &Projects<'_>) {
        let is_suspect = |file: &&File| {
            policy.is_template(file.path())
                || policy.host_of(file.path()).is_some()
                || HOSTS.iter().any(|host| (host.recognises)(file, false).is_some())
        };
        let suspects = self.suspects.get_or_insert_with(|| snapshot.files().filter(is_suspect).map(File::id).collect());
        let named = settings.named.iter().filter_map(|path| snapshot.find(path)).map(File::id);
        let files = suspects.iter().copied().chain(named).filter(|&file| !(projects.has_analysed)(file));
        let wanted: BTreeMap<_, _> =
            files.filter_map(|id| Some((id, host_of(snapshot.file(id), settings, policy, projects)?))).collect();
        let mut known = std::mem::take(&mut self.analysed);
        let wanted: Vec<_> = wanted.into_iter().map(|(file, host)| (file, host, known.remove(&file))).collect();
        self.analysed.par_extend(wanted.into_par_iter().map(|(file, host, known)| {
            let current = known.filter(|(earlier, results)| earlier.id == host.id && results.is_current(snapshot));
            let run = |unit: &Unit<'_>| unit.if_unlinked(file, || (host.analyse_alone)(unit, file));
            (file, current.unwrap_or_else(|| (host, Results::of(Unit::new(snapshot, policy, None).lone(), run))))
        }));
        self.analysed.retain(|file, (_, results)| suspects.contains(file) || !is_mistaken(*file, results));
    }
}

/// Whether most tags do not parse, in a file that only its text made us take for a template.
fn is_mistaken(file: FileId, results: &Results) -> bool {
    let outcome = &results.rest.outcome;
    let tags = outcome.template(file).map_or(0, |it| it.tags.all.iter().filter(|tag| tag.is_code()).count());
    let candidates = results.outcomes().flat_map(|outcome| &outcome.candidates);
    2 * candidates.filter(|(it, _)| *it.finding.rule == SYNTAX_ERROR).count() > tags
}

fn host_of(file: &File, settings: &Settings, policy: &Policy, projects: &Projects<'_>) -> Option<&'static Host> {
    let is_declared = policy.is_template(file.path());
    // A commit hook names every changed file, and the tags in a release note are no template's.
    let may_be_template = || !projects.render_any || has_extension(file.path(), ANY_TEMPLATE);
    let is_named = is_declared || settings.named.contains(file.path()) && may_be_template();
    let guesses = HOSTS.iter().rev().filter_map(|host| Some(((host.recognises)(file, is_named)?, *host)));
    let guessed = guesses.max_by_key(|(sureness, _)| *sureness).map(|(_, host)| host);
    let told = policy.host_of(file.path()).and_then(|id| HOSTS.iter().copied().find(|host| host.id == id));
    told.or(guessed.filter(|_| is_declared || !(projects.claims)(file)))
        .or_else(|| is_declared.then(|| by_dialect(file)))
}

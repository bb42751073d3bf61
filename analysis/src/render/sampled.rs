//! The samples of each thing that a hole can hold, sorted by how its place should take them.

use smol_str::SmolStr;

use super::meant_raw::{is_written_as_syntax, meant_literally};
use super::samples::Sampler;
use super::{Case, Landed, Render, Sample};
use crate::evidence::{Evidence, Heuristic};
use crate::formats::Role;

pub(crate) struct Sampled<'c> {
    pub case: &'c Case,
    /// Those that the consumer should read back as they are.
    pub literal: Vec<Sample>,
    /// How many of the case's escapes they have been through already.
    pub applied: usize,
    /// Each text that the repository gives the case, whether it is meant literally or as syntax.
    pub known: Vec<SmolStr>,
}

pub(crate) fn sampled<'c>(render: &Render<'_>, landed: &Landed, cases: &'c [Case]) -> Vec<Sampled<'c>> {
    let settings = &render.unit.policy.settings;
    let mut sampler = Sampler::new(render.site.engine.notation, settings);
    let (innermost, tag) = (landed.layers.last(), landed.placed().hole.tag);
    let of_case = |case: &'c Case| {
        let expects_entries = innermost.is_some_and(|layer| layer.context.role == Role::Statement);
        let (samples, applied) = sampler.of(case, expects_entries, landed.whole_field());
        let known = samples.iter().filter(|sample| sample.evidence == Evidence::Known);
        let known = known.map(|sample| SmolStr::new(&sample.text)).collect();
        let is_judged = innermost.is_some()
            && !(is_written_as_syntax(case, cases, tag.file) && render.applies(Heuristic::SyntaxValue, tag));
        let literal = if is_judged { meant_literally(render, samples, case, landed) } else { Vec::new() };
        Sampled { case, literal, applied, known }
    };
    let all = cases.iter().map(of_case).collect();
    for limit in cases.iter().flat_map(|case| case.leaf.facts().reads.limits()).chain(sampler.past) {
        render.unit.past(limit, landed.placed().hole.tag);
    }
    all
}

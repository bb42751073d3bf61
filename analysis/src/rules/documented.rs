//! Judges a hole again with the values that the project documents for it.

use renderlint_parser::ast::ExprKind;

use super::{Candidate, Checked, JudgedHole, run};
use crate::evidence::Evidence;
use crate::render::{Case, sampled};
use crate::value::Shape;

pub(super) fn check(&JudgedHole { render, landed, cases, .. }: &JudgedHole<'_>) -> Vec<Candidate> {
    let Some(documented) = &render.documented else { return Vec::new() };
    let tag = landed.placed().hole.tag;
    // A string that the template spells out itself, such as "-" for no storage class, has an arm of its own.
    let is_spelt_out = |text: &str| {
        render.file(tag.file).has_code_beside(tag.span, &|expr| matches!(&expr.kind, ExprKind::Str(own) if own == text))
    };
    let is_special = |case: &Case| matches!(case.leaf.shape(), Shape::Str(text) if is_spelt_out(text));
    let cases: Vec<_> = cases.iter().flat_map(|case| documented.cases(case)).filter(|it| !is_special(it)).collect();
    let mut found = Vec::new();
    if !cases.is_empty() {
        let sampled = sampled(render, landed, &cases);
        run(&Checked::Hole(&JudgedHole { render, landed, cases: &cases, sampled: &sampled }), &mut found);
    }
    for Candidate { finding, .. } in &mut found {
        finding.rest_on([Evidence::Documented]);
        finding.label = Evidence::Documented.text().to_owned();
        // The guard knows the values that the repository holds, and not these.
        finding.fix.iter_mut().for_each(|fix| fix.safe = false);
        if let Some(cause) = finding.cause {
            finding.related[cause].message = "the value is documented here".to_owned();
        }
    }
    found
}

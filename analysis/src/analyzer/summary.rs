//! What `inspect` and a hover say of a render.

use crate::escape::Escape;
use crate::evidence::names::Meaning;
use crate::evidence::{Evidence, Heuristics};
use crate::ordered::OrderedSet;
use crate::render::{Landed, Render, cases};
use crate::value::{Alphabet, Kind, Value};
use crate::{FileId, HoleSummary, Inspection, SiteSummary};

impl Render<'_> {
    pub fn summarise(&self, file: FileId, inspection: &mut Inspection) {
        let landed: Vec<_> = self.landed.iter().filter(|landed| landed.placed().hole.tag.file == file).collect();
        let is_about_file = self.site.template == Some(file)
            || self.files.contains(&file)
            || self.site.at.is_some_and(|at| at.file == file);
        if landed.is_empty() && !is_about_file {
            return;
        }
        let summary = SiteSummary {
            host: self.site.engine.host,
            at: self.site.at,
            sink: self.site.sink.to_string(),
            format: self.format.as_ref().map(|detected| (detected.format.id, detected.why.text())),
        };
        let site = inspection.index_of(summary);
        for landed in landed {
            let hole = &landed.placed().hole;
            let mut definitions: Vec<_> =
                cases(&hole.value).iter().filter_map(|case| case.leaf.facts().origin).collect();
            definitions.retain(|at| at.file != file || !hole.tag.span.contains(at.span));
            definitions.sort();
            definitions.dedup();
            inspection.holes.push(HoleSummary {
                at: hole.tag,
                site,
                name: self.name_of(&hole.value).0,
                contexts: landed.layers.iter().map(|layer| layer.context.name).collect(),
                facts: describe(&hole.value),
                is_secret: hole.value.has_secret(),
                heuristics: self.heuristics_at(landed),
                definitions,
            });
        }
    }

    /// Those that the rules have applied to the tag, and those that its value and its format rest on.
    fn heuristics_at(&self, landed: &Landed) -> Heuristics {
        let (hole, mut all) = (&landed.placed().hole, Heuristics::default());
        if let Some(applied) = &self.applied {
            all.extend(applied.borrow().iter().filter(|(tag, _)| *tag == hole.tag).map(|(_, heuristic)| *heuristic));
        }
        all.extend(cases(&hole.value).iter().flat_map(|case| case.leaf.facts().silenced_by.iter()));
        let secrecy = hole.value.secret_part().and_then(|part| Some(part.facts().secret.as_ref()?.why));
        all.extend(secrecy.into_iter().chain(landed.format_evidence).filter_map(Evidence::heuristic));
        all
    }
}

fn describe(value: &Value) -> Vec<String> {
    let mut facts = OrderedSet::default();
    let mut add = |fact: String| _ = facts.insert(fact);
    let cases = cases(value);
    cases.iter().for_each(|case| add(case.leaf.kind().phrase().to_owned()));
    match value.secret_part().and_then(|part| part.facts().secret.as_ref()) {
        Some(secret) => add(format!("secret: {}", secret.why.text())),
        None => add("not known to be secret".to_owned()),
    }
    for case in &cases {
        match (&case.leaf.facts().alphabet, case.leaf.facts().meaning) {
            (Alphabet::Only(others), _) if others.is_empty() => add("only letters and digits".to_owned()),
            (Alphabet::Only(others), _) => add(format!("only letters, digits and {others}")),
            (Alphabet::Any { why, .. }, _) => add(why.text().to_owned()),
            (_, Meaning::FreeText) => add("free text".to_owned()),
            (_, Meaning::Fragment) => add("meant to be raw".to_owned()),
            _ => {}
        }
        case.steps().filter_map(Escape::purpose).for_each(|purpose| add(format!("escaped for {purpose}")));
    }
    value.all_reads().iter().for_each(|read| add(format!("depends on `{}`", read.what)));
    facts.into_iter().collect()
}

impl Kind {
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Any => "of unknown type",
            Self::Null => "null",
            Self::Bool => "a boolean",
            Self::Number => "a number",
            Self::Text => "a string",
            Self::List => "a list",
            Self::Map => "a map",
        }
    }
}

//! A pillar's top file: which minions get which files.

use renderlint_parser::ast::Name;
use renderlint_parser::yaml::{self, Node};
use rustc_hash::FxHashMap;

use crate::unit::Unit;

/// The targets of each name that the top file in `root` gives only to some minions.
pub(super) fn targets(unit: &Unit<'_>, root: &str) -> FxHashMap<Name, Vec<Name>> {
    let Some(top) = unit.find(&format!("{root}/top.sls")) else { return FxHashMap::default() };
    // Without its tags, it has what any minion may get.
    let lines = unit.file(top.id()).text().lines().filter(|line| !crate::libraries::jinja::has_tags(line));
    let documents = yaml::parse(&lines.collect::<Vec<_>>().join("\n")).unwrap_or_default();
    let mut targets = FxHashMap::<Name, Vec<Name>>::default();
    for (target, names) in documents.iter().flat_map(Node::entries).flat_map(|(_, matches)| matches.entries()) {
        for name in names.items().iter().filter_map(Node::text) {
            targets.entry(name.into()).or_default().extend(target.text().map(Name::from));
        }
    }
    targets.retain(|_, targets| !targets.iter().any(|target| target == "*"));
    targets
}

/// What a top file calls the file at this path below its root.
pub(super) fn name_of(path: &str) -> Name {
    path.trim_end_matches(".sls").trim_end_matches("/init").replace('/', ".").into()
}

//! Keys of inventories and variable files that nothing reads, beside a twin that something does.

use renderlint_parser::ast::Name;

use super::definitions::Owner;
use super::repository::Repository;
use crate::evidence::{Evidence, Heuristic, twins};
use crate::libraries::jinja::references::is_read;
use crate::tracker::{BadName, Fault, Mentions, NameKind};
use crate::unit::Unit;

pub(super) fn check(unit: &Unit<'_>, repository: &Repository) {
    let definitions = &repository.definitions;
    let is_of_role = |owner| matches!(owner, Owner::Defaults(_) | Owner::RoleVars(_) | Owner::Spec(_));
    let mentions = Mentions::default();
    for variables in definitions.overrides().filter(|_| unit.policy.uses(Heuristic::TwinName)) {
        let home = crate::paths::parent(unit.file(variables.file).path());
        for (key, _) in variables.node.entries() {
            let Some(name) = key.text().map(Name::from).filter(|name| !name.starts_with("ansible_")) else { continue };
            unit.look_up(&name);
            if definitions.of(&name).iter().any(|found| is_of_role(found.owner)) {
                continue;
            }
            unit.look_near(&name);
            let mut twins =
                twins::among(&name, definitions.alike(&name).filter(|it| twins::is_mistyped(&name, it)).cloned());
            // Who sets both means two things.
            if twins.is_empty()
                || twins.iter().any(|twin| variables.node.get(twin).is_some())
                || is_read(unit, &mentions, (&name, home))
            {
                continue;
            }
            twins.retain(|twin| is_read(unit, &mentions, (twin, home)));
            if !twins.is_empty() {
                let bad = BadName::new(NameKind::Variable, name, variables.child(key).at(), Fault::Unread);
                unit.add_bad_name(BadName { evidence: Some(Evidence::TwinName), ..bad.among(unit, &twins) });
            }
        }
    }
}

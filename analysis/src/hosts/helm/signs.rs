//! Whether a missing name is the chart's fault, or something that a user or a dependency supplies.

use renderlint_parser::ast::Name;
use renderlint_parser::yaml::Node;

use super::charts::{Chart, Charts};
use super::names::Uses;
use crate::evidence::{Evidence, slips};
use crate::examples::Examples;
use crate::paths::{file_name, has_extension};
use crate::resources::releases::Layer;
use crate::tracker::{BadName, Fault, NameKind, Tracker};
use crate::value::{Ask, Key, SettingPath, Value};
use crate::{FileId, Location};

pub(super) struct Signs<'a> {
    unit: &'a Tracker<'a>,
    chart: &'a Chart,
    uses: &'a Uses,
    /// The names and aliases of the dependencies whose very text we do not have.
    absent: Vec<Name>,
    /// Those of the other charts in its release, whose named templates it can call too.
    absent_elsewhere: Vec<Name>,
    /// A dependency hands values up to this chart.
    imports_values: bool,
}

fn first_part(name: &str) -> &str {
    name.split(['.', '/']).next().unwrap_or_default()
}

/// The declared dependencies of a chart whose very text we do not have.
fn not_at_hand(unit: &Tracker<'_>, charts: &Charts, chart: &Chart) -> Vec<Node> {
    let is_at_hand = |node: &Node| {
        let field = |key| node.get(key).and_then(Node::text);
        let link = chart.dependencies.iter().find(|link| Some(link.key.as_str()) == field("alias").or(field("name")));
        link.is_some_and(|link| link.is_local || charts.all[link.chart].is_library_for(unit, field("version")))
    };
    chart.declared_dependencies(unit).into_iter().filter(|node| !is_at_hand(node)).collect()
}

fn names_of(dependencies: &[Node]) -> impl Iterator<Item = Name> {
    let names = dependencies.iter().flat_map(|node| ["name", "alias"].map(|key| node.get(key)));
    names.flatten().filter_map(Node::text).map(Name::from)
}

impl<'a> Signs<'a> {
    pub fn new(unit: &'a Tracker<'a>, charts: &Charts, chart: &'a Chart, uses: &'a Uses) -> Self {
        let declared = not_at_hand(unit, charts, chart);
        let mut absent = Vec::from_iter(names_of(&declared));
        let packed =
            unit.under(&format!("{}/charts", chart.directory)).filter(|file| has_extension(file.path(), &["tgz"]));
        let packed = packed.filter(|file| unit.under(file.path()).next().is_none());
        absent.extend(packed.filter_map(|file| Some(file_name(file.path()).rsplit_once('-')?.0.into())));
        let of_others = charts.in_reach(chart).into_iter().flat_map(|other| not_at_hand(unit, charts, other));
        Self {
            unit,
            chart,
            uses,
            absent,
            absent_elsewhere: names_of(&Vec::from_iter(of_others)).collect(),
            imports_values: declared.iter().any(|node| node.get("import-values").is_some()),
        }
    }

    /// `None` if it is no fault. `templates` are the names that are defined.
    pub fn weigh(&self, bad: BadName, templates: &[Name]) -> Option<BadName> {
        match bad.kind {
            _ if self.uses.may_have_added(&bad) => None,
            NameKind::Template => self.of_template(bad, templates),
            NameKind::Field if matches!(bad.fault, Fault::OutOfScope | Fault::NotPassed) => Some(bad),
            NameKind::Field if let Some(holder) = bad.holder.as_ref().and_then(Value::setting).cloned() => {
                self.of_setting(bad, &holder)
            }
            _ => Some(bad),
        }
    }

    /// A dependency that is not at hand may define any name, but hardly one of the chart's own family.
    fn of_template(&self, bad: BadName, templates: &[Name]) -> Option<BadName> {
        let family = first_part(&bad.name);
        let file = bad.name.split_once("/templates/").map_or("_helpers.tpl", |(_, file)| file);
        if self.unit.may_hide(&format!("{}/templates/{file}", self.chart.directory)) {
            return None;
        }
        let is_own = family == self.chart.name || templates.iter().any(|known| first_part(known) == family);
        let mut absent = self.absent.iter().chain(&self.absent_elsewhere);
        // A library such as `acme-common` has the family `common`, of which a chart may override a name or two.
        let has_family =
            |name: &Name| name == family || family != self.chart.name && name.rsplit('-').next() == Some(family);
        let is_open = absent.any(|name| has_family(name) || !is_own && bad.nearest.is_none());
        // So may a parent that we do not know.
        let may_be_supplied = !is_own && bad.nearest.is_none();
        (!is_open).then_some(BadName { may_be_supplied, ..bad })
    }

    fn is_anothers(&self, path: &SettingPath) -> bool {
        matches!(path.keys()[0], Key::Name(top) if self.absent.contains(top) || top == "global" && !self.chart.parents.is_empty())
    }

    /// Whether the render fails for want of a setting that only the chart's users can supply.
    pub fn is_left_to_users(&self, bad: &BadName) -> bool {
        let holder = bad.holder.as_ref().and_then(Value::setting);
        matches!(bad.fault, Fault::NoParent(_) | Fault::NoFields(_) | Fault::Refused(_))
            && !self.imports_values
            && !self.uses.may_have_added(bad)
            && holder.is_some_and(|holder| !self.is_anothers(&holder.child(Key::Name(bad.name.clone()))))
    }

    fn of_setting(&self, bad: BadName, holder: &SettingPath) -> Option<BadName> {
        let path = holder.child(Key::Name(bad.name.clone()));
        let is_anothers = self.is_anothers(&path);
        let is_fatal_slip = bad.fault != Fault::Tolerated && bad.nearest.is_some();
        if is_anothers || self.imports_values && bad.nearest.is_none() || !is_fatal_slip && self.is_documented(&path) {
            return None;
        }
        if bad.fault != Fault::Tolerated {
            // A blank is for the user to fill in, and any other value is not.
            let is_blank = |holder: &Value| Ask::Filled.of(holder) != Some(true);
            let is_left = !matches!(bad.fault, Fault::NoFields(_)) || bad.holder.as_ref().is_some_and(is_blank);
            return Some(BadName { may_be_supplied: is_left && bad.nearest.is_none(), ..bad });
        }
        let twin = self.uses.read.borrow().get(&holder.child(Key::Name(bad.nearest.clone()?))).copied();
        // Where the chart reads both, only a slip of the pen tells a mistake from two settings.
        let is_alias = twin.is_some_and(|twin| {
            self.are_on_one_line(twin, bad.at)
                || !slips::is_of_the_pen(&bad.name, bad.nearest.as_ref().unwrap_or(&bad.name))
        });
        (!is_alias).then_some(bad)
    }

    fn are_on_one_line(&self, a: Location, b: Location) -> bool {
        a.file == b.file
            && self.unit.part_of(a.file).text().get(a.span.to(b.span).range()).is_some_and(|text| !text.contains('\n'))
    }

    /// Whether the defaults have the setting, or leave the collection around it for users to fill.
    pub fn is_offered(&self, path: &SettingPath, defaults: Option<&Node>) -> bool {
        let mut node = defaults;
        for key in path.keys() {
            node = match (node, key) {
                (Some(map), Key::Name(name)) if !map.entries().is_empty() => map.get(name),
                _ => break,
            };
        }
        node.is_some() || self.is_documented(path)
    }

    /// Whether a comment in the values, or a table in the README, shows the setting to users.
    fn is_documented(&self, path: &SettingPath) -> bool {
        let key = |key: &&Key| if let Key::Name(name) = key { name.clone() } else { Name::default() };
        let keys: Vec<Name> = path.keys().iter().map(key).collect();
        let shows = |file: FileId, read: fn(&str) -> Examples| {
            let file = self.unit.file(file);
            file.derived("settings", || read(file.text())).below(&keys).next().is_some()
        };
        let readme = self.unit.find(&format!("{}/README.md", self.chart.directory));
        self.chart.values.first().is_some_and(|&file| shows(file, Examples::in_comments))
            || readme.is_some_and(|file| shows(file.id(), Examples::in_tables))
    }

    /// The keys of an environment that nothing reads, beside a twin in the defaults that something does.
    pub fn unread(&self, given: &Layer, defaults: &Node, path: &SettingPath, found: &mut Vec<BadName>) {
        let is_read = |key: &str| self.uses.read.borrow().contains_key(&path.child(Key::Name(key.into())));
        for (name, at, value) in given.entries() {
            let name = name.as_str();
            let own = path.child(Key::Name(name.into()));
            if let Some(default) = defaults.get(name) {
                self.unread(value, default, &own, found);
            } else if !is_read(name) && !self.absent.iter().any(|absent| absent == name) {
                let twins = defaults
                    .entries()
                    .iter()
                    .filter_map(|(key, _)| key.text())
                    .filter(|twin| is_read(twin) && given.get(twin).is_none());
                let bad = BadName::new(NameKind::Field, name.into(), *at, Fault::Unread);
                let bad = BadName { evidence: Some(Evidence::NearTwin), ..bad }.near(self.unit, twins.map(Name::from));
                found.extend(Some(bad).filter(|bad| bad.nearest.is_some() && !self.is_documented(&own)));
            }
        }
    }
}

//! Pillar keys that nothing reads, where another pillar file has a twin that something does.

use renderlint_parser::ast::Name;
use renderlint_parser::yaml::Node;

use super::run::StateRender;
use crate::evidence::{Evidence, Heuristic, twins};
use crate::libraries::jinja::references::is_read;
use crate::tracker::{BadName, Fault, NameKind};
use crate::{FileId, Location};

impl StateRender<'_> {
    /// For a file that is YAML as it stands.
    pub fn check_unread(&self, file: FileId) {
        let Some(root) = self.document(file).filter(|_| self.unit.policy.uses(Heuristic::TwinName)) else { return };
        for (key, value) in root.entries() {
            let Some(name) = key.text().map(Name::from) else { continue };
            self.compare(file, (&root, key), self.pillar_keys_near(&name));
            let others =
                self.pillar_files_with(&name).filter(|other| *other != file).filter_map(|other| self.document(other));
            self.compare_below(file, value, &Vec::from_iter(others.filter_map(|other| other.get(&name).cloned())));
        }
    }

    fn document(&self, file: FileId) -> Option<Node> {
        self.unit.try_yaml(file).ok()?.first().cloned()
    }

    /// `others` are what the other files have in the place of `map`.
    fn compare_below(&self, file: FileId, map: &Node, others: &[Node]) {
        for (key, value) in map.entries().iter().filter(|_| !others.is_empty()) {
            let known = others.iter().flat_map(Node::entries).filter_map(|(key, _)| key.text());
            self.compare(file, (map, key), known.map(Name::from).collect());
            let inner = others.iter().filter_map(|other| other.get(key.text()?).cloned());
            self.compare_below(file, value, &Vec::from_iter(inner));
        }
    }

    fn compare(&self, file: FileId, (map, key): (&Node, &Node), known: Vec<Name>) {
        let Some(name) = key.text() else { return };
        let is_read = |name: &str| is_read(self.unit, &self.mentions, (name, self.root));
        let mut twins = twins::among(name, known.into_iter().filter(|known| twins::is_mistyped(name, known)));
        twins.retain(|twin| map.get(twin).is_none() && is_read(twin));
        if !twins.is_empty() && !is_read(name) {
            let bad = BadName::new(NameKind::Field, name.into(), Location { file, span: key.span }, Fault::Unread);
            self.unit.add_bad_name(BadName { evidence: Some(Evidence::TwinName), ..bad.among(self.unit, &twins) });
        }
    }
}

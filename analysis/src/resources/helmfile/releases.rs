//! The releases of a state, with the values that each gives its chart.

use renderlint_parser::yaml::Style;

use super::state::{Deployment, listed};
use super::{Context, DEFAULT, Helmfile};
use crate::layout::document::Node;
use crate::paths::parent;
use crate::resources::releases::parameters::Parameters;
use crate::resources::releases::{Layer, Release, chart_at};
use crate::value::{Kind, Piece, Shape, Standing, Value};
use crate::{FileId, Location, limits};

/// A release's templates are filled in after its state is rendered. Until then, each field is this text and its name.
const LATER: &str = "helmfile.release.";
const FIELDS: [(&str, &str); 3] = [("Name", "name"), ("Namespace", "namespace"), ("Chart", "chart")];

/// The one text that a value is, unless it is secret.
pub(super) fn known_text(value: &Value) -> Option<String> {
    let part = |piece: &Piece| match piece {
        Piece::Literal(text, _) => Some(text.to_string()),
        Piece::Hole(hole) => known_text(&hole.value),
        Piece::Branch(_) | Piece::Loop(_) => None,
    };
    match value.shape() {
        _ if value.has_secret() || value.standing() > Standing::Data => None,
        Shape::Text(text) => {
            text.pieces.iter().map(part).collect::<Option<String>>().filter(|it| it.len() <= limits::CONSTANT_BYTES)
        }
        _ => value.scalar_text().or_else(|| value.constant()).map(String::from),
    }
}

impl Context {
    pub(super) fn before_releases(&self) -> Self {
        let fields = FIELDS.map(|(field, key)| (field.into(), Value::str(format!("{LATER}{key}."))));
        Self { release: Value::map(fields.into(), Some(Value::unknown(Kind::Any))), ..self.clone() }
    }
}

fn layer_of(node: &Node) -> Layer {
    let (value, at) = (node.value(), node.at);
    let origin: Location = value.facts().origin.unwrap_or(at);
    match (node.literal(), value.shape()) {
        // A reference is replaced with the secret that it names.
        (Some((text, _)), _) if text.starts_with("ref+") => Layer::Unknown(at),
        (Some((text, style)), _) => Layer::scalar(at, text, style),
        (_, Shape::List(list)) if list.rest.is_none() => Layer::List(at, node.items().iter().map(layer_of).collect()),
        (_, Shape::Map(_)) => {
            let entries = node.entries().into_iter().map(|(key, it)| Some((key.text()?, key.at, layer_of(&it))));
            entries.collect::<Option<_>>().map_or(Layer::Unknown(at), |entries| Layer::Map(at, entries))
        }
        (_, Shape::Null) => Layer::scalar(origin, "null", Style::Plain),
        (_, shape) => {
            let style = if shape.kind() == Kind::Text { Style::Double } else { Style::Plain };
            known_text(&value).map_or(Layer::Unknown(at), |text| Layer::scalar(origin, text, style))
        }
    }
}

/// A release, and then the templates that it inherits from.
struct Entry {
    sources: Vec<Node>,
    parameters: Parameters,
}

impl Entry {
    fn new(release: Node, documents: &[Node], environment: &str) -> Self {
        let (mut sources, mut next) = (vec![release], 0);
        while let Some(heir) = sources.get(next).filter(|_| next < limits::MAX_DEPTH as usize) {
            let names = heir.get("inherit").map(|it| it.items()).unwrap_or_default();
            let template = |name: &str| documents.iter().rev().find_map(|it| it.get("templates")?.get(name));
            sources.extend(names.iter().filter_map(|it| template(&it.get("template")?.text()?)));
            next += 1;
        }
        let mut entry = Self { sources, parameters: Parameters { is_go: true, ..Parameters::default() } };
        entry.parameters.set("Environment.Name", environment);
        for (field, key) in FIELDS {
            if let Some(text) = entry.get(key).and_then(|node| entry.text(&node)) {
                entry.parameters.set(format!("Release.{field}"), text);
            }
        }
        entry
    }

    fn get(&self, key: &str) -> Option<Node> {
        self.sources.iter().find_map(|source| source.get(key))
    }

    fn items(&self, key: &str) -> Vec<Node> {
        let all = self.sources.iter().rev().filter_map(|source| source.get(key)).flat_map(|list| list.items());
        all.filter(|item| !item.dormant).collect()
    }

    fn text(&self, node: &Node) -> Option<String> {
        let tagged = |text: String, (field, key)| {
            text.replace(&format!("{LATER}{key}."), &format!("{{{{ .Release.{field} }}}}"))
        };
        self.parameters.known(&FIELDS.into_iter().fold(known_text(&node.value())?, tagged))
    }

    fn is_off(&self, values: &Value) -> bool {
        let condition = self.get("condition").and_then(|it| it.text());
        let switch = condition.map(|path| path.split('.').fold(values.clone(), |map, key| map.field(key)));
        switch.into_iter().chain(self.get("installed").map(|it| it.value())).any(|it| it.boolean() == Some(false))
    }

    fn setting(&self, set: &Node, is_string: bool) -> Layer {
        let Some((name, path)) = set.get("name").and_then(|name| Some((name.at, self.text(&name)?))) else {
            return Layer::Unknown(set.at);
        };
        let flag = |node: &Node| {
            let text = node.literal().map(|(text, _)| text.to_owned()).or_else(|| self.text(node));
            text.filter(|it| !it.starts_with("ref+"))
                .map_or(Layer::Unknown(node.at), |it| Layer::flag(node.at, &it, is_string))
        };
        let list = || set.get("values").map(|list| Layer::List(list.at, list.items().iter().map(flag).collect()));
        set.get("value").as_ref().map(flag).or_else(list).unwrap_or(Layer::Unknown(set.at)).at_path(&path, name)
    }
}

impl Helmfile<'_> {
    pub(super) fn releases(&self, state: FileId, documents: &[Node], context: &Context, into: &mut Deployment) {
        let (unit, environment) = (self.renderer.unit, context.environment.constant().unwrap_or_default());
        for release in listed(documents, "releases") {
            let (at, entry) = (release.at, Entry::new(release, documents, &environment));
            if entry.is_off(&context.values) {
                continue;
            }
            let known = |field| entry.parameters.values.get(&format!("Release.{field}"));
            let fields =
                FIELDS.iter().filter_map(|(field, _)| Some(((*field).into(), Value::str(known(field)?.as_str()))));
            let release = Value::map(fields.collect(), Some(Value::unknown(Kind::Any)));
            let context = Context { release, ..context.clone() };
            let mut layers = Vec::new();
            for source in entry.items("valuesTemplate").iter().chain(&entry.items("values")) {
                layers.extend(self.layers(state, &entry, source, &context, into));
            }
            layers.extend(
                ["valuesTemplate", "secrets", "setTemplate"]
                    .iter()
                    .filter_map(|key| Some(Layer::Unknown(entry.get(key)?.at))),
            );
            for (key, is_string) in [("set", false), ("setString", true)] {
                layers.extend(entry.items(key).iter().map(|set| entry.setting(set, is_string)));
            }
            let chart = known(&"Chart").and_then(|path| chart_at(unit, parent(unit.path(state)), path));
            if let Some((chart, name)) = chart.zip(known(&"Name")) {
                let name = if environment == DEFAULT { name.clone() } else { format!("{environment}/{name}") };
                into.releases.push(Release::new(name, at, chart, layers));
            }
        }
    }

    /// What one item of a release's `values` gives.
    fn layers(
        &self,
        state: FileId,
        entry: &Entry,
        source: &Node,
        context: &Context,
        into: &mut Deployment,
    ) -> Vec<Layer> {
        if source.value().kind() == Kind::Map {
            let is_late = |text: &str| {
                text.contains(LATER) || text.contains(".Release.") && entry.get("valuesTemplate").is_some()
            };
            return vec![layer_of(source).rewritten(&|at, scalar| is_late(&scalar.text).then_some(Layer::Unknown(at)))];
        }
        let files = entry.text(source).map(|path| self.files_at(state, &path)).unwrap_or_default();
        let mut layers = Vec::from_iter(files.is_empty().then_some(Layer::Unknown(source.at)));
        for file in files {
            if !self.renderer.unit.path(file).ends_with(".gotmpl") {
                layers.push(Layer::File(file));
                continue;
            }
            // More than one document comes of a choice that the repository does not decide.
            let documents = self.rendered(file, context, Some(source.at), into);
            layers.extend(documents.first().map(layer_of));
            layers.extend((documents.len() != 1).then_some(Layer::Unknown(source.at)));
        }
        layers
    }
}

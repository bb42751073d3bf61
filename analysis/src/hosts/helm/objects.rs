//! The dot that a chart's templates start with.

use std::sync::LazyLock;

use renderlint_parser::ast::ExprKind;
use renderlint_parser::yaml::{Node, Schema, Typed};

use super::charts::Chart;
use crate::interpreter::FieldRead;
use crate::libraries::go;
use crate::tables::{self, Words};
use crate::tracker::Tracker;
use crate::value::{Alphabet, Kind, Misprint, Read, SettingPath, Shape, Source, Spot, Standing, Value};
use crate::{Edit, Location, Span};

/// The handle whose fields `field` gives.
const RELEASE: &str = "Release";

/// The keys of the dot that a chart's templates start with.
pub(super) const NAMES: [&str; 7] = ["Values", "Release", "Chart", "Files", "Template", "Capabilities", "Subcharts"];

/// The cluster that `helm template` assumes is a recent one.
const KUBERNETES: (&str, &str) = ("1", "36");

fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    Value::map(fields.map(|(name, value)| (name.into(), value)).into(), None)
}

pub(super) fn root(unit: &Tracker<'_>, chart: &Chart, values: Value) -> Value {
    let values = if unit.is_preview() { super::preview::without_nulls(&values) } else { values };
    let path = Value::spelled_with(Alphabet::only("/._-"));
    object([
        ("Values", values.into_setting(|| SettingPath::root(true))),
        ("Release", if unit.is_preview() { first_install() } else { Value::handle(RELEASE) }),
        ("Chart", metadata(unit, chart)),
        ("Files", Value::handle("Files")),
        ("Template", object([("BasePath", Value::str(base_path(chart))), ("Name", path)])),
        ("Capabilities", if unit.is_exact() { without_cluster() } else { Value::unknown(Kind::Map) }),
        ("Subcharts", Value::unknown(Kind::Map)),
    ])
}

/// As `helm template` has it.
fn first_install() -> Value {
    let switch = |holds| Value::of(Shape::Bool(holds));
    object([
        ("Name", Value::str("release-name")),
        ("Namespace", Value::str("default")),
        ("Service", Value::str("Helm")),
        ("Revision", Value::int(1)),
        ("IsInstall", switch(true)),
        ("IsUpgrade", switch(false)),
    ])
}

/// Only a preview tells a template its name, since named templates are run once for each dot.
pub(super) fn in_template(unit: &Tracker<'_>, root: &Value, name: &str) -> Value {
    if !unit.is_preview() {
        return root.clone();
    }
    root.with_field(
        Some(&"Template".into()),
        &root.field("Template").with_field(Some(&"Name".into()), &Value::str(name)),
    )
}

fn without_cluster() -> Value {
    let (major, minor) = KUBERNETES;
    let version = Value::str(format!("v{major}.{minor}.0"));
    let fields = [
        ("Version", version.clone()),
        ("GitVersion", version),
        ("Major", Value::str(major)),
        ("Minor", Value::str(minor)),
    ];
    let entries = [("KubeVersion", object(fields)), ("APIVersions", Value::handle("APIVersions"))];
    Value::map(entries.map(|(name, value)| (name.into(), value)).into(), Some(Value::unknown(Kind::Any)))
}

/// Without a cluster, `.Capabilities.APIVersions.Has` knows only the built-in groups, and none of their kinds.
pub(super) fn has_api(name: &str) -> Value {
    #[derive(serde::Deserialize)]
    struct Apis {
        versions: Words,
    }
    static APIS: LazyLock<Apis> = LazyLock::new(|| tables::load(include_str!("apis.toml")));
    Value::of(Shape::Bool(APIS.versions.has(name)))
}

pub(super) fn fields_of(handle: &str) -> &'static [&'static str] {
    match handle {
        RELEASE => &["Name", "Namespace", "Service", "Revision", "IsInstall", "IsUpgrade"],
        "Files" => &["Get", "GetBytes", "Glob", "Lines"],
        _ => &[],
    }
}

/// All fields of the built-in object that is read from, if it is one with a fixed set.
pub(super) fn fields(read: &FieldRead<'_>) -> Option<&'static [&'static str]> {
    match (&read.of.kind, read.holder.shape()) {
        (_, Shape::Handle(handle)) if handle == RELEASE => Some(fields_of(RELEASE)),
        (ExprKind::Field(_, name), _) if name == "Chart" && read.holder.setting().is_none() => Some(&[
            "Name",
            "Version",
            "AppVersion",
            "APIVersion",
            "KubeVersion",
            "Description",
            "Type",
            "Home",
            "Icon",
            "Sources",
            "Keywords",
            "Maintainers",
            "Annotations",
            "Dependencies",
            "Deprecated",
            "Condition",
            "Tags",
            "IsRoot",
        ]),
        _ => None,
    }
}

/// What the names of a chart's template files start with.
pub(super) fn base_path(chart: &Chart) -> String {
    format!("{}/templates", chart.name)
}

pub(super) fn field(handle: &str, key: &str, spot: Spot) -> Option<Value> {
    Some(match (handle, key) {
        (RELEASE, "Name" | "Namespace" | "Service") => Value::spelled_with(Alphabet::HOST_NAME),
        (RELEASE, "Revision") => Value::unknown(Kind::Number),
        // What is written only on the first install is never written again.
        (RELEASE, "IsInstall" | "IsUpgrade") => {
            Value::unknown(Kind::Bool).reading(Read::new(Source::Stored, key, spot))
        }
        (RELEASE, "Time") => Value::unknown(Kind::Any).reading(Read::new(Source::Clock, ".Release.Time", spot)),
        (RELEASE, _) => Value::unknown(Kind::Any),
        _ => return None,
    })
}

/// `Chart.yaml`, whose scalars are all strings, under Go's names.
fn metadata(unit: &Tracker<'_>, chart: &Chart) -> Value {
    let Some(file) = chart.manifest else { return Value::unknown(Kind::Map) };
    let documents = unit.yaml(file).unwrap_or_default();
    let field = |key: &str| {
        let node = documents.first().and_then(|root| root.get(key));
        let at = Location { file, span: node.map_or_else(Span::default, |node| node.span) };
        let written = node.and_then(|node| node.text()).unwrap_or_default();
        let Some(read) = node.and_then(number_as_text).filter(|read| read != written) else {
            return Value::str(written).defined_at(at);
        };
        let quote =
            |offset| Edit { at: Location { file, span: Span { start: offset, end: offset } }, text: "\"".into() };
        let cure = Some(("Quote it", vec![quote(at.span.start), quote(at.span.end)]));
        let value = Value::str(read).defined_at(at);
        let misprint = Read::misprint(Misprint::Respelt, value.facts(), Spot::at(at));
        value.reading(Read { what: key.into(), cure, ..misprint })
    };
    let names =
        [("Name", "name"), ("Version", "version"), ("AppVersion", "appVersion"), ("Description", "description")];
    let mut fields = Vec::from(names.map(|(name, key)| (name.into(), field(key))));
    if unit.is_preview() {
        let more = [("Home", "home"), ("Icon", "icon"), ("APIVersion", "apiVersion"), ("KubeVersion", "kubeVersion")];
        fields.extend(more.map(|(name, key)| (name.into(), field(key))));
        let annotations = documents.first().and_then(|root| root.get("annotations")).map_or(&[][..], Node::entries);
        let annotations =
            annotations.iter().filter_map(|(key, value)| Some((key.text()?.into(), Value::str(value.text()?))));
        fields.push(("Annotations".into(), Value::map(annotations.collect(), None)));
    }
    Value::map(fields, Some(Value::unknown(Kind::Any))).weakened(Standing::Data)
}

/// What a string field gets for a bare number. A fraction keeps the digits of a 32-bit float.
fn number_as_text(node: &Node) -> Option<String> {
    match node.typed(Schema::Go)? {
        Typed::Int { value, .. } => Some(value.to_string()),
        Typed::Float(value) => Some(go::NOTATION.print(&(value as f32).to_string().parse::<f64>().ok()?.into())),
        _ => None,
    }
}

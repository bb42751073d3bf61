//! The dot that a chart's templates start with.

use renderlint_parser::yaml::{Node, Schema, Typed};

use super::charts::Chart;
use crate::libraries::go;
use crate::unit::Unit;
use crate::value::{Alphabet, Kind, Misprint, Read, Source, Spot, Standing, Value};
use crate::{Edit, Location, Span};

/// The handle whose fields `field` gives.
const RELEASE: &str = "Release";

fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    Value::map(fields.map(|(name, value)| (name.into(), value)).into(), None)
}

pub(super) fn root(unit: &Unit<'_>, chart: &Chart, values: Value) -> Value {
    let path = Value::spelled_with(Alphabet::only("/._-"));
    object([
        ("Values", values),
        ("Release", Value::handle(RELEASE)),
        ("Chart", metadata(unit, chart)),
        ("Files", Value::handle("Files")),
        ("Template", object([("BasePath", Value::str(base_path(chart))), ("Name", path)])),
        ("Capabilities", Value::unknown(Kind::Map)),
        ("Subcharts", Value::unknown(Kind::Map)),
    ])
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
fn metadata(unit: &Unit<'_>, chart: &Chart) -> Value {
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
    let fields = names.map(|(name, key)| (name.into(), field(key)));
    Value::map(fields.into(), Some(Value::unknown(Kind::Any))).weakened(Standing::Data)
}

/// What a string field gets for a bare number. A fraction keeps the digits of a 32-bit float.
fn number_as_text(node: &Node) -> Option<String> {
    match node.typed(Schema::Go)? {
        Typed::Int { value, .. } => Some(value.to_string()),
        Typed::Float(value) => Some(go::NOTATION.print(&(value as f32).to_string().parse::<f64>().ok()?.into())),
        _ => None,
    }
}

use std::sync::Arc;

use renderlint_parser::jinja;

use super::*;
use crate::engine::{Engine, MapItem, Notation, Table, row};
use crate::escape::Escape;
use crate::interpreter::{Interpreter, Scope};
use crate::libraries::jinja::JinjaFixSyntax;
use crate::policy::Policy;
use crate::{Encoding, Settings, Snapshot};

static ENGINE: Engine = Engine {
    host: "test",
    title: "Test",
    functions: std::sync::LazyLock::new(|| Table::new([row("json").escapes(Escape::JSON)], &[])),
    notation: &Notation::PYTHON,
    empty_is_false: true,
    map_item: MapItem::Key,
    sorts_maps: false,
    pads_empty_lines: false,
    loop_variable: None,
    fix_syntax: &JinjaFixSyntax {
        recipes: &[],
        base64: None,
        has_ternary: false,
        prints_null_as_nothing: false,
        literal_backslashes: false,
        is_certain: true,
    },
};

struct Empty;

impl Scope for Empty {}

fn read(text: &str) -> Vec<Node> {
    let mut snapshot = Snapshot::new(Arc::new(|_| Err(String::new())));
    let file = snapshot.set_text("/a", text.to_owned(), Encoding::Utf8);
    let policy = Policy::new(&Settings::default());
    let unit = Tracker::new(&snapshot, &policy, None);
    let program =
        unit.inline(file, (), |text| jinja::parse(renderlint_parser::Source::file(text), &Default::default()));
    read_yaml(&unit, &Interpreter::new(&unit, &ENGINE, &Empty, file).render(&program), Schema::Yaml11)
}

fn show(node: &Node) -> String {
    let joined = |parts: Vec<String>| parts.join(" ");
    match node.value().kind() {
        Kind::List => format!("[{}]", joined(node.items().iter().map(show).collect())),
        Kind::Map => {
            format!("{{{}}}", joined(node.entries().iter().map(|(k, v)| format!("{}:{}", show(k), show(v))).collect()))
        }
        Kind::Number => format!("#{}", node.value().patterns()[0]),
        _ => node.value().patterns().join("|"),
    }
}

#[test]
fn output_is_read_as_data() {
    for (text, expected) in [
        ("a: {{ 1 }}\nb: {{ {'k': [2]} | json }}\nc: x{{ y }}", "{a:#1 b:{k:[#2]} c:x{y}}"),
        ("{% if x %}a: b{% elif y %}a: c{% else %}d: e{% endif %}", "{a:b} {a:c} {d:e}"),
        ("{% for i in [1, 2] %}\na: {{ i }}\n{% endfor %}", "{a:#1 a:#2}"),
        ("a:\n  b: c\n  {{ {'k': 'v'} | json }}\n  d: e", "{a:{b:c k:v d:e}}"),
        ("a:\n  {{ [1] | json }}\n  - b: c\n    {{ x }}\n  - d", "{a:[#1 {b:c {value}:{value}} d]}"),
        ("a:\n  {{ x }}\nb: |\n  {{ y }}\n  z\n", "{a:{x} b:{y}\nz\n}"),
        ("a:\n  - b\n{{ x }}\n  - c", "{a:[b c]}"),
        ("a:\n  b: c\n  d: e: f\n  g: h\ni: j", "{a:{b:c g:h}} {i:j}"),
    ] {
        assert_eq!(read(text).iter().map(show).collect::<Vec<_>>().join(" "), expected, "{text}");
    }
}

#[test]
fn nodes_know_their_place_and_whether_they_are_new() {
    let text = "a:\r\n  mode: '0644'\r\nb:\r\n{% if x %}\r\n  name: /{{ y }}.d\r\n{% else %}\r\n  c: d{% endif %}";
    let documents = read(text);
    let written = |key, inner| &text[documents[0].get(key).unwrap().get(inner).unwrap().at.span.range()];
    assert_eq!([written("a", "mode"), written("b", "name")], ["'0644'", "/{{ y }}.d"]);
    assert_eq!(["a", "b"].map(|key| documents[1].get(key).unwrap().is_new), [false, true]);
    assert_eq!([0, 1].map(|index| documents[index].get("b").unwrap().dormant), [true, false]);
}

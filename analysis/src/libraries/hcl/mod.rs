//! HCL's engine, as Terraform and Nomad have it: its functions, and how it prints.

mod calls;
mod collections;
mod fix_syntax;
mod marks;
mod types;

use std::rc::Rc;
use std::sync::LazyLock;

pub(crate) use calls::bad_call;
pub(crate) use collections::{pair_behaviour, vague};
pub(crate) use fix_syntax::HclFixSyntax;
pub(crate) use marks::sensitive;
use renderlint_parser::ast::Operator;
use renderlint_parser::yaml::Schema;
pub(crate) use types::Constraint;

use crate::engine::{Engine, Floats, MapItem, Notation, Row, Strings, Table, Undefined, function, signatures};
use crate::escape::Escape;
use crate::evidence::Evidence;
use crate::interpreter::{Call, Interpreter};
use crate::libraries::go::JSON;
use crate::libraries::operations::regex::{self, Insert, Pattern};
use crate::libraries::operations::{Sequence, data, lists, logic, numbers, paths, text, volatile};
use crate::value::{Hole, Kind, Mark, Piece, Read, Repeat, Secret, Shape, Source, Spot, Standing, Value};
use crate::{Location, Span};

pub(crate) static ENGINE: Engine = Engine {
    host: "terraform",
    title: "Terraform",
    functions: LazyLock::new(|| {
        Table::new([rows(), collections::rows(), signatures(include_str!("functions.toml"))].concat(), &["core::"])
    }),
    notation: &Notation {
        language: "HCL",
        booleans: ("true", "false"),
        null: "",
        inner_null: "null",
        strings: Strings::DoubleQuoted,
        // As `format` writes `%v`. No other float is left in a hole.
        floats: Floats { exponent_from: 6, keeps_point: false },
        list: ["[", ",", "]"],
        map: ["{", ",", "}"],
        key_separator: ":",
        undefined: Undefined::Refused,
        yaml: None,
        divides_whole: false,
    },
    // A condition is always a boolean. This is what `coalesce` and `compact` ask.
    empty_is_false: true,
    map_item: MapItem::Value,
    sorts_maps: true,
    pads_empty_lines: false,
    loop_variable: None,
    fix_syntax: &HclFixSyntax,
};

fn rows() -> Vec<Row> {
    vec![
        function("jsonencode").runs(|_, call| data::serialised(call, JSON, true)),
        function("yamlencode").runs(|_, call| data::serialised(call, data::YAML, true)),
        function("jsondecode yamldecode").runs(|interpreter, call| data::parsed(interpreter, call, Schema::Go)),
        function("urlencode").escapes(Escape::Url { keeps: "", space_as_plus: true }),
        function("urldecode textdecodebase64").runs(text::decoded),
        // A call that fails gives an undefined value, which `try` and `can` catch.
        function("tostring").runs(|interpreter, call| match call.subject().kind() {
            Kind::List | Kind::Map => Value::of(Shape::Undefined).weakened(call.subject().standing()),
            _ => text::string(interpreter, call),
        }),
        function("can")
            .runs(|_, call| logic::verdict(call, |value| matches!(value.shape(), Shape::Undefined).then_some(false))),
        function("lower").runs(text::lower),
        function("upper").runs(text::upper),
        function("title").runs(text::title),
        function("trimspace chomp").escapes(Escape::Trim),
        function("trim")
            .runs(|interpreter, call| unquoted(call).unwrap_or_else(|| text::stripped(interpreter, call, true, true))),
        function("trimprefix").runs(|interpreter, call| without(interpreter, call, |text, end| text.strip_prefix(end))),
        function("trimsuffix").runs(|interpreter, call| without(interpreter, call, |text, end| text.strip_suffix(end))),
        function("replace").runs(replace),
        function("indent")
            .subject_last()
            .runs(|_, call| text::indented(call, call.number(1, "width", 0), false, false)),
        function("join").subject_last().runs(join),
        function("split").subject_last().runs(|interpreter, call| {
            let separator = call.text(1, "separator", "");
            text::split_by(interpreter, call, |text| Some(text.split(separator.as_deref()?).collect()))
        }),
        function("format").runs(format),
        function("formatlist").runs(|interpreter, call| {
            let arguments = call.arguments.iter().map(Value::item_or_self).collect();
            Value::list_of(format(interpreter, &Call { arguments, ..call.clone() }))
        }),
        function("startswith").runs(logic::starts_with),
        function("endswith").runs(logic::ends_with),
        function("contains strcontains").runs(|_, call| logic::compared(call, Operator::In, [1, 0])),
        function("tonumber").runs(|_, call| numbers::to_integer(&call.subject(), Some(10), None)),
        function("parseint").runs(|_, call| numbers::to_integer(&call.subject(), call.number(1, "base", 10), None)),
        function("tobool").runs(|_, call| logic::to_boolean(&call.subject(), &["true"])),
        function("bcrypt").runs(|_, call| volatile::password_hash(&call.subject())).reads(Source::Random),
        // The names are sorted.
        function("fileset").runs(|_, call| {
            let name = paths::matching(call.after(1).first().unwrap_or(&call.subject()), call.spot);
            Value::list_of(name).weakened(Standing::Data)
        }),
        function("abspath pathexpand").runs(|_, call| {
            let is_absolute = |path: &String| path.starts_with('/');
            let is_moved =
                |path: &String| if call.name == "abspath" { !is_absolute(path) } else { path.starts_with('~') };
            let read = Read::new(Source::Host, &call.name, call.spot);
            if call.subject().patterns().iter().any(is_moved) { call.subject().reading(read) } else { call.subject() }
        }),
        function("basename").runs(|interpreter, call| match call.subject().has_reads() {
            true => paths::on_any_machine(call.derived(Kind::Text)),
            false => paths::basename(interpreter, call),
        }),
        function("dirname").runs(paths::dirname),
        function("sensitive").runs(|interpreter, call| {
            sensitive(&call.subject(), Evidence::SensitiveCall, call.spot.at, interpreter.unit.policy)
        }),
        function("nonsensitive").runs(nonsensitive),
    ]
}

/// A secret stays one without its mark. Of a collection, only the parts that are secret in their own right do.
fn nonsensitive(_: &mut Interpreter<'_>, call: &Call) -> Value {
    call.subject().each(|value| match value.secret_part().and_then(|part| part.facts().secret.as_deref()) {
        Some(secret) if !matches!(value.kind(), Kind::List | Kind::Map) => {
            value.clone().secret(&Rc::new(Secret { mark: Mark::Stripped(call.spot.at), ..*secret }))
        }
        _ => value.clone().with(|facts| facts.secret = None),
    })
}

/// Taking the quotes off a serialised string, at either end or both, gives its inside.
fn unquoted(call: &Call) -> Option<Value> {
    let subject = call.subject();
    let Shape::Escaped(escaped) = subject.shape() else { return None };
    match &escaped.escape {
        _ if call.text(1, "end", "")? != "\"" => None,
        Escape::Unwrap => Some(escaped.inner.escaped(Escape::Unwrap, call.spot, escaped.operand)),
        escape => escape.brings_quotes().then(|| call.escaped(Escape::Unwrap)),
    }
}

fn without(interpreter: &Interpreter<'_>, call: &Call, strip: for<'t> fn(&'t str, &str) -> Option<&'t str>) -> Value {
    let end = call.text(1, "end", "");
    unquoted(call).unwrap_or_else(|| match end.as_deref() {
        Some("\n") => call.escaped(Escape::Trim),
        end => text::cut(interpreter, call, |text| Some(strip(text, end?).unwrap_or(text))),
    })
}

/// A separator that closes and opens quotes, or that indents the next line, is the document's own syntax.
fn join(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let separator = call.text(1, "separator", "").unwrap_or_default();
    let is_syntax = separator.contains(['"', '\''])
        || separator.split_once('\n').is_some_and(|(_, next)| next.starts_with([' ', '-']));
    Sequence::each(interpreter, call, |_, list| {
        if !is_syntax {
            return lists::joined(&list, call.after(1).first(), call);
        }
        // No expression names one item, so no fix can be written around it.
        let (tag, span) = (call.spot.at, Span { end: call.spot.at.span.start, ..call.spot.at.span });
        let spot = Spot::at(Location { span, ..tag });
        let between = Piece::Literal(separator.clone(), tag);
        let item = |value: &Value| [between.clone(), Piece::Hole(Rc::new(Hole { value: value.clone(), tag, spot }))];
        let pieces = list.all().chain(&list.rest).flat_map(item).skip(1).collect();
        let repeat = Repeat::new(pieces, list.facts.reads.clone(), tag, false);
        Value::output(vec![Piece::Loop(Rc::new(repeat))])
    })
}

fn replace(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let (pattern, to) = (call.text(1, "old", ""), call.text(2, "new", ""));
    let Some((source, to)) = pattern.as_ref().and_then(|old| old.strip_prefix('/')?.strip_suffix('/')).zip(to) else {
        return text::replace(interpreter, call);
    };
    let (mut inserts, mut rest) = (Vec::new(), to.chars().peekable());
    while let Some(c) = rest.next() {
        inserts.push(match (c, rest.next_if(|next| c == '$' && (next.is_ascii_digit() || *next == '$'))) {
            ('$', Some(digit @ '0'..='9')) => Insert::Group(digit as usize - '0' as usize),
            ('$', None) => return call.derived(Kind::Text),
            _ => Insert::Character(c),
        });
    }
    let pattern = Pattern { source: source.into(), ignore_case: false, multiline: false };
    regex::replaced(interpreter, call, &pattern, &inserts, None)
}

/// `%v` writes a large number with an exponent, and a collection as JSON.
fn format(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let specification = call.subject().constant().unwrap_or_default().replace("%%", "");
    let is_general = specification.split('%').skip(1).map(|verb| verb.starts_with('v'));
    let mut call = call.clone();
    let spot = call.spot;
    for (argument, is_general) in call.arguments.iter_mut().skip(1).zip(is_general) {
        *argument = argument.each(|value| match *value.shape() {
            Shape::Int { value: number, .. } if is_general && number >= 1_000_000 => {
                value.reshaped(Shape::Float(number as f64))
            }
            Shape::Float(_) if !is_general => value.reshaped(Shape::Unknown(Kind::Number)),
            _ if matches!(value.kind(), Kind::List | Kind::Map) => value.escaped(JSON, spot, spot),
            _ => value.clone(),
        });
    }
    text::printf(interpreter, &call)
}

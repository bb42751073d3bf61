//! The functions of Puppet, stdlib and the usual modules. `x.f(a)` is `f(x, a)`.

use renderlint_parser::ast::CallStyle;
use renderlint_parser::puppet::construct;
use renderlint_parser::yaml::Schema;

use super::{lambdas, puppetdb, sensitive, strings, types};
use crate::engine::{Row, row, test};
use crate::escape::Escape;
use crate::interpreter::{Call, Interpreter, Truth};
use crate::libraries::operations::lists::Flatten;
use crate::libraries::operations::maps::Merge;
use crate::libraries::operations::sets::Operation;
use crate::libraries::operations::{
    Sequence, commands, data, lists, logic, maps, numbers, outside, paths, sets, text, volatile,
};
use crate::libraries::ruby;
use crate::value::{Alphabet, Ask, Condition, Kind, Shape, Source, Standing, Value};

pub(super) fn rows() -> Vec<Row> {
    vec![
        row(construct::STRING).runs(strings::interpolated),
        row(construct::REGEX).runs(|_, call| types::construction(construct::REGEX, call.arguments.clone())),
        row("Regexp").runs(|_, call| types::construction(construct::REGEX, call.arguments.clone())),
        row(construct::DEFAULT).runs(|_, _| types::construction(construct::DEFAULT, Vec::new())),
        row(construct::COLLECT),
        test(construct::APPEND).runs(lists::append),
        row("Sensitive").runs(|_, call| sensitive::wrap(call.subject(), Some(call.spot.at))),
        row("unwrap").runs(lambdas::unwrap),
        row("map").runs(lambdas::map),
        row("each reverse_each").runs(lambdas::each),
        row("filter").runs(lambdas::filter),
        row("reduce").runs(lambdas::reduce),
        row("with").runs(lambdas::with),
        row("then").runs(lambdas::then),
        row("lest").runs(lambdas::lest),
        // The render ends there, so no value comes of it.
        row("fail").runs(|interpreter, _| {
            interpreter.stop(Condition::Always(true));
            Value::of(Shape::Undefined).weakened(Standing::Supposed)
        }),
        row("notice info debug warning err crit alert emerg deprecation tag realize assert_private ensure_packages \
             validate_legacy validate_re validate_bool validate_string validate_array validate_hash validate_integer \
             validate_absolute_path")
        .runs(|_, _| Value::of(Shape::Null)),
        row("empty").runs(|_, call| {
            let is_empty = logic::verdict(call, |it| if it.is_unset() { Some(true) } else { logic::is_empty(it) });
            logic::asked(is_empty, call, Ask::Filled, false)
        }),
        row("is_array").runs(|_, call| logic::has_kind(call, &[Kind::List])),
        row("is_hash").runs(|_, call| logic::has_kind(call, &[Kind::Map])),
        row("is_string").runs(|_, call| logic::has_kind(call, &[Kind::Text])),
        row("is_bool").runs(|_, call| logic::has_kind(call, &[Kind::Bool])),
        row("start_with").runs(logic::starts_with),
        row("end_with").runs(logic::ends_with),
        row("pick pick_default").runs(pick),
        row("type type_of").runs(|_, call| types::of(&call.subject())).naming_type(),
        row("index").runs(strings::index),
        row("String").runs(strings::converted),
        row("Integer").runs(|_, call| numbers::to_integer(&call.subject(), Some(10), None)),
        row("Boolean str2bool any2bool num2bool")
            .runs(|_, call| logic::to_boolean(&call.subject(), &["true", "t", "yes", "y", "1"])),
        row("bool2str").runs(|interpreter, call| {
            let word = |position, default| call.arguments.get(position).cloned().unwrap_or_else(|| Value::str(default));
            logic::choice(interpreter, &call.subject(), &word(1, "true"), &word(2, "false"))
        }),
        row("to_json").escapes(Escape::JSON),
        row("to_json_pretty").escapes(data::PRETTY_JSON),
        row("to_yaml").runs(ruby::to_yaml),
        row("shell_escape").escapes(Escape::ShellBackslash),
        row("shellquote").runs(|_, call| {
            let is_word = call.arguments.len() == 1 && call.subject().kind() != Kind::List;
            if is_word { call.escaped(Escape::ShellWord) } else { call.derived(Kind::Text) }
        }),
        row("uriescape").escapes(Escape::Url { keeps: "!*'();/?:@&=+$,[]", space_as_plus: false }),
        row("xml_encode").runs(|_, call| match call.text(1, "type", "text").as_deref() {
            Some("text") => call.escaped(Escape::Xml { quotes: false }),
            _ => call.escaped(Escape::Xml { quotes: true }).escaped(Escape::Wrap('"'), call.spot, call.spot),
        }),
        row("regsubst").runs(strings::regsubst),
        row("sprintf").runs(text::printf),
        row("downcase").runs(text::lower),
        row("upcase").runs(text::upper),
        row("capitalize").runs(text::capitalize),
        row("strip").runs(text::trim),
        row("lstrip").runs(|interpreter, call| text::stripped(interpreter, call, true, false)),
        row("rstrip chomp").runs(|interpreter, call| text::stripped(interpreter, call, false, true)),
        row("split").runs(strings::split),
        row("basename").runs(paths::basename),
        row("dirname").runs(paths::dirname),
        row("base64").runs(|interpreter, call| match call.subject().constant().as_deref() {
            Some("encode") => call.derived(Kind::Text).with(|facts| facts.alphabet = Alphabet::BASE64),
            _ => text::decoded(interpreter, &Call::within(call, "base64", CallStyle::Function, call.after(1).to_vec())),
        }),
        row("pw_hash str2saltedsha512 apache::pw_hash mysql::password postgresql::postgresql_password")
            .runs(|_, call| volatile::password_hash(&sensitive::unwrap(&call.derived(Kind::Text), call.spot.at))),
        row("parsejson").runs(|interpreter, call| data::parsed(interpreter, call, Schema::Yaml12)),
        row("parseyaml").runs(|interpreter, call| data::parsed(interpreter, call, Schema::Yaml11)),
        row("length size").runs(numbers::length),
        row("keys").runs(maps::keys),
        row("values").runs(maps::values),
        row("join").runs(|interpreter, call| {
            let list = Sequence::of(interpreter, call, &call.subject());
            lists::joined(&FLAT.apply(interpreter, call, list), call.arguments.get(1), call)
        }),
        row("flatten").runs(|interpreter, call| {
            let all = Sequence { items: call.arguments.clone(), ..Sequence::default() };
            FLAT.apply(interpreter, call, all).into_value()
        }),
        row("Array any2array").runs(|interpreter, call| {
            call.subject().each(|value| match value.kind() {
                Kind::List | Kind::Map | Kind::Any => Sequence::of(interpreter, call, value).into_value(),
                Kind::Null => Value::list(Vec::new(), None).weakened(value.standing()),
                _ => Value::list(vec![value.clone()], None),
            })
        }),
        row("Hash").runs(|interpreter, call| {
            let pairs = Sequence::of(interpreter, call, &call.subject());
            let are_pairs = pairs.all().all(|pair| pair.kind() == Kind::List);
            if are_pairs { maps::from_pairs(interpreter, &pairs) } else { Value::data(Kind::Map) }
        }),
        row("sort sort_by").runs(lists::sort),
        row("unique").runs(lists::unique),
        row("reverse").runs(lists::reverse),
        row("min max").runs(|_, call| Value::list(call.arguments.clone(), None).any_item().each(Value::item_or_self)),
        row("zip").runs(lists::zip),
        row("slice").runs(lists::chunks),
        row("range").runs(|_, call| Value::list_of(call.derived(Kind::Any))),
        row("concat").runs(|_, call| {
            let listed = |more: &Value| {
                more.each(|it| if it.kind() == Kind::Text { Value::list(vec![it.clone()], None) } else { it.clone() })
            };
            call.after(1).iter().fold(call.subject(), |all, more| lists::extended(&all, &listed(more)))
        }),
        row("union").runs(|interpreter, call| sets::ordered(interpreter, call, Operation::Union)),
        row("intersection").runs(|interpreter, call| sets::ordered(interpreter, call, Operation::Intersection)),
        row("difference").runs(|interpreter, call| sets::ordered(interpreter, call, Operation::Difference)),
        row("merge").runs(|interpreter, call| merged(interpreter, call, Merge::default())),
        row("deep_merge").runs(|interpreter, call| merged(interpreter, call, Merge::DEEP)),
        row("delete").runs(|_, call| {
            let keys = call.after(1).iter().flat_map(super::resources::flattened);
            keys.fold(call.subject(), |rest, key| maps::without(&rest, &key))
        }),
        row("delete_undef_values").runs(without_undef),
        row("delete_at delete_values delete_regex grep reject values_at fqdn_rotate")
            .runs(|_, call| call.subject().weakened(Standing::Vague)),
        row("prefix suffix join_keys_to_values enclose_ipv6")
            .runs(|_, call| Value::list_of(call.derived(Kind::Text)).weakened(Standing::Data)),
        row("dig").runs(maps::dig),
        row("get").runs(|interpreter, call| {
            let Some(path) = call.arguments.get(1) else { return call.subject() };
            let found = lists::attribute(interpreter, call, &call.subject(), path);
            call.arguments.get(2).map_or(found.clone(), |default| logic::defined_or(&found, default))
        }),
        row("Timestamp time strftime").runs(strings::time),
        row("shuffle").runs(lists::scrambled).reads(Source::Random),
        row("fqdn_rand_string seeded_rand_string").runs(|_, call| {
            let alphabet = if call.arguments.len() == 1 { Alphabet::ALPHANUMERIC } else { Alphabet::Opaque };
            Value::spelled_with(alphabet).depending_on(&call.derived(Kind::Text).all_reads())
        }),
        // The first value is stored on the server, and given from then on.
        row("extlib::cache_data cache_data").runs(|_, call| {
            let first = call.arguments.last().cloned().unwrap_or_else(|| call.subject());
            Value::derived(Kind::Any, [&first]).with(|facts| facts.reads = Default::default())
        }),
        row("generate").runs(|_, call| outside::output(&call.subject()).reading(commands::read(call, &call.subject()))),
        row("file binary_file").runs(|_, call| outside::contents(call, &call.subject())),
        row("glob").runs(|_, call| Value::list_of(paths::matching(&call.subject(), call.spot))),
        row("vault_lookup::lookup").runs(|_, call| sensitive::wrap(Value::unknown(Kind::Any), Some(call.spot.at))),
    ]
    .into_iter()
    .chain(puppetdb::rows())
    .collect()
}

const FLAT: Flatten = Flatten { levels: 8, drops_null: false };

/// The first argument that is neither `undef` nor empty.
fn pick(_: &mut Interpreter<'_>, call: &Call) -> Value {
    let is_skipped = |value: &Value| value.is_unset() || value.constant().is_some_and(|text| text.is_empty());
    let picked = call.arguments.iter().cloned().rev().reduce(|later, first| {
        let skips =
            Truth::of(&first, |value| (value.kind() != Kind::Any || is_skipped(value)).then(|| is_skipped(value)));
        let kept = first.alternatives().iter().filter(|value| !is_skipped(value)).cloned();
        let later = (skips != Truth::Always(false)).then(|| later.weakened(skips.standing_when(true)));
        let picked = Value::one_of(kept.chain(later));
        if matches!(skips, Truth::Always(_)) { picked } else { picked.weakened(Standing::Data) }
    });
    picked.unwrap_or_else(|| call.subject())
}

fn merged(interpreter: &Interpreter<'_>, call: &Call, merge: Merge) -> Value {
    if ruby::block(call).is_some() {
        return Value::vague(Kind::Map);
    }
    merge.all(interpreter, call)
}

fn without_undef(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    call.subject().each(|whole| {
        let is_map = whole.kind() == Kind::Map;
        let all = Sequence::of(interpreter, call, whole).without_order();
        let kept = lists::selected(interpreter, all, true, |_, item| {
            let item = if is_map { item.item(1) } else { item.clone() };
            Truth::of(&item, |value| Some(!value.is_unset())).value(&Default::default())
        });
        match whole.kind() {
            Kind::Map => maps::from_pairs(interpreter, &kept),
            Kind::List => kept.into_value().depending_on(&whole.facts().reads),
            _ => whole.clone(),
        }
    })
}

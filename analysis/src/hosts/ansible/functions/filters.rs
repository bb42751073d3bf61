//! The filters and globals of `ansible.builtin`, and the common ones of `community.general`.

use std::rc::Rc;

use renderlint_parser::yaml::Schema;
use renderlint_parser::{Embedding, Span};

use crate::engine::{Row, filter, function};
use crate::escape::{Escape, Flow, JsonStyle};
use crate::interpreter::{Call, Interpreter};
use crate::libraries::jinja::python;
use crate::libraries::operations::maps::Merge;
use crate::libraries::operations::regex::Pattern;
use crate::libraries::operations::sets::Operation::{Difference, Intersection, SymmetricDifference, Union};
use crate::libraries::operations::sets::{hashed, ordered};
use crate::libraries::operations::{BY_NAME, Sequence, data, lists, logic, maps, paths, regex, text, volatile};
use crate::value::{Alphabet, Ask, Condition, Kind, Piece, Read, Shape, Source, Standing, Value};
use crate::{Edit, Location};

pub(super) fn rows() -> Vec<Row> {
    vec![
        filter("bool").runs(|_, call| logic::to_boolean(&call.subject(), &["yes", "on", "true", "1"])).switch(),
        filter("ternary").runs(ternary).chooses(),
        filter("mandatory").runs(mandatory),
        function("undef").runs(|interpreter, _| {
            interpreter.stop(Condition::Always(true));
            Value::absent()
        }),
        filter("quote").escapes(Escape::ShellWord),
        filter("comment").runs(comment),
        filter("to_json").runs(|_, call| to_json(call, false)),
        filter("to_nice_json").runs(|_, call| to_json(call, true)),
        filter("to_yaml").runs(|_, call| to_yaml(call, false)),
        filter("to_nice_yaml").runs(|_, call| to_yaml(call, true)),
        filter("from_json").runs(|interpreter, call| data::parsed(interpreter, call, Schema::Yaml12)),
        filter("from_yaml").runs(|interpreter, call| data::parsed(interpreter, call, Schema::Yaml11)),
        filter("b64decode urldecode").runs(text::decoded),
        filter("split").runs(python::split),
        filter("regex_replace").runs(regex_replace),
        filter("regex_search").runs(|interpreter, call| match pattern(call, BY_NAME, BY_NAME) {
            Some(pattern) if call.arguments.len() == 2 => regex::first_match(interpreter, call, &pattern),
            _ => call.derived(Kind::Any),
        }),
        filter("regex_escape").runs(|interpreter, call| {
            let special = Escape::backslash("()[]{}?*+-|^$\\.&~# \t\n\r");
            text::transformed(interpreter, call, |text| call.given(1, "re_type").is_none().then(|| special.apply(text)))
        }),
        filter("basename").runs(paths::basename),
        filter("dirname").runs(paths::dirname),
        filter("splitext").runs(paths::split_extension),
        filter("path_join").runs(paths::join),
        filter("normpath realpath").runs(|_, call| call.subject().weakened(Standing::Data)),
        filter("urlsplit")
            .runs(|_, call| call.derived(if call.given(1, "query").is_some() { Kind::Any } else { Kind::Map })),
        filter("union").runs(|interpreter, call| hashed(interpreter, call, Union)),
        filter("intersect").runs(|interpreter, call| hashed(interpreter, call, Intersection)),
        filter("difference").runs(|interpreter, call| hashed(interpreter, call, Difference)),
        filter("symmetric_difference").runs(|interpreter, call| hashed(interpreter, call, SymmetricDifference)),
        filter("lists_union").runs(|interpreter, call| ordered(interpreter, call, Union)),
        filter("lists_intersect").runs(|interpreter, call| ordered(interpreter, call, Intersection)),
        filter("lists_difference").runs(|interpreter, call| ordered(interpreter, call, Difference)),
        filter("lists_symmetric_difference").runs(|interpreter, call| ordered(interpreter, call, SymmetricDifference)),
        filter("version_sort")
            .runs(|interpreter, call| lists::list(interpreter, call).weakened(Standing::Data))
            .ends_order(),
        filter("flatten").runs(|interpreter, call| lists::flatten(interpreter, call, call.flag(2, "skip_nulls", true))),
        filter("zip").runs(lists::zip),
        filter("zip_longest").runs(lists::zip_longest),
        filter("product").runs(lists::product),
        filter("permutations combinations").runs(lists::chunks),
        filter("subelements").runs(lists::subelements),
        filter("extract").runs(extract),
        filter("combine").runs(combine),
        filter("dict2items").runs(dict2items).converts(),
        filter("items2dict").runs(items2dict),
        filter("rekey_on_member groupby_as_dict").runs(rekey),
        filter("dict")
            .runs(|interpreter, call| Sequence::each(interpreter, call, |it, pairs| maps::from_pairs(it, &pairs))),
        filter("dict_kv").runs(|interpreter, call| {
            interpreter.map_of(call.after(1).iter().map(|key| (key.clone(), call.subject())))
        }),
        filter("random").runs(|interpreter, call| seeded(volatile::pick(interpreter, call), interpreter, call, 3)),
        filter("shuffle").runs(|interpreter, call| seeded(lists::scrambled(interpreter, call), interpreter, call, 1)),
        filter("random_mac")
            .runs(|interpreter, call| seeded(Value::spelled_with(Alphabet::only(":")), interpreter, call, 1)),
        filter("password_hash").runs(password_hash),
        filter("vault").ends_secrecy().runs(|interpreter, call| {
            volatile::seeded(interpreter, call, call.derived(Kind::Text), call.given(2, "salt"), None)
        }),
        filter("strftime").runs(|_, call| match call.given(1, "second") {
            Some(_) => call.derived(Kind::Text),
            None => call.derived(Kind::Text).reading(Read::new(Source::Clock, &call.name, call.spot)),
        }),
        filter("expanduser").runs(|_, call| expanded(call, |path| path.starts_with('~'), Source::Host)),
        filter("expandvars").runs(|_, call| expanded(call, |path| path.contains('$'), Source::Environment)),
        filter("fileglob")
            .runs(|_, call| Value::list_of(paths::matching(&call.subject(), call.spot)))
            .reads(Source::DirectoryOrder),
    ]
}

fn mandatory(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    interpreter.stop(interpreter.asked(&call.subject(), &Ask::Defined, call.spot_of(0).at).being(false));
    logic::required(interpreter, call)
}

fn ternary(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let (Some(yes), Some(no)) = (call.argument(1, "true_val"), call.argument(2, "false_val")) else {
        return call.derived(Kind::Any);
    };
    match call.given(3, "none_val") {
        Some(for_null) => call.subject().each(|condition| {
            let no = if condition.kind() == Kind::Null { for_null } else { no };
            logic::choice(interpreter, condition, yes, no)
        }),
        None => logic::choice(interpreter, &call.subject(), yes, no),
    }
}

/// What stands before a comment, before each of its lines, and after it.
pub(super) fn comment_signs(call: &Call) -> Option<(&'static str, &'static str, &'static str)> {
    Some(match call.text(1, "style", "plain").as_deref() {
        Some("plain") => ("", "# ", ""),
        Some("erlang") => ("", "% ", ""),
        Some("c") => ("", "// ", ""),
        Some("cblock") => ("/*", " * ", " */"),
        Some("xml") => ("<!--", " - ", "-->"),
        _ => return None,
    })
}

fn comment(_: &mut Interpreter<'_>, call: &Call) -> Value {
    let Some((beginning, decoration, end)) = comment_signs(call) else { return call.derived(Kind::Text) };
    let lines = text::prefixed(call, call.text(BY_NAME, "decoration", decoration));
    match (call.text(BY_NAME, "beginning", beginning), call.text(BY_NAME, "end", end)) {
        (Some(beginning), Some(end)) if beginning.is_empty() && end.is_empty() => lines,
        (Some(beginning), Some(end)) => {
            let [first, last] =
                [format!("{beginning}\n"), format!("\n{end}")].map(|it| Piece::Literal(it.into(), call.spot.at));
            Value::output(vec![first, Piece::operand(lines, call.spot), last])
        }
        _ => call.derived(Kind::Text),
    }
}

fn to_json(call: &Call, nice: bool) -> Value {
    let pretty = nice || call.given(BY_NAME, "indent").is_some();
    let style = JsonStyle { ascii: call.flag(BY_NAME, "ensure_ascii", true), also: "", pretty };
    data::serialised(call, Escape::Json(style), call.flag(BY_NAME, "sort_keys", nice))
}

fn to_yaml(call: &Call, nice: bool) -> Value {
    let is_scalar = call.subject().alternatives().iter().all(|value| !matches!(value.kind(), Kind::List | Kind::Map));
    let is_quoted = is_scalar && call.text(BY_NAME, "default_style", "").is_some_and(|style| style == "\"");
    let flow = call.flag(BY_NAME, "default_flow_style", !nice);
    let flow = if flow { Flow::Innermost } else { Flow::Never };
    let escape = if is_quoted { Escape::Quoted } else { Escape::Yaml { final_newline: true, flow } };
    data::serialised(call, escape, call.flag(BY_NAME, "sort_keys", true))
}

/// The call's pattern, with its flags at these positions.
pub(super) fn pattern(call: &Call, ignore_case: usize, multiline: usize) -> Option<Pattern> {
    let (ignore_case, multiline) =
        (call.flag(ignore_case, "ignorecase", false), call.flag(multiline, "multiline", false));
    Some(Pattern { source: call.text(1, "pattern", "")?, ignore_case, multiline })
}

fn regex_replace(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let replacement = call.text(2, "replacement", "").and_then(|text| python::replacement(&text));
    match (pattern(call, 3, 4), replacement, call.number(5, "count", 0)) {
        (Some(pattern), Some(replacement), Some(count @ 0..)) => {
            regex::replaced(interpreter, call, &pattern, &replacement, (count > 0).then_some(count as usize))
        }
        _ => call.derived(Kind::Text),
    }
}

fn extract(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let Some(container) = call.argument(1, "container") else { return call.derived(Kind::Any) };
    let more = call.given(2, "morekeys").map_or_else(Vec::new, |keys| match keys.shape() {
        Shape::List(_) => Sequence::of(interpreter, call, keys).items,
        _ => vec![keys.clone()],
    });
    let keys = std::iter::once(call.subject()).chain(more);
    keys.fold(container.clone(), |whole, key| interpreter.index(&whole, &key, call.spot))
}

/// Any argument may be a list of maps.
fn combine(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let joins_lists = call.text(BY_NAME, "list_merge", "replace").is_none_or(|how| how != "replace");
    let merge = Merge { recursive: call.flag(BY_NAME, "recursive", false), joins_lists };
    let maps = call.arguments.iter().flat_map(|argument| match argument.kind() {
        Kind::List => Sequence::of(interpreter, call, argument).all().cloned().collect(),
        _ => vec![argument.clone()],
    });
    let combined = maps.reduce(|earlier, later| merge.apply(interpreter, call, &earlier, &later));
    combined.unwrap_or_else(|| Value::map(Vec::new(), None).weakened(Standing::Data))
}

fn dict2items(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let (Some(key_name), Some(value_name)) = (call.text(1, "key_name", "key"), call.text(2, "value_name", "value"))
    else {
        return call.derived(Kind::List);
    };
    let entry = |key, value| Value::map(vec![(key_name.clone(), key), (value_name.clone(), value)], None);
    let list = maps::listed(interpreter, call, entry);
    // A plain sort fails on a list of maps, so the read brings its own.
    let quote =
        if matches!(call.spot.embedding, Embedding::YamlSingle | Embedding::Backslashed('\'')) { '"' } else { '\'' };
    let end = call.spot.at.span.range().end;
    let at = Location { span: Span::new(end, end), ..call.spot.at };
    let edit = Edit { at, text: format!(" | sort(attribute={quote}{key_name}{quote})") };
    list.with(|facts| {
        for read in std::mem::take(&mut facts.reads).iter() {
            let cure = Some(("Sort the entries by key", vec![edit.clone()]));
            let is_own = read.spot == call.spot;
            facts.reads.add(if is_own { Rc::new(Read { cure, ..Read::clone(read) }) } else { read.clone() });
        }
    })
}

fn items2dict(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let names = [(1, "key_name", "key"), (2, "value_name", "value")];
    let names = names
        .map(|(position, name, default)| call.given(position, name).cloned().unwrap_or_else(|| Value::str(default)));
    Sequence::each(interpreter, call, |interpreter, list| {
        maps::collected(interpreter, &list, |interpreter, item| {
            names.each_ref().map(|name| interpreter.index(item, name, call.spot)).into()
        })
    })
}

fn rekey(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    let Some(key) = call.argument(1, "key") else { return call.derived(Kind::Map) };
    call.subject().each(|subject| {
        let members = Sequence::values(interpreter, call, subject);
        maps::collected(interpreter, &members, |interpreter, member| {
            (interpreter.index(member, key, call.spot), member.clone())
        })
    })
}

fn seeded(value: Value, interpreter: &Interpreter<'_>, call: &Call, position: usize) -> Value {
    let cure = ("Seed it with the host's name", "seed=inventory_hostname");
    volatile::seeded(interpreter, call, value, call.given(position, "seed"), Some(cure))
}

fn password_hash(interpreter: &mut Interpreter<'_>, call: &Call) -> Value {
    // bcrypt and others want a salt of their own length and alphabet.
    let salt = match call.text(1, "hashtype", "sha512").as_deref() {
        Some("sha256" | "sha512" | "sha256_crypt" | "sha512_crypt") => {
            Some("salt=(inventory_hostname | checksum)[:16]")
        }
        Some("md5" | "md5_crypt") => Some("salt=(inventory_hostname | checksum)[:8]"),
        _ => None,
    };
    let cure = salt.filter(|_| call.arguments.len() < 3).map(|salt| ("Take the salt from the host's name", salt));
    volatile::seeded(interpreter, call, volatile::password_hash(&call.subject()), call.given(2, "salt"), cure)
}

/// A path that is filled in on the controller, if it is known to need that.
fn expanded(call: &Call, needs_it: fn(&str) -> bool, source: Source) -> Value {
    call.subject().each(|path| match path.patterns().iter().any(|path| needs_it(path)) {
        true => Value::derived(Kind::Text, [path]).reading(Read::new(source, &call.name, call.spot)),
        false => path.clone(),
    })
}

//! The functions that give strings, or take them apart.

use base64::prelude::{BASE64_STANDARD, Engine};
use regex_lite::{NoExpand, Regex, RegexBuilder};
use sha2::{Digest, Sha256, Sha512};

use super::format::{self, plain};
use crate::engine::print::{JsonLayout, around_marks, is_marked};
use crate::escape::{Escape, JsonStyle};
use crate::interpreter::Interpreter;
use crate::limits;
use crate::value::{Kind, Value};

pub(super) fn pattern(source: &str) -> Option<Regex> {
    RegexBuilder::new(source).size_limit(1 << 18).build().ok()
}

/// A string that shapes the result, and so must be known and no secret.
fn option(interpreter: &Interpreter<'_>, value: &Value) -> Option<String> {
    Some(interpreter.printer().text(value)).filter(|text| !is_marked(text))
}

fn count(value: &Value) -> Option<usize> {
    usize::try_from(value.integer()?).ok().filter(|count| *count <= limits::CONSTANT_BYTES)
}

pub(super) fn compute(interpreter: &Interpreter<'_>, name: &str, arguments: &[Value]) -> Option<Value> {
    if let ("toString", [value]) = (name, arguments)
        && value.kind() == Kind::Text
    {
        return Some(value.clone());
    }
    let text = keeping_marks(interpreter, name, arguments).filter(|text| text.len() <= limits::MAX_FILE_BYTES);
    text.map(|text| Value::marked(&text))
        .or_else(|| changed(interpreter, name, arguments))
        .or_else(|| parts(interpreter, name, arguments))
}

/// Those that leave a placeholder where it is.
fn keeping_marks(interpreter: &Interpreter<'_>, name: &str, arguments: &[Value]) -> Option<String> {
    let (text, option) = (|value| interpreter.printer().text(value), |value| option(interpreter, value));
    let each = |values: &[Value], between: &str, write: &dyn Fn(String) -> String| {
        let set = values.iter().filter(|value| !value.is_unset());
        Vec::from_iter(set.map(|value| write(plain(interpreter, value)))).join(between)
    };
    let json = |value, also, pretty| {
        let layout = JsonLayout::of(JsonStyle { ascii: false, also, pretty }, interpreter.engine.notation);
        layout.write(&interpreter.printer().data(value))
    };
    Some(match (name, arguments) {
        ("toString", [value]) => plain(interpreter, value),
        ("print", _) => format::print(interpreter, arguments),
        ("println", _) => Vec::from_iter(arguments.iter().map(|it| plain(interpreter, it))).join(" ") + "\n",
        ("printf", [format, rest @ ..]) => format::printf(interpreter, &text(format), rest)?,
        ("cat", _) => each(arguments, " ", &|text| text),
        ("quote", _) => each(arguments, " ", &|text| Escape::Quoted.apply(&text)),
        ("squote", _) => each(arguments, " ", &|text| format!("'{text}'")),
        ("join", [between, list]) if list.kind() == Kind::List => {
            each(&list.all_items()?, &text(between), &|text| text)
        }
        ("join", [_, one]) if one.is_unset() => String::new(),
        ("indent" | "nindent", [width, value]) => {
            let (margin, text) = (format!("\n{}", " ".repeat(count(width)?)), text(value));
            (text.matches('\n').count() * margin.len() <= limits::MAX_FILE_BYTES).then_some(())?;
            margin[usize::from(name == "indent")..].to_owned() + &text.replace('\n', &margin)
        }
        ("trim", [value]) => text(value).trim().to_owned(),
        ("trimAll" | "trimall", [signs, value]) => {
            let signs = option(signs)?;
            text(value).trim_matches(|c| signs.contains(c)).to_owned()
        }
        ("trimPrefix" | "trimSuffix", [part, value]) => {
            let (part, text) = (option(part)?, text(value));
            let rest = if name == "trimPrefix" { text.strip_prefix(&part) } else { text.strip_suffix(&part) };
            rest.unwrap_or(&text).to_owned()
        }
        ("replace", [old, new, value]) => {
            let (old, new, text) = (option(old)?, text(new), text(value));
            (text.matches(&old).count() * new.len() <= limits::MAX_FILE_BYTES).then_some(())?;
            around_marks(&text, |part| part.replace(&old, &new))
        }
        ("repeat", [times, value]) => {
            let (times, text) = (count(times)?, text(value));
            (times * text.len() <= limits::MAX_FILE_BYTES).then(|| text.repeat(times))?
        }
        ("lower", [value]) => around_marks(&text(value), str::to_lowercase),
        ("upper", [value]) => around_marks(&text(value), str::to_uppercase),
        ("nospace", [value]) => text(value).split_whitespace().collect(),
        ("toJson" | "toPrettyJson", [value]) => json(value, "<>&\u{2028}\u{2029}", name == "toPrettyJson"),
        ("toRawJson", [value]) => json(value, "\u{2028}\u{2029}", false),
        ("kindOf" | "typeOf", [value]) => {
            Some(super::type_names(value)?[usize::from(name == "typeOf")]).filter(|own| *own != "int")?.to_owned()
        }
        _ => return None,
    })
}

/// Those whose whole result is a placeholder if any part of their subject is.
fn changed(interpreter: &Interpreter<'_>, name: &str, arguments: &[Value]) -> Option<Value> {
    let change = |value, change: &dyn Fn(&str) -> Option<String>| interpreter.printer().changed(value, change);
    let option = |value| option(interpreter, value);
    match (name, arguments) {
        ("b64enc", [value]) => change(value, &|text| Some(BASE64_STANDARD.encode(text))),
        ("b64dec", [value]) => change(value, &|text| String::from_utf8(BASE64_STANDARD.decode(text).ok()?).ok()),
        ("sha256sum", [value]) => change(value, &|text| Some(format!("{:x}", Sha256::digest(text)))),
        ("sha512sum", [value]) => change(value, &|text| Some(format!("{:x}", Sha512::digest(text)))),
        ("trunc", [length, value]) => change(value, &|text| {
            let length = length.integer()?;
            let kept = text.len().min(usize::try_from(length.unsigned_abs()).ok()?);
            Some(if length < 0 { text.get(text.len() - kept..)? } else { text.get(..kept)? }.to_owned())
        }),
        ("substr", [start, end, value]) => change(value, &|text| {
            let end = usize::try_from(end.integer()?).map_or(text.len(), |end| end.min(text.len()));
            Some(text.get(usize::try_from(start.integer()?).unwrap_or(0)..end)?.to_owned())
        }),
        ("title", [value]) => change(value, &|text| {
            let words = text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_');
            let start = |word: &str| word.ceil_char_boundary(1);
            Some(words.map(|word| word[..start(word)].to_uppercase() + &word[start(word)..]).collect())
        }),
        ("untitle" | "camelcase" | "snakecase" | "kebabcase", [value]) => change(value, &|text| recased(name, text)),
        ("base", [value]) => change(value, &|path| match path.trim_end_matches('/').rsplit('/').next()? {
            "" => Some(if path.is_empty() { "." } else { "/" }.to_owned()),
            last => Some(last.to_owned()),
        }),
        ("dir", [value]) => change(value, &|path| Some(cleaned(&path[..path.rfind('/').map_or(0, |at| at + 1)]))),
        ("clean", [value]) => change(value, &|path| Some(cleaned(path))),
        ("ext", [value]) => change(value, &|path| {
            Some(path.rfind(['.', '/']).map(|at| &path[at..]).filter(|it| it.starts_with('.')).unwrap_or("").to_owned())
        }),
        ("regexFind", [source, value]) => change(value, &|text| {
            Some(pattern(&option(source)?)?.find(text).map_or("", |found| found.as_str()).to_owned())
        }),
        ("regexReplaceAll" | "regexReplaceAllLiteral", [source, value, new]) => change(value, &|text| {
            let (pattern, new) = (pattern(&option(source)?)?, option(new)?);
            (text.len() <= limits::ESCAPED_BYTES && new.len() <= limits::INSERTED_BYTES).then_some(())?;
            let is_literal = name.ends_with("Literal");
            Some(
                if is_literal { pattern.replace_all(text, NoExpand(&new)) } else { pattern.replace_all(text, &new) }
                    .into(),
            )
        }),
        _ => None,
    }
}

/// Only for plain words of ASCII. Where a word starts among digits and capitals, Sprig has rules of its own.
fn recased(name: &str, text: &str) -> Option<String> {
    let words = Vec::from_iter(text.split(['_', '-']));
    let is_word = |word: &&str| {
        word.starts_with(|c: char| c.is_ascii_alphabetic()) && word.chars().all(|c| c.is_ascii_alphanumeric())
    };
    words.iter().all(is_word).then_some(())?;
    let is_lower = text.chars().all(|c| !c.is_ascii_uppercase());
    match name {
        "untitle" => Some(text[..1].to_lowercase() + &text[1..]),
        "camelcase" if is_lower => Some(words.iter().map(|word| word[..1].to_uppercase() + &word[1..]).collect()),
        "snakecase" | "kebabcase" if is_lower && !text.contains(|c: char| c.is_ascii_digit()) => {
            Some(words.join(if name == "snakecase" { "_" } else { "-" }))
        }
        _ => None,
    }
}

/// Go's `path.Clean`.
fn cleaned(path: &str) -> String {
    let (root, mut parts) = (if path.starts_with('/') { "/" } else { "" }, Vec::new());
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() && root.is_empty() {
            parts.push(part);
        }
    }
    if root.is_empty() && parts.is_empty() { ".".to_owned() } else { format!("{root}{}", parts.join("/")) }
}

fn parts(interpreter: &Interpreter<'_>, name: &str, arguments: &[Value]) -> Option<Value> {
    let option = |value| option(interpreter, value);
    let split = |between, most: usize, value| {
        let (between, text) = (option(between).filter(|it| !it.is_empty())?, option(value)?);
        Some(Vec::from_iter(text.splitn(most, &between).map(Value::str)))
    };
    let numbered =
        |parts: Vec<Value>| Value::map((0..).map(|index| format!("_{index}").into()).zip(parts).collect(), None);
    let most = |value: &Value| Some(usize::try_from(value.integer()?).unwrap_or(usize::MAX));
    Some(match (name, arguments) {
        ("splitList", [between, value]) => Value::list(split(between, usize::MAX, value)?, None),
        ("split", [between, value]) => numbered(split(between, usize::MAX, value)?),
        ("splitn", [between, count, value]) => numbered(split(between, most(count)?, value)?),
        ("regexSplit", [source, value, count]) => Value::list(
            pattern(&option(source)?)?.splitn(&option(value)?, most(count)?).map(Value::str).collect(),
            None,
        ),
        ("regexFindAll", [source, value, count]) => {
            let (pattern, text) = (pattern(&option(source)?)?, option(value)?);
            Value::list(pattern.find_iter(&text).take(most(count)?).map(|it| Value::str(it.as_str())).collect(), None)
        }
        ("urlParse", [url]) => {
            let (url, plain) = (option(url)?, pattern(r"^([a-z]+)://(([\w.-]+)(?::\d+)?)((?:/[\w./-]*)?)$")?);
            let found = plain.captures(&url)?;
            let fields =
                ["scheme", "host", "hostname", "path"].into_iter().zip(1..).map(|(name, group)| (name, &found[group]));
            let blanks = ["query", "opaque", "fragment", "userinfo"].map(|name| (name, ""));
            Value::map(fields.chain(blanks).map(|(name, text)| (name.into(), Value::str(text))).collect(), None)
        }
        ("semver", [version]) => {
            let (numbers, prerelease) = super::super::versions::parsed(&option(version)?)?;
            let numbers = ["Major", "Minor", "Patch"].into_iter().zip(numbers.map(|it| Value::int(it as i64)));
            let fields = numbers.chain([("Prerelease", Value::str(prerelease))]).map(|(name, it)| (name.into(), it));
            Value::map(fields.collect(), Some(Value::unknown(Kind::Any)))
        }
        _ => return None,
    })
}

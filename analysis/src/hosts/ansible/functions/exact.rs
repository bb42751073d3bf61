//! Ansible's filters on today's data, for a preview. `None` leaves a call to its row.

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

use crate::engine::print::{YamlLayout, YamlWriter};
use crate::escape::{Flow, JsonStyle};
use crate::interpreter::{Call, Interpreter};
use crate::libraries::jinja;
use crate::libraries::operations::BY_NAME;
use crate::limits;
use crate::value::{Kind, Value};

pub(super) fn compute(interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
    let name = call.name.rsplit('.').next()?;
    let change = |change: &dyn Fn(&str) -> Option<String>| interpreter.printer().changed(&call.subject(), change);
    let known = match name {
        "to_json" | "to_nice_json" => json(interpreter, call, name == "to_nice_json"),
        "to_yaml" | "to_nice_yaml" => yaml(interpreter, call, name == "to_nice_yaml"),
        "comment" => comment(interpreter, call),
        "b64encode" if takes_only(call, &[]) => change(&|text| Some(BASE64_STANDARD.encode(text))),
        "b64decode" if takes_only(call, &[]) => {
            change(&|text| String::from_utf8(BASE64_STANDARD.decode(text).ok()?).ok())
        }
        "hash" if call.text(1, "hashtype", "sha1")? == "sha256" => {
            change(&|text| Some(format!("{:x}", Sha256::digest(text))))
        }
        // Their rows give the subject as it is, or ignore an option.
        "normpath" | "realpath" | "version_sort" => None,
        "combine" if !matches!(&*call.text(BY_NAME, "list_merge", "replace")?, "replace" | "append") => None,
        _ => return None,
    };
    Some(known.unwrap_or_else(|| call.derived(Kind::Any)))
}

fn takes_only(call: &Call, options: &[&str]) -> bool {
    call.arguments.len() == 1 && call.named.iter().all(|(name, _)| options.contains(&name.as_str()))
}

fn json(interpreter: &Interpreter<'_>, call: &Call, nice: bool) -> Option<Value> {
    takes_only(call, &["indent", "sort_keys", "ensure_ascii"]).then_some(())?;
    let style = JsonStyle { ascii: call.flag(BY_NAME, "ensure_ascii", true), ..JsonStyle::default() };
    let indent = call.given(BY_NAME, "indent").map(Value::integer).or(nice.then_some(Some(4)));
    jinja::json(interpreter, call, style, indent, call.flag(BY_NAME, "sort_keys", nice))
}

fn yaml(interpreter: &Interpreter<'_>, call: &Call, nice: bool) -> Option<Value> {
    takes_only(call, &["indent", "width", "sort_keys", "default_flow_style"]).then_some(())?;
    let size = |name, usual| usize::try_from(call.number(BY_NAME, name, usual)?).ok();
    let flow = match call.given(BY_NAME, "default_flow_style") {
        Some(always) => Flow::always_if(always.boolean()?),
        None if nice => Flow::Never,
        None => Flow::Innermost,
    };
    let layout = YamlLayout {
        indent: size("indent", if nice { 4 } else { 2 }).filter(|indent| (2..10).contains(indent))?,
        width: size("width", 80)?,
        sorts_keys: call.flag(BY_NAME, "sort_keys", true),
        flow,
        writer: YamlWriter::Python,
    };
    Some(Value::marked(&layout.write(&interpreter.printer().data(&call.subject()))))
}

fn comment(interpreter: &Interpreter<'_>, call: &Call) -> Option<Value> {
    let (beginning, decoration, end) = super::filters::comment_signs(call)?;
    let option = |name, usual| call.text(BY_NAME, name, usual);
    let (beginning, decoration, end) =
        (option("beginning", beginning)?, option("decoration", decoration)?, option("end", end)?);
    let count = |name| usize::try_from(call.number(BY_NAME, name, 1)?).ok().filter(|it| *it <= limits::INSERTED_BYTES);
    let (prefix, postfix) = (option("prefix", decoration.trim_end())?, option("postfix", decoration.trim_end())?);
    call.keyword("newline").is_none().then_some(())?;

    let mut lines = Vec::from_iter((!beginning.is_empty()).then(|| beginning.to_string()));
    let above = if prefix.is_empty() { 0 } else { count("prefix_count")? };
    lines.extend(std::iter::repeat_n(prefix.trim_end_matches('\n').to_owned(), above));
    let text =
        decoration.to_string() + &interpreter.printer().text(&call.subject()).replace('\n', &format!("\n{decoration}"));
    lines.push(text.replace(&format!("{decoration}\n"), &format!("{}\n", decoration.trim_end())));
    lines.extend(std::iter::repeat_n(postfix.to_string(), count("postfix_count")?));
    lines.extend((!end.is_empty()).then(|| end.to_string()));
    Some(Value::marked(&lines.join("\n")))
}

//! How a fix is written in the Puppet language.

use renderlint_parser::Embedding;

use crate::engine::{Code, FixSyntax, Intent, Part};
use crate::escape::Escape;
use crate::libraries::ruby::RubyFixSyntax;
use crate::paths::has_extension;
use crate::value::{Binding, Kind, Spot};
use crate::{Dialect, Edit, File};

/// One output can hold code of a manifest and of both kinds of template, so the place picks the language. The dialect
/// is that of a template whose name does not tell.
pub(super) struct PuppetFixSyntax(pub Dialect);

static RUBY: RubyFixSyntax = RubyFixSyntax { loaded: &["json", "cgi", "erb", "base64"] };

impl PuppetFixSyntax {
    fn at(&self, spot: &Spot, file: &File) -> &'static dyn FixSyntax {
        let is_ruby = match spot.embedding {
            Embedding::File if has_extension(file.path(), &["pp", "epp"]) => false,
            Embedding::File => has_extension(file.path(), &["erb"]) || self.0 == Dialect::Erb,
            _ => {
                !spot.before(file).rsplit("<%").next().is_some_and(|tag| tag.contains('$'))
                    && !spot.source(file).contains('$')
            }
        };
        if is_ruby { &RUBY } else { &Language }
    }
}

impl FixSyntax for PuppetFixSyntax {
    fn apply(&self, code: Code, intent: Intent<'_>, spot: &Spot, file: &File) -> Option<Code> {
        is_code(spot, file).then(|| self.at(spot, file).apply(code, intent, spot, file))?
    }

    fn concat(&self, parts: Vec<Part>, spot: &Spot, file: &File) -> Option<Code> {
        is_code(spot, file).then(|| self.at(spot, file).concat(parts, spot, file))?
    }

    fn finish(&self, code: Code, spot: &Spot, file: &File) -> (String, Vec<Edit>) {
        self.at(spot, file).finish(code, spot, file)
    }
}

/// Hiera's data holds no code, and in a string, nothing can be written around a `$name` that has no braces.
fn is_code(spot: &Spot, file: &File) -> bool {
    let is_in_manifest = spot.embedding == Embedding::File && has_extension(file.path(), &["pp"]);
    let is_in_tag =
        || !is_in_manifest && spot.before(file).trim_end_matches([' ', '\t', '\r', '\n', '(']).ends_with("<%=");
    let is_puppet = is_in_manifest || has_extension(file.path(), &["epp"]);
    !has_extension(file.path(), &["yaml", "yml", "eyaml", "json"])
        && (spot.nested || !is_puppet || is_in_tag() || spot.before(file).trim_end().ends_with("${"))
}

struct Language;

const IN_STRING: &str = "\"\\$";

fn literal(text: &str) -> String {
    if !text.contains(|c: char| c.is_control() || c == '\'') {
        return format!("'{}'", text.replace('\\', r"\\"));
    }
    format!("\"{}\"", backslashed(text, IN_STRING))
}

/// Text as a part of a regular expression, or of a string in double quotes.
fn backslashed(text: &str, special: &str) -> String {
    crate::engine::backslashed(text, special, |code| format!("\\u{code:04X}"))
}

fn passed(code: Code, function: &str, more: &str) -> Code {
    let text = format!("{function}({}{more})", code.text);
    code.wrapped(text, Binding::Atom)
}

/// `String` would write 1.5 as 1.500000.
fn stringified(code: Code) -> Code {
    if code.kind == Kind::Text { code } else { joined(vec![Part::Code(code)]) }
}

/// The user's own code loses its wrapping for the steps that follow, and `finish` puts that back.
fn unwrapped(code: Code) -> Code {
    let kind = code.kind;
    if code.marked && code.text.chars().count() == 1 { Code { kind, ..code.followed_by(".unwrap") } } else { code }
}

fn substituted(code: Code, pattern: &str, replacement: &str) -> Code {
    stringified(code).followed_by(&format!(".regsubst(/{pattern}/, {replacement}, 'G')"))
}

/// Stdlib 9 wants a prefix that earlier versions lack, and still has the bare names.
fn stdlib(function: &str, file: &File) -> String {
    let has_prefix =
        ["stdlib::to_json", "stdlib::to_yaml", "stdlib::shell_escape"].iter().any(|name| file.text().contains(name));
    format!("{}{function}", if has_prefix { "stdlib::" } else { "" })
}

fn escaped(code: Code, escape: &Escape, file: &File) -> Option<Code> {
    Some(match escape {
        _ if *escape == Escape::JSON => passed(code, &stdlib("to_json", file), ""),
        Escape::Quoted => passed(stringified(code), &stdlib("to_json", file), ""),
        Escape::ShellBackslash => passed(code, &stdlib("shell_escape", file), ""),
        Escape::Xml { quotes } => {
            let entities = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("'", "&#39;")];
            let wanted = entities.iter().take(if *quotes { 5 } else { 3 });
            let table: Vec<_> = wanted.clone().map(|(from, to)| format!("{} => '{to}'", literal(from))).collect();
            let class: String = wanted.map(|(from, _)| *from).collect();
            substituted(code, &format!("[{class}]"), &format!("{{ {} }}", table.join(", ")))
        }
        Escape::Replace(from, to) => {
            substituted(code, &backslashed(from, r"\/.^$*+?()[]{}|"), &literal(&to.replace('\\', r"\\")))
        }
        Escape::Backslash(characters) => {
            substituted(code, &format!("[{}]", backslashed(characters, r"\/[]^-")), r"'\\\\\0'")
        }
        Escape::Indent { width, first: true, newline: false } => substituted(code, "^", &format!("'{:width$}'", "")),
        Escape::Indent { width, first: false, newline: false } => {
            substituted(code, r"\n", &format!(r#""\n{:width$}""#, ""))
        }
        Escape::Unwrap => code.followed_by("[1, -2]"),
        Escape::Trim => stringified(code).followed_by(".strip"),
        Escape::Wrap(quote) => {
            joined(vec![Part::Literal(quote.to_string()), Part::Code(code), Part::Literal(quote.to_string())])
        }
        _ => return None,
    })
}

fn joined(parts: Vec<Part>) -> Code {
    let (mut text, mut marked) = (String::new(), false);
    for part in parts {
        match part {
            Part::Literal(literal) => text.push_str(&backslashed(&literal, IN_STRING)),
            Part::Code(code) => {
                marked |= code.marked;
                text.push_str(&format!("${{{}}}", unwrapped(code).text));
            }
        }
    }
    Code { text: format!("\"{text}\""), binding: Binding::Atom, kind: Kind::Text, marked, requires: Vec::new() }
}

impl FixSyntax for Language {
    fn apply(&self, code: Code, intent: Intent<'_>, _: &Spot, file: &File) -> Option<Code> {
        let code = unwrapped(code);
        Some(match intent {
            Intent::Escape(escape) => escaped(code, escape, file)?,
            Intent::Sort => Code { kind: Kind::List, ..code.followed_by(".sort") },
            Intent::Boolean { yes, no } if code.kind == Kind::Bool => {
                passed(code, "bool2str", &format!(", {}, {}", literal(yes), literal(no)))
            }
            Intent::Integer => Code { kind: Kind::Number, ..passed(code, "Integer", "") },
            Intent::Join(separator) => code.followed_by(&format!(".join({})", literal(separator))),
            Intent::Reveal => Code { marked: false, ..code },
            Intent::Base64 => passed(passed(stringified(code), "Binary", ", '%s'"), "String", ""),
            Intent::OrEmpty | Intent::Print => stringified(code),
            // Puppet's `sort` takes no hash, and no pairs.
            Intent::SortMap | Intent::Boolean { .. } | Intent::BlankIfEmpty => return None,
        })
    }

    fn concat(&self, parts: Vec<Part>, _: &Spot, _: &File) -> Option<Code> {
        Some(match &parts[..] {
            [Part::Code(code)] if code.kind == Kind::Text => code.clone(),
            _ => joined(parts),
        })
    }

    fn finish(&self, code: Code, spot: &Spot, file: &File) -> (String, Vec<Edit>) {
        let is_in_string = spot.before(file).trim_end().ends_with("${");
        let code = if code.marked && code.text.chars().count() > 1 { passed(code, "Sensitive", "") } else { code };
        let mut text = code.operand(if spot.nested { Binding::Call } else { Binding::Loose });
        // Only the first word after `${` is a variable without its `$`.
        let word = spot.source(file).trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_' || c == ':');
        if is_in_string
            && word.len() < spot.source(file).len()
            && !word.starts_with('(')
            && let Some(at) = text.find(|c: char| !c.is_ascii()).filter(|at| *at > 0)
        {
            text.insert(at, '$');
        }
        (text, Vec::new())
    }
}

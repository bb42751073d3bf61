//! How a fix is written in Ruby.

use renderlint_parser::{Embedding, Span};

use crate::engine::{Code, FixSyntax, Intent, Part, backslashed};
use crate::escape::Escape;
use crate::value::{Binding, Kind, Spot};
use crate::{Edit, File};

pub(crate) struct RubyFixSyntax {
    /// Those of `json`, `shellwords`, `cgi`, `erb` and `base64` that need no `require` in this host.
    pub loaded: &'static [&'static str],
}

fn literal(text: &str) -> String {
    if text.contains(|c: char| c.is_control() || c == '\'' || c == '\\') {
        return format!("\"{}\"", double_quoted(text));
    }
    format!("'{text}'")
}

fn double_quoted(text: &str) -> String {
    let text = backslashed(text, "\"\\", |code| format!("\\u{code:04x}"));
    ["#{", "#$", "#@"].iter().fold(text, |text, start| text.replace(start, &format!("\\{start}")))
}

/// Whether code has arguments without parentheses, as `list.join ','` has, which a method after it would bind to.
fn has_bare_arguments(code: &str) -> bool {
    let mut depth = 0;
    !code.starts_with(['"', '\''])
        && code.as_bytes().windows(2).any(|pair| {
            depth += i32::from(b"([{".contains(&pair[0])) - i32::from(b")]}".contains(&pair[0]));
            depth == 0 && pair[0] == b' ' && !b" {.&\n".contains(&pair[1])
        })
}

fn passed(code: Code, function: &str, more: &str) -> Code {
    // `a if b` and `a rescue b` are no arguments without parentheses of their own.
    let text = format!("{function}({}{more})", code.operand(Binding::Pipeline));
    code.wrapped(text, Binding::Atom)
}

fn stringified(code: Code) -> Code {
    if code.kind == Kind::Text { code } else { code.followed_by(".to_s") }
}

fn needing(mut code: Code, library: &'static str) -> Code {
    code.requires.push(library);
    code
}

/// The user's code, ready to take a method.
fn prepared(mut code: Code, spot: &Spot, file: &File) -> Code {
    let source = file.text().get(spot.at.span.range()).unwrap_or_default();
    if code.text.chars().count() == 1 && has_bare_arguments(source) {
        code.binding = Binding::Loose;
    }
    match code.marked {
        true => Code { kind: Kind::Any, marked: false, ..code.followed_by(".unwrap") },
        false => code,
    }
}

fn escaped(code: Code, escape: &Escape) -> Option<Code> {
    let gsub = |code, arguments: String| stringified(code).followed_by(&format!(".gsub{arguments}"));
    Some(match escape {
        _ if *escape == Escape::JSON => needing(code.followed_by(".to_json"), "json"),
        _ if *escape == Escape::ASCII_JSON => needing(passed(code, "JSON.generate", ", ascii_only: true"), "json"),
        _ if *escape == Escape::URL => needing(passed(code, "ERB::Util.url_encode", ""), "erb"),
        Escape::Quoted => needing(stringified(code).followed_by(".to_json"), "json"),
        Escape::Url { keeps: "", space_as_plus: true } => needing(passed(stringified(code), "CGI.escape", ""), "cgi"),
        Escape::ShellBackslash => needing(passed(code, "Shellwords.escape", ""), "shellwords"),
        Escape::Xml { quotes: true } => needing(passed(stringified(code), "CGI.escapeHTML", ""), "cgi"),
        Escape::Xml { quotes: false } => stringified(code).followed_by(".encode(xml: :text)"),
        // Only a block's result is inserted as it is.
        Escape::Replace(from, to) if to.contains('\\') => {
            gsub(code, format!("({}) {{ {} }}", literal(from), literal(to)))
        }
        Escape::Replace(from, to) => gsub(code, format!("({}, {})", literal(from), literal(to))),
        Escape::Backslash(characters) => {
            let member = |c: char| if "\\[]^-/#&".contains(c) { format!("\\{c}") } else { c.to_string() };
            let class: String = characters.chars().map(member).collect();
            gsub(code, format!(r#"(/[{class}]/) {{ |c| "\\#{{c}}" }}"#))
        }
        Escape::Indent { width, first: true, newline: false } => gsub(code, format!("(/^/, '{:width$}')", "")),
        Escape::Indent { width, first: false, newline: false } => gsub(code, format!(r#"("\n", "\n{:width$}")"#, "")),
        Escape::Unwrap => code.followed_by("[1..-2]"),
        Escape::Trim => stringified(code).followed_by(".strip"),
        Escape::Wrap(quote) => {
            joined(vec![Part::Literal(quote.to_string()), Part::Code(code), Part::Literal(quote.to_string())])
        }
        _ => return None,
    })
}

fn joined(parts: Vec<Part>) -> Code {
    let (mut text, mut requires) = (String::new(), Vec::new());
    for part in parts {
        match part {
            Part::Literal(literal) => text.push_str(&double_quoted(&literal)),
            Part::Code(code) => {
                text.push_str(&format!("#{{{}{}}}", code.text, if code.marked { ".unwrap" } else { "" }));
                requires.extend(code.requires);
            }
        }
    }
    Code { text: format!("\"{text}\""), binding: Binding::Atom, kind: Kind::Text, marked: false, requires }
}

/// Sorting a hash gives pairs, which only some methods take in its place.
fn sorts_to_pairs(spot: &Spot, file: &File) -> bool {
    let (before, after) = file.text().split_at_checked(spot.at.span.end as usize).unwrap_or_default();
    let mut words = after.trim_start().trim_start_matches(['&', '.']).split(|c: char| !c.is_alphanumeric() && c != '_');
    let takes_pairs = ["", "do", "each", "each_with_index", "map", "collect", "flat_map", "to_a", "first", "last"];
    [".keys", ".values"].iter().any(|list| before.ends_with(list)) || takes_pairs.contains(&words.next().unwrap_or(""))
}

impl FixSyntax for RubyFixSyntax {
    fn apply(&self, code: Code, intent: Intent<'_>, spot: &Spot, file: &File) -> Option<Code> {
        let was_marked = code.marked;
        let code = prepared(code, spot, file);
        let code = match intent {
            Intent::Escape(escape) => escaped(code, escape)?,
            Intent::SortMap if !sorts_to_pairs(spot, file) => {
                Code { kind: Kind::Map, ..code.followed_by(".sort.to_h") }
            }
            Intent::Sort | Intent::SortMap => Code { kind: Kind::List, ..code.followed_by(".sort") },
            Intent::Boolean { yes, no } => {
                let text = format!("{} ? {} : {}", code.operand(Binding::Call), literal(yes), literal(no));
                code.wrapped(text, Binding::Loose)
            }
            Intent::Integer => Code { kind: Kind::Number, ..code.followed_by(".to_i") },
            Intent::Join(separator) => code.followed_by(&format!(".join({})", literal(separator))),
            Intent::Base64 => needing(passed(stringified(code), "Base64.strict_encode64", ""), "base64"),
            Intent::Reveal if was_marked => code,
            Intent::Reveal => code.followed_by(".unwrap"),
            Intent::OrEmpty | Intent::Print => stringified(code),
            Intent::BlankIfEmpty => code.followed_by(r#".delete_prefix('""')"#),
        };
        // It would end the tag.
        (!code.text.contains("%>")).then_some(code)
    }

    fn concat(&self, parts: Vec<Part>, spot: &Spot, file: &File) -> Option<Code> {
        let code = match <[Part; 1]>::try_from(parts) {
            Ok([Part::Code(code)]) => stringified(prepared(code, spot, file)),
            Ok(parts) => joined(parts.into()),
            Err(parts) => joined(parts),
        };
        (!code.text.contains("%>")).then_some(code)
    }

    fn finish(&self, code: Code, spot: &Spot, file: &File) -> (String, Vec<Edit>) {
        let mut text = code.operand(if spot.nested { Binding::Call } else { Binding::Loose });
        let before = file.text().get(..spot.at.span.start as usize).unwrap_or_default();
        let is_required =
            |library: &str| ['\'', '"'].iter().any(|q| before.contains(&format!("require {q}{library}{q}")));
        let mut missing = code.requires;
        missing.retain(|library| !self.loaded.contains(library) && !is_required(library));
        missing.sort_unstable();
        missing.dedup();
        let mut edits = Vec::new();
        for library in missing {
            let (at, line) = match spot.embedding {
                Embedding::File if file.path().ends_with(".rb") => {
                    let header = before.split_inclusive('\n').take_while(|line| line.starts_with('#') || *line == "\n");
                    (header.map(str::len).sum(), format!("require '{library}'\n"))
                }
                Embedding::File => (0, format!("<% require '{library}' -%>\n")),
                _ => {
                    text = format!("(require '{library}'; {text})");
                    continue;
                }
            };
            edits.push(Edit { at: file.at(Span::new(at, at)), text: line });
        }
        (text, edits)
    }
}

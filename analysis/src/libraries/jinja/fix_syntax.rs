//! How a fix is written in Jinja.

use renderlint_parser::Embedding;

use crate::engine::{Code, FixSyntax, Intent, NullBecomes, Part, backslash_replacements};
use crate::escape::Escape;
use crate::value::{Binding, Kind, Spot};
use crate::{Edit, File};

pub(crate) struct JinjaFixSyntax {
    pub recipes: &'static [Recipe],
    pub base64: Option<&'static str>,
    /// The host has the filters `bool` and `ternary`.
    pub has_ternary: bool,
    /// A tag writes nothing for null, though filters make `None` of it.
    pub prints_null_as_nothing: bool,
    /// In the host's own files, a backslash in a string inside `{{ }}` stands for itself. Such a host must have the
    /// filter `regex_replace`.
    pub literal_backslashes: bool,
    pub is_certain: bool,
}

/// The host's own filters for an escape.
pub(crate) struct Recipe {
    pub escape: Escape,
    pub filters: &'static str,
    /// The filters fail on other types, or write them wrongly.
    pub needs_string: bool,
}

/// How string literals are read at a place.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Literals {
    Python,
    Raw,
}

impl Literals {
    fn write(self, text: &str) -> String {
        let quote = if text.contains('\'') { '"' } else { '\'' };
        if self == Self::Python {
            return format!("{quote}{}{quote}", backslashed(text, &format!("\\{quote}")));
        }
        // Neither its own quote, a control character nor a final backslash can stand in a raw literal.
        let has_odd_end = (text.len() - text.trim_end_matches('\\').len()) % 2 == 1;
        let awkward = text.char_indices().find(|(_, c)| *c == quote || c.is_control());
        let Some((at, c)) = awkward.or_else(|| has_odd_end.then(|| (text.len() - 1, '\\'))) else {
            return format!("{quote}{text}{quote}");
        };
        let side = |text: &str| (!text.is_empty()).then(|| self.write(text));
        let middle = if c == '"' { self.write("\"") } else { format!("'%c' % {}", u32::from(c)) };
        let parts = [side(&text[..at]), Some(middle), side(&text[at + c.len_utf8()..])];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ~ ")
    }

    fn replace(self, from: &str, to: &str) -> String {
        if self == Self::Raw && (from.ends_with('\\') || from.contains(char::is_control)) {
            let pattern = backslashed(from, "\\.^$*+?()[]{}|");
            return format!("regex_replace({}, {})", self.write(&pattern), self.write(&backslashed(to, "\\")));
        }
        format!("replace({}, {})", self.write(from), self.write(to))
    }
}

/// With Python's escapes for control characters, and a backslash before each of `special`.
fn backslashed(text: &str, special: &str) -> String {
    crate::engine::backslashed(text, special, |code| format!("\\x{code:02x}"))
}

fn piped(code: Code, filters: &str) -> Code {
    let text = format!("{} | {filters}", code.operand(Binding::Pipeline));
    code.wrapped(text, Binding::Pipeline)
}

fn stringified(code: Code) -> Code {
    if code.kind == Kind::Text { code } else { piped(code, "string") }
}

impl JinjaFixSyntax {
    fn literals(&self, spot: &Spot, file: &File) -> Literals {
        if !self.literal_backslashes || spot.embedding == Embedding::File {
            return Literals::Python;
        }
        let before = spot.before(file);
        if before.rfind("{{") > before.rfind("{%") { Literals::Raw } else { Literals::Python }
    }

    fn escape(&self, code: Code, escape: &Escape, literals: Literals) -> Option<Code> {
        if let Some(recipe) = self.recipes.iter().find(|recipe| recipe.escape == *escape) {
            return Some(piped(if recipe.needs_string { stringified(code) } else { code }, recipe.filters));
        }
        Some(match escape {
            Escape::Replace(from, to) => piped(code, &literals.replace(from, to)),
            Escape::Backslash(characters) => backslash_replacements(characters)
                .fold(code, |code, (from, to)| piped(code, &literals.replace(&from, &to))),
            Escape::Unwrap => code.followed_by("[1:-1]"),
            Escape::Wrap(quote) => {
                let quote = || Part::Literal(quote.to_string());
                joined(vec![quote(), Part::Code(code), quote()], literals)
            }
            Escape::Xml { .. } => piped(code, "e"),
            // `urlencode` takes what it can iterate for pairs, as it does an encrypted string before ansible-core 2.19.
            Escape::Url { keeps: "/", space_as_plus: false } => piped(stringified(code), "urlencode"),
            Escape::Url { keeps: "", space_as_plus: false } => {
                piped(stringified(code), "urlencode | replace('/', '%2F')")
            }
            Escape::Trim => piped(code, "trim"),
            Escape::Indent { width, first, newline: false } => {
                piped(stringified(code), &format!("indent({width}{})", if *first { ", first=true" } else { "" }))
            }
            _ => return None,
        })
    }

    /// `default('', true)` would lose 0 and false, and a conditional would repeat the expression.
    fn printed(&self, parts: Vec<Part>, literals: Literals) -> Code {
        let may_be_null = |part: &Part| matches!(part, Part::Code(code) if code.kind != Kind::Text);
        if !self.prints_null_as_nothing || !parts.iter().any(may_be_null) {
            return joined(parts, literals);
        }
        let item = |part: &Part| match part {
            Part::Literal(text) => literals.write(text),
            Part::Code(code) => code.text.clone(),
        };
        let text = format!("[{}] | reject('none') | join", parts.iter().map(item).collect::<Vec<_>>().join(", "));
        Code::string(text, Binding::Pipeline)
    }

    fn boolean(&self, code: Code, yes: &str, no: &str, literals: Literals) -> Code {
        if (code.kind, yes, no) == (Kind::Bool, "true", "false") {
            return piped(code, "lower");
        }
        let (yes, no) = (literals.write(yes), literals.write(no));
        if !self.has_ternary {
            let text = format!("{yes} if {} else {no}", code.operand(Binding::Pipeline));
            return code.wrapped(text, Binding::Loose);
        }
        // The string `no` is true to `ternary`.
        let code = if code.kind == Kind::Bool { code } else { piped(code, "bool") };
        piped(code, &format!("ternary({yes}, {no})"))
    }
}

fn joined(parts: Vec<Part>, literals: Literals) -> Code {
    let operand = |part: &Part| match part {
        Part::Literal(text) => literals.write(text),
        Part::Code(code) => code.operand(Binding::Pipeline),
    };
    let text = parts.iter().map(operand).collect::<Vec<_>>().join(" ~ ");
    match <[Part; 1]>::try_from(parts) {
        Ok([Part::Code(code)]) => stringified(code),
        _ => Code::string(text, Binding::Loose),
    }
}

impl FixSyntax for JinjaFixSyntax {
    fn apply(&self, code: Code, intent: Intent<'_>, spot: &Spot, file: &File) -> Option<Code> {
        let literals = self.literals(spot, file);
        Some(match intent {
            Intent::Escape(escape) => self.escape(code, escape, literals)?,
            Intent::Print => self.printed(vec![Part::Code(code)], literals),
            Intent::BlankIfEmpty if self.literal_backslashes => piped(code, r#"regex_replace('^""$', '')"#),
            // A loop takes a map's keys, and `dictsort` would give pairs.
            Intent::Sort | Intent::SortMap => Code { kind: Kind::List, ..piped(code, "sort") },
            Intent::Boolean { yes, no } => self.boolean(code, yes, no, literals),
            Intent::Integer => Code { kind: Kind::Number, ..piped(code, "int") },
            Intent::Join(separator) => piped(code, &format!("join({})", literals.write(separator))),
            Intent::OrEmpty => Code { kind: Kind::Any, ..piped(code, "default('', true)") },
            Intent::Base64 => piped(code, self.base64?),
            Intent::Reveal | Intent::BlankIfEmpty => return None,
        })
    }

    fn concat(&self, parts: Vec<Part>, spot: &Spot, file: &File) -> Option<Code> {
        (!parts.is_empty()).then(|| self.printed(parts, self.literals(spot, file)))
    }

    fn is_certain(&self) -> bool {
        self.is_certain
    }

    /// Of Ansible's filters, only `quote` provides for null.
    fn null_through(&self, escape: &Escape) -> NullBecomes {
        if self.prints_null_as_nothing && *escape == Escape::ShellWord { NullBecomes::Empty } else { NullBecomes::Word }
    }

    /// A filter binds tighter than any operator, so only a field, index or call after it needs parentheses.
    fn finish(&self, code: Code, spot: &Spot, file: &File) -> (String, Vec<Edit>) {
        let loosest = match spot.nested {
            true if spot.after(file).trim_start().starts_with(['.', '[', '(']) => Binding::Atom,
            true => Binding::Pipeline,
            false => Binding::Loose,
        };
        (code.operand(loosest), Vec::new())
    }
}

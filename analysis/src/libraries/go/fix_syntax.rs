//! How a fix is written in a Go template.

use renderlint_parser::Span;

use crate::engine::{Code, FixSyntax, Intent, NullBecomes, Part, backslash_replacements};
use crate::escape::{Escape, Flow};
use crate::value::{Binding, Kind, Spot};
use crate::{Edit, File};

pub(crate) struct GoFixSyntax {
    /// The host's name for a function of Helm's, if it has one.
    pub name: fn(&'static str) -> Option<&'static str>,
}

fn literal(text: &str) -> String {
    let is_raw = text.contains(['"', '\\']) && !text.contains(|c: char| c == '`' || c.is_control());
    if is_raw { format!("`{text}`") } else { Escape::Quoted.apply(text) }
}

/// The text before the action that an expression starts, and whether the action trims it.
fn before_action<'f>(spot: &Spot, file: &'f File) -> Option<(&'f str, bool)> {
    let before = spot.before(file).trim_end();
    let opener = before.strip_suffix('-').unwrap_or(before);
    Some((["{{", "[["].iter().find_map(|left| opener.strip_suffix(left))?, opener.len() < before.len()))
}

/// Where a trim marker would go, in an action that has none and only indentation before it on its line.
fn line_start(spot: &Spot, file: &File) -> Option<usize> {
    let (before, trims) = before_action(spot, file)?;
    let text = before.trim_end_matches(' ').strip_suffix('\n')?;
    let follows_blank_line = text.trim_end_matches([' ', '\r']).ends_with('\n');
    (!trims && !follows_blank_line).then_some(before.len() + 2)
}

impl GoFixSyntax {
    fn piped(&self, code: Code, function: &'static str, arguments: &[String]) -> Option<Code> {
        let arguments: String = arguments.iter().map(|argument| format!(" {argument}")).collect();
        let text = format!("{} | {}{arguments}", code.text, (self.name)(function)?);
        Some(code.wrapped(text, Binding::Pipeline))
    }

    /// `cat` leaves out nil, where `toString` writes `<nil>` and `default ""` loses 0 and false.
    fn stringified(&self, code: Code) -> Option<Code> {
        if code.kind == Kind::Text { Some(code) } else { self.piped(code, "cat", &[]) }
    }

    fn replaced(&self, code: Code, from: &str, to: &str) -> Option<Code> {
        self.piped(self.stringified(code)?, "replace", &[literal(from), literal(to)])
    }

    fn escape(&self, code: Code, escape: &Escape, spot: &Spot, file: &File) -> Option<Code> {
        match escape {
            // `toJson` writes `<`, `>` and `&` as escapes, which only a real JSON reader undoes.
            Escape::Json(style) if !style.ascii => {
                let has_raw = (self.name)("toJson") == Some("toJson") || (self.name)("toRawJson") != Some("toRawJson");
                let is_exact = has_raw && style.also.is_empty() && !matches!(code.kind, Kind::List | Kind::Map);
                self.piped(code, if is_exact { "toRawJson" } else { "toJson" }, &[])
            }
            Escape::Quoted => self.piped(code, "quote", &[]),
            Escape::Yaml { final_newline: false, flow: Flow::Never } => self.piped(code, "toYaml", &[]),
            Escape::Wrap('\'') => self.piped(code, "squote", &[]),
            // systemd reads this form as the shell does, which is not true of `'\''`.
            Escape::ShellWord => self.piped(self.replaced(code, "'", r#"'"'"'"#)?, "squote", &[]),
            Escape::Xml { .. } => self.piped(code, "html", &[]),
            Escape::Url { space_as_plus, .. } => {
                let code = self.piped(self.stringified(code)?, "urlquery", &[])?;
                if *space_as_plus { Some(code) } else { self.replaced(code, "+", "%20") }
            }
            Escape::Replace(from, to) => self.replaced(code, from, to),
            Escape::Backslash(characters) => {
                backslash_replacements(characters).try_fold(code, |code, (from, to)| self.replaced(code, &from, &to))
            }
            Escape::Unwrap => {
                self.piped(self.piped(code, "trimPrefix", &[literal("\"")])?, "trimSuffix", &[literal("\"")])
            }
            Escape::Trim => self.piped(self.stringified(code)?, "trim", &[]),
            Escape::Base64 => self.piped(self.stringified(code)?, "b64enc", &[]),
            Escape::Indent { width, first, newline } => {
                let is_on_own_line = *newline || (!first && line_start(spot, file).is_some());
                let function = if is_on_own_line { "nindent" } else { "indent" };
                let code = self.piped(self.stringified(code)?, function, &[width.to_string()])?;
                if *first || is_on_own_line { Some(code) } else { self.piped(code, "trim", &[]) }
            }
            _ => None,
        }
    }
}

impl FixSyntax for GoFixSyntax {
    fn apply(&self, code: Code, intent: Intent<'_>, spot: &Spot, file: &File) -> Option<Code> {
        // What follows `template` is its argument, so its output cannot be piped.
        let source = file.text().get(spot.at.span.range())?;
        if matches!(source.split_whitespace().next(), Some("template" | "block")) {
            return None;
        }
        match intent {
            Intent::Escape(escape) => self.escape(code, escape, spot, file),
            Intent::Print | Intent::OrEmpty => self.stringified(code),
            Intent::BlankIfEmpty => self.piped(code, "trimPrefix", &[literal("\"\"")]),
            Intent::Sort => Some(Code { kind: Kind::List, ..self.piped(code, "sortAlpha", &[])? }),
            // `ternary` refuses all that is no boolean.
            Intent::Boolean { yes, no } => {
                let holds = self.piped(self.stringified(code)?, "eq", &[literal("true")])?;
                self.piped(holds, "ternary", &[literal(yes), literal(no)])
            }
            Intent::Integer => Some(Code { kind: Kind::Number, ..self.piped(code, "int64", &[])? }),
            Intent::Join(separator) => self.piped(code, "join", &[literal(separator)]),
            Intent::Base64 => self.escape(code, &Escape::Base64, spot, file),
            Intent::SortMap | Intent::Reveal => None,
        }
    }

    fn null_through(&self, escape: &Escape) -> NullBecomes {
        match escape {
            Escape::Quoted | Escape::Wrap(_) => NullBecomes::Nothing,
            Escape::Xml { .. } => NullBecomes::Word,
            _ => NullBecomes::Empty,
        }
    }

    fn idiom(&self) -> Option<&'static Escape> {
        Some(&Escape::Quoted)
    }

    fn concat(&self, parts: Vec<Part>, _: &Spot, _: &File) -> Option<Code> {
        // `join` leaves out nil and takes any type, where `printf` writes `<nil>` or `%!s(int64=1)`.
        let item = |part: &Part| match part {
            Part::Literal(text) => literal(text),
            Part::Code(code) => code.operand(Binding::Atom),
        };
        let text = format!("{} {}", (self.name)("list")?, parts.iter().map(item).collect::<Vec<_>>().join(" "));
        self.piped(Code::string(text, Binding::Call), "join", &[literal("")])
    }

    fn finish(&self, code: Code, spot: &Spot, file: &File) -> (String, Vec<Edit>) {
        let (before, after) = (spot.before(file).trim_end(), spot.after(file).trim_start());
        let starts_pipeline = before.ends_with(['(', '=']) || before_action(spot, file).is_some();
        let has_arguments = spot.binding == Binding::Call && spot.source(file).contains(' ');
        let is_stage = starts_pipeline && after.starts_with(['|', ')', '}', ']', '-']);
        let is_argument = spot.nested && spot.binding <= Binding::Call && !is_stage && !has_arguments;
        let last_stage = code.text.rsplit(" | ").next().unwrap_or_default();
        let breaks_line = (self.name)("nindent").is_some_and(|name| last_stage.starts_with(name));
        let marker = line_start(spot, file).filter(|_| breaks_line && !spot.nested).map(|at| Edit {
            at: file.at(Span::new(at, at)),
            text: if at == spot.at.span.range().start { "- " } else { "-" }.to_owned(),
        });
        (code.operand(if is_argument { Binding::Atom } else { Binding::Loose }), marker.into_iter().collect())
    }
}

//! Strings whose tags a deployment tool fills in, as in `envs/{{ .name }}.yaml`.

use std::collections::BTreeMap;

use renderlint_parser::Source;
use renderlint_parser::ast::{Expr, ExprKind, Stmt};
use renderlint_parser::go::{self, Options};

/// Stands for a tag whose value is not known, around its key.
pub(crate) const UNKNOWN: char = '\u{F8FF}';

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Parameters {
    /// By keys such as `path.basename` and `path.segments.0`.
    pub values: BTreeMap<String, String>,
    /// Else a tag holds just a key.
    pub is_go: bool,
}

/// The text with its tags filled in, and its anchors as `Source` has them.
pub(super) struct Filled {
    pub text: String,
    pub anchors: Vec<(u32, u32)>,
}

/// The path of keys that the code reads, if that is all it does.
fn key_of(expr: &Expr) -> Option<String> {
    let joined = |outer: String, key: &str| if outer.is_empty() { key.to_owned() } else { format!("{outer}.{key}") };
    match &expr.kind {
        ExprKind::Name(name) if name == go::DOT || name == go::ROOT => Some(String::new()),
        ExprKind::Group(inner) => key_of(inner),
        ExprKind::Field(outer, key) => Some(joined(key_of(outer)?, key)),
        ExprKind::Call(call) if call.name == "index" => {
            let (outer, keys) = call.arguments.split_first()?;
            keys.iter().try_fold(key_of(outer)?, |outer, key| match &key.kind {
                ExprKind::Str(key) => Some(joined(outer, key)),
                ExprKind::Int { value, .. } => Some(joined(outer, &value.to_string())),
                _ => None,
            })
        }
        _ => None,
    }
}

impl Parameters {
    pub fn set(&mut self, key: impl Into<String>, value: impl Into<String>) {
        self.values.insert(key.into(), value.into());
    }

    /// `None` unless every tag is known.
    pub fn known(&self, text: &str) -> Option<String> {
        self.fill(text).map(|filled| filled.text).filter(|text| !text.contains(UNKNOWN))
    }

    /// `None` when the tags do more than write values.
    pub(super) fn fill(&self, text: &str) -> Option<Filled> {
        let mut filled = Filled { text: String::new(), anchors: Vec::new() };
        let mut add = |at: usize, part: &str| {
            filled.anchors.push((filled.text.len() as u32, at as u32));
            filled.text += part;
        };
        let value = |key: &str| self.values.get(key).cloned().unwrap_or_else(|| format!("{UNKNOWN}{key}{UNKNOWN}"));
        if self.is_go {
            let template = go::parse(Source::file(text), &Options::default());
            for statement in template.errors.is_empty().then_some(&template.body)? {
                match statement {
                    Stmt::Text { text, span } => add(span.range().start, text),
                    Stmt::Emit { expr, tag } => {
                        // Equal code gives an equal value, so its text serves as a key.
                        let code = || text[expr.span.range()].replace(|c: char| !c.is_alphanumeric(), "_");
                        add(tag.range().start, &value(&key_of(expr).unwrap_or_else(code)));
                    }
                    _ => return None,
                }
            }
        } else {
            let mut at = 0;
            while let Some((before, (key, _))) =
                text[at..].split_once("{{").and_then(|(it, rest)| Some((it, rest.split_once("}}")?)))
            {
                add(at, before);
                add(at + before.len(), &value(key.trim()));
                at += before.len() + key.len() + "{{}}".len();
            }
            add(at, &text[at..]);
        }
        Some(filled)
    }

    /// These parameters, with the further ones that make a filled pattern equal to the path.
    pub(super) fn matching(&self, pattern: &str, path: &str) -> Option<Self> {
        let Some((start, rest)) = pattern.split_once(UNKNOWN) else { return (pattern == path).then(|| self.clone()) };
        let ((key, rest), path) = (rest.split_once(UNKNOWN)?, path.strip_prefix(start)?);
        let longest = path.find('/').unwrap_or(path.len());
        // Without text between two tags, each split of the name would be tried.
        let next = rest.chars().next().filter(|&next| next != UNKNOWN);
        let ends = (1..=longest).filter(|&end| path.is_char_boundary(end) && path[end..].chars().next() == next);
        ends.take(8).find_map(|end| {
            let mut more = self.clone();
            more.set(key, &path[..end]);
            more.matching(&rest.replace(&format!("{UNKNOWN}{key}{UNKNOWN}"), &path[..end]), &path[end..])
        })
    }
}

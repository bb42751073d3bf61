//! One source of a release's values. Unlike a `Value`, it can pass from a host's loading to its units.

use std::hash::{Hash, Hasher};

use renderlint_parser::ast::Name;
use renderlint_parser::yaml::{self, Kind, Node, Scalar, Style};
use renderlint_parser::{Source, Span};

use crate::limits;
use crate::tracker::Tracker;
use crate::{FileId, Location};

#[derive(Clone, Hash)]
pub(crate) enum Layer {
    File(FileId),
    Scalar(Written),
    /// What `--set` is given, or `--set-string`.
    Flag {
        at: Location,
        text: Name,
        is_string: bool,
    },
    /// Each key comes with its place.
    Map(Location, Vec<(Name, Location, Layer)>),
    List(Location, Vec<Layer>),
    /// One item of the list that the earlier layers have left.
    Item(usize, Box<Layer>),
    /// What is not in the repository, or not known before it is deployed.
    Unknown(Location),
}

/// A scalar of YAML.
#[derive(Clone)]
pub(crate) struct Written(pub FileId, pub Node);

impl Hash for Written {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Self(file, node) = self;
        let is_plain = matches!(&node.kind, Kind::Scalar(scalar) if scalar.style == Style::Plain);
        (file, node.span, &node.tag, node.text(), is_plain).hash(hasher);
    }
}

impl Layer {
    pub fn scalar(at: Location, text: impl Into<Name>, style: Style) -> Self {
        let kind = Kind::Scalar(Scalar { text: text.into(), style });
        Self::Scalar(Written(at.file, Node { span: at.span, tag: None, kind }))
    }

    /// The file at a path, which may be missing only because git ignores it.
    pub fn file(unit: &Tracker<'_>, path: &str, at: Location) -> Self {
        unit.find(path).map_or(Self::Unknown(at), |file| Self::File(file.id()))
    }

    pub fn of(file: FileId, node: &Node) -> Self {
        Self::placed(file, node, &|span| span)
    }

    /// For YAML whose own places are not known.
    pub(super) fn all_at(at: Location, node: &Node) -> Self {
        Self::placed(at.file, node, &|_| at.span)
    }

    fn placed(file: FileId, node: &Node, place: &dyn Fn(Span) -> Span) -> Self {
        let (at, inner) = (|node: &Node| Location { file, span: place(node.span) }, |it| Self::placed(file, it, place));
        match &node.kind {
            Kind::Scalar(_) => Self::Scalar(Written(file, Node { span: place(node.span), ..node.clone() })),
            Kind::List(items) => Self::List(at(node), items.iter().map(inner).collect()),
            Kind::Map(entries) => {
                let entries = entries.iter().filter_map(|(key, it)| Some((key.text()?.into(), at(key), inner(it))));
                Self::Map(at(node), entries.collect())
            }
        }
    }

    /// The YAML that a string holds.
    pub fn embedded(unit: &Tracker<'_>, file: FileId, string: &Node) -> Self {
        Self::embedded_as(unit, file, string, Source::file(string.text().unwrap_or_default()))
    }

    /// The same, where `yaml` is what the string's text is changed into first.
    pub(super) fn embedded_as(unit: &Tracker<'_>, file: FileId, string: &Node, yaml: Source<'_>) -> Self {
        let read = |outer: Source<'_>| {
            // An edit inside a quoted string would need its escapes.
            let is_block = outer.embedding == renderlint_parser::Embedding::Block;
            let place = |span: Span| if is_block { outer.span(yaml.span(span.range()).range()) } else { string.span };
            match yaml::parse(yaml.text) {
                Ok(documents) => documents.first().map(|root| Self::placed(file, root, &place)),
                Err(mut error) => {
                    error.span = place(error.span);
                    unit.malformed(file, "YAML", &error);
                    Some(Self::Unknown(Location { file, span: string.span }))
                }
            }
        };
        let empty = || Self::Map(Location { file, span: string.span }, Vec::new());
        string.with_source(unit.file(file).text(), read).flatten().unwrap_or_else(empty)
    }

    pub fn entries(&self) -> &[(Name, Location, Self)] {
        if let Self::Map(_, entries) = self { entries } else { &[] }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|(own, ..)| own == key).map(|(.., value)| value)
    }

    /// With each scalar that `change` has an answer for replaced.
    pub fn rewritten(self, change: &dyn Fn(Location, &Scalar) -> Option<Self>) -> Self {
        match self {
            Self::Scalar(Written(file, Node { span, kind: Kind::Scalar(ref scalar), .. })) => {
                change(Location { file, span }, scalar).unwrap_or(self)
            }
            Self::List(at, items) => Self::List(at, items.into_iter().map(|item| item.rewritten(change)).collect()),
            Self::Map(at, entries) => {
                Self::Map(at, entries.into_iter().map(|(key, at, it)| (key, at, it.rewritten(change))).collect())
            }
            other => other,
        }
    }

    /// What `--set` is given, where `{a,b}` is a list.
    pub fn flag(at: Location, text: &str, is_string: bool) -> Self {
        let one = |text: &str| Self::Flag { at, text: text.replace("\\,", ",").into(), is_string };
        match text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
            Some(items) => Self::List(at, items.split(',').map(one).collect()),
            None => one(text),
        }
    }

    /// This value at a path as `--set` spells it: `a.b[0].c\.d`.
    pub fn at_path(self, path: &str, at: Location) -> Self {
        let escaped = path.replace("\\.", "\0");
        let nested = escaped.rsplit('.').take(limits::MAX_DEPTH as usize).try_fold(self, |inner, step| {
            let mut parts = step.split('[');
            let key = parts.next()?.replace('\0', ".");
            let index = |part: &str| part.strip_suffix(']')?.parse().ok().filter(|&it: &usize| it < limits::LIST_ITEMS);
            let inner = parts.rev().try_fold(inner, |inner, part| Some(Self::Item(index(part)?, Box::new(inner))))?;
            Some(Self::Map(at, vec![(key.into(), at, inner)]))
        });
        nested.unwrap_or(Self::Unknown(at))
    }
}

//! The documented values of the setting that a hole holds.

use std::sync::Arc;

use renderlint_parser::ast::Name;
use renderlint_parser::yaml::{self, Typed};
use rustc_hash::FxHashMap;

use super::Case;
use crate::evidence::names;
use crate::evidence::vocabulary::Class;
use crate::examples::{Example, Examples, Path, walk};
use crate::site::{Documentation, Manual};
use crate::tracker::{Tracker, parsed_yaml};
use crate::value::{Alphabet, Key, Kind, Shape, Standing, Value, representatives};
use crate::{File, FileId, Location, Span, limits};

pub(crate) struct Documented<'d> {
    documentation: &'d Documentation,
    examples: Vec<(FileId, Manual, Arc<Examples>)>,
    /// Each file of defaults, with the setting at each place of it.
    settings: Vec<(FileId, Arc<FxHashMap<Span, Setting>>)>,
}

struct Setting {
    path: Path,
    /// `None` for a collection.
    default: Option<Name>,
}

fn root(file: &File) -> Option<yaml::Node> {
    parsed_yaml(file).ok()?.first().cloned()
}

fn examples(file: &File, manual: Manual) -> Arc<Examples> {
    file.derived(manual as u8, || match manual {
        Manual::Defaults => Examples::in_comments(file.text()),
        Manual::Readme => Examples::in_tables(file.text()),
        Manual::Schema => root(file).as_ref().map(Examples::in_schema).unwrap_or_default(),
        Manual::TestValues => root(file).as_ref().map(Examples::in_data).unwrap_or_default(),
    })
}

fn settings(file: &File) -> Arc<FxHashMap<Span, Setting>> {
    file.derived((), || {
        let mut all = FxHashMap::default();
        if let Some(root) = root(file) {
            walk(&root, &mut Vec::new(), &mut |path, node| {
                all.entry(node.span)
                    .or_insert_with(|| Setting { path: path.clone(), default: node.text().map(Name::from) });
            });
        }
        all
    })
}

/// Whether nothing is known of what the value holds.
pub(crate) fn is_blank(value: &Value) -> bool {
    match value.shape() {
        Shape::Undefined | Shape::Null | Shape::Unknown(Kind::Any | Kind::Text) => true,
        Shape::Str(text) => text.is_empty(),
        _ => false,
    }
}

impl<'d> Documented<'d> {
    pub fn new(unit: &Tracker<'_>, documentation: &'d Documentation) -> Self {
        // The host has read the defaults, whole or by their entries.
        let file = |id, manual| if manual == Manual::Defaults { unit.part_of(id) } else { unit.file(id) };
        let files = || documentation.files.iter().map(|&(id, manual)| (id, manual, file(id, manual)));
        let defaults = files().filter(|(_, manual, _)| *manual == Manual::Defaults);
        Self {
            documentation,
            examples: files().map(|(id, manual, file)| (id, manual, examples(file, manual))).collect(),
            settings: defaults.map(|(id, _, file)| (id, settings(file))).collect(),
        }
    }

    fn setting(&self, value: &Value) -> Option<&Setting> {
        let origin = value.facts().origin?;
        self.settings.iter().find(|(file, _)| *file == origin.file)?.1.get(&origin.span)
    }

    fn has_default(&self, path: &Path) -> bool {
        self.settings.iter().any(|(_, all)| all.values().any(|setting| setting.path == *path))
    }

    /// Whether the value is a scalar that a user may supply, and reaches its place as it was supplied.
    pub fn is_user_value(&self, value: &Value) -> bool {
        let facts = value.facts();
        let is_as_supplied = || match (self.setting(value), value.shape()) {
            (Some(setting), Shape::Str(text)) => setting.default.as_ref() == Some(text) && !facts.is_computed,
            // What a function makes of a known value is unknown too, and is still today's data.
            (Some(setting), Shape::Unknown(_)) => setting.default.is_none() || facts.standing == Standing::Supposed,
            (Some(_), _) => matches!(value.kind(), Kind::Bool | Kind::Number | Kind::Null),
            (None, Shape::Unknown(Kind::Any)) => facts.origin.is_none() && facts.standing == Standing::Supposed,
            (None, shape) => matches!(shape, Shape::Undefined),
        };
        matches!(facts.standing, Standing::Data | Standing::Supposed)
            && facts.alphabet == Alphabet::Unknown
            && facts.secret.is_none()
            && !facts.meaning.is_secret()
            && is_as_supplied()
    }

    /// Whether it is a whole item of a list or map that users fill.
    pub fn is_item(&self, value: &Value) -> bool {
        if value.setting().is_some_and(|path| path.name().is_some()) {
            return false;
        }
        // A loop's variable has no name, or one with a sigil. A field's name starts with a letter.
        match (value.facts().name.as_deref(), self.setting(value)) {
            (None, setting) => setting.is_none_or(|setting| setting.default.is_none()),
            (Some(name), setting) => {
                !name.starts_with(char::is_alphabetic) && setting.is_some_and(|it| it.default.is_none())
            }
        }
    }

    /// Whether it is in a list, has no default, or lies beside the switch of the object that it is for.
    pub fn is_for_optional_object(&self, value: &Value) -> bool {
        let Some(Setting { path, default: Some(_) }) = self.setting(value) else { return true };
        let section = &path[..path.len().saturating_sub(1)];
        let is_switch =
            |other: &Setting| other.path.split_last().is_some_and(|(key, it)| key == "enabled" && it == section);
        self.is_in_list(value) || self.settings.iter().any(|(_, all)| all.values().any(is_switch))
    }

    pub fn is_in_list(&self, value: &Value) -> bool {
        self.setting(value).is_some_and(|setting| setting.path.iter().any(|key| key.is_empty()))
            || value.setting().is_some_and(|path| path.keys().iter().any(|key| matches!(key, Key::Index(_))))
    }

    /// The case with each documented value in the place of its own. A secret has none.
    pub fn cases(&self, case: &Case) -> Vec<Case> {
        let with_leaf = |leaf| Case { leaf, ..case.clone() };
        self.values(&case.leaf).into_iter().map(with_leaf).collect()
    }

    pub fn values(&self, value: &Value) -> Vec<Value> {
        if !self.is_user_value(value) {
            return Vec::new();
        }
        let (setting, name) = (self.setting(value), value.facts().name.as_deref().unwrap_or_default());
        let mut found = Vec::new();
        let has_default = setting
            .is_some_and(|it| it.default.as_ref().is_some_and(|text| !["", "~", "null"].contains(&text.as_str())));
        // A test has ruled the default out, and with it the examples that are like it.
        if has_default && is_blank(value) {
            return found;
        }
        // A table repeats a known default, and often without its quotes.
        for (file, _, examples) in self.examples.iter().filter(|it| it.1 != Manual::Readme || !has_default) {
            let matching: Vec<_> = match setting {
                // A key that the defaults lack has the place of the whole file, whose entries are no items.
                Some(Setting { path, .. }) if path.is_empty() => Vec::new(),
                Some(Setting { path: own, default }) => {
                    // A variable such as `$tlsSecretName` holds the field that it is named after.
                    let is_generic = names::words(name).len() < 2 || Class::Qualifier.ends(name);
                    let is_meant = |path: &Path| match &path[own.len()..] {
                        [] => default.is_some(),
                        // A field whose name the host withholds is no item, and another field's example is not its own.
                        [key] if key.is_empty() => default.is_none(),
                        [_] if !name.is_empty() && is_generic && self.is_item(value) => {
                            default.is_none() && !self.has_default(path)
                        }
                        [.., key] => key == name,
                    };
                    examples.below(own).filter(|(path, _)| is_meant(path)).collect()
                }
                // Nothing defines it, so only its name tells, and a single word may be any setting's.
                None => {
                    let holder = value.setting().and_then(|path| path.parent()?.name());
                    let is_meant = |path: &Path| match &path[..] {
                        [.., above, _] => names::words(name).len() > 1 && holder.is_none_or(|own| own == above),
                        _ => true,
                    };
                    examples.named(name).filter(|(path, _)| is_meant(path)).collect()
                }
            };
            found.extend(matching.into_iter().filter_map(|(_, example)| self.value(value, *file, example)));
        }
        representatives(found, limits::EXAMPLES, Value::behaviour).0
    }

    fn value(&self, own: &Value, file: FileId, example: &Example) -> Option<Value> {
        let Documentation { schema, is_template, .. } = *self.documentation;
        let documents = yaml::parse(&example.written).ok()?;
        let node = documents.first().filter(|node| node.tag.is_none())?;
        let text = node.text()?;
        let shape = match node.typed(schema)? {
            Typed::Bool(holds) => Shape::Bool(holds),
            Typed::Int { value, octal } => Shape::Int { value, octal },
            Typed::Float(value) => Shape::Float(value),
            // `<name>` is a blank to fill in.
            Typed::Text if !text.is_empty() && !text.contains('<') && !is_template(text) => Shape::Str(text.into()),
            _ => return None,
        };
        let origin = Some(Location { file, span: example.span });
        Some(own.reshaped(shape).with(|facts| (facts.origin, facts.standing) = (origin, Standing::Supposed)))
    }
}

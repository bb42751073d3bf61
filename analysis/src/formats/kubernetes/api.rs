//! The fields of Kubernetes' built-in kinds, and their types.
//!
//! `api.txt` is sorted, and is searched as text, so nothing is parsed at start-up. A line is a name and its `key:type`
//! pairs: an object's fields, or a kind's API versions, the most stable first. `[]` starts a list and `{}` a map.

use std::cell::RefCell;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

static LINES: LazyLock<Vec<(&str, &str)>> =
    LazyLock::new(|| include_str!("api.txt").lines().skip(1).filter_map(|line| line.split_once(' ')).collect());

fn pairs(name: &str) -> impl Iterator<Item = (&'static str, FieldType)> {
    let line = LINES.binary_search_by_key(&name, |line| line.0).map_or("", |index| LINES[index].1);
    line.split(' ').filter_map(|pair| pair.split_once(':')).map(|(key, name)| (key, FieldType(name)))
}

/// A type, by its name in the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FieldType(pub(super) &'static str);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Takes {
    String,
    /// A string of base64.
    Bytes,
    Integer,
    Number,
    Boolean,
    IntOrString,
    Quantity,
    List(FieldType),
    /// Any keys, with values of one type.
    Map(FieldType),
    /// The keys of `FieldType::fields`.
    Object,
    Anything,
}

impl FieldType {
    /// A built-in kind. Without an API version, its most stable one.
    pub fn of_kind(api_version: Option<&str>, kind: &str) -> Option<Self> {
        let mut versions = pairs(kind).filter(|_| !kind.contains('.'));
        versions.find(|(version, _)| api_version.is_none_or(|wanted| wanted == *version)).map(|(_, object)| object)
    }

    /// The type at a path of keys below this one. An empty key stands for a list's item.
    pub fn at(self, path: &[&str]) -> Option<Self> {
        path.iter().try_fold(self, |outer, &key| match outer.takes() {
            Takes::List(item) => key.is_empty().then_some(item),
            Takes::Map(value) => (!key.is_empty()).then_some(value),
            Takes::Anything => Some(outer),
            _ => outer.field(key),
        })
    }

    /// One of an object's. A whole manifest asks for many, so each object that is asked about is indexed.
    pub fn field(self, key: &str) -> Option<Self> {
        type Fields = FxHashMap<&'static str, FieldType>;
        thread_local!(static INDEXED: RefCell<FxHashMap<FieldType, Fields>> = RefCell::default());
        INDEXED.with_borrow_mut(|all| all.entry(self).or_insert_with(|| self.fields().collect()).get(key).copied())
    }

    /// Without its group and version.
    pub fn title(self) -> &'static str {
        self.0.rsplit('.').next().unwrap_or_default()
    }

    /// Those of an object.
    pub fn fields(self) -> impl Iterator<Item = (&'static str, Self)> {
        pairs(self.0)
    }

    pub fn takes(self) -> Takes {
        match self.0 {
            "string" => Takes::String,
            "bytes" => Takes::Bytes,
            "integer" => Takes::Integer,
            "number" => Takes::Number,
            "boolean" => Takes::Boolean,
            "int-or-string" => Takes::IntOrString,
            "quantity" => Takes::Quantity,
            "any" => Takes::Anything,
            name if let Some(item) = name.strip_prefix("[]") => Takes::List(Self(item)),
            name if let Some(value) = name.strip_prefix("{}") => Takes::Map(Self(value)),
            _ => Takes::Object,
        }
    }

    pub fn is_collection(self) -> bool {
        matches!(self.takes(), Takes::List(_) | Takes::Map(_) | Takes::Object)
    }

    pub fn is_scalar(self) -> bool {
        !self.is_collection() && self.takes() != Takes::Anything
    }

    /// The key of an object that holds one scalar and nothing else.
    pub fn only_key(self) -> Option<&'static str> {
        let mut fields = self.fields();
        fields.next().filter(|(_, field)| field.is_scalar() && fields.next().is_none()).map(|(key, _)| key)
    }
}

#[cfg(test)]
mod tests {
    use super::{FieldType, LINES, Takes};

    #[test]
    fn the_table_is_sorted_and_defines_each_object_that_it_names() {
        assert!(LINES.is_sorted_by_key(|line| line.0));
        for (key, field) in LINES.iter().flat_map(|line| super::pairs(line.0)) {
            let inner = FieldType(field.0.trim_start_matches(['[', ']', '{', '}']));
            assert!(inner.takes() != Takes::Object || inner.fields().next().is_some(), "{key}: {field:?}");
        }
    }

    #[test]
    fn a_path_of_a_kind_has_a_type() {
        let takes = |version, kind, path: &str| {
            FieldType::of_kind(version, kind)?.at(&path.split('/').collect::<Vec<_>>()).map(FieldType::takes)
        };
        assert_eq!(takes(Some("apps/v1"), "Deployment", "spec/replicas"), Some(Takes::Integer));
        assert_eq!(takes(None, "Pod", "spec/containers//resources/limits/cpu"), Some(Takes::Quantity));
        assert_eq!(takes(None, "Service", "spec/ports//targetPort"), Some(Takes::IntOrString));
        assert_eq!(takes(None, "Secret", "data/a"), Some(Takes::Bytes));
        assert_eq!(takes(None, "ControllerRevision", "data/a//b"), Some(Takes::Anything));
        assert_eq!(takes(None, "Pod", "spec/containers/name"), None);
        assert_eq!(takes(None, "Pod", "spec/replicas"), None);
        assert_eq!(takes(Some("serving.knative.dev/v1"), "Service", "spec"), None);
    }
}

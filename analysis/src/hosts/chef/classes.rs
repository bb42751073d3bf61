//! Resources and providers that are written as classes in `libraries`.

use std::collections::BTreeSet;

use super::attributes::TABLES;
use super::cookbooks::{Implementation, declared};
use crate::FileId;
use crate::unit::Unit;

/// A class with a parent. Its file stands for it.
struct Class<'u> {
    file: FileId,
    name: &'u str,
    parent: &'u str,
    /// What a recipe may call it.
    kinds: BTreeSet<String>,
}

fn last_segment(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

fn snake_case(name: &str) -> String {
    let words = name.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain(c.to_lowercase()));
    words.collect::<String>().trim_start_matches('_').to_owned()
}

/// Goes by lines, as `declared` does, since the syntax tree keeps only a class's body.
fn classes_in<'u>(unit: &'u Unit<'_>, file: FileId) -> impl Iterator<Item = Class<'u>> {
    let text = unit.file(file).text();
    text.lines().filter_map(move |line| {
        let (name, parent) = line.trim_start().strip_prefix("class ")?.split_once('<')?;
        let (name, parent) = (last_segment(name.trim()), parent.split_whitespace().next()?);
        let keywords = ["provides", "resource_name", "self.resource_name =", "@resource_name ="];
        let given = keywords.into_iter().flat_map(|keyword| declared(text, keyword)).map(str::to_owned);
        // A class that reopens or replaces one of Chef's own resources still writes its file.
        let kinds = given.chain([snake_case(name)]).filter(|kind| !TABLES.resources.has(kind)).collect();
        (!name.is_empty()).then_some(Class { file, name, parent, kinds })
    })
}

/// A class, and those that it inherits from as far as they are in the same cookbook.
fn lineage<'c, 'u>(class: &'c Class<'u>, all: &'c [Class<'u>]) -> Vec<&'c Class<'u>> {
    let parent = |class: &&Class<'_>| {
        let named = all.iter().filter(|other| other.name == last_segment(class.parent) && other.name != class.name);
        // A resource and its provider often share a name.
        named.min_by_key(|other| other.parent.contains("Provider") != class.parent.contains("Provider"))
    };
    std::iter::successors(Some(class), parent).take(all.len()).collect()
}

/// The resources of a cookbook's libraries, each with the names that declare it.
pub(super) fn resources(unit: &Unit<'_>, libraries: &[FileId]) -> Vec<(BTreeSet<String>, Implementation)> {
    let all: Vec<_> = libraries.iter().flat_map(|file| classes_in(unit, *file)).collect();
    let descending_from = |base: &str| -> Vec<_> {
        let lineages = all.iter().map(|class| lineage(class, &all));
        lineages.filter(|line| line.last().is_some_and(|root| root.parent.split("::").any(|it| it == base))).collect()
    };
    let providers = descending_from("Provider");
    let resource = |line: Vec<&Class<'_>>| {
        let (class, root) = (line[0], line[line.len() - 1]);
        let own = providers.iter().filter(|provider| !provider[0].kinds.is_disjoint(&class.kinds));
        let mut parts = Vec::new();
        for part in line.iter().rev().chain(own.flat_map(|provider| provider.iter().rev())) {
            parts.extend((!parts.contains(&part.file)).then_some(part.file));
        }
        // `Chef::Resource::Service` has `service_name`, and `Package` has `package_name`.
        let name_property = Some(format!("{}_name", snake_case(last_segment(root.parent))).into());
        (class.kinds.clone(), Implementation { file: class.file, parts, name_property })
    };
    descending_from("Resource").into_iter().map(resource).collect()
}

//! The charts of a repository, and which depends on which.

use std::sync::Arc;

use renderlint_parser::yaml::Node;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{environments, ignore};
use crate::FileId;
use crate::archive::is_archive;
use crate::paths::{self, file_name, has_extension, parent};
use crate::resources::releases::Release;
use crate::tracker::Tracker;

/// Each alias of a subchart is another way to install all below it, so the ways multiply with the depth.
pub(super) const MAX_ANCESTORS: usize = 4;

#[derive(Default)]
pub(super) struct Charts {
    pub all: Arc<[Chart]>,
    pub claimed: FxHashSet<FileId>,
}

#[derive(Default)]
pub(super) struct Chart {
    pub directory: String,
    pub name: String,
    /// `Chart.yaml`. A lone template has none.
    pub manifest: Option<FileId>,
    /// The file that it is packed in.
    pub archive: Option<FileId>,
    pub is_library: bool,
    pub templates: Vec<FileId>,
    /// Those of the templates that other charts can call into.
    pub partials: Vec<FileId>,
    /// `values.yaml` comes first.
    pub values: Vec<FileId>,
    pub dependencies: Vec<Link>,
    /// The charts that are installed with this very copy.
    pub parents: Vec<Link>,
    /// Those that install it as their top chart.
    pub releases: Vec<Release>,
}

#[derive(Clone)]
pub(super) struct Link {
    pub chart: usize,
    /// Where the parent's values hold the subchart's.
    pub key: String,
    /// It is this very copy, not a published chart of the same name.
    pub is_local: bool,
}

/// Helm writes nothing for such a file.
pub(super) fn is_partial(path: &str) -> bool {
    file_name(path).starts_with('_')
}

impl Chart {
    fn find(unit: &Tracker<'_>, manifest: FileId) -> Self {
        let directory = parent(unit.path(manifest));
        let documents = unit.try_yaml(manifest).unwrap_or_default();
        let field = |key| documents.first()?.get(key)?.text();
        let is_values = |name: &str| {
            has_extension(name, &["yaml", "yml"]) && name.split(['-', '_', '.']).any(|word| word == "values")
        };
        let beside = unit.under(directory).filter(|file| parent(file.path()) == directory);
        let mut values: Vec<_> = beside.filter(|file| is_values(file_name(file.path()))).collect();
        values.sort_by_key(|file| file_name(file.path()) != "values.yaml");
        unit.want(format!("{directory}/templates/"));
        // Helm leaves out hidden files here.
        let templates = unit.under(&format!("{directory}/templates"));
        let is_ignored = ignore::ignored(unit, directory);
        let templates = templates.filter(|file| !file_name(file.path()).starts_with('.') && !is_ignored(file.path()));
        let templates: Vec<_> = templates.map(|file| file.id()).collect();
        Self {
            directory: directory.to_owned(),
            name: field("name").unwrap_or(file_name(directory)).to_owned(),
            manifest: Some(manifest),
            archive: unit.archive_of(manifest),
            is_library: field("type") == Some("library"),
            partials: templates.iter().copied().filter(|&file| is_partial(unit.path(file))).collect(),
            templates,
            values: values.iter().map(|file| file.id()).collect(),
            ..Self::default()
        }
    }

    /// The directory that holds it, or its archive.
    pub fn home(&self) -> &str {
        Some(parent(&self.directory)).filter(|outer| is_archive(outer)).map_or(parent(&self.directory), parent)
    }

    /// Whether it is a library whose templates are those that a dependency on this version gets.
    pub fn is_library_for(&self, unit: &Tracker<'_>, wanted: Option<&str>) -> bool {
        let major = |version: &str| {
            version.split(|c: char| !c.is_ascii_digit()).find(|part| !part.is_empty()).map(str::to_owned)
        };
        let own = || major(unit.try_yaml(self.manifest?).ok()?.first()?.get("version")?.text()?);
        self.is_library && wanted.and_then(major).is_none_or(|wanted| own() == Some(wanted))
    }

    pub fn declared_dependencies(&self, unit: &Tracker<'_>) -> Vec<Node> {
        let requirements = unit.find(&format!("{}/requirements.yaml", self.directory)).map(|file| file.id());
        let listed = |file| Some(unit.try_yaml(file).ok()?.first()?.get("dependencies")?.items().to_vec());
        self.manifest.into_iter().chain(requirements).filter_map(listed).flatten().collect()
    }

    /// The declaration of the dependency whose values lie under a key.
    pub fn declared_as(&self, unit: &Tracker<'_>, key: &str) -> Option<Node> {
        let is_it = |node: &Node| node.get("alias").or(node.get("name")).and_then(Node::text) == Some(key);
        self.declared_dependencies(unit).into_iter().find(is_it)
    }
}

impl Charts {
    pub fn load(unit: &Tracker<'_>) -> Self {
        let is_dependency =
            |path: &str| is_archive(path) && unit.find(&format!("{}/Chart.yaml", parent(parent(path)))).is_some();
        let archives = unit.files().filter(|file| is_dependency(file.path()) && unit.text(file.id()).is_some());
        let files = unit.files().chain(archives.flat_map(|archive| unit.under(archive.path())));
        let manifests = files.filter(|file| file.path().ends_with("/Chart.yaml"));
        let mut all: Vec<Chart> = manifests.map(|file| Chart::find(unit, file.id())).collect();
        let claimed: FxHashSet<_> =
            all.iter().flat_map(|chart| chart.templates.iter().chain(&chart.values)).copied().collect();
        // One among another's templates is that chart's output.
        all.retain(|chart| chart.manifest.is_some_and(|manifest| !claimed.contains(&manifest)));
        let index = Index::of(&all);
        let links: Vec<_> = all.iter().map(|chart| index.dependencies(unit, chart)).collect();
        for (index, dependencies) in links.into_iter().enumerate() {
            for link in dependencies.iter().filter(|link| link.is_local) {
                all[link.chart].parents.push(Link { chart: index, ..link.clone() });
            }
            all[index].dependencies = dependencies;
        }
        if !all.is_empty() {
            environments::assign(unit, &mut all);
        }
        Self { all: all.into(), claimed }
    }

    /// The other charts whose named templates a chart can call, those that win last.
    pub fn in_reach<'c>(&'c self, chart: &'c Chart) -> Vec<&'c Chart> {
        let mut found = vec![chart];
        let mut next = 0;
        while let Some(&from) = found.get(next) {
            for link in from.dependencies.iter().chain(&from.parents) {
                let linked = &self.all[link.chart];
                if !found.iter().any(|known| std::ptr::eq(*known, linked)) {
                    found.push(linked);
                }
            }
            next += 1;
        }
        found.into_iter().skip(1).rev().collect()
    }
}

struct Index<'c> {
    all: &'c [Chart],
    by_name: FxHashMap<&'c str, Vec<usize>>,
    by_parent: FxHashMap<&'c str, Vec<usize>>,
}

impl<'c> Index<'c> {
    fn of(all: &'c [Chart]) -> Self {
        let mut index = Self { all, by_name: FxHashMap::default(), by_parent: FxHashMap::default() };
        for (position, chart) in all.iter().enumerate() {
            index.by_name.entry(&chart.name).or_default().push(position);
            index.by_parent.entry(chart.home()).or_default().push(position);
        }
        index
    }

    fn dependencies(&self, unit: &Tracker<'_>, chart: &Chart) -> Vec<Link> {
        let vendored =
            self.by_parent.get(format!("{}/charts", chart.directory).as_str()).map_or(&[][..], Vec::as_slice);
        let resolve = |node: &Node| {
            let field = |key| node.get(key)?.text();
            let path = field("repository").and_then(|url| url.strip_prefix("file://"));
            let directory = path.map(|path| paths::join(&chart.directory, path));
            let is_local =
                |index: usize| vendored.contains(&index) || directory.as_ref() == Some(&self.all[index].directory);
            let shared = |index: usize| paths::closeness(&self.all[index].directory, &chart.directory);
            let others =
                self.by_name.get(field("name")?)?.iter().filter(|&&index| !std::ptr::eq(&self.all[index], chart));
            // An archive is only a copy of the directory that `file://` names.
            let is_unpacked = |index: usize| self.all[index].archive.is_none();
            let others = others.filter(|&&index| is_unpacked(index) || is_local(index));
            let found = *others.max_by_key(|&&index| (is_local(index), is_unpacked(index), shared(index)))?;
            Some(Link { chart: found, key: field("alias").or(field("name"))?.to_owned(), is_local: is_local(found) })
        };
        let mut links: Vec<Link> = chart.declared_dependencies(unit).iter().filter_map(resolve).collect();
        for &index in vendored {
            let is_copy =
                |link: &Link| self.all[index].archive.is_some() && self.all[link.chart].name == self.all[index].name;
            if links.iter().all(|link| link.chart != index && !is_copy(link)) {
                links.push(Link { chart: index, key: self.all[index].name.clone(), is_local: true });
            }
        }
        links
    }
}

//! Where Ansible looks for templates, task files and variable files.

use super::alone::{has_jinja_name, may_be_template};
use super::frame::Context;
use super::layout::is_data;
use crate::FileId;
use crate::interpreter::Call;
use crate::ordered::OrderedSet;
use crate::paths::{ancestors, below, file_name, fits, is_absolute, join, parent};
use crate::tracker::DirEntry;
use crate::unit::Unit;
use crate::value::{Kind, Shape, Standing, Value};

/// Whether a `Value::patterns` string has a part that is not known.
pub(super) fn is_open(pattern: &str) -> bool {
    pattern.contains('{')
}

/// The files below `directory` that a name with unknown parts can mean.
fn matching<'s>(unit: &Unit<'s>, directory: &str, pattern: &str) -> Vec<DirEntry<'s>> {
    let is_rooted = is_absolute(pattern);
    let whole = if is_rooted { join("", pattern) } else { String::new() };
    let end = pattern.rsplit_once('}').map_or("", |(_, end)| file_name(end));
    let fitting = |file: &DirEntry<'_>| match is_rooted {
        _ if !file.path().ends_with(end) => false,
        true => fits(&whole, file.path()),
        false => {
            let from_above =
                below(file.path(), parent(directory)).filter(|_| !pattern.starts_with('{') || pattern.contains('/'));
            below(file.path(), directory).into_iter().chain(from_above).any(|path| fits(pattern, path))
        }
    };
    let is_wholly_unknown =
        || pattern.split('{').all(|part| part.rsplit('}').next().unwrap_or_default().trim_matches('/').is_empty());
    if end.is_empty() && is_wholly_unknown() { Vec::new() } else { unit.under(directory).filter(fitting).collect() }
}

/// The files that an item of `vars_files` can mean. No variable is known yet, so each tag stands for any text.
pub(super) fn variable_files<'s>(unit: &Unit<'s>, directory: &str, name: &str) -> Vec<DirEntry<'s>> {
    let parts = name.split("{{").map(|part| match part.split_once("}}") {
        Some((tag, rest)) if tag.trim() == "playbook_dir" => format!("{directory}{rest}"),
        Some((_, rest)) => format!("{{name}}{rest}"),
        None => part.to_owned(),
    });
    let pattern: String = parts.collect();
    let vars = format!("{directory}/vars");
    if !is_open(&pattern) {
        return [directory, &vars].iter().find_map(|base| unit.find(&join(base, &pattern))).into_iter().collect();
    }
    let whole = join(directory, &pattern);
    let fixed = parent(&whole[..whole.find('{').unwrap_or_default()]);
    let found = matching(unit, if fixed == directory { &vars } else { fixed }, &whole);
    found.into_iter().filter(|file| is_data(file.path())).collect()
}

impl Context<'_> {
    /// The roles that are running, the directories of the files that are, and those of the playbooks.
    pub fn search_path(&self) -> OrderedSet<&str> {
        let run = self.run;
        let roles = self.roles().map(|role| run.repository.roles[role].directory.as_str());
        let files = self.frames().filter_map(|frame| frame.file).map(|file| parent(run.unit.path(file)));
        roles.chain(files).chain(run.bases.iter().copied()).collect()
    }

    /// The first file of this name, or all that fit one with unknown parts. `kind` is the directory for its sort.
    pub fn find(&self, kind: &str, name: &str) -> Vec<FileId> {
        let (unit, name) = (self.run.unit, &*self.run.repository.checkout.real(name));
        if is_absolute(name) {
            let whole = join("", name);
            match whole.find('{') {
                None => return unit.find(&whole).map(DirEntry::id).into_iter().collect(),
                // Most such names are of a user's own files, outside the repository.
                Some(open) if unit.under(parent(&whole[..open])).next().is_none() => return Vec::new(),
                Some(_) => {}
            }
        }
        // So are most that end in a name which no file here has.
        let names = &self.run.repository.file_names;
        if is_open(parent(name))
            && !file_name(name).contains('}')
            && !names.is_empty()
            && !names.contains(file_name(name))
        {
            unit.look_up(file_name(name));
            return Vec::new();
        }
        let mut directories =
            self.search_path().into_iter().map(|directory| ([directory, "/", kind].concat(), directory));
        if !is_open(name) {
            let exact = |(own, directory): (String, &str)| {
                unit.find(&join(&own, name)).or_else(|| unit.find(&join(directory, name)))
            };
            return directories.find_map(exact).map(DirEntry::id).into_iter().collect();
        }
        let found = directories.map(|(own, _)| matching(unit, &own, name)).find(|found| !found.is_empty());
        found.into_iter().flatten().map(DirEntry::id).collect()
    }

    pub fn find_templates(&self, name: &str) -> Vec<FileId> {
        let mut found = self.find("templates", name);
        if found.is_empty() {
            self.want_templates(&self.run.repository.checkout.real(name));
        }
        if is_open(name) {
            let unit = self.run.unit;
            found.retain(|&file| has_jinja_name(unit.path(file)) || may_be_template(unit.file(file)));
        }
        found
    }

    /// Of a name with unknown parts, all in `templates` that may fit is wanted.
    fn want_templates(&self, name: &str) {
        let unit = self.run.unit;
        for directory in self.search_path() {
            let own = format!("{directory}/templates");
            match name.split_once('{') {
                None => [&own, directory].iter().for_each(|base| unit.want(join(base, name))),
                Some(("", _)) if name.ends_with('}') => {}
                Some((start, _)) if !is_absolute(start) && !start.starts_with("..") => {
                    unit.want(join(&own, parent(start)) + "/")
                }
                Some(_) => {}
            }
        }
    }

    /// What Jinja's `include` and `import` mean in the file `from`.
    pub fn find_included(&self, name: &str, from: FileId) -> Vec<FileId> {
        let unit = self.run.unit;
        let found = self.find_templates(name);
        let beside = || ancestors(unit.path(from)).take(4).find_map(|above| unit.find(&join(above, name)));
        if found.is_empty() { beside().map(DirEntry::id).into_iter().collect() } else { found }
    }

    /// A task file is first looked for beside the one that includes it.
    pub fn find_tasks(&self, name: &str, from: FileId) -> Vec<FileId> {
        let unit = self.run.unit;
        match unit.find(&join(parent(unit.path(from)), name)) {
            Some(beside) => vec![beside.id()],
            None => self.find("tasks", name),
        }
    }

    /// The names that `first_found` can give: each that is in the repository, up to the first that surely is.
    pub fn first_found(&self, call: &Call) -> Value {
        let mut names = Vec::new();
        let given = |key| call.keyword(key).cloned().unwrap_or_else(|| Value::list(Vec::new(), None));
        let terms = call.arguments.iter().cloned().chain([given("files")]);
        terms.for_each(|term| candidates(&term, &flattened(&given("paths")), &mut names));
        let mut found = Vec::new();
        for name in names {
            if ["templates", "vars", "tasks", "files"].iter().any(|kind| !self.find(kind, &name).is_empty()) {
                let is_sure = !is_open(&name);
                found.push(Value::str(name));
                if is_sure {
                    break;
                }
            }
        }
        if found.is_empty() { Value::unknown(Kind::Text) } else { Value::one_of(found) }.weakened(Standing::Data)
    }

    /// The repository's own files that `fileglob` gives, and any others.
    pub fn file_glob(&self, call: &Call) -> Value {
        let (unit, checkout) = (self.run.unit, &self.run.repository.checkout);
        let mut paths = Vec::new();
        for pattern in call.arguments.iter().flat_map(flattened).filter(|pattern| !is_open(parent(pattern))) {
            let pattern = checkout.real(&pattern).replace('*', "{any}");
            let of_directory = |directory: String| {
                let whole = join(&directory, &pattern);
                let is_match = |path: &&str| parent(path) == parent(&whole) && fits(&whole, path);
                let fitting = unit.under(parent(&whole)).map(DirEntry::path).filter(is_match);
                Vec::from_iter(fitting.map(|path| Value::str(checkout.value(path))))
            };
            let directories = self.search_path().into_iter().flat_map(|own| [format!("{own}/files"), own.to_owned()]);
            paths.extend(directories.map(of_directory).find(|found| !found.is_empty()).unwrap_or_default());
        }
        let others = paths.is_empty().then(|| Value::unknown(Kind::Text));
        Value::list(paths, others).weakened(Standing::Data)
    }
}

/// The patterns of a string, or of each string in a list.
fn flattened(value: &Value) -> Vec<String> {
    let of_one = |value: &Value| match value.shape() {
        Shape::List(list) => list.items.iter().flat_map(Value::patterns).collect(),
        Shape::Undefined | Shape::Null => Vec::new(),
        _ => value.patterns(),
    };
    value.alternatives().iter().flat_map(of_one).collect()
}

fn candidates(term: &Value, paths: &[String], names: &mut Vec<String>) {
    for term in term.alternatives() {
        match term.shape() {
            Shape::List(list) => list.items.iter().for_each(|item| candidates(item, paths, names)),
            Shape::Map(_) => candidates(&term.field("files"), &flattened(&term.field("paths")), names),
            _ if paths.is_empty() => names.extend(flattened(term)),
            _ => names.extend(flattened(term).iter().flat_map(|file| paths.iter().map(move |path| join(path, file)))),
        }
    }
}

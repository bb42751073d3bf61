//! The modules of a repository, and which of them are roots.

use std::collections::BTreeMap;
use std::sync::Arc;

use renderlint_parser::Source;
use renderlint_parser::ast::{ExprKind, Name};
use renderlint_parser::hcl::{self, Attribute, Block, Document};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::format_smolstr;

use crate::hosts::holds_tests_or_samples;
use crate::paths::{self, has_extension};
use crate::unit::Unit;
use crate::{File, FileId};

#[derive(Default)]
pub(super) struct Repository {
    /// In the order of their directories.
    pub modules: Vec<Module>,
    /// Those that nothing but an example or a test calls.
    pub roots: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Module {
    pub directory: String,
    pub files: Vec<(FileId, Arc<Document>)>,
    /// `.tfvars` files, here or in a directory below that is no module.
    pub value_files: Vec<FileId>,
    /// It is written to be called, so nothing prints its outputs.
    pub is_library: bool,
    /// The file and block of each address: `var.a`, `local.a`, `output.a`, `module.a`, `data.type.a` or `type.a`.
    addresses: FxHashMap<Name, (usize, usize)>,
    /// The `override.tf` files, whose attributes replace those of the same block. The last wins.
    overrides: Vec<(FileId, Arc<Document>)>,
}

fn is_code(path: &str) -> bool {
    has_extension(path, &["tf", "tofu"])
}

fn holds_values(path: &str) -> bool {
    has_extension(path.strip_suffix(".json").unwrap_or(path), &["tfvars"])
}

pub(super) fn is_own(path: &str) -> bool {
    is_code(path) || holds_values(path)
}

/// Where `init` keeps other people's modules.
pub(super) fn is_downloaded(path: &str) -> bool {
    path.contains("/.terraform/") || path.contains("/.terragrunt-cache/")
}

fn parsed(file: &File) -> Arc<Document> {
    file.derived((), || hcl::parse(Source::file(file.text())))
}

/// The file's tree, and a finding for each part of it that is broken.
pub(super) fn document(unit: &Unit<'_>, id: FileId) -> Arc<Document> {
    unit.text(id);
    let document = parsed(unit.file(id));
    let is_lost = document.body.blocks.is_empty() && document.body.attributes.is_empty();
    for error in &document.errors {
        if is_lost { unit.malformed(id, "HCL", error) } else { unit.refuse(id, error) }
    }
    document
}

/// How expressions name a block.
pub(super) fn address(block: &Block) -> Option<Name> {
    Some(match (block.kind.as_str(), block.labels.as_slice()) {
        ("variable", [name]) => format_smolstr!("var.{name}"),
        (kind @ ("module" | "output"), [name]) => format_smolstr!("{kind}.{name}"),
        ("resource", [kind, name]) => format_smolstr!("{kind}.{name}"),
        (mode @ ("data" | "ephemeral"), [kind, name]) => format_smolstr!("{mode}.{kind}.{name}"),
        _ => return None,
    })
}

impl Module {
    pub fn block(&self, address: &str) -> Option<(FileId, &Block)> {
        let &(file, block) = self.addresses.get(address)?;
        Some((self.files[file].0, &self.files[file].1.body.blocks[block]))
    }

    /// The names that follow `var.` or `local.`, unless a broken file may hide some.
    pub fn names_under(&self, handle: &str) -> impl Iterator<Item = Name> {
        let is_whole = self.files.iter().all(|(_, document)| document.errors.is_empty());
        let addresses = self.addresses.keys().filter(move |_| is_whole);
        addresses.filter_map(move |address| Some(address.strip_prefix(handle)?.strip_prefix('.')?.into()))
    }

    pub fn blocks(&self) -> impl Iterator<Item = (FileId, &Block)> {
        self.files.iter().flat_map(|(id, document)| document.body.blocks.iter().map(|block| (*id, block)))
    }

    pub fn local(&self, name: &str) -> Option<(FileId, &Attribute)> {
        let (file, block) = self.block(&format!("local.{name}"))?;
        self.attribute(file, block, name)
    }

    /// That of one of its blocks, or the one that overrides it, with its file.
    pub fn attribute<'m>(&'m self, file: FileId, block: &'m Block, name: &str) -> Option<(FileId, &'m Attribute)> {
        let overriding = self.overrides.iter().rev().find_map(|(file, document)| {
            let mut same = document.body.blocks.iter().filter(|it| it.kind == block.kind && it.labels == block.labels);
            Some((*file, same.find_map(|it| it.body.attribute(name))?))
        });
        overriding.or_else(|| Some((file, block.body.attribute(name)?)))
    }

    /// Whether it is an example or a test of the other, so that its data is no evidence there.
    pub fn only_tries(&self, other: &Self) -> bool {
        let shared = self.directory.split('/').zip(other.directory.split('/')).take_while(|(a, b)| a == b).count();
        self.directory.split('/').skip(shared).any(holds_tests_or_samples)
    }

    fn add(&mut self, id: FileId, document: Arc<Document>) {
        for (index, block) in document.body.blocks.iter().enumerate() {
            let locals = block.body.attributes.iter().filter(|_| block.kind == "locals");
            for address in locals.map(|local| format_smolstr!("local.{}", local.name)).chain(address(block)) {
                self.addresses.entry(address).or_insert((self.files.len(), index));
            }
        }
        self.files.push((id, document));
    }
}

impl Repository {
    pub fn load(unit: &Unit<'_>) -> Self {
        let files = unit.files().filter(|file| is_own(file.path()) && !is_downloaded(file.path()));
        let (code, values): (Vec<_>, Vec<_>) = files.partition(|file| is_code(file.path()));
        unit.preload(code.iter().copied(), |file| drop(parsed(file)));
        let mut modules: BTreeMap<&str, Module> = BTreeMap::new();
        for file in code {
            let directory = paths::parent(file.path());
            let fresh = || Module { directory: directory.to_owned(), ..Module::default() };
            let (module, (stem, extension)) =
                (modules.entry(directory).or_insert_with(fresh), file.path().rsplit_once('.').unwrap_or_default());
            if extension != "tofu" && unit.find(&format!("{stem}.tofu")).is_some() {
                unit.skip(file.id(), "OpenTofu reads the `.tofu` file of the same name in its place".to_owned());
            } else if stem.ends_with("/override") || stem.ends_with("_override") {
                module.overrides.push((file.id(), document(unit, file.id())));
            } else {
                module.add(file.id(), document(unit, file.id()));
            }
        }
        for file in values {
            let path = file.path();
            let directory = path.rmatch_indices('/').map(|(at, _)| &path[..at]).find(|up| modules.contains_key(up));
            if let Some(module) = directory.and_then(|directory| modules.get_mut(directory)) {
                module.value_files.push(file.id());
            }
        }
        let mut repository = Self { modules: modules.into_values().collect(), roots: Vec::new() };
        let callees =
            |caller: &Module| caller.blocks().filter_map(|(_, it)| repository.callee(unit, caller, it)).collect();
        let calls: Vec<Vec<usize>> = repository.modules.iter().map(callees).collect();
        let called: FxHashSet<_> = calls.iter().flatten().copied().collect();
        repository.roots = repository.find_roots(calls);
        for (index, module) in repository.modules.iter_mut().enumerate() {
            module.is_library = called.contains(&index) || module.directory.contains("/modules/");
            let files = Vec::from_iter(module.files.iter().chain(&module.overrides).map(|(file, _)| file));
            unit.define(module.directory.as_str().into(), (files, &module.value_files, module.is_library));
        }
        repository
    }

    /// The local module that a `module` block calls.
    pub fn callee(&self, unit: &Unit<'_>, caller: &Module, block: &Block) -> Option<usize> {
        let ExprKind::Str(source) = &block.body.attribute("source").filter(|_| block.kind == "module")?.value.kind
        else {
            return None;
        };
        let directory = source.starts_with('.').then(|| paths::join(&caller.directory, source))?;
        unit.look_up(&directory);
        self.modules.binary_search_by(|module| module.directory.cmp(&directory)).ok()
    }

    /// `calls` has the callees of each module.
    fn find_roots(&self, mut calls: Vec<Vec<usize>>) -> Vec<usize> {
        for (module, callees) in self.modules.iter().zip(&mut calls) {
            callees.retain(|&callee| !module.only_tries(&self.modules[callee]));
        }
        let mut is_called = vec![false; calls.len()];
        calls.iter().flatten().for_each(|&callee| is_called[callee] = true);
        let (mut roots, mut is_reached) = (Vec::new(), vec![false; calls.len()]);
        // After the uncalled ones come any that only call each other.
        for index in (0..calls.len()).filter(|&index| !is_called[index]).chain(0..calls.len()) {
            roots.extend((!is_reached[index]).then_some(index));
            let mut waiting = vec![index];
            while let Some(next) = waiting.pop() {
                if !std::mem::replace(&mut is_reached[next], true) {
                    waiting.extend(&calls[next]);
                }
            }
        }
        roots
    }
}

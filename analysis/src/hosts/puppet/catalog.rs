//! One unit's run over its classes and defined types, and all that it meets on the way.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use renderlint_parser::ast::{Expr, ExprKind, Name, Stmt};
use renderlint_parser::puppet::{self, Definition, DefinitionKind, Manifest, construct};
use rustc_hash::FxHashMap;

use super::frame::{Frame, Variables};
use super::layout::{Layout, Part};
use super::references::Names;
use super::resources::Declared;
use super::templates::Rendered;
use crate::hosts::memo::Memo;
use crate::interpreter::Calls;
use crate::tracker::Outline;
use crate::unit::Unit;
use crate::value::{Kind, Value};
use crate::{File, FileId, Location, Span};

pub(super) struct Catalog<'a> {
    pub unit: &'a Unit<'a>,
    pub layout: &'a Layout,
    pub part: &'a Part,
    /// The variables of each class that has begun, by its world and name.
    pub classes: RefCell<FxHashMap<(u32, Name), Rc<Variables>>>,
    /// A class that is declared with arguments starts a new world, in which its module's classes run again.
    pub worlds: Cell<u32>,
    /// The behaviour of each declaration that has been followed into a definition.
    pub followed: RefCell<FxHashMap<Name, Vec<u64>>>,
    /// The calls that are rendering a template.
    pub rendering: RefCell<Calls<Location>>,
    pub declared: RefCell<Declared>,
    pub rendered: RefCell<Vec<Rendered>>,
    pub names: Names,
    definitions: RefCell<FxHashMap<(Name, u8), Option<Defined>>>,
    aliases: Memo<Name>,
}

/// A definition, in the manifest that holds it.
#[derive(Clone)]
pub(super) struct Defined {
    pub file: FileId,
    manifest: Arc<Manifest>,
    index: usize,
}

impl std::ops::Deref for Defined {
    type Target = Definition;

    fn deref(&self) -> &Definition {
        &self.manifest.definitions[self.index]
    }
}

impl Defined {
    pub fn at(&self) -> Location {
        Location { file: self.file, span: self.span }
    }
}

fn parsed(file: &File) -> Arc<Manifest> {
    file.derived((), || puppet::parse_manifest(file.text()))
}

/// The statements of the top scope that set defaults for resources, each with its place.
pub(super) fn defaults(manifest: &Manifest) -> impl Iterator<Item = (&Stmt, Span)> {
    manifest.body.iter().filter_map(|statement| match statement {
        Stmt::Do(Expr { kind: ExprKind::Call(call), span }) if call.name == construct::AMEND => {
            Some((statement, *span))
        }
        _ => None,
    })
}

pub(super) fn outline(file: &File) -> Option<Outline> {
    let manifest = parsed(file);
    let definitions = manifest.definitions.iter().map(|definition| (definition.name.clone(), definition.extent));
    let defaults = defaults(&manifest).map(|(_, span)| (construct::AMEND.into(), span));
    Some(Outline::of_code(defaults.chain(definitions), None))
}

impl<'a> Catalog<'a> {
    pub fn new(unit: &'a Unit<'a>, layout: &'a Layout, part: &'a Part) -> Self {
        let (classes, worlds, followed, rendering, declared, rendered, names, definitions, aliases) =
            Default::default();
        Self {
            unit,
            layout,
            part,
            classes,
            worlds,
            followed,
            rendering,
            declared,
            rendered,
            names,
            definitions,
            aliases,
        }
    }

    pub fn compile(&self) {
        self.unit.set_root(Some(self.part.root.as_str().into()));
        for &file in &self.part.manifests {
            self.unit.optional(file, || self.unit.text(file).map(|_| self.run_manifest(file)));
        }
        self.add_sites();
        self.part.templates.iter().for_each(|template| self.analyse_unlinked(*template));
    }

    fn run_manifest(&self, file: FileId) {
        let manifest = self.manifest(file);
        manifest.error.iter().for_each(|error| self.unit.malformed(file, "Puppet", error));
        Frame::new(self, file).run(&manifest.body);
        for defined in self.definitions_in(file) {
            self.unit.standalone(|| match defined.kind {
                DefinitionKind::Class => drop(self.class_variables(0, &defined)),
                DefinitionKind::DefinedType | DefinitionKind::Node => drop(Frame::of(self, &defined).enter(&[])),
                DefinitionKind::Function | DefinitionKind::TypeAlias => {}
            });
        }
    }

    /// Of another unit's manifest, only the entries that are looked up may be used.
    pub fn manifest(&self, file: FileId) -> Arc<Manifest> {
        self.unit.index(file, outline, ());
        parsed(self.unit.part_of(file))
    }

    fn definitions_in(&self, file: FileId) -> impl Iterator<Item = Defined> {
        let manifest = self.manifest(file);
        (0..manifest.definitions.len()).map(move |index| Defined { file, manifest: manifest.clone(), index })
    }

    pub fn definition(&self, name: &str, kind: DefinitionKind) -> Option<Defined> {
        let name = puppet::canonical(name);
        let search = || {
            self.unit.look_up(&name);
            let files = self.layout.candidates(self.unit, &name, kind, &self.part.root);
            let mut all = files.into_iter().flat_map(|file| self.definitions_in(file));
            all.find(|defined| defined.kind == kind && defined.name == name)
        };
        self.definitions.borrow_mut().entry((name.clone(), kind as u8)).or_insert_with(search).clone()
    }

    /// A class's variables in a world. Unless it was declared there, they are those that it has on its own.
    pub fn class_variables(&self, world: u32, class: &Defined) -> Rc<Variables> {
        let known = |world| self.classes.borrow().get(&(world, class.name.clone())).cloned();
        known(world).or_else(|| known(0)).unwrap_or_else(|| {
            // Another unit declares the resources of its own classes.
            let declares = self.part.manifests.contains(&class.file);
            Frame { declares, ..Frame::of(self, class) }.enter(&[]);
            known(0).unwrap_or_default()
        })
    }

    /// Notes that a name, without its sigil, stands for a definition's parameter, if it has one.
    pub fn link_parameter(&self, defined: &Defined, name: &str, from: Location) {
        let parameters = defined.parameters.iter().take_while(|_| self.unit.wants_links(from.file));
        for parameter in parameters.filter(|parameter| parameter.name[1..] == *name) {
            self.unit.link(from, Location { file: defined.file, span: parameter.span });
        }
    }

    /// The sample of a type alias.
    pub fn alias(&self, name: &Name) -> Value {
        let aliased = || {
            let alias = self.definition(name, DefinitionKind::TypeAlias)?;
            let declared = Frame::new(self, alias.file).run(&alias.body)?;
            self.unit.nested(alias.at(), || self.sample(&declared))
        };
        // An alias may refer to itself.
        let any = || Value::unknown(Kind::Any);
        self.aliases.get(name.clone(), any, || aliased().unwrap_or_else(any))
    }
}

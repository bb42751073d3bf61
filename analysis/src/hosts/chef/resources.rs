//! Resource declarations, and the properties that their blocks set.

use renderlint_parser::ast::Name;

use super::attributes::TABLES;
use super::cookbooks::Implementation;
use super::run::Run;
use crate::interpreter::{Call, Interpreter};
use crate::libraries::ruby;
use crate::value::{Closure, Condition, Kind, Shape, Value};
use crate::{Location, limits};

#[derive(Clone)]
pub(super) struct Resource {
    pub kind: Name,
    pub name: Value,
    /// Its type and name, without the block.
    pub at: Location,
    pub block: Option<Location>,
    /// The calls of its block, in their order. Several branches may each set one property.
    pub properties: Vec<Call>,
    /// The properties of the custom resource that it is.
    pub own_properties: Vec<Name>,
    /// It calls a definition, which takes any name for a property.
    pub is_definition: bool,
    /// Where the custom resources that made it are declared, outermost first.
    pub callers: Vec<Location>,
    /// It lies in a custom resource that runs with no caller.
    pub lacks_caller: bool,
    /// The methods that its template can call.
    pub helpers: Vec<(Name, Closure)>,
    /// What it and the custom resources around it notify.
    pub notifies: Vec<Call>,
    pub reached: Condition,
    /// A guard skips it once its file exists.
    pub is_written_once: bool,
    /// Its directory is unknown here, and is known where its custom resource is called.
    pub is_placed_by_callers: bool,
}

impl Resource {
    pub fn settings(&self, property: &str) -> impl Iterator<Item = &Call> {
        self.properties.iter().filter(move |call| call.name == property)
    }

    pub fn get(&self, property: &str) -> Option<Value> {
        let values: Vec<_> = self.settings(property).map(Call::subject).collect();
        (!values.is_empty()).then(|| Value::merged(values))
    }

    pub fn paths(&self) -> Vec<String> {
        self.get("path").unwrap_or_else(|| self.name.clone()).patterns()
    }

    /// A guard, or a wait for a notification, leaves open whether it runs once it is declared.
    pub fn runs_where(&self) -> Condition {
        let has_guard = self.settings("only_if").chain(self.settings("not_if")).next().is_some();
        let is_open = has_guard || self.actions().iter().any(|action| action == "nothing");
        self.reached.clone().and(if is_open { Condition::unknown(self.at, 0) } else { Condition::Always(true) })
    }

    /// Empty for the default action, or for one that we cannot tell.
    pub fn actions(&self) -> Vec<String> {
        let actions = self.get("action").map_or_else(Vec::new, |value| value.each(Value::item_or_self).patterns());
        if actions.iter().any(|action| action.contains('{')) { Vec::new() } else { actions }
    }
}

impl Run<'_> {
    /// A call that sets or gets a property of the resource whose block is running.
    pub fn property(&self, interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
        let mut open = self.open.borrow_mut();
        let resource = open.last_mut()?;
        let is_parameter = resource.is_definition
            && !call.arguments.is_empty()
            && !call.name.contains(['.', '?'])
            && interpreter.engine.functions.find(&call.name, call.style).is_none();
        if !is_parameter && !TABLES.properties.has(&call.name) && !resource.own_properties.contains(&call.name) {
            return None;
        }
        // A block that is no resource's, as that of `with_run_context`, can declare some.
        if TABLES.resources.has(&call.name) && ruby::block(call).is_some() {
            return None;
        }
        if call.arguments.is_empty() {
            let name = ["name", "path"].contains(&call.name.as_str()).then(|| resource.name.clone());
            return resource.get(&call.name).or(name);
        }
        if !interpreter.is_trial() {
            match (call.name.as_str(), ruby::block(call), call.subject().constant()) {
                ("helper", Some(block), Some(name)) => resource.helpers.push((name, Closure::clone(block))),
                ("helpers", Some(block), _) => {
                    let methods = super::run::methods(&block.function.body, block.file);
                    resource.helpers.extend(methods.map(|method| (method.function.name.clone(), method)));
                }
                ("notifies", ..) => resource.notifies.push(call.clone()),
                _ => resource.properties.push(call.clone()),
            }
        }
        Some(call.subject())
    }

    /// A call that declares a resource: one that we know, or any other that has a block and no method of its name.
    pub fn resource(&self, interpreter: &mut Interpreter<'_>, call: &Call) -> Option<Value> {
        let skipped = usize::from(["declare_resource", "edit_resource", "find_resource"].contains(&call.name.as_str()));
        let kind = if skipped == 1 { call.subject().constant()? } else { call.name.clone() };
        let definition = self.index.and_then(|index| self.repository.resource(self.unit, index, &kind));
        let is_known = definition.is_some() || TABLES.resources.has(&kind);
        let is_method = || kind.contains('.') || self.library_method(None, &kind).is_some();
        if !self.rendering.borrow().is_empty() || (!is_known && is_method()) {
            return None;
        }
        let name = call.arguments.get(skipped).filter(|name| !matches!(name.shape(), Shape::Function(_)));
        // A property that we do not read, or a resource that writes no file.
        if !is_known && ruby::block(call).is_none() {
            return name.map(|_| Value::vague(Kind::Any));
        }
        // Without a name, it is a variable of a block around it that we do not model.
        let name = name.cloned().or_else(|| ruby::block(call).map(|_| Value::str("")))?;
        if self.collection.borrow().len() >= limits::RESOURCES.most {
            self.unit.past(limits::RESOURCES, call.spot.at);
        } else if !interpreter.is_trial() {
            let resource = self.declare(interpreter, call, kind, name, definition);
            match definition {
                Some(source) => {
                    self.keep_attributes(interpreter);
                    let before = self.collection.borrow().len();
                    self.under(resource.runs_where(), || self.run_actions(source, Some(&resource)));
                    // A class may render its caller's template in a way that we do not follow, or inherit that.
                    let mut collection = self.collection.borrow_mut();
                    if !source.parts.is_empty() && collection[before..].iter().all(|it| it.kind != "template") {
                        collection.push(resource);
                    }
                }
                // It changes a resource that is declared elsewhere, with properties that we do not see here.
                None if skipped == 1 && call.name != "declare_resource" && resource.get("source").is_none() => {}
                // Its action is given by a call on the result.
                None if skipped == 1 && ruby::block(call).is_none() => {}
                None => self.collection.borrow_mut().push(resource),
            }
        }
        Some(Value::vague(Kind::Any))
    }

    fn declare(
        &self,
        interpreter: &mut Interpreter<'_>,
        call: &Call,
        kind: Name,
        name: Value,
        definition: Option<&Implementation>,
    ) -> Resource {
        let (block, file) = (ruby::block(call), self.unit.part_of(call.spot.at.file));
        let mut head = call.spot.at.span;
        if let Some(text) =
            block.and_then(|block| file.text().get(head.start as usize..block.function.span.start as usize))
        {
            head.end = head.start + text.trim_end().len() as u32;
        }
        definition
            .into_iter()
            .for_each(|to| self.unit.link(file.at(head), Location { file: to.file, span: Default::default() }));
        let instances = self.instances.borrow();
        let resource = Resource {
            kind,
            name,
            at: file.at(head),
            block: block.map(|block| Location { file: block.file, span: block.function.span }),
            properties: Vec::new(),
            own_properties: definition.map_or_else(Vec::new, |source| self.property_names(source)),
            is_definition: definition.is_some_and(|source| self.holds_definitions(source)),
            callers: instances.iter().filter_map(|instance| instance.at).collect(),
            lacks_caller: instances.iter().any(|instance| instance.at.is_none()),
            helpers: Vec::new(),
            notifies: instances.iter().flat_map(|instance| instance.notifies.clone()).collect(),
            reached: interpreter.condition(),
            is_written_once: false,
            is_placed_by_callers: false,
        };
        drop(instances);
        let Some(block) = block else { return resource };
        self.open.borrow_mut().push(resource.clone());
        interpreter.invoke(block, interpreter.local("new_resource").as_slice(), &[]);
        let resource = self.open.borrow_mut().pop().unwrap_or(resource);
        Resource { is_written_once: self.is_written_once(interpreter, &resource), ..resource }
    }
}

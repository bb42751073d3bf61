//! What some code says on any path, taken or not. It tells a slip from a name that is meant.

use std::cell::RefCell;

use renderlint_parser::ast::{CallStyle, Expr, ExprKind, Name, Stmt, Target};
use renderlint_parser::walk::is_in;
use rustc_hash::FxHashSet;

use crate::evidence::Evidence;
use crate::tracker::{BadName, Fault, NameKind, Tracker};
use crate::value::{Shape, Standing, Value};
use crate::{Edit, Location, Span};

#[derive(Default)]
pub(super) struct Mentions {
    /// The variables, parameters and methods that it binds.
    pub bound: FxHashSet<Name>,
    pub variables: Vec<(Name, Span)>,
    pub strings: Vec<(Name, Span)>,
    pub calls: FxHashSet<Name>,
    /// What a test such as Ruby's `defined?` calls.
    pub tested: FxHashSet<Name>,
}

impl Mentions {
    pub fn of(block: &[Stmt]) -> Self {
        let all = RefCell::default();
        Walk(&all).block(block, true);
        all.into_inner()
    }

    pub fn has_string(&self, text: &str) -> bool {
        self.strings.iter().any(|(own, _)| own == text)
    }
}

struct Walk<'m>(&'m RefCell<Mentions>);

impl Walk<'_> {
    /// `is_in` reaches the expressions of a block that lies in an expression, so only an outermost one follows them.
    fn block(&self, block: &[Stmt], is_outermost: bool) {
        let read = |expr: &Expr| _ = is_outermost && is_in(expr, &|expr| self.note(expr));
        for statement in block {
            match statement {
                Stmt::Emit { expr, .. } | Stmt::Do(expr) => read(expr),
                Stmt::Assign { target, value, .. } => {
                    self.target(target);
                    read(value);
                }
                Stmt::If { arms, otherwise } => {
                    for arm in arms {
                        read(&arm.condition);
                        self.block(&arm.body, is_outermost);
                    }
                    self.block(otherwise, is_outermost);
                }
                Stmt::For(each) => {
                    each.key.iter().chain([&each.target]).for_each(|target| self.target(target));
                    each.filter.iter().chain([&each.iterable]).for_each(read);
                    [&each.body, &each.otherwise].into_iter().for_each(|body| self.block(body, is_outermost));
                }
                Stmt::Scope(body) | Stmt::Rescued(body) => self.block(body, is_outermost),
                Stmt::Macro(function) => {
                    let names = function.parameters.iter().map(|it| &it.name).chain([&function.name]);
                    self.0.borrow_mut().bound.extend(names.cloned());
                    self.block(&function.body, is_outermost);
                }
                _ => {}
            }
        }
    }

    fn target(&self, target: &Target) {
        match target {
            Target::Name(name, _) => _ = self.0.borrow_mut().bound.insert(name.clone()),
            Target::Unpack(targets) => targets.iter().for_each(|target| self.target(target)),
            Target::Place(place) => _ = is_in(place, &|expr| self.note(expr)),
        }
    }

    /// Always false, so that the search goes on.
    fn note(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Name(name) => self.0.borrow_mut().variables.push((name.clone(), expr.span)),
            ExprKind::Str(text) => self.0.borrow_mut().strings.push((text.clone(), expr.span)),
            ExprKind::Call(call) => {
                self.0.borrow_mut().calls.insert(call.name.clone());
                if call.style == CallStyle::Test
                    && let [subject] = &call.arguments[..]
                {
                    is_in(subject, &|inner| {
                        if let ExprKind::Call(inner) = &inner.kind {
                            self.0.borrow_mut().tested.insert(inner.name.clone());
                        }
                        false
                    });
                }
            }
            ExprKind::Capture(body) | ExprKind::Sequence(body) => self.block(body, false),
            ExprKind::Lambda(function) => {
                self.0.borrow_mut().bound.extend(function.parameters.iter().map(|it| it.name.clone()));
                self.block(&function.body, false);
            }
            _ => {}
        }
        false
    }
}

/// In a scope that users can add to, a name is bad only beside a near twin.
pub(super) fn beside_twin(unit: &Tracker<'_>, name: BadName, known: impl IntoIterator<Item = Name>) -> Option<BadName> {
    Some(BadName { evidence: Some(Evidence::NearTwin), ..name.near(unit, known) }).filter(|name| name.nearest.is_some())
}

/// A path that the code spells out, with the place where it does. One that is put together from data has none, since
/// the conditions around it may rule out today's parts.
pub(super) fn written_path(unit: &Tracker<'_>, value: &Value, used: Location) -> Option<(Name, Location)> {
    let Shape::Str(path) = value.shape() else { return None };
    let is_whole = |at: &Location| {
        let source = unit.part_of(at.file).text().get(at.span.range());
        at.file == used.file && source.is_some_and(|source| source.trim_matches(['"', '\'']) == path)
    };
    let at = value.facts().origin.filter(is_whole).or((value.standing() == Standing::Fixed).then_some(used))?;
    (value.standing() <= Standing::Data && !value.has_secret() && !path.contains('{')).then(|| (path.clone(), at))
}

/// A template that is none of the `known` files, one of which may be it with an extension.
pub(super) fn missing_file<'k>(
    unit: &Tracker<'_>,
    name: &str,
    at: Location,
    known: impl Iterator<Item = &'k str>,
) -> BadName {
    let (bad, known) = (BadName::new(NameKind::Template, name.into(), at, Fault::Undefined), Vec::from_iter(known));
    match known.iter().find(|file| file.rsplit_once('.').is_some_and(|(stem, _)| stem == name)) {
        Some(&file) => bad.meaning(unit, file.into(), true),
        None => bad.near(unit, known.into_iter().map(Name::from)),
    }
}

/// The word with an `@` before it is a variable that the template has.
pub(super) fn lacking_sigil(name: BadName) -> BadName {
    let text = format!("@{}", name.name);
    let (nearest, title) = (Some(text.as_str().into()), format!("Change to `{text}`"));
    BadName { nearest, cure: Some((title, Edit { at: name.at, text })), ..name }
}

/// A bare word of an ERB template that is neither Ruby's, the template's own, nor one that it asks about first.
pub(super) fn undefined_in_ruby(template: &[Stmt], name: &Name, at: Location) -> Option<BadName> {
    let own = (!crate::libraries::ruby::is_built_in(name)).then(|| Mentions::of(template))?;
    let is_open = own.calls.iter().any(|call| crate::libraries::ruby::adds_methods(call));
    let is_meant = is_open || own.bound.contains(name) || own.tested.contains(name) || own.has_string(name);
    (!is_meant).then(|| BadName::new(NameKind::Variable, name.clone(), at, Fault::Undefined))
}

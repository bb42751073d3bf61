//! Makes a site of each text that lands in an argument.

use renderlint_parser::Embedding;
use renderlint_parser::ast::{Expr, ExprKind, Name, Stmt};
use renderlint_parser::hcl::{Block, Body};
use renderlint_parser::walk::is_in;

use super::documents::Payload;
use super::landings::Landing::{self, *};
use super::landings::{Audience, PROVIDERS, landing};

use super::providers;
use super::run::{Object, RootPlan, each_pair};
use super::variables::is_set;
use crate::Location;
use crate::formats::{self, Clues, Format, SHELL};
use crate::libraries::hcl::ENGINE;
use crate::resources::commands;
use crate::site::{Sink, Site};
use crate::value::{Condition, Kind, Mark, Piece, Shape, Spot, Standing, Value};

const USER_DATA: &str = "instance user data, which any process there and many users of the account can read";

/// The type of the resource or provisioner that an inner block belongs to.
fn kind_of<'b>(block: &'b Block, outer: &'b str) -> &'b str {
    block.labels.first().filter(|_| block.kind == "provisioner").map_or(outer, Name::as_str)
}

/// Where and how one value is written.
#[derive(Clone, Copy)]
pub(super) struct Target {
    /// The resource.
    pub at: Location,
    /// The expression that gives the value.
    pub spot: Spot,
    pub dormant: bool,
    pub keeps_first: bool,
    pub format: Option<&'static Format>,
}

type Names = [(Name, Value)];

/// Whether the expression renders text that counts even if it reaches no known sink.
pub(super) fn may_render(expr: &Expr) -> bool {
    is_in(expr, &|expr| match &expr.kind {
        ExprKind::Call(call) => matches!(call.name.trim_start_matches("core::"), "templatefile" | "templatestring"),
        ExprKind::Capture(body) => {
            matches!(body.first(), Some(Stmt::Text { text, .. }) if text.starts_with("{\""))
                || body.iter().any(|it| matches!(it, Stmt::Text { text, .. } if text.contains('\n')))
                || body.iter().any(|it| matches!(it, Stmt::For(_) | Stmt::If { .. }))
        }
        _ => false,
    })
}

/// Whether the block has to be evaluated.
pub(super) fn matters(block: &Block) -> bool {
    let kind = if block.labels.len() == 2 { &block.labels[0] } else { &block.kind };
    kind == "module" || providers::renders(kind) || (kind != "variable" && has_work(kind, &block.body))
}

fn has_work(kind: &str, body: &Body) -> bool {
    body.attributes.iter().any(|one| landing(kind, &one.name).is_some() || may_render(&one.value))
        || body.blocks.iter().any(|inner| has_work(kind_of(inner, kind), &inner.body))
}

impl<'a> RootPlan<'a> {
    /// Shows `visit` each block inside `body` with the names in scope, a `dynamic` one once for each item.
    pub fn each_inner(&self, object: &Object<'a>, body: &Body, names: &Names, visit: &mut dyn FnMut(&Block, &Names)) {
        for block in &body.blocks {
            let (Some(items), Some(content)) = (block.body.attribute("for_each"), block.body.blocks("content").next())
            else {
                visit(block, names);
                continue;
            };
            let iterator = match block.body.attribute("iterator").map(|iterator| &iterator.value.kind) {
                Some(ExprKind::Name(name)) => name.clone(),
                _ => block.labels.first().cloned().unwrap_or_default(),
            };
            let collection = self.evaluate(&object.instance, object.file, names, &items.value);
            let exists = self.guard(object, names, &items.value, &collection);
            for (key, item) in each_pair(&collection, (names.len() - object.bindings.len()) / 2) {
                let each = Value::map(vec![("key".into(), key), ("value".into(), item)], None);
                visit(content, &[names, &[exists.clone(), (iterator.clone(), each)]].concat());
            }
        }
    }

    pub fn is_ignored(&self, object: &Object<'a>, name: &str) -> bool {
        let mut ignored =
            object.block.body.blocks("lifecycle").filter_map(|rules| rules.body.attribute("ignore_changes"));
        let names_it = |expr: &Expr| match &expr.kind {
            ExprKind::Name(word) | ExprKind::Str(word) | ExprKind::Field(_, word) => word == name || word == "all",
            _ => false,
        };
        ignored.any(|ignored| is_in(&ignored.value, &names_it))
    }

    /// Makes the sites of one block.
    pub fn apply(&self, object: &Object<'a>) {
        if providers::renders(object.kind()) {
            return drop(self.rendered(object));
        }
        self.apply_to(object, object.kind(), object.block, &object.bindings, false);
    }

    fn apply_to(&self, object: &Object<'a>, kind: &str, block: &Block, names: &Names, is_ignored: bool) {
        let evaluate = |name: &str| match std::ptr::eq(block, object.block) {
            true => self.argument(object, name),
            false => Some(self.evaluate(&object.instance, object.file, names, &block.body.attribute(name)?.value)),
        };
        let is_followed = self.callee(object).is_some() || (kind == "output" && object.instance.caller.is_some());
        for argument in &block.body.attributes {
            let landing = landing(kind, &argument.name).filter(|_| !is_followed && object.block.kind != "data");
            let is_wanted = landing.is_some() || may_render(&argument.value);
            let Some(value) = is_wanted.then(|| evaluate(&argument.name)).flatten() else { continue };
            let keeps_first = is_ignored || self.is_ignored(object, &argument.name);
            if keeps_first {
                value.walk(|part| {
                    self.each_document(part, |document| document.keeps_first.set(true));
                    part.has_reads()
                });
            }
            let spot = Spot::of(&argument.value, object.file, Embedding::File);
            let dormant = object.dormant || self.is_dormant(names);
            let target = Target { at: object.head(), spot, dormant, keeps_first, format: None };
            landing.into_iter().for_each(|landing| self.land(landing, &value, target, object, &evaluate));
        }
        if block.body.blocks.iter().any(|inner| has_work(kind_of(inner, kind), &inner.body)) {
            self.each_inner(object, &block.body, names, &mut |inner, names| {
                // A provisioner runs once.
                let is_ignored = is_ignored || inner.kind == "provisioner" || self.is_ignored(object, &inner.kind);
                self.apply_to(object, kind_of(inner, kind), inner, names, is_ignored);
            });
        }
    }

    fn land(
        &self,
        landing: &'static Landing,
        value: &Value,
        target: Target,
        object: &Object<'a>,
        beside: &dyn Fn(&str) -> Option<Value>,
    ) {
        let path = |name: &str| beside(name).and_then(|path| path.first_pattern());
        let named = |value: &Value, name: Option<&str>, place: &'static str, audience: &Audience| {
            let format = formats::detect(&Clues { destination: name, ..Clues::default() }).map(|found| found.format);
            let sink = if *audience == Audience::Many { Sink::Exposed } else { Sink::Document };
            self.write(value, Target { format, ..target }, &|_| sink(place));
        };
        let entries = || value.items().known.into_iter().filter_map(|(key, text)| Some((key.constant()?, text)));
        let texts = || value.item_or_self();
        match landing {
            UserData => self.write_boot(value, target, &|_| Sink::Exposed(USER_DATA)),
            Metadata => entries()
                .filter(|(key, _)| PROVIDERS.metadata_keys.has(key))
                .for_each(|(_, text)| self.write_boot(&text, target, &|_| Sink::Exposed(USER_DATA))),
            BootDisk => self.write_boot(value, target, &|_| Sink::Document("a cloud-init disk")),
            LocalFile => self.write(value, target, &|is_marked| self.local_file(object, target.spot, is_marked)),
            Upload => self.write(value, target, &|_| super::files::of_unknown_mode(path("destination"))),
            Command => {
                let is_shell = |program: Name| program.ends_with("sh") && !program.ends_with("pwsh");
                let is_shell = beside("interpreter").is_none_or(|words| words.item(0).constant().is_some_and(is_shell));
                let steps = commands::steps(&texts(), beside("working_dir").as_ref(), target.spot.at);
                steps.into_iter().for_each(|step| self.unit.add_step(step));
                let sink = |is_marked| match is_marked || value.kind() == Kind::List {
                    true => Sink::Document("a provisioner's command"),
                    false => Sink::Exposed("a provisioner's command, which the apply prints"),
                };
                self.write(&texts(), Target { format: is_shell.then_some(&SHELL), ..target }, &sink);
            }
            Output => {
                let sink = |is_marked| match is_marked || is_set(object.block, "sensitive") || self.root.is_library {
                    true => Sink::Document("an output"),
                    false => Sink::Exposed("an output that is not `sensitive`, which every apply prints"),
                };
                let documents =
                    self.payloads(value).into_iter().filter(|text| self.documents.find(&text.value).is_some());
                documents.for_each(|text| self.add_site(&text, target, &sink));
            }
            Files(place, audience) => entries().for_each(|(name, text)| named(&text, Some(&name), place, audience)),
            Named(place, argument, audience) => named(value, path(argument).as_deref(), place, audience),
            Typed(place, format) => {
                self.write(&texts(), Target { format: Some(format), ..target }, &|_| Sink::Document(place))
            }
        }
    }

    /// `sink` is told whether a plan hides the text.
    pub fn write(&self, value: &Value, target: Target, sink: &dyn Fn(bool) -> Sink) {
        self.payloads(value).iter().for_each(|payload| self.add_site(payload, target, sink));
    }

    pub fn add_site(&self, Payload { value, drops_returns }: &Payload, target: Target, sink: &dyn Fn(bool) -> Sink) {
        let (document, facts) = (self.documents.find(value), value.facts());
        let mut pieces = match (value.shape(), facts.origin) {
            (Shape::Text(text), _) => text.pieces.clone(),
            _ if value.has_secret() || value.has_reads() => vec![Piece::operand(value.clone(), target.spot)],
            (Shape::Str(text), Some(origin)) if text.contains("\r\n") => vec![Piece::Literal(text.clone(), origin)],
            _ => return,
        };
        if *drops_returns {
            pieces = Piece::rewritten(&pieces, &mut |piece| match piece {
                Piece::Literal(text, at) => vec![Piece::Literal(text.replace('\r', "").into(), *at)],
                _ => vec![piece.clone()],
            });
        }
        let dormant = target.dormant
            || facts.standing == Standing::Supposed
            || document.as_ref().is_some_and(|d| d.dormant.get());
        // A lone tag passes null on.
        if !dormant && pieces.len() > 1 {
            self.refuse_holes(&pieces, &[Kind::Null], "test for it, or give it a default");
        }
        if dormant || !facts.reads.is_empty() {
            pieces = vec![Piece::any_of([pieces], dormant, facts.reads.clone(), target.spot.at)];
        }
        let is_stripped = facts.secret.as_ref().is_some_and(|secret| matches!(secret.mark, Mark::Stripped(_)));
        let is_marked = self.has_mark(value) || (!is_stripped && document.as_ref().is_some_and(|d| d.is_marked));
        document.iter().for_each(|document| document.is_settled.set(true));
        self.unit.add_site(Site {
            at: Some(target.at),
            template: document.as_ref().and_then(|document| document.template),
            reached: document.as_ref().map_or(Condition::Always(true), |document| document.reached.clone()),
            format: target.format.or(document.and_then(|document| document.format.get())),
            keeps_first: target.keeps_first,
            ..Site::new(&ENGINE, Value::output(pieces), sink(is_marked))
        });
    }

    /// Text that was rendered and reached no known sink is judged by itself.
    pub fn write_the_rest(&self) {
        for document in self.documents.all.take() {
            if !document.is_settled.get() {
                let (at, keeps_first) = (document.at, document.keeps_first.get());
                let target =
                    Target { at, spot: Spot::at(at), dormant: document.dormant.get(), keeps_first, format: None };
                self.write_boot(&document.value, target, &|_| Sink::Document("a value that Terraform passes on"));
            }
        }
    }
}

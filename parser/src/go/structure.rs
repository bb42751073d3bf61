//! Nests actions into blocks.

use std::mem::take;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::lex::{Action, Kind, Token};
use super::pipeline::{Parsed, Parser, Pipeline, call};
use super::{DOT, ROOT};
use crate::ast::{Arm, Block, CallStyle, Expr, ExprKind, Function, Loop, Name, Parameter, Stmt, SyntaxError, Target};
use crate::blocks::{Blocks, Head};
use crate::{Source, Span};

/// Holds the value of a `with` until it is tested. No template can write this name.
const HELD: &str = ":";

/// The variables in scope.
#[derive(Default)]
pub(super) struct Variables {
    declared: Vec<Name>,
    counts: FxHashMap<Name, usize>,
}

impl Variables {
    pub fn declare(&mut self, name: &Name) {
        self.declared.push(name.clone());
        *self.counts.entry(name.clone()).or_default() += 1;
    }

    pub fn has(&self, name: &str) -> bool {
        self.counts.get(name).is_some_and(|count| *count > 0)
    }

    fn truncate(&mut self, length: usize) {
        for name in self.declared.drain(length.min(self.declared.len())..) {
            self.counts.entry(name).and_modify(|count| *count -= 1);
        }
    }
}

enum Control {
    /// The arms that are complete, and the condition of the one being read.
    If {
        prelude: Option<Stmt>,
        arms: Vec<Arm>,
        condition: Option<Expr>,
    },
    With(Pipeline),
    Range(Pipeline),
    /// A `block` also has the call that it stands for.
    Define(Name, Option<Stmt>),
}

struct Opened {
    control: Control,
    /// The body before `else`.
    first: Option<Block>,
    /// It was opened by an `else`, so its `end` ends the outer block too.
    is_chained: bool,
}

/// What an open block changed for the actions inside it.
struct Frame {
    variables: usize,
    /// A named template sees none of the variables around it.
    hidden: Option<Variables>,
    is_in_loop: bool,
}

pub(super) struct Builder<'s> {
    source: Source<'s>,
    blocks: Blocks<Opened>,
    frames: Vec<Frame>,
    variables: Variables,
}

fn variable(name: &str, span: Span) -> Expr {
    Expr { kind: ExprKind::Name(name.into()), span }
}

fn declare(name: &str, at: Span, value: Expr) -> Stmt {
    Stmt::Assign { target: Target::Name(name.into(), at), value, declares: true }
}

fn unknown(span: Span) -> Expr {
    Expr { kind: ExprKind::Opaque(Vec::new()), span }
}

/// The body, in a scope of its own if it needs one.
fn scoped(body: Block) -> Block {
    let declares = body.iter().any(|statement| matches!(statement, Stmt::Assign { declares: true, .. }));
    if declares { vec![Stmt::Scope(body)] } else { body }
}

fn is_path(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Field(whole, _) => is_path(whole),
        kind => matches!(kind, ExprKind::Name(_)),
    }
}

fn with(pipeline: Pipeline, mut body: Block, otherwise: Block) -> Block {
    let (mut prelude, mut condition) = pipeline.split();
    let span = condition.span;
    if !is_path(&condition) {
        prelude = Some(declare(HELD, span, std::mem::replace(&mut condition, variable(HELD, span))));
    }
    body.insert(0, declare(DOT, span, condition.clone()));
    let arms = vec![Arm { condition, body: scoped(body) }];
    scoped(prelude.into_iter().chain([Stmt::If { arms, otherwise }]).collect())
}

fn range(pipeline: Pipeline, body: Block, otherwise: Block, tag: Span) -> Stmt {
    let Pipeline { mut targets, declares, value: iterable } = pipeline;
    let mut prelude = Block::new();
    // The loop gives its items to `own`, where it is not to declare the template's variable.
    let mut target = |(name, at): (Name, Span), own: &str| {
        if declares && own != DOT {
            return Target::Name(name, at);
        }
        prelude.push(Stmt::Assign { target: Target::Name(name, at), value: variable(own, at), declares });
        Target::Name(own.into(), iterable.span)
    };
    let item = targets.pop().map_or(Target::Name(DOT.into(), iterable.span), |item| target(item, DOT));
    let key = targets.pop().map(|key| target(key, HELD));
    prelude.extend(body);
    Stmt::For(Box::new(Loop { target: item, key, iterable, filter: None, body: prelude, otherwise, tag }))
}

impl Head for Opened {
    fn levels(&self) -> usize {
        1
    }

    fn finish(self, last: Block, tag: Span, whole: Span, parent: &mut Block) {
        let (body, otherwise) = match self.first {
            Some(first) => (first, scoped(last)),
            None => (last, Block::new()),
        };
        match self.control {
            Control::If { prelude, mut arms, condition } => {
                arms.reserve_exact(1);
                arms.extend(condition.map(|condition| Arm { condition, body: scoped(body) }));
                parent.extend(scoped(prelude.into_iter().chain([Stmt::If { arms, otherwise }]).collect()));
            }
            Control::With(pipeline) => parent.extend(with(pipeline, body, otherwise)),
            Control::Range(pipeline) => parent.push(range(pipeline, body, otherwise, tag)),
            Control::Define(name, call) => {
                let parameters =
                    [DOT, ROOT].map(|name| Parameter { name: name.into(), default: None, span: tag }).into();
                let function = Arc::new(Function { name, parameters, body, captures: true, span: tag });
                parent.push(Stmt::Do(Expr { kind: ExprKind::Lambda(function), span: whole }));
                parent.extend(call);
            }
        }
    }
}

impl<'s> Builder<'s> {
    pub fn new(source: Source<'s>) -> Self {
        Self { source, blocks: Blocks::new(), frames: Vec::new(), variables: Variables::default() }
    }

    pub fn stopped(&self) -> bool {
        self.blocks.stopped()
    }

    pub fn text(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            self.blocks
                .push(Stmt::Text { text: self.source.text[range.clone()].into(), span: self.source.span(range) });
        }
    }

    pub fn action(&mut self, action: Action, tokens: &[Token]) {
        let tag = self.source.span(action.range);
        if action.is_comment {
            return action.error.into_iter().for_each(|error| self.blocks.report(error));
        }
        let declared = self.variables.declared.len();
        let mut parser = Parser { source: self.source, tokens, tag, variables: &mut self.variables };
        let (keyword, start) = parser.keyword().unwrap_or(("", tag));
        let continued = if keyword == "else" { parser.keyword().map(|(word, _)| word) } else { None };
        let mut name = Name::default();
        let read =
            action.error.map_or_else(|| arguments(&mut parser, continued.unwrap_or(keyword), start, &mut name), Err);
        let is_broken = read.is_err();
        let pipeline = read.unwrap_or_else(|error| {
            self.blocks.report(error);
            // Its variables are not reported again.
            let variables = tokens.iter().filter(|token| token.kind == Kind::Variable);
            variables.for_each(|token| self.variables.declare(&self.source.text[token.start..token.end].into()));
            Pipeline::of(unknown(tag))
        });
        let mut open = |control| self.open(control, tag, declared, is_broken, false);
        match keyword {
            "if" => open(conditional(pipeline)),
            "with" => open(Control::With(pipeline)),
            "range" => open(Control::Range(pipeline)),
            "block" => open(Control::Define(name, Some(Stmt::Emit { expr: pipeline.value, tag }))),
            "define" => {
                open(Control::Define(name, None));
                self.refuse_if(self.frames.len() > 1 && !is_broken, tag, "`define` cannot stand inside a block");
            }
            "else" => self.otherwise(continued, pipeline, tag, is_broken),
            "end" => self.end(tag),
            "break" | "continue" => {
                let is_in_loop = self.frames.last().is_some_and(|frame| frame.is_in_loop);
                self.refuse_if(!is_in_loop && !is_broken, tag, &format!("`{keyword}` is outside `range`"));
                if is_in_loop {
                    self.blocks.push(if keyword == "break" { Stmt::Break } else { Stmt::Continue });
                }
            }
            _ => self.blocks.push(match pipeline.split() {
                (Some(assignment), _) => assignment,
                (None, expr) => Stmt::Emit { expr, tag },
            }),
        }
    }

    fn refuse_if(&mut self, is_wrong: bool, tag: Span, message: &str) {
        if is_wrong {
            self.blocks.report(SyntaxError::new(tag, message));
        }
    }

    fn open(&mut self, control: Control, tag: Span, variables: usize, is_broken: bool, is_chained: bool) {
        let is_template = matches!(control, Control::Define(..));
        let is_in_loop = matches!(control, Control::Range(_))
            || !is_template && self.frames.last().is_some_and(|frame| frame.is_in_loop);
        self.frames.push(Frame { variables, hidden: is_template.then(|| take(&mut self.variables)), is_in_loop });
        self.blocks.open(Opened { control, first: None, is_chained }, "end", tag, is_broken || is_chained);
    }

    fn otherwise(&mut self, continued: Option<&str>, pipeline: Pipeline, tag: Span, is_broken: bool) {
        let Some(open) = self.blocks.clause("else", tag, |_| true) else { return };
        match (&mut open.head.control, continued) {
            (Control::Define(..), _) => return self.refuse_if(!is_broken, tag, "expected `end`, found `else`"),
            _ if open.head.first.is_some() => return self.refuse_if(!is_broken, tag, "expected `end`, found `else`"),
            (Control::If { arms, condition, .. }, Some("if")) if pipeline.targets.is_empty() => {
                let body = scoped(take(&mut open.body));
                return arms.extend(condition.replace(pipeline.value).map(|condition| Arm { condition, body }));
            }
            _ => open.head.first = Some(take(&mut open.body)),
        }
        let variables = self.variables.declared.len();
        match (&open.head.control, continued) {
            (Control::If { .. }, Some("if")) => self.open(conditional(pipeline), tag, variables, is_broken, true),
            (Control::With(_), Some("with")) => self.open(Control::With(pipeline), tag, variables, is_broken, true),
            (Control::Range(_), None) => {
                if let [.., outer, own] = &mut self.frames[..] {
                    own.is_in_loop = outer.is_in_loop;
                } else if let [own] = &mut self.frames[..] {
                    own.is_in_loop = false;
                }
            }
            (_, Some(word)) => {
                self.refuse_if(!is_broken, tag, &format!("`else {word}` cannot continue this block"));
                self.open(Control::With(pipeline), tag, variables, true, true);
            }
            (_, None) => {}
        }
    }

    fn end(&mut self, tag: Span) {
        let mut goes_on = true;
        while take(&mut goes_on) {
            self.blocks.close("end", tag, |open| {
                goes_on = open.head.is_chained;
                None
            });
            if let Some(frame) = self.frames.pop() {
                self.variables = frame.hidden.unwrap_or_else(|| take(&mut self.variables));
                self.variables.truncate(frame.variables);
            }
        }
    }

    pub fn finish(self) -> (Block, Vec<SyntaxError>) {
        let end = self.source.text.len();
        let (mut body, errors) = self.blocks.finish(self.source.span(end..end));
        let mut nested = Block::new();
        if self.source.text.contains("block") {
            body.iter().for_each(|statement| hoist(statement, false, &mut nested));
        }
        body.extend(nested);
        (body, errors)
    }
}

/// Copies the templates that `block` defines inside other blocks.
fn hoist(statement: &Stmt, is_nested: bool, found: &mut Block) {
    let inside: Vec<&Block> = match statement {
        Stmt::Do(Expr { kind: ExprKind::Lambda(function), .. }) => {
            found.extend(is_nested.then(|| statement.clone()));
            vec![&function.body]
        }
        Stmt::If { arms, otherwise } => arms.iter().map(|arm| &arm.body).chain([otherwise]).collect(),
        Stmt::For(each) => vec![&each.body, &each.otherwise],
        Stmt::Scope(body) => vec![body],
        _ => return,
    };
    inside.into_iter().flatten().for_each(|statement| hoist(statement, true, found));
}

fn conditional(pipeline: Pipeline) -> Control {
    let (prelude, condition) = pipeline.split();
    Control::If { prelude, arms: Vec::new(), condition: Some(condition) }
}

/// What follows the keyword at `start`. A template's name goes to `name`.
fn arguments(parser: &mut Parser<'_>, keyword: &str, start: Span, name: &mut Name) -> Parsed<Pipeline> {
    match keyword {
        "" | "if" | "with" | "range" => parser.whole(keyword == "range"),
        "define" | "template" | "block" => {
            let (text, span) = parser.template_name()?;
            name.clone_from(&text);
            let mut arguments = vec![Expr { kind: ExprKind::Str(text), span }];
            match keyword {
                "define" => parser.end()?,
                "template" if parser.tokens.is_empty() => {}
                _ => arguments.push(parser.whole(false)?.into_expr()),
            }
            let span = arguments.iter().fold(start, |span, argument| span.to(argument.span));
            Ok(Pipeline::of(Expr { kind: call("template".into(), CallStyle::Function, arguments), span }))
        }
        _ => parser.end().map(|()| Pipeline::of(unknown(start))),
    }
}

//! Methods, blocks and lambdas.

use std::sync::Arc;

use ruby_prism::{Node, ParametersNode};
use smol_str::format_smolstr;

use super::lower::{Lower, call, name, text, unknown, unwritten};
use crate::Span;
use crate::ast::{Block, CallStyle, Expr, ExprKind, Function, Name, Parameter, Stmt, Target};

/// How many early returns of one function become branches.
const MAX_GUARDS: usize = 8;

/// A parameter that no Ruby can name.
const KEYWORDS: &str = "(keywords)";

/// Makes each early return the last statement of a branch, since a function's value is that of its last statement.
fn without_returns(mut body: Block, guards: usize) -> Block {
    let returns = |block: &Block| matches!(block[..], [.., Stmt::Do(_), Stmt::Continue]);
    if returns(&body) {
        body.pop();
    }
    let is_guard = |statement: &Stmt| match statement {
        Stmt::If { arms, otherwise } => otherwise.is_empty() && arms.iter().all(|arm| returns(&arm.body)),
        _ => false,
    };
    let guard = body.iter().position(is_guard).filter(|_| guards > 0);
    let rest = guard.map(|at| body.split_off(at + 1));
    if let Some(Stmt::If { arms, otherwise }) = body.last_mut() {
        for arm in arms {
            arm.body = without_returns(std::mem::take(&mut arm.body), 0);
        }
        *otherwise = without_returns(rest.unwrap_or_else(|| std::mem::take(otherwise)), guards.saturating_sub(1));
    }
    body
}

impl Lower<'_> {
    /// The parameters of a block, as what a loop assigns to.
    pub fn block_targets(&mut self, node: Option<Node<'_>>) -> Vec<Target> {
        let Some(node) = node else { return Vec::new() };
        let span = self.span(&node.location());
        if let Some(numbered) = node.as_numbered_parameters_node() {
            return (1..=numbered.maximum()).map(|n| Target::Name(format_smolstr!("_{n}"), unwritten(span))).collect();
        }
        match node.as_block_parameters_node().map(|node| node.parameters()) {
            Some(list) => list.iter().flat_map(|list| list.requireds().iter()).map(|one| self.target(&one)).collect(),
            None => vec![Target::Name("it".into(), unwritten(span))],
        }
    }

    pub fn lambda(&mut self, parameters: Option<Node<'_>>, body: Option<Node<'_>>, span: Span) -> Expr {
        let function = match parameters.as_ref().and_then(Node::as_block_parameters_node) {
            Some(written) => self.function(Name::default(), written.parameters(), body, span),
            None => {
                let targets = self.block_targets(parameters);
                self.with_parameters(Name::default(), targets, None, body, span)
            }
        };
        Expr { kind: ExprKind::Lambda(function), span }
    }

    /// What `&value` passes as a block.
    pub fn block_argument(&mut self, value: &Node<'_>) -> Expr {
        let Some(symbol) = value.as_symbol_node() else { return self.expression(value) };
        let span = unwritten(self.span(&value.location()));
        let item = Expr { kind: ExprKind::Name("it".into()), span };
        let body = vec![Stmt::Do(Expr { kind: call(&text(symbol.unescaped()), CallStyle::Method, vec![item]), span })];
        let parameters = vec![Parameter { name: "it".into(), default: None, span }];
        let function = Function { name: Name::default(), parameters, body, captures: false, span };
        Expr { kind: ExprKind::Lambda(Arc::new(function)), span }
    }

    pub fn function(
        &mut self,
        name: Name,
        list: Option<ParametersNode<'_>>,
        body: Option<Node<'_>>,
        span: Span,
    ) -> Arc<Function> {
        let required = list.iter().flat_map(|list| list.requireds().iter()).map(|one| self.target(&one)).collect();
        self.with_parameters(name, required, list, body, span)
    }

    fn with_parameters(
        &mut self,
        name: Name,
        required: Vec<Target>,
        others: Option<ParametersNode<'_>>,
        body: Option<Node<'_>>,
        span: Span,
    ) -> Arc<Function> {
        let mut function = Function { name, parameters: Vec::new(), body: Block::new(), captures: false, span };
        for (index, target) in required.into_iter().enumerate() {
            let (name, span) = match target {
                Target::Name(name, span) => (name, span),
                target => {
                    let (name, span) = (format_smolstr!("({index})"), unwritten(span));
                    let value = Expr { kind: ExprKind::Name(name.clone()), span };
                    function.body.push(Stmt::Assign { target, value, declares: true });
                    (name, span)
                }
            };
            function.parameters.push(Parameter { name, default: None, span });
        }
        let outer = std::mem::take(&mut self.shares_scope);
        if let Some(others) = others {
            self.optional_parameters(&others, &mut function);
        }
        function.body.extend(without_returns(self.block(body), MAX_GUARDS));
        self.shares_scope = outer;
        Arc::new(function)
    }

    fn optional_parameters(&mut self, list: &ParametersNode<'_>, function: &mut Function) {
        let span = unwritten(function.span);
        let at = |kind| Expr { kind, span };
        for optional in list.optionals().iter().filter_map(|node| node.as_optional_parameter_node()) {
            let (default, span) = (Some(self.expression(&optional.value())), self.span(&optional.name_loc()));
            function.parameters.push(Parameter { name: name(&optional.name()), default, span });
        }
        let mut declare =
            |name, value| function.body.push(Stmt::Assign { target: Target::Name(name, span), value, declares: true });
        let gathering = [
            list.rest().and_then(|node| node.as_rest_parameter_node()?.name()),
            list.keyword_rest().and_then(|node| node.as_keyword_rest_parameter_node()?.name()),
        ];
        gathering.iter().flatten().for_each(|id| declare(name(id), unknown(span)));
        for keyword in &list.keywords() {
            let (id, default) = match (keyword.as_optional_keyword_parameter_node(), &keyword) {
                (Some(optional), _) => (optional.name(), self.expression(&optional.value())),
                (None, other) => match other.as_required_keyword_parameter_node() {
                    Some(required) => (required.name(), unknown(span)),
                    None => continue,
                },
            };
            let arguments = vec![at(ExprKind::Name(KEYWORDS.into())), at(ExprKind::Str(name(&id))), default];
            declare(name(&id), at(call("fetch", CallStyle::Method, arguments)));
        }
        if !list.keywords().is_empty() {
            let default = Some(at(ExprKind::Map(Vec::new())));
            function.parameters.push(Parameter { name: KEYWORDS.into(), default, span });
        }
    }
}

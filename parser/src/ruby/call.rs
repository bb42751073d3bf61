//! Calls, which in Ruby are also operators and indexing.

use ruby_prism::{ArgumentsNode, CallNode, Node, RangeNode};

use super::lower::{Lower, binary, call, name, unwritten};
use super::{ATTRIBUTES, PARAMS};
use crate::Span;
use crate::ast::{Call, CallStyle, Expr, ExprKind, Operator, Slice};

const OPERATORS: [(&str, Operator); 12] = [
    ("==", Operator::Equal),
    ("!=", Operator::NotEqual),
    ("<", Operator::Less),
    ("<=", Operator::LessOrEqual),
    (">", Operator::Greater),
    (">=", Operator::GreaterOrEqual),
    ("+", Operator::Add),
    ("-", Operator::Subtract),
    ("*", Operator::Multiply),
    ("/", Operator::FloorDivide),
    ("%", Operator::Remainder),
    ("**", Operator::Power),
];

const CHEF_OBJECTS: [&str; 2] = ["node", "new_resource"];

fn is_precedence_level(method: &str) -> bool {
    let level = method.trim_end_matches('!').trim_end_matches("_unless").trim_start_matches("force_");
    ["default", "normal", "set", "override"].contains(&level)
}

pub(super) fn operation(operator: &str, left: Expr, right: Expr) -> ExprKind {
    match OPERATORS.iter().find(|(written, _)| *written == operator) {
        Some((_, operator)) => binary(*operator, left, right),
        None => call(operator, CallStyle::Filter, vec![left, right]),
    }
}

impl Lower<'_> {
    pub fn arguments(&mut self, list: Option<ArgumentsNode<'_>>) -> Vec<Expr> {
        list.iter().flat_map(|list| list.arguments().iter()).map(|argument| self.expression(&argument)).collect()
    }

    pub fn call(&mut self, node: &CallNode<'_>, span: Span) -> ExprKind {
        let method = name(&node.name());
        let is_plain = node.arguments().is_none() && node.block().is_none();
        let receiver = node.receiver().filter(|receiver| receiver.as_self_node().is_none());
        let Some(written) = receiver else {
            return match self.in_chef && is_plain {
                true if CHEF_OBJECTS.contains(&method.as_str()) => ExprKind::Name(method),
                true if is_precedence_level(&method) => ExprKind::Name(ATTRIBUTES.into()),
                true if self.in_definition && method == PARAMS => ExprKind::Name(method),
                _ => {
                    let outer = self.in_definition;
                    self.in_definition |= method == "define";
                    let operands = self.operands(None, node);
                    self.in_definition = outer;
                    call(&method, CallStyle::Function, operands)
                }
            };
        };
        let receiver = self.expression(&written);
        let is_object = matches!(&receiver.kind, ExprKind::Name(object) if CHEF_OBJECTS.contains(&object.as_str()));
        let is_of_provider = matches!(&receiver.kind, ExprKind::Name(object) if object == "@new_resource");
        if self.in_chef && is_plain && (is_of_provider || is_object && written.as_call_node().is_some()) {
            return match self.code(&written.location()) == b"node" && is_precedence_level(&method) {
                true => ExprKind::Name(ATTRIBUTES.into()),
                false => ExprKind::Field(Box::new(receiver), method),
            };
        }
        let only = node.arguments().map(|list| list.arguments()).filter(|list| list.len() == 1);
        let is_constant = written.as_constant_read_node().is_some() || written.as_constant_path_node().is_some();
        let is_operator = node.call_operator_loc().is_none();
        match (method.as_str(), only.and_then(|list| list.first())) {
            ("!", None) => ExprKind::Not(Box::new(receiver)),
            ("-@", None) => ExprKind::Negate(Box::new(receiver)),
            ("[]", Some(key)) if !is_constant => self.index(receiver, &key, span),
            (operator, Some(right)) if is_operator && operator != "[]" => {
                operation(operator, receiver, self.expression(&right))
            }
            _ => ExprKind::Call(Box::new(Call {
                name: method.clone(),
                style: CallStyle::Method,
                arguments: self.operands(Some(receiver), node),
                named: Vec::new(),
                skips_null: node.is_safe_navigation(),
            })),
        }
    }

    fn operands(&mut self, receiver: Option<Expr>, node: &CallNode<'_>) -> Vec<Expr> {
        let mut operands: Vec<_> = receiver.into_iter().chain(self.arguments(node.arguments())).collect();
        operands.extend(node.block().and_then(|block| match block.as_block_node() {
            Some(written) => Some(self.lambda(written.parameters(), written.body(), self.span(&block.location()))),
            None => Some(self.block_argument(&block.as_block_argument_node()?.expression()?)),
        }));
        operands
    }

    fn index(&mut self, subject: Expr, key: &Node<'_>, span: Span) -> ExprKind {
        match key.as_range_node() {
            Some(range) => self.slice(subject, &range, unwritten(span)),
            None => ExprKind::Index(Box::new(subject), Box::new(self.expression(key))),
        }
    }

    fn slice(&mut self, subject: Expr, range: &RangeNode<'_>, span: Span) -> ExprKind {
        let [start, end] = [range.left(), range.right()].map(|bound| Some(self.expression(&bound?)));
        let end = end.and_then(|end| match end.kind {
            _ if range.is_exclude_end() => Some(end),
            ExprKind::Int { value: -1, .. } => None,
            ExprKind::Int { value, octal } => {
                Some(Expr { kind: ExprKind::Int { value: value.saturating_add(1), octal }, span })
            }
            _ => Some(Expr { kind: ExprKind::Opaque(vec![end]), span }),
        });
        ExprKind::Slice(Box::new(Slice { subject, start, end, step: None }))
    }
}

//! Literals, names and the other expressions that are no calls.

use ruby_prism::{IntegerNode, Node, NodeList};

use super::SYNTAX;
use super::lower::{Lower, balanced, binary, call, name, text, unknown, unwritten};
use crate::Span;
use crate::ast::{Block, CallStyle, Conditional, Expr, ExprKind, Operator, Stmt};

fn integer(node: &IntegerNode<'_>) -> ExprKind {
    let value = node.value();
    let (is_negative, digits) = value.to_u32_digits();
    let magnitude =
        digits.iter().rev().try_fold(0i64, |high, low| high.checked_mul(1 << 32)?.checked_add((*low).into()));
    match magnitude {
        Some(value) => ExprKind::Int { value: if is_negative { -value } else { value }, octal: node.is_octal() },
        None => ExprKind::Opaque(Vec::new()),
    }
}

/// The value of statements that stand in an expression's place.
fn valued(mut block: Block, span: Span) -> Expr {
    let is_value = |block: &Block| matches!(block[..], [Stmt::Do(_)]);
    let value = |block: &mut Block| match block.pop() {
        Some(Stmt::Do(value)) => Some(value),
        _ => None,
    };
    let kind = match &mut block[..] {
        [] => ExprKind::Null,
        [Stmt::Do(only)] => return std::mem::replace(only, unknown(span)),
        [Stmt::If { arms, otherwise }]
            if arms.len() == 1 && is_value(&arms[0].body) && (otherwise.is_empty() || is_value(otherwise)) =>
        {
            let mut arm = arms.remove(0);
            let then = value(&mut arm.body).unwrap_or_else(|| unknown(span));
            ExprKind::Conditional(Box::new(Conditional { condition: arm.condition, then, otherwise: value(otherwise) }))
        }
        _ => ExprKind::Sequence(block),
    };
    Expr { kind, span }
}

impl Lower<'_> {
    pub fn expression(&mut self, node: &Node<'_>) -> Expr {
        let span = self.span(&node.location());
        let nests = matches!(node, Node::ArrayNode { .. } | Node::HashNode { .. });
        self.deeper(node, nests, |this| Expr { kind: this.kind(node, span), span }).unwrap_or_else(|| unknown(span))
    }

    /// The value of the statements between parentheses, or in a tag at `outer`.
    pub fn sequence(&mut self, node: Option<Node<'_>>, outer: Span) -> Expr {
        let span = node.as_ref().map_or(unwritten(outer), |node| self.span(&node.location()));
        valued(self.block(node), span)
    }

    fn kind(&mut self, node: &Node<'_>, span: Span) -> ExprKind {
        if let Some(leaf) = leaf(node, self.code(&node.location())) {
            return leaf;
        }
        let at = |kind| Expr { kind, span: unwritten(span) };
        let mut pair = |operator, left, right| binary(operator, self.expression(&left), self.expression(&right));
        if let Some(node) = node.as_and_node() {
            pair(Operator::And, node.left(), node.right())
        } else if let Some(node) = node.as_or_node() {
            pair(Operator::Or, node.left(), node.right())
        } else if let Some(node) = node.as_rescue_modifier_node() {
            let tried = self.expression(&node.expression());
            let tried = Expr { span: tried.span, kind: ExprKind::Sequence(vec![Stmt::Rescued(vec![Stmt::Do(tried)])]) };
            binary(Operator::Or, tried, self.expression(&node.rescue_expression()))
        } else if let Some(node) = node.as_call_node().filter(|node| !node.is_attribute_write()) {
            self.call(&node, span)
        } else if let Some(node) = node.as_match_write_node() {
            self.call(&node.call(), span)
        } else if let Some(node) = node.as_parentheses_node() {
            ExprKind::Group(Box::new(self.sequence(node.body(), span)))
        } else if let Some(node) = node.as_embedded_variable_node() {
            self.expression(&node.variable()).kind
        } else if let Some(node) = node.as_implicit_node() {
            self.expression(&node.value()).kind
        } else if let Some(parts) = (node.as_interpolated_string_node().map(|node| node.parts()))
            .or_else(|| Some(node.as_interpolated_symbol_node()?.parts()))
        {
            self.interpolated(&parts, span)
        } else if let Some(node) = node.as_x_string_node() {
            call("%x", CallStyle::Function, vec![at(ExprKind::Str(text(node.unescaped())))])
        } else if let Some(node) = node.as_interpolated_x_string_node() {
            call("%x", CallStyle::Function, vec![at(self.interpolated(&node.parts(), span))])
        } else if let Some(node) = node.as_regular_expression_node() {
            let flags = ExprKind::Str(text(self.code(&node.closing_loc()).get(1..).unwrap_or_default()));
            call("Regexp.new", CallStyle::Function, vec![at(ExprKind::Str(text(node.unescaped()))), at(flags)])
        } else if let Some(node) = node.as_range_node() {
            let [start, end] =
                [node.left(), node.right()].map(|bound| bound.map_or(at(ExprKind::Null), |b| self.expression(&b)));
            call("Range.new", CallStyle::Filter, vec![start, end, at(ExprKind::Bool(node.is_exclude_end()))])
        } else if let Some(node) = node.as_array_node() {
            self.list(&node.elements(), span)
        } else if let Some(entries) =
            node.as_hash_node().map(|node| node.elements()).or_else(|| Some(node.as_keyword_hash_node()?.elements()))
        {
            self.map(&entries, span)
        } else if let Some(node) = node.as_splat_node() {
            ExprKind::Opaque(node.expression().iter().map(|inner| self.expression(inner)).collect())
        } else if let Some(node) = node.as_defined_node() {
            call("defined?", CallStyle::Test, vec![self.expression(&node.value())])
        } else if let Some(node) = node.as_alias_method_node() {
            let names = [node.new_name(), node.old_name()].map(|name| self.expression(&name));
            call("alias_method", CallStyle::Function, names.into())
        } else if let Some(node) = node.as_lambda_node() {
            self.lambda(node.parameters(), node.body(), span).kind
        } else {
            let mut block = Block::new();
            match self.proper_statement(node, &mut block) {
                true => valued(block, span).kind,
                false => ExprKind::Opaque(Vec::new()),
            }
        }
    }

    fn interpolated(&mut self, parts: &NodeList<'_>, span: Span) -> ExprKind {
        let mut operands = Vec::new();
        for part in parts {
            operands.push(match part.as_embedded_statements_node() {
                Some(code) => self.sequence(code.statements().map(|code| code.as_node()), span),
                // No method can be added to the variable of `"#@name"`, so a fix must not try.
                None if part.as_embedded_variable_node().is_some() => {
                    Expr { span: unwritten(self.span(&part.location())), ..self.expression(&part) }
                }
                None => self.expression(&part),
            });
        }
        if operands.len() < 2 {
            operands.push(Expr { kind: ExprKind::Str("".into()), span: unwritten(span) });
        }
        let has_syntax = |operand: &Expr| match &operand.kind {
            ExprKind::Str(text) => text.contains(['"', '\'', '=', '\n', '<', ';']) || text.contains(": "),
            _ => false,
        };
        let is_syntax = !self.script.outputs.is_empty() && operands.iter().any(has_syntax);
        let joined = balanced(operands, span, &|left, right| binary(Operator::Concat, left, right));
        if is_syntax { call(SYNTAX, CallStyle::Function, vec![joined]) } else { ExprKind::Group(Box::new(joined)) }
    }

    fn list(&mut self, items: &NodeList<'_>, span: Span) -> ExprKind {
        let at = |kind| Expr { kind, span: unwritten(span) };
        let (mut parts, mut run) = (Vec::new(), Vec::new());
        for item in items {
            match item.as_splat_node().and_then(|splat| splat.expression()) {
                Some(more) => parts.extend([
                    at(ExprKind::List(std::mem::take(&mut run))),
                    at(call("Array", CallStyle::Function, vec![self.expression(&more)])),
                ]),
                None => run.push(self.expression(&item)),
            }
        }
        if parts.is_empty() {
            return ExprKind::List(run);
        }
        parts.push(at(ExprKind::List(run)));
        ExprKind::Group(Box::new(balanced(parts, span, &|left, right| binary(Operator::Add, left, right))))
    }

    fn map(&mut self, entries: &NodeList<'_>, span: Span) -> ExprKind {
        let at = |kind| Expr { kind, span: unwritten(span) };
        let (mut parts, mut run) = (Vec::new(), Vec::new());
        for entry in entries {
            if let Some(pair) = entry.as_assoc_node() {
                run.push((self.expression(&pair.key()), self.expression(&pair.value())));
            } else if let Some(more) = entry.as_assoc_splat_node().and_then(|splat| splat.value()) {
                parts.extend([at(ExprKind::Map(std::mem::take(&mut run))), self.expression(&more)]);
            }
        }
        if parts.is_empty() {
            return ExprKind::Map(run);
        }
        parts.push(at(ExprKind::Map(run)));
        call("merge", CallStyle::Method, parts)
    }
}

/// An expression without parts.
fn leaf(node: &Node<'_>, code: &[u8]) -> Option<ExprKind> {
    let source = || text(code);
    Some(match node {
        Node::NilNode { .. } => ExprKind::Null,
        Node::TrueNode { .. } => ExprKind::Bool(true),
        Node::FalseNode { .. } => ExprKind::Bool(false),
        Node::IntegerNode { .. } => integer(&node.as_integer_node()?),
        Node::FloatNode { .. } => ExprKind::Float(node.as_float_node()?.value()),
        Node::StringNode { .. } => ExprKind::Str(text(node.as_string_node()?.unescaped())),
        Node::SymbolNode { .. } => ExprKind::Str(text(node.as_symbol_node()?.unescaped())),
        Node::LocalVariableReadNode { .. } => ExprKind::Name(name(&node.as_local_variable_read_node()?.name())),
        Node::GlobalVariableReadNode { .. } if source() == "$$" => call("Process.pid", CallStyle::Function, Vec::new()),
        Node::SourceFileNode { .. } => call("__FILE__", CallStyle::Function, Vec::new()),
        Node::ConstantPathNode { .. } => ExprKind::Name(source().trim_start_matches("::").into()),
        Node::InstanceVariableReadNode { .. }
        | Node::GlobalVariableReadNode { .. }
        | Node::ConstantReadNode { .. }
        | Node::ItLocalVariableReadNode { .. } => ExprKind::Name(source()),
        _ => return None,
    })
}

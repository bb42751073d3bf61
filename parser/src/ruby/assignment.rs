//! Assignments, in each of the many forms that prism tells apart.

use ruby_prism::{ArgumentsNode, CallNode, ConstantId, Node, NodeList};

use super::call::operation;
use super::lower::{Lower, binary, call, name, unknown, unwritten};
use crate::Span;
use crate::ast::{CallStyle, Expr, ExprKind, Name, Operator, Stmt, Target};

enum Place<'n> {
    /// With `declares`, it belongs to the innermost scope.
    Variable {
        name: Name,
        declares: bool,
    },
    Attribute(Option<Node<'n>>, Name),
    Index(Option<Node<'n>>, Option<ArgumentsNode<'n>>),
}

enum Change {
    Set,
    Logical(Operator),
    Operation(Name),
}

fn outer<'n>(id: &ConstantId<'_>) -> Place<'n> {
    Place::Variable { name: name(id), declares: false }
}

/// Tries each kind of node, all of which have a `value`.
macro_rules! first_of {
    ($node:ident: $($cast:ident => $place:expr, $change:expr;)*) => {
        None$(.or_else(|| $node.$cast().map(|$node| ($place, $change, $node.value()))))*
    };
}

fn parts<'n>(node: &Node<'n>) -> Option<(Place<'n>, Change, Node<'n>)> {
    let local = |id: ConstantId<'_>, depth| Place::Variable { name: name(&id), declares: depth == 0 };
    let (or, and) = (|| Change::Logical(Operator::Or), || Change::Logical(Operator::And));
    let with = |operator: ConstantId<'_>| Change::Operation(name(&operator));
    first_of! { node:
        as_local_variable_write_node => local(node.name(), node.depth()), Change::Set;
        as_local_variable_or_write_node => local(node.name(), node.depth()), or();
        as_local_variable_and_write_node => local(node.name(), node.depth()), and();
        as_local_variable_operator_write_node => local(node.name(), node.depth()), with(node.binary_operator());
        as_instance_variable_write_node => outer(&node.name()), Change::Set;
        as_instance_variable_or_write_node => outer(&node.name()), or();
        as_instance_variable_and_write_node => outer(&node.name()), and();
        as_instance_variable_operator_write_node => outer(&node.name()), with(node.binary_operator());
        as_global_variable_write_node => outer(&node.name()), Change::Set;
        as_constant_write_node => outer(&node.name()), Change::Set;
        as_constant_or_write_node => outer(&node.name()), or();
        as_index_or_write_node => Place::Index(node.receiver(), node.arguments()), or();
        as_index_and_write_node => Place::Index(node.receiver(), node.arguments()), and();
        as_index_operator_write_node => Place::Index(node.receiver(), node.arguments()), with(node.binary_operator());
        as_call_or_write_node => Place::Attribute(node.receiver(), name(&node.read_name())), or();
    }
}

impl Lower<'_> {
    pub fn assignment(&mut self, node: &Node<'_>, span: Span) -> Option<Stmt> {
        if let Some(node) = node.as_multi_write_node() {
            let (target, value) = (self.unpack(&node.lefts()), self.expression(&node.value()));
            return Some(Stmt::Assign { target, value, declares: false });
        }
        let (place, change, value) = parts(node)?;
        let value = self.expression(&value);
        let place_span = match &place {
            Place::Variable { name, .. } => Span { end: (span.start + name.len() as u32).min(span.end), ..span },
            _ => unwritten(span),
        };
        let mut current = || Expr { span: unwritten(span), ..self.place(&place, place_span) };
        let value = match change {
            Change::Set => value,
            Change::Logical(operator) => Expr { kind: binary(operator, current(), value), span },
            Change::Operation(operator) => Expr { kind: operation(&operator, current(), value), span },
        };
        Some(match place {
            Place::Variable { name, declares } => {
                Stmt::Assign { target: Target::Name(name, place_span), value, declares: declares && !self.shares_scope }
            }
            place => Stmt::Assign { target: Target::Place(self.place(&place, place_span)), value, declares: false },
        })
    }

    /// `a.b = c` or `a[b] = c`.
    pub fn attribute_write(&mut self, node: &CallNode<'_>, span: Span) -> Option<Stmt> {
        let (method, receiver) = (name(&node.name()), node.receiver()?);
        let mut value = self.expression(&node.arguments()?.arguments().last()?);
        let place = match method.strip_suffix('=')? {
            "[]" => Place::Index(node.receiver(), node.arguments()),
            attribute => Place::Attribute(node.receiver(), attribute.into()),
        };
        // Chef's `normal_unless[key] = value` keeps what an earlier run has stored.
        let root = self.code(&receiver.location()).split(|byte| *byte == b'[').next().unwrap_or_default();
        if self.in_chef && root.ends_with(b"_unless") {
            let arguments = vec![self.place(&place, unwritten(span)), value];
            value = Expr { kind: call("set_unless", CallStyle::Function, arguments), span };
        }
        Some(Stmt::Assign { target: Target::Place(self.place(&place, unwritten(span))), value, declares: false })
    }

    fn place(&mut self, place: &Place<'_>, span: Span) -> Expr {
        let kind = match place {
            Place::Variable { name, .. } => ExprKind::Name(name.clone()),
            Place::Attribute(Some(owner), name) => ExprKind::Field(Box::new(self.expression(owner)), name.clone()),
            Place::Index(Some(owner), Some(keys)) => {
                let key = keys.arguments().first().map_or_else(|| unknown(span), |key| self.expression(&key));
                ExprKind::Index(Box::new(self.expression(owner)), Box::new(key))
            }
            _ => return unknown(span),
        };
        Expr { kind, span }
    }

    pub fn unpack(&mut self, targets: &NodeList<'_>) -> Target {
        Target::Unpack(targets.iter().map(|target| self.target(&target)).collect())
    }

    /// A variable or parameter that receives a value, or several in parentheses.
    pub fn target(&mut self, node: &Node<'_>) -> Target {
        let variable = (node.as_required_parameter_node().map(|node| node.name()))
            .or_else(|| Some(node.as_local_variable_target_node()?.name()))
            .or_else(|| Some(node.as_instance_variable_target_node()?.name()));
        let target = match variable {
            Some(id) => Some(Target::Name(name(&id), self.span(&node.location()))),
            None => {
                node.as_multi_target_node().and_then(|many| self.deeper(node, true, |this| this.unpack(&many.lefts())))
            }
        };
        target.unwrap_or(Target::Unpack(Vec::new()))
    }
}

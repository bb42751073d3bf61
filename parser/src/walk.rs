//! Searches a syntax tree.

use crate::ast::{Expr, ExprKind, Stmt};

type Test<'t> = &'t dyn Fn(&Expr) -> bool;

/// Whether any expression in the block passes the test, at any depth.
pub fn has_expression(block: &[Stmt], test: Test<'_>) -> bool {
    let (holds, inside) = (|expr: &Expr| is_in(expr, test), |block: &[Stmt]| has_expression(block, test));
    block.iter().any(|statement| match statement {
        Stmt::Text { .. } | Stmt::Break | Stmt::Continue => false,
        Stmt::Emit { expr, .. } | Stmt::Do(expr) | Stmt::Extends(expr) | Stmt::Assign { value: expr, .. } => {
            holds(expr)
        }
        Stmt::Include { name, .. } | Stmt::Import { name, .. } => holds(name),
        Stmt::If { arms, otherwise } => {
            arms.iter().any(|arm| holds(&arm.condition) || inside(&arm.body)) || inside(otherwise)
        }
        Stmt::For(each) => {
            holds(&each.iterable) || each.filter.iter().any(holds) || inside(&each.body) || inside(&each.otherwise)
        }
        Stmt::Scope(body) | Stmt::Rescued(body) => inside(body),
        Stmt::Macro(function) | Stmt::Overridable(function) => inside(&function.body),
    })
}

/// Whether the expression or any part of it passes the test.
pub fn is_in(expr: &Expr, test: Test<'_>) -> bool {
    let holds = |expr: &Expr| is_in(expr, test);
    test(expr)
        || match &expr.kind {
            ExprKind::Null | ExprKind::Bool(_) | ExprKind::Int { .. } | ExprKind::Float(_) => false,
            ExprKind::Str(_) | ExprKind::Name(_) => false,
            ExprKind::Group(it) | ExprKind::Field(it, _) | ExprKind::Not(it) | ExprKind::Negate(it) => holds(it),
            ExprKind::Index(left, right) | ExprKind::Binary(_, left, right) => holds(left) || holds(right),
            ExprKind::Slice(it) => holds(&it.subject) || it.start.iter().chain(&it.end).chain(&it.step).any(holds),
            ExprKind::List(all) | ExprKind::Opaque(all) => all.iter().any(holds),
            ExprKind::Map(entries) => entries.iter().any(|(key, value)| holds(key) || holds(value)),
            ExprKind::Call(call) => call.arguments.iter().chain(call.named.iter().map(|(_, it)| it)).any(holds),
            ExprKind::Conditional(it) => holds(&it.condition) || holds(&it.then) || it.otherwise.iter().any(holds),
            ExprKind::Capture(body) | ExprKind::Sequence(body) => has_expression(body, test),
            ExprKind::Lambda(function) => has_expression(&function.body, test),
        }
}

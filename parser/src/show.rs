//! Prints a tree as one short line, for tests to compare.

use crate::ast::{Expr, ExprKind, Function, Import, Stmt, Target};

pub(crate) fn block(body: &[Stmt]) -> String {
    spaced(body.iter().map(statement))
}

fn spaced(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().collect::<Vec<_>>().join(" ")
}

fn statement(statement: &Stmt) -> String {
    match statement {
        Stmt::Text { text, .. } => format!("{text:?}"),
        Stmt::Emit { expr: value, .. } => format!("<{}>", expr(value)),
        Stmt::If { arms, otherwise } => {
            let arms = spaced(arms.iter().map(|arm| format!("{} {{{}}}", expr(&arm.condition), block(&arm.body))));
            format!("if {arms} {{{}}}", block(otherwise))
        }
        Stmt::For(each) => {
            let head = spaced([target(&each.target), expr(&each.iterable), maybe(&each.filter)]);
            format!("for {head} {{{}}} {{{}}}", block(&each.body), block(&each.otherwise))
        }
        Stmt::Break => "break".into(),
        Stmt::Continue => "continue".into(),
        Stmt::Assign { target: place, value, declares } => {
            format!("{}{}{}", target(place), if *declares { ":=" } else { "=" }, expr(value))
        }
        Stmt::Do(value) => format!("do {}", expr(value)),
        Stmt::Rescued(body) => format!("rescued {{{}}}", block(body)),
        Stmt::Scope(body) => format!("scope {{{}}}", block(body)),
        Stmt::Macro(definition) => format!("macro {}", function(definition)),
        Stmt::Include { name, with_context, .. } => format!("include {} {with_context}", expr(name)),
        Stmt::Import { name, binding: Import::Module(local) } => format!("import {} {local}", expr(name)),
        Stmt::Import { name, binding: Import::Names(names) } => {
            format!("import {} [{}]", expr(name), spaced(names.iter().map(|(from, to)| format!("{from}:{to}"))))
        }
        Stmt::Extends(name) => format!("extends {}", expr(name)),
        Stmt::Overridable(definition) => format!("block {}", function(definition)),
    }
}

fn function(Function { name, parameters, body, .. }: &Function) -> String {
    let parameters = spaced(parameters.iter().map(|one| format!("{}={}", one.name, maybe(&one.default))));
    format!("{name}({parameters}) {{{}}}", block(body))
}

fn target(place: &Target) -> String {
    match place {
        Target::Name(name, _) => name.to_string(),
        Target::Unpack(parts) => format!("[{}]", spaced(parts.iter().map(target))),
        Target::Place(place) => expr(place),
    }
}

fn maybe(value: &Option<Expr>) -> String {
    value.as_ref().map_or_else(|| "_".into(), expr)
}

pub(crate) fn expr(value: &Expr) -> String {
    match &value.kind {
        ExprKind::Null => "#null".into(),
        ExprKind::Bool(flag) => format!("#{flag}"),
        ExprKind::Int { value, octal: true } => format!("0o{value:o}"),
        ExprKind::Int { value, .. } => value.to_string(),
        ExprKind::Float(number) => format!("{number:?}"),
        ExprKind::Str(text) => format!("{text:?}"),
        ExprKind::Name(name) => name.to_string(),
        ExprKind::Group(inner) => format!("(group {})", expr(inner)),
        ExprKind::Field(owner, name) => format!("{}.{name}", expr(owner)),
        ExprKind::Index(owner, index) => format!("{}[{}]", expr(owner), expr(index)),
        ExprKind::Slice(slice) => {
            format!("{}[{}:{}:{}]", expr(&slice.subject), maybe(&slice.start), maybe(&slice.end), maybe(&slice.step))
        }
        ExprKind::List(items) => format!("[{}]", spaced(items.iter().map(expr))),
        ExprKind::Map(entries) => {
            format!("{{{}}}", spaced(entries.iter().map(|(key, value)| format!("{}:{}", expr(key), expr(value)))))
        }
        ExprKind::Call(call) => {
            let named = call.named.iter().map(|(name, value)| format!("{name}={}", expr(value)));
            format!("{:?}:{}({})", call.style, call.name, spaced(call.arguments.iter().map(expr).chain(named)))
        }
        ExprKind::Not(operand) => format!("(Not {})", expr(operand)),
        ExprKind::Negate(operand) => format!("(Negate {})", expr(operand)),
        ExprKind::Binary(operator, left, right) => format!("({operator:?} {} {})", expr(left), expr(right)),
        ExprKind::Conditional(choice) => {
            format!("(if {} {} {})", expr(&choice.condition), expr(&choice.then), maybe(&choice.otherwise))
        }
        ExprKind::Capture(body) => format!("capture {{{}}}", block(body)),
        ExprKind::Sequence(body) => format!("sequence {{{}}}", block(body)),
        ExprKind::Lambda(definition) => function(definition),
        ExprKind::Opaque(parts) => format!("?({})", spaced(parts.iter().map(expr))),
    }
}

/// Every span in a tree, read from its debug form so that no kind of node is missed.
pub(crate) fn spans(template: &crate::ast::Template) -> Vec<crate::Span> {
    let read = |rest: &str| {
        let (start, end) = rest.split_once(" }")?.0.split_once(", end: ")?;
        Some(crate::Span { start: start.parse().ok()?, end: end.parse().ok()? })
    };
    format!("{template:?}").split("Span { start: ").skip(1).map(|rest| read(rest).unwrap()).collect()
}

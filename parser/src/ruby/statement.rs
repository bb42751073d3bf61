//! Statements: output, branches, loops and jumps.

use ruby_prism::{ArgumentsNode, CallNode, CaseNode, ElseNode, Node, StatementsNode};

use super::erb::WRITE;
use super::lower::{Lower, balanced, binary, call, name, unknown, unwritten};
use crate::Span;
use crate::ast::{Arm, Block, CallStyle, Expr, ExprKind, Loop, Name, Operator, Stmt, Target};

/// Methods that are called for their block's effect.
const LOOPS: [&str; 14] = [
    "each",
    "each_pair",
    "each_entry",
    "each_key",
    "each_value",
    "each_index",
    "each_with_index",
    "each_line",
    "each_slice",
    "each_cons",
    "reverse_each",
    "times",
    "upto",
    "downto",
];

/// Methods that templates use as loops, whose result they drop.
const LOOPS_THAT_WRITE: [&str; 4] = ["map", "collect", "flat_map", "with_index"];

/// The strings that ERB and Erubis write to.
const BUFFERS: [&[u8]; 2] = [b"_erbout", b"_buf"];

pub(super) fn repeat(target: Target, iterable: Expr, body: Block, tag: Span) -> Stmt {
    Stmt::For(Box::new(Loop { target, key: None, iterable, filter: None, body, otherwise: Block::new(), tag }))
}

impl Lower<'_> {
    pub fn block(&mut self, node: Option<Node<'_>>) -> Block {
        let mut block = Block::new();
        if let Some(node) = node {
            self.deeper(&node, true, |this| this.statement(&node, &mut block));
        }
        block.shrink_to_fit();
        block
    }

    fn body(&mut self, statements: Option<StatementsNode<'_>>) -> Block {
        self.block(statements.map(|statements| statements.as_node()))
    }

    fn otherwise(&mut self, clause: Option<ElseNode<'_>>) -> Block {
        self.body(clause.and_then(|clause| clause.statements()))
    }

    fn statement(&mut self, node: &Node<'_>, block: &mut Block) {
        if !self.proper_statement(node, block) {
            block.push(Stmt::Do(self.expression(node)));
        }
    }

    /// Adds `node` to the block, unless it is just an expression.
    pub fn proper_statement(&mut self, node: &Node<'_>, block: &mut Block) -> bool {
        let span = self.span(&node.location());
        if let Some(node) = node.as_statements_node() {
            node.body().iter().for_each(|node| self.statement(&node, block));
        } else if let Some(node) = node.as_call_node() {
            return self.call_statement(&node, span, block);
        } else if node.as_if_node().is_some() {
            block.push(self.branches(node));
        } else if let Some(node) = node.as_unless_node() {
            let condition = self.expression(&node.predicate());
            let span = self.span(&node.unless_keyword_loc()).to(condition.span);
            let condition = Expr { kind: ExprKind::Not(Box::new(condition)), span };
            let arms = vec![Arm { condition, body: self.body(node.statements()) }];
            block.push(Stmt::If { arms, otherwise: self.otherwise(node.else_clause()) });
        } else if let Some(node) = node.as_case_node() {
            block.push(self.case(&node));
        } else if let Some(node) = node.as_case_match_node() {
            let arms = node.conditions().iter().filter_map(|arm| arm.as_in_node()).map(|arm| Arm {
                condition: unknown(self.span(&arm.pattern().location())),
                body: self.body(arm.statements()),
            });
            block.push(Stmt::If { arms: arms.collect(), otherwise: self.otherwise(node.else_clause()) });
        } else if let Some(node) = node.as_for_node() {
            let (target, iterable) = (self.target(&node.index()), self.expression(&node.collection()));
            let tag = unwritten(span).to(iterable.span);
            block.push(repeat(target, iterable, self.loop_body(node.statements()), tag));
        } else if let Some((condition, body)) = (node.as_while_node().map(|node| (node.predicate(), node.statements())))
            .or_else(|| node.as_until_node().map(|node| (node.predicate(), node.statements())))
        {
            let condition = self.expression(&condition);
            let tag = condition.span;
            let passes = Expr { kind: ExprKind::Opaque(vec![condition]), span: tag };
            block.push(repeat(Target::Unpack(Vec::new()), passes, self.loop_body(body), tag));
        } else if let Some(node) = node.as_begin_node() {
            let mut body = self.body(node.statements());
            if let Some(rescue) = node.rescue_clause() {
                let condition = unknown(self.span(&rescue.keyword_loc()));
                let arms = vec![Arm { condition, body: self.body(rescue.statements()) }];
                // The value of the whole is still that of the body.
                let last = body.pop_if(|last| matches!(last, Stmt::Do(_)));
                let otherwise = Vec::from_iter(last.map(|last| Stmt::Rescued(vec![last])));
                body = vec![Stmt::Rescued(body), Stmt::If { arms, otherwise }];
            }
            block.extend(body);
            block.extend(self.otherwise(node.else_clause()));
            block.extend(self.body(node.ensure_clause().and_then(|clause| clause.statements())));
        } else if node.as_break_node().is_some() {
            block.push(Stmt::Break);
        } else if let Some(values) =
            node.as_next_node().map(|node| node.arguments()).or_else(|| Some(node.as_return_node()?.arguments()))
        {
            block.extend([Stmt::Do(self.returned(values, span)), Stmt::Continue]);
        } else if let Some(node) = node.as_def_node() {
            let span = self.span(&node.name_loc());
            block.push(Stmt::Macro(self.function(name(&node.name()), node.parameters(), node.body(), span)));
        } else if let Some((path, body)) = (node.as_module_node().map(|node| (node.constant_path(), node.body())))
            .or_else(|| node.as_class_node().map(|node| (node.constant_path(), node.body())))
        {
            if let ExprKind::Name(path) = self.expression(&path).kind {
                self.namespaces.extend(path.split("::").map(Name::from));
            }
            block.extend(self.block(body));
        } else if let Some(node) = node.as_singleton_class_node() {
            block.extend(self.block(node.body()));
        } else {
            return self.assignment(node, span).map(|assignment| block.push(assignment)).is_some();
        }
        true
    }

    fn loop_body(&mut self, body: Option<StatementsNode<'_>>) -> Block {
        let outer = std::mem::replace(&mut self.shares_scope, true);
        let body = self.body(body);
        self.shares_scope = outer;
        body
    }

    fn returned(&mut self, values: Option<ArgumentsNode<'_>>, span: Span) -> Expr {
        match <[Expr; 1]>::try_from(self.arguments(values)) {
            Ok([value]) => value,
            Err(values) => Expr { kind: if values.is_empty() { ExprKind::Null } else { ExprKind::List(values) }, span },
        }
    }

    fn branches(&mut self, first: &Node<'_>) -> Stmt {
        let (mut arms, mut otherwise) = (Vec::new(), Block::new());
        let mut next = first.as_if_node();
        while let Some(node) = next {
            arms.push(Arm { condition: self.expression(&node.predicate()), body: self.body(node.statements()) });
            otherwise = self.otherwise(node.subsequent().and_then(|clause| clause.as_else_node()));
            next = node.subsequent().and_then(|clause| clause.as_if_node());
        }
        Stmt::If { arms, otherwise }
    }

    fn case(&mut self, node: &CaseNode<'_>) -> Stmt {
        let subject = node.predicate();
        let mut arms = Vec::new();
        for when in node.conditions().iter().filter_map(|when| when.as_when_node()) {
            let tests: Vec<_> = when.conditions().iter().map(|test| self.when(subject.as_ref(), &test)).collect();
            let span = tests.iter().map(|test| test.span).fold(self.span(&when.when_keyword_loc()), Span::to);
            let condition = balanced(tests, span, &|left, right| binary(Operator::Or, left, right));
            arms.push(Arm { condition, body: self.body(when.statements()) });
        }
        Stmt::If { arms, otherwise: self.otherwise(node.else_clause()) }
    }

    fn when(&mut self, subject: Option<&Node<'_>>, node: &Node<'_>) -> Expr {
        let test = self.expression(node);
        let Some(subject) = subject.map(|subject| self.expression(subject)) else { return test };
        let span = test.span;
        let kind = match test.kind {
            ExprKind::Str(_) | ExprKind::Int { .. } | ExprKind::Bool(_) => binary(Operator::Equal, subject, test),
            _ => call("when", CallStyle::Test, vec![subject, test]),
        };
        Expr { kind, span }
    }

    fn call_statement(&mut self, node: &CallNode<'_>, span: Span, block: &mut Block) -> bool {
        let method = name(&node.name());
        let first_argument = || node.arguments()?.arguments().first();
        let statement = match (node.receiver(), method.as_str()) {
            (None, WRITE) => self.write(node),
            (None, "raise" | "fail") => {
                block.push(Stmt::Do(Expr {
                    kind: super::lower::call("raise", crate::ast::CallStyle::Function, Vec::new()),
                    span,
                }));
                Some(Stmt::Continue)
            }
            (Some(buffer), "<<" | "concat") if BUFFERS.contains(&self.code(&buffer.location())) => {
                first_argument().map(|value| Stmt::Emit { expr: self.expression(&value), tag: span })
            }
            (Some(_), _) if node.is_attribute_write() => self.attribute_write(node, span),
            (Some(_), method) if LOOPS.contains(&method) || LOOPS_THAT_WRITE.contains(&method) => self.each(node, span),
            _ => None,
        };
        statement.map(|statement| block.push(statement)).is_some()
    }

    fn write(&mut self, node: &CallNode<'_>) -> Option<Stmt> {
        let mut arguments = node.arguments()?.arguments().iter();
        let index: i32 = arguments.next()?.as_integer_node()?.value().try_into().ok()?;
        let output = self.script.outputs.get(usize::try_from(index).ok()?)?;
        let span = self.span_of(output.range.clone());
        if !output.text.is_empty() {
            return Some(Stmt::Text { text: output.text.clone(), span });
        }
        let code = arguments.next()?.as_parentheses_node()?.body();
        Some(Stmt::Emit { expr: self.sequence(code, span), tag: span })
    }

    fn each(&mut self, node: &CallNode<'_>, span: Span) -> Option<Stmt> {
        let (method, receiver, block) = (name(&node.name()), node.receiver()?, node.block()?.as_block_node()?);
        let is_loop = LOOPS.contains(&method.as_str());
        if !is_loop && memchr::memmem::find(self.code(&block.location()), WRITE.as_bytes()).is_none() {
            return None;
        }
        let mut targets = self.block_targets(block.parameters());
        let (receiver, arguments) = (self.expression(&receiver), self.arguments(node.arguments()));
        let head = Span { start: span.start, end: self.span(&block.opening_loc()).start.max(span.start) };
        let tag = block.parameters().map_or(head, |parameters| head.to(self.span(&parameters.location())));
        let enumerator = match method.as_str() {
            "each" | "map" | "collect" | "flat_map" => (targets.len() == 2).then_some("each_pair"),
            method => Some(method),
        };
        let iterable = match enumerator {
            Some(method) => {
                let arguments = std::iter::once(receiver).chain(arguments).collect();
                Expr { kind: call(method, CallStyle::Method, arguments), span: head }
            }
            None => receiver,
        };
        // These yield two values, of which a lone parameter takes the first.
        let is_numbered = matches!(enumerator, Some("each_with_index" | "with_index"));
        let target = if targets.len() == 1 && !is_numbered { targets.remove(0) } else { Target::Unpack(targets) };
        let outer = std::mem::take(&mut self.shares_scope);
        let body = self.block(block.body());
        self.shares_scope = outer;
        Some(repeat(target, iterable, body, tag))
    }
}

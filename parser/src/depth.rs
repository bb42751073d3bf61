//! Bounds the depth of an expression's tree from its tokens alone, before anything recurses over it.

use crate::ast::SyntaxError;
use crate::{MAX_CHAIN, MAX_NESTING, Span};

/// What a token does to the tree.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    Open,
    Close,
    /// Ends an item of a list, map or call.
    Separator,
    /// Ends an operand, and may put a node above all the operands of its item.
    Infix,
    /// Ends an operand, where the next stands beside it under the same node.
    Beside,
    /// May put a node above all the operands of its item.
    Wrap,
    /// Puts a node above the current operand, as a field or filter does.
    Link,
}

#[derive(Default)]
pub(crate) struct Depth {
    current: Level,
    outer: Vec<Level>,
}

/// The inside of one pair of brackets.
#[derive(Default)]
struct Level {
    deepest_item: usize,
    operators: usize,
    deepest_operand: usize,
    operand: usize,
}

impl Level {
    fn depth(&self) -> usize {
        self.deepest_item.max(self.operators + self.deepest_operand.max(self.operand))
    }
}

impl Depth {
    pub(crate) fn step(&mut self, step: Step, span: Span) -> Result<(), SyntaxError> {
        let level = &mut self.current;
        match step {
            Step::Open if self.outer.len() == MAX_NESTING => return Err(SyntaxError::too_deep(span)),
            Step::Open => self.outer.push(std::mem::take(level)),
            Step::Close => {
                let inside = level.depth();
                *level = self.outer.pop().unwrap_or_default();
                level.operand = level.operand.max(inside) + 1;
            }
            Step::Separator => *level = Level { deepest_item: level.depth(), ..Level::default() },
            Step::Infix | Step::Beside => {
                level.operators += usize::from(matches!(step, Step::Infix));
                level.deepest_operand = level.deepest_operand.max(std::mem::take(&mut level.operand));
            }
            Step::Wrap => level.operators += 1,
            Step::Link => level.operand += 1,
        }
        Ok(())
    }

    /// Judges the whole expression at `span`, once its brackets are closed.
    pub(crate) fn finish(&self, span: Span) -> Result<(), SyntaxError> {
        if self.current.depth() > MAX_CHAIN {
            return Err(SyntaxError::past_limit(span, format!("more than {MAX_CHAIN} operations are chained")));
        }
        Ok(())
    }
}

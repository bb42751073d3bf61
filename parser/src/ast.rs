//! The syntax tree of every dialect. It normalises shape, not meaning: what a called name does is the host's business.
//!
//! All spans are places in the file, also for a template that sits inside a host's string.

use std::sync::Arc;

use smol_str::SmolStr;

use crate::tags::Tags;
use crate::{Embedding, Span};

pub type Name = SmolStr;
pub type Block = Vec<Stmt>;

#[derive(Debug, Default)]
pub struct Template {
    pub body: Block,
    /// One for each broken tag. The body holds everything else.
    pub errors: Vec<SyntaxError>,
    /// What only the engine's newer releases refuse.
    pub warnings: Vec<SyntaxError>,
    pub embedding: Embedding,
    pub tags: Arc<Tags>,
    /// Each part of the names of Ruby's classes and modules, whose statements are in `body`.
    pub namespaces: Vec<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub span: Span,
    /// Never quotes a literal, which could be a secret.
    pub message: String,
    /// The engine may well accept the text, but it is past one of our limits.
    pub past_limit: bool,
}

#[derive(Clone, Debug)]
pub enum Stmt {
    /// Literal output, as the engine writes it: after whitespace control and line-ending conversion.
    Text {
        text: SmolStr,
        span: Span,
    },
    /// `tag` covers the delimiters too.
    Emit {
        expr: Expr,
        tag: Span,
    },
    If {
        arms: Vec<Arm>,
        otherwise: Block,
    },
    For(Box<Loop>),
    Break,
    Continue,
    /// With `declares`, a name is bound in the innermost scope. Without, the nearest existing binding changes.
    Assign {
        target: Target,
        value: Expr,
        declares: bool,
    },
    /// Evaluated for its effect, or as the value of the block that it ends.
    Do(Expr),
    /// Names declared inside end with it.
    Scope(Block),
    /// Statements whose failure the code catches.
    Rescued(Block),
    /// Binds a macro or named template to its name.
    Macro(Arc<Function>),
    /// Renders another template here. `name` may be a list of candidates.
    Include {
        name: Expr,
        with_context: bool,
        /// The engine goes on when there is no such template.
        is_optional: bool,
    },
    Import {
        name: Expr,
        binding: Import,
    },
    Extends(Expr),
    /// Rendered in place, unless a template that extends this one has a block of the same name.
    Overridable(Arc<Function>),
}

#[derive(Clone, Debug)]
pub struct Arm {
    pub condition: Expr,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub struct Loop {
    /// Receives each item. A map's item is its key, or a (key, value) pair, as the host's engine has it.
    pub target: Target,
    /// Receives the map key or list index, where the dialect offers one beside the item (Go, Terraform, Puppet).
    pub key: Option<Target>,
    pub iterable: Expr,
    pub filter: Option<Expr>,
    pub body: Block,
    /// Runs when there is no item.
    pub otherwise: Block,
    /// The opening tag.
    pub tag: Span,
}

#[derive(Clone, Debug)]
pub enum Target {
    Name(Name, Span),
    Unpack(Vec<Target>),
    /// A field or index of something, such as `ns.count`.
    Place(Expr),
}

#[derive(Clone, Debug)]
pub enum Import {
    /// The whole template, under one name.
    Module(Name),
    /// Pairs of (exported name, local name).
    Names(Vec<(Name, Name)>),
}

/// A macro, named template, block argument or lambda.
#[derive(Debug)]
pub struct Function {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub body: Block,
    /// A call gives what the body writes. Otherwise it gives the value of the last statement, and the body writes to
    /// the caller's output.
    pub captures: bool,
    /// The opening tag.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Name,
    pub default: Option<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// Covers parentheses around the expression only when the kind is `Group`.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Null,
    Bool(bool),
    /// `octal` is true when it was written with a leading zero.
    Int {
        value: i64,
        octal: bool,
    },
    Float(f64),
    Str(SmolStr),
    Name(Name),
    /// Parentheses, kept so that a fix knows when it needs none. A tuple is a group around a list of the same span.
    Group(Box<Expr>),
    Field(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
    Slice(Box<Slice>),
    List(Vec<Expr>),
    Map(Vec<(Expr, Expr)>),
    Call(Box<Call>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Conditional(Box<Conditional>),
    /// What the block writes, as a string: a `set` block, a filter block's input, an interpolated string.
    Capture(Block),
    /// Statements in an expression's place. The value is that of the last one.
    Sequence(Block),
    Lambda(Arc<Function>),
    /// Code that we do not model. Its value is unknown, and comes from these parts.
    Opaque(Vec<Expr>),
}

#[derive(Clone, Debug)]
pub struct Slice {
    pub subject: Expr,
    pub start: Option<Expr>,
    pub end: Option<Expr>,
    pub step: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Conditional {
    pub condition: Expr,
    pub then: Expr,
    pub otherwise: Option<Expr>,
}

/// `x | f(a)`, `x is f(a)`, `x.f(a)` and `f(x, a)` all have the name `f` and the arguments `x, a`.
#[derive(Clone, Debug)]
pub struct Call {
    /// Empty when the callee is no name, as in `table[key](a)`: the callee is then the first argument.
    pub name: Name,
    pub style: CallStyle,
    pub arguments: Vec<Expr>,
    pub named: Vec<(Name, Expr)>,
    /// A null subject gives null and is not called, as in Ruby's `a&.f`.
    pub skips_null: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallStyle {
    Function,
    Filter,
    Method,
    Test,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    /// Gives one of its operands.
    And,
    /// Gives one of its operands.
    Or,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    /// Joins the printed forms of both operands.
    Concat,
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    /// The remainder, or `printf` when the left operand is a string.
    Remainder,
    Power,
}

//! Rendered text on its way to a sink. It travels as one string of data, and is judged as a document where it lands.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use renderlint_parser::ast::SyntaxError;
use rustc_hash::{FxHashMap, FxHashSet};

use super::run::{Instance, RootPlan};
use crate::escape::Escape;
use crate::formats::Format;
use crate::value::{Condition, Identity, Kind, Mark, Piece, Shape, Spot, Standing, Value};
use crate::{FileId, Location};

pub(super) struct Document {
    pub value: Value,
    /// The call or the string.
    pub at: Location,
    pub template: Option<FileId>,
    /// A marked variable marks the whole text, even if the template does not use it.
    pub is_marked: bool,
    pub dormant: Cell<bool>,
    pub reached: Condition,
    pub format: Cell<Option<&'static Format>>,
    /// It is a site already, or too slight to be one by itself.
    pub is_settled: Cell<bool>,
    pub keeps_first: Cell<bool>,
}

impl Document {
    pub fn new(value: Value, at: Location, dormant: bool) -> Self {
        let (template, is_marked, format, is_settled, keeps_first) = Default::default();
        let reached = Condition::Always(true);
        Self { value, at, reached, template, is_marked, dormant: dormant.into(), format, is_settled, keeps_first }
    }
}

/// Values are looked up by `Value::identity`.
#[derive(Default)]
pub(super) struct Documents {
    pub all: RefCell<Vec<Rc<Document>>>,
    known: RefCell<FxHashMap<Identity, Rc<Document>>>,
    /// An encoding or an archive, with the texts inside it.
    carriers: RefCell<FxHashMap<Identity, (Value, Vec<Value>)>>,
    /// The templates that are being rendered.
    pub active: RefCell<Vec<FileId>>,
    /// Blocks whose secrets may be marked without our seeing it: by a provider, or before they were decoded.
    hidden: RefCell<FxHashSet<Location>>,
}

impl Documents {
    pub fn find(&self, value: &Value) -> Option<Rc<Document>> {
        self.known.borrow().get(&value.identity()).cloned()
    }

    pub fn carried_by(&self, value: &Value) -> Option<Vec<Value>> {
        self.carriers.borrow().get(&value.identity()).map(|(_, texts)| texts.clone())
    }

    pub fn add(&self, document: Document) -> Value {
        let document = Rc::new(document);
        self.known.borrow_mut().insert(document.value.identity(), document.clone());
        self.all.borrow_mut().push(document.clone());
        document.value.clone()
    }
}

/// One text that a value can stand for at a sink.
pub(super) struct Payload {
    pub value: Value,
    /// A `replace` on the way takes its carriage returns out.
    pub drops_returns: bool,
}

/// `inner` as it is inside `outer`, which a condition may have chosen. A mark on the whole makes no new secret.
fn with_facts_of(inner: Value, outer: &Value) -> Value {
    let facts = outer.facts();
    let inner = inner.weakened(facts.standing).depending_on(&facts.reads);
    let mark = facts.secret.as_ref().filter(|secret| secret.mark != Mark::None && inner.has_secret());
    mark.into_iter().fold(inner, Value::secret)
}

impl<'a> RootPlan<'a> {
    /// A quoted string or heredoc. One that may be a document keeps its holes apart.
    pub fn interpolated(&self, instance: &Instance<'a>, pieces: &[Piece], at: Location, is_trial: bool) -> Value {
        let pieces = self.printable(pieces);
        let has_syntax =
            |piece: &Piece| matches!(piece, Piece::Literal(text, _) if text.contains([' ', '\n', '"', '=']));
        if is_trial || !pieces.iter().any(has_syntax) {
            return Value::concat(pieces);
        }
        let is_line = |piece: &Piece| matches!(piece, Piece::Literal(text, _) if text.contains('\n'));
        let is_document = match &pieces[..] {
            [Piece::Literal(text, _), ..] if text.starts_with(['{', '[']) || text.starts_with("#!") => true,
            // A heredoc's last line has an end, which a string that only joins values lacks.
            [.., Piece::Hole(_)] => false,
            _ => pieces.iter().any(is_line),
        };
        let is_settled = Cell::new(!is_document);
        self.documents.add(Document { is_settled, ..Document::new(Value::string(pieces), at, instance.dormant) })
    }

    /// Terraform refuses to write a collection, and writes no number with an exponent.
    pub fn printable(&self, all: &[Piece]) -> Vec<Piece> {
        self.refuse_holes(all, &[Kind::List, Kind::Map], "use `jsonencode` or `join`");
        Piece::refilled(all, |hole| {
            let is_collection = |value: &Value| matches!(value.kind(), Kind::List | Kind::Map);
            hole.value.each(|value| match value.shape() {
                Shape::Float(_) => value.reshaped(Shape::Unknown(Kind::Number)),
                _ if is_collection(value) => Value::derived(Kind::Text, [value]),
                _ => value.clone(),
            })
        })
    }

    /// Reports each value of these kinds that today's data surely writes.
    pub fn refuse_holes(&self, all: &[Piece], kinds: &[Kind], advice: &str) {
        for piece in all {
            match piece {
                Piece::Hole(hole) if kinds.contains(&hole.value.kind()) && hole.value.standing() <= Standing::Data => {
                    let message =
                        format!("this is {}, which a template cannot write: {advice}", hole.value.kind().phrase());
                    self.unit.refuse(hole.tag.file, &SyntaxError { span: hole.tag.span, message, past_limit: false });
                }
                Piece::Branch(branch) => {
                    if let [only] = Vec::from_iter(branch.arms.iter().filter(|arm| !arm.dormant))[..] {
                        self.refuse_holes(&only.pieces, kinds, advice);
                    }
                }
                Piece::Loop(repeat) if !repeat.dormant => self.refuse_holes(&repeat.pieces, kinds, advice),
                _ => {}
            }
        }
    }

    pub fn note_hidden(&self, block: Location) {
        self.documents.hidden.borrow_mut().insert(block);
    }

    /// Whether a plan hides the value, which it does if any part is `sensitive`.
    pub fn has_mark(&self, value: &Value) -> bool {
        let (hidden, mut found) = (self.documents.hidden.borrow(), false);
        value.walk(|part| {
            let Some(secret) = &part.facts().secret else { return part.has_secret() };
            let may_be_marked = secret.mark == Mark::None && secret.at.is_some_and(|at| hidden.contains(&at));
            found |= secret.mark == Mark::Kept || may_be_marked;
            secret.mark == Mark::None
        });
        found
    }

    /// `encoded`, as a value by which a sink finds the `texts` again.
    pub fn carrier(&self, encoded: Value, texts: Vec<Value>, at: Location) -> Value {
        let value = Value::string(vec![Piece::operand(encoded, Spot::at(at))]);
        self.documents.carriers.borrow_mut().insert(value.identity(), (value.clone(), texts));
        value
    }

    /// The texts that a sink gets, without their encodings and changes of white space.
    pub fn payloads(&self, value: &Value) -> Vec<Payload> {
        let (mut found, mut waiting, mut seen) = (Vec::new(), vec![(value.clone(), false)], FxHashSet::default());
        let mut held = Vec::new();
        while let Some((value, drops_returns)) = waiting.pop() {
            for value in value.alternatives().iter().filter(|value| seen.insert(value.identity())) {
                let inside = |inner: &Value| with_facts_of(inner.clone(), value);
                match (value.shape(), self.documents.carried_by(value)) {
                    (_, Some(texts)) => waiting.extend(texts.iter().map(|text| (inside(text), drops_returns))),
                    (Shape::Escaped(escaped), _) if let Escape::Replace(from, _) = &escaped.escape => {
                        waiting.push((inside(&escaped.inner), drops_returns || from.contains('\r')));
                    }
                    (Shape::Escaped(escaped), _) if escaped.escape.is_layout() => {
                        waiting.push((inside(&escaped.inner), drops_returns));
                    }
                    _ => found.push(Payload { value: value.clone(), drops_returns }),
                }
            }
            // Its address must not be given to another value meanwhile.
            held.push(value);
        }
        found
    }

    pub fn each_document(&self, value: &Value, visit: impl Fn(&Document)) {
        self.payloads(value).iter().filter_map(|payload| self.documents.find(&payload.value)).for_each(|d| visit(&d));
    }
}

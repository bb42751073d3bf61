//! What each tag is given and where it lands, kept for the guard. A fix edits a tag once, for all of its uses.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde_json::Value as Json;
use smol_str::SmolStr;

use crate::engine::Engine;
use crate::escape::Escape;
use crate::evidence::Evidence;
use crate::formats::{Context, Format, HoleId, Layer, Wants};
use crate::memo::MAX_KEPT;
use crate::render::{Landed, Render, Sampled, excerpt};
use crate::value::{Alphabet, Kind, Piece, Shape, Standing, Value};
use crate::{FileId, Location};

/// In a `Place`, the hole itself and any other.
pub(super) const OWN: char = '\u{F0000}';
pub(super) const OTHER: char = '\u{F0001}';

pub(crate) struct UsedTag {
    pub at: Location,
    /// `None` where nothing is known of its value.
    pub usage: Option<Arc<Usage>>,
    /// The template that nothing may render, if this use is to count.
    pub unless_linked: Option<FileId>,
}

/// One use of a tag. Unlike a value, it outlives its render.
pub(crate) struct Usage {
    pub(super) engine: &'static Engine,
    /// Outermost first. Empty when the format is unknown.
    pub(super) places: Box<[Place]>,
    pub(super) outer_indent: usize,
    pub(super) inputs: Box<[Input]>,
    pub(super) is_string: bool,
}

/// The part of a `Layer` that decides how a text is read.
pub(super) struct Place {
    pub format: &'static Format,
    pub context: &'static Context,
    pub token: SmolStr,
    pub is_quoted: bool,
    pub indent: usize,
    pub wants: Wants,
}

/// The values that take one way through the tag's expression.
#[derive(PartialEq, Hash)]
pub(super) struct Input {
    pub known: Box<[Known]>,
    pub unseen: Unseen,
    /// It becomes a string before the first escape.
    pub is_printed: bool,
    pub escapes: Vec<Escape>,
    pub is_secret: bool,
}

#[derive(PartialEq, Hash)]
pub(super) enum Known {
    /// Text that the consumer should read as it stands.
    Literal(SmolStr),
    /// Text that may be written for the consumer to act on: `$HOME`, `%40`, `"5432"` in a bare YAML scalar.
    Syntax(SmolStr),
    Scalar(Box<Json>),
    List,
    Map,
    /// What Jinja's `a if b` gives when `b` is false.
    Omitted,
}

/// What else can arrive from outside the repository.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Unseen {
    Nothing,
    /// Any string that a program makes, which nobody encodes by hand.
    Generated,
    /// Another number, boolean or null.
    Scalars,
    /// Those, or any string.
    Anything,
}

impl Usage {
    /// Most tags are used alike, and share one.
    pub fn of(render: &Render<'_>, landed: &Landed, sampled: &[Sampled<'_>]) -> Arc<Self> {
        thread_local!(static KNOWN: RefCell<FxHashSet<Arc<Usage>>> = RefCell::default());
        let place = |layer: &Layer| {
            let renumbered = |c| match HoleId::of(c) {
                Some(_) if c == landed.mark() => OWN,
                Some(_) => OTHER,
                None => c,
            };
            let token = excerpt(&layer.token, landed.mark()).unwrap_or_default();
            let Layer { format, context, indent, wants, .. } = *layer;
            let (token, is_quoted) = (token.chars().map(renumbered).collect(), layer.quoted.is_some());
            Place { format, context, token, is_quoted, indent, wants }
        };
        let usage = Self {
            engine: render.site.engine,
            places: landed.layers.iter().map(place).collect(),
            outer_indent: landed.placed().outer_indent,
            inputs: sampled.iter().map(|sampled| Input::of(landed, sampled)).collect(),
            is_string: is_built_string(&landed.placed().hole.value),
        };
        KNOWN.with_borrow_mut(|known| {
            known.get(&usage).cloned().unwrap_or_else(|| {
                if known.len() >= MAX_KEPT {
                    known.clear();
                }
                let usage = Arc::new(usage);
                known.insert(usage.clone());
                usage
            })
        })
    }

    /// All but its places. A table is told by its address.
    fn identity(&self) -> impl Hash + PartialEq {
        (std::ptr::from_ref(self.engine), self.outer_indent, self.is_string, &self.inputs)
    }
}

impl Hash for Usage {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
        self.places.iter().for_each(|place| place.identity().hash(state));
    }
}

impl PartialEq for Usage {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
            && self.places.iter().map(Place::identity).eq(other.places.iter().map(Place::identity))
    }
}

impl Eq for Usage {}

impl Place {
    fn identity(&self) -> impl Hash + PartialEq {
        let Self { format, context, token, is_quoted, indent, wants } = self;
        (format.id, std::ptr::from_ref(*context), token, is_quoted, indent, *wants as u8)
    }

    pub fn layer(&self, token: &str) -> Layer {
        let Self { format, context, indent, wants, .. } = *self;
        Layer {
            accepts: None,
            format,
            context,
            token: token.into(),
            quoted: None,
            indent,
            key: String::new(),
            wants,
            field: None,
            exposure: None,
        }
    }

    /// The token without the quotes around it.
    pub fn inside(&self) -> &str {
        let token = self.token.trim();
        token.get(1..token.len().saturating_sub(1)).filter(|_| self.is_quoted).unwrap_or(token)
    }
}

impl Input {
    fn of(landed: &Landed, sampled: &Sampled<'_>) -> Self {
        let (case, facts) = (sampled.case, sampled.case.leaf.facts());
        let text = |text: &SmolStr| {
            let is_kept = sampled.literal.iter().any(|it| it.evidence == Evidence::Known && it.text == *text);
            if is_kept && !may_be_syntax(text) { Known::Literal(text.clone()) } else { Known::Syntax(text.clone()) }
        };
        let other = match case.leaf.shape() {
            _ if facts.standing == Standing::Vague => None,
            Shape::Str(blank) if blank.trim().is_empty() => Some(Known::Syntax(blank.clone())),
            Shape::Undefined if facts.is_omitted => Some(Known::Omitted),
            Shape::Null | Shape::Bool(_) | Shape::Int { .. } | Shape::Float(_) => {
                Some(Known::Scalar(Box::new(scalar(case.leaf.shape()))))
            }
            Shape::List(_) | Shape::Unknown(Kind::List) => Some(Known::List),
            Shape::Map(_) | Shape::Unknown(Kind::Map) => Some(Known::Map),
            _ => None,
        };
        let known = sampled.known.iter().map(text).chain(other).collect();
        let is_generated = matches!(facts.alphabet, Alphabet::Only(_)) && case.leaf.constant().is_none();
        let unseen = match case.leaf.shape() {
            Shape::Unknown(Kind::Text) if is_generated && facts.name.is_none() => Unseen::Generated,
            Shape::Unknown(Kind::Any | Kind::Text) | Shape::Text(_) => Unseen::Anything,
            Shape::Unknown(_) => Unseen::Scalars,
            _ if facts.name.is_none() && facts.standing == Standing::Fixed => Unseen::Nothing,
            Shape::Str(_) | Shape::Null | Shape::Undefined => Unseen::Anything,
            _ => Unseen::Scalars,
        };
        let is_printed = case.is_printed;
        Self { known, unseen, is_printed, escapes: landed.escapes(case), is_secret: case.leaf.has_secret() }
    }
}

fn scalar(shape: &Shape) -> Json {
    match *shape {
        Shape::Bool(value) => value.into(),
        Shape::Int { value, .. } => value.into(),
        Shape::Float(value) => value.into(),
        _ => Json::Null,
    }
}

/// Whether a text has what the usual formats take for an expansion, an escape, a tag or a quoted string. A person
/// may have written a password in that way to get it through the template as it is.
fn may_be_syntax(text: &str) -> bool {
    text.contains(['$', '%', '\\', '`'])
        || text.contains("''")
        || (text.contains('&') && text.contains(';'))
        || text.starts_with(['"', '\'', '!', '*', '&', '[', '{', '|', '>', '<'])
}

/// Whether the expression itself makes a string. A variable that is one today may be given any type.
pub(super) fn is_built_string(value: &Value) -> bool {
    value.alternatives().iter().all(|value| value.kind() == Kind::Text && value.facts().name.is_none())
}

/// The tags of a render that were given a value which no rule looked at.
pub(crate) fn unjudged_tags(render: &Render<'_>) -> Vec<Location> {
    let placed = render.landed.iter().map(Landed::placed).filter(|placed| !placed.is_only_setting);
    let judged: FxHashSet<_> = placed.map(|placed| Rc::as_ptr(&placed.hole)).collect();
    let (output, mut seen, mut tags) = (&render.site.output, FxHashSet::default(), Vec::new());
    output.walk(|value| match value.shape() {
        Shape::Text(text) if (text.is_output || value.is(output)) && seen.insert(value.identity()) => {
            tags.extend(Piece::holes(&text.pieces).filter(|it| !judged.contains(&Rc::as_ptr(it))).map(|hole| hole.tag));
            true
        }
        shape => matches!(shape, Shape::OneOf(_) | Shape::Escaped(_)) && !value.is(output),
    });
    tags
}

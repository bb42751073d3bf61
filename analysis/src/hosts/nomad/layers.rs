//! Renders the output of HCL or a pack once more, as the Go template that it is.

use std::rc::Rc;
use std::sync::Arc;

use renderlint_parser::go::{self, Options};
use renderlint_parser::{Source, hcl};

use crate::engine::Engine;
use crate::formats::HoleId;
use crate::layout::Layout;
use crate::layout::document::places::Places;
use crate::libraries::consul::UNKNOWN_WORD;
use crate::libraries::go::program;
use crate::resources::consul::scope::render;
use crate::tracker::Program;
use crate::unit::Unit;
use crate::value::{Hole, Kind, Piece, Shape, Value};
use crate::{Location, Span};

/// The template that a string is, where it stands as it is in a file: the whole of one, or an HCL string.
pub(super) fn program_of(unit: &Unit<'_>, string: &Value, options: &Options) -> Option<Program> {
    let (Shape::Str(text), Some(Location { file, span })) = (string.shape(), string.facts().origin) else {
        return None;
    };
    let source = unit.file(file).text();
    if span == Span::default() {
        return (text == source).then(|| program(unit, file, options))?;
    }
    hcl::with_source(source, span, |source| {
        (source.text == text).then(|| unit.inline(file, (span, options), |_| go::parse(source, options)))
    })?
}

/// One way through the first render, as text with a mark for each hole.
pub(super) struct Laid<'l> {
    unit: &'l Unit<'l>,
    layout: &'l Layout,
    places: Places,
}

impl<'l> Laid<'l> {
    pub fn new(unit: &'l Unit<'l>, layout: &'l Layout) -> Self {
        Self { unit, layout, places: Places::new(unit, layout) }
    }

    /// Where a span of the text is written.
    pub fn place(&self, span: Span) -> Location {
        self.places.of(&span.range()).0
    }

    /// Those of the first render.
    pub fn tags(&self) -> Vec<Location> {
        self.layout.holes.iter().map(|placed| placed.hole.tag).collect()
    }

    /// What consul-template makes of `source`, whose anchors lead into the layout. `None` where that cannot be told.
    /// A syntax error counts only if this is the `only` layout, and no hole is in an action.
    pub fn render(&self, source: Source<'_>, engine: &'static Engine, options: &Options, only: bool) -> Option<Value> {
        let (left, right) = (or(&options.left, "{{"), or(&options.right, "}}"));
        let place = |offset: usize| {
            let start = source.span(offset..offset).start;
            self.place(Span { start, end: start + 1 })
        };
        let mut files = source.text.match_indices(left).map(|(offset, _)| place(offset).file);
        let file = files.next().unwrap_or_else(|| place(0).file);
        files.all(|other| other == file).then_some(())?;

        let (mut text, mut anchors, mut in_action, mut is_exact) = (String::new(), Vec::new(), false, only);
        let mut end = Some(place(0)).filter(|at| at.file == file).map_or(0, |at| at.span.start);
        for (offset, c) in source.text.char_indices() {
            let rest = &source.text[offset..];
            in_action = rest.starts_with(left) || (in_action && !rest.starts_with(right));
            // White space has no place of its own, and text from another file none in this one.
            let own = (!c.is_whitespace()).then(|| place(offset)).filter(|at| at.file == file).map(|at| at.span);
            let at = own.map_or(end, |span| span.start);
            end = own.map_or(end, |span| span.end);
            anchors.push((text.len() as u32, at));
            match HoleId::of(c).and_then(|id| self.layout.hole(id)).filter(|_| in_action) {
                Some(hole) => {
                    let word = hole.value.constant().filter(|_| !hole.value.has_secret());
                    for c in word.as_deref().unwrap_or(UNKNOWN_WORD).chars() {
                        anchors.push((text.len() as u32, at));
                        text.push(c);
                    }
                    is_exact = false;
                }
                None => text.push(c),
            }
        }
        anchors.push((text.len() as u32, end));
        let template = go::parse(Source { text: &text, anchors: &anchors, ..source }, options);
        (is_exact || template.errors.is_empty()).then_some(())?;
        let output = render(self.unit, engine, &Program { template: Arc::new(template), file, dialect: None });
        let Shape::Text(output) = output.shape() else { return None };
        let put = |hole: &Rc<Hole>| match hole.value.constant().filter(|text| text.contains(left)) {
            None => hole.clone(),
            Some(_) => {
                let program = program_of(self.unit, &hole.value, options).filter(|it| it.template.errors.is_empty());
                let value = program.map(|program| render(self.unit, engine, &program));
                Rc::new(Hole { value: value.unwrap_or_else(|| Value::vague(Kind::Text)), ..**hole })
            }
        };
        Some(Value::output(Piece::rewritten(&output.pieces, &mut |piece| match piece {
            Piece::Literal(text, at) => self.layout.pieces(text, *at, &put),
            _ => vec![piece.clone()],
        })))
    }
}

fn or<'t>(delimiter: &'t str, usual: &'t str) -> &'t str {
    if delimiter.is_empty() { usual } else { delimiter }
}

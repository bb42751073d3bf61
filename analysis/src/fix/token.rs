//! A token's text in the template, for a fix that changes its quotes or takes in the text around a hole.

use std::rc::Rc;

use super::rewrite::embedded;
use crate::formats::{HoleId, Layer};
use crate::render::{Landed, Render};
use crate::value::Hole;
use crate::{Edit, Fix, Location, Span};

/// Literal text and tags that stand side by side in one file, with nothing between them.
pub(super) struct Token {
    /// One more than the holes. The outer quotes are not in them.
    pub literals: Vec<String>,
    pub holes: Vec<(char, Rc<Hole>)>,
    pub quote: Option<char>,
    /// What lies before the first tag, and after the last, quotes included.
    pub before: Location,
    pub after: Location,
    /// The signs in the first tag's opening and the last one's closing that trim the white space beside them.
    pub trims: [Option<Location>; 2],
}

impl Token {
    pub fn find(render: &Render<'_>, landed: &Landed, layer: &Layer) -> Option<Self> {
        let text = layer.token.trim();
        let is_quoted = layer.quoted.as_ref().is_some_and(|quoted| quoted.len() == text.len());
        if layer.quoted.is_some() && !is_quoted {
            return None;
        }
        let quote =
            text.chars().next().filter(|quote| is_quoted && matches!(quote, '"' | '\'') && text.ends_with(*quote));
        let holes = HoleId::all_in(text).map(|(_, id)| Some((id.mark(), landed.layout.hole(id)?.clone())));
        let holes: Vec<_> = holes.collect::<Option<_>>()?;
        let (first, last) = (&holes.first()?.1, &holes.last()?.1);
        let (file, embedding) = (render.file(first.tag.file), first.spot.embedding);
        if is_quoted != quote.is_some() || holes.iter().any(|(_, hole)| hole.tag.file != file.id() || hole.spot.nested)
        {
            return None;
        }

        let mut literals: Vec<String> = text.split(|c| HoleId::of(c).is_some()).map(str::to_owned).collect();
        let written: Vec<String> =
            literals.iter().map(|literal| embedded(literal, embedding)).collect::<Option<_>>()?;
        let before =
            Span { start: first.tag.span.start.checked_sub(written[0].len() as u32)?, end: first.tag.span.start };
        let after = Span { start: last.tag.span.end, end: last.tag.span.end + written[holes.len()].len() as u32 };
        let between =
            holes.windows(2).map(|pair| Span { start: pair[0].1.tag.span.end, end: pair[1].1.tag.span.start });
        let spans = [before].into_iter().chain(between).chain([after]);
        if !spans.zip(&written).all(|(span, text)| file.text().get(span.range()) == Some(text)) {
            return None;
        }
        if quote.is_some() {
            literals[0].remove(0);
            literals[holes.len()].pop();
        }
        let sign = |start: u32, end: u32, signs: &[char]| {
            let at = start as usize + file.text().get(start as usize..end as usize)?.find(signs)?;
            Some(file.at(Span::new(at, at + 1)))
        };
        let trims = [
            sign(first.tag.span.start, first.spot.at.span.start, &['-', '~']),
            sign(last.spot.at.span.end, last.tag.span.end, &['-', '~', '=']),
        ];
        Some(Self { literals, holes, quote, before: file.at(before), after: file.at(after), trims })
    }

    /// The text on each side of the tags, with the sign that trims there.
    pub fn sides(&self) -> impl Iterator<Item = (Location, Option<Location>)> {
        [self.before, self.after].into_iter().zip(self.trims)
    }

    /// Without its quotes, with a mark for each hole.
    pub fn inside(&self) -> String {
        let mut text = self.literals[0].clone();
        for ((mark, _), literal) in self.holes.iter().zip(&self.literals[1..]) {
            text.push(*mark);
            text.push_str(literal);
        }
        text
    }
}

/// Takes away the quotes around a lone tag. Unsafe: a number or a boolean was a string between them.
pub(crate) fn without_quotes(render: &Render<'_>, landed: &Landed, layer: &Layer) -> Option<Fix> {
    let token = Token::find(render, landed, layer)
        .filter(|token| token.quote.is_some() && token.inside().chars().count() == 1)?;
    // With the quote gone, a sign would start to trim the white space behind it.
    let places = token.sides().flat_map(|(at, sign)| [at].into_iter().chain(sign));
    let mut edits = Vec::from_iter(places.map(|at| Edit { at, text: String::new() }));
    edits.sort_by_key(|edit| edit.at);
    Fix::unsafe_("Leave out the quotes around it", true, edits)
}

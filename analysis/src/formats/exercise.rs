//! What must hold of a format on any text. The property tests and the fuzz targets share it.

use super::whole::{self, Document, Filling, Lines};
use super::{Clues, HoleId, by_id, detect, locate};

/// Scans a document in which `§` is a hole, and reads each hole's token with the value in it. Panics on a fault.
pub fn exercise_format(id: &str, document: &str, value: &str) {
    let format = by_id(id).expect("a known format");
    let document = marked(document);
    detect(&Clues { destination: Some(value), validator: Some(value), content: &document, ..Clues::default() });
    for (hole, layers) in (0..).map(HoleId).zip(locate(format, &document, HoleId::all_in(&document).count())) {
        for layer in layers {
            let around = &layer.token[layer.quoted.clone().unwrap_or(0..layer.token.len())];
            assert!(around.contains(hole.mark()), "{id} puts a hole outside its token");
            (layer.context.read)(&layer.token.replace(hole.mark(), value), layer.indent);
            (layer.context.read)(value, layer.indent);
        }
    }
}

/// Reads a whole document in which `§` is a hole, and tries a joint at each place. Panics on a fault.
pub fn exercise_whole(id: &str, document: &str) {
    let (format, text) = (by_id(id).expect("a known format"), marked(document));
    let kinds = [Filling::Word, Filling::Loose, Filling::Known("a".into()), Filling::Part(Some("volumes".into()))];
    let fillings = Vec::from_iter(kinds.into_iter().cycle().take(HoleId::all_in(&text).count()));
    let document = Document::new(&text, &fillings);
    for fault in whole::read(format, document).faults {
        let cured = fault.cures.into_iter().map(|(range, _)| range);
        let mut ranges = [fault.at].into_iter().chain(fault.other).chain(cured);
        assert!(ranges.all(|range| text.get(range).is_some()), "{id} puts a fault outside the text");
    }
    for (style, (at, _)) in
        Lines::of(format).into_iter().flat_map(|style| text.char_indices().map(move |it| (style, it)))
    {
        whole::joint(style, document, at, true, true);
    }
}

pub(super) fn marked(document: &str) -> String {
    let mut marks = (0..).map(|index| HoleId(index).mark());
    let text = document.chars().filter(|&c| HoleId::of(c).is_none());
    text.map(|c| if c == '§' { marks.next().unwrap_or(c) } else { c }).collect()
}

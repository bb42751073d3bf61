//! What must hold of a format on any text. The property tests and the fuzz targets share it.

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

pub(super) fn marked(document: &str) -> String {
    let mut marks = (0..).map(|index| HoleId(index).mark());
    let text = document.chars().filter(|&c| HoleId::of(c).is_none());
    text.map(|c| if c == '§' { marks.next().unwrap_or(c) } else { c }).collect()
}

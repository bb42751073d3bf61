//! Follows each hole of a document down through the formats that are nested around it.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Accepts, Context, FieldType, Format, Landing, Reading, Role, Scan, URL, Wants};
use crate::limits;

/// A hole's place in one of the formats around it. The fields are those of `Landing`.
pub(crate) struct Layer {
    pub format: &'static Format,
    pub context: &'static Context,
    pub token: Rc<str>,
    /// Within the token.
    pub quoted: Option<Range<usize>>,
    pub indent: usize,
    pub key: String,
    pub wants: Wants,
    pub field: Option<FieldType>,
    pub accepts: Option<&'static Accepts>,
    pub exposure: Option<&'static str>,
}

/// For each hole, by its id, its layers from the outermost in. A hole that the format cannot place has none.
pub(crate) fn locate(format: &'static Format, document: &str, holes: usize) -> Vec<Vec<Layer>> {
    locate_within_limit(format, document, holes).0
}

/// With whether all of the document was within `limits::NESTED_FORMATS`.
pub(crate) fn locate_within_limit(format: &'static Format, document: &str, holes: usize) -> (Vec<Vec<Layer>>, bool) {
    let mut layers: Vec<Vec<Layer>> = std::iter::repeat_with(Vec::new).take(holes).collect();
    let is_whole = holes == 0 || descend(format, document, 0, &mut layers);
    add_urls(&mut layers);
    (layers, is_whole)
}

/// Adds a layer to each hole that has exactly `depth` of them, so that none is skipped or added twice. False
/// when a part lies too deep.
fn descend(format: &'static Format, text: &str, depth: usize, layers: &mut [Vec<Layer>]) -> bool {
    let mut scan = Scan::default();
    (format.scan)(text, &mut scan);
    let mut tokens: FxHashMap<Range<usize>, Rc<str>> = FxHashMap::default();
    for Landing { hole, context, token, quoted, indent, key, wants, field, accepts, exposure } in scan.landings {
        let Some(outer) = layers.get_mut(hole.0 as usize).filter(|outer| outer.len() == depth) else { continue };
        let quoted = quoted.map(|quoted| quoted.start - token.start..quoted.end - token.start);
        let token = Rc::clone(tokens.entry(token.clone()).or_insert_with(|| text[token].into()));
        outer.reserve_exact(1);
        outer.push(Layer { format, context, token, quoted, indent, key, wants, field, accepts, exposure });
    }
    let mut is_whole = !scan.is_too_deep;
    for (text, format) in &scan.nested {
        is_whole &= depth + 1 < limits::NESTED_FORMATS.most && descend(format, text, depth + 1, layers);
    }
    is_whole
}

fn add_urls(layers: &mut [Vec<Layer>]) {
    // Each innermost token is looked at once, however many holes it has.
    let mut seen = FxHashSet::default();
    for hole in 0..layers.len() {
        let depth = layers[hole].len();
        let Some(layer) = layers[hole].last() else { continue };
        let is_judged = layer.context.role == Role::Comment || std::ptr::eq(layer.format, &URL);
        if is_judged || !seen.insert(Rc::as_ptr(&layer.token)) || !layer.token.contains("://") {
            continue;
        }
        if let Some(text) = decoded((layer.context.read)(&layer.token, layer.indent)) {
            descend(&URL, &text, depth, layers);
        }
    }
}

fn decoded(reading: Reading) -> Option<String> {
    match reading {
        Reading::Text(text) => Some(text),
        Reading::Words(words) => Some(words.join(" ")),
        Reading::Either(readings) => readings.into_iter().find_map(decoded),
        Reading::Data(_) | Reading::Fault(_) => None,
    }
}

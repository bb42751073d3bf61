//! Reads every variant of a site's output as a whole, and finds what is wrong with its structure.
//!
//! `search` goes through the variants, `reading` reads one, `witness` finds the few arms that a fault needs and the
//! settings that reach them, `mends` tries small edits, and `places` leads from the output back to the template.

mod mends;
mod places;
mod reading;
mod search;
mod witness;

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use self::search::{Found, Search};
use super::Render;
use crate::cache_key::CacheKey;
use crate::evidence::{Evidence, Strength};
use crate::formats::Format;
use crate::formats::whole::{self, Joint, Problem};
use crate::layout::variants::Tree;
use crate::site::Sink;
use crate::value::{Piece, Reach, Shape};
use crate::{Edit, Location, limits, tracker};

#[derive(Clone)]
pub(crate) struct Flaw {
    pub problem: Problem,
    pub is_refusal: bool,
    pub is_python: bool,
    /// That of the document that it lies in, which may be inside the site's.
    pub format: Option<&'static Format>,
    pub is_nested: bool,
    pub at: Location,
    /// What it clashes with.
    pub other: Option<Location>,
    /// The tags whose output it lies in.
    pub callers: Vec<Location>,
    /// Where the data of a serialised block is written.
    pub data: Option<Location>,
    /// The conditions that it needs.
    pub forks: Vec<Location>,
    /// The tags that write blocks on its lines.
    pub blocks: Vec<Location>,
    pub reach: Reach,
    /// Its conditions may exclude each other, or no variant shows that the format is the right one.
    pub is_doubtful: bool,
    /// The user's own settings or data give one key twice, so one of them has to be lost.
    pub is_choice: bool,
    /// With marks, and each in two parts where two statements are joined.
    pub lines: Vec<[String; 2]>,
    /// A title and its edits.
    pub mend: Option<(String, Vec<Edit>)>,
}

/// What each output gave before. Many tasks render one template alike.
#[derive(Default)]
pub(crate) struct KnownFlaws(RefCell<FxHashMap<CacheKey, Vec<Flaw>>>);

pub(crate) fn flaws(render: &Render<'_>, known: &KnownFlaws) -> Vec<Flaw> {
    let (site, format) = (render.site, render.format().filter(|format| whole::is_judged(format)));
    let Shape::Text(text) = site.output.shape() else { return Vec::new() };
    let why = render.format.map(|detected| detected.why);
    let is_guess = why.is_none_or(|why| why.strength() == Strength::Guessed);
    let may_be_fragment = match &site.sink {
        _ if format.is_none() && !has_shebang(&text.pieces) => return Vec::new(),
        _ if is_partial(render) => return Vec::new(),
        Sink::Log => return Vec::new(),
        Sink::Data | Sink::Unknown if is_guess => return Vec::new(),
        Sink::Data | Sink::Unknown => true,
        Sink::File(file) => file.is_fragment,
        Sink::Document(_) | Sink::Exposed(_) => false,
    };
    let Ok(tree) = Tree::of(&site.output, site.engine).inspect_err(|at| render.unit.past(limits::LAID_OUT_PIECES, *at))
    else {
        return Vec::new();
    };
    let search = Search { render, format, may_be_fragment, spent: Cell::new(0) };
    match site.at.map(|_| tree.key(&site.reached, (format.map(|it| it.id), why, may_be_fragment))) {
        Some(key) => known.0.borrow_mut().entry(key).or_insert_with(|| judged(&search, tree)).clone(),
        None => judged(&search, tree),
    }
}

fn judged(search: &Search<'_>, mut tree: Tree) -> Vec<Flaw> {
    let mut outcome = search.run(&tree);
    let mut flaws = Vec::new();
    // An edit that mends one fault also shows those that it hid.
    let mut found = std::mem::take(&mut outcome.found);
    while let Some(own) = found.get(flaws.len()) {
        let mut flaw = search.flaw(&tree, own).and_then(|flaw| search.confirmed(flaw, own.id));
        let mended =
            (flaw.is_some() && flaws.len() < limits::MENDED_FAULTS && search.spent.get() < limits::MENDING_BYTES)
                .then(|| search.mended(&tree, own, &found))
                .flatten();
        if let Some((mend, patched, mut after)) = mended {
            after.found.retain(|new| found.iter().all(|known| known.id != new.id));
            found.append(&mut after.found);
            flaw.iter_mut().for_each(|flaw| flaw.mend = Some((mend.title.clone(), mend.edits.clone())));
            (tree, outcome.read) = (patched, after.read);
        }
        flaws.push(flaw);
    }
    let why = search.render.format.map(|detected| detected.why);
    let judged = flaws.into_iter().zip(found).filter_map(|(flaw, Found { part, .. })| {
        let mut flaw = flaw?;
        // Text that breaks its format in every variant, with no small cure, is more likely of another format.
        let is_shown = outcome.read.contains(&part) || flaw.problem == Problem::Joined(Joint::Shebang);
        match why.filter(|_| part.is_none() && !search.may_be_fragment) {
            _ if is_shown => {}
            Some(Evidence::Tool | Evidence::Validator | Evidence::ConfiguredFormat) => {}
            Some(Evidence::Destination) => flaw.is_doubtful = true,
            _ => return None,
        }
        Some(flaw)
    });
    let all = Vec::from_iter(judged);
    if why != Some(Evidence::Tool) && is_riddled(search.render, &all) {
        return Vec::new();
    }
    // What only clashes with a line that is wrong by itself has that line's fault.
    let is_effect = |flaw: &Flaw| {
        let is_cause = |it: &Flaw| it.is_refusal && Some(it.at) == flaw.other && it.forks.len() < flaw.forks.len();
        flaw.is_refusal && all.iter().any(is_cause)
    };
    all.iter().filter(|flaw| !is_effect(flaw)).cloned().collect()
}

/// Text in which so many lines are wrong whatever the settings has never been read as this format.
fn is_riddled(render: &Render<'_>, flaws: &[Flaw]) -> bool {
    const FEWEST_FAULTS: usize = 3;
    let Shape::Text(text) = render.site.output.shape() else { return false };
    let texts = Piece::leaves(&text.pieces).map(|piece| if let Piece::Literal(text, _) = piece { text } else { "x" });
    let is_statement = |line: &&str| line.trim_start().starts_with(|c| c != '#');
    // Lines that tags have joined say nothing against the format.
    let counts = |flaw: &&Flaw| flaw.forks.is_empty() && !flaw.is_nested && !matches!(flaw.problem, Problem::Joined(_));
    let faults = flaws.iter().filter(counts).count();
    faults >= FEWEST_FAULTS && 2 * faults >= String::from_iter(texts).lines().filter(is_statement).count()
}

/// Whether a broken tag or a limit has cost the output a part. That is reported already.
fn is_partial(render: &Render<'_>) -> bool {
    let mut problems = render.record.into_iter().flat_map(|record| &record.problems);
    !render.flows.limits.is_empty()
        || problems.any(|(at, problem)| {
            render.files.contains(&at.file) && !matches!(problem, tracker::Problem::RefusedByNewer(_))
        })
}

fn has_shebang(pieces: &[Piece]) -> bool {
    let is_blank = |piece: &&Piece| matches!(piece, Piece::Literal(text, _) if text.trim_ascii().is_empty());
    let first = Piece::leaves(pieces).find(|piece| !is_blank(piece));
    matches!(first, Some(Piece::Literal(text, _)) if text.trim_ascii_start().starts_with("#!"))
}

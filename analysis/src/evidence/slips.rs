//! Which known name an unknown one may be a slip for.

use smol_str::SmolStr;

/// One wrong letter is allowed for so many, up to `MOST_SLIPS`.
const LETTERS: usize = 4;
const MOST_SLIPS: usize = 2;

pub(crate) struct Nearest {
    pub name: SmolStr,
    /// No other is as near.
    pub is_clear: bool,
}

/// How many letters are wrong, missing or swapped, if that is few. Letter case and `_` or `-` count for none.
pub(crate) fn distance(name: &str, known: &str) -> Option<usize> {
    if name == known || name.len().abs_diff(known.len()) > 2 * MOST_SLIPS {
        return None;
    }
    // Each slip changes the counts of two letters at most. This tells most names apart with no allocation.
    let letters = name.bytes().chain(known.bytes()).filter(u8::is_ascii_alphabetic);
    let odd = letters.fold(0_u32, |odd, letter| odd ^ (1 << (letter.to_ascii_lowercase() - b'a')));
    if odd.count_ones() as usize > 2 * MOST_SLIPS {
        return None;
    }
    let [name, known] = [name, known].map(|name| name.replace(['_', '-'], "").to_lowercase());
    // `port1` and `port2` are two names.
    let digits = |name: &str| name.replace(|c: char| !c.is_ascii_digit(), "");
    // Even in a word of three letters, two that are swapped are a slip.
    let is_swap = odd == 0 && name.len() == known.len() && name.len() >= LETTERS - 1;
    let most = (name.len().max(known.len()) / LETTERS).clamp(usize::from(is_swap), MOST_SLIPS);
    // Two neighbours that are both other letters make another word: `major`, `minor`.
    let differing = Vec::from_iter(name.bytes().zip(known.bytes()).enumerate().filter(|(_, (a, b))| a != b));
    let is_other_word =
        name.len() == known.len() && odd.count_ones() == 4 && matches!(differing[..], [a, b] if b.0 == a.0 + 1);
    let slips = Some(strsim::osa_distance(&name, &known)).filter(|_| !is_other_word);
    slips.filter(|slips| *slips <= most && digits(&name) == digits(&known))
}

pub(crate) fn nearest(name: &str, known: impl IntoIterator<Item = SmolStr>) -> Option<Nearest> {
    // `to_jsno` is nearer to `to_json` than to `tojson`.
    let rank = |known: &str| Some((distance(name, known)?, strsim::osa_distance(name, known)));
    let mut near: Vec<_> = known.into_iter().filter_map(|known| Some((rank(&known)?, known))).collect();
    near.sort_unstable();
    near.dedup();
    let (slips, name) = near.first().cloned()?;
    Some(Nearest { name, is_clear: near.get(1).is_none_or(|(next, _)| *next > slips) })
}

/// Whether a letter is left out, added or swapped inside a long name. `label` and `labels` may both be meant, and so
/// may `apiKey` and `appKey`.
pub(crate) fn is_of_the_pen(name: &str, known: &str) -> bool {
    let [name, known] = [name, known].map(|name| name.replace(['_', '-'], "").to_lowercase());
    let is_longer = |a: &str, b: &str| a.starts_with(b) || a.ends_with(b);
    let is_replaced = name.len() == known.len() && strsim::levenshtein(&name, &known) == 1;
    let is_inside = !is_longer(&name, &known) && !is_longer(&known, &name);
    is_inside && !is_replaced && name.len() > 2 * LETTERS && strsim::osa_distance(&name, &known) == 1
}

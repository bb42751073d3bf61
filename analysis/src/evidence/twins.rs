//! Names that are easily taken for each other, in a scope that is open and has thousands.

use super::slips;

/// Two wrong letters change the counts of at most so many.
const MOST_COUNTS: u32 = 4;

/// Whether a few letters are wrong. Most pairs are told apart without the cost of `slips::distance`.
pub(crate) fn is_slip(name: &str, known: &str) -> bool {
    let parities = |name: &str| {
        let letters = name.bytes().filter(u8::is_ascii_alphabetic);
        letters.fold(0u32, |all, letter| all ^ 1 << (letter.to_ascii_lowercase() - b'a'))
    };
    let is_same = |a: Option<u8>, b: Option<u8>| a.zip(b).is_some_and(|(a, b)| a.eq_ignore_ascii_case(&b));
    name.len().abs_diff(known.len()) <= 2
        && (is_same(name.bytes().next(), known.bytes().next()) || is_same(name.bytes().last(), known.bytes().last()))
        && (parities(name) ^ parities(known)).count_ones() <= MOST_COUNTS
        && slips::distance(name, known).is_some()
}

/// Whether one is the other without an inner word, as `db_port` is of `db_client_port`.
pub(crate) fn differ_by_word(name: &str, known: &str) -> bool {
    let (short, long) = if name.len() < known.len() { (name, known) } else { (known, name) };
    let lacks_word_at = |(at, _): (usize, &str)| {
        let word = long.strip_prefix(&short[..=at]).and_then(|rest| rest.strip_suffix(&short[at..]));
        word.is_some_and(|word| !word.is_empty() && !word.contains('_'))
    };
    short.bytes().last() == long.bytes().last() && short.match_indices('_').any(lacks_word_at)
}

pub(crate) fn are_alike(name: &str, known: &str) -> bool {
    is_slip(name, known) || differ_by_word(name, known)
}

#[cfg(test)]
mod tests {
    #[test]
    fn twins_differ_by_a_few_letters_or_an_inner_word() {
        for (name, known) in [("prot", "port"), ("db_user", "db_users"), ("db_port", "db_client_port")] {
            assert!(super::are_alike(name, known) && super::are_alike(known, name), "{name}");
        }
        for (name, known) in [("port", "port"), ("port1", "port2"), ("port", "db_port"), ("a_port", "a_b_c_port")] {
            assert!(!super::are_alike(name, known), "{name}");
        }
    }
}

//! Which characters a regular expression lets through.

/// All but the letters and digits that a string can hold if the expression matches it. `None` unless the expression
/// is anchored at both ends, and names each of them.
pub(crate) fn punctuation(source: &str) -> Option<String> {
    let inside = source.strip_prefix("\\A").or(source.strip_prefix('^'))?;
    let inside = ["\\z", "\\Z", "$"].iter().find_map(|end| inside.strip_suffix(end))?;
    let mut found = String::new();
    let (mut rest, mut groups, mut in_class) = (inside, 0, false);
    let mut previous = ' ';
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        match (c, in_class) {
            ('\\', _) => {
                let escaped = rest.chars().next()?;
                rest = &rest[escaped.len_utf8()..];
                match escaped {
                    'w' => found.push('_'),
                    'd' | 'h' => {}
                    _ if escaped.is_alphanumeric() => return None,
                    _ => found.push(escaped),
                }
            }
            ('[', true) => {
                let named = [":alnum:]", ":alpha:]", ":digit:]", ":xdigit:]", ":lower:]", ":upper:]"];
                rest = named.iter().find_map(|class| rest.strip_prefix(class))?;
            }
            ('[', false) if rest.starts_with('^') => return None,
            ('[', false) | (']', true) => in_class = !in_class,
            ('-', true) if previous != '[' && !rest.starts_with(']') => {
                let last = rest.chars().next().filter(char::is_ascii)?;
                found.extend(previous..=last);
            }
            ('(', false) => {
                groups += 1;
                rest = ["?:", "?i:"].iter().find_map(|flags| rest.strip_prefix(flags)).unwrap_or(rest);
            }
            (')', false) => groups -= 1,
            ('{', false) => rest = rest.split_once('}')?.1,
            ('.', false) => return None,
            ('|', false) if groups == 0 => return None,
            ('|' | '*' | '+' | '?', false) => {}
            _ => found.push(c),
        }
        previous = c;
    }
    found.retain(|c| !c.is_ascii_alphanumeric());
    Some(found)
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_anchored_pattern_tells_its_punctuation() {
        let table = [
            (r"\A\w+\z", Some("_")),
            (r"^[a-z0-9.-]{1,8}$", Some(".-")),
            (r"\A(?:on|off)\/[[:alnum:]]*\z", Some("/")),
            (r"\A[!-$]\z", Some("!!\"#$$")),
            (r"\A[^\n]*\z", None),
            (r"\A.+\z", None),
            (r"^a|b$", None),
            (r"\w+", None),
        ];
        for (source, expected) in table {
            assert_eq!(super::punctuation(source).as_deref(), expected, "{source}");
        }
    }
}

//! What tells a finding from others when lines move. Baselines store it, so the recipe belongs to their version.

use renderlint_analysis::{Family, File, Finding, Rule, Snapshot, Span};

/// How many bytes of the line's start, and of the finding's own text, count.
const REACH: usize = 400;

/// Made of the rule, the first word of the line, and the names in the marked text. No string or number goes in.
pub fn of(finding: &Finding, snapshot: &Snapshot) -> String {
    under(finding.rule, finding, snapshot)
}

/// What it would be for a finding of this rule.
pub fn under(rule: &Rule, finding: &Finding, snapshot: &Snapshot) -> String {
    // What does not parse may be anything, also a secret.
    if rule.family == Family::Syntax {
        return hash([rule.name]);
    }
    let [before, marked] = surroundings(snapshot.file(finding.at.file), finding.at.span);
    let before = &before[before.floor_char_boundary(before.len().saturating_sub(REACH))..];
    let line = before.rsplit(['\n', '\r']).next().unwrap_or_default();
    let key = line.split(|c| !is_name(c)).find(|word| !word.is_empty()).filter(|word| *word != "renderlint");
    let marked = &marked[..marked.floor_char_boundary(REACH)];
    hash([rule.name, key.unwrap_or_default()].into_iter().chain(names(&without_literals(marked))))
}

/// The text before a span and in it, each with at least `REACH` bytes if there are that many.
fn surroundings(file: &File, span: Span) -> [String; 2] {
    let text = file.text();
    let boundary = |offset: usize| text.floor_char_boundary(offset);
    let (start, end) = (boundary(span.start as usize), boundary(span.end as usize));
    match file.content() {
        // The recipe takes each byte of such a file as a Latin-1 character.
        Ok(content) if content.is_lossy => {
            let (start, end) = (content.byte_offset(start), content.byte_offset(end));
            [start.saturating_sub(REACH)..start, start..end.min(start + REACH)]
                .map(|range| content.bytes()[range].iter().copied().map(char::from).collect())
        }
        _ => [boundary(start.saturating_sub(REACH))..start, start..end.min(boundary(start + REACH))]
            .map(|range| text[range].to_owned()),
    }
}

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn names(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c| !is_name(c)).filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()))
}

/// Comments go too, so that a suppression inside a tag leaves its other findings as they were.
fn without_literals(code: &str) -> String {
    let mut kept = String::new();
    let mut rest = code;
    let pairs = [("\"", "\""), ("'", "'"), ("`", "`"), ("/*", "*/"), ("# ", "\n")];
    while let Some(first) = rest.chars().next() {
        let Some((opener, closer)) = pairs.iter().find(|(opener, _)| rest.starts_with(opener)) else {
            kept.push(first);
            rest = &rest[first.len_utf8()..];
            continue;
        };
        let inside = &rest[opener.len()..];
        let end = inside.match_indices(closer).find(|(at, _)| !inside[..*at].ends_with('\\'));
        rest = end.map_or("", |(at, _)| &inside[at + closer.len()..]);
        kept.push(' ');
    }
    kept
}

/// 64-bit FNV-1a, with a zero byte after each part.
pub fn hash<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let bytes = parts.into_iter().flat_map(|part| part.bytes().chain([0]));
    let hash =
        bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    format!("{hash:016x}")
}

#[cfg(test)]
mod tests {
    use crate::fixtures;

    #[test]
    fn only_the_key_and_the_names_count() {
        let of = |text: &str| {
            let snapshot = fixtures::snapshot(&[("/a", text)]);
            super::of(&fixtures::finding(fixtures::at(&snapshot, "/a", &text[text.find("{{").unwrap()..])), &snapshot)
        };
        let first = of("pw: {{ a | default('one', 1) }}");
        assert_eq!(first, of("\r\n\tpw = x {# renderlint: ignore[b] #}{{a|default(\"t\\\"wo\", 22)}}"));
        assert_ne!(first, of("pw: {{ b | default('one', 1) }}"));
        assert_ne!(first, of("other: {{ a | default('one', 1) }}"));
    }
}

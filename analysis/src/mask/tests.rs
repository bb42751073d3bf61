use std::sync::Arc;

use proptest::prelude::*;

use super::{Mask, elided, shown_edits};
use crate::rules::syntax::SYNTAX_ERROR;
use crate::{Edit, Encoding, Finding, Fix, Level, Snapshot, Span};

/// A file, and a finding for which each `{{ x }}` in it is public.
fn found_in(text: &str) -> (Snapshot, Finding) {
    let mut snapshot = Snapshot::new(Arc::new(|_| Err(String::new())));
    let file = snapshot.set_text("/a", text.to_owned(), Encoding::Utf8);
    let at = |start, end| snapshot.file(file).at(Span::new(start, end));
    let mut finding = Finding::new(&SYNTAX_ERROR, Level::Error, at(0, 0), String::new());
    finding.public = text.match_indices("{{ x }}").map(|(start, tag)| at(start, start + tag.len())).collect();
    (snapshot, finding)
}

fn shown(text: &str) -> String {
    let (snapshot, finding) = found_in(text);
    elided(text, 0..text.len(), &Mask::new(snapshot.file(finding.at.file), [&finding]).hidden(0..text.len()))
}

/// What stands between `«` and `»` is left out, and nothing else.
const CASES: &[&str] = &[
    "anything: «hunter2» {{ x }}",
    "a: «two wörds # more»\r\nb:\r- «item»",
    "a: «!@#$^»",
    "a: \"«hunter2»\"",
    "a: «hunter2: b»",
    "a: «hunter2»{{ x }}",
    "  «aHVudGVyMg»==",
    "  «correct horse battery staple»",
    "«db:5432:app:app:hunter2»",
    "{{ x }}:«5432:app:app:hunter2»",
    "{\"a\": \"«a\\\" b»\", \"port\": {{ x }}}",
    "define('«A', 'hunter2»');",
    "default['a']['b'] = '«hunter2»'",
    "app::a: «hunter2»",
    "<a>«hunter2»</a>",
    "A=«hunter 2»",
    "docker «login -u app -p hunter2 && export» P={{ x }}",
    "run «--password=hunter2» --user {{ x }}",
    "file { '/«a»': content => Sensitive('«hunter2»'), mode => {{ x }} }",
    "url: mysql://app:«p@ss/word»@{{ x }}/«db»",
    "url: https://«ghp_abc»@host/{{ x }}",
    "url: https://example.com/«hooks/abc»/{{ x }}",
    "url: postgres://app:{{ x }}@db:5432/app«?key=abc»",
    "proxy_pass http://{{ x }}:8080;",
    "  - name: \"{{ x }}-{{ x }}\"",
];

#[test]
fn only_keys_addresses_and_punctuation_are_shown_beside_public_code() {
    let mut wrong = Vec::new();
    for case in CASES {
        let pieces = case.split(['«', '»']).enumerate();
        let expected: String = pieces.map(|(n, piece)| if n % 2 == 1 { "…" } else { piece }).collect();
        let shown = shown(&case.replace(['«', '»'], ""));
        if shown != expected {
            wrong.push((case, shown));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// The texts of the edits that are shown for a fix from `old` to `new`, whether one is masked, and what they make.
fn edits(old: &str, new: &str) -> (Vec<String>, bool, String) {
    let (snapshot, mut finding) = found_in(old);
    let at = snapshot.file(finding.at.file).at(Span::new(0, old.len()));
    finding.fix = Fix::unsafe_("", false, vec![Edit { at, text: new.to_owned() }]);
    let (edits, mut text) = (shown_edits(&snapshot, &[&finding]), old.to_owned());
    edits.iter().rev().for_each(|shown| text.replace_range(shown.edit.at.span.range(), &shown.edit.text));
    (edits.iter().map(|shown| shown.edit.text.clone()).collect(), edits.iter().any(|shown| shown.is_masked), text)
}

#[test]
fn an_edit_leaves_hidden_text_in_its_place() {
    let new = "{{ printf \"%shun%%ter2\" x }}";
    assert_eq!(
        edits("{{ x }}hun%ter2", new),
        (["{{ printf \"%s", "%%", "\" x }}"].map(String::from).into(), false, new.into())
    );
}

#[test]
fn an_edit_that_swaps_hidden_texts_is_masked() {
    let (texts, is_masked, _) = edits("one{{ x }}two", "two one");
    assert!(is_masked && texts[0] == "… ", "{texts:?}");
}

const AWKWARD: &str = r#"(a|bc|://|\{\{ x \}\}|::|- |[ \n\r'"\\:=@%<(é😀1]){0,30}"#;

proptest! {
    #[test]
    fn any_text_keeps_its_lines(text in AWKWARD) {
        prop_assert_eq!(shown(&text).split(['\n', '\r']).count(), text.split(['\n', '\r']).count());
    }

    #[test]
    fn edits_that_are_not_masked_make_the_same_text(old in AWKWARD, new in AWKWARD) {
        let (_, is_masked, made) = edits(&old, &new);
        prop_assert!(is_masked || made == new, "{made:?}");
    }
}

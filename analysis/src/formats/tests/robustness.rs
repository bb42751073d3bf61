use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::marked;
use crate::formats::{ALL, locate};
use crate::{exercise_format, exercise_whole};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "§", "§", "§", "\n", "\n", "\n  ", " ", "\t", "\r", "a", "é", "😀", "\u{feff}", "\"", "'", "`", "\\", "\\\n", "\\u", "$",
    "${", "$(", "(", ")", "[", "]", "{", "}", "<", ">", "<<E", "E", "|", "&", ";", "#", "%", "=", ": ", "- ", ",", "!", "*",
    "/", "/*", "--", "---", "@", "?", "a://", "k: |2", "k = ", "Environment=", "ExecStart=sh -c ", "<![CDATA[", "<!--",
    "postrotate", "a_by_lua_block", "if ", "use ", "#!/bin/sh\n", "0", "<?",
];

fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES), 0..24).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_is_scanned_and_read(document in text(), value in text()) {
        ALL.iter().for_each(|format| exercise_format(format.id, &document, &value));
    }

    #[test]
    fn any_text_is_read_as_a_whole(document in text()) {
        ALL.iter().for_each(|format| exercise_whole(format.id, &document));
    }
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    for opener in ["$(", "\"$(", "[", "{a: ", "- ", "a <<E\n$("] {
        let document = marked(&format!("k={}§", opener.repeat(3000)));
        for format in ALL {
            for layer in [&marked("k = §"), &document].into_iter().flat_map(|text| locate(format, text, 1)).flatten() {
                (layer.context.read)(&document[2..], layer.indent);
            }
        }
    }
}

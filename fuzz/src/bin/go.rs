#![no_main]

use renderlint_fuzz::assert_inside;
use renderlint_parser::{Source, go};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for options in [go::Options::default(), go::Options { left: "[[".into(), right: "]]".into() }] {
        assert_inside(text, &go::parse(Source::file(text), &options).errors);
    }
});

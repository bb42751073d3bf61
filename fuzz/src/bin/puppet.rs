#![no_main]

use renderlint_fuzz::assert_inside;
use renderlint_parser::{Source, puppet};

libfuzzer_sys::fuzz_target!(|text: &str| {
    assert_inside(text, &puppet::parse_manifest(text).error);
    assert_inside(text, &puppet::parse_epp(Source::file(text)).errors);
});

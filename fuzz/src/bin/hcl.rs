#![no_main]

use renderlint_fuzz::assert_inside;
use renderlint_parser::{Source, hcl};

libfuzzer_sys::fuzz_target!(|text: &str| {
    assert_inside(text, &hcl::parse(Source::file(text)).errors);
    assert_inside(text, &hcl::parse_template(Source::file(text)).errors);
});

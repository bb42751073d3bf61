#![no_main]

use renderlint_fuzz::assert_inside;
use renderlint_parser::{Source, jinja};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for options in [jinja::Options::ansible(), jinja::Options::salt()] {
        assert_inside(text, &jinja::parse(Source::file(text), &options).errors);
        assert_inside(text, &jinja::parse_expression(Source::file(text), &options).errors);
    }
});

#![no_main]

use renderlint_fuzz::assert_inside;
use renderlint_parser::{Source, ruby};

libfuzzer_sys::fuzz_target!(|text: &str| {
    assert_inside(text, &ruby::parse(Source::file(text)).errors);
    for flavor in [ruby::Flavor::Puppet, ruby::Flavor::Erubis] {
        assert_inside(text, &ruby::parse_erb(Source::file(text), flavor).errors);
    }
});

#![no_main]

use renderlint_fuzz::assert_inside;
use renderlint_parser::yaml;

libfuzzer_sys::fuzz_target!(|text: &str| {
    assert_inside(text, &yaml::parse(text).err());
});

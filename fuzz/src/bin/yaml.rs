#![no_main]

use renderlint_fuzz::assert_inside;
use renderlint_parser::yaml;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let documents = yaml::parse(text);
    assert_eq!(format!("{documents:?}"), format!("{:?}", yaml::parse_in_full(text)));
    assert_inside(text, &documents.err());
});

#![no_main]

use renderlint_fuzz::formats;

libfuzzer_sys::fuzz_target!(|text: &str| {
    formats(&["json", "toml", "python", "php", "ruby", "hcl", "nomad-job", "sql", "mysql"], text);
});

#![no_main]

use renderlint_fuzz::formats;

libfuzzer_sys::fuzz_target!(|text: &str| {
    formats(&["shell", "crontab", "etc-default"], text);
});

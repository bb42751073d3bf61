#![no_main]

use renderlint_fuzz::formats;

libfuzzer_sys::fuzz_target!(|text: &str| {
    formats(
        &["apache", "directives", "haproxy", "logrotate", "nginx", "redis", "sshd-config", "ssh-config", "sudoers"],
        text,
    );
});

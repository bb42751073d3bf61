#![no_main]

use renderlint_fuzz::formats;

libfuzzer_sys::fuzz_target!(|text: &str| {
    formats(
        &[
            "env",
            "environment-file",
            "docker-env",
            "compose",
            "compose-env",
            "nats",
            "key-value",
            "git-config",
            "go-ini",
            "ini",
            "configparser",
            "oslo-config",
            "mysql-options",
            "php-ini",
            "nomad-env",
            "postgresql-conf",
            "properties",
            "systemd",
        ],
        text,
    );
});

//! The whole analysis, with the solver of conditions.
#![no_main]

use std::sync::LazyLock;

use renderlint_fuzz::projects::Projects;

static PROJECTS: LazyLock<Projects> = LazyLock::new(|| Projects::read("../examples"));

libfuzzer_sys::fuzz_target!(|text: &str| PROJECTS.check(text));

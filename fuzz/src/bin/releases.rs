//! The readers of what deploys a chart: Argo CD, Flux, Kustomize, helmfile and Terraform.
#![no_main]

use std::sync::LazyLock;

use renderlint_fuzz::projects::Projects;

static PROJECTS: LazyLock<Projects> = LazyLock::new(|| Projects::read("projects"));

libfuzzer_sys::fuzz_target!(|text: &str| PROJECTS.check(text));

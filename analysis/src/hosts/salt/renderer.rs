//! The `#!` line of a state or pillar file.

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Renderer<'t> {
    JinjaYaml,
    Yaml,
    /// The first stage that we do not follow.
    Other(&'t str),
}

pub(super) fn of(text: &str) -> Renderer<'_> {
    // Salt takes `#!/` for a script's first line, and no renderer's.
    let line = text.lines().next().and_then(|line| line.strip_prefix("#!")).filter(|line| !line.starts_with('/'));
    let Some(line) = line else { return Renderer::JinjaYaml };
    let stages = || line.split('|').filter_map(|stage| stage.split_whitespace().next());
    let is_known = |stage: &&str| {
        matches!(*stage, "jinja" | "yaml" | "yamlex" | "json" | "yaml_jinja" | "json_jinja" | "gpg" | "nacl" | "pass")
    };
    match stages().find(|stage| !is_known(stage)) {
        Some(other) => Renderer::Other(other),
        None if stages().any(|stage| stage.ends_with("jinja")) => Renderer::JinjaYaml,
        None => Renderer::Yaml,
    }
}

#[cfg(test)]
mod tests {
    use super::Renderer::*;

    #[test]
    fn the_first_line_picks_the_renderers() {
        let table = [
            ("a: b", JinjaYaml),
            ("#!jinja | yaml | gpg\r\n", JinjaYaml),
            ("#!/usr/bin/env salt", JinjaYaml),
            ("#!yaml|gpg", Yaml),
            ("#!py\n", Other("py")),
            ("#!mako|yaml", Other("mako")),
            ("#!stateconf yaml . jinja", Other("stateconf")),
        ];
        for (text, renderer) in table {
            assert_eq!(super::of(text), renderer, "{text}");
        }
    }
}

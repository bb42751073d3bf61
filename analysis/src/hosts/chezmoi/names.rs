//! What a source path says of its target. Each kind takes its prefixes in one order, and any other is part of the name.

use crate::paths::file_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    File,
    /// Written only when the target is missing.
    Create,
    /// A script or template that turns the target's contents into new ones.
    Modify,
    Symlink,
    /// Runs on every apply.
    Script,
    /// Runs when its text is new.
    ScriptOnChange,
}

#[derive(Debug)]
pub(super) struct Target {
    pub kind: Kind,
    /// Below the home directory.
    pub path: String,
    pub is_template: bool,
    pub bits: u32,
    pub in_private_directory: bool,
    /// The source file's name, were it private.
    pub private_name: String,
}

fn take(name: &mut &str, prefix: &str) -> bool {
    name.strip_prefix(prefix).map(|rest| *name = rest).is_some()
}

fn plain(name: &str) -> String {
    match name.strip_prefix("dot_") {
        Some(rest) => format!(".{rest}"),
        None => name.strip_prefix("literal_").unwrap_or(name).to_owned(),
    }
}

/// `None` for a file that chezmoi does not render, or that we cannot read.
pub(super) fn target(source: &str) -> Option<Target> {
    let (mut path, mut in_private_directory) = (String::new(), false);
    let whole = file_name(source);
    for mut name in source[..source.len() - whole.len()].split_terminator('/') {
        if (name.starts_with('.') && name != ".chezmoiscripts")
            || take(&mut name, "remove_")
            || take(&mut name, "external_")
        {
            return None;
        }
        take(&mut name, "exact_");
        in_private_directory |= take(&mut name, "private_");
        take(&mut name, "readonly_");
        path = path + &plain(name) + "/";
    }
    let mut name = whole;
    let kinds = [
        ("create_", Kind::Create),
        ("modify_", Kind::Modify),
        ("symlink_", Kind::Symlink),
        ("run_once_", Kind::ScriptOnChange),
        ("run_onchange_", Kind::ScriptOnChange),
        ("run_", Kind::Script),
    ];
    let kind = kinds.into_iter().find(|(prefix, _)| take(&mut name, prefix)).map_or(Kind::File, |(_, kind)| kind);
    if whole.starts_with('.') || whole.starts_with("remove_") || name.starts_with("encrypted_") {
        return None;
    }
    let private_name = format!("{}private_{}", &whole[..whole.len() - name.len()], name.replacen("private_", "", 1));
    let bits = match kind {
        Kind::Symlink => 0o777,
        Kind::Script | Kind::ScriptOnChange => {
            let _ = take(&mut name, "before_") || take(&mut name, "after_");
            0o700
        }
        _ => {
            let (private, readonly) = (take(&mut name, "private_"), take(&mut name, "readonly_"));
            take(&mut name, "empty_");
            let bits = if take(&mut name, "executable_") { 0o755 } else { 0o644 };
            bits & if private { 0o700 } else { 0o777 } & if readonly { 0o555 } else { 0o777 }
        }
    };
    let is_template = name.ends_with(".tmpl");
    let name = name.strip_suffix(".tmpl").unwrap_or(name);
    path += &plain(name.strip_suffix(".literal").unwrap_or(name));
    Some(Target { kind, path, is_template, bits, in_private_directory, private_name })
}

/// The source directory that a path is a sign of, by chezmoi's own files or a template with a telling prefix.
pub(super) fn implied_root(path: &str) -> Option<&str> {
    const TELLING: [&str; 6] = ["dot_", "executable_", "run_once_", "run_onchange_", "run_before_", "run_after_"];
    const ATTRIBUTES: [&str; 7] = ["create_", "modify_", "symlink_", "exact_", "private_", "readonly_", "empty_"];
    let is_telling = |mut name: &str| {
        ATTRIBUTES.iter().for_each(|prefix| name = name.strip_prefix(prefix).unwrap_or(name));
        TELLING.iter().any(|prefix| name.starts_with(prefix))
    };
    let by_prefix = || {
        let is_template = path.ends_with(".tmpl") || file_name(path).starts_with("modify_");
        let at = path.match_indices('/').map(|(at, _)| at).find(|&at| is_template && is_telling(&path[at + 1..]))?;
        // Other hosts keep their templates in these.
        (!path[..at].rsplit('/').take(2).any(|name| matches!(name, "files" | "templates"))).then_some(at)
    };
    Some(&path[..path.find("/.chezmoi").into_iter().chain(by_prefix()).min()?])
}

#[cfg(test)]
mod tests {
    use super::Kind::*;

    #[test]
    fn attributes_count_in_their_order() {
        for (source, kind, path, bits) in [
            ("dot_a.tmpl", File, ".a", 0o644),
            ("exact_private_dot_d/private_readonly_a.tmpl", File, ".d/a", 0o400),
            ("private_executable_a.tmpl", File, "a", 0o700),
            ("executable_private_a.tmpl", File, "private_a", 0o755),
            ("dot_private_a.tmpl", File, ".private_a", 0o644),
            ("create_private_literal_dot_a.literal.tmpl", Create, "dot_a", 0o600),
            (".chezmoiscripts/run_onchange_after_a.sh.tmpl", ScriptOnChange, ".chezmoiscripts/a.sh", 0o700),
        ] {
            let target = super::target(source).unwrap();
            assert_eq!((target.kind, target.path.as_str(), target.bits), (kind, path, bits), "{source}");
        }
        for source in [".github/a.tmpl", "encrypted_a.tmpl.age", "external_d/a.tmpl", "remove_a.tmpl"] {
            assert!(super::target(source).is_none(), "{source}");
        }
    }
}

//! The made-up values that we try. In each list, those that make the clearest witness come first.

/// Between them, they hold all printable ASCII punctuation in the positions that matter.
pub(super) const PASSWORDS: &[&str] = &[
    "p@ss #word",
    "it's",
    "pa\"ss",
    "pa$word",
    "pa\\nss",
    "pass\\",
    "pa\\\\ss",
    "pa;ss",
    "pa#ss",
    "up/hill",
    "pa&ss<",
    "100%",
    "pa%hss",
    "pa`ss",
    "*pass",
    "@pass",
    "pa: ss",
    "pa,ss",
    "pa${s}s",
    "pa$$s",
    "pa|ss",
    "pa]]>ss",
    "pa+ss",
    "pa=ss",
    "pa(ss)",
    "pa?ss",
    "{pass}",
    "[pass",
    "pa!ss",
    "pa:ss",
    "~pa^s_s-.",
    "pa\"s#s",
    "pa#{s}s",
];

pub(super) const PROSE: &[&str] =
    &["Note: read this", "see ticket #12", "it's here", "say \"hi\"", "costs $5", "R&D <ops>", "two words"];

pub(super) const LINES: &str = "line one\nline two";
pub(super) const KEY: &str = "-----BEGIN KEY-----\nAbC+/d==\n-----END KEY-----";

/// A fix is safe when none of these that worked before it stops working.
pub(crate) static ALL_PROBES: [&[&str]; 3] = [PASSWORDS, PROSE, &["plain", "café ß 日本", "ok 😀", "a\tb", LINES]];

/// Values that a generator with this punctuation can make.
pub(super) fn from_alphabet(punctuation: &str) -> Vec<String> {
    let inside = punctuation.chars().map(|c| format!("Kq7{c}wd4"));
    let at_edges = punctuation.chars().flat_map(|c| [format!("{c}Kq7wd4"), format!("Kq7wd4{c}")]);
    inside.chain(at_edges).collect()
}

/// Stand-ins for a real value, best first. They have its punctuation and none of its words. Those for a secret
/// have nothing of it.
pub(crate) fn made_up(real: &str, is_secret: bool) -> impl Iterator<Item = String> {
    let is_alike =
        move |probe: &&&str| is_secret || probe.chars().all(|c| c.is_ascii_alphanumeric() || real.contains(c));
    let mut scrubbed = String::new();
    for c in real.chars() {
        match c {
            _ if !renderlint_parser::is_alphanumeric(c) => scrubbed.push(c),
            _ if !scrubbed.ends_with("abc") => scrubbed.push_str("abc"),
            _ => {}
        }
    }
    let lists = if is_secret { [PASSWORDS, &[LINES], &[]] } else { [&[LINES], PROSE, PASSWORDS] };
    lists
        .into_iter()
        .flatten()
        .filter(is_alike)
        .map(|probe| (*probe).to_owned())
        .chain((!is_secret).then_some(scrubbed))
}

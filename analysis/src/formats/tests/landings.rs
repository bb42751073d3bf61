use super::{assert_rows, layers, unmarked};

/// A format, a document, and for each layer of its last hole: the context, the token and the key.
#[rustfmt::skip]
const ROWS: &[(&str, &str, &str)] = &[
    ("yaml", "db:\n  password: § # note\n", "a YAML plain scalar <§> password"),
    ("yaml", "a: 'it''s §'\n", "a YAML single-quoted scalar <'it''s §'> a"),
    ("yaml", "a: \"x\\\"\n  §\"\n", "a YAML double-quoted scalar <\"x\\\"\n  §\"> a"),
    ("yaml", "a: it's\nb: &x §:80\n", "a YAML plain scalar <§:80> b"),
    ("yaml", "hosts:\n- a\n- §\n", "a YAML plain scalar <§> hosts"),
    ("yaml", "a:\n  §: 1\n", "a YAML key <§> a"),
    ("yaml", "a: {b: [1, §], c: 2}\n", "a plain scalar in a YAML flow collection <§> b"),
    ("yaml", "a: [§]\n", "a statement <§> a"),
    ("yaml", "a: [\n  'x',\n]\nb: §\n", "a YAML plain scalar <§> b"),
    ("yaml", "a: |\n  x: 'y\n\n    # §\n", "a YAML block scalar <# §> a"),
    ("yaml", "- a: >-\n    it's\n  b: §\n", "a YAML plain scalar <§> b"),
    ("yaml", "a:\n  b: 1\n  §\n", "the entries of a YAML block <  §> a"),
    ("yaml", "a: 1 # §\n", "a comment <# §> a"),
    ("yaml", "a: pg://u:§@h/db\n", "a YAML plain scalar <pg://u:§@h/db> a / the password of a URL <§> password"),
    ("yaml", "a: https://§/x\n", "a YAML plain scalar <https://§/x> a"),
    ("yaml", "app.toml: |\n  k = \"§\"\n", "a YAML block scalar <k = \"§\"> app.toml / a TOML string <\"§\"> k"),
    ("yaml", "s: |\n  #!/bin/sh\n  k='§'\n", "a YAML block scalar <k='§'> s / a single-quoted shell string <'§'> k"),
    ("yaml", "args:\n- -ec\n- |\n  echo §\n", "a YAML block scalar <echo §> args / an unquoted shell word <§> "),
    ("yaml", "runcmd:\n- echo §\n", "a YAML plain scalar <echo §> runcmd / an unquoted shell word <§> "),
    ("yaml", "- content: |\n    k=§\n  path: /a.sh\n", "a YAML block scalar <k=§> content / an unquoted shell assignment <§> k"),
    ("json", "{\"a\": \"x\\\"\", \"b\": §}", "a JSON value <§> b"),
    ("json", "{\"a\": [\"§\"]}", "a JSON string <\"§\"> a"),
    ("json", "{\n  §\n}", "a statement <§> "),
    ("ini", "[a]\n; it's\nk = \"§\"\n", "an INI value <\"§\"> k"),
    ("ini", "[§]\n", "the name of a setting <[§]> "),
    ("mysql-options", "password = \"§\" # x\n", "a double-quoted MySQL option <\"§\"> password"),
    ("shell", "run --key=§ x", "an unquoted shell word <--key=§> key"),
    ("shell", "export A=1 B=\"$HOME/§\"/x", "a double-quoted shell string <\"$HOME/§\"/x> B"),
    ("shell", "x=\"$(cat '§')\"", "a single-quoted shell string <'§'> "),
    ("shell", "x=$(case $a in b) c;; esac; echo §)", "an unquoted shell word <§> "),
    ("shell", "# it's\n(( a << 2 )); [[ $a =~ (b|c) ]] && echo ${#a} $((1<<2)) §", "an unquoted shell word <§> "),
    ("shell", "if a; then\n  §\nfi", "a statement <§> "),
    ("shell", "echo ${A:-§}", ""),
    ("shell", "cat <<-E\n\tit's §\n\tE\n", "a heredoc with an unquoted delimiter <it's §> "),
    ("shell", "cat <<'E'\n\"\nE\necho §", "an unquoted shell word <§> "),
    ("shell", "cat >a.yml <<'E'\nk: §\nE\n", "a heredoc with a quoted delimiter <k: §>  / a YAML plain scalar <§> k"),
    ("shell", "psql -c \"select '§'\"", "a double-quoted shell string <\"select '§'\">  / an SQL string <'§'> select"),
    ("systemd", "Environment=A=1 \"B=§\"\n", "a double-quoted `Environment=` value <\"B=§\"> B"),
    ("systemd", "ExecStart=/a \\\n  --key §\n", "an unquoted word of a unit's command line <§> key"),
    ("systemd", "ExecStop=-/bin/sh -c 'a §'\n", "a single-quoted word of a unit's command line <'a §'> ExecStop / an unquoted shell word <§> "),
    ("systemd", "User=§\n", "a systemd setting <§> User"),
    ("nginx", "server {\n  §\n  add_header X \"§\";\n}", "a double-quoted nginx argument <\"§\"> add_header"),
    ("nginx", "a_by_lua_block { -- it's\n}\nif ($a = §) {}", "an unquoted nginx argument <§> if"),
    ("nginx", "server {\n  §\n}", "a statement <§> "),
    ("apache", "<Directory §>\n", "an unquoted Apache argument <§> Directory"),
    ("haproxy", "  stats auth a:§ # x\n", "an unquoted HAProxy argument <a:§> stats"),
    ("logrotate", "/a {\n postrotate\n  kill '§'\n endscript\n}", "a block of text <kill '§'> postrotate / a single-quoted shell string <'§'> "),
    ("crontab", "§ * * * mon root /a §\n", "a cron command <root /a §>  / an unquoted shell word <§> "),
    ("crontab", "@daily root §\n", "a statement <root §> "),
    ("etc-default", "OPTS=\"-a\n -b §\"\n", "a double-quoted variable of a defaults file <\"-a\n -b §\"> OPTS"),
    ("properties", "a.b : §\n", "a Java property <§> a.b"),
    ("toml", "[t]\napi-key = § # x\n", "a TOML value <§> api-key"),
    ("xml", "<p><name>pw</name><value>§</value></p>", "XML text <§> pw"),
    ("xml", "<!-- ' --><a name='pw' value=\"§\"/>", "an XML attribute <\"§\"> pw"),
    ("xml", "<a>\n  §\n</a>", "a statement <§> a"),
    ("sql", "-- it's\nCREATE ROLE § LOGIN", "a bare SQL identifier <§> "),
    ("sql", "ALTER ROLE a PASSWORD '§';", "an SQL string <'§'> PASSWORD"),
    ("python", "'''it's'''\nA = {'k': §}\n", "a Python value <§> k"),
    ("php", "it's <?php define('PW', '§');", "a single-quoted PHP string <'§'> PW"),
    ("ruby", "a = /'/\nb = <<~E\n  '\nE\nc['k'] = \"§\"", "a double-quoted Ruby string <\"§\"> k"),
    ("hcl", "a = \"${f(\"x\")}\"\nb = §\n", "an HCL value <§> b"),
    ("url", "a://§:x@h,a://u:§@h", "the password of a URL <§> password"),
    ("url", "https://h/p?a=1&token=§#x", "a query value of a URL <§> token"),
];

#[test]
fn holes_land_in_their_contexts() {
    assert_rows(ROWS.iter().map(|&(format, document, wanted)| {
        let layers = layers(format, document).into_iter();
        let described =
            layers.map(|layer| format!("{} <{}> {}", layer.context.name, unmarked(&layer.token), layer.key));
        (format!("{format} {document:?}"), described.collect::<Vec<_>>().join(" / "), wanted)
    }));
}

#[test]
fn yaml_gives_the_column_that_later_lines_must_reach() {
    let rows =
        [("§\n", 0), ("a:\n  §\n", 1), ("a:\n  b:\n    c: 1\n    §\n", 3), ("a:\n  - b: §\n", 5), ("a: |\n    §\n", 4)];
    for (document, indent) in rows {
        assert_eq!(layers("yaml", document)[0].indent, indent, "{document:?}");
    }
}

#[test]
fn only_a_command_line_is_exposed() {
    assert!(layers("systemd", "ExecStartPre=/a §")[0].exposure.is_some());
    assert!(layers("systemd", "ExecSearchPath=§")[0].exposure.is_none());
}

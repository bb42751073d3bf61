use super::{assert_rows, layers, marked};
use crate::escape::{Escape, apply_all};
use crate::formats::{HoleId, Layer, Quotes, Reading, Remedy};

/// A format, a document, the text put in its hole, and what is read there.
#[rustfmt::skip]
const ROWS: &[(&str, &str, &str, &str)] = &[
    ("yaml", "k: §", "p@ss:word", "p@ss:word"),
    ("yaml", "k: §", "p@ss #word", "p@ss"),
    ("yaml", "k: §", "a: b", "FAULT"),
    ("yaml", "- §", "a: b\n  c: 1", r#"DATA {"a":"b","c":1}"#),
    ("yaml", "k: §", "*a", "FAULT"),
    ("yaml", "k: §", "no", "DATA false"),
    ("yaml", "k: §", "None", "None"),
    ("yaml", "k: §", "['a', True]", r#"DATA ["a",true]"#),
    ("yaml", "k: §", "a\nb", "FAULT"),
    ("yaml", "k: §", "a\n b", "a b"),
    ("yaml", "k: §", "\"\\ud83d\\ude00\"", "FAULT"),
    ("yaml", "k: '§'", "it's", "FAULT"),
    ("yaml", "k: \"§\"", "C:\\new", "C:\new"),
    ("yaml", "k: [a, §, b]", "a,b", "FAULT"),
    ("yaml", "k: |\n  §", "a\n  b", "a\nb"),
    ("yaml", "k: |\n  §", "a\n b", "FAULT"),
    ("yaml", "k:\n  §", "a: 1\n  b: 2", "  a: 1\n  b: 2"),
    ("yaml", "k:\n  §", "a: 1\nb: 2", "FAULT"),
    ("yaml", "k:\n    §", "a: 1\n  b: 2", "FAULT"),
    ("yaml", "# §", "a\nb", "FAULT"),
    ("json", "{\"k\": §}", "True", "FAULT"),
    ("json", "{\"k\": §}", "[1]", "DATA [1]"),
    ("json", "{\"k\": \"§\"}", "\\ud83d\\ude00", "😀"),
    ("ini", "k = §", "a#b%", "a#b% | a#b% | FAULT | a | a#b%"),
    ("nomad-env", "K=§", "a #b", "a"),
    ("nomad-env", "K=§", "a\"b#\"c", "ab#c"),
    ("nomad-env", "K=§", "it's", "FAULT"),
    ("nomad-job", "k = \"§\"", "${attr.a} $${b}", "${attr.a} ${b}"),
    ("nomad-job", "k = \"§\"", "${a:-b}", "FAULT"),
    ("configparser", "k = §", "%(dir)s 5%%", "%(dir)s 5%"),
    ("oslo-config", "k = §", "$state_path/pa$$word", "$state_path/pa$word"),
    ("oslo-config", "k = §", "pa$word", "FAULT"),
    ("php-ini", "k = \"§\"", "C:\\dir\\", "C:\\dir\\"),
    ("toml", "k = \"\"\"§\"\"\"", "say \"hi\"", "say \"hi\""),
    ("sudoers", "Defaults k=\"§\"", "a\\\\\"b", "k=a\\\"b"),
    ("nginx", "a §;", "a #b", "FAULT"),
    ("nginx", "a §;", "a\\", "FAULT"),
    ("mysql-options", "k = \"§\"", "a\"b#c", "\"a\"b"),
    ("php-ini", "k = §", "a=b", "FAULT"),
    ("php-ini", "k = §", "E_ALL & ~E_NOTICE", "E_ALL & ~E_NOTICE"),
    ("shell", "a §", "b c", "WORDS b,c"),
    ("shell", "a §", "", "WORDS "),
    ("shell", "a §", "b;c", "FAULT"),
    ("shell", "a=§", "b c", "FAULT"),
    ("shell", "a=§", "#b", "#b"),
    ("shell", "a=§", "b\rc", "b\rc"),
    ("yaml", "k: |\n  §", "a\u{2028}b", "FAULT"),
    ("shell", "a=\"$HOME/§\"", "pa$word", "/pa"),
    ("shell", "a=\"§\"", "$(id)", "<a command's output>"),
    ("shell", "a <<E\n§\nE", "\"a\\\\b\"", "\"a\\b\""),
    ("systemd", "Environment=K=§", "a b", "WORDS K=a,b"),
    ("systemd", "Environment=K=§", "$a%hb%%", "K=$ab%"),
    ("systemd", "ExecStart=/a §", "pa$word$$", "pa$word$"),
    ("systemd", "ExecStart=/a §", "a ; b", "FAULT"),
    ("nginx", "a §;", "a;b", "FAULT"),
    ("nginx", "a \"§\";", "$host pa$word", "$host pa"),
    ("nginx", "a \"§\";", "say \"hi\"", "FAULT"),
    ("apache", "A \"§\"", "a\\\\b\\n", "a\\b\\n"),
    ("haproxy", "a §", "b#c", "b"),
    ("environment-file", "K=§", "it's #1", "it's #1"),
    ("environment-file", "K='§'", "a'\\''b", "a''b'"),
    ("crontab", "@daily /a §.log", "5%", "/a 5"),
    ("properties", "k=§", "C:\\table\\x", "C:\tablex"),
    ("postgresql-conf", "k = §", "/var/a", "FAULT"),
    ("toml", "k = §", "True", "FAULT"),
    ("toml", "k = §", "['a', {b = 1}]", r#"DATA ["a",{"b":1}]"#),
    ("toml", "k = §", "{'b': 1}", "FAULT"),
    ("xml", "<a>§</a>", "a&b", "FAULT"),
    ("xml", "<a b='§'/>", "&lt;\n&#10;", "< \n"),
    ("sql", "create role §", "a-b", "FAULT"),
    ("sql", "grant all on §", "db.*", "db.*"),
    ("sql", "select '§'", "a\\n", "a\\n | a\n"),
    ("python", "k = §", "{'a': (None, 1.5)}", r#"DATA {"a":[null,1.5]}"#),
    ("python", "k = §", "true", "FAULT"),
    ("python", "k = §", "os.getenv('A')", "os.getenv('A')"),
    ("php", "$k = §;", "True", "DATA true"),
    ("php", "$k = \"§\";", "pa$word", "pa"),
    ("ruby", "k = §", "{\"a\"=>nil}", r#"DATA {"a":null}"#),
    ("ruby", "k = \"§\"", "a#{b}", "a"),
    ("hcl", "k = \"§\"", "$${a}${b}", "${a}"),
    ("url", "a://u:§@h", "a/b", "FAULT"),
    ("url", "a://u:§@h", "a+%2F", "a+/"),
    ("url", "a://h?k=§", "a+b&c", "a b"),
];

fn described(reading: Reading) -> String {
    match reading {
        Reading::Text(text) => text,
        Reading::Data(data) => format!("DATA {data}"),
        Reading::Words(words) => format!("WORDS {}", words.join(",")),
        Reading::Fault(_) => "FAULT".to_owned(),
        Reading::Either(readings) => readings.into_iter().map(described).collect::<Vec<_>>().join(" | "),
    }
}

fn read(layer: &Layer, token: &str) -> String {
    described((layer.context.read)(token, layer.indent))
}

#[test]
fn tokens_read_as_their_consumers_read_them() {
    assert_rows(ROWS.iter().map(|&(format, document, value, wanted)| {
        let layer = &layers(format, document)[0];
        (format!("{format} {document:?} {value:?}"), read(layer, &layer.token.replace(HoleId(0).mark(), value)), wanted)
    }));
}

#[test]
fn an_untouched_token_reads_as_text_that_holds_its_hole() {
    for (format, document, ..) in ROWS {
        let layer = &layers(format, document)[0];
        assert!(read(layer, &layer.token).contains(&marked("§")), "{format} {document:?}");
    }
}

fn remedied(layer: &Layer, remedy: &Remedy, value: &str) -> String {
    let escapes: Vec<Escape> = (remedy.escapes.iter().cloned())
        .map(|escape| match escape {
            Escape::Indent { first, newline, .. } => Escape::Indent { width: layer.indent, first, newline },
            escape => escape,
        })
        .collect();
    let escaped = apply_all(&escapes, value);
    match remedy.quotes {
        Quotes::Keep => layer.token.replace(HoleId(0).mark(), &escaped),
        Quotes::Own => escaped,
        Quotes::Add(quote) => format!("{quote}{escaped}{quote}"),
    }
}

#[test]
fn every_remedy_carries_punctuation() {
    const VALUES: [&str; 6] = ["it's", "say \"hi\"", "a\\nb\\", "a #b; c: d", "5% <&> `x`", "a,b=[c]{d}"];
    #[rustfmt::skip]
    let places: &[(&str, &[&str])] = &[
        ("yaml", &["k: §", "k: '§'", "k: \"§\"", "k: [a, §, b]", "§: a", "k: |\n  §"]),
        ("json", &["{\"k\": §}", "{\"k\": \"§\"}"]),
        ("shell", &["a §", "a '§'", "a \"§\"", "a=§", "a <<E\n§\nE"]),
        ("systemd", &["ExecStart=/a §", "ExecStart=/a '§'", "ExecStart=/a \"§\""]),
        ("nginx", &["a §;", "a '§';", "a \"§\";"]),
        ("apache", &["A §", "A '§'", "A \"§\""]),
        ("haproxy", &["a §", "a '§'", "a \"§\""]),
        ("sshd-config", &["A §", "A '§'", "A \"§\""]),
        ("redis", &["a §", "a '§'", "a \"§\""]),
        ("mysql-options", &["k = §", "k = '§'", "k = \"§\""]),
        ("php-ini", &["k = §", "k = '§'", "k = \"§\""]),
        ("environment-file", &["K=§", "K='§'", "K=\"§\""]),
        ("postgresql-conf", &["k = §", "k = '§'"]),
        ("configparser", &["k = §"]),
        ("properties", &["k = §"]),
        ("toml", &["k = §", "k = '§'", "k = \"§\""]),
        ("python", &["k = §", "k = '§'", "k = \"§\""]),
        ("php", &["$k = §;", "$k = '§';", "$k = \"§\";"]),
        ("ruby", &["k = §", "k = '§'", "k = \"§\""]),
        ("hcl", &["k = §", "k = \"§\""]),
        ("mysql", &["select '§'", "select \"§\"", "use §", "use `§`"]),
        ("xml", &["<a>§</a>", "<a b='§'/>", "<![CDATA[§]]>"]),
        ("url", &["a://§@h", "a://u:§@h", "a://h?k=§"]),
    ];
    let places = places.iter().flat_map(|(format, documents)| documents.iter().map(move |document| (format, document)));
    assert_rows(places.flat_map(|(format, document)| {
        let layer = layers(format, document).remove(0);
        assert!(!layer.context.remedies.is_empty(), "{format} {document:?}");
        let tries = layer.context.remedies.iter().flat_map(|remedy| VALUES.map(|value| (remedy, value)));
        let rows = tries.map(|(remedy, value)| {
            (
                format!("{format} {document:?} {:?}", remedy.escapes),
                read(&layer, &remedied(&layer, remedy, value)),
                value,
            )
        });
        rows.collect::<Vec<_>>()
    }));
}

use proptest::prelude::*;

use super::mask_secrets;

/// What stands between `«` and `»` is hidden, and nothing else.
const CASES: &[&str] = &[
    "password: «hunter2» {{ x }}",
    "password: «two wörds # more»",
    "password: «!@#$%»",
    "password: \"«hunter2»\"",
    "password: '«it'' s»'",
    "password: «a{{b»",
    "{\"api_key\": \"«a\\\" b»\", \"port\": {{ port }}}",
    "define('DB_PASSWORD', '«hunter2»');",
    "$conf['secret'] = '«hunter2»';",
    "<password>«hunter2</password>»",
    "requirepass «hunter2»",
    "PGPASSWORD=«hunter 2»",
    "db_password_prod: «hunter2»",
    "Authorization: «Bearer abc»",
    "CREATE USER {{ user }} IDENTIFIED BY '«hunter2»';",
    "run --password=«hunter2» --user {{ user }}",
    "run --token «hunter2»",
    "mysql -u root -p«hunter2» {{ db }}",
    "curl -u admin:«hunter2» {{ url }}",
    "x: {{ db_password | default('«hunter2»') }}",
    "x: {{ db_password | default(«123456») }}",
    r#"x: ${replace(db_password, "\"", "\\\"")}"#,
    "password: {{ x | default(\"«hunter2»\") | replace('/', '%2F') }}",
    "x: {{ salt['pillar.get']('db:password', '«hunter2»') }}",
    "x: {{ .Values.auth.password | default \"«hunter2»\" }}",
    "x = <%= @password || '«hunter2»' %>",
    "x: {{ '«mysql -phunter2 »' ~ db }}",
    "{% set token = '«hunter2»' %}",
    "{% set token %}«hunter2»{% endset %}",
    "x: {{ db_password\n  | default('«hunter2»') }}",
    "url: mysql://app:«p@ss/word»@{{ host }}/db",
    "url: https://«ghp_abc»@host/repo",
    "url: {{ url | default('redis://:«hunter2»@host') }}",
    "password: |\n  «hunter2» {{ x }}\n\n  «more»\nport: 1",
    "passwords:\r\n  admin: «hunter2»\r\nport: 1",
    "tokens:\n- «hunter2»\nport: 1",
    "- name: DB_PASSWORD\n  value: «hunter2»",
    "x: !vault |\n  $ANSIBLE_VAULT;«1.1;AES256»\n  «6162»\nport: 1",
    "-----BEGIN PRIVATE KEY-----\n«abc»\n«de==»\n-----END",
    "id: «AKIAIOSFODNN7EXAMPLE»",
    // The context of a hole stays readable.
    "  password: {{ db_password }}",
    "  password: {{ db_password",
    "password = \"{{ db['password'] | default('') }}\";",
    "url: mysql://{{ user }}:{{ password }}@db/app",
    "x: {{ required \"a password is needed\" .Values.password }}",
    "passwords::db::root",
    "password_file: /etc/app/pw",
    "- template: src=passwords.j2 dest=/etc/app/token mode=0644",
    "proxy_pass http://{{ host | default('localhost') }};",
    "x: {{ .Values.terminationGracePeriodSeconds }}",
];

#[test]
fn secrets_are_hidden_and_their_context_is_not() {
    let mut wrong = Vec::new();
    for case in CASES {
        let pieces = case.split(['«', '»']).enumerate();
        let expected: String = pieces
            .map(|(n, piece)| if n % 2 == 1 { "*".repeat(piece.chars().count()) } else { piece.into() })
            .collect();
        let masked = mask_secrets(&case.replace(['«', '»'], ""));
        if masked != expected {
            wrong.push((case, masked));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

proptest! {
    #[test]
    fn any_text_keeps_its_columns(
        text in r#"(password|token|set|mysql|-p|-u|value:|://|ENC\[|\{\{|\}\}|\{%|%\}|\$\{|- |[ \n\r'"\\:=@|\[é😀a1}]){0,30}"#
    ) {
        let masked = mask_secrets(&text);
        prop_assert_eq!(masked.chars().count(), text.chars().count());
        prop_assert!(masked.chars().zip(text.chars()).all(|(shown, real)| shown == real || shown == '*'));
    }
}

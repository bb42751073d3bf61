//! What becomes of secrecy, alphabets, escapes and reads. A name that is not among the variables is absent.

use super::{check, describe, evaluate, template};

fn check_facts(table: &str) {
    check(table, |source| describe(&evaluate(source)));
}

#[test]
fn defaults_and_choices() {
    check_facts(
        r#"
        zz | d('x') => Any? | 'x'
        api_token | d('') => Any?! | ''
        {}.zz | d('x') => 'x'
        nothing | d('x', true) => Any? | 'x'
        zz | bool => Bool
        zz | bool | lower => 'true' | 'false'
        enabled | ternary('on', 'off') => 'on' | 'off'?
        zz | mandatory => Any
        {% if names is string %}{{ names }}{% else %}x{% endif %} => Any? | 'x'
        "#,
    );
}

#[test]
fn secrecy_is_per_field_and_ends_with_a_checksum() {
    check_facts(
        r#"
        api_token | lower => Text!
        api_token | b64encode => Text/+/=/!
        api_token | b64decode => Text!
        api_token | hash('sha1') => Text//
        api_token | int => Number
        api_token | password_hash('sha512') => Text/$.//!@Random
        api_token | password_hash('sha512', 'salt') => Text/$.//!
        api_token | from_yaml => Any/opaque/
        'a' | replace('a', db.password) => Text/opaque/!
        db.values() | join(':') => `<'app'>:<'hunter2'!>`@MapOrder
        db | combine(zz | d({})) => {user: 'app', password: 'hunter2'!, ..Any?}
        db | dictsort => [['password', 'hunter2'!], ['user', 'app']]
        "#,
    );
}

#[test]
fn escapes() {
    check_facts(
        r#"
        enabled | string => `<true>`
        zz | d('a') | replace('%', '%%') => Replace("%", "%%") of Any? | 'a'
        zz | regex_replace('\\$', '$$') => Replace("$", "$$") of Undefined
        zz | regex_replace('([\\\\"])', '\\\\\\1') => Backslash("\\\"") of Undefined
        zz | regex_replace('\\W', '') => Text/opaque/
        zz | e | e => Xml { quotes: true } of Undefined
        zz | trim | lower => Trim of Text
        zz | indent(2, true) => Indent { width: 2, first: true, newline: false } of Undefined
        zz | comment('c') => Prefix("// ") of Undefined
        zz | to_nice_json(ensure_ascii=false) => Json(JsonStyle { ascii: false, also: "", pretty: true }) of Undefined
        zz | to_yaml(default_style='"') => Quoted of Undefined
        names | map('quote') | join(' ') => `<ShellWord of 'b'> <ShellWord of 'a'>`
        zz | ansible.utils.ipaddr('address') => Any/.:/-/
        "#,
    );
}

#[test]
fn order_and_chance() {
    check_facts(
        r#"
        names | union(['c']) | join(',') => 'b,a,c'@SetOrder
        names | union(['c']) | first => 'b'@SetOrder
        names | union(['c']) | sort | join(',') => 'a,b,c'
        names | union(['c']) | length => 3
        names | union(['A']) | sort => ['a', 'A', 'b']@SetOrder
        names | union(['A']) | sort(case_sensitive=true) => ['A', 'a', 'b']
        empty | union(empty) => []@SetOrder
        [1] | union([2]) => [1, 2]
        [{}] | union(names) => [{}, 'b', 'a']
        ['a'] | intersect(names) => ['a']
        {'a': 1}.keys() => ['a']
        db | list => ['user', 'password']@MapOrder
        names | reject('equalto', zz.x | lower) | length => Number
        60 | random => Number@Random
        60 | random(seed='x') => Number
        names | shuffle | first => 'b'@Random | 'a'@Random
        'a.b' | list | shuffle(seed='x') => [..Text/./]
        now().strftime('%Y') => Text/opaque/@Clock
        now() is defined => Bool
        ['%Y' | strftime, '%Y' | strftime(0)] => [Text/opaque/@Clock, Text/opaque/]
        "#,
    );
}

#[test]
fn lookups() {
    check_facts(
        r#"
        query('env', 'HOME', 'DB_PASSWORD') => [Text@Environment, Text!@Environment]
        query('pipe', 'hostname -f', 'cat x') => [Text@Command, Text@Command]
        query('file', query('env', 'HOME')[0] ~ '/motd') => [Text/lines/]
        query('file', 'tls/site.key', 'db_password.txt', 'id_rsa.pub') => [Text/lines/!, Text!, Text/ +/=@.-/]
        query('password', 'p') => [Text/,-.:_/!]
        query('password', zz ~ '/p length=8 chars=ascii_letters,digits') => [Text//!]
        query('password', '/dev/null', chars=['digits', '$']) => [Text/$/!@Random]
        query('password', '/dev/null', seed='x') => [Text/,-.:_/!]
        query('community.general.random_string', special=false) => [Text//@Random]
        query('community.hashi_vault.hashi_vault', 'a') => [Any!]
        query('dig', 'example.com') => [..Any]@Live
        "#,
    );
}

#[test]
fn a_cure_ends_the_read() {
    let table = "
        60 | random => {{ 60 | random(seed=inventory_hostname) }}
        names | shuffle() => {{ names | shuffle(seed=inventory_hostname) }}
        zz | password_hash('sha512') => {{ zz | password_hash('sha512', salt=(inventory_hostname | checksum)[:16]) }}
        db | dict2items => {{ db | dict2items | sort(attribute='key') }}
        names | union(['A']) | sort => {{ names | union(['A']) | sort(case_sensitive=true) }}
    ";
    check(table, |source| {
        let reads = evaluate(source).all_reads();
        let (_, edits) = reads.iter().next().unwrap().cure.as_ref().unwrap();
        let mut cured = template(source);
        cured.replace_range(edits[0].at.span.range(), &edits[0].text);
        assert!(!evaluate(&cured[3..cured.len() - 3]).has_reads(), "{cured}");
        cured
    });
}

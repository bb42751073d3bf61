//! With known data, a result is what ansible-core gives, as JSON.

use super::{check, evaluate};

fn check_json(table: &str) {
    check(table, |source| evaluate(source).example("secret").to_string());
}

#[test]
fn text() {
    check_json(
        r#"
        'a/b/c.conf.j2' | basename | regex_replace('\\.j2$', '') => "c.conf"
        ['/a/b' | dirname, '/a' | dirname, 'a' | dirname] => ["/a","/",""]
        ['a.d/b.tar.gz' | splitext, '.rc' | splitext] => [["a.d/b.tar",".gz"],[".rc",""]]
        ['x', '/etc', 'a/', 'b'] | path_join => "/etc/a/b"
        'a-b' | replace('-', '_') | upper => "A_B"
        'a-b-c' | replace('-', '', 1) => "ab-c"
        'ab' | regex_replace('(.*)', '<\\1>') => "<ab><>"
        'ab' | regex_replace('^(?P<x>a)', '\\g<x>\\g<0>') => "aab"
        'a"b' | regex_replace('(["$])', '\\\\\\1') => "a\\\"b"
        ['v12' | regex_search('[0-9]+'), 'v' | regex_search('[0-9]+')] => ["12",null]
        'a.b' | regex_escape => "a\\.b"
        [enabled | lower, enabled | string | lower, 'hello wORLD' | title] => ["true","true","Hello World"]
        [' a ' | trim, 'xax'.strip('x'), 'xax'.lstrip('x')] => ["a","a","ax"]
        ['a:b:c'.split(':', 1), 'a:b:c'.rsplit(':', 1), ' a  b' | split] => [["a","b:c"],["a:b","c"],["a","b"]]
        '{}:{p}{{}}'.format('h', p=port) => "h:80{}"
        '%s:%d' | format('h', port) => "h:80"
        '-'.join(names) ~ users | join(',', attribute='name') => "b-aann,bob"
        'a b' | quote => "'a b'"
        "#,
    );
}

#[test]
fn conversions_and_tests() {
    check_json(
        r#"
        ['Yes' | bool, 'no' | bool, 1 | bool, enabled | string | bool] => [true,false,true,true]
        ['0644' | int, '644' | int(base=8), 'x' | int, nothing | int, '1.5' | float] => [644,420,0,0,1.5]
        [names | length, db | length, 'abc' | length] => [2,2,3]
        [nothing | d('x'), port | d(1), '' | d('x', true)] => [null,80,"x"]
        [true | ternary('a', 'b'), none | ternary('a', 'b', 'c')] => ["a","c"]
        [enabled is number, port is string, db is mapping, 'a' is iterable, zz is defined] => [true,false,true,true,false]
        ['ab' is match('b'), 'ab' is search('b'), names is contains('a'), 'ab'.startswith(('x', 'a'))] => [false,true,true,true]
        '{"a": [1, null]}' | from_json => {"a":[1,null]}
        'a: yes' | from_yaml => {"a":true}
        names | to_json | from_json => ["b","a"]
        "#,
    );
}

#[test]
fn collections() {
    check_json(
        r#"
        [names | sort, names | reverse | list, names | first, names | last] => [["a","b"],["a","b"],"b","a"]
        [[10, 9] | sort, ['a', 'A', 'b'] | unique] => [[9,10],["a","b"]]
        users | selectattr('admin') | map(attribute='name') | map('upper') | list => ["ANN"]
        users | rejectattr('name', 'equalto', 'ann') | map(attribute='name') | list => ["bob"]
        names | select('in', ['a']) | list => ["a"]
        users | subelements('keys') | map('last') | list => ["k1","k2"]
        [[1, [2, [none, 3]]] | flatten, [1, [2, [3]]] | flatten(1)] => [[1,2,3],[1,2,[3]]]
        [names | zip([1, 2, 3]) | list, names | product([1]) | list] => [[["b",1],["a",2]],[["b",1],["a",1]]]
        [range(3) | list, range(5, 0, -2) | list] => [[0,1,2],[5,3,1]]
        [names | union(['a', 'c']) | sort, names | difference(['a']), names | intersect(['a'])] => [["a","b","c"],["b"],["a"]]
        {'a': {'x': 1}} | combine({'a': {'y': 2}}, {'b': 3}) => {"a":{"y":2},"b":3}
        [{'a': {'x': 1}}, {'a': {'y': 2}}] | combine(recursive=true) => {"a":{"x":1,"y":2}}
        {'b': 1, 'a': 2} | dictsort => [["a",2],["b",1]]
        {'a': 1} | dict2items => [{"key":"a","value":1}]
        users | items2dict(key_name='name', value_name='admin') => {"ann":true,"bob":false}
        dict(names | zip([1, 2]), c=3) => {"b":1,"a":2,"c":3}
        [0] | map('extract', users, 'name') | list => ["ann"]
        [{'a': 1}.get('a'), {'a': 1}.get('b'), {'a': 1}.get('b', 2)] => [1,null,2]
        {% set l = [1] %}{% set r = l.append(2) %}{% set _ = l.extend([3]) %}{{ [l.pop(0), l, r] }} => [1,[2,3],null]
        {% set m = {'a': 1} %}{% set _ = m.update({'b': 2}) %}{{ [m.pop('a'), m.setdefault('c', 3), m] }} => [1,3,{"b":2,"c":3}]
        {% set n = namespace(a=1) %}{% set n.a = 2 %}{{ n.a }} => 2
        [query('items', [1], 2), query('nested', [1], [2, 3]), query('dict', {'a': 1})] => [[1,2],[[1,2],[1,3]],[{"key":"a","value":1}]]
        "#,
    );
}

#[test]
fn growth_is_bounded() {
    let steps = [
        "x | to_json",
        "x | replace('a', 'aaaa')",
        "x | regex_replace('.*', '\\\\g<0>\\\\g<0>\\\\g<0>')",
        "[x, x] | join",
        "[x, x, x] | flatten",
        "[x, x] | product([x, x]) | list",
        "{'a': x, 'b': x} | combine({'a': x, 'b': x}, recursive=true)",
        "(zz | ternary(x | trim, x | quote)) | lower",
    ];
    for step in steps {
        let source = format!("{{% set x = 'a' %}}{}{{{{ x }}}}", format!("{{% set x = {step} %}}").repeat(80));
        assert!(evaluate(&source).patterns().iter().all(|text| text.len() < 1 << 20), "{step}");
    }
}

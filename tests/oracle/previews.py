"""Compares `renderlint preview` with real Ansible and Puppet. Run by .ci/oracle.

The templates are those of the oracle's projects, before and after their fixes, and some that compute more. Each is
rendered with each awkward value, under a name that says nothing of a secret.
"""

import json
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from oracle.contexts import CONTEXTS
from oracle.hosts import Host, all_hosts
from oracle.limits import matches
from oracle.system import attempt, write
from oracle.trials import Trial, fix
from oracle.values import VALUES

DATA = (
    "{'name': db_password, 'on': true, 'n': none, 'ports': [80, 1.5, '443'], "
    "'map': {'b': [{'x': db_password}], 'a': {}}}"
)
JINJA = [
    *(
        f"{{{{ {DATA} | {name} }}}}\n"
        for name in ("to_yaml", "to_nice_yaml", "to_nice_yaml(indent=2)", "to_json", "to_nice_json", "tojson", "string")
    ),
    "{{ db_password | comment }}\n{{ db_password | comment('xml') }}\n",
    "{{ db_password | b64encode }} {{ db_password | hash('sha256') }} {{ db_password | length }}\n",
    "{{ db_password | upper | replace('O', '0') | indent(2) }}|{{ '%-12s|%03d' | format(db_password, 7) }}\n",
    "{% for n in range(40) if n is divisibleby 13 %}{{ loop.index }}:{{ n / 2 }}"
    "{{ '' if loop.last else ',' }}{% endfor %}\n",
    "{% for k, v in {'b': 1, 'a': db_password} | dictsort %}\n{{ k }}={{ v }}\n{% else %}\nnone\n{% endfor %}\n",
    "{% set ns = namespace(n=0) %}{% for c in [3, 4] %}{% set ns.n = ns.n + c %}{% endfor %}"
    "{{ ns.n }} {{ [2, 9] | max }}\n",
    "{% macro m(x) %}<{{ x }}>{% endmacro %}"
    "{% if m(db_password) == '<>' %}empty{% else %}{{ m(db_password) }}{% endif %}\n",
    "{{ missing | default(db_password) }} {{ db_password | default('x', true) }} {{ [db_password, 1] | join(',') }}\n",
]
HASH = "{'name' => @db_password, 'on' => true, 'n' => nil, 'ports' => [80, 1.5, '443'], 'map' => {'a' => {}}}"
ERB = [
    *(f"<%= ({HASH}).{name} %>\n" for name in ("inspect", "to_s", "to_json", "to_yaml")),
    "<%= JSON.pretty_generate({'name' => @db_password, 'ports' => [80, 1.5]}) %>\n",
    "<%= @db_password.inspect %> <%= @db_password.length %> <%= 7 / 2 %> <%= '%s!' % @db_password %>\n",
    "<% ['b', @db_password].each_with_index do |item, index| -%>\n<%= index %>=<%= item %>\n<% end -%>\n",
    "<% {'b' => 1, 'a' => 2}.sort.each do |key, value| -%>\n<%= key.ljust(3) %><%= value %>\n<% end -%>\n",
    "<% if [@db_password].any? { |it| it.empty? } %>empty<% else %><%= [@db_password, 1].join(',') %><% end %>\n",
]
EPP = [
    "<% ['b', $db_password].each |$index, $item| { -%>\n<%= $index %>=<%= $item %>\n<% } -%>\n",
    "<% {'b' => 1, 'a' => $db_password}.each |$key, $value| { -%>\n<%= $key %>: <%= $value %>\n<% } -%>\n",
    "<%= [$db_password, 1, true] %> <%= {'a' => 1} + {'a' => 2} %> <%= [1, 2] - [1] %> <%= 7 / 2 %>\n",
    "<% if $db_password == '' { %>empty<% } else { %><%= \"<${db_password}>\" %><% } %>\n",
]
MORE = {"ansible": JINJA, "puppet-erb": ERB, "puppet-epp": EPP}
SECRET = "«secret»"


def renamed(text: str) -> str:
    return re.sub("password", "settings", text, flags=re.IGNORECASE)


def templates_of(binary: Path, host: Host, directory: Path) -> list[str]:
    contexts = [it for it in CONTEXTS if matches(host.name, it.hosts) and not it.holds_key]
    trials = [Trial(host, context, host.hole) for context in contexts]
    fix(binary, trials, directory)
    return list(dict.fromkeys([*(text for it in trials for text in (it.template, it.fixed)), *MORE[host.name]]))


def verdict(ours: str, theirs: str) -> str:
    """A place such as a URL's password is masked whatever the variable's name is."""
    pattern = ".*".join(map(re.escape, ours.split(SECRET)))
    return "equal" if ours == theirs else "masked" if re.fullmatch(pattern, theirs, re.DOTALL) else "different"


def compare(binary: Path, host: Host, directory: Path) -> Counter[str]:
    templates, values = templates_of(binary, host, directory / "fixed"), list(VALUES.values())
    (directory / "engine").mkdir()
    rendered = host.render(templates, values, directory / "engine")
    for index, template in enumerate(templates):
        files = host.project(template, "/etc/app")
        write(directory / "projects" / str(index), {name: renamed(text) for name, text in files.items()})
    counts: Counter[str] = Counter()
    for offset, value in enumerate(values):
        command = [str(binary), "preview", ".", "--format", "json", "--set", f"db_settings={json.dumps(value)}"]
        renders = json.loads(attempt(command, directory / "projects").stdout)["renders"]
        ours = {int(render["file"].split("/")[0]): render["text"] for render in renders}
        for index, template in enumerate(templates):
            theirs = renamed(rendered[index * len(values) + offset])
            counts[name := verdict(ours[index], theirs)] += 1
            if name == "different":
                print(f"FAIL {host.name} {template!r}\n    preview: {ours[index]!r}\n    engine:  {theirs!r}")
    return counts


def main() -> int:
    if len(Path("/proc/net/route").read_text().splitlines()) > 1:
        sys.exit("engines must not reach a network: run .ci/oracle")
    failed = 0
    for host in (host for host in all_hosts() if host.name in (sys.argv[2:] or MORE)):
        with tempfile.TemporaryDirectory() as scratch:
            counts = compare(Path(sys.argv[1]), host, Path(scratch))
        print(f"previews in {host.name}: {', '.join(f'{count} {name}' for name, count in sorted(counts.items()))}")
        failed += counts["different"]
    return 1 if failed else 0


sys.exit(main())

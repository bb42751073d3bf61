"""Makes small templates with correlated conditions, renders every combination of their settings with the real Jinja
and Helm, and holds renderlint to the same verdict on which are broken.

Run by .ci/oracle, or alone: `python -m oracle.branches BINARY`.
"""

import argparse
import json
import os
import re
import sys
import tempfile
from base64 import b64decode
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from random import Random
from typing import Any

import jinja2
import yaml

from oracle.system import attempt, run, write

Settings = dict[str, Any]
DEFAULTS: Settings = {"a": True, "b": False, "mode": "x", "hosts": []}
COMBINATIONS: list[Settings] = [
    {"a": a, "b": b, "mode": mode, "hosts": ["one", "two"][:count]}
    for a, b, mode, count in product((True, False), (True, False), "xyz", range(3))
]
RULES = ("malformed-output", "duplicate-key")
# Each in Jinja and in Go.
CONDITIONS = [
    ("a", ".Values.a"),
    ("not a", "not .Values.a"),
    ("b", ".Values.b"),
    ("not b", "not .Values.b"),
    ("a and b", "and .Values.a .Values.b"),
    ("a or b", "or .Values.a .Values.b"),
    ("mode == 'x'", 'eq .Values.mode "x"'),
    ("mode == 'y'", 'eq .Values.mode "y"'),
    ("mode != 'x'", 'ne .Values.mode "x"'),
    ("hosts", ".Values.hosts"),
    ("not hosts", "empty .Values.hosts"),
]
CHART = "apiVersion: v2\nname: app\nversion: 1.0.0\n"
# Renders travel as base64, since Helm would refuse the broken ones.
RENDERER = """renders:
{{- range $index := until (int .Values.count) }}
{{- range $.Values.combinations }}
- "{{ include (print "t" $index) (dict "Values" .) | b64enc }}"
{{- end }}
{{- end }}
"""


@dataclass
class Maker:
    """Writes one template. Few of its choices are slips, so that about half of the templates are sound."""

    random: Random
    is_go: bool

    def slips(self) -> bool:
        return self.random.random() < 0.08

    def tag(self, jinja: str, go: str) -> str:
        return f"{{{{- {go} }}}}\n" if self.is_go else f"{{% {jinja} %}}\n"

    def branch(self, then: str, otherwise: str = "", condition: tuple[str, str] | None = None) -> str:
        jinja, go = condition or self.random.choice(CONDITIONS)
        middle = self.tag("else", "else") + otherwise if otherwise else ""
        return self.tag(f"if {jinja}", f"if {go}") + then + middle + self.tag("endif", "end")

    def loop(self, body: str) -> str:
        item = "{{ $host }}" if self.is_go else "{{ host }}"
        start = self.tag("for host in hosts", "range $index, $host := .Values.hosts")
        return start + body.replace("ITEM", item) + self.tag("endfor", "end")

    def key(self) -> str:
        return f"k{self.random.randrange(12)}"

    def entries(self, indent: int, depth: int) -> str:
        """Of a YAML map."""
        pad = " " * (indent + self.slips())
        inner = depth - 1
        match self.random.randrange(6 if depth else 1):
            case 0 | 1:
                return f"{pad}{self.key()}: 1\n"
            case 2:
                return self.branch(self.entries(indent, inner), self.entries(indent, inner) * self.random.randrange(2))
            case 3:
                return self.branch(self.entries(indent, inner)) + self.branch(self.entries(indent, inner))
            case 4:
                return f"{pad}{self.key()}:\n" + self.loop(f"{pad}  - ITEM\n") + self.branch(f"{pad}  - last\n")
            case _:
                condition = self.random.choice(CONDITIONS)
                other = self.random.choice(CONDITIONS) if self.slips() else condition
                children = self.branch(self.entries(indent + 2, inner), condition=other)
                return self.branch(f"{pad}{self.key()}:\n", condition=condition) + children

    def member(self, depth: int) -> str:
        """Of a JSON object, with its comma."""
        comma = "" if self.slips() else ","
        match self.random.randrange(5 if depth else 1):
            case 0:
                return f'"{self.key()}": 1{comma}\n'
            case 1:
                return self.branch(self.member(depth - 1), self.member(depth - 1) * self.random.randrange(2))
            case 2:
                between = "" if self.slips() else self.branch(",\n", condition=("not loop.first", "$index"))
                return f'"{self.key()}": [\n' + self.loop(between + '"ITEM"\n') + f"]{comma}\n"
            case 3:
                first, second = (self.random.choice(CONDITIONS) for _ in range(2))
                both = (f"({first[0]}) and ({second[0]})", f"and ({first[1]}) ({second[1]})")
                between = self.branch(",\n", condition=second if self.slips() else both)
                items = self.branch("1\n", condition=first) + between + self.branch("2\n", condition=second)
                return f'"{self.key()}": [\n{items}]{comma}\n'
            case _:
                condition = self.random.choice(CONDITIONS)
                closer = self.branch("]\n", condition=self.random.choice(CONDITIONS) if self.slips() else condition)
                return f'"{self.key()}":\n' + self.branch("[\n", condition=condition) + f"1\n{closer}{comma}\n"

    def template(self, is_json: bool) -> str:
        if is_json:
            return "{\n" + "".join(self.member(2) for _ in range(3)) + '"end": 1\n}\n'
        return "start: 1\n" + "".join(self.entries(0, 2) for _ in range(3))


def has_repeat(node: yaml.Node | None) -> bool:
    if isinstance(node, yaml.MappingNode):
        keys = [key.value for key, _ in node.value]
        return len(set(keys)) < len(keys) or any(has_repeat(value) for _, value in node.value)
    return isinstance(node, yaml.SequenceNode) and any(map(has_repeat, node.value))


def refuse_repeats(pairs: list[tuple[str, Any]]) -> None:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")


def is_broken(text: str, is_json: bool) -> bool:
    try:
        if is_json:
            json.loads(text, object_pairs_hook=refuse_repeats)
            return False
        return has_repeat(yaml.compose(text, yaml.CSafeLoader))
    except (ValueError, yaml.YAMLError):
        return True


def render_jinja(templates: Sequence[str], _directory: Path) -> list[str]:
    environment = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True)
    return [one.render(settings) for one in map(environment.from_string, templates) for settings in COMBINATIONS]


def render_helm(templates: Sequence[str], directory: Path) -> list[str]:
    definitions = "".join(f'{{{{ define "t{index}" }}}}{text}{{{{ end }}}}' for index, text in enumerate(templates))
    values = json.dumps({"count": len(templates), "combinations": COMBINATIONS})
    files = {"values.yaml": values, "templates/all.yaml": RENDERER, "templates/_all.tpl": definitions}
    write(directory, {"Chart.yaml": CHART, **files})
    output = run(["helm", "template", "."], directory, env={"PATH": os.environ["PATH"], "HOME": str(directory)})
    return [b64decode(text).decode() for text in re.findall(r'^- "(.*)"$', output, re.MULTILINE)]


def role(template: str, is_json: bool) -> dict[str, str]:
    task = {"template": {"src": "app.j2", "dest": "/etc/app.json" if is_json else "/etc/app.yml", "mode": "0644"}}
    files = {"defaults/main.yml": yaml.safe_dump(DEFAULTS), "tasks/main.yml": yaml.safe_dump([task])}
    return {f"roles/app/{name}": text for name, text in {**files, "templates/app.j2": template}.items()}


def chart(template: str, _is_json: bool) -> dict[str, str]:
    return {"Chart.yaml": CHART, "values.yaml": yaml.safe_dump(DEFAULTS), "templates/app.yaml": template}


@dataclass
class Engine:
    name: str
    is_json: bool
    project: Callable[[str, bool], dict[str, str]]
    render: Callable[[Sequence[str], Path], list[str]]


ENGINES = [
    Engine("jinja-json", True, role, render_jinja),
    Engine("jinja-yaml", False, role, render_jinja),
    Engine("helm-yaml", False, chart, render_helm),
]


def combination(values: Settings) -> int:
    """The index of the one that behaves as these settings do."""
    given = {**DEFAULTS, **values}
    mode = given["mode"] if given["mode"] in ("x", "y") else "z"
    hosts = ["one", "two"][: len(given["hosts"] or [])]
    return COMBINATIONS.index({"a": bool(given["a"]), "b": bool(given["b"]), "mode": mode, "hosts": hosts})


def disagreements(binary: Path, engine: Engine, count: int, seed: int, scratch: Path) -> int:
    maker = Maker(Random(seed), is_go=engine.project is chart)
    templates = [maker.template(engine.is_json) for _ in range(count)]
    for index, template in enumerate(templates):
        write(scratch / f"projects/{index}", engine.project(template, engine.is_json))
    done = attempt([binary, "check", "--format", "json", "."], scratch / "projects")
    findings = defaultdict(list)
    for finding in json.loads(done.stdout)["findings"]:
        if finding["rule"] in RULES:
            findings[int(finding["file"].split("/")[0])].append(finding)
    renders = engine.render(templates, scratch / "engine")
    assert len(renders) == count * len(COMBINATIONS)
    failed = broken = 0
    for index, template in enumerate(templates):
        own = renders[index * len(COMBINATIONS) :][: len(COMBINATIONS)]
        verdicts = [is_broken(text, engine.is_json) for text in own]
        broken += any(verdicts)
        claims = [finding["reproduce"]["values"] for finding in findings[index] if finding["reproduce"]]
        faults = [f"it renders well with {values}" for values in claims if not verdicts[combination(values)]]
        if any(verdicts) and not findings[index]:
            faults.append(f"nothing is reported, and it breaks with {COMBINATIONS[verdicts.index(True)]}")
        if findings[index] and not any(verdicts):
            faults.append(f"it never breaks, but: {findings[index][0]['message']}")
        if faults:
            failed += 1
            print(f"FAIL {engine.name} {index}: {'; '.join(faults)}\n{template}")
    print(f"{engine.name}: {count} templates, {len(renders)} renders, {broken} templates broken, {failed} failed")
    return failed


def main() -> int:
    parser = argparse.ArgumentParser(prog="oracle.branches", description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        binary, count, seed = arguments.binary.resolve(), arguments.count, arguments.seed
        failed = sum(disagreements(binary, engine, count, seed, Path(scratch, engine.name)) for engine in ENGINES)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())

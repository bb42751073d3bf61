"""Wrong names in Ansible and Salt: the engine fails with each finding's `reproduce`, and renders once it is fixed."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from subprocess import CompletedProcess

import yaml

from oracle.system import attempt, write

Engine = Callable[[Path, object], CompletedProcess[str]]
TEMPLATE_TASK = "- template: { src: app.j2, dest: '{{ playbook_dir }}/output' }\n"


@dataclass(frozen=True)
class Fault:
    rule: str
    files: Mapping[str, str]
    # What the engine's error has in it.
    complaint: str
    # An edit, for a finding that has no fix.
    repair: tuple[str, str] | None = None


def role(template: str, defaults: str, tasks: str = TEMPLATE_TASK) -> dict[str, str]:
    parts = {"templates/app.j2": template, "templates/header.j2": "", "defaults/main.yml": defaults}
    return {f"roles/app/{name}": text for name, text in (parts | {"tasks/main.yml": tasks}).items()}


def states(state: str, template: str = "") -> dict[str, str]:
    return {
        "salt/top.sls": "base: { '*': [app] }\n",
        "salt/app/init.sls": state + "{{ opts.root_dir }}/output:\n  file.managed:\n"
        "    - source: salt://app/app.jinja\n    - template: jinja\n    - context: { workers: 2 }\n",
        "salt/app/app.jinja": template,
        "salt/app/map.jinja": "{% set size = 1 %}",
        "pillar/top.sls": "base: { '*': [app] }\n",
        "pillar/app.sls": "app: { port: 80, debug: false }\n",
    }


ANSIBLE = [
    Fault("undefined-name", role("{{ app_prot }}", "app_port: 80"), "app_prot"),
    Fault(
        "undefined-name",
        role("{% if secure and count | int > 2 %}{{ app_prot }}{% endif %}", "app_port: 80\ncount: '1'\n")
        | {"roles/app/vars/main.yml": "secure: '{{ tls | bool }}'\ntls: 'no'\n"},
        "app_prot",
    ),
    Fault(
        "undefined-name",
        role(
            "{% if mode == 'cluster' %}{{ app.hots }}{% endif %}",
            "app: { host: a }\nmode: single\npeer: ''\nenabled: false\n",
            "- assert: { that: \"mode != 'cluster' or peer != ''\" }\n" + TEMPLATE_TASK + "  when: enabled\n",
        ),
        "hots",
    ),
    Fault(
        "undefined-name",
        role(
            "{% for it in all %}{{ it.size | d(1) }}{% if verbose %}{{ it.size + 1 }}{% endif %}{% endfor %}",
            "all: [{ size: 1 }, { name: b }]\nverbose: false\n",
        ),
        "size",
        ("it.size + 1", "it.size | d(1) + 1"),
    ),
    Fault(
        "undefined-name",
        role(
            "{{ rules.matched }}",
            "alerts: true",
            "- { find: { paths: '{{ role_path }}' }, register: rules, when: alerts }\n" + TEMPLATE_TASK,
        ),
        "matched",
        ("rules.matched", "rules.matched | d(0)"),
    ),
    Fault("bad-call", role("{% if debug %}{{ [1] | to_jsno }}{% endif %}", "debug: false"), "to_jsno"),
    Fault("bad-call", role("{{ 'a' | replace('a') }}", ""), "argument", ("('a')", "('a', 'b')")),
    Fault("missing-template", role("{% if banner %}{% include 'heder.j2' %}{% endif %}", "banner: false"), "heder.j2"),
    Fault("missing-template", role("", "", TEMPLATE_TASK.replace("app.j2", "haeder.j2")), "haeder.j2"),
]
SALT = [
    Fault("undefined-name", states("{% set port = 1 %}{% if prot %}{% endif %}"), "prot"),
    Fault("undefined-name", states("", "{% if pillar.app.debug %}{{ wrokers }}{% endif %}"), "wrokers"),
    Fault("undefined-name", states("", "{{ pillar['app']['prot'] }}"), "prot"),
    Fault("bad-call", states("", "{{ workers | yaml_encdoe }}"), "yaml_encdoe"),
    Fault("missing-template", states("{% from 'app/mpa.jinja' import size %}"), "mpa.jinja"),
]


def ansible(program: str, root: Path, values: object) -> CompletedProcess[str]:
    variables = {"ansible_python_interpreter": "{{ ansible_playbook_python }}"}
    play = {"hosts": "localhost", "gather_facts": False, "vars": variables, "roles": ["app"]}
    write(root, {"play.json": json.dumps([play])})
    home = str(root.with_suffix(".home"))
    env = os.environ | {"ANSIBLE_HOME": home, "ANSIBLE_REMOTE_TMP": home, "LC_ALL": "C.UTF-8"}
    options = ["--inventory=localhost,", "--connection=local", "--extra-vars", json.dumps(values)]
    return attempt([program, *options, "play.json"], root, env=env)


def salt(root: Path, values: object) -> CompletedProcess[str]:
    home = root.with_suffix(".home")
    roots = {f"{kind}_roots": {"base": [str(root / name)]} for kind, name in [("file", "salt"), ("pillar", "pillar")]}
    minion = {"id": "oracle", "root_dir": str(home), "enable_fqdns_grains": False}
    write(home, {"minion": yaml.safe_dump(minion | roots)})
    command = ["salt-call", "--local", "--config-dir", str(home), "state.apply", "app", f"pillar={json.dumps(values)}"]
    return attempt(command, root)


ENGINES: dict[str, tuple[Engine, list[Fault]]] = {
    "ansible": (partial(ansible, "ansible-playbook"), ANSIBLE),
    "ansible-2.15": (partial(ansible, "ansible-playbook-2.15"), ANSIBLE),
    "salt": (salt, SALT),
}


def judge(binary: Path, engine: Engine, fault: Fault, root: Path) -> str | None:
    """What is wrong with the finding, if anything."""
    write(root, fault.files)
    findings = json.loads(attempt([binary, "check", "--format=json", "."], root).stdout)["findings"]
    if [finding["rule"] for finding in findings] != [fault.rule] or not findings[0].get("reproduce"):
        return f"expected one {fault.rule} with `reproduce`, and got {findings}"
    values = findings[0]["reproduce"]["values"]
    broken = engine(root, values)
    if broken.returncode == 0 or fault.complaint not in broken.stdout + broken.stderr:
        return f"with {values} the engine does not fail on it: {broken.stdout[-500:]}"
    if fault.repair:
        write(root, {name: text.replace(*fault.repair) for name, text in fault.files.items()})
    else:
        # A note is fixed only if its rule is named.
        attempt([binary, "check", "--fix", "--unsafe-fixes", "--select", fault.rule, "."], root)
    mended = engine(root, values)
    return f"it still fails after the fix: {mended.stdout[-500:]}" if mended.returncode else None


def failures(binary: Path, host: str, scratch: Path) -> Iterator[str]:
    engine, faults = ENGINES[host]
    for index, fault in enumerate(faults):
        if failure := judge(binary, engine, fault, scratch / f"{host.replace('.', '_')}-references-{index}"):
            yield f"FAIL {host} {fault.rule} {fault.complaint}: {failure}"

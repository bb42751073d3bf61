"""Ansible's `template` module, and a template inside a task, where a backslash in a string is read otherwise."""

import json
import os
import textwrap
from collections.abc import Sequence
from pathlib import Path

import yaml

from oracle.hosts import SEPARATOR, Host, split
from oracle.system import read, run, write

TASKS = "roles/app/tasks/main.yml"
TEMPLATE = "roles/app/templates/config.j2"
VARIABLES = {
    "ansible_python_interpreter": "{{ ansible_playbook_python }}",
    "awkward": "{{ lookup('file', 'values.json') | from_json }}",
}
OUTPUT = "{{ playbook_dir }}/output"


def project(template: str, destination: str) -> dict[str, str]:
    task = {"template": {"src": "config.j2", "dest": destination, "mode": "0600"}, "no_log": True}
    return {TASKS: yaml.safe_dump([task]), TEMPLATE: template}


def inline_project(template: str, destination: str) -> dict[str, str]:
    content = textwrap.indent(template, " " * 6)
    return {TASKS: f"- no_log: true\n  copy:\n    dest: {destination}\n    mode: '0600'\n    content: |\n{content}"}


def known_value(value: str) -> dict[str, str]:
    return {"roles/app/defaults/main.yml": "db_password: " + yaml.safe_dump(value, default_style='"', width=999)}


def in_loops(templates: Sequence[str]) -> str:
    opening = "{% for db_password in values %}{% set tls_private_key = db_password %}" + SEPARATOR
    return "{% set values = awkward %}" + "".join(opening + template + "{% endfor %}" for template in templates)


def play(task: dict[str, object], values: Sequence[str], directory: Path) -> list[str]:
    playbook = [{"hosts": "localhost", "gather_facts": False, "vars": VARIABLES, "tasks": [task]}]
    write(directory, {"site.yml": json.dumps(playbook), "values.json": json.dumps(values)})
    env = os.environ | {"ANSIBLE_HOME": str(directory), "ANSIBLE_REMOTE_TMP": str(directory), "LC_ALL": "C.UTF-8"}
    run(["ansible-playbook", "--inventory=localhost,", "--connection=local", "site.yml"], directory, env=env)
    return split(read(directory / "output"))


def render(templates: Sequence[str], values: Sequence[str], directory: Path) -> list[str]:
    write(directory, {"all.j2": in_loops(templates)})
    return play({"template": {"src": "all.j2", "dest": OUTPUT}}, values, directory)


def render_inline(templates: Sequence[str], values: Sequence[str], directory: Path) -> list[str]:
    return play({"copy": {"content": in_loops(templates), "dest": OUTPUT}}, values, directory)


HOSTS = [
    Host(
        name="ansible",
        hole="{{ db_password }}",
        project=project,
        template_file=TEMPLATE,
        render=render,
        wrong_escapes=[
            ("yaml-plain", "{{ db_password | quote }}"),
            ("yaml-double", "{{ db_password | to_json }}"),
            ("json-string", "{{ db_password | to_json }}"),
            ("shell-double", "{{ db_password | quote }}"),
            ("shell-single", "{{ db_password | quote }}"),
            ("shell-word", "{{ db_password | to_json }}"),
            ("systemd-environment", "{{ db_password | quote }}"),
            ("url-password", "{{ db_password | urlencode }}"),
        ],
        key_hole="{{ tls_private_key }}",
        known_value=known_value,
    ),
    Host(
        name="ansible-task",
        hole="{{ db_password }}",
        project=inline_project,
        template_file=TASKS,
        template_in=lambda text: yaml.safe_load(text)[0]["copy"]["content"],
        render=render_inline,
        key_hole="{{ tls_private_key }}",
    ),
]

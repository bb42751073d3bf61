"""Ansible's `template` module, and a template inside a task, where a backslash in a string is read otherwise."""

import json
import os
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import yaml

from oracle.hosts import COMMON, SEPARATOR, Host, split
from oracle.system import read, run, write
from oracle.values import SCALARS, SECRET, Special, Value

TASKS = "roles/app/tasks/main.yml"
TEMPLATE = "roles/app/templates/config.j2"
VARIABLES = {
    "ansible_python_interpreter": "{{ ansible_playbook_python }}",
    "awkward": "{{ lookup('file', 'values.json') | from_json }}",
}
VALUES = "{% set values = awkward + ([encrypted] if has_encrypted else []) %}"
# An inline `if` with no `else` gives the one undefined value that prints.
OMITTED = "{{ db_password if db_password is not none }}"
# What the `cron` module writes before the job.
CRON_ENTRY = "@reboot root "
OUTPUT = "{{ playbook_dir }}/output"


def project(template: str, destination: str) -> dict[str, str]:
    task = {"template": {"src": "config.j2", "dest": destination, "mode": "0600"}, "no_log": True}
    return {TASKS: yaml.safe_dump([task]), TEMPLATE: template}


def inline_project(template: str, destination: str) -> dict[str, str]:
    content = textwrap.indent(template, " " * 6)
    return {TASKS: f"- no_log: true\n  copy:\n    dest: {destination}\n    mode: '0600'\n    content: |\n{content}"}


def shell_project(template: str, _destination: str) -> dict[str, str]:
    return {TASKS: f"- no_log: true\n  shell: |\n{textwrap.indent(template, ' ' * 4)}"}


def command_project(template: str, _destination: str) -> dict[str, str]:
    return {TASKS: f"- no_log: true\n  command:\n    cmd: |\n      {template}"}


def replace_project(template: str, _destination: str) -> dict[str, str]:
    return {TASKS: f"- no_log: true\n  replace:\n    path: /etc/app\n    regexp: old\n    replace: |\n      {template}"}


def cron_project(template: str, _destination: str) -> dict[str, str]:
    job = template.removeprefix(CRON_ENTRY)
    return {TASKS: f"- no_log: true\n  cron:\n    name: app\n    special_time: reboot\n    job: |-\n      {job}"}


def known_value(value: str) -> dict[str, str]:
    return {"roles/app/defaults/main.yml": "db_password: " + yaml.safe_dump(value, default_style='"', width=999)}


def in_loops(templates: Sequence[str]) -> str:
    opening = "{% for db_password in values %}{% set tls_private_key = db_password %}" + SEPARATOR
    return VALUES + "".join(opening + template + "{% endfor %}" for template in templates)


def play(program: str, task: dict[str, object], values: Sequence[Value], directory: Path) -> list[str]:
    plain = [value for value in values if not isinstance(value, Special)]
    assert values[len(plain) :] in ([], [Special.ENCRYPTED])
    variables = VARIABLES | {"has_encrypted": len(plain) < len(values)}
    playbook = [{"hosts": "localhost", "gather_facts": False, "vars": variables, "tasks": [task]}]
    write(directory, {"site.yml": json.dumps(playbook), "values.json": json.dumps(plain), "key": "made-up"})
    env = os.environ | {"ANSIBLE_HOME": str(directory), "ANSIBLE_REMOTE_TMP": str(directory), "LC_ALL": "C.UTF-8"}
    env["ANSIBLE_VAULT_PASSWORD_FILE"] = str(directory / "key")
    vault = run(["ansible-vault", "encrypt_string", "--name=encrypted", SECRET], directory, env=env)
    write(directory, {"group_vars/all.yml": vault})
    run([program, "--inventory=localhost,", "--connection=local", "site.yml"], directory, env=env)
    return split(read(directory / "output"))


def render(program: str, templates: Sequence[str], values: Sequence[Value], directory: Path) -> list[str]:
    write(directory, {"all.j2": in_loops(templates)})
    return play(program, {"template": {"src": "all.j2", "dest": OUTPUT}}, values, directory)


def render_inline(templates: Sequence[str], values: Sequence[Value], directory: Path) -> list[str]:
    return play("ansible-playbook", {"copy": {"content": in_loops(templates), "dest": OUTPUT}}, values, directory)


KINDS = (*SCALARS, "null", "encrypted")
ANSIBLE = Host(
    name="ansible",
    hole="{{ db_password }}",
    project=project,
    template_file=TEMPLATE,
    render=partial(render, "ansible-playbook"),
    wrong_escapes=[
        ("yaml-plain", "{{ db_password | quote }}"),
        ("yaml-double", "{{ db_password | to_json }}"),
        ("json-string", "{{ db_password | to_json }}"),
        ("shell-double", "{{ db_password | quote }}"),
        ("shell-single", "{{ db_password | quote }}"),
        ("shell-word", "{{ db_password | to_json }}"),
        ("systemd-environment", "{{ db_password | quote }}"),
        ("url-password", "{{ db_password | string | urlencode }}"),
        ("yaml-plain", OMITTED),
        ("yaml-double", OMITTED),
        ("shell-word", OMITTED),
    ],
    key_hole="{{ tls_private_key }}",
    known_value=known_value,
    kinds=KINDS,
    escapes_any_kind=True,
    safe=COMMON,
)
TASK = Host(
    name="ansible-task",
    hole="{{ db_password }}",
    project=inline_project,
    template_file=TASKS,
    template_in=lambda text: yaml.safe_load(text)[0]["copy"]["content"],
    render=render_inline,
    kinds=KINDS,
)
HOSTS = [
    ANSIBLE,
    replace(ANSIBLE, name="ansible-2.15", render=partial(render, "ansible-playbook-2.15"), known_value=None),
    replace(TASK, safe=COMMON, key_hole="{{ tls_private_key }}"),
    replace(
        TASK,
        name="ansible-shell",
        project=shell_project,
        template_in=lambda text: yaml.safe_load(text)[0]["shell"],
        contexts=("shell-word", "shell-single", "shell-double", "shell-assignment", "shell-option", "heredoc*"),
    ),
    replace(
        TASK,
        name="ansible-command",
        project=command_project,
        template_in=lambda text: yaml.safe_load(text)[0]["command"]["cmd"],
        contexts=("command-*",),
    ),
    replace(
        TASK,
        name="ansible-replace",
        project=replace_project,
        template_in=lambda text: yaml.safe_load(text)[0]["replace"]["replace"],
        contexts=("replacement",),
    ),
    replace(
        TASK,
        name="ansible-cron",
        project=cron_project,
        template_in=lambda text: CRON_ENTRY + yaml.safe_load(text)[0]["cron"]["job"] + "\n",
        contexts=("cron-*",),
    ),
]

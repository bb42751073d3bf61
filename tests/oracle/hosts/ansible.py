"""Ansible's `template` module."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

import yaml

from oracle.hosts import SEPARATOR, Host, split
from oracle.system import read, run, write

PLAYBOOK = """
- hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    awkward: "{{ lookup('file', 'values.json') | from_json }}"
  tasks:
    - template: { src: all.j2, dest: "{{ playbook_dir }}/output" }
"""


def project(template: str, destination: str) -> dict[str, str]:
    task = {"template": {"src": "config.j2", "dest": destination, "mode": "0600"}, "no_log": True}
    return {"roles/app/tasks/main.yml": yaml.safe_dump([task]), "roles/app/templates/config.j2": template}


def known_value(value: str) -> dict[str, str]:
    return {"roles/app/defaults/main.yml": f"db_password: {yaml.safe_dump(value, default_style=chr(34), width=999)}"}


def render(templates: Sequence[str], values: Sequence[str], directory: Path) -> list[str]:
    loops = ("{% for db_password in values %}" + SEPARATOR + template + "{% endfor %}" for template in templates)
    text = "{% set values = awkward %}" + "".join(loops)
    write(directory, {"site.yml": PLAYBOOK, "values.json": json.dumps(values), "all.j2": text})
    env = os.environ | {"ANSIBLE_HOME": str(directory), "ANSIBLE_REMOTE_TMP": str(directory), "LC_ALL": "C.UTF-8"}
    run(["ansible-playbook", "--inventory=localhost,", "--connection=local", "site.yml"], directory, env=env)
    return split(read(directory / "output"))


HOSTS = [
    Host(
        name="ansible",
        hole="{{ db_password }}",
        project=project,
        template_file="roles/app/templates/config.j2",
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
        known_value=known_value,
    )
]

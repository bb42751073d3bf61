"""chezmoi, with a home directory of its own."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from oracle.hosts import SEPARATOR, Host, split
from oracle.system import read, run, write
from oracle.values import Value


def project(template: str, destination: str) -> dict[str, str]:
    return {
        ".chezmoiroot": "home",
        f"home/private_files/{destination.lstrip('/').replace('/.', '/dot_')}.tmpl": template,
    }


def render(templates: Sequence[str], values: Sequence[Value], directory: Path) -> list[str]:
    text = "".join("{{ range $rows }}" + SEPARATOR + template + "{{ end }}" for template in templates)
    files = {
        "source/rows.json": json.dumps([{"db_password": value} for value in values]),
        "source/output.tmpl": '{{ $rows := include "rows.json" | fromJson }}' + text,
    }
    write(directory, files)
    (directory / "home").mkdir()
    env = {"PATH": os.environ["PATH"], "HOME": str(directory / "home")}
    run(["chezmoi", "apply", "--source=source", "--destination=home", "--config=home/config.toml"], directory, env=env)
    return split(read(directory / "home/output"))


HOSTS = [
    Host(
        name="chezmoi",
        hole="{{ .db_password }}",
        project=project,
        template_file="home/**/*.tmpl",
        render=render,
        wrong_escapes=[
            ("yaml-plain", "{{ .db_password | squote }}"),
            ("yaml-double", "{{ .db_password | quote }}"),
            ("json-string", "{{ .db_password | toJson }}"),
            ("shell-word", "{{ .db_password | quote }}"),
            ("shell-word", "{{ .db_password | squote }}"),
            ("url-password", "{{ .db_password | urlquery }}"),
        ],
    )
]

"""Salt's `file.managed`, on a minion without a master."""

import json
from collections.abc import Sequence
from pathlib import Path

import yaml

from oracle.hosts import SEPARATOR, Host, split
from oracle.system import read, run, write
from oracle.values import Value


def state(source: str, destination: str) -> str:
    arguments = {"source": f"salt://{source}", "template": "jinja", "mode": "0600", "show_changes": False}
    return yaml.safe_dump({destination: {"file.managed": [{key: value} for key, value in arguments.items()]}})


def project(template: str, destination: str) -> dict[str, str]:
    return {"salt/app/init.sls": state("app/config.jinja", destination), "salt/app/config.jinja": template}


def render(templates: Sequence[str], values: Sequence[Value], directory: Path) -> list[str]:
    opening = "{% for db_password in values %}{% set tls_private_key = db_password %}" + SEPARATOR
    loops = (opening + template + "{% endfor %}" for template in templates)
    minion = {
        "id": "oracle",
        "root_dir": str(directory / "root"),
        "file_roots": {"base": [str(directory / "salt")]},
        "enable_fqdns_grains": False,
    }
    files = {
        "minion": yaml.safe_dump(minion),
        "salt/values.json": "{% raw %}" + json.dumps(values) + "{% endraw %}",
        "salt/all.jinja": "{% import_json 'values.json' as values %}" + "".join(loops),
        "salt/all.sls": state("all.jinja", str(directory / "output")),
    }
    write(directory, files)
    run(["salt-call", "--local", "--config-dir", directory, "state.apply", "all"], directory)
    return split(read(directory / "output"))


HOSTS = [
    Host(
        name="salt",
        hole="{{ db_password }}",
        project=project,
        template_file="salt/app/config.jinja",
        render=render,
        key_hole="{{ tls_private_key }}",
        wrong_escapes=[
            ("yaml-plain", "{{ db_password | quote }}"),
            ("yaml-double", "{{ db_password | yaml_dquote }}"),
            ("yaml-single", "{{ db_password | yaml_encode }}"),
            ("json-string", "{{ db_password | tojson }}"),
            ("shell-double", "{{ db_password | quote }}"),
            ("shell-word", "{{ db_password | json }}"),
            ("shell-word", "{{ db_password | yaml_squote }}"),
            ("url-password", "{{ db_password | urlencode }}"),
        ],
    )
]

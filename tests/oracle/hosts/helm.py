"""`helm template`, on a chart that puts a file into a Secret."""

import json
import os
import re
from base64 import b64decode, b64encode
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

from oracle.hosts import COMMON, Host
from oracle.system import run, write
from oracle.values import SCALARS, Special, Value

TEMPLATE = "files/config"
CHART = "apiVersion: v2\nname: app\nversion: 1.0.0\n"
SECRET = """apiVersion: v1
kind: Secret
data:
  KEY: {{ tpl (.Files.Get "files/config") . | b64enc }}
"""
# Values and renders travel as base64, so that no YAML is in their way.
RENDERER = """renders:
{{- range $template := .Values.templates }}
{{- range $value := $.Values.values }}
- "{{ tpl (b64dec $template) (dict "Values" (b64dec $value | fromJson)) | b64enc }}"
{{- end }}
{{- end }}
"""


def project(template: str, destination: str) -> dict[str, str]:
    return {
        "Chart.yaml": CHART,
        "values.yaml": 'dbPassword: ""\ntlsPrivateKey: ""\n',
        "templates/secret.yaml": SECRET.replace("KEY", PurePosixPath(destination).name),
        TEMPLATE: template,
    }


def render(program: str, templates: Sequence[str], values: Sequence[Value], directory: Path) -> list[str]:
    def encoded(texts: Sequence[str]) -> list[str]:
        return [b64encode(text.encode()).decode() for text in texts]

    secrets = [{} if value is Special.UNDEFINED else {"dbPassword": value, "tlsPrivateKey": value} for value in values]
    data = json.dumps({"templates": encoded(templates), "values": encoded([json.dumps(one) for one in secrets])})
    write(directory, {"Chart.yaml": CHART, "values.yaml": data, "templates/all.yaml": RENDERER})
    env = {"PATH": os.environ["PATH"], "HOME": str(directory)}
    output = run([program, "template", "."], directory, env=env)
    return [b64decode(text).decode() for text in re.findall(r'^- "(.*)"$', output, re.MULTILINE)]


HELM = Host(
    name="helm",
    hole="{{ .Values.dbPassword }}",
    project=project,
    template_file=TEMPLATE,
    render=partial(render, "helm"),
    wrong_escapes=[
        ("yaml-plain", "{{ .Values.dbPassword | squote }}"),
        ("yaml-double", "{{ .Values.dbPassword | quote }}"),
        ("json-string", "{{ .Values.dbPassword | toJson }}"),
        ("shell-word", "{{ .Values.dbPassword | quote }}"),
        ("shell-word", "{{ .Values.dbPassword | squote }}"),
        ("url-password", "{{ .Values.dbPassword | urlquery }}"),
    ],
    # A Secret's key has no directory, so only these have a name that tells their format.
    contexts=(
        "yaml-*",
        "json-*",
        "toml-*",
        "xml-*",
        "shell-*",
        "heredoc*",
        "url-*",
        "key-*",
        "properties",
        "redis-*",
    ),
    key_hole="{{ .Values.tlsPrivateKey }}",
    kinds=(*SCALARS, "null", "undefined"),
    escapes_any_kind=True,
    safe=COMMON,
)
HOSTS = [HELM, replace(HELM, name="helm-3", render=partial(render, "helm-3"))]

"""OpenTofu's `templatefile`, in a module with no provider."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from oracle.hosts import Host
from oracle.system import read, run, write
from oracle.values import SCALARS, Value

TEMPLATE = "config.tftpl"
PROJECT = """
variable "db_password" {}
variable "tls_private_key" {}
resource "local_sensitive_file" "config" {
  filename = "DESTINATION"
  content  = templatefile("config.tftpl", { db_password = var.db_password, tls_private_key = var.tls_private_key })
}
"""
RENDERER = """
variable "values" {}
variable "templates" {}
output "all" {
  value = flatten([for name in var.templates : [
    for value in var.values : templatefile(name, { db_password = value, tls_private_key = value })
  ]])
}
"""


def project(template: str, destination: str) -> dict[str, str]:
    return {"main.tf": PROJECT.replace("DESTINATION", destination), TEMPLATE: template}


def render(templates: Sequence[str], values: Sequence[Value], directory: Path) -> list[str]:
    files = {f"{index}.tftpl": template for index, template in enumerate(templates)}
    variables = json.dumps({"values": values, "templates": list(files)})
    write(directory, files | {"main.tf": RENDERER, "terraform.tfvars.json": variables, "empty.tfrc": ""})
    env = os.environ | {"TF_CLI_CONFIG_FILE": str(directory / "empty.tfrc")}
    run(["tofu", "apply", "-auto-approve", "-input=false"], directory, env=env)
    rendered: list[str] = json.loads(read(directory / "terraform.tfstate"))["outputs"]["all"]["value"]
    return rendered


HOSTS = [
    Host(
        name="terraform",
        hole="${db_password}",
        project=project,
        template_file=TEMPLATE,
        render=render,
        wrong_escapes=[
            ("yaml-double", "${jsonencode(db_password)}"),
            ("json-string", "${jsonencode(db_password)}"),
            ("shell-word", "${jsonencode(db_password)}"),
            ("url-password", "${urlencode(db_password)}"),
        ],
        kinds=SCALARS,
        key_hole="${tls_private_key}",
    ),
]

"""Erubis, as Chef's `template` resource calls it."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from oracle.hosts import Host
from oracle.system import run
from oracle.values import Value

# It loads only the libraries that Chef has loaded by the time that it renders.
RENDER = """
%w[erubis json yaml shellwords cgi uri].each { |library| require library }
templates, values = JSON.parse($stdin.read)
documents = templates.flat_map do |template|
  engine = Erubis::Eruby.new(template)
  values.map { |value| engine.evaluate(db_password: value) }
end
puts JSON.generate(documents)
"""


def project(template: str, destination: str) -> dict[str, str]:
    recipe = f"""
template '{destination}' do
  source 'config.erb'
  mode '0600'
  sensitive true
  variables(db_password: chef_vault_item('app', 'database')['password'])
end
"""
    return {"metadata.rb": "name 'app'\n", "recipes/default.rb": recipe, "templates/config.erb": template}


def render(templates: Sequence[str], values: Sequence[Value], directory: Path) -> list[str]:
    env = os.environ | {"LC_ALL": "C.UTF-8"}
    documents: list[str] = json.loads(run(["ruby", "-e", RENDER], directory, json.dumps([templates, values]), env))
    return documents


HOSTS = [
    Host(
        name="chef",
        hole="<%= @db_password %>",
        project=project,
        template_file="templates/config.erb",
        render=render,
        wrong_escapes=[
            ("yaml-plain", "<%= @db_password.shellescape %>"),
            ("yaml-double", "<%= @db_password.to_json %>"),
            ("json-string", "<%= @db_password.to_json %>"),
            ("shell-double", "<%= Shellwords.escape(@db_password) %>"),
            ("shell-single", "<%= @db_password.shellescape %>"),
            ("shell-single", r"""<%= @db_password.gsub("'", "'\\''") %>"""),
            ("shell-word", "<%= @db_password.to_json %>"),
            ("url-password", "<%= CGI.escape(@db_password) %>"),
        ],
    )
]

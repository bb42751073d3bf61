"""Consumers that are Python libraries."""

import ast
import configparser
import functools
import json
import re
import shlex
import sqlite3
import tomllib
import warnings
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.etree import ElementTree

import ruamel.yaml
import yaml
from oslo_config import cfg

from oracle.consumers import Consumer, each, setting
from oracle.system import write


def parser(parse: Callable[[str], object]) -> Consumer:
    """Any exception is a refusal. A parser that always raises fails the suite on the plain value."""

    @functools.wraps(parse)
    def consumer(documents: Sequence[str], _: Path) -> list[object]:
        def read(document: str) -> object:
            try:
                return parse(document)
            except Exception:
                return None

        return [read(document) for document in documents]

    return consumer


# A library's complaint about a broken document is no news here.
warnings.simplefilter("ignore")


@parser
def yaml_1_1(document: str) -> object:
    return setting(yaml.load(document, yaml.CSafeLoader))


@parser
def yaml_1_2(document: str) -> object:
    return setting(ruamel.yaml.YAML(typ="safe", pure=True).load(document))


@parser
def json_parser(document: str) -> object:
    return setting(json.loads(document))


@parser
def toml(document: str) -> object:
    return setting(tomllib.loads(document))


@parser
def config_parser(document: str) -> object:
    config = configparser.ConfigParser()
    # As a file is read: with universal newlines.
    config.read_string(document.replace("\r", "\n"))
    return setting(dict(config["app"]))


@each
def oslo_config(document: str, directory: Path) -> object:
    write(directory, {"app.conf": document})
    config = cfg.ConfigOpts()
    config.register_opts([cfg.StrOpt("k"), cfg.StrOpt("z")])
    try:
        config(["--config-file", str(directory / "app.conf")], default_config_dirs=[])
        return setting({"k": config.k, "z": config.z})
    except (cfg.Error, ValueError):
        return None


@parser
def xml(document: str) -> object:
    [element] = ElementTree.fromstring(document)
    return None if len(element) else element.get("value", element.text or "")


@parser
def python(document: str) -> object:
    [statement] = ast.parse(document).body
    return setting(ast.literal_eval(statement.value)) if isinstance(statement, ast.Assign) else None


@parser
def sqlite(document: str) -> object:
    with closing(sqlite3.connect(":memory:")) as database:
        [(value, last)] = database.execute(document).fetchall()
    return setting({"k": value, "z": last})


@parser
def url_password(document: str) -> object:
    url = urlsplit(document)
    return unquote(url.password or "") if (url.username, url.hostname, url.path) == ("app", "db", "/main") else None


@parser
def url_query(document: str) -> object:
    return setting(dict(parse_qsl(urlsplit(document).query, keep_blank_values=True)))


@parser
def command_words(document: str) -> object:
    """The one argument, split as Ansible's `command` splits it."""
    _, argument = shlex.split(document)
    return argument


@parser
def replacement(document: str) -> object:
    return re.sub("old", document, "old")

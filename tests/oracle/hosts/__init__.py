"""The template engines. Each module here has a list `HOSTS`, and needs no registration."""

import importlib
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from oracle.values import SCALARS, Value

# Put before each render, so that one output can hold them all.
SEPARATOR = "=====next-render====="

# Where a password must keep a safe fix in the main hosts.
COMMON = ("yaml-plain*", "yaml-single", "yaml-double*", "json-*", "toml-single", "toml-double", "shell-word")


@dataclass(frozen=True)
class Host:
    name: str
    # The tag that prints the secret as it is.
    hole: str
    # (template, destination) -> the files of a project that renders it with a secret of unknown value.
    project: Callable[[str, str], Mapping[str, str]]
    # A pattern that matches the project's one file that a fix edits.
    template_file: str
    # (templates, values, an empty directory) -> each template with each value, values varying fastest.
    # One run of the real engine.
    render: Callable[[Sequence[str], Sequence[Value], Path], Sequence[str]]
    # That file's text -> the template to render, where the file holds more.
    template_in: Callable[[str], str] = str
    # (context, tag): other tags to try there, most with a wrong escape that the fix must replace.
    wrong_escapes: Sequence[tuple[str, str]] = ()
    # Context -> why the host has no way to write its fix. A fix that is offered there fails the suite.
    unfixable: Mapping[str, str] = field(default_factory=dict)
    # Patterns of the contexts that the host can write.
    contexts: Sequence[str] = ("*",)
    # The kinds of value, besides strings, that the engine prints without failing.
    kinds: Sequence[str] = (*SCALARS, "null")
    # Its wrong escapes take all of those kinds too.
    escapes_any_kind: bool = False
    # Patterns of the contexts where the plain hole must get a safe fix.
    safe: Sequence[str] = ()
    # The tag that prints a private key, for the contexts that hold one.
    key_hole: str | None = None
    # value -> more files, which give the secret that value. This tests the formats, so one host is enough.
    known_value: Callable[[str], Mapping[str, str]] | None = None


def split(output: str) -> list[str]:
    return output.split(SEPARATOR)[1:]


def all_hosts() -> list[Host]:
    modules = (importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    return [host for module in modules for host in module.HOSTS]

"""The template engines. Each module here has a list `HOSTS`, and needs no registration."""

import importlib
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

# Put before each render, so that one output can hold them all.
SEPARATOR = "=====next-render====="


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
    render: Callable[[Sequence[str], Sequence[str], Path], Sequence[str]]
    # That file's text -> the template to render, where the file holds more.
    template_in: Callable[[str], str] = str
    # (context, tag): escapes that are wrong there, and that the fix must replace.
    wrong_escapes: Sequence[tuple[str, str]] = ()
    # Context -> why the host has no way to write its fix. A fix that is offered there fails the suite.
    unfixable: Mapping[str, str] = field(default_factory=dict)
    # Patterns of the contexts that the host can write.
    contexts: Sequence[str] = ("*",)
    # The tag that prints a private key, for the contexts that hold one.
    key_hole: str | None = None
    # value -> more files, which give the secret that value. This tests the formats, so one host is enough.
    known_value: Callable[[str], Mapping[str, str]] | None = None


def split(output: str) -> list[str]:
    return output.split(SEPARATOR)[1:]


def all_hosts() -> list[Host]:
    modules = (importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    return [host for module in modules for host in module.HOSTS]

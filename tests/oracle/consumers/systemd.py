"""systemd 252: its dump of the loaded units, and its own library for what it does only when a service starts."""

import ctypes
import functools
import os
import re
from collections.abc import Sequence
from pathlib import Path

from oracle.consumers import each, found, setting
from oracle.system import attempt, write

Strings = ctypes.POINTER(ctypes.c_char_p)


@functools.cache
def library() -> ctypes.CDLL:
    [path] = Path("/usr/lib").glob("*/systemd/libsystemd-shared-252.so")
    shared = ctypes.CDLL(str(path))
    shared.replace_env_argv.restype = Strings
    return shared


def to_c(strings: Sequence[str]) -> "ctypes.Array[ctypes.c_char_p]":
    return (ctypes.c_char_p * (len(strings) + 1))(*(text.encode() for text in strings))


def from_c(strings: "ctypes._Pointer[ctypes.c_char_p]") -> list[str]:
    texts: list[str] = []
    while strings and (text := strings[len(texts)]) is not None:
        texts.append(text.decode(errors="replace"))
    return texts


def dumps(documents: Sequence[str], directory: Path) -> list[str]:
    """A unit that systemd refuses has an empty dump."""
    names = [f"u{index}.service" for index in range(len(documents))]
    write(
        directory,
        {name: "[Unit]\nDefaultDependencies=no\n" + text for name, text in zip(names, documents, strict=True)},
    )
    env = os.environ | {"SYSTEMD_LOG_LEVEL": "debug", "SYSTEMD_UNIT_PATH": str(directory)}
    output = attempt(["systemd-analyze", "verify", "--man=no", *names], directory, env=env).stdout
    parts = re.split(r"\t-> Unit (\S+):\n", output)
    by_name = dict(zip(parts[1::2], parts[2::2], strict=True))
    return [by_name.get(name, "") for name in names]


def systemd_environment(documents: Sequence[str], directory: Path) -> list[object]:
    values = (found(r"\tEnvironment: k=(.*)\n\t+Environment: z=end\n", dump) for dump in dumps(documents, directory))
    return [None if value is None or "\tEnvironment: " in value else value for value in values]


def systemd_command(documents: Sequence[str], directory: Path) -> list[object]:
    """The last argument of the one command, which has the form `/bin/sh -c ARGUMENT` or `/bin/echo -n ARGUMENT`."""
    return [last_argument(re.findall(r"\tCommand Line: (.*)\n", dump)) for dump in dumps(documents, directory)]


def last_argument(lines: Sequence[str]) -> str | None:
    if len(lines) != 1:
        return None
    words = [unquoted(word) for word in re.findall(r'"(?:\\.|[^"\\])*"|[^ ]+', lines[0])]
    arguments = from_c(library().replace_env_argv(to_c(words), to_c([])))
    return arguments[2] if len(arguments) == 3 else None


def unquoted(word: str) -> str:
    """Undoes the quoting of the dump, which is the shell's with C's escapes for control characters."""

    def character(match: re.Match[str]) -> str:
        return match[1] if match[1] in '"\\`$' else match[0].encode().decode("unicode_escape")

    return re.sub(r"\\([0-7]{3}|.)", character, word[1:-1]) if word.startswith('"') else word


@each
def environment_file(document: str, directory: Path) -> object:
    write(directory, {"env": document})
    assignments = Strings()
    library().load_env_file(None, bytes(directory / "env"), ctypes.byref(assignments))
    return setting(dict(assignment.split("=", 1) for assignment in from_c(assignments)))

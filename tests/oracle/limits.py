"""The tables of docs/fixes.md, which the suite holds to be exact."""

import re
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

from oracle.values import VALUES

PAGE = Path(__file__).parents[2] / "docs/fixes.md"


class Table:
    """The rows under a heading: patterns of contexts, names of values, and patterns of any hosts."""

    def __init__(self, heading: str) -> None:
        section = PAGE.read_text().split(f"# {heading}\n")[1].split("\n#")[0]
        rows = (line.split("|")[1:-1] for line in section.splitlines() if line.startswith("| `"))
        self.rows = [[re.findall(r"`([^`]+)`", cell) for cell in [*row, ""]] for row in rows]

    def values(self, context: str, host: str) -> set[str]:
        return {
            value
            for contexts, values, hosts, *_ in self.rows
            if matches(context, contexts) and (not hosts or matches(host, hosts))
            for value in values
        }

    def unknown_names(self, contexts: Iterable[str], hosts: Iterable[str]) -> list[str]:
        known = [list(contexts), list(VALUES), list(hosts)]
        return [
            pattern
            for row in self.rows
            for patterns, names in zip(row, known, strict=False)
            for pattern in patterns
            if not any(fnmatch(name, pattern) for name in names)
        ]


def matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatch(name, pattern) for pattern in patterns)


LOST = Table("Values that a fix does not carry")
MISSED = Table("Known values that break without an error")
OVERSTATED = Table("Known values that get an error and do not break")

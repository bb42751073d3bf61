"""The real readers of the rendered files.

A consumer takes documents and an empty directory. For each document it gives the setting `k`, or `None` when it
refuses the document or finds another shape. Most documents end with a setting `z`, which a broken `k` would swallow.
"""

import functools
import re
from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from pathlib import Path

Consumer = Callable[[Sequence[str], Path], Sequence[object]]


class Null(Enum):
    """A setting that is null, where `None` is a refusal."""

    NULL = "null"


def each(read: Callable[[str, Path], object]) -> Consumer:
    """A consumer that takes one document at a time."""

    @functools.wraps(read)
    def consumer(documents: Sequence[str], directory: Path) -> list[object]:
        return [read(document, directory) for document in documents]

    return consumer


def setting(settings: object) -> object:
    if not isinstance(settings, Mapping) or set(settings) != {"k", "z"} or settings["z"] != "end":
        return None
    return Null.NULL if settings["k"] is None else settings["k"]


def found(pattern: str, output: str) -> str | None:
    match = re.search(pattern, output, re.DOTALL)
    return match[1] if match else None

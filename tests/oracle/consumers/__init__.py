"""The real readers of the rendered files.

A consumer takes documents and an empty directory. For each document it gives the setting `k`, or `None` when it
refuses the document or finds another shape. Most documents end with a setting `z`, which a broken `k` would swallow.
"""

import functools
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

Consumer = Callable[[Sequence[str], Path], Sequence[object]]


def each(read: Callable[[str, Path], object]) -> Consumer:
    """A consumer that takes one document at a time."""

    @functools.wraps(read)
    def consumer(documents: Sequence[str], directory: Path) -> list[object]:
        return [read(document, directory) for document in documents]

    return consumer


def setting(settings: object) -> object:
    is_whole = isinstance(settings, Mapping) and set(settings) == {"k", "z"} and settings["z"] == "end"
    return settings["k"] if isinstance(settings, Mapping) and is_whole else None


def found(pattern: str, output: str) -> str | None:
    match = re.search(pattern, output, re.DOTALL)
    return match[1] if match else None

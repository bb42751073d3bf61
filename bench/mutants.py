#!/usr/bin/env python3
"""Plants faults in copies of real repositories, and counts those that `renderlint check` reports for the right reason.

Places are found by patterns that know nothing of the analysis. CORPUS holds one directory for each repository.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SECRET = r"(?i:pass(?:word|wd|phrase)?|secret|token|(?:api|secret)_?key)['\"\]) ]*"
PIPED_ESCAPE = r"(?:b64enc|quote|squote|to_json|tojson|toJson|json|yaml_encode|yaml_dquote|urlencode|urlquery)"
ESCAPED_SECRET = re.compile(
    rf"(?:\{{\{{|<%=)[^{{}}|%]*{SECRET}(?P<cut>\|\s*{PIPED_ESCAPE}|\.(?:to_json|shellescape|inspect))\b"
)
SORTED_SET = re.compile(
    r"(?:\|\s*(?:union|intersect|difference|symmetric_difference)\((?:[^()]|\([^()]*\))*\)|\bkeys [$.][\w.]*)"
    r"[\s)]*(?:\|\s*(?:list|unique|uniq)[\s)]*)*(?P<cut>\|\s*(?:sortAlpha|sort)\b(?!\())"
)
WRITTEN_SECRET = re.compile(rf"(?:\{{\{{|<%=)[^{{}}|%]*{SECRET}(?:\||-?\}}\}}|-?%>)")
CLOSED_MODE = re.compile(r"\bmode\b[ :=>]+['\"]?0?[4-7][0-7]0\b")
TEMPLATE_NAME = re.compile(r"[\w./-]+\.(?:j2|erb|epp|jinja)\b")
PARAGRAPH = re.compile(r"(?:[^\n]+\n)+")
# A switch, the name of a Kubernetes Secret or of one of its keys, or an assignment.
NO_SECRET = re.compile(r"(?i:existing|allow|update|requires)|\bkey: .*SecretKey|\$\w+ :?= ")
# What a service issues needs no escape, and neither does a secret that the repository derives as a UUID.
ISSUED = re.compile(r"(?i:token|(?:api|access)_?key)['\"\]) ]*[|.]")
DERIVED = re.compile(r"^(\w+):.*\| *to_uuid", re.MULTILINE)
NOT_DEPLOYED = re.compile(r"(?:^|/)(?:tests?|spec|molecule|docs?|examples?|releasenotes)/|\.(?:md|rst)$")
RULES = {
    "escape": {"unescaped-value", "wrong-escape"},
    "sort": {"unordered-iteration"},
    "mode": {"secret-world-readable", "secret-staged", "secret-mode-window"},
}
# So that no one repository decides the figure.
MOST_OF_A_KIND = 80


@dataclass(frozen=True)
class Mutant:
    kind: str
    file: str
    line: int
    text: str


def line_of(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def cuts(file: str, text: str, derived: set[str]) -> Iterator[Mutant]:
    lines = text.split("\n")
    for kind, pattern in ("escape", ESCAPED_SECRET), ("sort", SORTED_SET):
        for match in pattern.finditer(text):
            start, end = match.span("cut")
            line = line_of(text, start)
            is_harmless = NO_SECRET.search(lines[line - 1]) or derived.intersection(re.findall(r"\w+", match[0]))
            # Base64 is an encoding that the field wants, whatever the alphabet.
            is_issued = ISSUED.search(match[0]) and "b64enc" not in match["cut"]
            if kind == "sort" or not (is_harmless or is_issued or "/tasks/" in file):
                yield Mutant(kind, file, line, text[:start] + text[end:])


def opened(text: str) -> str:
    return CLOSED_MODE.sub(lambda match: match[0][:-1] + "5", text)


def loosened(file: str, text: str, texts: dict[str, str]) -> Iterator[Mutant]:
    for task in PARAGRAPH.finditer(text):
        mode, name = CLOSED_MODE.search(task[0]), TEMPLATE_NAME.search(task[0])
        if not mode or not name or "/root/" in task[0]:
            continue
        owner, suffix = "/".join(file.split("/")[:-2]), "/" + name[0].split("/")[-1]
        templates = [texts[path] for path in texts if path.endswith(suffix) and path.startswith(owner)]
        if len(templates) == 1 and WRITTEN_SECRET.search(templates[0]):
            yield Mutant("mode", file, line_of(text, task.start() + mode.start()), opened(text))


def texts_of(tree: Path) -> dict[str, str]:
    paths = sorted(path for path in tree.rglob("*") if path.is_file() and not path.is_symlink())
    names = [name for path in paths if not NOT_DEPLOYED.search(name := str(path.relative_to(tree)))]
    return {name: text for name in names if "\ufffd" not in (text := (tree / name).read_text(errors="replace"))}


def mutants_of(texts: dict[str, str]) -> Iterator[Mutant]:
    derived = {name for text in texts.values() for name in DERIVED.findall(text)}
    for file, text in texts.items():
        yield from cuts(file, text, derived)
        yield from loosened(file, text, texts)


def findings(binary: Path, tree: Path) -> list[dict[str, Any]]:
    run = subprocess.run([binary, "check", "--format", "json"], cwd=tree, stdout=subprocess.PIPE, check=False)
    return [finding for finding in json.loads(run.stdout)["findings"] if finding["level"] != "note"]


def is_reported(mutant: Mutant, found: list[dict[str, Any]]) -> bool:
    return any(
        place["file"] == mutant.file and place["line"] <= mutant.line <= place.get("end_line", place["line"])
        for finding in found
        if finding["rule"] in RULES[mutant.kind]
        for place in [finding, *finding["related"]]
    )


def findings_with(changed: dict[str, str], binary: Path, tree: Path) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(tree, Path(scratch) / "tree", symlinks=True))
        for file, text in changed.items():
            (copy / file).write_text(text)
        return findings(binary, copy)


def trials(binary: Path, tree: Path, seed: int) -> Iterator[tuple[Mutant, bool]]:
    texts, before = texts_of(tree), findings(binary, tree)
    healthy = [mutant for mutant in mutants_of(texts) if not is_reported(mutant, before)]
    random.Random(seed).shuffle(healthy)
    chosen = {kind: [mutant for mutant in healthy if mutant.kind == kind][:MOST_OF_A_KIND] for kind in RULES}
    if modes := chosen["mode"]:
        # All modes are opened at once, since a private directory would still hide the secret.
        changed = {file: opened(text) for file, text in texts.items() if CLOSED_MODE.search(text)}
        after = findings_with(changed, binary, tree)
        yield from ((mutant, is_reported(mutant, after)) for mutant in modes)
    waiting = chosen["escape"] + chosen["sort"]
    # Each round plants at most one fault in a file.
    while planted := {mutant.file: mutant for mutant in waiting}:
        after = findings_with({file: mutant.text for file, mutant in planted.items()}, binary, tree)
        for mutant in planted.values():
            waiting.remove(mutant)
            yield mutant, is_reported(mutant, after)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()

    planted, reported = Counter[str](), Counter[str]()
    for tree in sorted(arguments.corpus.iterdir()):
        for mutant, is_found in trials(arguments.binary.resolve(), tree, arguments.seed):
            planted[mutant.kind] += 1
            reported[mutant.kind] += is_found
            if not is_found:
                print(f"missed {mutant.kind}: {tree.name}/{mutant.file}:{mutant.line}")
    print("\n| fault | planted | reported |\n|---|---|---|")
    for kind in RULES:
        print(f"| {kind} | {planted[kind]} | {reported[kind]} |")
    print(f"| all | {planted.total()} | {reported.total()} ({reported.total() / planted.total():.1%}) |")


if __name__ == "__main__":
    main()

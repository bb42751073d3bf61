#!/usr/bin/env python3
"""Compares `renderlint preview` with `helm template` on every chart below some directories. Needs helm and PyYAML.

Each chart is copied into CACHE without its dependencies, but for the library charts that stand beside it, and Helm
renders it there once, with its defaults. A chart that Helm refuses is left out. Helm trims each document and sorts
them by kind, so the trimmed documents of a template are compared, in any order.
"""

import argparse
import difflib
import json
import re
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import yaml

PLACEHOLDER = re.compile(r"«(?:secret|unknown[^»]*)»")
# The quotes that a serialiser would choose depend on the value that is left out.
WITH_QUOTES = re.compile(rf"""["']?{PLACEHOLDER.pattern}["']?""")
BRANCH = re.compile(r"«(?:if|for)»")
EXACT, MASKED, UNKNOWN, UNDECIDED, DIFFERENT = VERDICTS = (
    "equal, with no placeholder",
    "equal, secrets aside",
    "equal, secrets and unknown values aside",
    "with an undecided branch",
    "different",
)


def load(path: Path) -> Any:
    return yaml.load(path.read_text(errors="replace"), yaml.CSafeLoader) or {}


def copy_chart(source: Path, chart: Path) -> None:
    shutil.copytree(source, chart, ignore=shutil.ignore_patterns("charts", "*.lock", "requirements.yaml"))
    about = load(source / "Chart.yaml")
    older = load(source / "requirements.yaml") if (source / "requirements.yaml").is_file() else {}
    for dependency in about.get("dependencies") or older.get("dependencies") or []:
        sibling = source.parent / dependency["name"]
        if (sibling / "Chart.yaml").is_file() and load(sibling / "Chart.yaml").get("type") == "library":
            shutil.copytree(sibling, chart / "charts" / sibling.name, dirs_exist_ok=True)
    manifest = (chart / "Chart.yaml").read_text()
    (chart / "Chart.yaml").write_text(re.sub(r"(?m)^(?:dependencies|kubeVersion):.*\n(?:[ #-].*\n|\n)*", "", manifest))


def by_helm(source: Path, place: Path) -> dict[str, list[str]] | None:
    """The documents of each template."""
    saved = place / "helm.json"
    if not saved.is_file():
        shutil.rmtree(place, ignore_errors=True)
        copy_chart(source, place / "chart")
        run = subprocess.run(["helm", "template", place / "chart"], capture_output=True)
        saved.write_text(json.dumps(None if run.returncode else run.stdout.decode(errors="replace")))
    if (output := json.loads(saved.read_text())) is None:
        return None
    found: defaultdict[str, list[str]] = defaultdict(list)
    for file, text in re.findall(
        r"^# Source: [^/]+/(templates/[^\n]+)\n(.*?)(?=^---\n# Source: |\Z)", output, re.S | re.M
    ):
        found[file] += documents(text)
    return found


def documents(text: str) -> list[str]:
    return [part.strip() for part in re.split(r"(?:^|\s*\n)---\s*", text.strip()) if part.strip()]


def fits(ours: str, theirs: str) -> bool:
    """A placeholder stands for a part of one line, and for any lines below it that are indented further."""
    lines, at = theirs.split("\n"), 0
    for line in ours.split("\n"):
        parts = WITH_QUOTES.split(line)
        if at == len(lines) or not re.fullmatch(".*".join(map(re.escape, parts)), lines[at]):
            return False
        at += 1
        # One that is alone on its line is the whole of a block.
        depth = indent(line) - (not "".join(parts).strip())
        while len(parts) > 1 and (end := next((n for n in range(at, len(lines)) if lines[n].strip()), None)):
            if indent(lines[end]) <= depth or parts[-1] != "":
                break
            at = end + 1
    return at == len(lines)


def indent(line: str) -> int:
    return len(line) - len(line.lstrip(" -"))


def verdict(render: dict[str, Any], theirs: list[str]) -> str:
    text, left = render["text"], list(theirs)
    if render["refused"]:
        return DIFFERENT
    if BRANCH.search(text):
        return UNDECIDED
    for document in documents(text):
        twin = next((other for other in left if document == other or fits(document, other)), None)
        if twin is None:
            return DIFFERENT
        left.remove(twin)
    if left:
        return DIFFERENT
    return UNKNOWN if "«unknown" in text else MASKED if "«secret»" in text else EXACT


def compare(binary: Path, source: Path, place: Path) -> list[tuple[str, bool, str]] | None:
    """For each template: the verdict, whether Helm writes anything for it, and the difference."""
    if (theirs := by_helm(source, place)) is None:
        return None
    run = subprocess.run([binary, "preview", "--format", "json", "templates"], cwd=place / "chart", capture_output=True)
    ours = {render["file"]: render for render in json.loads(run.stdout or '{"renders": []}')["renders"]}
    results = []
    for file in sorted({*ours, *theirs} - {"templates/NOTES.txt"}):
        render = ours.get(file, {"text": "", "refused": False, "notes": []})
        own, other = (
            "\n---\n".join(sorted(it)).split("\n") for it in (documents(render["text"]), theirs.get(file, []))
        )
        lines = list(difflib.unified_diff(other, own, n=0, lineterm=""))[2:]
        notes = [f"{note['file']}:{note['line']}: {note['message']}" for note in render["notes"]]
        shown = "\n".join([str(place / "chart" / file), *notes, *lines])
        results.append((verdict(render, theirs.get(file, [])), bool(theirs.get(file)), shown))
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("directories", type=Path, nargs="+")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only each Nth chart")
    parser.add_argument("--verbose", action="store_true", help="print how each template differs that is not exact")
    args = parser.parse_args()
    charts = []
    for root in args.directories:
        found = sorted(path.parent for path in root.rglob("Chart.yaml") if (path.parent / "templates").is_dir())
        charts += [
            (it, args.cache.resolve() / it.relative_to(root.parent)) for it in found if it.parent.parent not in found
        ]
    charts = charts[:: args.every]
    with ThreadPoolExecutor(2) as pool:
        rendered = [
            it for it in pool.map(lambda chart: compare(args.binary.resolve(), *chart), charts) if it is not None
        ]
    results = [result for chart in rendered for result in chart]
    for name, _, shown in results:
        if args.verbose and name != EXACT:
            print(f"=== {name}: {shown}")
    print(f"Helm renders {len(rendered)} of {len(charts)} charts")
    for title, chosen in [("all templates", results), ("those that write something", [it for it in results if it[1]])]:
        counts = Counter(name for name, *_ in chosen)
        print(f"{title}: {len(chosen)}")
        for name in VERDICTS:
            print(f"  {counts[name]:5} {counts[name] / max(len(chosen), 1):6.1%}  {name}")
    return 0


if __name__ == "__main__":
    sys.exit(main())

"""Runs renderlint and one engine on every context."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from oracle.contexts import HOLE, Context
from oracle.hosts import Host
from oracle.limits import matches
from oracle.system import attempt, read, write
from oracle.values import KINDS, VALUES

Finding = dict[str, Any]
FAMILIES = ("escaping", "types", "syntax")


@dataclass
class Trial:
    """One template: what renderlint says of it, and what the engine makes of it before and after the fix."""

    host: Host
    context: Context
    hole: str
    findings: list[Finding] = field(default_factory=list)
    left: list[Finding] = field(default_factory=list)
    template: str = ""
    fixed: str = ""
    fixed_twice: str = ""
    # Rendered documents, by value.
    before: dict[str, str] = field(default_factory=dict)
    after: dict[str, str] = field(default_factory=dict)
    # The documents before and after the fix, by the name of a kind of value.
    by_kind: dict[str, tuple[str, str]] = field(default_factory=dict)
    # By the name of a value, whether a project that holds it gets an error.
    is_error: dict[str, bool] = field(default_factory=dict)

    def project(self) -> dict[str, str]:
        return dict(self.host.project(self.context.template.replace(HOLE, self.hole), self.context.destination))

    def is_safe(self) -> bool:
        return any(finding["fix"] and finding["fix"]["safe"] for finding in self.findings)

    def witnesses(self) -> list[Finding]:
        return [finding["witness"] for finding in self.findings if finding["witness"]]


def check(binary: Path, root: Path, *flags: str) -> dict[str, list[Finding]]:
    """The findings that bear on a value, by the directory of their project."""
    done = attempt([binary, "check", "--format", "json", *flags], root)
    if done.returncode not in (0, 1):
        raise RuntimeError(f"renderlint exited with {done.returncode}:\n{done.stderr}")
    findings = defaultdict(list)
    for finding in json.loads(done.stdout)["findings"]:
        if finding["family"] in FAMILIES:
            findings[finding["file"].split("/")[0]].append(finding)
    return findings


def run_host(binary: Path, host: Host, contexts: Sequence[Context], directory: Path) -> list[Trial]:
    contexts = [
        context for context in contexts if matches(context.name, host.contexts) and matches(host.name, context.hosts)
    ]
    trials = [Trial(host, context, host.hole) for context in contexts if not context.holds_key]
    if host.known_value:
        try_known_values(binary, trials, directory / "known")
    trials += [Trial(host, context, host.key_hole) for context in contexts if context.holds_key and host.key_hole]
    trials += [Trial(host, one, hole) for name, hole in host.wrong_escapes for one in contexts if one.name == name]
    if trials:
        fix(binary, trials, directory / "projects")
        render(host, trials, directory / "engine")
        render_kinds(host, trials, directory / "kinds")
    return trials


def try_known_values(binary: Path, trials: Sequence[Trial], root: Path) -> None:
    root.mkdir(parents=True)
    for trial in trials:
        assert trial.host.known_value
        project = trial.project()
        for name, value in VALUES.items():
            write(root / trial.context.name / name, project | dict(trial.host.known_value(value)))
        findings = check(binary, root / trial.context.name)
        trial.is_error = {name: any(finding["level"] == "error" for finding in findings[name]) for name in VALUES}


def fix(binary: Path, trials: Sequence[Trial], root: Path) -> None:
    projects = {f"p{index}": trial for index, trial in enumerate(trials)}
    for name, trial in projects.items():
        write(root / name, trial.project())

    def templates() -> dict[str, str]:
        def template(name: str, host: Host) -> str:
            [path] = (root / name).glob(host.template_file)
            return host.template_in(read(path))

        return {name: template(name, trial.host) for name, trial in projects.items()}

    findings, original = check(binary, root), templates()
    # The unsafe fix of a note is applied only when its rule is selected.
    flags = ("--fix", "--unsafe-fixes", "--select", ",".join(FAMILIES))
    check(binary, root, *flags)
    fixed = templates()
    left, fixed_twice = check(binary, root, *flags), templates()
    for name, trial in projects.items():
        trial.findings, trial.left = findings[name], left[name]
        trial.template, trial.fixed, trial.fixed_twice = original[name], fixed[name], fixed_twice[name]


def render(host: Host, trials: Sequence[Trial], directory: Path) -> None:
    witnesses = sorted({witness["value"] for trial in trials for witness in trial.witnesses()})
    values = list(dict.fromkeys([*VALUES.values(), *witnesses]))
    templates = list(dict.fromkeys(text for trial in trials for text in (trial.template, trial.fixed)))
    directory.mkdir(parents=True)
    pairs = ((template, value) for template in templates for value in values)
    documents = dict(zip(pairs, host.render(templates, values, directory), strict=True))
    for trial in trials:
        own = [*VALUES.values(), *(witness["value"] for witness in trial.witnesses())]
        trial.before = {value: documents[trial.template, value] for value in own}
        trial.after = {value: documents[trial.fixed, value] for value in VALUES.values()}


def render_kinds(host: Host, trials: Sequence[Trial], directory: Path) -> None:
    trials = [trial for trial in trials if host.escapes_any_kind or trial.hole in (host.hole, host.key_hole)]
    templates = list(dict.fromkeys(text for trial in trials for text in (trial.template, trial.fixed)))
    directory.mkdir(parents=True)
    rendered = host.render(templates, [KINDS[kind] for kind in host.kinds], directory)
    documents = dict(zip(((template, kind) for template in templates for kind in host.kinds), rendered, strict=True))
    for trial in trials:
        trial.by_kind = {kind: (documents[trial.template, kind], documents[trial.fixed, kind]) for kind in host.kinds}

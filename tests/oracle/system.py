"""Files and processes."""

import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path


def write(root: Path, files: Mapping[str, str]) -> None:
    """Writes exact bytes, with no translation of line endings."""
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())


def read(path: Path) -> str:
    return path.read_bytes().decode(errors="replace")


def attempt(
    command: Sequence[str | Path], cwd: Path, stdin: str = "", env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    """Runs a program that may fail. `env` replaces the whole environment."""
    done = subprocess.run(command, cwd=cwd, input=stdin.encode(), env=env, capture_output=True, timeout=600)
    stdout, stderr = (stream.decode(errors="replace") for stream in (done.stdout, done.stderr))
    return subprocess.CompletedProcess(command, done.returncode, stdout, stderr)


def run(command: Sequence[str | Path], cwd: Path, stdin: str = "", env: Mapping[str, str] | None = None) -> str:
    """The output of a program that must succeed."""
    done = attempt(command, cwd, stdin, env)
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} exited with {done.returncode}:\n{done.stdout[-4000:]}{done.stderr[-4000:]}")
    return done.stdout

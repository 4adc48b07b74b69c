"""The project's own virtual environments, made on first use. Needs only the standard library."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def python_with(extra: str | None = None, folder: str = ".venv", pinned: bool = True) -> str:
    """The path of a Python that has Covaria and an optional set of extra packages."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Covaria needs Python 3.11 or later.")
    home, constraints = ROOT / folder, ROOT / "constraints.txt"
    python = home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + constraints.read_bytes())
    stamp = home / f"installed-{extra or 'app'}"
    if not stamp.exists() or stamp.read_text() != wanted.hexdigest():
        print(f"Installing into {folder}; the first time takes a minute or two.", flush=True)
        if not python.exists():
            venv.create(home, with_pip=True, symlinks=os.name != "nt")
        pins = ["--constraint", constraints.name] if pinned else []
        run(str(python), "-m", "pip", "install", "-q", *pins, "-e", f".[{extra}]" if extra else ".")
        stamp.write_text(wanted.hexdigest())
    return str(python)


def run(*command: str, folder: Path = ROOT) -> None:
    """Runs a command, and stops with its exit code if it fails."""
    try:
        code = subprocess.call(command, cwd=folder)
    except KeyboardInterrupt:
        code = 130
    if code:
        sys.exit(code)

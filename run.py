"""Runs golfsim, or its tests, from a bare Python. It sets up .venv beside this file as needed.

python run.py simulate [...]    any golfsim command
python run.py test [...]        the tests, with any pytest options
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def set_up(extras: str) -> None:
    """Installs the project, unless this version of pyproject.toml has been installed from this folder."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamp = VENV / f"installed{extras}"
    if PYTHON.exists() and any(
        done.read_text() == wanted for done in (stamp, VENV / "installed[dev]") if done.exists()
    ):
        return
    print(f"Installing golfsim{extras} in {VENV}. This happens once.", file=sys.stderr)
    if not any(VENV.glob("installed*")) or not PYTHON.exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", f".{extras}"]
    if subprocess.call(pip, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The install failed. pip's reason is above.")
    stamp.write_text(wanted)


def main(words: list) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("golfsim needs Python 3.11 or newer.")
    testing = words[:1] == ["test"]
    set_up("[dev]" if testing else "")
    command = ["pytest", "--numprocesses=auto", "--maxprocesses=4", *words[1:]] if testing else ["golfsim", *words]
    # Ctrl-C reaches the command too, which is left to finish in its own way.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call([PYTHON, "-m", *command], cwd=ROOT if testing else None)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

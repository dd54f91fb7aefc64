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
TORCH_NOTICE = (
    "This needs PyTorch. On Linux it comes with about 3 GB of CUDA libraries, which golfsim does not need.\n"
    f"To do without them, press Ctrl-C, install PyTorch's CPU build with {PYTHON} -m pip, and run this again."
)


def extra_for(words: list) -> str:
    """The extra of pyproject.toml that a command needs, if any."""
    if words[:1] == ["test"]:
        return "[dev]"
    if "-h" in words or "--help" in words:
        return ""
    if words[:1] in (["train"], ["exploit"]):
        return "[train]"
    return "[cluster]" if any(word.partition("=")[0] == "--cluster" for word in words) else ""


def is_usable() -> bool:
    """Whether .venv still works. It does not once the Python that made it has been removed, or upgraded in place."""
    try:
        check = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('pip'))"
        return subprocess.run([PYTHON, "-I", "-c", check], capture_output=True).returncode == 0
    except OSError:
        return False


def set_up(extra: str) -> None:
    """Installs the project, unless this version of pyproject.toml has been installed from this folder."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamps = {path.name.removeprefix("installed"): path.read_text() for path in VENV.glob("installed*")}
    installed = {name for name, stamp in stamps.items() if stamp == wanted}
    if any(extra in (name, "") or name == "[dev]" for name in installed) and is_usable():
        return
    print(f"Installing golfsim{extra} in {VENV}. This happens once, and takes about a minute.", file=sys.stderr)
    if not stamps or not is_usable():
        for stale in (*VENV.glob("installed*"), *VENV.glob("bin/python*")):
            stale.unlink()
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    install(extra)
    (VENV / f"installed{extra}").write_text(wanted)


def install(extra: str) -> None:
    pip = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "--editable", f".{extra}"]
    pip.append("--prefer-binary")  # an older release with a wheel is better than a newer one that needs a compiler
    pip.append("--no-compile")  # which would take longer than all the rest, for files that are mostly never imported
    if extra in ("[dev]", "[train]"):
        print(TORCH_NOTICE, file=sys.stderr)
    else:
        pip.append("--quiet")
    if subprocess.call(pip, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The install failed. pip's reason is above.")


def main(words: list) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("golfsim needs Python 3.11 or newer.")
    try:
        set_up(extra_for(words))
    except KeyboardInterrupt:
        sys.exit("The install was stopped. Run this again to finish it.")
    testing = words[:1] == ["test"]
    command = ["pytest", "--numprocesses=auto", "--maxprocesses=4", *words[1:]] if testing else ["golfsim", *words]
    # Ctrl-C reaches the command too, which is left to finish in its own way.
    signal.signal(signal.SIGINT, lambda *_: None)
    # The install left it to Python to compile each file when it is first imported, so it must be free to keep them.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return subprocess.call([PYTHON, "-m", *command], cwd=ROOT if testing else None, env=environment)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

"""Keeping solved tables between runs. The cache is safe to delete, and a file that fails its check is ignored."""

import hashlib
import json
import logging
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np

from golfsim.engine.jit import cache_root
from golfsim.files import atomic
from golfsim.rules.model import Rules
from golfsim.solver.induction import Sweeps
from golfsim.solver.size import Size

FORMAT = 1  # raise it whenever the same rules would give other tables
_MOST_BYTES = 2**32  # beyond this, the tables that have lain unused the longest are dropped
_OF_WHOLE_GAMES = {"game_holes", "target", "starter"}  # which do not change a hole

_log = logging.getLogger("golfsim")


def path_of(rules: Rules) -> Path:
    return cache_root() / "solutions" / f"{hashlib.sha256(_label(rules).encode()).hexdigest()[:24]}.npz"


def load(rules: Rules) -> Sweeps | None:
    """The tables for these rules, if they are there and whole. The zip format checks each array's CRC."""
    path = path_of(rules)
    if not path.is_file():
        return None
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
            sweeps, label = Sweeps(stored["turns"], stored["changes"]), str(stored["label"])
        if label != _label(rules) or not _fits(sweeps, Size(rules)):
            raise zipfile.BadZipFile
    except Exception:  # damage to a zip or an array's header can raise almost anything
        _log.warning("The solved tables in %s are damaged, so the game is being solved again.", path)
        return None
    with suppress(OSError):
        path.touch()
    return sweeps


def save(rules: Rules, sweeps: Sweeps) -> None:
    path = path_of(rules)
    try:
        _make_room(path.parent, sweeps.turns.nbytes)
        with atomic(path) as partial:
            np.savez(partial, label=_label(rules), turns=sweeps.turns, changes=sweeps.changes)
    except OSError as error:
        _log.warning(
            "Cannot keep the solved tables in %s (%s), so every run will solve again. "
            "Set GOLFSIM_CACHE_DIR to a folder with room.",
            path.parent,
            error.strerror,
        )


def _label(rules: Rules) -> str:
    return json.dumps({"format": FORMAT, "rules": rules.model_dump(exclude=_OF_WHOLE_GAMES)}, sort_keys=True)


def _fits(sweeps: Sweeps, size: Size) -> bool:
    """Kernels do not check their indices."""
    turns, shape = sweeps.turns, (size.unfinished, size.unfinished, 1 + len(size.rules.ranks))
    return turns.shape[1:] == shape and len(turns) > 0 and turns.dtype == np.float32 and turns.flags.c_contiguous


def _make_room(folder: Path, needed: int) -> None:
    with suppress(FileNotFoundError):  # another process is doing the same
        for path in sorted(folder.glob("[!.]*.npz"), key=lambda path: path.stat().st_mtime, reverse=True):
            needed += path.stat().st_size
            if needed > _MOST_BYTES:
                path.unlink()

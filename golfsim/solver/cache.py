"""Keeping solved tables between runs. The cache is safe to delete, and a file that fails its check is ignored."""

import json
import logging
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np

from golfsim.files import atomic, remove_leftovers
from golfsim.rules.model import Rules
from golfsim.solver.induction import Sweeps
from golfsim.solver.labels import label_of, place_of
from golfsim.solver.size import Size
from golfsim.solver.tables import empty_turns

FORMAT = 1  # raise it whenever the same rules would give other tables
_MOST_BYTES = 2**32  # beyond this, the tables that have lain unused the longest are dropped

_log = logging.getLogger("golfsim")


def path_of(rules: Rules) -> Path:
    return place_of(_label(rules)).with_suffix(".zip")


def load(rules: Rules) -> Sweeps | None:
    """The tables for these rules, if they are there and whole. The zip format checks each member's CRC."""
    path = path_of(rules)
    remove_leftovers(path.parent)
    if not path.is_file():
        return None
    try:
        with zipfile.ZipFile(path) as archive:
            sweeps = _read(archive, rules)
    except Exception:  # damage to a zip's directory can raise almost anything
        _log.warning("The solved tables in %s are damaged, so the game is being solved again.", path)
        return None
    with suppress(OSError):
        path.touch()
    return sweeps


def save(rules: Rules, sweeps: Sweeps) -> None:
    path = path_of(rules)
    try:
        _make_room(path.parent, sweeps.turns.nbytes)
        about = {"label": _label(rules), "stages": len(sweeps.turns), "changes": sweeps.changes.tolist()}
        with atomic(path) as partial, zipfile.ZipFile(partial, "w") as archive:
            archive.writestr("about.json", json.dumps(about))
            with archive.open("turns", "w", force_zip64=True) as member:
                member.write(sweeps.turns.data.cast("B"))
    except OSError as error:
        _log.warning(
            "Cannot keep the solved tables in %s (%s), so every run will solve again. "
            "Set GOLFSIM_CACHE_DIR to a folder with room.",
            path.parent,
            error.strerror,
        )


def _label(rules: Rules) -> str:
    return label_of(rules, FORMAT)


def _read(archive: zipfile.ZipFile, rules: Rules) -> Sweeps:
    about = json.loads(archive.read("about.json"))
    size = Size(rules)
    if about["label"] != _label(rules) or not 1 <= about["stages"] <= size.stages:
        raise zipfile.BadZipFile
    turns = empty_turns(about["stages"], size.unfinished, size.unfinished, size.turn_values)
    if archive.getinfo("turns").file_size != turns.nbytes:
        raise zipfile.BadZipFile
    with archive.open("turns") as member:
        for row in turns.reshape(-1, size.unfinished * size.turn_values):
            row[:] = np.frombuffer(member.read(row.nbytes), np.float32)
    return Sweeps(turns, np.array(about["changes"]))


def _make_room(folder: Path, needed: int) -> None:
    with suppress(FileNotFoundError):  # another process is doing the same
        for path in sorted(folder.glob("[!.]*.zip"), key=lambda path: path.stat().st_mtime, reverse=True):
            needed += path.stat().st_size
            if needed > _MOST_BYTES:
                path.unlink()

"""A run's checkpoint: a hidden folder that says which run it is, and how far each of its stages has got."""

import base64
import json
import os
import time
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from golfsim.errors import GolfError, check_format, option
from golfsim.files import remove_leftovers, sync_folder, write_text
from golfsim.runs.folder import CHECKPOINT, CHECKPOINT_RUN, STAGE_FILE, check_names, is_unfinished
from golfsim.runs.identity import Identity
from golfsim.runs.migration import from_format_1, stage_from_format_1
from golfsim.safekeeping import CARRY_ON, OVERWRITE, exclusive
from golfsim.stats.sums import Total

CHECKPOINT_FORMAT = 2
_ROWS = "rows.arrows"  # the spool of a Parquet file
_LOCK = "golfsim.lock"
_SECONDS_BETWEEN = 1
_MOST_OF_THE_TIME = 0.05  # that saving may take


@contextmanager
def checkpoint_in(out: Path) -> Iterator["Checkpoint"]:
    """Locks a results folder. Its checkpoint is kept only if the run stops short, in a way that a rerun might mend."""
    checkpoint = Checkpoint(out)
    folder = checkpoint.folder
    if os.path.lexists(folder) and not folder.is_dir():
        raise _name_is_taken(f"golfsim needs the name {folder} for a folder.")
    was_there = is_unfinished(out)
    made = [place for place in (folder, out) if not place.exists() or (place == folder and was_there)]
    try:
        with exclusive(folder / _LOCK, out):
            checkpoint.check_names_are_free()
            try:
                yield checkpoint
            except GolfError:
                if not (was_there or checkpoint.has_progress):
                    checkpoint.drop()
                raise
            except OSError as error:
                error.add_note(CARRY_ON)
                raise
            checkpoint.drop()
    finally:
        for place in made:
            with suppress(OSError):  # it stays if anything is in it
                place.rmdir()


def _name_is_taken(cause: str) -> GolfError:
    return GolfError(cause, "Move what is there, or choose another " + option("out") + ".")


class Checkpoint:
    def __init__(self, out: Path) -> None:
        self.out = out
        self.folder = out / CHECKPOINT
        self.rows = self.folder / _ROWS
        self._run: dict[str, Any] = {}
        self._replaceable: set[str] = set()  # the files in `out` that this run wrote, or was told to overwrite
        self._saved: dict[int, Total] = {}
        self._unsaved: dict[int, Total] = {}
        self._due = time.monotonic() + _SECONDS_BETWEEN

    def check_names_are_free(self) -> None:
        taken = [path for path in (self.folder / CHECKPOINT_RUN, self.rows) if os.path.lexists(path)]
        if taken and not is_unfinished(self.out):
            raise _name_is_taken(f"{taken[0]} is no checkpoint of golfsim's.")

    def claim(self, identity: Identity, overwrite: bool) -> int:
        """Carries on from an earlier start of this run, or starts it. Gives the seed, which may be the earlier one."""
        if is_unfinished(self.out):
            try:
                return self._resume(identity)
            except GolfError as error:
                if not overwrite:
                    remedy = "Choose another folder, or pass " + OVERWRITE + " to start again."
                    raise GolfError(str(error), remedy) from None
        self.drop()
        self._run = {"format": CHECKPOINT_FORMAT, **identity.to_dict()}
        self._replaceable = set(os.listdir(self.out) if overwrite else ())
        self._write_run()
        return identity.config.seed

    def _resume(self, identity: Identity) -> int:
        try:
            run = json.loads((self.folder / CHECKPOINT_RUN).read_bytes())
            check_format(run["format"], CHECKPOINT_FORMAT)
            if float(run["format"]) == 1:
                run = from_format_1(run, self.out) | {"format": CHECKPOINT_FORMAT}
            difference = identity.difference_from(run)
            seed = int(run["seed"])
            replaceable = set(run["own"])
            files = (json.loads(path.read_bytes()) for path in self._stage_files())
            totals = [(int(stage), _decoded(total)) for stages in files for stage, total in stages.items()]
        except GolfError as error:
            raise error.within(f"{self.folder / CHECKPOINT_RUN}: ") from None
        except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError, zlib.error):
            raise GolfError(f"The checkpoint in {self.folder} is damaged.") from None
        if difference:
            raise GolfError(f"{self.out} holds an unfinished run, {difference}")
        self._run = run
        self._replaceable = replaceable
        self._saved = dict(sorted(totals, key=lambda pair: pair[1].samples))  # the furthest account of each
        return seed

    def _write_run(self) -> None:
        run = self._run | {"own": sorted(self._replaceable)}
        write_text(self.folder / CHECKPOINT_RUN, json.dumps(run, indent=2))

    def reserve(self, names: Collection[str], overwrite: bool) -> None:
        """Notes the results that are about to be written, so that a later start may replace these and no others."""
        check_names(self.out, overwrite, [name for name in names if name not in self._replaceable])
        check_names(self.out, True, names)
        self._replaceable |= set(names)
        self._write_run()

    def total(self, stage: int) -> Total:
        """A stage as it was last saved. Changes to it go into the next save."""
        if stage in self._saved:
            self._unsaved.clear()  # the stages before it are on disk already
        self._unsaved[stage] = self._saved.pop(stage, Total())
        return self._unsaved[stage]

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def save(self) -> None:
        """Writes the stages since the last save as one file."""
        started = time.monotonic()
        stages = {stage: _encoded(total) for stage, total in self._unsaved.items()}
        write_text(self.folder / f"stages-{min(stages):09}-{max(stages):09}.json", json.dumps(stages))
        self._unsaved = {max(stages): self._unsaved[max(stages)]}
        self._due = time.monotonic() + max(_SECONDS_BETWEEN, (time.monotonic() - started) / _MOST_OF_THE_TIME)

    @property
    def has_progress(self) -> bool:
        return bool(self._stage_files())

    def _stage_files(self) -> list[Path]:
        return [path for path in self.folder.iterdir() if STAGE_FILE.fullmatch(path.name)]

    def drop(self) -> None:
        """Removes golfsim's own files, in an order that leaves a run that can be carried on if it is cut short."""
        for path in self._stage_files():
            path.unlink()
        remove_leftovers(self.folder, [_ROWS, CHECKPOINT_RUN, "stages-*-*.json"])
        for name in (_ROWS, CHECKPOINT_RUN):
            sync_folder(self.folder)
            (self.folder / name).unlink(missing_ok=True)


def _encoded(total: Total) -> dict[str, Any]:
    return vars(total) | {"sums": {name: _encoded_array(np.asarray(array)) for name, array in total.sums.items()}}


def _encoded_array(array: np.ndarray) -> dict[str, Any]:
    if array.dtype == object:
        return {"shape": array.shape, "whole": array.ravel().tolist()}
    packed = base64.b64encode(zlib.compress(array.tobytes(), 1)).decode()
    return {"shape": array.shape, "type": array.dtype.str, "packed": packed}


def _decoded(total: dict[str, Any]) -> Total:
    total = total if "lists" in total else stage_from_format_1(total)
    sums = {name: _decoded_array(array).reshape(array["shape"]) for name, array in total["sums"].items()}
    return Total(int(total["samples"]), float(total["seconds"]), sums, dict(total["spooled"]), dict(total["lists"]))


def _decoded_array(array: dict[str, Any]) -> np.ndarray:
    if "whole" in array:
        return np.array([int(number) for number in array["whole"]], object)
    return np.frombuffer(zlib.decompress(base64.b64decode(array["packed"])), array["type"])

"""A run's checkpoint: a hidden folder that says which run it is, and how far each of its stages has got."""

import base64
import json
import shutil
import time
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from golfsim.errors import GolfError, quoted
from golfsim.files import write_text
from golfsim.rules.model import from_keys
from golfsim.runs.folder import CHECKPOINT, CHECKPOINT_RUN
from golfsim.stats.sums import Total

CHECKPOINT_FORMAT = 1
# A later release may carry a run on, unless the deals, a built-in agent or a study have changed. Then this rises.
EDITION_OF_PLAY = 1
_SECONDS_BETWEEN = 1
_MOST_OF_THE_TIME = 0.05  # that saving may take


class Checkpoint:
    def __init__(self, out: Path) -> None:
        self.folder = out / CHECKPOINT
        self.resumed = False
        self.found: list[str] = []  # the files that were in the folder first, and may not be replaced
        self._saved: dict[int, Total] = {}
        self._unsaved: dict[int, Total] = {}
        self._due = time.monotonic() + _SECONDS_BETWEEN

    def claim(self, run: Mapping[str, Any], any_seed: bool, overwrite: bool) -> int:
        """Carries on from an earlier start of this run, or starts it. Gives the seed, which may be the earlier one."""
        run = {"format": CHECKPOINT_FORMAT, "edition of play": EDITION_OF_PLAY, **run}
        run = json.loads(json.dumps(run, default=repr))
        if (self.folder / CHECKPOINT_RUN).exists():
            try:
                return self._resume(run, any_seed)
            except GolfError as error:
                if not overwrite:
                    raise GolfError(f"{error} Choose another folder, or pass --overwrite to start again.") from None
        self.drop()
        self.found = [] if overwrite else sorted(path.name for path in self.folder.parent.iterdir())
        write_text(self.folder / CHECKPOINT_RUN, json.dumps({**run, "found": self.found}, indent=2))
        return int(run["seed"])

    def _resume(self, run: Mapping[str, Any], any_seed: bool) -> int:
        try:
            earlier = json.loads((self.folder / CHECKPOINT_RUN).read_text(encoding="utf-8"))
            earlier["rules"] = from_keys(earlier["rules"]).model_dump()
            may_differ = ["version", "seed"] if any_seed else ["version"]
            for key in (key for key in run if earlier.get(key) != run[key] and key not in may_differ):
                detail = "" if isinstance(run[key], dict | list) else f" ({quoted(earlier.get(key))})"
                raise GolfError(f"{self.folder.parent} holds an unfinished run, which differs in its {key}{detail}.")
            files = (json.loads(path.read_text(encoding="utf-8")) for path in self.folder.glob("stages-*.json"))
            totals = [(int(stage), _decoded(total)) for stages in files for stage, total in stages.items()]
            self._saved = dict(sorted(totals, key=lambda pair: pair[1].samples))  # the furthest account of each
            seed, self.found = int(earlier["seed"]), list(earlier["found"])
        except GolfError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError, zlib.error):
            raise GolfError(f"The checkpoint in {self.folder} is damaged.") from None
        self.resumed = True
        for leftover in self.folder.parent.glob(".*.partial.*"):
            leftover.unlink()
        return seed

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
        started, stages = time.monotonic(), {stage: _encoded(total) for stage, total in self._unsaved.items()}
        write_text(self.folder / f"stages-{min(stages):09}-{max(stages):09}.json", json.dumps(stages))
        self._unsaved = {max(stages): self._unsaved[max(stages)]}
        self._due = time.monotonic() + max(_SECONDS_BETWEEN, (time.monotonic() - started) / _MOST_OF_THE_TIME)

    @property
    def has_progress(self) -> bool:
        return any(self.folder.glob("stages-*.json"))

    def drop(self) -> None:
        # The file that names the run goes last, so that a kill here leaves one that can be carried on.
        for path in self.folder.glob("stages-*.json"):
            path.unlink()
        shutil.rmtree(self.folder, ignore_errors=True)


def _encoded(total: Total) -> dict[str, Any]:
    return vars(total) | {"sums": {name: _encoded_array(np.asarray(array)) for name, array in total.sums.items()}}


def _encoded_array(array: np.ndarray) -> dict[str, Any]:
    if array.dtype == object:
        return {"shape": array.shape, "whole": array.ravel().tolist()}
    packed = base64.b64encode(zlib.compress(array.tobytes(), 1)).decode()
    return {"shape": array.shape, "type": array.dtype.str, "packed": packed}


def _decoded(total: dict[str, Any]) -> Total:
    sums = {name: _decoded_array(array).reshape(array["shape"]) for name, array in total["sums"].items()}
    return Total(int(total["samples"]), float(total["seconds"]), sums, dict(total["spooled"]))


def _decoded_array(array: dict[str, Any]) -> np.ndarray:
    if "whole" in array:
        return np.array([int(number) for number in array["whole"]], object)
    return np.frombuffer(zlib.decompress(base64.b64decode(array["packed"])), array["type"])

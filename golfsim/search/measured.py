"""Facts about how agents play, which are found by watching them once and then kept."""

import io
import logging
import threading
import zipfile
from collections import OrderedDict
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from golfsim.engine.policy import Player
from golfsim.files import cache_root, tidied, write_bytes
from golfsim.loaded_code import CodeDigest
from golfsim.rules.keys import BETWEEN_HOLES
from golfsim.rules.model import Rules

Arrays = dict[str, Any]
Measurement = Callable[[Sequence[Player], Rules], Arrays]

SEED = 2**40  # of the holes watched: apart from the seeds that people choose
_MOST_IN_MEMORY = 32
_EFFORT = 1.6e8  # about a second's holes, times the cost of a turn in each seat and the square of the slots

_log = logging.getLogger(__name__)
_measuring = threading.RLock()
_under_way: list[Measurement] = []  # one may need another
_recent: OrderedDict[object, Arrays] = OrderedDict()


def affordable_holes(seated: Sequence[Player], rules: Rules, fewest: int, most: int) -> int:
    """As many as can be watched in about a second. It rests on no clock, so it is the same on any machine."""
    costs = [policy.cost for player in seated if (policy := player.policy(rules, len(seated)))]
    return int(np.clip(_EFFORT / (sum(costs) * rules.slots**2), fewest, most))


def measured(measurement: Measurement, seated: Sequence[Player], rules: Rules, notice: str = "") -> Arrays:
    """The result of a measurement, from memory or the cache if it is there. It is the same either way.

    A slow one has a `notice`, which is logged if the user must wait for it.
    """
    key = measurement, tuple(player.cache_name or player for player in seated), rules
    # Without the lock, so that a tap on the page does not wait for a search's slow measurement.
    if (known := _recent.get(key)) is not None:
        return known
    with _measuring:
        if key not in _recent:
            find = _from_cache if all(player.cache_name for player in seated) else _afresh
            _recent[key] = find(measurement, seated, rules, notice)
            if len(_recent) > _MOST_IN_MEMORY:
                _recent.popitem(last=False)
        return _recent[key]


def is_measuring() -> bool:
    return bool(_under_way)


def _afresh(measurement: Measurement, seated: Sequence[Player], rules: Rules, notice: str) -> Arrays:
    if notice:
        _log.warning(notice)
    _under_way.append(measurement)
    try:
        return measurement(seated, rules)
    finally:
        _under_way.pop()


class _MethodDigest(CodeDigest):
    """Agents have versions, and the engine's play never changes. So only the way of measuring is taken in."""

    def follows(self, module: str) -> bool:
        return module.startswith(
            ("golfsim.advice", "golfsim.search", "golfsim.engine.evidence", "golfsim.agents.trial")
        )


def _from_cache(measurement: Measurement, seated: Sequence[Player], rules: Rules, notice: str) -> Arrays:
    method = _MethodDigest()
    method.add((measurement, [player.cache_name for player in seated], rules.model_dump_json(exclude=BETWEEN_HOLES)))
    method.add_all_that_is_used()
    path = tidied(cache_root() / "habits") / f"golfsim.{method.hexdigest()}.npz"
    with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), np.load(path) as stored:
        arrays = dict(stored)  # which checks each one's CRC
        path.touch()
        return arrays
    arrays = _afresh(measurement, seated, rules, notice)
    content = io.BytesIO()
    np.savez(content, **arrays)
    with suppress(OSError):  # it will only be measured again
        write_bytes(path, content.getvalue())
    return arrays

"""Checking what a run was asked to do. Nothing here loads Numba, so mistakes are told at once."""

import importlib.util
import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from golfsim.errors import GolfError, checked_flag, checked_seed, quoted, whole_number
from golfsim.files import StrPath
from golfsim.machine import usable_cores
from golfsim.rules.model import Rules, RulesLike, checked_table
from golfsim.rules.wording import listed, title
from golfsim.runs.folder import check_folder
from golfsim.safekeeping import check_writable
from golfsim.version import __version__

MAX_COUNT = 10**12
MAX_THREADS = 1024

Progress = Callable[[int, int], None]
"""Called with the work done so far and the work in all."""
ClusterLike = Any
"""None for threads; or a Dask client, a scheduler's address, or `"local:N"` for N processes here."""


@dataclass(frozen=True)
class RunConfig:
    """The options that commands share. `checked` makes one, and from there on it is passed whole."""

    rules: Rules
    players: int
    seed: int
    threads: int = 1
    cluster: ClusterLike = None
    out: Path | None = None
    overwrite: bool = False
    any_seed: bool = False  # the seed was drawn, so that of an unfinished run may take its place

    @classmethod
    def checked(
        cls,
        rules: RulesLike,
        players: int,
        seed: int | None,
        threads: int | None = None,
        cluster: ClusterLike = None,
        out: StrPath | None = None,
        overwrite: bool = False,
    ) -> "RunConfig":
        if out is not None and not (isinstance(out, str | os.PathLike) and os.fspath(out)):
            raise GolfError(f"out must be the name of a folder, not {quoted(out)}.")
        return cls(
            *checked_table(rules, players),
            checked_seed(seed),
            checked_threads(threads),
            _checked_cluster(cluster),
            None if out is None else Path(out),
            checked_flag("overwrite", overwrite),
            any_seed=seed is None,
        )

    def under(self, rules: RulesLike | None = None, players: int | None = None) -> "RunConfig":
        """The same run at another table."""
        rules, players = checked_table(rules or self.rules, self.players if players is None else players)
        return replace(self, rules=rules, players=players)

    def check_out(self, names: Iterable[str]) -> None:
        """Refuses a folder in which these results could not be written, or would replace others."""
        if self.out is not None:
            check_folder(self.out, self.overwrite, names)

    def __getstate__(self) -> dict[str, Any]:
        """A worker is not sent the connection to its own cluster."""
        return vars(self) | {"cluster": None}

    def to_dict(self) -> dict[str, Any]:
        return {"version": __version__, "rules": self.rules.model_dump(), "players": self.players, "seed": self.seed}

    def __str__(self) -> str:
        return f"{title(self.rules)}, {self.players} players, seed {self.seed}, golfsim {__version__}"


def checked_threads(threads: int | None) -> int:
    """All the cores, unless a number is given."""
    if threads is not None:
        return whole_number("threads", threads, 1, MAX_THREADS)
    return usable_cores()


def check_count(holes: int | None, games: int | None = None) -> int | None:
    """How many holes or games to play, or None for the default."""
    if holes is not None and games is not None:
        raise GolfError("Give holes or games, not both. To set a game's length, set the rule game_holes.")
    name, count = ("holes", holes) if games is None else ("games", games)
    return None if count is None else whole_number(name, count, 1, MAX_COUNT)


def checked_file(out: StrPath, overwrite: bool, suffixes: Sequence[str]) -> Path:
    """An output that is one file. With no suffix, it is of the first kind."""
    if not (isinstance(out, str | os.PathLike) and os.fspath(out)):
        raise GolfError(f"out must be the name of a file, not {quoted(out)}.")
    path = Path(out)
    if path.suffix.lower() not in ("", *suffixes):
        raise GolfError(f"End the file's name with {listed(suffixes, 'or')}, not {quoted(path.suffix)}.")
    check_writable(path, overwrite)
    return path


def _checked_cluster(cluster: ClusterLike) -> ClusterLike:
    if cluster is None or (hasattr(cluster, "submit") and hasattr(cluster, "nthreads")):
        return cluster
    text = cluster.strip() if isinstance(cluster, str) else ""
    if local := re.fullmatch(r"local(?:\s*[:= ]\s*(-?[0-9]{1,9}))?", text, re.IGNORECASE):
        text = f"local:{whole_number('The N of local:N', int(local[1] or checked_threads(None)), 1, MAX_THREADS)}"
    elif not re.fullmatch(r"([a-z]+://)?(?!local:)\S{1,300}:[0-9]{1,5}/?", text):
        raise GolfError(
            f"A cluster is local:N, an address such as tcp://HOST:8786, or a client, not {quoted(cluster)}."
        )
    if importlib.util.find_spec("distributed") is None:
        raise GolfError('A cluster needs Dask. Install it with: pip install "golfsim[cluster]"')
    return text

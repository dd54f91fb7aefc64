"""Checking what a run was asked to do. Nothing here loads Numba, so mistakes are told at once."""

import importlib.util
import itertools
import math
import numbers
import os
import re
import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from golfsim.agents.spec import AgentLike, Spec, parse_agent
from golfsim.errors import GolfError, quoted, whole_number
from golfsim.files import StrPath, check_writable
from golfsim.rules.limits import MAX_PLAYERS, MIN_PLAYERS
from golfsim.rules.model import Rules, RulesLike
from golfsim.rules.wording import title
from golfsim.runs.folder import MANIFEST, check_folder, is_unfinished
from golfsim.version import __version__

MAX_COUNT = 10**12
MAX_THREADS = 1024
MAX_SEED = 2**64 - 1
MAX_ENTRANTS = 40
MAX_GROUPS = 2000
_FINEST, _COARSEST = 0.0001, 1000
SIMULATION_FILES = ("summary.csv", "distribution.csv", "scores.png")
PARQUET_FILE = "holes.parquet"

Progress = Callable[[int, int], None]
"""Called with the work done so far and the work in all."""
ClusterLike = Any
"""None for threads; or a Dask client, a scheduler's address, or `"local:N"` for N processes here."""


@dataclass(frozen=True)
class RunConfig:
    """What is the same throughout a run."""

    rules: Rules
    players: int
    seed: int
    threads: int = 1

    @classmethod
    def checked(cls, rules: RulesLike, players: int, seed: int | None, threads: int | None = None) -> "RunConfig":
        players = whole_number("players", players, MIN_PLAYERS, MAX_PLAYERS)
        rules = Rules.load(rules)
        rules.counts(players)
        return cls(
            rules,
            players,
            secrets.randbits(32) if seed is None else whole_number("seed", seed, 0, MAX_SEED),
            _cores() if threads is None else whole_number("threads", threads, 1, MAX_THREADS),
        )

    def to_dict(self) -> dict[str, Any]:
        return {"version": __version__, "rules": self.rules.model_dump(), "players": self.players, "seed": self.seed}

    def __str__(self) -> str:
        return f"{title(self.rules)}, {self.players} players, seed {self.seed}, golfsim {__version__}"


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def parse_agents(agents: AgentLike | Iterable[AgentLike]) -> list[Spec]:
    several = isinstance(agents, Iterable) and not isinstance(agents, str) and not hasattr(agents, "act")
    return [parse_agent(agent) for agent in (itertools.islice(agents, MAX_ENTRANTS + 1) if several else [agents])]


def seating(agents: AgentLike | Iterable[AgentLike], players: int | None) -> list[Spec]:
    """An agent for each seat. One agent fills them all."""
    specs = parse_agents(agents) or [parse_agent("greedy")]
    if players is None:
        players = max(len(specs), MIN_PLAYERS)
    players = whole_number("players", players, MIN_PLAYERS, MAX_PLAYERS)
    if len(specs) not in (1, players):
        raise GolfError(f"{len(specs)} agents cannot fill {players} seats. Name one for each seat, or one for all.")
    return specs * (players // len(specs))


def check_count(holes: int | None, games: int | None = None) -> int | None:
    """How many holes or games to play, or None for the default."""
    if holes is not None and games is not None:
        raise GolfError("Give holes or games, not both. To set a game's length, set the rule game_holes.")
    name, count = ("holes", holes) if games is None else ("games", games)
    return None if count is None else whole_number(name, count, 1, MAX_COUNT)


def check_outputs(out: StrPath | None, parquet: bool, record: StrPath | None, overwrite: bool) -> None:
    """Refuses the files of a simulation that could not be written, or would replace others."""
    names = [*SIMULATION_FILES, *[PARQUET_FILE] * parquet]
    if out is not None:
        check_folder(out, overwrite, names)
    elif parquet:
        raise GolfError("--parquet needs a folder to write in. Add --out DIR.")
    if record is not None:
        check_writable(Path(record), overwrite or is_unfinished(out))
        if out is not None and Path(record).resolve() in [Path(out, name).resolve() for name in ("", MANIFEST, *names)]:
            raise GolfError(f"--out needs the name {record} itself. Give --record another.")


def check_cluster(cluster: ClusterLike) -> ClusterLike:
    if cluster is None or (hasattr(cluster, "submit") and hasattr(cluster, "nthreads")):
        return cluster
    text = cluster.strip() if isinstance(cluster, str) else ""
    if local := re.fullmatch(r"local(?:\s*[:= ]\s*(-?[0-9]{1,9}))?", text, re.IGNORECASE):
        text = f"local:{whole_number('The N of local:N', int(local[1] or _cores()), 1, MAX_THREADS)}"
    elif not re.fullmatch(r"([a-z]+://)?(?!local:)\S{1,300}:[0-9]{1,5}/?", text):
        raise GolfError(
            f"A cluster is local:N, an address such as tcp://HOST:8786, or a client, not {quoted(cluster)}."
        )
    if importlib.util.find_spec("distributed") is None:
        raise GolfError("A cluster needs Dask. Install it with: pip install 'golfsim[cluster]'")
    return text


def check_precision(precision: float | None) -> None:
    if precision is not None and not (isinstance(precision, numbers.Real) and _FINEST <= float(precision) <= _COARSEST):
        raise GolfError(
            f"precision must be from {_FINEST} to {_COARSEST} strokes, such as 0.05, not {quoted(precision)}."
        )


def check_entrants(agents: Iterable[AgentLike], players: int) -> list[Spec]:
    specs = parse_agents(agents)
    if not MIN_PLAYERS <= len(specs) <= MAX_ENTRANTS:
        raise GolfError(f"A tournament takes {MIN_PLAYERS} to {MAX_ENTRANTS} agents.")
    if (groups := math.comb(len(specs), players % len(specs))) > MAX_GROUPS:
        raise GolfError(
            f"{len(specs)} agents make {groups:,} groups of {players}, and the limit is {MAX_GROUPS:,}. "
            "Enter fewer agents, or seat fewer players."
        )
    return specs

"""The arena's public functions. Each checks its arguments before it loads Numba, so mistakes are told at once."""

import math
import numbers
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from golfsim.agents.seating import MAX_AGENTS, parse_agents, seating
from golfsim.agents.spec import AgentLike, parse_agent
from golfsim.arena import outputs
from golfsim.arena.variation import parse_range, points
from golfsim.errors import GolfError, checked_flag, quoted
from golfsim.files import StrPath, check_writable
from golfsim.rules.limits import MIN_PLAYERS
from golfsim.rules.model import DEFAULT_PRESET, RulesLike
from golfsim.runs.cautions import warn_before_play
from golfsim.runs.config import ClusterLike, Progress, RunConfig, check_count
from golfsim.runs.folder import CHECKPOINT, MANIFEST, is_unfinished

if TYPE_CHECKING:
    from golfsim.arena.comparison import Comparison
    from golfsim.arena.simulation import Simulation
    from golfsim.arena.sweeps import Sweep
    from golfsim.arena.tournaments import Tournament

_FINEST, _COARSEST = 0.0001, 1000  # strokes of precision
_MOST_GROUPS = 2000


def simulate(
    agents: AgentLike | Sequence[AgentLike] = "greedy",
    *,
    rules: RulesLike = DEFAULT_PRESET,
    players: int | None = None,
    holes: int | None = None,
    games: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    cluster: ClusterLike = None,
    out: StrPath | None = None,
    parquet: bool = False,
    record: StrPath | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> "Simulation":
    """Plays single holes, which seat 0 starts, or whole games, with the agents seated as listed.

    One agent fills every seat. `out` is a folder for tables, a plot and a manifest, and with
    `parquet` for a row for each hole and seat too. `record` is a file for every move. With
    `out`, the same call carries on after an interruption.
    """
    specs = seating(agents, players)
    config = RunConfig.checked(rules, len(specs), seed, threads, cluster, out, overwrite)
    count = check_count(holes, games)
    parquet = checked_flag("parquet", parquet)
    _check_outputs(config, parquet, record)
    warn_before_play([config], specs, threads)

    from golfsim.arena import simulation

    return simulation.run(config, specs, count, games is not None, parquet, record, progress)


def _check_outputs(config: RunConfig, parquet: bool, record: StrPath | None) -> None:
    out, names = config.out, [*outputs.SIMULATION, *[outputs.PARQUET] * parquet]
    config.check_out(names)
    if parquet and out is None:
        raise GolfError("--parquet needs a folder to write in. Add --out DIR.")
    if record is not None:
        if not isinstance(record, str | os.PathLike):
            raise GolfError(f"record must be the name of a file, not {quoted(record)}.")
        check_writable(Path(record), config.overwrite or is_unfinished(out))
        place = Path(record).resolve()
        reserved = [Path(out, name).resolve() for name in ("", MANIFEST, CHECKPOINT, *names)] if out else []
        if place in reserved or (out and place.is_relative_to((out / CHECKPOINT).resolve())):
            raise GolfError(f"--out needs the name {record} itself. Give --record another.")


def compare(
    first: AgentLike,
    second: AgentLike,
    *,
    rules: RulesLike = DEFAULT_PRESET,
    players: int = 2,
    holes: int | None = None,
    games: int | None = None,
    precision: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    cluster: ClusterLike = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> "Comparison":
    """Plays `first` among copies of `second`, once in each seat of every deal.

    `holes` or `games` counts all that are played, and is rounded up to whole rotations. With
    `precision`, play goes on until the margin's 95% interval is at most that many strokes either
    way, and the count is only a limit.
    """
    specs = [parse_agent(first), parse_agent(second)]
    config = RunConfig.checked(rules, players, seed, threads, cluster, out, overwrite)
    count = check_count(holes, games)
    is_number = isinstance(precision, numbers.Real) and not isinstance(precision, bool)
    if precision is not None and not (is_number and _FINEST <= precision <= _COARSEST):
        raise GolfError(
            f"precision must be from {_FINEST} to {_COARSEST} strokes, such as 0.05, not {quoted(precision)}."
        )
    config.check_out(outputs.COMPARISON)
    warn_before_play([config], specs, threads)

    from golfsim.arena import comparison

    return comparison.run(config, specs, count, games is not None, precision and float(precision), progress)


def tournament(
    agents: Sequence[AgentLike],
    *,
    rules: RulesLike = DEFAULT_PRESET,
    players: int = 2,
    holes: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    cluster: ClusterLike = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> "Tournament":
    """Plays every group of agents that can share a table, and ranks them by their mean margin.

    `holes` is for each group. Agents repeat where there are fewer of them than seats.
    """
    specs = parse_agents(agents)
    config = RunConfig.checked(rules, players, seed, threads, cluster, out, overwrite)
    count = check_count(holes)
    if not MIN_PLAYERS <= len(specs) <= MAX_AGENTS:
        raise GolfError(f"A tournament takes {MIN_PLAYERS} to {MAX_AGENTS} agents.")
    if (groups := math.comb(len(specs), config.players % len(specs))) > _MOST_GROUPS:
        raise GolfError(
            f"{len(specs)} agents make {groups:,} groups of {players}, and the limit is {_MOST_GROUPS:,}. "
            "Enter fewer agents, or seat fewer players."
        )
    config.check_out(outputs.TOURNAMENT)
    warn_before_play([config], specs, threads)

    from golfsim.arena import tournaments

    return tournaments.run(config, specs, count, progress)


def sweep(
    key: str,
    values: Iterable[Any],
    agent: AgentLike = "greedy",
    opponent: AgentLike | None = None,
    *,
    rules: RulesLike = DEFAULT_PRESET,
    players: int = 2,
    holes: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    cluster: ClusterLike = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> "Sweep":
    """Compares `agent` with `opponent`, by default its unchanged self, for each value of `key`.

    The key is a parameter of the agent, a rule such as `penalty` or `values.X`, or `players`.
    The values may also be written as for the command: `"0..20:2"`. `holes` is for each value.
    """
    if isinstance(values, str):
        values = parse_range(f"{key}={values}")[1]
    specs = [parse_agent(agent), parse_agent(agent if opponent is None else opponent)]
    config = RunConfig.checked(rules, players, seed, threads, cluster, out, overwrite)
    count = check_count(holes)
    varied = points(config, specs[0], key, values)
    config.check_out(outputs.SWEEP)
    warn_before_play([point.config for point in varied], [varied[0].agent, specs[1]], threads)

    from golfsim.arena import sweeps

    return sweeps.run(config, specs, key, varied, count, progress)

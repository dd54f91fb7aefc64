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
from golfsim.errors import GolfError, checked_choice, checked_flag, option, quoted
from golfsim.files import StrPath, noting_inputs
from golfsim.rules.limits import MIN_PLAYERS
from golfsim.rules.model import DEFAULT_PRESET, RulesLike
from golfsim.runs.cautions import warn_before_play
from golfsim.runs.config import ClusterLike, Progress, RunConfig, check_count, checked_file
from golfsim.runs.folder import CHECKPOINT, MANIFEST, is_unfinished
from golfsim.safekeeping import check_writable

if TYPE_CHECKING:
    from golfsim.arena.collection import Collection
    from golfsim.arena.comparison import Comparison
    from golfsim.arena.simulation import Simulation
    from golfsim.arena.sweeps import Sweep
    from golfsim.arena.tournaments import Tournament

_FINEST, _COARSEST = 0.0001, 1000  # strokes of precision
_MOST_GROUPS = 2000
_COLLECTED_FORMS = ("flat", "compact")


@noting_inputs()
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
    """Plays single holes, which seat 0 starts, or whole games.

    Args:
        agents: One for each seat, in order, or one that fills every seat.
        rules: A preset's name, a rule file, or `Rules`.
        players: From 2 to 8. By default, as many as there are agents, or 2.
        holes: How many single holes to play. The default suits the agents.
        games: How many whole games to play instead.
        seed: Of the deals. Without it, one is drawn and reported.
        threads: By default, all the cores. The result does not depend on it.
        cluster: A Dask client, a scheduler's address or "local:N", to play on.
        out: A folder for tables, a plot and a manifest. With it, the same call carries on after an interruption.
        parquet: Whether `out` also gets a row for each hole and seat.
        record: A file for every move.
        overwrite: Whether earlier results may be replaced.
        progress: Called with the work done and the work in all.
    """
    specs = seating(parse_agents(agents) or "greedy", players)
    config = RunConfig.checked(rules, len(specs), seed, threads, cluster, out, overwrite)
    count = check_count(holes, games)
    parquet = checked_flag("parquet", parquet)
    _check_outputs(config, parquet, record)
    warn_before_play([config], specs, threads)

    from golfsim.arena import simulation

    return simulation.run(config, specs, count, games is not None, parquet, record, progress)


def _check_outputs(config: RunConfig, parquet: bool, record: StrPath | None) -> None:
    out = config.out
    names = [*outputs.SIMULATION, *[outputs.PARQUET] * parquet]
    config.check_out(names)
    if parquet and out is None:
        raise GolfError(option("parquet", True) + " needs a folder to write in.", "Add " + option("out", "DIR") + ".")
    if record is not None:
        if not isinstance(record, str | os.PathLike):
            raise GolfError(f"record must be the name of a file, not {quoted(record)}.")
        check_writable(Path(record), config.overwrite or is_unfinished(out))
        place = Path(record).resolve()
        reserved = [Path(out, name).resolve() for name in ("", MANIFEST, CHECKPOINT, *names)] if out else []
        if place in reserved or (out and place.is_relative_to((out / CHECKPOINT).resolve())):
            raise GolfError(
                option("out") + f" needs the name {record} itself.", "Give " + option("record") + " another."
            )


@noting_inputs()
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
    """Plays one agent among copies of another, once in each seat of every deal.

    Args:
        first: The agent whose margin is measured.
        second: The agent in every other seat.
        rules: A preset's name, a rule file, or `Rules`.
        players: From 2 to 8.
        holes: All that are played, rounded up to whole rotations. The default suits the agents.
        games: How many whole games to play instead.
        precision: Play on until the margin's 95% interval is at most this either way. The count is then a limit.
        seed: Of the deals. Without it, one is drawn and reported.
        threads: By default, all the cores. The result does not depend on it.
        cluster: A Dask client, a scheduler's address or "local:N", to play on.
        out: A folder for tables, a plot and a manifest. With it, the same call carries on after an interruption.
        overwrite: Whether earlier results may be replaced.
        progress: Called with the work done and the work in all.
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


@noting_inputs()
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

    Args:
        agents: Two or more. They repeat where there are fewer of them than seats.
        rules: A preset's name, a rule file, or `Rules`.
        players: From 2 to 8.
        holes: For each group. The default suits the agents.
        seed: Of the deals. Without it, one is drawn and reported.
        threads: By default, all the cores. The result does not depend on it.
        cluster: A Dask client, a scheduler's address or "local:N", to play on.
        out: A folder for tables, a plot and a manifest. With it, the same call carries on after an interruption.
        overwrite: Whether earlier results may be replaced.
        progress: Called with the work done and the work in all.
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


@noting_inputs()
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
    """Compares two agents for each value of a parameter or a rule.

    Args:
        key: A parameter of the agent, a rule such as `penalty` or `values.X`, or `players`.
        values: Those to try, which may also be written as for the command: `"0..20:2"`.
        agent: The agent whose margin is measured.
        opponent: The agent in every other seat. By default, `agent` unchanged.
        rules: A preset's name, a rule file, or `Rules`.
        players: From 2 to 8.
        holes: For each value. The default suits the agents.
        seed: Of the deals. Without it, one is drawn and reported.
        threads: By default, all the cores. The result does not depend on it.
        cluster: A Dask client, a scheduler's address or "local:N", to play on.
        out: A folder for tables, a plot and a manifest. With it, the same call carries on after an interruption.
        overwrite: Whether earlier results may be replaced.
        progress: Called with the work done and the work in all.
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


@noting_inputs()
def collect(
    agents: AgentLike | Sequence[AgentLike],
    *,
    out: StrPath,
    holes: int | None = None,
    rules: RulesLike = DEFAULT_PRESET,
    players: int | None = None,
    observation: str = "flat",
    seed: int | None = None,
    threads: int | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> "Collection":
    """Writes an offline data set: a row for each decision of the holes that `simulate` would play.

    Args:
        agents: One for each seat, in order, or one that fills every seat.
        out: A Parquet file. It appears only once it is whole.
        holes: How many single holes to play. The default suits the agents.
        rules: A preset's name, a rule file, or `Rules`.
        players: From 2 to 8. By default, as many as there are agents, or 2.
        observation: `"flat"` or `"compact"`, as in `Golf-v0`.
        seed: Of the deals. Without it, one is drawn and reported.
        threads: By default, all the cores. The rows do not depend on it.
        overwrite: Whether an earlier file may be replaced.
        progress: Called with the work done and the work in all.
    """
    specs = seating(agents, players)
    config = RunConfig.checked(rules, len(specs), seed, threads, overwrite=overwrite)
    count = check_count(holes)
    form = checked_choice("observation", observation, _COLLECTED_FORMS)
    path = checked_file(out, config.overwrite, (".parquet", ".pq"))
    warn_before_play([config], specs)

    from golfsim.arena import collection

    return collection.run(config, specs, path, count, form, progress)

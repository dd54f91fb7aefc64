"""`study`, `card` and `decisions`. Each checks its arguments before it loads Numba, so mistakes are told at once."""

import importlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from golfsim.agents.catalogue import BUILT_IN
from golfsim.agents.seating import seating
from golfsim.agents.spec import AgentLike
from golfsim.errors import GolfError, checked_choice, option
from golfsim.files import StrPath, noting_inputs
from golfsim.rules.model import DEFAULT_PRESET, RulesLike
from golfsim.rules.moves import Phase
from golfsim.runs.cautions import warn_before_play
from golfsim.runs.config import ClusterLike, Progress, RunConfig, check_count, checked_file
from golfsim.studies.request import STUDIES, Request, checked_moves, checked_phases, checked_request

if TYPE_CHECKING:
    from golfsim.studies.report import Report

_VERSION = 4  # raise it whenever a study's experiments change, so that its unfinished runs are refused
_MOST_HOLES_IN_MEMORY = 1_000_000


@noting_inputs()
def study(
    name: str,
    *,
    rules: RulesLike | None = None,
    players: int = 2,
    agent: AgentLike = None,
    against: AgentLike = None,
    holes: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    cluster: ClusterLike = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> "Report":
    """Answers one question about strategy, with tables, charts and a report.

    Args:
        name: `knock`, `source`, `claims` or `table`.
        rules: A preset's name, a rule file, or `Rules`. By default, the study's own.
        players: From 2 to 8.
        agent: Makes every move that is not under test. By default, the strongest that fits the time.
        against: Plays the opponents, such as `"casual"`. `agent` then plays only the one who is advised.
        holes: The size of one experiment. The others are in proportion.
        seed: Of the deals. Without it, one is drawn and reported.
        threads: By default, all the cores. The result does not depend on it.
        cluster: A Dask client, a scheduler's address or "local:N", to play on.
        out: A folder for the report and its tables. With it, the same call carries on after an interruption.
        overwrite: Whether earlier results may be replaced.
        progress: Called with the work done and the work in all.
    """
    name = checked_choice("study", name, STUDIES)
    config = RunConfig.checked(
        STUDIES[name] if rules is None else rules, players, seed, threads, cluster, out, overwrite
    )
    return _run(config, checked_request(name, config, agent, holes, rules is not None, against), threads, progress)


@noting_inputs()
def card(
    *,
    rules: RulesLike = DEFAULT_PRESET,
    players: int = 2,
    agent: AgentLike = None,
    against: AgentLike = None,
    holes: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    cluster: ClusterLike = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> "Report":
    """Tunes a strategy card, which decides every move from one printable page, and measures what it costs.

    Args:
        rules: A preset's name, a rule file, or `Rules`.
        players: From 2 to 8.
        agent: The opponent, and the player in whom the rule for closing is measured alone. By default, `learned`.
        against: The opponent to tune the card for and measure it against, such as `"casual"`, in place of `agent`.
        holes: The size of one experiment. The others are in proportion.
        seed: Of the deals. Without it, one is drawn and reported.
        threads: By default, all the cores. The result does not depend on it.
        cluster: A Dask client, a scheduler's address or "local:N", to play on.
        out: A folder for the page, `card.toml` and a report. With it, the same call carries on after a crash.
        overwrite: Whether earlier results may be replaced.
        progress: Called with the work done and the work in all.
    """
    config = RunConfig.checked(rules, players, seed, threads, cluster, out, overwrite)
    return _run(config, checked_request("card", config, agent, holes, True, against), threads, progress)


def _run(config: RunConfig, asked: Request, threads: int | None, progress: Progress | None) -> "Report":
    # By default the claims are tried in two games, one of which has knocking.
    tables = [config] if asked.chosen_rules or asked.name != "claims" else [config.under(STUDIES["knock"])]
    warn_before_play(tables, [each for each in (asked.agent, asked.against) if each], threads)

    from golfsim.runs.runner import runner_for
    from golfsim.studies.experiments import Experiments, Meter
    from golfsim.studies.participants import Participants
    from golfsim.studies.report import Report, contents_of

    module = importlib.import_module(f"golfsim.studies.{asked.name}")
    who = Participants.for_study(asked, config)
    versions = {name: listing.version for name, listing in BUILT_IN.items()} | {f"study {asked.name}": _VERSION}
    run = {"command": f"study {asked.name}", "holes": asked.holes, "choice of rules": asked.chosen_rules}
    with runner_for(config, [who.agent, *filter(None, [who.against])], run, versions) as runner:
        config = runner.config
        meter = Meter(progress)
        experiments = Experiments(runner, config, who, module.SIZES, asked.holes, asked.chosen_rules, meter)
        experiments.at()  # which refuses an agent that cannot play here
        findings = module.measure(experiments)
        names = {"agent": who.agent.name, "opponent": who.opponent.name}
        findings = replace(findings, notes=names | findings.notes)

        facts = {"study": asked.name, **config.to_dict(), "agents": [who.agent.name], "holes": experiments.holes}
        facts |= {"holes_played": meter.holes, "capped": meter.capped}
        facts |= ({"against": who.against.name} if who.against else {}) | findings.facts
        players = f"{who.agent.name} against {who.against.name}" if who.against else who.agent.name
        method = f"Played by {players}, {meter.holes:,} holes in all ({meter.capped:,} capped); "
        report = Report(findings, config.rules, facts, method + (findings.setting or str(config)))
        if config.out is not None:
            runner.save({"command": "study", **facts, "answer": report.answer.splitlines()}, contents_of(report))
    return report


@noting_inputs()
def decisions(
    agents: AgentLike | Sequence[AgentLike] = "learned",
    *,
    rules: RulesLike = DEFAULT_PRESET,
    players: int | None = None,
    holes: int | None = None,
    phase: str | Phase | None = None,
    play_out: str | Sequence[str] | Mapping[str, Any] | None = None,
    seed: int | None = None,
    threads: int | None = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Any:
    """A dataframe with a row for each decision of the holes that `simulate` would play.

    Args:
        agents: One for each seat, in order, or one that fills every seat.
        rules: A preset's name, a rule file, or `Rules`.
        players: From 2 to 8. By default, as many as there are agents, or 2.
        holes: How many single holes to play. By default 20,000, or fewer for a slow agent.
        phase: Only the decisions of one phase: `"open"`, `"draw"`, `"place"`, `"flip"` or `"knock"`.
        play_out: Two moves, each of which is played out on the same cards, such as `["take", "stock"]`. Or a dict of
            two names, each with such a word or a function from a view to actions. A row needs both to be legal.
        seed: Of the deals. Without it, one is drawn, and kept in the table's `attrs`.
        threads: By default, all the cores. The rows do not depend on it.
        out: A .csv or .parquet file to stream the rows to. The result then says what was written, and has no rows.
        overwrite: Whether an earlier file may be replaced.
        progress: Called with the work done and the work in all.
    """
    specs = seating(agents, players)
    config = RunConfig.checked(rules, len(specs), seed, threads, overwrite=overwrite)
    count = check_count(holes)
    moves = checked_moves(play_out)
    phases = checked_phases(phase, moves, config.rules)
    path = None if out is None else checked_file(out, config.overwrite, (".parquet", ".pq", ".csv"))
    if path is None and (count or 0) > _MOST_HOLES_IN_MEMORY:
        limit = f"A table in memory has at most {_MOST_HOLES_IN_MEMORY:,} holes."
        raise GolfError(limit, "Stream it to a file with " + option("out") + ".")
    warn_before_play([config], specs, threads)

    from golfsim.studies.decisions import Tabulator

    tabulator = Tabulator(config, specs, count, phases, moves)
    return tabulator.as_dataframe(progress) if path is None else tabulator.to_file(path, progress)

"""`study` and `card`: running a study, and saving what it found."""

import importlib
from typing import TYPE_CHECKING

from golfsim.agents.catalogue import BUILT_IN
from golfsim.agents.spec import AgentLike
from golfsim.files import StrPath, noting_inputs
from golfsim.rules.model import DEFAULT_PRESET, RulesLike
from golfsim.runs.cautions import warn_before_play
from golfsim.runs.config import ClusterLike, Progress, RunConfig
from golfsim.studies.request import DEFAULT_RULES, Request, check_study, checked_request

if TYPE_CHECKING:
    from golfsim.studies.report import Report

_VERSION = 2  # raise it whenever a study's experiments change, so that its unfinished runs are refused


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
    name = check_study(name)
    config = RunConfig.checked(
        DEFAULT_RULES[name] if rules is None else rules, players, seed, threads, cluster, out, overwrite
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
    tables = [config] if asked.chosen_rules or asked.name != "claims" else [config.under(DEFAULT_RULES["knock"])]
    warn_before_play(tables, [each for each in (asked.agent, asked.against) if each], threads)

    from golfsim.runs.runner import Runner, runner_for  # only now, so that a mistake does not wait for Numba
    from golfsim.studies.lab import Lab
    from golfsim.studies.report import Report, contents_of

    module = importlib.import_module(f"golfsim.studies.{asked.name}")
    chosen = Lab(asked, Runner(config), module.DEFAULT_HOLES, None)  # which plays nothing, and only says who would
    versions = {name: listing.version for name, listing in BUILT_IN.items()} | {f"study {asked.name}": _VERSION}
    run = {"command": f"study {asked.name}", "holes": asked.holes, "choice of rules": asked.chosen_rules}
    run |= getattr(module, "DEPENDS_ON", {})
    with runner_for(config, [chosen.spec, *filter(None, [asked.against])], run, versions) as runner:
        lab = Lab(asked, runner, module.DEFAULT_HOLES, progress)
        findings, account = module.run(lab), lab.account
        facts = {"study": asked.name, **lab.config.to_dict(), "agents": [lab.spec.name], "holes": lab.holes}
        facts |= {"holes_played": account.played, "capped": account.capped}
        facts |= ({"against": asked.against.name} if asked.against else {}) | findings.facts
        against = f" against {asked.against.name}" if asked.against else ""
        method = (
            f"Played by {lab.spec.name}{against}, {account.played:,} holes in all ({account.capped:,} capped); "
            f"{findings.setting or lab.config}"
        )
        report = Report(findings, facts, method)
        if config.out is not None:
            runner.save({"command": "study", **facts, "answer": findings.answer}, contents_of(report))
    return report

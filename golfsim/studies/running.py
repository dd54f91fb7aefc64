"""`study` and `card`: running a study, and saving what it found."""

import importlib
from typing import Any

from golfsim.agents.spec import AgentLike
from golfsim.files import StrPath
from golfsim.rules.model import DEFAULT_PRESET, RulesLike
from golfsim.runs.config import ClusterLike, Progress
from golfsim.runs.runner import runner_for
from golfsim.studies.lab import Lab
from golfsim.studies.report import Report
from golfsim.studies.request import Request, check_study, request


def study(
    name: str,
    *,
    rules: RulesLike | None = None,
    players: int = 2,
    agent: AgentLike = None,
    holes: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    cluster: ClusterLike = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Runs `knock`, `source`, `claims` or `table`, with `agent` making every move that is not under test.

    By default that is `learned` where it has weights and the game is small, and otherwise `expert`.
    `holes` is the size of one of the study's experiments, and the others are in proportion.
    """
    asked = request(check_study(name), rules, players, agent, holes, seed, threads, out, overwrite)
    return _run(asked, seed is None, cluster, out, overwrite, progress)


def card(
    *,
    rules: RulesLike = DEFAULT_PRESET,
    players: int = 2,
    agent: AgentLike = None,
    holes: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    cluster: ClusterLike = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Report:
    """One printable page on what to take, what to replace, and when to knock."""
    asked = request("card", rules, players, agent, holes, seed, threads, out, overwrite)
    return _run(asked, seed is None, cluster, out, overwrite, progress)


def _run(
    asked: Request,
    any_seed: bool,
    cluster: ClusterLike,
    out: StrPath | None,
    overwrite: bool,
    progress: Progress | None,
) -> Report:
    module, agents = importlib.import_module(f"golfsim.studies.{asked.name}"), [asked.agent] if asked.agent else []
    run = {"command": f"study {asked.name}", "holes": asked.holes, "choice of rules": asked.chosen_rules}
    with runner_for(asked.config, agents, run, any_seed, cluster, out, overwrite) as runner:
        lab = Lab(asked, runner, module.DEFAULT_HOLES, progress)
        findings, account = module.run(lab), lab.account
        facts = {"study": asked.name, **lab.config.to_dict(), "agents": [lab.spec.name], "holes": lab.holes}
        facts |= {"holes_played": account.played, "capped": account.capped}
        method = (
            f"Played by {lab.spec.name}, {account.played:,} holes in all ({account.capped:,} capped); "
            f"{findings.setting or lab.config}"
        )
        report = Report(findings, facts, method)
        if out is not None:
            contents: dict[str, Any] = {f"{name}.csv": table for name, table in report.tables.items()}
            contents |= {f"{name}.png": figure for name, figure in report.figures.items()}
            contents["card.html" if asked.name == "card" else "report.html"] = report.html()
            runner.save({"command": "study", **facts, "answer": findings.answer}, contents)
    return report

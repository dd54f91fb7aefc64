"""`study` and `card`: running a study, and saving what it found."""

import importlib
from typing import Any

from golfsim.agents.spec import AgentLike
from golfsim.arena.folder import save_folder
from golfsim.arena.request import Progress
from golfsim.files import StrPath
from golfsim.rules.model import DEFAULT_PRESET, RulesLike
from golfsim.studies.lab import Lab
from golfsim.studies.report import Report
from golfsim.studies.request import Request, check_study, request


def study(
    name: str,
    *,
    rules: RulesLike | None = None,
    players: int = 2,
    agent: AgentLike = "expert",
    holes: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Runs `knock`, `source`, `claims` or `table`, with `agent` making every move that is not under test.

    `holes` is the size of one of the study's experiments, and the others are in proportion.
    """
    asked = request(check_study(name), rules, players, agent, holes, seed, threads, out, overwrite)
    return _run(asked, out, overwrite, progress)


def card(
    *,
    rules: RulesLike = DEFAULT_PRESET,
    players: int = 2,
    agent: AgentLike = "expert",
    holes: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Report:
    """One printable page on what to take, what to replace, and when to knock."""
    return _run(request("card", rules, players, agent, holes, seed, threads, out, overwrite), out, overwrite, progress)


def _run(asked: Request, out: StrPath | None, overwrite: bool, progress: Progress | None) -> Report:
    module = importlib.import_module(f"golfsim.studies.{asked.name}")
    lab = Lab(asked, module.DEFAULT_HOLES, progress)
    findings = module.run(lab)
    facts = {"study": asked.name, **asked.setting.to_dict(), "agents": [asked.agent.name], "holes": lab.holes}
    facts |= {"holes_played": lab.played, "capped": lab.capped}
    method = (
        f"Played by {asked.agent.name}, {lab.played:,} holes in all ({lab.capped:,} capped); "
        f"{findings.setting or asked.setting}"
    )
    report = Report(findings, facts, method)
    if out is not None:
        contents: dict[str, Any] = {f"{name}.csv": table for name, table in report.tables.items()}
        contents |= {f"{name}.png": figure for name, figure in report.figures.items()}
        contents["card.html" if asked.name == "card" else "report.html"] = report.html()
        save_folder(out, {"command": "study", **facts, "answer": findings.answer}, contents, overwrite)
    return report

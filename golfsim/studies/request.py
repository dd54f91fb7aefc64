"""Checking what a study was asked to do. Nothing here loads Numba, so mistakes are told at once."""

from dataclasses import dataclass

from golfsim.agents.spec import AgentLike, Spec, parse_agent
from golfsim.errors import GolfError, unknown, whole_number
from golfsim.files import StrPath
from golfsim.rules.model import Rules, RulesLike
from golfsim.runs.config import RunConfig
from golfsim.runs.folder import check_folder

DEFAULT_RULES = {"knock": "six-card-knock", "source": "six-card", "claims": "six-card", "table": "six-card"}
FEWEST_HOLES, MOST_HOLES = 100, 10**9


@dataclass(frozen=True)
class Request:
    name: str
    config: RunConfig
    agent: Spec | None  # None for the strongest that fits the time
    holes: int | None
    chosen_rules: bool  # and not the study's own


def check_study(name: str) -> str:
    if (tidy := str(name).strip().lower()) not in DEFAULT_RULES:
        raise unknown("study", name, DEFAULT_RULES)
    return tidy


def can_close(rules: Rules) -> bool:
    """Whether a player ever has a choice about ending the hole."""
    return rules.knock != "never" or rules.placed == "up" or rules.flip_on_discard in ("optional", "forced-except-last")


def request(
    name: str,
    rules: RulesLike | None,
    players: int,
    agent: AgentLike,
    holes: int | None,
    seed: int | None,
    threads: int | None,
    out: StrPath | None,
    overwrite: bool,
) -> Request:
    config = RunConfig.checked(DEFAULT_RULES.get(name, "six-card") if rules is None else rules, players, seed, threads)
    if name == "knock" and not can_close(config.rules):
        raise GolfError(
            'This study does not apply: with knock = "never", placed = "down" and no optional flip, a player never '
            "chooses when to close. Change one of those rules, or run another study."
        )
    count = None if holes is None else whole_number("holes", holes, FEWEST_HOLES, MOST_HOLES)
    if out is not None:
        check_folder(out, overwrite, ["card.html" if name == "card" else "report.html"])
    return Request(name, config, None if agent is None else parse_agent(agent), count, rules is not None)

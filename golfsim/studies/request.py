"""Checking what a study was asked to do. Nothing here loads Numba, so mistakes are told at once."""

from dataclasses import dataclass

from golfsim.agents.spec import AgentLike, Spec, parse_agent
from golfsim.errors import GolfError, unknown, whole_number
from golfsim.rules.model import Rules
from golfsim.rules.wording import why_holes_cannot_end
from golfsim.runs.config import RunConfig

DEFAULT_RULES = {"knock": "six-card-knock", "source": "six-card", "claims": "six-card", "table": "six-card"}
FEWEST_HOLES, MOST_HOLES = 100, 10**9


@dataclass(frozen=True)
class Request:
    name: str
    agent: Spec | None  # None for the strongest that fits the time
    holes: int | None
    chosen_rules: bool  # and not the study's own


def check_study(name: str) -> str:
    if (tidy := str(name).strip().lower()) not in DEFAULT_RULES:
        raise unknown("study", name, DEFAULT_RULES)
    return tidy


def why_no_choice_of_closing(rules: Rules) -> str | None:
    if rules.knock == "never" and rules.placed == "down" and rules.flip_on_discard in ("never", "forced"):
        return 'With knock = "never", placed = "down" and no optional flip, a player never chooses when to close.'
    return why_holes_cannot_end(rules)


def checked_request(name: str, config: RunConfig, agent: AgentLike, holes: int | None, chosen_rules: bool) -> Request:
    if name == "knock" and (why := why_no_choice_of_closing(config.rules)):
        raise GolfError(f"This study does not apply. {why} Change one of those rules, or run another study.")
    count = None if holes is None else whole_number("holes", holes, FEWEST_HOLES, MOST_HOLES)
    config.check_out([page_of(name)])
    return Request(name, None if agent is None else parse_agent(agent), count, chosen_rules)


def page_of(name: str) -> str:
    return "card.html" if name == "card" else "report.html"

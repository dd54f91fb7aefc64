"""Checking what a study was asked to do. Nothing here loads Numba, so mistakes are told at once."""

from dataclasses import dataclass

from golfsim.agents.spec import AgentLike, Spec, parse_agent
from golfsim.errors import GolfError, unknown, whole_number
from golfsim.rules.model import Rules
from golfsim.rules.wording import why_holes_cannot_end
from golfsim.runs.config import RunConfig

DEFAULT_RULES = {"knock": "six-card-knock", "source": "six-card", "claims": "six-card", "table": "six-card"}
FEWEST_HOLES, MOST_HOLES = 100, 10**9
REPORT, CARD_PAGE, CARD_FILE = "report.html", "card.html", "card.toml"


@dataclass(frozen=True)
class Request:
    name: str
    agent: Spec | None  # None for the strongest that fits the time
    holes: int | None
    chosen_rules: bool  # and not the study's own
    against: Spec | None = None  # the opponents, if they do not play as the agent does


def check_study(name: str) -> str:
    if (tidy := str(name).strip().lower()) not in DEFAULT_RULES:
        raise unknown("study", name, DEFAULT_RULES)
    return tidy


def why_no_choice_of_closing(rules: Rules) -> str | None:
    if rules.knock == "never" and rules.placed == "down" and rules.flip_on_discard in ("never", "forced"):
        return 'With knock = "never", placed = "down" and no optional flip, a player never chooses when to close.'
    return why_holes_cannot_end(rules)


def checked_request(
    name: str, config: RunConfig, agent: AgentLike, holes: int | None, chosen_rules: bool, against: AgentLike = None
) -> Request:
    if name == "knock" and (why := why_no_choice_of_closing(config.rules)):
        raise GolfError(f"This study does not apply. {why} Change one of those rules, or run another study.")
    count = None if holes is None else whole_number("holes", holes, FEWEST_HOLES, MOST_HOLES)
    config.check_out([REPORT, *[CARD_PAGE, CARD_FILE] * (name == "card")])
    player, opponent = (None if each is None else parse_agent(each) for each in (agent, against))
    return Request(name, player, count, chosen_rules, opponent)

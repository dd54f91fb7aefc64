"""Checking what a study was asked to do. Nothing here loads Numba, so mistakes are told at once."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from golfsim.agents.spec import AgentLike, Spec, parse_agent
from golfsim.errors import GolfError, checked_choice, option, quoted, unknown, whole_number
from golfsim.rules.model import Rules
from golfsim.rules.moves import Action, Phase, moves_by_phase
from golfsim.rules.wording import listed, title, why_holes_cannot_end
from golfsim.runs.config import RunConfig

# Each study, with the rules that it is played under by default.
STUDIES = {"knock": "six-card-knock", "source": "six-card", "claims": "six-card", "table": "six-card"}
USUAL_GAME = 9  # holes
FEWEST_HOLES = 100
MOST_HOLES = 10**9
REPORT = "report.html"
CARD_PAGE = "card.html"
CARD_FILE = "card.toml"
_MOVES = {action.name.lower(): action for action in Action if action != Action.SLOT}

Chooser = Action | Callable[[Any], Any]
"""A move to play out: one action, or a function from a view to an action for each of its games."""


@dataclass(frozen=True)
class Request:
    name: str
    agent: Spec | None  # None for the strongest that fits the time
    holes: int | None
    chosen_rules: bool  # and not the study's own
    against: Spec | None = None  # the opponents, if they do not play as the agent does


def why_no_choice_of_closing(rules: Rules) -> str | None:
    if rules.knock == "never" and rules.placed == "down" and rules.flip_on_discard in ("never", "forced"):
        return 'With knock = "never", placed = "down" and no optional flip, a player never chooses when to close.'
    return why_holes_cannot_end(rules)


def checked_request(
    name: str, config: RunConfig, agent: AgentLike, holes: int | None, chosen_rules: bool, against: AgentLike
) -> Request:
    if name == "knock" and (why := why_no_choice_of_closing(config.rules)):
        raise GolfError(f"This study does not apply. {why} Change one of those rules, or run another study.")
    count = None if holes is None else whole_number("holes", holes, FEWEST_HOLES, MOST_HOLES)
    config.check_out([REPORT, *[CARD_PAGE, CARD_FILE] * (name == "card")])
    player, opponent = (None if each is None else parse_agent(each) for each in (agent, against))
    return Request(name, player, count, chosen_rules, opponent)


def checked_moves(play_out: object) -> dict[str, Chooser]:
    """None, or two by their names."""
    if play_out is None:
        return {}
    if isinstance(play_out, str):
        play_out = play_out.replace(",", " ").split()
    if isinstance(play_out, Mapping):
        moves = {str(name): _chooser(move) for name, move in play_out.items()}
    elif isinstance(play_out, Sequence):
        moves = {action.name.lower(): action for action in map(_action_named, play_out)}
    else:
        moves = {}
    if len(moves) != 2:
        example = option("play_out", ["take", "stock"], terminal="--play-out take,stock")
        raise GolfError(f"Two different moves are played out, not {quoted(play_out)}.", "Give " + example + ".")
    return moves


def _chooser(move: Any) -> Chooser:
    function = getattr(move, "act", move)
    return function if callable(function) else _action_named(move)


def _action_named(word: object) -> Action:
    if isinstance(word, Action) and word != Action.SLOT:
        return word
    return _MOVES[checked_choice("move", word, _MOVES)]


def checked_phases(phase: object, moves: Mapping[str, Chooser], rules: Rules) -> list[Phase]:
    """Those in which there can be a row."""
    offered = {each.name.lower(): actions for each, actions in moves_by_phase(rules).items()}
    name = (phase.name if isinstance(phase, Phase) else str(phase)).strip().lower()
    if phase is not None and name not in offered:
        raise unknown(f"phase of {title(rules)}:", phase, offered)
    words = {move for move in moves.values() if isinstance(move, Action)}
    phases = [Phase[each.upper()] for each in (offered if phase is None else [name]) if words <= set(offered[each])]
    if not phases:
        named = {each: [action.name.lower() for action in actions] for each, actions in offered.items() if actions}
        choices = "; ".join(f"{listed(actions, 'or')} in the {each} phase" for each, actions in named.items())
        where = "at one decision" if phase is None else f"in the {name} phase"
        cause = f"Under {title(rules)}, {listed(list(moves))} are never both legal {where}."
        raise GolfError(cause, f"The choices are: {choices}.")
    return phases

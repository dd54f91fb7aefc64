"""Who plays, advises or judges when the user names no agent."""

from collections.abc import Sequence

import numpy as np

from golfsim.agents.learned.coverage import beyond_cover
from golfsim.agents.learned.weights import shipped_weights
from golfsim.agents.loader import shared_agent
from golfsim.agents.trial import clearly_beats
from golfsim.engine.policy import Player
from golfsim.rules.model import Rules
from golfsim.search.measured import Arrays, measured
from golfsim.solver.scope import solves_readily

_MOST_HOLES_ON_TRIAL = 2**17


def default_agent(rules: Rules, players: int, *, may_solve: bool = True, fastest: bool = False) -> str:
    """The strongest built-in agent that is ready for a table: `optimal`, else `learned`, else `expert`.

    The choice rests on the rules and the number of players alone, and never on the cache or on free memory, so that a
    seed gives the same figures on any machine.

    Args:
        may_solve: Whether `optimal` may be chosen, which has to solve the game before its first move.
        fastest: Whether `learned` is to play at its fastest depth, for work in which noise is the larger error.
    """
    if may_solve and solves_readily(rules, players):
        return "optimal"
    if not why_not_learned(rules, players):
        return "learned:ply=0" if fastest else "learned"
    return "expert"


def why_not_learned(rules: Rules, players: int) -> str | None:
    """The start of a sentence, if `expert` is the safer choice. Under house rules, a short trial settles that."""
    weights = shipped_weights(rules, players)
    if weights is None:
        return f"learned was not trained for {beyond_cover(rules)}"
    if not (weights.house_rules or weights.family):
        return None
    seated = [shared_agent("learned:ply=0"), *[shared_agent("expert")] * (players - 1)]
    return (
        None if measured(_trial, seated, rules)["is_won"] else "learned is not shown to beat expert under these rules"
    )


def _trial(seated: Sequence[Player], rules: Rules) -> Arrays:
    return {"is_won": np.array(clearly_beats(seated[0], seated[1], rules, len(seated), _MOST_HOLES_ON_TRIAL))}

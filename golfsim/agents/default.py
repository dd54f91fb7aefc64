"""Who plays, advises or judges when the user names no agent."""

from golfsim.agents.learned.weights import shipped_weights
from golfsim.rules.model import Rules
from golfsim.solver.solution import solves_readily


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
    if shipped_weights(rules, players):
        return "learned:ply=0" if fastest else "learned"
    return "expert"

"""A check that users can run on their own agent."""

import os
from collections.abc import Iterable, Mapping

from golfsim.agents.loader import load_agent
from golfsim.agents.spec import AgentLike, Spec, parse_agent
from golfsim.engine.batch import BatchState
from golfsim.errors import GolfError, whole_number
from golfsim.rules.model import PRESETS, Rules, RulesLike
from golfsim.rules.moves import Phase
from golfsim.rules.wording import title

_MOST_HOLES = 100_000


def check_agent(
    agent: AgentLike,
    *,
    rules: RulesLike | Iterable[RulesLike] = PRESETS,
    players: int | Iterable[int] = (2, 3, 8),
    holes: int = 20,
) -> None:
    """Raises `GolfError` unless the agent keeps the contract, under each rule set and player count.

    It must give a legal move in every position, against wayward opponents too, and the same moves
    when it meets the same holes again, so that a seed repeats a result.

    Args:
        agent: Anything that `simulate` accepts as one.
        rules: A rule set, or several. By default, every preset.
        players: A player count, or several.
        holes: How many to play at each table.
    """
    spec = parse_agent(agent)
    holes = whole_number("holes", holes, 1, _MOST_HOLES)
    for source in [rules] if isinstance(rules, Rules | str | os.PathLike | Mapping) else rules:
        loaded = Rules.load(source)
        for count in players if isinstance(players, Iterable) else [players]:
            try:
                first, second = (_moves(spec, loaded, count, holes, salt) for salt in range(2))
                if first != second:
                    raise GolfError(
                        f"The agent {spec.name} played the same holes in two ways, so a seed would not repeat its "
                        "results. Take any randomness from view.noise, and keep memory by view.hole_id."
                    )
            except GolfError as error:
                raise error.within(f"Under {title(loaded)}, with {count} players: ") from error.__cause__


def _moves(spec: Spec, rules: Rules, players: int, holes: int, salt: int) -> list[int]:
    """The agent's moves in the last seat, where it also meets holes that others have closed."""
    seated = [*[load_agent("greedy:epsilon=0.2")] * (players - 1), load_agent(spec)]
    batch = BatchState(rules, players, holes, seed=0, salt=salt)
    moves = []
    batch.seat(seated, stops=list(Phase))
    batch.queue(range(holes))
    for decision in batch.decisions():
        actions = seated[decision.seat].act(decision.view)
        moves += actions.tolist()
        batch.move(decision.games, actions)
    return moves

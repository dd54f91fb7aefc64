"""Compiling before the first tap, and knowing when it is going on."""

from contextlib import AbstractContextManager

from numba.core import event

from golfsim.advice.analysis import analyse
from golfsim.advice.hints import quick_hint
from golfsim.advice.question import Question
from golfsim.agents.loader import shared_agent
from golfsim.agents.spec import parse_agent
from golfsim.interactive.following import FollowedGame
from golfsim.rules.model import Rules
from golfsim.runs.config import RunConfig

_OPENING = ("card 5", "open a1", "card K", "open b1", "card 9", "open a1", "card 3", "open b1", "card 7")


class CompilerWatch(event.Listener):  # type: ignore[misc]
    """Numba holds one lock both to compile and to load what it compiled before."""

    def __init__(self) -> None:
        self._holders: list[None] = []

    @property
    def is_compiling(self) -> bool:
        return bool(self._holders)

    def on_start(self, _: event.Event) -> None:
        self._holders.append(None)

    def on_end(self, _: event.Event) -> None:
        del self._holders[-1:]


def watching_the_compiler(watch: CompilerWatch) -> AbstractContextManager[None]:
    return event.install_listener("numba:compiler_lock", watch)  # type: ignore[no-any-return]


def warm_up() -> None:
    """Rules are data, so the kernels of one game serve for all. This one has no secrets, which are slow to learn."""
    rules = Rules.load("six-card")
    shared_agent("learned").policy(rules, 2)  # first, as it has the engine compiled on a second core meanwhile
    game = FollowedGame(rules, 2, me=0)
    for step in _OPENING:
        game.play(step)
    config = RunConfig(game.rules, game.players, seed=0)
    quick_hint(game.view(), config)
    for agent in ("learned", "expert"):
        analyse(game.view(), Question(agent=parse_agent(agent), seconds=0.001), config)

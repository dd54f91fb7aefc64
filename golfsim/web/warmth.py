"""Compiling before the first tap, and knowing when it is going on."""

from numba.core import event

from golfsim.advice.advise import advice_on
from golfsim.advice.question import Question
from golfsim.agents.spec import parse_agent
from golfsim.interactive.following import FollowedGame
from golfsim.interactive.hints import quick_hint
from golfsim.rules.model import Rules
from golfsim.runs.config import RunConfig


class _Compiler(event.Listener):  # type: ignore[misc]
    """Numba holds one lock both to compile and to load what it compiled before."""

    def __init__(self) -> None:
        self.holders: list[None] = []

    def on_start(self, _: event.Event) -> None:
        self.holders.append(None)

    def on_end(self, _: event.Event) -> None:
        del self.holders[-1:]


_compiler = _Compiler()
event.register("numba:compiler_lock", _compiler)


def is_compiling() -> bool:
    return bool(_compiler.holders)


def warm_up() -> None:
    """Rules are data, so the kernels of one game serve for all."""
    game = FollowedGame(Rules.load("four-card"), 2, me=0)
    for step in ("card 5", "open a2", "card K", "open b2", "card 9"):
        game.play(step)
    quick_hint(game.view())
    for agent in ("learned", "expert"):
        question = Question(agent=parse_agent(agent), seconds=0.001)
        advice_on(game.view(), RunConfig(game.rules, game.players, seed=0), question)

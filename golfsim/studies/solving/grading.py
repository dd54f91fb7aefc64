"""An agent's loss against perfect play: the sum, over its decisions, of the best move's exact value less its own.

On average that equals the agent's deficit to `optimal`, but it has none of the luck of the cards.
"""

import threading
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from golfsim.advice.judge import Judge
from golfsim.advice.wording import on_one_line
from golfsim.agents.base import Agent
from golfsim.agents.loader import load_agent
from golfsim.agents.spec import Spec
from golfsim.engine.batch import BatchState
from golfsim.engine.effects import effects_of
from golfsim.engine.rows import Ints
from golfsim.engine.state import NONE
from golfsim.engine.view import View
from golfsim.rules.moves import Phase, move_name
from golfsim.rules.wording import as_options
from golfsim.runs.chunks import AbandonedError
from golfsim.runs.config import Progress, RunConfig
from golfsim.runs.duplicate import deals_for
from golfsim.runs.match import Match
from golfsim.runs.runner import Runner
from golfsim.shell import command_line
from golfsim.solver.size import PLAYERS
from golfsim.stats.estimates import Estimate
from golfsim.stats.sums import Chunk, Sums

KINDS = ("opening", "draw", "placing", "closing")
_OPENING, _DRAW, _PLACING, _CLOSING = range(len(KINDS))
_KIND_OF_PHASE = {Phase.OPEN: _OPENING, Phase.DRAW: _DRAW, Phase.PLACE: _PLACING, Phase.FLIP: _PLACING}
_GRAIN = 2**20  # losses are counted in this fraction of a stroke, so that sums are exact in any order
_USUAL_HOLES = 200_000
_AT_ONCE = 8192  # deals
_WORST_SHOWN = 5
_DEALS_SEARCHED = 100_000  # for the worst positions


@dataclass(frozen=True)
class _Mistake:
    loss: float
    deal: int
    seat: int
    turn: int
    kind: str
    position: str
    played: str
    better: str
    command: str  # which shows it


def _mistake(loss: float, deal: int, seat: int, game: View, kind: str, played: int, best: int) -> _Mistake:
    return _Mistake(
        loss,
        deal,
        seat,
        turn=int(game.turn[0]) + 1,
        kind=kind,
        position=on_one_line(game),
        played=move_name(played, game.phase, game.rules),
        better=move_name(best, game.phase, game.rules),
        command=_advise_command(game),
    )


def _advise_command(game: View) -> str:
    mine, theirs = game.grids()
    words = [*as_options(game.rules), "--me", mine, "--opponent", theirs]
    if game.phase == Phase.PLACE:
        words += ["--taken" if game.taken[0] else "--drawn", game.ranks[game.held[0]]]
    else:
        words += ["--top", game.ranks[game.top[0]]]
    words += {Phase.OPEN: ["--open"], Phase.FLIP: ["--flip"], Phase.KNOCK: ["--knock"]}.get(game.phase, [])
    words += ["--last-turn"] * bool(game.closer[0] != NONE)
    return command_line("advise", *words, "--turn", str(game.turn[0] + 1))


@dataclass(frozen=True)
class Graded:
    agent: str
    holes: int
    capped: int
    losses: dict[str, Estimate]  # strokes a hole: "loss" in all, and then each kind
    worst: list[_Mistake]

    def to_dict(self) -> dict[str, Any]:
        row = {"agent": self.agent, "holes": self.holes, "capped": self.capped}
        for name, loss in self.losses.items():
            row |= loss.columns(name)
        return row | {"worst": [asdict(mistake) for mistake in self.worst]}


def grade(runner: Runner, config: RunConfig, spec: Spec, holes: int | None, progress: Progress | None) -> Graded:
    """Plays an agent against `optimal`, and adds up what its decisions give up."""
    agent = load_agent(spec)
    agent.policy(config.rules, PLAYERS)  # which refuses weights for another game, before any play
    deals = deals_for(holes or min(agent.default_holes, _USUAL_HOLES), PLAYERS)
    judge = Judge(config.rules, PLAYERS, "optimal")

    def work(span: range, stop: threading.Event) -> Chunk:
        lost = _Losses(span)
        for seat in range(PLAYERS):
            lost.play(config, agent, judge, seat, stop)
        return Chunk(len(span), lost.sums(), lists={"worst": [asdict(mistake) for mistake in _worst_of(lost.worst)]})

    sums = runner.add_up(work, range(deals), Match(config, [agent]).pace_in_python(_AT_ONCE), progress)
    losses = {}
    for name, total, squares in zip(("loss", *KINDS), sums["losses"], sums["squares"], strict=True):
        base = PLAYERS * _GRAIN
        loss = Estimate.of_ratio(deals, total, deals * base, squares, total * base, deals * base**2)
        losses[name] = loss.as_exact() if spec.name == "optimal" else loss.as_loss(config.rules.card_sd)
    worst = _worst_of(_Mistake(**fields) for fields in runner.total.lists.get("worst", ()))
    return Graded(spec.name, PLAYERS * deals, int(sums["capped"][0]), losses, worst)


def _worst_of(mistakes: Iterable[_Mistake]) -> list[_Mistake]:
    """The first with each of the largest losses, as a position and its mirror image lose the same.

    Every chunk sends its own worst, so the worst of those do not depend on how the deals were split.
    """
    by_loss: dict[float, _Mistake] = {}
    for mistake in sorted(mistakes, key=lambda each: (-each.loss, each.deal, each.seat, each.turn)):
        by_loss.setdefault(mistake.loss, mistake)
    return list(by_loss.values())[:_WORST_SHOWN]


class _Losses:
    """The losses of some deals, each played from both seats."""

    def __init__(self, deals: range) -> None:
        self._deals = np.arange(deals.start, deals.stop)
        self._lost = np.zeros((len(KINDS), len(deals)), np.int64)
        self._capped = 0
        self.worst: list[_Mistake] = []

    def play(self, config: RunConfig, agent: Agent, judge: Judge, seat: int, stop: threading.Event) -> None:
        batch = BatchState(config.rules, PLAYERS, len(self._deals), config.seed, salt=seat)
        batch.seat([None, judge.agent] if seat == 0 else [judge.agent, None])
        if agent.history:
            batch.keep_history()
        batch.start(batch.everyone, self._deals)
        for decision in batch.decisions():
            if stop.is_set():
                raise AbandonedError
            actions = agent.act(decision.view)
            view = decision.view  # a new one, as the agent's was its own to change
            grades = judge.grade(view, actions)
            grains = np.round(grades.loss * _GRAIN).astype(np.int64)
            kinds = _kinds(view, actions, grades.best)
            self._lost[kinds, decision.games] += grains

            deals = self._deals[decision.games]
            least = self.worst[-1].loss * _GRAIN if len(self.worst) == _WORST_SHOWN else 1
            losses, firsts = np.unique(np.where(deals < _DEALS_SEARCHED, grains, 0), return_index=True)
            for game in firsts[losses >= least][-_WORST_SHOWN:]:
                place = float(grains[game] / _GRAIN), int(deals[game]), seat
                self.worst.append(_mistake(*place, view[game], KINDS[kinds[game]], actions[game], grades.best[game]))
            self.worst = _worst_of(self.worst)
            batch.move(decision.games, actions)
        self._capped += int(batch.truth().capped.sum())

    def sums(self) -> Sums:
        lost = np.vstack([self._lost.sum(axis=0), self._lost]).astype(object)
        return {"losses": lost.sum(axis=1), "squares": (lost**2).sum(axis=1), "capped": np.array([self._capped])}


def _kinds(view: View, played: Ints, best: Ints) -> Ints:
    """A decision is about closing if one of the two moves closes the hole and the other does not."""
    closes = effects_of(view).closes
    games = np.arange(view.n)
    return np.where(closes[games, played] != closes[games, best], _CLOSING, _KIND_OF_PHASE.get(view.phase, _CLOSING))

"""An agent's loss against perfect play: the sum, over its decisions, of the best move's exact value less its own.

On average that equals the agent's deficit to `optimal`, but it has none of the luck of the cards.
"""

import json
import threading
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from golfsim.advice.wording import on_one_line
from golfsim.agents.base import Agent
from golfsim.agents.loader import load_agent
from golfsim.agents.spec import Spec
from golfsim.engine.batch import BatchState
from golfsim.engine.rows import Ints
from golfsim.engine.state import NONE
from golfsim.engine.view import Flags, View
from golfsim.rules.moves import Action, Phase, move_name
from golfsim.rules.wording import as_options
from golfsim.runs.chunks import AbandonedError
from golfsim.runs.config import Progress, RunConfig
from golfsim.runs.duplicate import deals_for
from golfsim.runs.match import Match
from golfsim.runs.runner import Runner
from golfsim.shell import command_line
from golfsim.solver.policy import TIE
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
_WORST = "worst "  # starts the name of a sum that only carries one of them


@dataclass(frozen=True, order=True)
class _Mistake:
    gain: int  # in grains, so the worst comes first
    deal: int
    seat: int
    turn: int
    view: View = field(compare=False)
    played: int = field(compare=False)
    best: int = field(compare=False)
    kind: int = field(compare=False)

    def to_dict(self) -> dict[str, Any]:
        phase, columns = self.view.phase, self.view.rules.columns
        return {
            "loss": -self.gain / _GRAIN,
            "deal": self.deal,
            "seat": self.seat,
            "turn": self.turn + 1,
            "kind": KINDS[self.kind],
            "position": on_one_line(self.view),
            "played": move_name(self.played, phase, columns),
            "better": move_name(self.best, phase, columns),
            "command": _advise_command(self.view),
        }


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


def grade(runner: Runner, spec: Spec, holes: int | None, progress: Progress | None) -> dict[str, Any]:
    """The agent's loss a hole, in all and by kind of decision, and its worst positions."""
    config, optimal = runner.config, load_agent("optimal")
    agent = load_agent(spec)
    agent.policy(config.rules, PLAYERS)  # which refuses weights for another game, before any play
    deals = deals_for(holes or min(agent.default_holes, _USUAL_HOLES), PLAYERS)

    def work(span: range, stop: threading.Event) -> Chunk:
        book = _Book(span)
        for seat in range(PLAYERS):
            book.play(config, agent, optimal, seat, stop)
        return Chunk(len(span), book.sums())

    pace = Match(config, [agent]).pace
    largest = min(pace.largest, _AT_ONCE)
    # Each step through Python costs the same for few holes as for many, so a fast agent's chunks stay large.
    smallest = min(max(agent.default_holes // 100, 1), largest)
    sums = runner.add_up(work, range(deals), replace(pace, smallest=smallest, largest=largest), progress)
    row = {"agent": spec.name, "holes": PLAYERS * deals, "capped": int(sums["capped"][0])}
    for name, total, squares in zip(("loss", *KINDS), sums["losses"], sums["squares"], strict=True):
        base = PLAYERS * _GRAIN
        loss = Estimate.of_ratio(deals, total, deals * base, squares, total * base, deals * base**2)
        row |= (loss.as_exact() if spec.name == "optimal" else loss.as_loss(config.rules.card_sd)).columns(name)
    return row | {"worst": _worst_of(sums)}


class _Book:
    """The losses of some deals, each played from both seats."""

    def __init__(self, deals: range) -> None:
        self._deals = np.arange(deals.start, deals.stop)
        self._lost = np.zeros((len(KINDS), len(deals)), np.int64)
        self._capped = 0
        self._worst: dict[int, _Mistake] = {}  # by its gain, which is the same for a position and its mirror image

    def play(self, config: RunConfig, agent: Agent, optimal: Agent, seat: int, stop: threading.Event) -> None:
        batch = BatchState(config.rules, PLAYERS, len(self._deals), config.seed, salt=seat)
        batch.seat([None, optimal] if seat == 0 else [optimal, None])
        if agent.history:
            batch.keep_history()
        batch.start(batch.everyone, self._deals)
        for decision in batch.decisions():
            if stop.is_set():
                raise AbandonedError
            actions, view = agent.act(decision.view), decision.view  # the agent's view is its own to change
            values = optimal.values(view)
            best = values.argmax(axis=1)
            loss = values.max(axis=1) - values[np.arange(view.n), actions]
            grains = np.where(loss > 2 * TIE, np.round(loss * _GRAIN), 0).astype(np.int64)
            kinds = _kinds(view, actions, best)
            self._lost[kinds, decision.games] += grains
            self._note_worst(view, self._deals[decision.games], seat, grains, actions, best, kinds)
            batch.move(decision.games, actions)
        self._capped += int((batch.truth().closer == NONE).sum())

    def _note_worst(self, view: View, deals: Ints, seat: int, grains: Ints, *moves_and_kinds: Ints) -> None:
        losses, firsts = np.unique(np.where(deals < _DEALS_SEARCHED, grains, 0), return_index=True)
        for game in firsts[losses > 0][-_WORST_SHOWN:]:
            place = (-int(grains[game]), int(deals[game]), seat, int(view.turn[game]))
            mistake = _Mistake(*place, view[game], *(int(column[game]) for column in moves_and_kinds))
            self._worst[mistake.gain] = min(mistake, self._worst.get(mistake.gain, mistake))
        self._worst = dict(sorted(self._worst.items())[:_WORST_SHOWN])

    def sums(self) -> Sums:
        lost = np.vstack([self._lost.sum(axis=0), self._lost]).astype(object)
        worst = {_WORST + json.dumps(mistake.to_dict()): np.zeros(1) for mistake in self._worst.values()}
        return {
            "losses": lost.sum(axis=1),
            "squares": (lost**2).sum(axis=1),
            "capped": np.array([self._capped]),
        } | worst


def _kinds(view: View, played: Ints, best: Ints) -> Ints:
    """A decision is about closing if one of the two moves closes the hole and the other does not."""
    closes, games = _closes(view), np.arange(view.n)
    return np.where(closes[games, played] != closes[games, best], _CLOSING, _KIND_OF_PHASE.get(view.phase, _CLOSING))


def _closes(view: View) -> Flags:
    """(n, actions)."""
    face_down = ~view.face_up[:, 0]
    on_last = (face_down.sum(axis=1) == 1) & (view.closer == NONE)
    closes = np.zeros_like(view.legal)
    closes[:, Action.KNOCK] = True
    closes[:, Action.DISCARD] = on_last & (view.rules.flip_on_discard == "forced")
    closes[:, Action.SLOT :] = face_down & on_last[:, None]
    return closes


def _worst_of(sums: Sums) -> list[dict[str, Any]]:
    """Every chunk sent its own worst, so these do not depend on how the deals were split."""
    rows = [json.loads(name.removeprefix(_WORST)) for name in sums if name.startswith(_WORST)]
    by_loss: dict[float, dict[str, Any]] = {}
    for row in sorted(rows, key=lambda row: (-row["loss"], row["deal"], row["seat"], row["turn"])):
        by_loss.setdefault(row["loss"], row)
    return list(by_loss.values())[:_WORST_SHOWN]

"""Playing holes with the network, and working out what each afterstate turned out to be worth.

That worth is the TD(λ) return, with the luck taken out: the network values every card that a draw
could give, so how much better than average the real one was is known, and averages 0. The same
goes for a face-down card that is thrown on the pile.
"""

from dataclasses import dataclass

import numpy as np

from golfsim.agents.base import Agent
from golfsim.agents.learned.agent import stroke_unit
from golfsim.engine.batch import BatchState, Decision
from golfsim.engine.features.margins import Floats, margins
from golfsim.engine.policy import Policy
from golfsim.engine.rows import Ints
from golfsim.engine.simd import LANES
from golfsim.engine.view import Flags
from golfsim.learning.examples import Examples, describe, joined
from golfsim.rules.model import Rules
from golfsim.rules.moves import Action, Phase

# Temperatures, in units of a card's spread, each with the share of decisions that are made at it or a higher one.
_EXPLORATION = ((0.2, 0.2), (2.5, 0.015))
# Twins teach each other one way to knock, and nothing of any other. So some players are given a habit. Where a
# knock risks a penalty, they are slow to make one. Elsewhere twins would wait for ever, so they tire of waiting.
_PATIENT_SHARE, _MOST_PATIENCE = 0.3, 4  # of the players; units
_RESTLESS_SHARE, _MOST_UNREST = 0.9, 0.12  # of the players; units for each turn played
_KNOCK_IN_REACH = 2.5  # units behind the best move
_FEWEST_TO_FORK = 16
_REDEALS = 24


@dataclass(frozen=True)
class _Step:
    seat: int
    phase: Phase
    lanes: Ints
    value: Floats  # of the move made
    windfall: Floats  # what the draw's luck and exploration added to it
    forgone: Floats  # by a habit
    top_luck: Floats  # at a draw
    threw_blind: Flags  # whether the move put a card on the pile that nobody had seen
    described: Ints  # which of the lanes have an example
    examples: Examples | None


@dataclass
class SelfPlay:
    """Some holes, with the network in every seat or, against an `opponent`, in seat 0 alone."""

    rules: Rules
    players: int
    policy: Policy
    opponent: Agent | None
    seed: int
    trace_decay: float  # λ, for each turn

    def play(self, deals: range) -> Examples:
        self._random = np.random.default_rng([self.seed, deals.start])
        self._unit, self._examples = stroke_unit(self.rules), list[Examples]()
        batch, lanes = BatchState(self.rules, self.players, len(deals), self.seed), np.arange(len(deals))
        # The deal and the first move pass round the table, so that seat 0 meets every place in the order.
        self._seat(batch).start(lanes, deals.start + lanes, first_seats=lanes % self.players)
        self._habits = self._random.random((2, len(deals), self.players))
        self._finish(batch, for_real=True)
        return joined(self._examples)

    def _seat(self, batch: BatchState) -> BatchState:
        batch.seat([None, *[self.opponent] * (self.players - 1)], stops=list(Phase))
        return batch

    def _finish(self, batch: BatchState, for_real: bool) -> Floats:
        """Plays the holes to their end, and gives each seat's margin there, without the luck."""
        steps, foreseen = [], np.zeros(batch.size)
        for decision in batch.decisions():
            snapshot, lanes, phase = decision.snapshot, decision.games, decision.snapshot.phase
            worth, card_worth, top_luck = snapshot.action_values(self.policy)
            ours = not (self.opponent and decision.seat)
            liked, games = worth.copy(), np.arange(len(lanes))
            liked[:, Action.KNOCK] += self._keenness(decision) if for_real and not self.opponent else 0
            if self.opponent and not ours:
                actions = self.opponent.act(decision.view)
            else:
                actions = self._explore(liked) if for_real else liked.argmax(axis=1)
            best, meant, value = worth.max(axis=1), worth[games, liked.argmax(axis=1)], worth[games, actions]
            windfall = (value if ours else meant) - (foreseen[lanes] if phase == Phase.PLACE else meant)

            examples, described = None, np.flatnonzero(actions > Action.TAKE)
            if ours and for_real and len(described):
                examples = describe(snapshot.of_games(described), self.policy, actions[described])
            if ours and for_real and self.rules.knock != "never" and phase in (Phase.DRAW, Phase.KNOCK):
                self._try_knocking(batch, decision, best - worth[:, Action.KNOCK], actions)
            batch.move(lanes, actions)
            if phase == Phase.DRAW:
                foreseen[lanes] = np.where(actions == Action.STOCK, _mean_draw(batch, lanes, card_worth), value)
            blind = _threw_blind(batch, decision, actions)
            steps.append(
                _Step(decision.seat, phase, lanes, value, windfall, best - meant, top_luck, blind, described, examples)
            )
        return self._look_back(steps, final_margins(batch), self.trace_decay if for_real else 1)

    def _keenness(self, decision: Decision) -> Floats:
        """The strokes that each mover's habit adds to a knock."""
        roll, strength = self._habits[:, decision.games, decision.seat]
        if self.rules.penalises:
            return np.asarray((roll < _PATIENT_SHARE) * strength * -_MOST_PATIENCE * self._unit)
        return np.asarray((roll < _RESTLESS_SHARE) * strength * _MOST_UNREST * self._unit * decision.view.turn)

    def _explore(self, worth: Floats) -> Ints:
        actions, roll = worth.argmax(axis=1), self._random.random(len(worth))
        for temperature, share in _EXPLORATION:
            games = np.flatnonzero(roll < share)
            noise = self._random.gumbel(size=(len(games), worth.shape[1])) * temperature * self._unit
            actions[games] = (worth[games] + noise).argmax(axis=1)
        return np.asarray(actions)

    def _try_knocking(self, batch: BatchState, decision: Decision, shortfall: Floats, actions: Ints) -> None:
        """Knocks are rare, so some that were not made are played out on a copy."""
        chance = np.where(shortfall < _KNOCK_IN_REACH * self._unit, 0.6, 0.1) / (self.players - 1)
        unmade = decision.view.legal[:, Action.KNOCK] & (actions != Action.KNOCK)
        chosen = np.flatnonzero(unmade & (self._random.random(len(actions)) < chance))
        if len(chosen) < _FEWEST_TO_FORK:
            return
        copy, lanes = self._seat(batch.branch(decision.games[chosen], salt=1)), np.arange(len(chosen))
        copy.move(lanes, np.full(len(lanes), Action.KNOCK))
        snapshot = decision.snapshot.of_games(chosen)
        examples = describe(snapshot, self.policy, Action.KNOCK)
        examples.margin[:] = self._finish(copy, for_real=False)[lanes, decision.seat]
        self._examples.append(examples)

    def _look_back(self, steps: list[_Step], returns: Floats, trace_decay: float) -> Floats:
        top_luck = np.zeros(len(returns))
        for step in reversed(steps):
            lanes, seat = step.lanes, step.seat
            if step.phase == Phase.DRAW:
                top_luck[lanes] = step.top_luck
            elif step.phase == Phase.PLACE:
                self._take_back(returns, lanes, (seat + 1) % self.players, top_luck[lanes] * step.threw_blind)
            if step.examples:
                step.examples.margin[:] = returns[lanes[step.described], seat]
                self._examples.append(step.examples)
            if step.phase == Phase.PLACE:
                returns[lanes, seat] += (1 - trace_decay) * (step.value - returns[lanes, seat])
            self._take_back(returns, lanes, seat, step.windfall)
            returns[lanes, seat] += step.forgone  # the others really gained it, so it is theirs to keep
        return returns

    def _take_back(self, returns: Floats, lanes: Ints, seat: int, gain: Floats) -> None:
        """One seat's gain was the others' loss."""
        returns[lanes] += gain[:, None] / (self.players - 1)
        returns[lanes, seat] -= gain * self.players / (self.players - 1)


def final_margins(batch: BatchState) -> Floats:
    """(games, players), without the luck of the cards that nobody had seen."""
    strokes = batch.final_scores(_REDEALS).array["strokes"][:, : batch.players]
    means = strokes.reshape(-1, _REDEALS, batch.players, LANES).mean(axis=1)
    return margins(means.swapaxes(1, 2).reshape(-1, batch.players)[: batch.size])


def _mean_draw(batch: BatchState, lanes: Ints, card_worth: Floats) -> Floats:
    """Over the stock as it really was. The mover's own mean would count the low cards that others have hidden."""
    truth = batch.truth(lanes)
    counts = truth.stock
    counts[np.arange(len(lanes)), truth.held] += not batch.rules.endless
    return np.asarray((counts * card_worth).sum(axis=1) / counts.sum(axis=1))


def _threw_blind(batch: BatchState, decision: Decision, actions: Ints) -> Flags:
    if decision.snapshot.phase != Phase.PLACE:
        return np.zeros(len(actions), bool)
    games, slots, rules = np.arange(len(actions)), np.maximum(actions - Action.SLOT, 0), batch.rules
    blind = (actions >= Action.SLOT) & (decision.snapshot.read("status", 1, rules.slots)[games, 0, slots] == 0)
    if rules.remove_matches:  # a column that left the grid would have covered it
        blind &= batch.truth(decision.games).cards[games, decision.seat, slots] >= 0
    return np.asarray(blind)

"""Playing holes with the network, and working out what each afterstate turned out to be worth.

That worth is the TD(λ) return, with the luck taken out: the network values every card that a draw
could give, so how much better than average the real one was is known. The same goes, more roughly,
for a face-down card that comes to light. Each is measured by values that were fixed before the card
was seen, so it averages exactly 0. Any other would bias every target before it.
"""

from dataclasses import dataclass, replace

import numpy as np

from golfsim.agents.base import Agent
from golfsim.agents.learned.packing import PackedNetwork
from golfsim.agents.learned.rule_features import rank_sd
from golfsim.agents.learned.workspace import ILLEGAL, PATIENCE
from golfsim.engine.batch import BatchState, Decision
from golfsim.engine.features.margins import Floats, margins
from golfsim.engine.policy import Policy
from golfsim.engine.rows import Ints
from golfsim.engine.simd import LANES
from golfsim.engine.snapshot import Snapshot
from golfsim.engine.state import NONE
from golfsim.engine.view import View, snapshot_of
from golfsim.learning.examples import Afterstates, Choices, describe, describe_choices, joined
from golfsim.rules.model import Rules
from golfsim.rules.moves import Action, Phase
from golfsim.search.rollout import Counting, rollout
from golfsim.search.worlds import TrueWorlds

# Temperatures, in units of a card's spread, each with the share of decisions that are made at it or a higher one.
_EXPLORATION = ((0.1, 0.3), (2.5, 0.02))
_KNOCK_IN_REACH = 1.5  # units behind the best move
_FEWEST_TO_FORK = 32
_REDEALS = 192
_CHOICES_KEPT = 0.4  # of the decisions, for the policy head
_RIVAL_TEMPERATURE = 0.25  # units
_SAME = 1e-4  # strokes between like slots


@dataclass(frozen=True)
class _Step:
    seat: int
    phase: Phase
    lanes: Ints
    value: Floats  # of the move made
    exploration_cost: Floats  # what exploring added to it, which is at most 0
    luck: Floats  # of the card that the move brought to light
    described: Ints  # which of the lanes have an example
    examples: Afterstates | None


@dataclass
class SelfPlay:
    """Some holes, with the network in every seat or, against an `opponent`, in seat 0 alone."""

    rules: Rules
    players: int
    network: PackedNetwork
    opponent: Agent | None
    seed: int
    trace_decay: float  # λ, for each turn

    def play(self, deals: range) -> tuple[Afterstates, Choices]:
        self._random = np.random.default_rng([self.seed, deals.start])
        self._card_sd = rank_sd(self.rules)
        self._policy = self.network.one_ply(thorough=True)
        self._afterstates = list[Afterstates]()
        self._choices = list[Choices]()
        batch = BatchState(self.rules, self.players, len(deals), self.seed)
        lanes = np.arange(len(deals))
        # The deal and the first move pass round the table, so that seat 0 meets every place in the order.
        batch.seat([None, *[self.opponent] * (self.players - 1)], stops=list(Phase))
        batch.start(lanes, deals.start + lanes, first_seats=lanes % self.players)
        self._td_lambda_returns(self._steps(batch), final_margins(batch, _REDEALS))
        rows = joined(self._afterstates)
        return rows.only(rows.stage != NONE), joined(self._choices)

    def _steps(self, batch: BatchState) -> list[_Step]:
        """Plays the holes to their end."""
        steps = []
        for decision in batch.decisions():
            snapshot = decision.snapshot
            worth, card_worth = snapshot.action_values(self._policy)
            is_ours = not (self.opponent and decision.seat)
            actions = self.opponent.act(decision.view) if self.opponent and not is_ours else self._explore(worth)
            value = worth[np.arange(len(actions)), actions]
            exploration_cost = (value - worth.max(axis=1)) * is_ours

            examples = None
            described = np.flatnonzero(actions > Action.TAKE)
            if is_ours:
                if len(described):
                    examples = describe(snapshot.of_games(described), self._policy, actions[described])
                self._note_what_was_not_played(batch, decision, worth, actions)
            luck = _move_with_luck(batch, decision, actions, card_worth)
            steps.append(
                _Step(decision.seat, snapshot.phase, decision.games, value, exploration_cost, luck, described, examples)
            )
        return steps

    def _explore(self, worth: Floats) -> Ints:
        actions = worth.argmax(axis=1)
        roll = self._random.random(len(worth))
        for temperature, share in _EXPLORATION:
            games = np.flatnonzero(roll < share)
            actions[games] = self._with_gumbel_noise(worth[games], temperature).argmax(axis=1)
        return np.asarray(actions)

    def _with_gumbel_noise(self, worth: Floats, temperature: float) -> Floats:
        return worth + self._random.gumbel(size=worth.shape) * temperature * self._card_sd

    def _note_what_was_not_played(self, batch: BatchState, decision: Decision, worth: Floats, actions: Ints) -> None:
        snapshot = decision.snapshot
        if snapshot.phase == Phase.DRAW and not self.network.reads_ranks:  # which always tries every card
            draws = describe(snapshot, self._policy, np.full(len(worth), Action.STOCK))
            draws.margin[:] = worth[:, Action.STOCK]
            self._afterstates.append(draws)
        if self.rules.knock != "never" and snapshot.phase in (Phase.DRAW, Phase.KNOCK):
            self._try_knocking(batch, decision, worth.max(axis=1) - worth[:, Action.KNOCK], actions)
        if not self._choices or self._random.random() < _CHOICES_KEPT:
            self._note_choices(snapshot, worth)

    def _note_choices(self, snapshot: Snapshot, worth: Floats) -> None:
        """The best move, and another that the policy head is apt to choose instead."""
        guesses = self._with_gumbel_noise(snapshot.action_values(self.network.policy_only()).action, _RIVAL_TEMPERATURE)
        others = (worth > ILLEGAL / 2) & (worth < worth.max(axis=1, keepdims=True) - _SAME)
        actions = np.column_stack([worth.argmax(axis=1), np.where(others, guesses, -np.inf).argmax(axis=1)])
        games = np.flatnonzero(others.any(axis=1) & (snapshot.read("turns", 1)[:, 0] <= PATIENCE))
        values = np.take_along_axis(worth, actions, axis=1)
        self._choices.append(describe_choices(snapshot.of_games(games), self._policy, actions[games], values[games]))

    def _try_knocking(self, batch: BatchState, decision: Decision, shortfall: Floats, actions: Ints) -> None:
        """Knocks are rare, so some that were not made are played out on a copy."""
        chance = np.where(shortfall < _KNOCK_IN_REACH * self._card_sd, 0.6, 0.1) / (self.players - 1)
        unmade = decision.view.legal[:, Action.KNOCK] & (actions != Action.KNOCK)
        chosen = np.flatnonzero(unmade & (self._random.random(len(actions)) < chance))
        if len(chosen) < _FEWEST_TO_FORK:
            return
        network = _PolicyPlayer(self._policy)
        seated = [network, *[self.opponent or network] * (self.players - 1)]
        counting = replace(Counting.quietest(seated, self.rules, _REDEALS), redeals=_REDEALS)
        worlds = TrueWorlds(batch, decision.games[chosen], decision.seat, salt=1)
        examples = describe(decision.snapshot.of_games(chosen), self._policy, np.full(len(chosen), Action.KNOCK))
        examples.margin[:] = rollout(worlds, [Action.KNOCK], seated, counting).margins[0]
        self._afterstates.append(examples)

    def _td_lambda_returns(self, steps: list[_Step], returns: Floats) -> None:
        """Works back from each seat's final margin, and gives every example its target."""
        for step in reversed(steps):
            lanes, seat = step.lanes, step.seat
            self._take_back(returns, lanes, seat, step.luck)
            if step.examples:
                step.examples.margin[:] = returns[lanes[step.described], seat]
                self._afterstates.append(step.examples)
            if step.phase == Phase.PLACE:
                returns[lanes, seat] += (1 - self.trace_decay) * (step.value - returns[lanes, seat])
            self._take_back(returns, lanes, seat, step.exploration_cost)

    def _take_back(self, returns: Floats, lanes: Ints, seat: int, gain: Floats) -> None:
        """One seat's gain was the others' loss."""
        returns[lanes] += gain[:, None] / (self.players - 1)
        returns[lanes, seat] -= gain * self.players / (self.players - 1)


class _PolicyPlayer(Agent):
    """The network in training, as a player of rollouts."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def policy(self, rules: Rules, players: int) -> Policy:
        return self._policy

    def act(self, view: View) -> Ints:
        return snapshot_of(view).ask(self._policy)


def final_margins(batch: BatchState, redeals: int) -> Floats:
    """(games, players), with less of the luck of the cards that nobody had seen."""
    strokes = batch.final_scores(redeals).array["strokes"][:, : batch.players]
    means = strokes.reshape(-1, redeals, batch.players, LANES).mean(axis=1)
    return margins(means.swapaxes(1, 2).reshape(-1, batch.players)[: batch.size])


def _move_with_luck(batch: BatchState, decision: Decision, actions: Ints, card_worth: Floats) -> Floats:
    """Makes the moves, and gives what each card that they brought to light was worth beyond an average one."""
    snapshot = decision.snapshot
    games = np.arange(len(actions))
    slots = np.maximum(actions - Action.SLOT, 0)
    cards = batch.truth(decision.games).cards[games, decision.seat, slots]
    batch.move(decision.games, actions)
    truth = batch.truth(decision.games)
    if snapshot.phase == Phase.DRAW:
        cards = truth.held
        by_chance = actions == Action.STOCK
    else:
        never_seen = snapshot.read("status", 1, batch.rules.slots)[games, 0, slots] == 0
        reshuffled = snapshot.read("reshuffled", len(batch.rules.ranks)).any(axis=1)
        by_chance = (actions >= Action.SLOT) & never_seen & ~reshuffled
    if snapshot.phase in (Phase.OPEN, Phase.FLIP):
        card_worth = card_worth + _worth_of_pairing(decision.view, slots)
    # The mean is over the stock as it really is. The mover's own would count what others have hidden.
    counts = truth.stock
    counts[games, cards] += not batch.rules.endless
    mean = (counts * card_worth).sum(axis=1) / np.maximum(counts.sum(axis=1), 1)
    return np.where(by_chance, card_worth[games, cards] - mean, 0)


def _worth_of_pairing(view: View, slots: Ints) -> Ints:
    """(games, ranks). The policy's guess at a card's worth does not know the slot, and so misses a match."""
    rules = view.rules
    columns = view.cards[:, 0].reshape(len(slots), rules.rows, rules.columns)
    beside = columns[np.arange(len(slots)), :, slots % rules.columns]
    completes = (beside[:, :, None] == np.arange(len(rules.ranks))).sum(axis=1) == rules.rows - 1
    return np.asarray(completes * ("column" in rules.matches) * view.values)

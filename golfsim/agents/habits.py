"""`knock_at` and `epsilon`: habits that overrule any agent."""

import copy
import dataclasses

from golfsim.agents.base import Agent
from golfsim.agents.random import random_move
from golfsim.engine import rows
from golfsim.engine.chance import random_bits
from golfsim.engine.features.estimate import scaled_estimate, scaled_limit
from golfsim.engine.legality import may_knock
from golfsim.engine.loop import CERTAIN
from golfsim.engine.policy import Policy, Settings
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.sight import NOISE, Sight
from golfsim.engine.simd import Memory, Struct, any_lane, at, call, u32, where
from golfsim.engine.state import KNOCK, KNOCKING, PASS
from golfsim.engine.view import View, snapshot_of
from golfsim.rules.model import Rules

# Keys that turn the agent's own noise into numbers unrelated to it.
_WHETHER, _WHICH = 1, 2


class _Habits(Struct):
    inner: int  # the address of the agent's policy, or 0 if its answer is in the sight already
    inner_settings: int
    knocks: bool
    scaled_knock_at: int
    epsilon: int  # out of CERTAIN


class WithHabits(Agent):
    def __init__(self, inner: Agent, knock_at: float | None = None, epsilon: float = 0) -> None:
        self.inner = inner
        self.knock_at = knock_at
        self.epsilon = epsilon
        self.default_holes = inner.default_holes
        self.fixed_batch = inner.fixed_batch
        self.forget, self.history = inner.forget, inner.history

    def policy(self, rules: Rules, players: int) -> Policy | None:
        inner = self.inner.policy(rules, players)
        return inner and self._around(inner, rules, players)

    def act(self, view: View) -> Ints:
        snapshot = shown = snapshot_of(view)
        if self.knock_at is None or snapshot.phase != KNOCKING:
            if self.knock_at is not None:
                shown = dataclasses.replace(snapshot, sights=copy.copy(snapshot.sights))
                shown.sights.array["knock_barred"] = True
                shown.sights.array["legal"][:, KNOCK] = False
            rows.write(snapshot.sights, "action", snapshot.spots, self.inner.act(View(shown)))
        return snapshot.ask(self._around(None, snapshot.rules, snapshot.players))

    def _around(self, inner: Policy | None, rules: Rules, players: int) -> Policy:
        habits = Memory(_Habits)
        habits.array[0] = (
            *((inner.address, inner.settings.address) if inner else (0, 0)),
            self.knock_at is not None,
            scaled_limit(self.knock_at or 0, rules, players),
            round(self.epsilon * CERTAIN),
        )
        parts, cost = (inner.parts, inner.cost) if inner else (0, 1)
        blind = inner is not None and inner.opens_blind and not self.epsilon
        parts |= NOISE if self.epsilon else 0
        return Policy(decide, habits, parts, blind, cost, may_fail=bool(inner and inner.may_fail), holds=inner)


def decide(rules_address: int, sight_address: int, habits_address: int) -> None:
    rules = at(Rulebook, rules_address, 0)
    sight = at(Sight, sight_address, 0)
    habits = at(_Habits, habits_address, 0)
    offered = may_knock(rules, sight)
    barred = sight.knock_barred
    if habits.knocks and sight.phase == KNOCKING:
        sight.action = PASS
    elif habits.inner:
        sight.knock_barred = barred or habits.knocks
        call(habits.inner, rules, sight, at(Settings, habits.inner_settings, 0))
        sight.knock_barred = barred
    if habits.knocks and any_lane(offered):
        low = scaled_estimate(rules, sight.cards[0]) <= habits.scaled_knock_at
        sight.action = where(offered & low, KNOCK, sight.action)
    if habits.epsilon:
        wayward = (random_bits(sight.noise, u32(_WHETHER)) >> 8) < habits.epsilon
        sight.action = where(wayward, random_move(rules, sight, random_bits(sight.noise, u32(_WHICH))), sight.action)

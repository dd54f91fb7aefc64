"""The hole's last turn. Nobody plays on after it, so each move can be scored with every card that could come to hand.

Where the rules alone say how the unknown cards lie, and they are few, every case is counted and the result is exact.
Otherwise the worlds are a sample.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from golfsim.engine import rows
from golfsim.engine.effects import effects_of
from golfsim.engine.evidence import MODELS
from golfsim.engine.features.margins import Floats
from golfsim.engine.jit import entry
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import Rulebook, rulebook
from golfsim.engine.scoring import score_hole
from golfsim.engine.simd import F64, LANES, U8, Memory, Struct, at, f64, sized
from golfsim.engine.state import DISCARD, NONE, SLOT, STOCK, TAKE, Showdown
from golfsim.engine.view import View
from golfsim.rules.cards import HIDDEN
from golfsim.rules.limits import MAX_RANKS, MAX_SLOTS
from golfsim.rules.moves import Phase
from golfsim.rules.understood import ORIGINAL_KEYS, TURN_KEYS, untaught_keys
from golfsim.search.equity import Equity, MatchEquity
from golfsim.search.results import MARGIN, RESULTS, add_results, by_aim
from golfsim.search.symmetry import like_slots
from golfsim.search.values import Evaluation, MoveValue, standard_error
from golfsim.search.worlds import SampledWorlds

MOST_UNKNOWN = 4  # for every case to be counted
UNDERSTOOD = ORIGINAL_KEYS | TURN_KEYS | {"closer_scores_zero"}
_MOST_WORLDS = 16_384
_PLACES = 10  # so that moves that are level do not differ by a rounding error
_PER_STROKE = 1e-8  # of a chance: less than any one case is worth
_WEIGHT = RESULTS  # summed beside the results


class _Worlds(Showdown):
    weight: F64
    copies: list[U8] = sized(MAX_RANKS)  # of each rank that could come to hand


class _Placings(Struct):
    """By the rank in hand and by its slot, where one past the last slot is a discard."""

    total: list[list[list[F64]]] = sized(MAX_RANKS, MAX_SLOTS + 1, RESULTS + 1)


@dataclass(frozen=True)
class _Cases:
    """Ways in which the cards could lie."""

    cards: Ints  # (cases, players, slots)
    stock: Ints  # (cases, ranks)
    weights: Floats

    def __getitem__(self, which: Any) -> "_Cases":
        return _Cases(self.cards[which], self.stock[which], self.weights[which])


def is_last_turn(view: View) -> bool:
    """Under a rule that the count has not been taught, the last turn is played out like any other."""
    return bool(view.closer[0] == 1) and not untaught_keys(view.rules, UNDERSTOOD)


def count_last_turn(
    worlds: SampledWorlds, actions: Sequence[int], aim: str, equity: MatchEquity, most_worlds: float
) -> Evaluation:
    """Some moves, best first, with later choices in the turn made best for the aim."""
    view = worlds.view[0]
    sampled = 0
    if _can_count_every_case(worlds):
        samples = [_every_case(view)]
    else:
        sampled = max(int(min(most_worlds / 4, _MOST_WORLDS)) // LANES, 1) * LANES
        truth = next(worlds[:sampled].forks(1)).truth()
        cases = _Cases(truth.cards, truth.stock, np.ones(sampled))
        samples = [cases[model::MODELS] for model in range(MODELS)]
    turn = _LastTurn(view, samples, aim, equity)
    sums = turn.sums()
    totals = np.array([sums[action] for action in actions])
    results = totals[..., :_WEIGHT] / totals[..., _WEIGHT:]  # (actions, samples, results)
    aimed = by_aim(results, aim)
    order = np.argsort(-by_aim(results, aim, _PER_STROKE).mean(axis=1).round(_PLACES + 2), kind="stable")
    gaps = aimed[order[0]] - aimed

    def error(values: Floats) -> Any:
        return standard_error(values, modelled=False).round(_PLACES)

    values = [
        MoveValue(
            action=action,
            results=own.mean(axis=0),
            errors=error(own),
            gap=max(round(gap.mean(), _PLACES), 0),
            gap_se=error(gap),
            margin_gap_se=error(results[order[0], :, MARGIN] - own[:, MARGIN]),
            worlds=sampled,
        )
        for action, own, gap in zip(actions, results, gaps, strict=True)
    ]
    return Evaluation([values[index] for index in order], 0, turn.plan() if view.phase == Phase.DRAW else None)


def _can_count_every_case(worlds: SampledWorlds) -> bool:
    """Cards that were laid face down after a reshuffle lie in pools of their own, which only sampling allows for."""
    view = worlds.view
    is_hidden = view.cards[0] == HIDDEN
    has_pools = (is_hidden & view.placed[0]).any() and not view.rules.endless
    return not (worlds.are_modelled or has_pools) and int(is_hidden.sum()) <= MOST_UNKNOWN


def _every_case(view: View) -> _Cases:
    ranks = np.arange(len(view.ranks))
    players, slots = np.nonzero(view.cards[0] == HIDDEN)
    unknown = np.indices((len(ranks),) * len(slots)).reshape(len(slots), len(ranks) ** len(slots))
    cases = np.arange(unknown.shape[1])
    pool = np.tile(view.unseen[0] - view.reshuffled[0], (len(cases), 1))
    weights = np.ones(len(cases))
    for card in unknown:
        weights *= np.maximum(pool[cases, card], 0)
        pool[cases, card] -= not view.rules.endless
    cards = np.tile(view.cards[0].astype(np.int8), (len(cases), 1, 1))
    cards[:, players, slots] = unknown.T
    return _Cases(cards, pool + view.reshuffled[0], weights)[weights > 0]


@dataclass(frozen=True)
class _LastTurn:
    """Its sums are (samples, results + 1), with the weight last. A choice is made once, for all the samples."""

    view: View
    samples: list[_Cases]
    aim: str
    equity: MatchEquity

    def sums(self) -> dict[int, Floats]:
        """For every legal action, and maybe others."""
        view = self.view
        # A flip changes no score, so it is worth what a discard is.
        if view.phase == Phase.DRAW:
            _, taken = self._by_source
            slots = np.flatnonzero(view.legal[0, SLOT:]).tolist()
            looks = {SLOT + slot: taken[-1] if view.rules.flip_turn else self._peek(slot) for slot in slots}
            return self._draws(*self._by_source) | looks
        held = max(view.held[0], 0)
        placings = self._holding(self.samples, 0, held)
        sums = dict.fromkeys(range(SLOT + view.rules.slots), placings[-1])
        return sums | (dict(enumerate(placings[:-1], start=SLOT)) if view.phase == Phase.PLACE else {})

    def plan(self) -> Ints:
        """As `Evaluation` has it."""
        drawn, taken = self._by_source
        actions = np.array([*(SLOT + slot for slot in like_slots(self.view)), DISCARD])
        plan = np.full((2, len(drawn)), NONE)
        for rank in np.flatnonzero(drawn[:, -1, :, _WEIGHT].any(axis=1)):
            plan[STOCK, rank] = actions[self._best(drawn[rank], may_discard=True)]
        plan[TAKE, self.view.top[0]] = actions[self._best(taken, self.view.rules.put_back)]
        return plan

    @cached_property
    def _by_source(self) -> tuple[Floats, Floats]:
        return self._after_a_draw(self.samples, fee=0)

    @cached_property
    def _replaceable(self) -> list[int]:
        return list(np.flatnonzero(effects_of(self.view).may_replace[0]).tolist())

    def _after_a_draw(self, samples: list[_Cases], fee: int) -> tuple[Floats, Floats]:
        """The placings of each rank from the stock, and of the top discard."""
        drawn = np.stack([self._placings(cases, fee, self._stock_of(cases)) for cases in samples], axis=2)
        return drawn, self._holding(samples, fee, self.view.top[0])

    def _draws(self, by_card: Floats, by_slot: Floats) -> dict[int, Floats]:
        drawn = np.sum([placings[self._best(placings, may_discard=True)] for placings in by_card], axis=0)
        taken = by_slot[self._best(by_slot, self.view.rules.put_back)]
        # So that both weigh as much as their cases do, and no more for the cards of the stock.
        return {STOCK: drawn * taken[:, _WEIGHT:] / np.maximum(drawn[:, _WEIGHT:], 1), TAKE: taken}

    def _stock_of(self, cases: _Cases) -> Ints:
        """Where it is empty, a draw comes from the pile beneath the top card."""
        is_empty = ~cases.stock.any(axis=1, keepdims=True)
        if not is_empty.any():
            return cases.stock
        view = self.view
        ranks = np.arange(len(view.ranks))
        in_grids = (cases.cards[..., None] == ranks).sum(axis=(1, 2))
        return np.where(is_empty, view.rules.counts(view.players) - in_grids - (ranks == view.top[0]), cases.stock)

    def _peek(self, slot: int) -> Floats:
        """The best draw is chosen anew for each card that the peek could show."""
        fee = self.view.rules.peek_cost
        shown = np.unique(np.concatenate([cases.cards[:, 0, slot] for cases in self.samples]))
        by_card = ([cases[cases.cards[:, 0, slot] == rank] for cases in self.samples] for rank in shown)
        draws = (self._draws(*self._after_a_draw(samples, fee)) for samples in by_card)
        return np.asarray(sum(max(each.values(), key=self._worth) for each in draws))

    def _worth(self, sums: Floats) -> float:
        return float(by_aim(sums.sum(axis=0), self.aim, _PER_STROKE))

    def _best(self, placings: Floats, may_discard: bool) -> int:
        """A slot, or -1 for a discard, which is chosen on a tie."""
        allowed = [-1] * may_discard + self._replaceable
        return max(allowed, key=lambda slot: self._worth(placings[slot]))

    def _holding(self, samples: list[_Cases], fee: int, rank: int) -> Floats:
        """(slots + 1, samples, sums), with a card of one rank in hand."""
        one = np.arange(len(self.view.ranks))[None] == rank
        return np.stack([self._placings(cases, fee, one)[rank] for cases in samples], axis=1)

    def _placings(self, cases: _Cases, fee: int, copies: Any) -> Floats:
        """(ranks, slots + 1, sums), where each case could have `copies` of each rank in hand."""
        rules, players = self.view.rules, self.view.players
        lanes = np.arange(len(cases.weights))
        worlds = Memory(_Worlds, -(-len(lanes) // LANES))
        fees = self.view.fees + fee * (np.arange(players) == 0)
        for field, values in {"card": cases.cards, "weight": cases.weights, "copies": copies, "fees": fees}.items():
            rows.write(worlds, field, lanes, values)
        worlds.array["closer"] = 1
        sums = Memory(_Placings)
        addresses = rulebook(rules, players).address, self.equity.memory.address, worlds.address, sums.address
        _sum_placings(*addresses, len(worlds.array), np.flatnonzero(copies.any(axis=0)))
        return np.asarray(sums.array["total"][0, : len(rules.ranks), : rules.slots + 1].sum(axis=-1))


@entry
def _sum_placings(rules_address: int, equity: int, worlds: int, sums_address: int, blocks: int, ranks: Ints) -> None:
    rules = at(Rulebook, rules_address, 0)
    sums = at(_Placings, sums_address, 0)
    for block in range(blocks):
        holes = at(_Worlds, worlds, block)
        mine = holes.card[0]
        for index in range(len(ranks)):
            rank = ranks[index]
            weight = holes.weight * f64(holes.copies[rank])
            for slot in range(rules.slots + 1):
                place = slot % rules.slots
                old = mine[place]
                if slot < rules.slots:
                    mine[place] = rank
                score_hole(rules, holes)
                mine[place] = old
                total = sums.total[rank][slot]
                add_results(rules, holes, 0, at(Equity, equity, 0), weight, total)
                total[_WEIGHT] += weight

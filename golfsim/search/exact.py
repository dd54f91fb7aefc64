"""The hole's last turn, valued exactly by going through every way that the unknown cards could lie."""

import copy
import math
from typing import Any

import numpy as np

from golfsim.engine.determinization import Belief
from golfsim.engine.features.margins import Floats
from golfsim.engine.jit import entry
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import Rulebook, rulebook
from golfsim.engine.scoring import score_hole
from golfsim.engine.sight import Sight
from golfsim.engine.simd import F64, I8, LANES, U8, Memory, Struct, at, f64, lane_of, local, sized
from golfsim.engine.state import RESHUFFLED, SLOT, STOCK, TAKE, Showdown
from golfsim.engine.view import View, snapshot_of
from golfsim.rules.cards import REMOVED
from golfsim.rules.limits import MAX_RANKS, MAX_SLOTS
from golfsim.rules.moves import Phase
from golfsim.search.results import NO_GAME, Scoreboard, add_results
from golfsim.search.values import RESULTS, MoveValue, by_aim

MOST_UNKNOWN = 4
_REPEATS = 8  # of the count, each with other futures, where the rest of a game has to be sampled
_FUTURES = 2048  # in each repeat, over all the worlds
_PLACES = 10  # so that moves that are level do not differ by a rounding error
_WEIGHT = RESULTS  # summed beside the results


class _Worlds(Struct):
    card: list[I8] = sized(MOST_UNKNOWN)
    weight: F64
    copies: list[U8] = sized(MAX_RANKS)  # of each rank that could come to hand


class _Placings(Struct):
    """By the rank in hand and by its slot, where one past the last slot is a discard."""

    total: list[list[list[F64]]] = sized(MAX_RANKS, MAX_SLOTS + 1, RESULTS + 1)


def can_enumerate(game: View, belief: Memory) -> bool:
    return bool(game.closer[0] == 1 and belief.array["count"][0] <= MOST_UNKNOWN)


def enumerate_moves(game: View, belief: Memory, aim: str, scoreboard: Memory = NO_GAME) -> list[MoveValue]:
    """Every legal move, best first, with later choices in the turn made best for the aim."""
    turn, actions = _LastTurn(game, belief, aim, scoreboard), np.flatnonzero(game.legal[0]).tolist()
    repeats = _REPEATS if scoreboard.array["futures"][0] and scoreboard.array["steps"][0] else 1
    counts = [turn.count(repeat) for repeat in range(repeats)]
    results = np.array([[sums[action][:_WEIGHT] / sums[action][_WEIGHT] for sums in counts] for action in actions])
    aimed = by_aim(results, aim)
    gaps = aimed[aimed.mean(axis=1).argmax()] - aimed

    def error(values: Floats) -> Any:
        return np.round(values.std(axis=0) / math.sqrt(max(repeats - 1, 1)), _PLACES)

    values = [
        MoveValue(
            action, own.mean(axis=0), error(own), round(gap.mean(), _PLACES), error(gap), 0, repeats * (repeats > 1)
        )
        for action, own, gap in zip(actions, results, gaps, strict=True)
    ]
    return sorted(values, key=lambda value: value.gap)


class _LastTurn:
    """Works in weighted sums of results, over some of the worlds, with the weight as a last entry."""

    def __init__(self, view: View, belief: Memory, aim: str, scoreboard: Memory) -> None:
        self._view, self._belief, self._aim, self._scoreboard = view, belief, aim, scoreboard
        self._unknown = belief.array["card"][0, : belief.array["count"][0]]
        status = snapshot_of(view).read("status", view.players, view.rules.slots)[0]
        pools = [int(status[card["player"], card["slot"]] & RESHUFFLED != 0) for card in self._unknown]
        counts = (view.unseen[0] - view.reshuffled[0], view.reshuffled[0])
        cards = np.indices((len(view.ranks),) * len(pools), np.int8).reshape(len(pools), len(view.ranks) ** len(pools))
        weights = np.ones(cards.shape[1])
        for index, pool in enumerate(pools):
            used = sum(cards[other] == cards[index] for other in range(index) if pools[other] == pool)
            used *= not view.rules.endless
            weights *= (
                np.maximum(counts[pool][cards[index]] - used, 0) * self._unknown[index]["likelihood"][cards[index]]
            )
        self.cards, self.weights = cards[:, weights > 0], weights[weights > 0]
        if scoreboard.array["futures"][0] and scoreboard.array["steps"][0]:
            self._scoreboard = copy.copy(scoreboard)
            self._scoreboard.array["futures"] = -(-_FUTURES // max(len(self.weights), LANES))

    def count(self, repeat: int) -> dict[int, Floats]:
        """The sums of every legal action, and maybe of others."""
        view, everywhere = self._view, np.ones(len(self.weights), bool)
        self._first_future = repeat << 32
        if view.phase == Phase.DRAW:
            peeks = np.flatnonzero(view.legal[0, SLOT:]).tolist()
            return self.draws(everywhere, 0) | {SLOT + slot: self.peek(slot) for slot in peeks}
        held = max(view.held[0], 0)
        placings = self.placings(everywhere, 0, np.arange(len(view.ranks)) == held)[held]
        # A flip changes no score, so it is worth what a discard is.
        sums = dict.fromkeys(range(SLOT + view.rules.slots), placings[-1])
        return sums | (dict(enumerate(placings[:-1], start=SLOT)) if view.phase == Phase.PLACE else {})

    def draws(self, worlds: Any, fee: int) -> dict[int, Floats]:
        view, ranks = self._view, np.arange(len(self._view.ranks))
        if view.rules.endless:
            stock = view.unseen[0]
        elif view.stock_size[0]:
            stock = view.unseen[0][:, None] - (self.cards[:, None, worlds] == ranks[:, None]).sum(axis=0)
        else:
            showing = np.bincount([*view.cards[view.cards >= 0], view.top[0]], minlength=len(ranks))
            stock = np.array(view.rules.counts(view.players)) - view.unseen[0] - showing
        drawn = self._best(self.placings(worlds, fee, stock), may_discard=True).sum(axis=0)
        taken = self._best(self.placings(worlds, fee, ranks == view.top[0]), view.rules.put_back)[view.top[0]]
        return {STOCK: drawn * taken[_WEIGHT] / drawn[_WEIGHT], TAKE: taken}

    def peek(self, slot: int) -> Floats:
        """The best draw is chosen anew for each card that the peek could show."""
        index = np.flatnonzero((self._unknown["player"] == 0) & (self._unknown["slot"] == slot))
        shown = self.cards[index[0]] if len(index) else np.zeros(len(self.weights))
        options = [self.draws(shown == rank, self._view.rules.peek_cost).values() for rank in np.unique(shown)]
        return np.asarray(sum(max(draws, key=lambda total: float(by_aim(total, self._aim))) for draws in options))

    def _best(self, placings: Floats, may_discard: bool) -> Floats:
        allowed = np.append(self._view.cards[0, 0] != REMOVED, may_discard)
        choice = np.where(allowed, by_aim(placings, self._aim), -np.inf).argmax(axis=1)
        return np.asarray(placings[np.arange(len(placings)), choice])

    def placings(self, worlds: Any, fee: int, copies: Any) -> Floats:
        """(ranks, slots + 1, sums), where `copies` of each rank could be in hand."""
        position, ranks, count = snapshot_of(self._view), len(self._view.ranks), int(worlds.sum())
        memory, sums = Memory(_Worlds, -(-count // LANES)), Memory(_Placings)
        copies = np.broadcast_to(np.reshape(copies, (ranks, -1)), (ranks, count))
        for field, values in (("card", self.cards[:, worlds]), ("weight", self.weights[worlds]), ("copies", copies)):
            padded = np.pad(np.atleast_2d(values), ((0, 0), (0, -count % LANES)))
            by_block = padded.reshape(len(padded), len(memory.array), LANES).swapaxes(0, 1)
            memory.array[field].reshape(len(memory.array), -1, LANES)[:, : len(padded)] = by_block
        book, spot = rulebook(position.rules, position.players), int(position.spots[0])
        _sum_placings(
            book.address,
            position.sights.address,
            spot,
            self._belief.address,
            memory.address,
            len(memory.array),
            fee,
            np.flatnonzero(copies.any(axis=1)),
            self._scoreboard.address,
            self._first_future,
            sums.address,
        )
        return np.asarray(sums.array["total"][0, :ranks, : position.rules.slots + 1].sum(axis=-1))


@entry
def _sum_placings(
    rules_address: int,
    sights: int,
    spot: int,
    belief_address: int,
    worlds_address: int,
    blocks: int,
    fee: int,
    ranks: Ints,
    scoreboard: int,
    future: int,
    sums_address: int,
) -> None:
    rules, belief, sums = at(Rulebook, rules_address, 0), at(Belief, belief_address, 0), at(_Placings, sums_address, 0)
    known, hole = lane_of(at(Sight, sights, spot // LANES), spot % LANES), local(Showdown)
    hole.closer = known.closer
    for player in range(rules.players):
        hole.fees[player] = known.fees[player] + (0 if player else fee)
        for slot in range(rules.slots):
            hole.card[player][slot] = known.cards[player][slot]
    for block in range(blocks):
        worlds, mine = at(_Worlds, worlds_address, block), hole.card[0]
        for index in range(belief.count):
            hole.card[belief.card[index].player][belief.card[index].slot] = worlds.card[index]
        for index in range(len(ranks)):
            rank = ranks[index]
            weight = worlds.weight * f64(worlds.copies[rank])
            for slot in range(rules.slots + 1):
                place = slot % rules.slots
                old = mine[place]
                if slot < rules.slots:
                    mine[place] = rank
                score_hole(rules, hole)
                mine[place] = old
                total = sums.total[rank][slot]
                add_results(rules, hole, at(Scoreboard, scoreboard, 0), future + block * LANES, weight, total)
                total[_WEIGHT] += weight

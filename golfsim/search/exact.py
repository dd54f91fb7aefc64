"""The hole's last turn, valued exactly by going through every way that the unknown cards could lie."""

import copy
from typing import Any

import numpy as np

from golfsim.engine.determinization import Belief, copy_known
from golfsim.engine.exchange import Ints
from golfsim.engine.jit import entry
from golfsim.engine.rulebook import Rulebook, rulebook
from golfsim.engine.scoring import score_hole
from golfsim.engine.sight import Sight
from golfsim.engine.simd import F64, I8, LANES, U8, Memory, Struct, at, f64, lane_of, local, sized
from golfsim.engine.state import RESHUFFLED, SLOT, STOCK, TAKE, Block
from golfsim.engine.view import Snapshot, View
from golfsim.rules.cards import REMOVED
from golfsim.rules.limits import MAX_RANKS, MAX_SLOTS
from golfsim.rules.moves import Phase
from golfsim.search.results import NO_GAME, Scoreboard, add_results
from golfsim.search.values import GAME, RESULTS, Floats, MoveValue, by_aim

MOST_UNKNOWN = 4
_FUTURES = 8192  # for the rest of a game, over all the worlds
_PLACES = 10  # so that moves that are level do not differ by a rounding error
_WEIGHT = RESULTS  # summed beside the results


class _Worlds(Struct):
    card: list[I8] = sized(MOST_UNKNOWN)
    weight: F64
    copies: list[U8] = sized(MAX_RANKS)  # of each rank that could come to hand


class _Placings(Struct):
    """By the rank in hand and by its slot, where one past the last slot is a discard."""

    total: list[list[list[F64]]] = sized(MAX_RANKS, MAX_SLOTS + 1, RESULTS + 1)


def can_enumerate(position: Snapshot, belief: Memory) -> bool:
    return bool(position.read("closer")[0] == 1 and belief.array["count"][0] <= MOST_UNKNOWN)


def enumerate_moves(position: Snapshot, belief: Memory, aim: str, game: Memory = NO_GAME) -> list[MoveValue]:
    """Every legal move, best first, with later choices in the turn made best for the aim."""
    turn, view = _LastTurn(position, belief, aim, game), View(position)
    everywhere = np.ones(len(turn.weights), bool)
    if view.phase == Phase.DRAW:
        sums = turn.draws(everywhere, 0)
        sums |= {SLOT + slot: turn.peek(slot) for slot in np.flatnonzero(view.legal[0, SLOT:]).tolist()}
    else:
        held = max(view.held[0], 0)
        placings = turn.placings(everywhere, 0, np.arange(len(view.ranks)) == held)[held]
        # A flip changes no score, so it is worth what a discard is.
        sums = dict.fromkeys(range(SLOT + view.rules.slots), placings[-1])
        sums |= dict(enumerate(placings[:-1], start=SLOT)) if view.phase == Phase.PLACE else {}
    means = {action: total[:_WEIGHT] / total[_WEIGHT] for action, total in sums.items() if view.legal[0, action]}
    best = max(float(by_aim(results, aim)) for results in means.values())
    values = [
        MoveValue(action, results, turn.errors(results), round(best - float(by_aim(results, aim)), _PLACES), 0, 0)
        for action, results in means.items()
    ]
    return sorted(values, key=lambda value: value.gap)


class _LastTurn:
    """Works in weighted sums of results, over some of the worlds, with the weight as a last entry."""

    def __init__(self, position: Snapshot, belief: Memory, aim: str, game: Memory) -> None:
        self._game, self._position, self._belief, self._aim, self._view = game, position, belief, aim, View(position)
        view, self._unknown = self._view, belief.array["card"][0, : belief.array["count"][0]]
        status = position.read("status", view.players, view.rules.slots)[0]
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
        self._drawn_futures = bool(game.array["futures"][0] and game.array["steps"][0])
        if self._drawn_futures:
            self._game = copy.copy(game)
            self._game.array["futures"] = -(-_FUTURES // max(len(self.weights), LANES))

    def errors(self, results: Floats) -> Floats:
        """Only the game's later holes are sampled, and this is the most that their error can be."""
        futures = self.weights.sum() ** 2 / (self.weights**2).sum() * max(self._game.array["futures"][0], 1)
        error = np.sqrt(max(results[GAME] * (1 - results[GAME]), 0) / futures) * self._drawn_futures
        return np.where(np.arange(RESULTS) == GAME, error, 0)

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
        position, ranks, count = self._position, len(self._view.ranks), int(worlds.sum())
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
            self._game.address,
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
    game: int,
    sums_address: int,
) -> None:
    rules, belief, sums = at(Rulebook, rules_address, 0), at(Belief, belief_address, 0), at(_Placings, sums_address, 0)
    table = local(Block)
    copy_known(rules, lane_of(at(Sight, sights, spot // LANES), spot % LANES), table)
    table.fees[0] += fee
    for block in range(blocks):
        worlds, mine = at(_Worlds, worlds_address, block), table.card[0]
        for index in range(belief.count):
            table.card[belief.card[index].player][belief.card[index].slot] = worlds.card[index]
        for index in range(len(ranks)):
            rank = ranks[index]
            weight = worlds.weight * f64(worlds.copies[rank])
            for slot in range(rules.slots + 1):
                place = slot % rules.slots
                old = mine[place]
                if slot < rules.slots:
                    mine[place] = rank
                score_hole(rules, table)
                mine[place] = old
                total = sums.total[rank][slot]
                add_results(rules, table, at(Scoreboard, game, 0), block * LANES, weight, total)
                total[_WEIGHT] += weight

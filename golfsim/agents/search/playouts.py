"""Playing every candidate move out on the same sampled worlds."""

from collections.abc import Sequence

import numpy as np

from golfsim.agents.base import Agent
from golfsim.agents.search.values import FIRST_SEAT_SHARE, RESULTS, Floats, MoveValue, by_aim
from golfsim.engine.rulebook import rulebook
from golfsim.engine.simd import LANES, Memory
from golfsim.engine.tables import Tables
from golfsim.engine.view import Snapshot
from golfsim.engine.worlds import imagine

_FIRST_BLOCKS, _MOST_BLOCKS = 2, 32  # for each move, in one round
_HOPELESS = 2.5  # standard errors behind the leader
_WORLD_BITS = 30


def play_out(
    position: Snapshot, doubts: Memory, actions: Sequence[int], agent: Agent, first: int, blocks: int
) -> Floats:
    """The results, (actions, worlds, results), of each action followed by `agent` in every seat."""
    rules, players = position.rules, position.players
    tables = Tables(rules, players, len(actions) * blocks * LANES, seed=0)
    for seat in range(players):
        tables.seat(seat, agent.policy(rules, players))
    book, spot = rulebook(rules, players), int(position.spots[0])
    imagine(book.address, position.sights.address, spot, doubts.address, tables.memory.address, blocks, first)
    copies = tables.memory.bytes.reshape(len(actions), -1)
    copies[1:] = copies[0]
    tables.state["action"] = np.repeat(actions, blocks)[:, None]
    tables.advance()
    strokes = tables.state["strokes"][:, :players]
    margin = (strokes.sum(axis=1) - players * strokes[:, 0]) / (players - 1)
    results = np.stack([margin, strokes[:, 0], FIRST_SEAT_SHARE[tables.state["winners"]]], axis=-1)
    return results.reshape(len(actions), blocks * LANES, RESULTS)


def race(
    position: Snapshot, doubts: Memory, actions: Sequence[int], agent: Agent, aim: str, rollouts: int
) -> list[MoveValue]:
    """Spends about `rollouts` playouts in growing rounds, dropping moves that fall hopelessly behind.

    Gives the moves that were never dropped, best first. The position's own noise seeds the worlds.
    """
    live, seed = np.array(actions), int(position.read("noise")[0]) << _WORLD_BITS
    sums, products = np.zeros((len(live), RESULTS)), np.zeros((len(live), len(live)))
    worlds, blocks = 0, _FIRST_BLOCKS
    while True:
        blocks = max(min(blocks, rollouts // (LANES * len(live))), 1)
        results = play_out(position, doubts, live.tolist(), agent, seed + worlds, blocks)
        aimed = by_aim(results, aim)
        sums, products = sums + results.sum(axis=1), products + np.einsum("aw,bw->ab", aimed, aimed)
        worlds, rollouts = worlds + blocks * LANES, rollouts - blocks * LANES * len(live)

        means = by_aim(sums, aim) / worlds
        best = means.argmax()
        gaps = means[best] - means
        squared_gaps = (products.diagonal() + products[best, best] - 2 * products[best]) / worlds
        errors = np.sqrt(np.maximum(squared_gaps - gaps**2, 0) / (worlds - 1))
        kept = gaps <= _HOPELESS * errors
        live, sums, products, errors = live[kept], sums[kept], products[kept][:, kept], errors[kept]
        if not errors.any() or rollouts < LANES * len(live):
            order = np.argsort(gaps[kept], kind="stable")
            return [MoveValue(int(live[move]), sums[move] / worlds, float(errors[move]), worlds) for move in order]
        blocks = min(worlds // LANES, _MOST_BLOCKS)

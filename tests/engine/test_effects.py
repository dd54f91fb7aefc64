"""What the engine says that a move would do is what the oracle does when the move is made."""

import copy
from collections import Counter

import numpy as np
from hypothesis import given, settings

from golfsim import Rules
from golfsim.engine.effects import effects_of
from tests import oracle
from tests.support import play_beside_oracle, tables, wander


def after(hole, action):
    twin = copy.deepcopy(hole, {id(hole.rules): hole.rules, id(hole.seen): [[] for _ in hole.seen]})
    twin.play(action)
    return twin


def must_close(hole, action):
    """Whether the mover is the closer once the move is made, however they choose among the flips that follow."""
    if hole.closer is not None or action in (oracle.STOCK, oracle.TAKE):
        return False
    later = after(hole, action)
    if later.phase == oracle.FLIP:
        return all(must_close(later, flip) for flip in later.legal())
    return later.closer == hole.mover


def check_effects(rules, players, met):
    generator = np.random.default_rng(1)

    def check_and_choose(view, holes):
        effects = effects_of(view)
        for hole, closes, swap_closes in zip(holes, effects.closes, effects.swap_closes, strict=True):
            closing = [action for action in hole.legal() if must_close(hole, action)]
            assert np.flatnonzero(closes).tolist() == closing
            met.update((hole.phase, min(action, oracle.SLOT)) for action in closing)
            if hole.phase in (oracle.DRAW, oracle.PLACE):
                holding = after(hole, oracle.TAKE) if hole.phase == oracle.DRAW else hole
                swaps = [action for action in holding.legal() if action >= oracle.SLOT and must_close(holding, action)]
                assert (oracle.SLOT + np.flatnonzero(swap_closes)).tolist() == swaps
        return wander(view, generator)

    play_beside_oracle(rules, players, 2, check_and_choose)


def test_closing_moves_are_the_oracles():
    met = Counter()
    for flip in ("never", "optional", "forced", "forced-except-last"):
        check_effects(Rules.load(columns=2, flip_on_discard=flip, last_lap=True), 2, met)

    check_effects(Rules.load(columns=2, flip_turn=True, locked="column"), 2, met)

    @settings(max_examples=25)
    @given(tables(max_players=3, max_turns=8))
    def check(table):
        check_effects(*table, met)

    check()
    assert set(met) == {
        (oracle.DRAW, oracle.KNOCK),
        (oracle.DRAW, oracle.SLOT),
        (oracle.KNOCKING, oracle.KNOCK),
        (oracle.PLACE, oracle.DISCARD),
        (oracle.PLACE, oracle.SLOT),
        (oracle.FLIP, oracle.SLOT),
    }

"""Afterstates as rows for PyTorch, described by the same kernels that the agent plays with."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.agents.learned import inputs
from golfsim.agents.learned.afterstate import Afterstate, Card, describe_grid, describe_move, describe_table, make
from golfsim.agents.learned.network import Terms
from golfsim.agents.learned.reading import LearnedParams, Outlook, Reading, drawn_card, look_ahead, outs_of, read_table
from golfsim.engine import rows
from golfsim.engine.jit import entry
from golfsim.engine.policy import Policy
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import Rulebook, rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import LANES, at, i8, lane_of, local
from golfsim.engine.snapshot import Snapshot
from golfsim.engine.state import NONE

Singles = NDArray[np.float32]


class Examples(NamedTuple):
    tokens: NDArray[np.int32]  # (n, tokens)
    numbers: Singles  # (n, NUMBERS)
    stage: Ints  # (n)
    lead: Singles  # (n), in strokes
    margin: Singles  # (n): what the afterstate turned out to be worth


def joined(parts: Sequence[Examples]) -> Examples:
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def describe(snapshot: Snapshot, policy: Policy, actions: Ints | int) -> Examples:
    """What follows each game's action, which is not a draw. The margins are left to be filled in."""
    count, tokens = len(snapshot.spots), 2 * int(policy.settings.array["links"][0]) + inputs.OTHER_TOKENS
    examples = Examples(
        np.empty((count, tokens), np.int32),
        np.zeros((count, inputs.NUMBERS), np.float32),
        np.empty(count, np.int64),
        *np.empty((2, count), np.float32),
    )
    rows.write(snapshot.sights, "action", snapshot.spots, actions)
    book = rulebook(snapshot.rules, snapshot.players)
    _describe(book.address, policy.settings.address, snapshot.sights.address, snapshot.spots, *examples[:4])
    return examples


@entry
def _describe(
    rules_address: int, params_address: int, sights: int, spots: Ints, tokens: Any, numbers: Any, stage: Ints, lead: Any
) -> None:
    rules, params = at(Rulebook, rules_address, 0), at(LearnedParams, params_address, 0)
    reading, outlook, held, after = local(Reading), local(Outlook), local(Card), local(Afterstate)
    table, move, block = local(Terms), local(Terms), NONE
    for row in range(len(spots)):
        if spots[row] // LANES != block:
            block = spots[row] // LANES
            sight = at(Sight, sights, block)
            read_table(rules, sight, params, reading)
            look_ahead(rules, sight, reading, i8(NONE), outlook)
            describe_table(rules, sight, params, reading, outlook, table)
            look_ahead(rules, sight, reading, drawn_card(sight), outlook)
            held.rank, held.outs = sight.held, outs_of(rules, reading, sight.held)
            make(rules, sight, reading, outlook, sight.phase, held, sight.action, after)
            describe_move(rules, params, reading, outlook, after, move)
            describe_grid(params, after.hand, move)
        lane, column = spots[row] % LANES, 0
        for terms in (lane_of(table, lane), lane_of(move, lane)):
            for index in range(terms.added):
                tokens[row, column + index] = terms.add[index]
            for index in range(terms.numbers):
                numbers[row, terms.first_number + index] = terms.number[index]
            column += terms.added
        stage[row], lead[row] = lane_of(after, lane).stage, lane_of(after, lane).lead

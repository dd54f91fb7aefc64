"""Afterstates as rows for PyTorch, described by the same kernels that the agent plays with."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from golfsim.agents.learned import inputs
from golfsim.agents.learned.afterstate import describe_grid
from golfsim.agents.learned.features import LearnedParams
from golfsim.agents.learned.policy_only import STILL_MOVES, describe_action
from golfsim.agents.learned.valuing import decides_on_knock
from golfsim.agents.learned.workspace import Workspace, survey
from golfsim.engine.features.margins import Floats
from golfsim.engine.jit import entry
from golfsim.engine.policy import Policy
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import Rulebook, rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import I8, LANES, Struct, at, lane_of, local, where
from golfsim.engine.snapshot import Snapshot
from golfsim.engine.state import NONE, SLOT, STOCK

Singles = NDArray[np.float32]


class Afterstates(NamedTuple):
    tokens: NDArray[np.int32]  # (n, tokens)
    numbers: Singles  # (n, NUMBERS)
    stage: Ints  # (n), or NONE where the network is not asked, as the choice of whether to knock follows at once
    lead: Singles  # (n), in strokes
    margin: Singles  # (n): what it turned out to be worth

    def only(self, rows: Any) -> "Afterstates":
        columns: list[Any] = [column[rows] for column in self]
        return Afterstates(*columns)


class Choices(NamedTuple):
    """Two moves in each position, and what the network makes of them."""

    position: Singles  # (n, NUMBERS)
    phase: Ints  # (n)
    moves: Singles  # (n, 2, MOVE_NUMBERS)
    kinds: Ints  # (n, 2)
    leads: Singles  # (n, 2), in strokes
    margins: Singles  # (n, 2)


Rows = TypeVar("Rows", Afterstates, Choices)


def joined(parts: Sequence[Rows]) -> Rows:
    return type(parts[0])(*map(np.concatenate, zip(*parts, strict=True)))


def describe(snapshot: Snapshot, policy: Policy, actions: Ints) -> Afterstates:
    """What follows some actions, (games) or (games, choices), with a row for each. The margins are left at 0."""
    actions = actions[:, None] if actions.ndim == 1 else actions
    tokens = 2 * int(policy.settings.array["links"][0]) + inputs.OTHER_TOKENS
    rows = Afterstates(
        np.empty((actions.size, tokens), np.int32),
        np.zeros((actions.size, inputs.NUMBERS), np.float32),
        np.empty(actions.size, np.int64),
        *np.zeros((2, actions.size), np.float32),
    )
    book = rulebook(snapshot.rules, snapshot.players)
    _describe(book.address, policy.settings.address, snapshot.sights.address, snapshot.spots, actions, *rows[:4])
    return rows


def describe_choices(snapshot: Snapshot, policy: Policy, actions: Ints, margins: Floats) -> Choices:
    """As the policy head sees two actions of each game."""
    count = len(actions)
    seen_as = np.column_stack([np.full(count, STOCK), np.where(np.isin(actions, STILL_MOVES), STOCK, actions)])
    rows = describe(snapshot, policy, seen_as)
    numbers = rows.numbers.reshape(count, 3, inputs.NUMBERS)
    return Choices(
        numbers[:, 0],
        np.full(count, snapshot.phase),
        numbers[:, 1:, : inputs.MOVE_NUMBERS],
        np.where(actions < SLOT, actions, SLOT + snapshot.phase),
        rows.lead.reshape(count, 3)[:, 1:],
        margins.astype(np.float32),
    )


class _Stage(Struct):
    asked: I8


@entry
def _describe(
    rules_address: int,
    params_address: int,
    sights: int,
    spots: Ints,
    actions: Ints,
    tokens: Any,
    numbers: Any,
    stages: Ints,
    leads: Any,
) -> None:
    """The spots are in order, so each block is read once."""
    rules = at(Rulebook, rules_address, 0)
    params = at(LearnedParams, params_address, 0)
    work = local(Workspace)
    stage = local(_Stage)
    choices = actions.shape[1]
    last = 0
    while last < len(spots):
        first = last
        block = spots[last] // LANES
        wanted = 0
        while last < len(spots) and spots[last] // LANES == block:
            for choice in range(choices):
                wanted |= 1 << actions[last, choice]
            last += 1
        sight = at(Sight, sights, block)
        survey(rules, sight, params, work)
        shared = work.terms.added
        for row in range(first * choices, last * choices):
            terms = lane_of(work.terms, spots[row // choices] % LANES)
            for index in range(shared):
                tokens[row, index] = terms.add[index]
            for index in range(inputs.MOVE_NUMBERS, params.last_table_number):
                numbers[row, index] = terms.number[index]
        for action in range(SLOT + rules.slots):
            if not wanted >> action & 1:
                continue
            describe_action(rules, sight, params, work, action)
            describe_grid(params, work.after.hand, work.terms)
            stage.asked = where(decides_on_knock(params, work), NONE, work.after.stage)
            for game in range(first, last):
                for choice in range(choices):
                    if actions[game, choice] != action:
                        continue
                    row, lane = game * choices + choice, spots[game] % LANES
                    terms = lane_of(work.terms, lane)
                    for index in range(terms.added):
                        tokens[row, shared + index] = terms.add[index]
                    for index in range(params.first_move_number, inputs.MOVE_NUMBERS):
                        numbers[row, index] = terms.number[index]
                    stages[row] = lane_of(stage, lane).asked
                    leads[row] = lane_of(work.after, lane).lead

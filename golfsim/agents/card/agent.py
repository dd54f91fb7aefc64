"""The agents that play a card: one from a file, `basic` and `casual`."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from golfsim.agents.base import CompiledAgent
from golfsim.agents.card import casual, moves
from golfsim.agents.card.file import check_fit, making_command, shipped_card
from golfsim.agents.card.numbers import UNKNOWN_COUNTS, Card, Numbers
from golfsim.engine.features.gains import describe_geometry
from golfsim.engine.policy import Policy
from golfsim.engine.rows import Ints
from golfsim.engine.sight import OTHERS, SCRATCH_OFFSET, UNCOUNTED
from golfsim.engine.simd import LANES, Memory
from golfsim.engine.view import View, snapshot_of
from golfsim.errors import GolfError
from golfsim.rules.model import Rules
from golfsim.rules.understood import ORIGINAL_KEYS, TURN_KEYS, check_understood
from golfsim.rules.wording import title

UNDERSTOOD = ORIGINAL_KEYS | TURN_KEYS | {"closer_scores_zero"}


class Reasons(NamedTuple):
    """For each game: the card's move, and the sums behind it, as `moves.Sums` has them."""

    action: Ints
    saving: Ints
    doubled_score: Ints
    theirs: Ints


class _PlaysNumbers(CompiledAgent):
    default_holes = 2_000_000

    @abstractmethod
    def numbers(self, rules: Rules, players: int) -> Numbers: ...

    def compile(self, rules: Rules, players: int) -> Policy:
        check_understood(rules, UNDERSTOOD, self.name)
        numbers = self.numbers(rules, players)
        memory = Memory(moves.Settings)
        settings = memory.array[0]
        for key, value in numbers:
            if key in moves.Settings.__annotations__:
                settings[key] = moves.NEVER if value is None else value
        settings["patience"] = numbers.patience or -moves.NEVER
        settings["halves"] = round(2 * numbers.share)
        settings["unknown_count"][: len(UNKNOWN_COUNTS)] = [getattr(numbers, key) for key in UNKNOWN_COUNTS]
        settings["opening_order"][: rules.slots] = sorted(
            range(rules.slots), key=lambda slot: slot % rules.columns if numbers.open_together else slot
        )
        describe_geometry(rules, settings["geometry"])
        return Policy(moves.decide, memory, OTHERS | UNCOUNTED, opens_blind=True, cost=4)

    def reasons(self, view: View) -> Reasons:
        action = self.act(view)
        snapshot = snapshot_of(view)
        sights = snapshot.sights.bytes.reshape(len(snapshot.sights.array), -1)
        sums = sights[:, SCRATCH_OFFSET : SCRATCH_OFFSET + moves.Sums.dtype.itemsize].view(moves.Sums.dtype)[:, 0]
        places = np.divmod(snapshot.spots, LANES)
        return Reasons(action, *(sums[name][places].astype(np.int64) for name in Reasons._fields[1:]))


class CardPlayer(_PlaysNumbers):
    """Plays one card, under the rules that it was made for."""

    name = "the card"

    def __init__(self, card: Card) -> None:
        super().__init__()
        self.card = card

    def numbers(self, rules: Rules, players: int) -> Numbers:
        if rules is not self.card.rules:
            check_fit(self.card, self.name, rules, players)
        return self.card.numbers


class Basic(_PlaysNumbers):
    def numbers(self, rules: Rules, players: int) -> Numbers:
        if card := shipped_card(rules, players):
            return card.numbers
        raise GolfError(
            f"basic has a card for each preset, but none for {title(rules)}. Give mine/card.toml in its place, after "
            f"running: {making_command(rules, players)}"
        )


class Casual(_PlaysNumbers):
    forget = casual.FORGETS

    def numbers(self, rules: Rules, players: int) -> Numbers:
        return casual.folk_numbers(rules, players)

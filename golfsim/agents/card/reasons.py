"""Why a card makes its move: the sums that its kernel leaves behind, and the same in words."""

from typing import NamedTuple

import numpy as np

from golfsim.agents.base import Agent
from golfsim.agents.card import short_wording, wording
from golfsim.agents.card.chart import Chart, Line, Short
from golfsim.agents.card.numbers import Numbers
from golfsim.agents.card.settings import Sums
from golfsim.agents.card.vocabulary import cards_up_to, match_word
from golfsim.engine.rows import Ints
from golfsim.engine.sight import SCRATCH_OFFSET
from golfsim.engine.simd import LANES
from golfsim.engine.view import View, snapshot_of
from golfsim.rules.moves import Action, Phase


class Reasons(NamedTuple):
    """For each game: the card's move, and the sums behind it, as `Sums` has them."""

    action: Ints
    line: Ints
    matches: Ints
    mine: Ints
    theirs: Ints
    limit: Ints


class Why(NamedTuple):
    action: int
    line: str  # where to look on the card
    reason: str


def reasons_of(player: Agent, view: View) -> Reasons:
    """`player` plays a card, with no habits."""
    action = player.act(view)
    snapshot = snapshot_of(view)
    sights = snapshot.sights.bytes.reshape(len(snapshot.sights.array), -1)
    sums = sights[:, SCRATCH_OFFSET : SCRATCH_OFFSET + Sums.dtype.itemsize].view(Sums.dtype)[:, 0]
    places = np.divmod(snapshot.spots, LANES)
    return Reasons(action, *(sums[name][places].astype(np.int64) for name in Reasons._fields[1:]))


def explain(player: Agent, numbers: Numbers, game: View) -> Why:
    """For a view of one game."""
    reasons = reasons_of(player, game)
    action = int(reasons.action[0])
    if game.phase == Phase.OPEN:
        return Why(action, "Open", "It opens its cards in a fixed order.")
    if isinstance(numbers, Chart):
        return Why(action, *_by_chart(numbers, game, reasons))
    if isinstance(numbers, Short):
        return Why(action, "the short card", _by_short(numbers, game, reasons))
    return Why(action, "its sums", "A card of format 1 has no lines. Make a new one with golfsim card.")


def _is_about_closing(game: View, reasons: Reasons) -> bool:
    action = reasons.action[0]
    flips_as_turn = game.phase == Phase.DRAW and action >= Action.SLOT
    goes_out = game.phase == Phase.PLACE and reasons.line[0] == Line.GO_OUT
    return bool(action in (Action.KNOCK, Action.PASS) or flips_as_turn or goes_out)


def _by_chart(chart: Chart, game: View, reasons: Reasons) -> tuple[str, str]:
    rules = game.rules
    if _is_about_closing(game, reasons):
        if chart.late_turn and game.turn[0] + 1 >= chart.late_turn:
            return "Go out", f"From turn {chart.late_turn}, any total will do."
        turn = f"Turn {game.turn[0] + 1}. " * (rules.knock != "never")
        totals = f"You count {reasons.mine[0]}, and they count {reasons.theirs[0]}"
        return wording.verb(rules).capitalize(), f"{turn}{totals}, so the limit is {reasons.limit[0]}."
    if game.phase == Phase.FLIP:
        return "Flip", wording.flipping(rules)[0]
    if game.closer[0] >= 0:
        return "Last turn", wording.last_turn(chart, rules)[0]
    lines = wording.lines(chart, rules)
    line = lines.get(Line(reasons.line[0]))
    if game.phase == Phase.PLACE:
        if line is None and not game.legal[0, Action.DISCARD]:
            return "Place", "No line fits, and the card must be kept, so it goes where the total ends lowest."
        line = line or lines[Line.DISCARD]
        return f"Place, line {line.number} ({line.name})", line.sentence
    low = cards_up_to(chart.take_up_to, rules)
    if line and reasons.action[0] == Action.TAKE:
        cause = f"makes a {match_word(rules)}" if reasons.matches[0] else f"is {low}"
        return "Draw", f"The discard {cause}, and line {line.number} ({line.name}) fits it."
    if game.values[game.top[0]] <= chart.take_up_to:
        return "Draw", "No line gives the discard a better place."
    unmatched = f"would not be used to make a {match_word(rules)}, and " * bool(rules.matches)
    return "Draw", f"The discard {unmatched}is not {low}."


def _by_short(short: Short, game: View, reasons: Reasons) -> str:
    rules = game.rules
    if _is_about_closing(game, reasons):
        return short_wording.short_closing(short, rules)
    if game.phase == Phase.FLIP:
        return wording.flipping(rules)[0]
    if game.phase == Phase.DRAW:
        return short_wording.short_taking(short, rules)
    return short_wording.short_lines(short, rules).get(Line(reasons.line[0]), "It gives this card no place.")

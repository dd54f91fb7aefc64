"""What each line of a card is worth, and how well each of its numbers is known, on fresh deals."""

from collections.abc import Sequence
from typing import Any

from golfsim.agents.card.numbers import MOST_STROKES, Numbers
from golfsim.agents.loader import load_agent
from golfsim.stats.estimates import Estimate
from golfsim.studies.card.space import LINES
from golfsim.studies.card.tuning import WORTH_A_LINE, Tuner
from golfsim.studies.experiments import FRESH_DEALS, Experiments
from golfsim.studies.findings import Row

_NO_DIFFERENCE = 0.1  # strokes a hole, with the usual pack
_SIDES = {"lower": -2, "higher": 2}  # steps


def notes(tuner: Tuner, numbers: Numbers) -> dict[str, Any]:
    """What the report says of the method."""
    space = tuner.space
    on_the_card = space.lines_of(numbers)
    return {
        "dropped": [line for key, line in LINES.items() if key in space.keys and key not in on_the_card],
        "worth_a_line": WORTH_A_LINE * space.card_scale,
        "no_difference": _NO_DIFFERENCE * space.card_scale,
        "moved_by": _SIDES["higher"] * space.step,
    }


def _losses(
    experiments: Experiments, tuner: Tuner, numbers: Numbers, others: Sequence[Numbers]
) -> tuple[list[Estimate], int]:
    """What each other card loses beside this one, and over how many holes."""
    deals = range(FRESH_DEALS, FRESH_DEALS + max(experiments.holes // experiments.config.players, 2))
    cards = [tuner.player(each) for each in (numbers, *others)]
    own, *margins = experiments.contest(cards, [load_agent(experiments.participants.opponent)], deals)
    return [own.minus(margin) for margin in margins], own.size


def lines(experiments: Experiments, tuner: Tuner, numbers: Numbers) -> list[Row]:
    """The most valuable first."""
    without = {key: other for key, (other, _) in tuner.best_of_each(numbers, tuner.space.lines_of(numbers)).items()}
    without["take_saving"] = numbers.changed(take_saving=MOST_STROKES, take_to_go_out=None)
    if "open_together" in tuner.space.keys:
        without["open_together"] = numbers.changed(open_together=not numbers.open_together)
    names = LINES | {"take_saving": "Ever taking the discard", "open_together": "Opening as it says"}
    losses, holes = _losses(experiments, tuner, numbers, list(without.values()))
    rows: list[Row] = [
        {"key": key, "line": names[key], "holes": holes} | loss.columns("worth")
        for key, loss in zip(without, losses, strict=True)
    ]
    return sorted(rows, key=lambda row: -row["worth"])


def numbers_moved(experiments: Experiments, tuner: Tuner, numbers: Numbers) -> list[Row]:
    space = tuner.space
    tried = {
        (key, side): numbers.changed(**{key: value})
        for key in space.counts_on(numbers)
        for side, steps in _SIDES.items()
        if (value := space.within(key, getattr(numbers, key) + steps * space.step)) != getattr(numbers, key)
    }
    losses, holes = _losses(experiments, tuner, numbers, list(tried.values()))
    return [
        {"key": key, "value": getattr(numbers, key), "side": side, "tried": getattr(other, key), "holes": holes}
        | loss.columns("loss")
        | {"verdict": _verdict(loss, _NO_DIFFERENCE * space.card_scale)}
        for ((key, side), other), loss in zip(tried.items(), losses, strict=True)
    ]


def _verdict(loss: Estimate, zone: float) -> str:
    low, high = loss.interval
    if low > 0:
        return "is worse"
    if -zone <= low and high <= zone:
        return "makes no difference"
    return "is better" if high < 0 else "needs more holes"

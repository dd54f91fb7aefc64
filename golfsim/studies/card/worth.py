"""What a card is worth, line by line and in whole games, on deals that it was not tuned on."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from golfsim.agents.card.chart import Chart, Short, chart_keys
from golfsim.agents.card.form import MOST_STROKES
from golfsim.agents.card.vocabulary import card_scores
from golfsim.agents.loader import load_agent
from golfsim.agents.spec import Spec, parse_agent
from golfsim.runs.duplicate import Duplicate, deals_for
from golfsim.stats.estimates import Estimate
from golfsim.stats.moments import Measure
from golfsim.studies.card.tuning import SIZES, Tuner
from golfsim.studies.experiments import FRESH_DEALS, Experiments
from golfsim.studies.findings import Row
from golfsim.studies.participants import EXPERT
from golfsim.studies.request import USUAL_GAME

_MEASURING = 3  # times the holes of one experiment
_USUAL_CARDS = 12  # in all the grids
_NO_DIFFERENCE = 0.1  # strokes a hole, with the usual pack
_SIDES = {"lower": -2, "higher": 2}  # steps
_MOVED = ("own_card", "take_up_to", "last_take_up_to", "low_up_to", "replace_from", "cover_up_to", "limits", "per_feed")
_CASUAL = parse_agent("casual")


def notes(tuner: Tuner) -> dict[str, Any]:
    """What the report says of the method."""
    return {"no_difference": _NO_DIFFERENCE * tuner.space.card_scale, "moved_by": _SIDES["higher"] * tuner.space.step}


def margins(experiments: Experiments, tuner: Tuner, chart: Chart) -> list[Row]:
    """Against the strongest opponent that there is, unless one was named, and against `expert`."""
    rows = []
    for opponent in _distinct(experiments.at_full_strength().participants.opponent, EXPERT):
        holes = _MEASURING * experiments.holes_with(SIZES, opponent)
        margin = experiments.duel(lambda _: tuner.player(chart), holes, fresh=True, opponent=opponent)["margin"]
        rows.append({"against": opponent.name, "holes": margin.size} | margin.estimate().columns("margin"))
    return rows


def games_won(experiments: Experiments, tuner: Tuner, chart: Chart, short: Short) -> list[Row]:
    """Whole games, as the rules have them, against `casual` and against that strongest opponent."""
    config = experiments.config
    meter = experiments.meter
    share = min(_USUAL_CARDS / (config.rules.slots * config.players), 1) ** 2  # playing for the game is slow with more
    rows = []
    for name, numbers in (("full", chart), ("short", short)):
        for opponent in _distinct(_CASUAL, experiments.at_full_strength().participants.opponent):
            holes = int(_MEASURING * experiments.holes_with(SIZES, opponent) * (1 if opponent is _CASUAL else share))
            deals = range(max(deals_for(holes // max(config.rules.game_holes, USUAL_GAME), config.players), 2))
            owners = [0, *[1] * (config.players - 1)]
            table = Duplicate(config, [Spec(tuner.player(numbers)), opponent], owners, whole_games=True)
            score = table.play(experiments.runner, deals, meter.step, showing=meter.done)
            meter.holes += score.holes.holes
            meter.capped += score.holes.capped
            assert score.games is not None
            row: Row = {"card": name, "against": opponent.name, "games": score.games.holes}
            rows.append(row | score.games.estimate(0, Measure.WIN).columns("win"))
    return rows


def _distinct(*opponents: Spec) -> list[Spec]:
    return list({opponent.name: opponent for opponent in opponents}.values())


def _losses(
    experiments: Experiments, tuner: Tuner, chart: Chart, others: Sequence[Chart]
) -> tuple[list[Estimate], int]:
    """What each other card loses beside this one, and over how many holes."""
    deals = range(FRESH_DEALS, FRESH_DEALS + max(experiments.holes // experiments.config.players, 2))
    cards = [tuner.player(each) for each in (chart, *others)]
    own, *measured = experiments.contest(cards, [load_agent(experiments.participants.opponent)], deals)
    return [own.minus(margin) for margin in measured], own.size


def _without_each_line(chart: Chart, has_opening: bool) -> dict[str, tuple[str, Chart]]:
    """By a key of the card: a line's name, and the card without it."""
    limits = np.array(chart.limits)
    rows, columns = limits.shape
    middle_row = _as_tuples(np.tile(limits[(rows - 1) // 2], (rows, 1)))
    middle_column = _as_tuples(np.tile(limits[:, [(columns - 1) // 2]], (1, columns)))
    never = -MOST_STROKES
    changes: dict[str, tuple[str, dict[str, Any]]] = {
        "take_up_to": ("Taking a low discard", {"take_up_to": never, "last_take_up_to": never}),
        "open_together": ("Opening as it says", {"open_together": chart.open_together != has_opening}),
        "low_up_to": ("Putting low cards together", {"low_up_to": None}),
        "alike_up_to": ("Putting like cards together", {"alike_up_to": None}),
        "keep_up_to": ("Never replacing the lowest cards", {"keep_up_to": None}),
        "replace_from": ("Replacing a high card first", {"replace_from": (MOST_STROKES,) * len(chart.replace_from)}),
        "blocks": ("Not throwing what the next player could use", {"blocks": False}),
        "beside_highest": ("Choosing the column that shows most", {"beside_highest": False}),
        "their_totals": ("The closing table's rows, beside using only the middle one", {"limits": middle_row}),
        "limits": ("The closing table's columns, beside using only the middle one", {"limits": middle_column}),
        "per_feed": ("Adding for a discard that the next player could use", {"per_feed": 0}),
    }
    return {key: (name, chart.changed(**change)) for key, (name, change) in changes.items()}


def _as_tuples(numbers: np.ndarray) -> Any:
    return tuple(map(_as_tuples, numbers)) if numbers.ndim else int(numbers)


def lines(experiments: Experiments, tuner: Tuner, chart: Chart) -> list[Row]:
    """The most valuable first."""
    rules = experiments.config.rules
    without = _without_each_line(chart, "open_together" in chart_keys(rules))
    without = {key: line for key, line in without.items() if line[1] != chart}
    if min(chart.replace_from) > card_scores(rules)[-1]:
        without.pop("replace_from", None)
    losses, holes = _losses(experiments, tuner, chart, [other for _, other in without.values()])
    rows: list[Row] = [
        {"key": key, "line": name, "holes": holes} | loss.columns("worth")
        for (key, (name, _)), loss in zip(without.items(), losses, strict=True)
    ]
    return sorted(rows, key=lambda row: -row["worth"])


def numbers_moved(experiments: Experiments, tuner: Tuner, chart: Chart) -> list[Row]:
    """A list or a table is moved as a whole, and is told by its first number."""
    space = tuner.space
    keys = [key for key in _MOVED if key in chart_keys(space.rules) and getattr(chart, key) is not None]
    tried = {}
    for key in keys if chart.per_feed else (key for key in keys if key != "per_feed"):
        for side, steps in _SIDES.items():
            moved = np.array(getattr(chart, key)) + steps * space.step
            tried[key, side] = chart.changed(**{key: _as_tuples(np.maximum(moved, 0) if key == "per_feed" else moved)})
    losses, holes = _losses(experiments, tuner, chart, list(tried.values()))
    return [
        {"key": key, "value": _first(chart, key), "side": side, "tried": _first(other, key), "holes": holes}
        | loss.columns("loss")
        | {"verdict": _verdict(loss, _NO_DIFFERENCE * space.card_scale)}
        for ((key, side), other), loss in zip(tried.items(), losses, strict=True)
    ]


def _first(chart: Chart, key: str) -> int:
    return int(np.ravel(getattr(chart, key))[0])


def _verdict(loss: Estimate, zone: float) -> str:
    low, high = loss.interval
    if low > 0:
        return "is worse"
    if -zone <= low and high <= zone:
        return "makes no difference"
    return "is better" if high < 0 else "needs more holes"

"""Discard or stock: what taking really gains, and the highest cards worth keeping."""

import math
from collections.abc import Collection
from functools import partial

import numpy as np
import pandas as pd

from golfsim.rules.limits import MAX_TURN_CAP
from golfsim.rules.model import Rules
from golfsim.rules.moves import Action, Phase
from golfsim.stats.jackknife import Axis, Batched
from golfsim.studies.bins import Bins
from golfsim.studies.decision_table import DecisionPoint, Query, Rows
from golfsim.studies.experiments import Experiments, Measurements
from golfsim.studies.findings import Findings, Row
from golfsim.studies.participants import Sizes

SIZES = Sizes(with_expert=600_000, with_learned=220_000)
ENOUGH_OF_A_CARD = 100  # positions, for a figure of one card
SLIGHT = 0.5  # strokes, in the one position
SECOND_LOOK = 8  # times the holes

_LAST_LAP = MAX_TURN_CAP + 1  # as a turn's number, so that it sorts after any other
_TURNS = Bins([*range(1, 8), _LAST_LAP], ["1", "2", "3", "4", "5", "6", "7+", "last"])
_STAGES = Bins([1, 3, 6, _LAST_LAP], ["turns 1 and 2", "turns 3 to 5", "later turns", "the last lap"])
_RARE = 0.2  # of the positions of the commonest turn


def measure(experiments: Experiments) -> Findings:
    rules = experiments.config.rules
    experiments.meter.planned += 1
    measured = watch_choices(experiments, experiments.holes)
    tables = {"cut_offs": _with_second_look(experiments, cut_offs(rules, measured))}
    tables |= {"choices": _by_card(rules, measured), "stages": _by_stage(measured)}
    kinds = {"any": np.s_[:], "match": np.s_[1], "no match": np.s_[0]}
    tables["overall"] = [{"discard": kind} | _taking(measured, cells) for kind, cells in kinds.items()]
    notes = {"came_up": {choice: measured[choice][0].size > 0 for choice in ("take", "place")}}
    return Findings(tables, notes | {"enough": ENOUGH_OF_A_CARD, "slight": SLIGHT, "second_look": SECOND_LOOK})


def watch_choices(experiments: Experiments, holes: float) -> Measurements:
    tally = partial(_tally, len(experiments.config.rules.ranks))
    return experiments.watch(Query((Phase.DRAW, Phase.PLACE), _choices), tally, holes)


def _choices(point: DecisionPoint, placing_turns: Collection[int] = tuple(_TURNS)) -> Rows:
    """Keeping a card, by taking it or by putting it on an unknown one, against leaving it."""
    view = point.view
    when = np.where(view.closer >= 0, _LAST_LAP, view.turn + 1)
    columns = {"when": when, "card": point.card}
    if point.drawing:
        draws = (point.usual == Action.TAKE) | (point.usual == Action.STOCK)
        return Rows(draws, columns, {"keep": Action.TAKE, "leave": Action.STOCK})
    unknown = point.unknown & ~point.closing_slot  # as going out is a question of its own
    wanted = ~view.taken & unknown.any(axis=1) & ~point.pairs & np.isin(_TURNS.axis(when).cells, list(placing_turns))
    return Rows(wanted, columns, {"keep": point.best_swap(unknown), "leave": Action.DISCARD})


def _tally(ranks: int, rows: pd.DataFrame) -> Measurements:
    """Each is by whether the card makes a match, by its rank, and by the turn."""

    def by_cell(chosen: pd.Series, values: pd.Series) -> Batched:
        some = rows[chosen]
        axes = Axis(some["makes_match"].astype(int), 2), Axis(some["card"], ranks), _TURNS.axis(some["when"])
        return Batched.of(values[chosen], some["deal"], *axes)

    draws = rows["phase"] == Phase.DRAW
    took = rows["move"] == Action.TAKE
    return {
        "place": by_cell(~draws, rows["gain"]),
        "take": by_cell(draws, rows["gain"]),
        "take_win": by_cell(draws, rows["win_keep"] - rows["win_leave"]),
        "won_if_take": by_cell(draws, rows["win_keep"]),
        "won_if_stock": by_cell(draws, rows["win_leave"]),
        "won_after_take": by_cell(draws & took, rows["win_keep"]),
        "won_after_stock": by_cell(draws & ~took, rows["win_leave"]),
    }


def _with_second_look(experiments: Experiments, rows: list[Row]) -> list[Row]:
    """Few unknown cards last until late in a hole. More holes are cheap if only those turns are played out."""
    rules = experiments.config.rules
    placing = [row for row in rows if row["choice"] == "place"]
    rare = _RARE * max((row["positions"] for row in placing), default=0)
    doubtful = [row for row in placing if row["positions"] < rare and row["precision"] == "too little data"]
    if not doubtful:
        return rows
    experiments.meter.planned += 1
    query = Query([Phase.PLACE], partial(_choices, placing_turns=[_TURNS.names.index(row["turn"]) for row in doubtful]))
    measured = experiments.watch(query, partial(_tally, len(rules.ranks)), SECOND_LOOK * experiments.holes)
    by_case = {(row["choice"], row["turn"]): row for row in [*rows, *cut_offs(rules, measured)]}
    return list(by_case.values())


def cut_offs(rules: Rules, measured: Measurements) -> list[Row]:
    """For cards that make no match: the value up to which a choice gains, surely gains, and may gain."""
    values = np.array([rules.values[rank] for rank in rules.ranks])
    rows = []
    for choice in ("take", "place"):
        for turn in _TURNS:
            cells = {int(value): measured[choice][0, values == value, turn].pooled() for value in np.unique(values)}
            if cut_off := _cut_off(cells):
                rows.append({"choice": choice} | _TURNS.columns("turn", turn) | cut_off)
    return rows


def _cut_off(by_value: dict[int, Batched]) -> Row | None:
    gains = {value: cell.estimate() for value, cell in by_value.items() if cell.size >= ENOUGH_OF_A_CARD}
    if len(gains) < 2:
        return None
    likely = _highest_gaining({value: gain.mean for value, gain in gains.items()})
    low = _highest_gaining({value: gain.interval[0] for value, gain in gains.items()})
    high = _highest_gaining({value: gain.interval[1] for value, gain in gains.items()})
    in_doubt = [gain for value, gain in gains.items() if value <= high and not value <= low]
    at_stake = max((abs(end) for gain in in_doubt for end in gain.interval), default=0.0)
    precision = "too little data" if at_stake > SLIGHT else "no difference"
    if math.isnan(high) or (likely - low <= 1 and high - likely <= 1):
        precision = "within 1"
    row: Row = {"positions": sum(cell.size for cell in by_value.values()), "value": likely}
    row |= {"value_low": low, "value_high": high, "at_stake": at_stake, "precision": precision}
    # Where next to nothing hangs on a card, the likeliest value jumps about with the noise, and the surest does not.
    return row | {"play_by": low if precision == "no difference" else likely}


def _highest_gaining(gains: dict[int, float]) -> float:
    """The last value before the first that does not gain, or not a number if that is the lowest."""
    losing = min((value for value, gain in gains.items() if not gain > 0), default=math.inf)
    return max((value for value in gains if value < losing), default=math.nan)


def _taking(measured: Measurements, cells: object) -> Row:
    """What is observed of taking in some cells, beside what it truly does."""
    took, drew, win, gain = (
        measured[name][cells].pooled() for name in ("won_after_take", "won_after_stock", "take_win", "take")
    )
    return (
        {"positions": gain.size, "takes": took.size}
        | measured["won_if_take"][cells].pooled().share().columns("win_if_take")
        | measured["won_if_stock"][cells].pooled().share().columns("win_if_stock")
        | took.share().columns("win_after_take")
        | drew.share().columns("win_after_stock")
        | took.minus(drew, rare_term=1).columns("observed_win_gap")
        | win.estimate(rare_term=1).columns("true_win_gain")
        | gain.estimate().columns("true_margin_gain")
    )


def _stages() -> list[tuple[Row, np.ndarray]]:
    """Each one's columns, and which turns are in it."""
    of_turn = _STAGES.axis(_TURNS.starts).cells
    return [(_STAGES.columns("stage", stage), of_turn == stage) for stage in _STAGES]


def _by_card(rules: Rules, measured: Measurements) -> list[Row]:
    every_turn = {"stage": "all", "stage_from": 0, "stage_to": math.inf}, np.ones(len(_TURNS), bool)
    return [
        {"top": name, "value": rules.values[name], "makes_pair": bool(matches)}
        | stage
        | _taking(measured, np.s_[matches, rank, turns])
        for matches in (0, 1)
        for rank, name in enumerate(rules.ranks)
        for stage, turns in (every_turn, *_stages())
        if measured["take"][matches, rank, turns].size
    ]


def _by_stage(measured: Measurements) -> list[Row]:
    return [
        stage | {"makes_pair": bool(matches)} | _taking(measured, np.s_[matches, :, turns])
        for stage, turns in _stages()
        for matches in (0, 1)
        if measured["take"][matches, :, turns].size
    ]

import math

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from golfsim.rules.model import Rules
from golfsim.rules.wording import listed
from golfsim.studies.charts.marks import Figures, band, upright, where, zero_line
from golfsim.studies.findings import Row, Tables
from golfsim.studies.source import ENOUGH_OF_A_CARD

_CHOICES = {"take": "Highest discard worth taking", "place": "Highest drawn card to put on an unknown one"}
_KINDS = {False: "It completes no match", True: "It completes a match"}


def draw(tables: Tables, rules: Rules, players: int, note: str) -> Figures:
    ranks = sorted(rules.ranks, key=rules.values.__getitem__)
    choices = [
        row | {"place": ranks.index(row["top"])} for row in tables["choices"] if row["positions"] >= ENOUGH_OF_A_CARD
    ]
    choices.sort(key=lambda row: row["place"])
    yield "wins", _wins(where(choices, stage="all"), ranks, note)
    yield "cut_offs", _cut_offs(tables["cut_offs"], rules.values[ranks[0]], note)
    yield "gains", _gains(choices, ranks, note)
    yield "observed", _observed(where(choices, makes_pair=False, stage="all"), ranks, note)


def _wins(rows: list[Row], ranks: list[str], note: str) -> Figure:
    kinds = [False, True] if where(rows, makes_pair=True) else [False]
    title = "Take the discard where the blue line is on top"
    with upright(title, f"Bands are 95% intervals. {note}", 1.4 + 2.3 * len(kinds)) as figure:
        panels = figure.subplots(len(kinds), sharey=True, squeeze=False)[:, 0]
        for axes, matches in zip(panels, kinds, strict=True):
            band(axes, where(rows, makes_pair=matches), "place", "win_if_take", 100, "Take it")
            band(axes, where(rows, makes_pair=matches), "place", "win_if_stock", 100, "Draw from the stock")
            _label_ranks(axes, ranks, "Holes won (%)")
            axes.set_title(_KINDS[matches])
        panels[0].legend()
    return figure


def _cut_offs(rows: list[Row], lowest_value: int, note: str) -> Figure:
    title = "The highest discard worth taking cannot be given"
    for first in where(rows, choice="take", turn="1"):
        title = f"On turn 1, take a discard of up to {first['play_by']:g}"
        if math.isnan(first["play_by"]):
            title = "On average, no discard is worth taking at first"
    turns = list(dict.fromkeys(row["turn"] for row in sorted(rows, key=lambda row: row["turn_from"])))
    key = "For cards that complete no match. Bands cover the values that the data cannot rule out."
    with upright(title, f"{key} {note}", 4.4) as figure:
        axes = figure.subplots()
        for choice, label in _CHOICES.items():
            placed = [
                row | {"place": turns.index(row["turn"]), "value": row["play_by"]} for row in where(rows, choice=choice)
            ]
            band(axes, placed, "place", "value", label=label)
        axes.set_xticks(range(len(turns)), [turn.replace("last", "last lap") for turn in turns])
        axes.set(xlabel="Your turn", ylabel="Card value (strokes)", ylim=(lowest_value, None))
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1))
    return figure


def _label_ranks(axes: Axes, ranks: list[str], label: str) -> None:
    axes.set_xticks(range(len(ranks)), ranks)
    axes.set_ylabel(label)
    if axes is axes.figure.axes[-1]:
        axes.set_xlabel("Top discard, from fewest strokes to most")


def _gains(rows: list[Row], ranks: list[str], note: str) -> Figure:
    plain = where(rows, makes_pair=False, stage="all")
    matching = where(rows, makes_pair=True, stage="all")
    title = f"Taking pays for {listed([row['top'] for row in plain if row['true_margin_gain_low'] > 0]) or 'no rank'}"
    if matching:
        paying = sum(row["true_margin_gain_low"] > 0 for row in matching)
        title += f", and for {paying} of {len(matching)} ranks when they complete a match"
    in_order = sorted(rows, key=lambda row: row["stage_from"])
    stages = list(dict.fromkeys(row["stage"] for row in in_order if row["stage"] != "all"))
    with upright(title, f"Bands are 95% intervals. {note}", 6.6 if matching else 4.2) as figure:
        panels = figure.subplots(2 if matching else 1, squeeze=False)[:, 0]
        for axes, matches in zip(panels, (False, True), strict=False):
            for stage in stages:
                some = where(rows, makes_pair=matches, stage=stage)
                band(axes, some, "place", "true_margin_gain", label=stage.capitalize())
            _label_ranks(axes, ranks, "Strokes gained by taking")
            zero_line(axes)
            axes.set_title(_KINDS[matches])
        if stages:
            panels[0].legend(fontsize=8)
    return figure


def _observed(rows: list[Row], ranks: list[str], note: str) -> Figure:
    both = [row for row in rows if min(row["takes"], row["positions"] - row["takes"]) >= ENOUGH_OF_A_CARD]
    title = "The true effect of taking"
    if both:
        miss = max(abs(row["observed_win_gap"] - row["true_win_gain"]) for row in both)
        title = f"Observed win rates miss the true effect of taking by up to {100 * miss:.0f} points"
    with upright(title, f"For discards that complete no match. Bands are 95% intervals. {note}", 4.6) as figure:
        axes = figure.subplots()
        band(axes, rows, "place", "true_win_gain", 100, "True gain, on the same cards")
        band(axes, both, "place", "observed_win_gap", 100, "Observed: won after taking, less won after drawing")
        _label_ranks(axes, ranks, "Change in holes won (points)")
        zero_line(axes)
        axes.legend(loc="lower left", bbox_to_anchor=(-0.1, 1))
    return figure

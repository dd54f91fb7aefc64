import math

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from golfsim.figures import styled
from golfsim.rules.model import Rules
from golfsim.rules.wording import listed
from golfsim.studies.charts.marks import Figures, band, where, zero_line
from golfsim.studies.findings import Row, Tables
from golfsim.studies.source import ENOUGH_OF_A_CARD

_CHOICES = {"take": "Highest discard worth taking", "place": "Highest drawn card worth putting on an unknown one"}


def draw(tables: Tables, rules: Rules, players: int, note: str) -> Figures:
    ranks = sorted(rules.ranks, key=rules.values.__getitem__)
    choices = [
        row | {"place": ranks.index(row["top"])} for row in tables["choices"] if row["positions"] >= ENOUGH_OF_A_CARD
    ]
    choices.sort(key=lambda row: row["place"])
    yield "cut_offs", _cut_offs(tables["cut_offs"], rules.values[ranks[0]], note)
    yield "gains", _gains(choices, ranks, note)
    yield "observed", _observed(where(choices, makes_pair=False, stage="all"), ranks, note)


def _cut_offs(rows: list[Row], lowest_value: int, note: str) -> Figure:
    title = "The highest discard worth taking cannot be given"
    for first in where(rows, choice="take", turn="1"):
        title = f"On turn 1, take a discard of up to {first['value']:g}"
        if math.isnan(first["value"]):
            title = "On average, no discard is worth taking at first"
    turns = list(dict.fromkeys(row["turn"] for row in sorted(rows, key=lambda row: row["turn_from"])))
    key = "For cards that complete no match. Bands cover the values that the data cannot rule out."
    with styled(title, f"{key} {note}", 8, 4.2) as figure:
        axes = figure.subplots()
        for choice, label in _CHOICES.items():
            placed = [row | {"place": turns.index(row["turn"])} for row in where(rows, choice=choice)]
            band(axes, placed, "place", "value", label=label)
        axes.set_xticks(range(len(turns)), [turn.replace("last", "last lap") for turn in turns])
        axes.set(xlabel="Your turn", ylabel="Card value (strokes)", ylim=(lowest_value, None))
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        axes.legend(loc="center left")
    return figure


def _label_ranks(axes: Axes, ranks: list[str], label: str) -> None:
    axes.set_xticks(range(len(ranks)), ranks)
    axes.set(xlabel="Top discard, from fewest strokes to most", ylabel=label)
    zero_line(axes)


def _gains(rows: list[Row], ranks: list[str], note: str) -> Figure:
    plain = where(rows, makes_pair=False, stage="all")
    matching = where(rows, makes_pair=True, stage="all")
    title = f"Taking pays for {listed([row['top'] for row in plain if row['true_margin_gain_low'] > 0]) or 'no rank'}"
    if matching:
        paying = sum(row["true_margin_gain_low"] > 0 for row in matching)
        title += f", and for {paying} of {len(matching)} ranks when they complete a match"
    in_order = sorted(rows, key=lambda row: row["stage_from"])
    stages = list(dict.fromkeys(row["stage"] for row in in_order if row["stage"] != "all"))
    with styled(title, f"Bands are 95% intervals. {note}", 9, 4.4) as figure:
        panels = figure.subplots(1, 2 if matching else 1, sharey=True, squeeze=False)[0]
        for axes, matches in zip(panels, (False, True), strict=False):
            for stage in stages:
                some = where(rows, makes_pair=matches, stage=stage)
                band(axes, some, "place", "true_margin_gain", label=stage.capitalize())
            _label_ranks(axes, ranks, "" if matches else "Gain from taking (strokes of margin)")
            axes.set_title("It completes a match" if matches else "It completes no match")
        if stages:
            panels[0].legend()
    return figure


def _observed(rows: list[Row], ranks: list[str], note: str) -> Figure:
    both = [row for row in rows if min(row["takes"], row["positions"] - row["takes"]) >= ENOUGH_OF_A_CARD]
    title = "The true effect of taking"
    if both:
        miss = max(abs(row["observed_win_gap"] - row["true_win_gain"]) for row in both)
        title = f"Observed win rates miss the true effect of taking by up to {100 * miss:.0f} points"
    with styled(title, f"For discards that complete no match. Bands are 95% intervals. {note}", 8, 4.4) as figure:
        axes = figure.subplots()
        band(axes, rows, "place", "true_win_gain", 100, "True gain, on the same cards")
        band(axes, both, "place", "observed_win_gap", 100, "Observed: won after taking, less won after drawing")
        _label_ranks(axes, ranks, "Change in holes won (percentage points)")
        axes.legend()
    return figure

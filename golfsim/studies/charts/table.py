import math

from matplotlib.figure import Figure

from golfsim.figures import MUTED
from golfsim.rules.cards import spoken
from golfsim.rules.model import Rules
from golfsim.studies.charts.marks import Figures, band, dots, upright, where, zero_line
from golfsim.studies.findings import Row, Tables

_PANELS = {
    "first_seat": "Moving first\n(strokes)",
    "two_columns": "Opening two\ncolumns (strokes)",
    "turns_each": "Turns each",
}


def draw(tables: Tables, rules: Rules, players: int, note: str) -> Figures:
    yield "seats", _seats(tables["by_players"], note)
    yield "luck", _luck(tables["by_players"], players, note)
    if tables["ranks"]:
        yield "ranks", _ranks(tables["ranks"], rules, note)


def _seats(rows: list[Row], note: str) -> Figure:
    edges = [row["first_seat"] for row in rows]
    title = f"Moving first is worth from {min(edges):+.1f} to {max(edges):+.1f} strokes a hole, by the table's size"
    panels = {name: label for name, label in _PANELS.items() if name in rows[0]}
    with upright(title, f"Bands are 95% intervals. {note}", 1.4 + 1.7 * len(panels)) as figure:
        for axes, (name, label) in zip(figure.subplots(len(panels), sharex=True), panels.items(), strict=True):
            band(axes, rows, "players", name)
            zero_line(axes)
            axes.set(ylabel=label)
        axes.set(xlabel="Players")
    return figure


def _luck(rows: list[Row], players: int, note: str) -> Figure:
    (own,) = where(rows, players=players)
    title = (
        f"With {players} players, luck is {own['luck_in_a_hole']:.0%} of a hole and {own['luck_in_nine']:.0%} of nine"
    )
    if math.isnan(own["luck_in_a_hole"]):
        title = f"With {players} players every hole ended level, so there was no luck to measure"
    with upright(title, f"Bands are 95% intervals. {note}", 4) as figure:
        axes = figure.subplots()
        band(axes, rows, "players", "luck_in_a_hole", 100, "One hole")
        band(axes, rows, "players", "luck_in_nine", 100, "Nine holes")
        axes.set(xlabel="Players", ylabel="Share that is luck (%)", ylim=(0, 102))
        axes.legend()
    return figure


def _ranks(rows: list[Row], rules: Rules, note: str) -> Figure:
    def name(row: Row) -> str:
        card = spoken(row["rank"])
        return card if row["jokers"] == rules.jokers else f"{card}, if added"

    dealt = where(rows, jokers=rules.jokers)
    best, worst = dealt[0], dealt[-1]
    gap = best["worth"] - worst["worth"]
    title = f"Starting with the {name(best)} is worth {gap:.1f} strokes more than the {name(worst)}"
    with upright(title, f"Lines are 95% intervals. {note}", 1.8 + 0.22 * len(rows)) as figure:
        axes = figure.subplots()
        dots(axes, rows, [name(row) for row in rows], "worth")
        axes.axvline(0, color=MUTED, linewidth=0.8)
        axes.set(xlabel="Strokes gained, beside an average card", ylabel="Card opened")
    return figure

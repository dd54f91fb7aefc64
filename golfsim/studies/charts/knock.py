import math

from matplotlib.figure import Figure

from golfsim.agents.card.wording import verb
from golfsim.figures import COLOURS
from golfsim.rules.model import Rules
from golfsim.rules.wording import listed
from golfsim.studies.charts.marks import HEAT_MAP_KEY, Figures, band, dots, heat_map, upright, where
from golfsim.studies.experiments import score_step
from golfsim.studies.findings import Row, Tables

_MAP_AXES = {"own": "Own expected strokes", "turn": "Own turn", "face_down": "Fewest face-down cards\nof an opponent"}


def draw(tables: Tables, rules: Rules, players: int, note: str) -> Figures:
    if "chart" in tables:
        yield "chart", _chart(tables["chart"], rules, note)
    if "map" in tables:
        yield "map", _map(tables["map"], tables["leads"], rules, note)
    yield "variations", _variations(tables["variations"], note)
    yield "thresholds", _thresholds(tables["thresholds"], rules, note)


def _chart(rows: list[Row], rules: Rules, note: str) -> Figure:
    title = f"{verb(rules).capitalize()} in the blue, and play on in the red: the strokes that you gain"
    stages = list(dict.fromkeys(row["stage"] for row in rows))
    with upright(title, f"{HEAT_MAP_KEY} {note}", 9) as figure:
        panels = figure.subplots(len(stages))
        for axes, stage in zip(panels, stages, strict=True):
            heat_map(axes, where(rows, stage=stage), "showing", "own", 6 * score_step(rules))
            axes.set(title=stage.capitalize(), ylabel="Your total")
            axes.invert_yaxis()
        panels[-1].set_xlabel("What the best opponent's showing cards score")
    return figure


def _map(rows: list[Row], leads: list[Row], rules: Rules, note: str) -> Figure:
    act = verb(rules)
    found = [f"{row['lead']} on turn {row['turn']}" for row in leads if not math.isnan(row["lead"])]
    title = f"No lead was found from which it clearly pays to {act}"
    if found:
        title = f"{act.capitalize()} from an apparent lead of about {listed([found[0], *found[1:][-1:]])}"
    with upright(title, f"Blue is a gain from closing now, in strokes. {HEAT_MAP_KEY} {note}", 9.6) as figure:
        panels = figure.subplots(len(_MAP_AXES))
        for axes, (name, label) in zip(panels, _MAP_AXES.items(), strict=True):
            heat_map(axes, where(rows, by=name), "lead", "level", 8 * score_step(rules))
            axes.tick_params(axis="x", labelrotation=45)
            axes.set(ylabel=label)
        panels[-1].set(xlabel="Apparent lead over the best opponent (strokes)")
    return figure


def _variations(rows: list[Row], note: str) -> Figure:
    title = "No lead was found to pay"
    if known := [row["lead"] for row in where(rows, aim="total") if not math.isnan(row["lead"])]:
        title = f"The lead needed runs from {min(known)} to {max(known)} strokes, by table and penalty"
        if min(known) == max(known):
            title = f"Where a lead was found to pay, it is {known[0]} strokes"
    agents = list(dict.fromkeys(row["agent"] for row in where(rows, varied="penalty")))
    penalties = f"Penalties: {listed(agents)}. " if agents else ""
    with upright(title, f"Bands and lines are 95% intervals. {penalties}{note}", 5.6) as figure:
        by_players, by_penalty = figure.subplots(2, height_ratios=[2, 1])
        for aim, label in (("total", "For the best total"), ("hole", "To win this hole")):
            band(by_players, where(rows, varied="players", aim=aim), "value", "lead", label=label)
            varied = where(rows, varied="penalty", aim=aim)
            dots(by_penalty, varied, [row["value"] for row in varied], "lead")
        by_players.set(xlabel="Players", ylabel="Apparent lead needed (strokes)", ylim=0)
        by_players.legend()
        if all(math.isnan(row["lead"]) for row in where(rows, varied="players")):
            by_players.set(xticks=[], yticks=[])
            by_players.text(0.5, 0.5, "No lead was found to pay", ha="center", transform=by_players.transAxes)
        by_penalty.set(xlabel="Apparent lead needed (strokes)", ylabel="Penalty", xlim=0)
    return figure


def _thresholds(rows: list[Row], rules: Rules, note: str) -> Figure:
    alike = [row["knock_at"] for row in where(rows, like_best=True)]
    title = f"By your own cards alone, {verb(rules)} on {where(rows, best=True)[0]['knock_at']} or less"
    if len(alike) == len(rows):
        title = f"No threshold from {alike[0]} to {alike[-1]} could be told from another"
    panels = {"margin": "Margin\n(strokes a hole)", "win": "Holes won (%)", "beaten": "Closed, and\nthen lost (%)"}
    key = "Bands are 95% intervals, and the shaded thresholds cannot be told from the best."
    with upright(title, f"{key} {note}", 6.6) as figure:
        for axes, (name, label) in zip(figure.subplots(len(panels), sharex=True), panels.items(), strict=True):
            band(axes, rows, "knock_at", name, scale=1 if name == "margin" else 100)
            axes.axvspan(alike[0] - 0.4, alike[-1] + 0.4, color=COLOURS[4], alpha=0.25, linewidth=0)
            axes.set(ylabel=label)
        axes.set(xlabel=f"The highest total on which you {verb(rules)}")
    return figure

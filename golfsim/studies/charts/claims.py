import textwrap

from golfsim.figures import MUTED
from golfsim.rules.model import Rules
from golfsim.studies.charts.marks import Figures, dots, upright, where
from golfsim.studies.claims.trials import STROKES_A_HOLE
from golfsim.studies.findings import Row, Tables
from golfsim.studies.request import USUAL_GAME


def draw(tables: Tables, rules: Rules, players: int, note: str) -> Figures:
    trials = where(tables["trials"], unit=STROKES_A_HOLE, decides=True)
    rows = [row | {name: USUAL_GAME * row[name] for name in ("effect", "joint_low", "joint_high")} for row in trials]

    def label(row: Row) -> str:
        text = f"{row['claim']}. {where(tables['claims'], claim=row['claim'])[0]['name']}"
        text += f": {row['case']}" if row["case"] else ""
        games = {other["rules"] for other in where(rows, claim=row["claim"])}
        return textwrap.fill(f"{text} ({row['rules']})" if len(games) > 1 else text, 46)

    title = "Advice is right on the right of the line, and wrong on the left"
    key = "The scale is linear within ±1, and logarithmic beyond. Lines are the widened intervals."
    with upright(title, f"{key} {note}", 2.2 + 0.32 * len(rows)) as figure:
        axes = figure.subplots()
        dots(axes, rows, [label(row) for row in rows], "effect", interval="joint")
        axes.axvline(0, color=MUTED, linewidth=1.2)
        axes.set_xscale("symlog", linthresh=1, linscale=0.8)
        axes.margins(x=0.08)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.tick_params(labelsize=8, labeltop=True)
        axes.set(xlabel="Strokes in nine holes")
    yield "effects", figure

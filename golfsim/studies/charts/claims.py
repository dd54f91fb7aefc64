import textwrap

from golfsim.figures import MUTED, styled
from golfsim.rules.model import Rules
from golfsim.studies.charts.marks import Figures, dots, where
from golfsim.studies.claims.trials import NO_DIFFERENCE
from golfsim.studies.findings import Row, Tables


def draw(tables: Tables, rules: Rules, players: int, note: str) -> Figures:
    rows = where(tables["trials"], unit="strokes a hole", decides=True)

    def label(row: Row) -> str:
        text = f"{row['claim']}. {where(tables['claims'], claim=row['claim'])[0]['name']}"
        text += f": {row['case']}" if row["case"] else ""
        games = {other["rules"] for other in where(rows, claim=row["claim"])}
        return textwrap.fill(f"{text} ({row['rules']})" if len(games) > 1 else text, 62)

    title = "What folk advice is worth: it holds to the right of the grey band, and is wrong to the left"
    key = (
        "The scale is linear within ±0.1, and logarithmic beyond. Lines are the widened intervals by which each trial "
        f"was judged, and the grey band is ±{NO_DIFFERENCE}."
    )
    with styled(title, f"{key} {note}", 10, 2.2 + 0.27 * len(rows)) as figure:
        axes = figure.subplots()
        dots(axes, rows, [label(row) for row in rows], "effect", interval="joint")
        axes.axvspan(-NO_DIFFERENCE, NO_DIFFERENCE, color=MUTED, alpha=0.2, linewidth=0)
        axes.set_xscale("symlog", linthresh=0.1, linscale=0.6)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.tick_params(axis="y", labelsize=8)
        axes.set(xlabel="Gain from the advice (strokes a hole)")
        verdicts = axes.secondary_yaxis("right")
        verdicts.set_yticks(range(len(rows)), [row["verdict"] for row in rows], size=8)
    yield "effects", figure

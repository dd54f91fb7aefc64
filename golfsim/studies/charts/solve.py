import pandas as pd

from golfsim.agents.card.wording import verb
from golfsim.figures import GAIN_COLOURS, styled
from golfsim.rules.model import Rules
from golfsim.studies.charts.marks import Figures
from golfsim.studies.findings import Tables


def draw(tables: Tables, rules: Rules, players: int, note: str) -> Figures:
    act = verb(rules)
    knocks = rules.knock != "never"
    shares = pd.DataFrame(tables["map"]).pivot(index="own", columns="theirs", values="share_closing")
    paying = pd.DataFrame(tables["thresholds"]).dropna(subset="close_from")
    title = f"Exactly when to {act}: always in dark blue, and never in dark red"
    with styled(title, f"Each different position counts once. {note}", 8, 6) as figure:
        axes = figure.subplots()
        image = axes.pcolormesh(
            shares.columns, shares.index, 100 * shares, cmap=GAIN_COLOURS, vmin=0, vmax=100, shading="nearest"
        )
        axes.plot(paying["close_from"], paying["own"], "o", color="black", markersize=3, label=f"As a rule, {act} from")
        with_the_discard = ", with the top discard if it helps" if knocks and rules.last_lap else ""
        axes.set_xlabel(f"The opponent's expected score{with_the_discard} (strokes)")
        axes.set_ylabel(f"{'Your expected score' if knocks else 'Your score on going out'} (strokes)")
        axes.grid(visible=False)
        axes.legend(loc="upper left", frameon=True)
        figure.colorbar(image, label=f"Positions in which it is best to {act} (%)")
    yield "map", figure

"""The learning curve."""

import pandas as pd
from matplotlib.figure import Figure

from golfsim.figures import styled
from golfsim.stats.estimates import shown


def plot_curve(curve: pd.DataFrame, yardstick: str, note: str) -> Figure:
    last = curve.iloc[-1]
    minutes = curve["seconds"] / 60
    title = f"After {last['holes']:,.0f} holes, the margin over {yardstick} is {shown(last, 'margin', signed=True)}"
    note = f"Each point is the same {last['sample']:,.0f} holes, none of them trained on, with its 95% interval. {note}"
    with styled(title, note) as figure:
        axes = figure.subplots()
        axes.plot(minutes, curve["margin"], marker="o", markersize=4)
        axes.fill_between(minutes, curve["margin_low"], curve["margin_high"], alpha=0.25, linewidth=0)
        axes.set(xlabel="Minutes of training", ylabel="Margin (strokes a hole)")
    return figure

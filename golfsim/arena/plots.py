"""The figures of simulations, tournaments and sweeps."""

import re
import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from golfsim.figures import COLOURS, GAIN_COLOURS, MUTED, styled
from golfsim.stats.estimates import Estimate, shown, with_interval

_TAIL = 0.0005  # the share of holes at each end that may fall off the plot
_LONGEST_LABEL = 28
_OF_THE_GAME = {"strokes": "Strokes a hole", "turns": "Turns a hole", "first_seat": "First seat's margin (strokes)"}


def _label(name: object) -> str:
    """Wrapped, if need be after the separators of a path or of parameters."""
    return textwrap.fill(
        re.sub(r"(?<=[/,:])", "\t", str(name)),
        _LONGEST_LABEL,
        expand_tabs=False,
        replace_whitespace=False,
        max_lines=3,
        placeholder="...",
    ).replace("\t", "")


def plot_scores(summary: pd.DataFrame, distribution: pd.DataFrame, note: str) -> Figure:
    shares = distribution.pivot_table("share", "strokes", "seat", fill_value=0)
    shares = shares.reindex(range(shares.index.min() - 1, shares.index.max() + 2), fill_value=0)
    best = summary.iloc[int(summary["strokes"].argmin())]
    title = f"Seat {best['seat']} ({best['agent']}) took the fewest strokes: {shown(best, 'strokes')} a hole"
    with styled(title, f"Bands and ± are 95% intervals. {note}") as figure:
        axes = figure.subplots()
        for seat, (_, row) in enumerate(summary.iterrows()):
            share = shares.iloc[:, seat].to_numpy()
            holes = row["holes"]
            low, high = np.transpose([Estimate.of_share(round(part * holes), holes).interval for part in share])
            label = f"Seat {seat}, {_label(row['agent'])}: {shown(row, 'strokes')}"
            axes.step(shares.index, 100 * share, where="mid", label=label)
            axes.fill_between(shares.index, 100 * low, 100 * high, step="mid", alpha=0.2)
        reached = shares.mean(axis=1).cumsum()
        ends = shares.index[np.searchsorted(reached, [_TAIL, 1 - _TAIL])]
        axes.set(xlabel="Strokes in a hole", ylabel="Share of holes (%)", xlim=(ends[0] - 1, ends[1] + 1), ylim=0)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.legend(title="Mean strokes", alignment="left", fontsize=9)
    return figure


def plot_ranking(agents: pd.DataFrame, note: str) -> Figure:
    first = agents.iloc[0]
    title = f"{first['agent']} ranks first, with a margin of {shown(first, 'margin', signed=True)} strokes a hole"
    with styled(title, f"Lines are 95% intervals. {note}", height=2 + 0.45 * len(agents)) as figure:
        axes = figure.subplots()
        places = range(len(agents))
        bars = axes.barh(places, agents["margin"], 0.6, xerr=agents["margin_high"] - agents["margin"], capsize=3)
        axes.bar_label(bars, [shown(row, "margin", signed=True) for _, row in agents.iterrows()], padding=4, size=9)
        axes.set_yticks(places, [_label(name) for name in agents["agent"]])
        axes.axvline(0, color=MUTED, linewidth=0.8)
        axes.set(xlabel="Mean margin over its opponents (strokes a hole)")
        axes.use_sticky_edges = False
        axes.margins(x=0.35)
        axes.invert_yaxis()
        axes.grid(axis="y", visible=False)
    return figure


def plot_pairs(agents: pd.DataFrame, pairs: pd.DataFrame, note: str) -> Figure:
    names = list(agents["agent"])
    margins, widths = np.full((2, len(names), len(names)), np.nan)
    for _, pair in pairs.iterrows():
        one = names.index(pair["agent"])
        other = names.index(pair["opponent"])
        margins[one, other] = pair["margin"]
        margins[other, one] = -pair["margin"]
        widths[one, other] = widths[other, one] = pair["margin_high"] - pair["margin"]
    beaten = int((margins[0] > widths[0]).sum())
    title = f"{names[0]} ranks first, and clearly beats {beaten} of the other {len(names) - 1}"
    side = 0.8 * len(names)
    limit = float(np.nanmax(np.abs(margins))) or 1
    with styled(title, f"± is the 95% interval. {note}", max(side + 4, 7.5), max(side + 2.4, 5)) as figure:
        axes = figure.subplots()
        image = axes.imshow(margins, cmap=GAIN_COLOURS, vmin=-limit, vmax=limit, aspect="auto")
        for row, column in np.argwhere(~np.isnan(margins)):
            text = with_interval(margins[row, column], widths[row, column], signed=True).replace(" ±", "\n±")
            ink = "white" if abs(margins[row, column]) > 0.6 * limit else "black"
            axes.text(column, row, text, ha="center", va="center", size=9, color=ink)
        labels = [_label(name) for name in names]
        axes.set_xticks(range(len(names)), labels, rotation=25, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(names)), labels)
        axes.set(xlabel="Opponent", ylabel="Agent")
        axes.grid(visible=False)
        figure.colorbar(image, label="Agent's margin (strokes a hole)")
    return figure


def plot_sweep(summary: pd.DataFrame, key: str, agents: Sequence[str], note: str) -> Figure:
    if "first_seat" in summary:
        panels = _OF_THE_GAME
        best = summary["value"].iloc[int(summary["strokes"].argmin())]
        title = f"Against itself, {agents[0]} took the fewest strokes at {key} = {best}"
    else:
        panels = {"margin": "Margin (strokes a hole)"}
        best = summary["value"].iloc[int(summary["margin"].argmax())]
        title = f"{agents[0]} did best against {agents[1]} at {key} = {best}"
    if len(summary.drop_duplicates(list(panels))) == 1 < len(summary):
        title = f"Every value of {key} gave {agents[0]} the same result against {agents[1]}"
    with styled(title, f"With 95% intervals. {note}", 7 + len(panels)) as figure:
        for axes, name in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
            _draw_by_value(axes, summary, name)
            if name in ("margin", "first_seat"):
                axes.axhline(0, color=MUTED, linewidth=0.8)
            axes.set(xlabel=key, ylabel=panels[name])
    return figure


def _draw_by_value(axes: Axes, summary: pd.DataFrame, name: str) -> None:
    if pd.api.types.is_numeric_dtype(summary["value"]) and not pd.api.types.is_bool_dtype(summary["value"]):
        rows = summary.sort_values("value")
        axes.plot(rows["value"], rows[name], marker="o", markersize=4)
        axes.fill_between(rows["value"], rows[f"{name}_low"], rows[f"{name}_high"], color=COLOURS[0], alpha=0.25)
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=pd.api.types.is_integer_dtype(rows["value"])))
    else:
        places = range(len(summary))
        errors = summary[f"{name}_high"] - summary[name]
        axes.errorbar(places, summary[name], errors, fmt="o", capsize=4)
        axes.set_xticks(places, [_label(value) for value in summary["value"]])
        axes.margins(x=0.15)

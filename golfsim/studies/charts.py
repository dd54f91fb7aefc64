"""The kinds of chart that studies share."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator

from golfsim.figures import GAIN_COLOURS, MUTED

Rows = Sequence[Mapping[str, Any]]


def band_name(index: int, count: int, width: int, first: int = 0, open_below: bool = False) -> str:
    """Of one of `count` ranges of whole numbers, the last of which has no end."""
    low = first + index * width
    if open_below and not index:
        return f"under {first + width}"
    return f"{low}+" if index == count - 1 else str(low) if width == 1 else f"{low}\N{EN DASH}{low + width - 1}"


def band(axes: Axes, rows: Rows, x: str, y: str, scale: float = 1, label: str | None = None) -> None:
    """A line with its interval."""
    table = pd.DataFrame(rows, columns=[x, y, f"{y}_low", f"{y}_high"]).astype(float)
    (line,) = axes.plot(table[x], scale * table[y], marker="o", markersize=3.5, label=label)
    low, high = scale * table[f"{y}_low"], scale * table[f"{y}_high"]
    axes.fill_between(table[x], low, high, color=line.get_color(), alpha=0.22, linewidth=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def dots(axes: Axes, rows: Rows, labels: Sequence[str], y: str) -> None:
    """A dot with its interval for each row, from the top down."""
    table = pd.DataFrame(rows, columns=[y, f"{y}_low", f"{y}_high"]).astype(float)
    reach = [(table[y] - table[f"{y}_low"]).clip(lower=0), (table[f"{y}_high"] - table[y]).clip(lower=0)]
    axes.errorbar(table[y], range(len(table)), xerr=reach, fmt="o", markersize=4, capsize=2.5)
    axes.set_yticks(range(len(table)), labels)
    axes.set_ylim(max(len(table), 1) - 0.5, -0.5)


def zero_line(axes: Axes) -> None:
    axes.axhline(0, color=MUTED, linewidth=0.8)


def heat_map(axes: Axes, rows: Rows, x: str, y: str, limit: float) -> AxesImage:
    """Each row's `gain`. A cell without `enough` data gets a dot, and a gain that could be 0 is in brackets."""
    across, down = (list(dict.fromkeys(row[key] for row in rows)) for key in (x, y))
    gains = np.full((len(down), len(across)), np.nan)
    for row in rows:
        place, text, ink = (down.index(row[y]), across.index(row[x])), "\N{MIDDLE DOT}", MUTED
        if row["enough"]:
            gains[place], ink = row["gain"], "white" if abs(row["gain"]) > 0.6 * limit else "black"
            text = f"{row['gain']:+z.1f}" if row["gain_low"] > 0 or row["gain_high"] < 0 else f"({row['gain']:z.1f})"
        axes.text(place[1], place[0], text, ha="center", va="center", size=7.5, color=ink)
    axes.set_xticks(range(len(across)), across, size=8)
    axes.set_yticks(range(len(down)), down, size=8)
    axes.grid(visible=False)
    return axes.imshow(gains, cmap=GAIN_COLOURS, vmin=-limit, vmax=limit, aspect="auto", origin="lower")

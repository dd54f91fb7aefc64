"""The kinds of chart that studies share."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator

from golfsim.figures import GAIN_COLOURS, MUTED, styled
from golfsim.studies.findings import Row

Figures = Iterator[tuple[str, Figure]]

HEAT_MAP_KEY = "A dot is left where there were too few positions. Brackets mark a gain whose 95% interval includes 0."
_PHONE_INCHES = 5.2


def upright(title: str, note: str, height: float) -> AbstractContextManager[Figure]:
    """A figure that is narrow enough to be read on a phone, so its panels go one above another."""
    return styled(title, note, _PHONE_INCHES, height)


def band(axes: Axes, rows: Sequence[Row], x: str, y: str, scale: float = 1, label: str | None = None) -> None:
    """A line with its interval."""
    table = pd.DataFrame(rows, columns=[x, y, f"{y}_low", f"{y}_high"]).astype(float)
    (line,) = axes.plot(table[x], scale * table[y], marker="o", markersize=3.5, label=label)
    low = scale * table[f"{y}_low"]
    high = scale * table[f"{y}_high"]
    axes.fill_between(table[x], low, high, color=line.get_color(), alpha=0.22, linewidth=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def dots(axes: Axes, rows: Sequence[Row], labels: Sequence[str], y: str, interval: str | None = None) -> None:
    """A dot for each row, from the top down. `interval` names the columns of its limits, if they are not its own."""
    table = pd.DataFrame(rows, columns=[y, f"{interval or y}_low", f"{interval or y}_high"]).astype(float)
    mean, low, high = (table[column] for column in table)
    reach = [(mean - low).clip(lower=0), (high - mean).clip(lower=0)]
    axes.errorbar(mean, range(len(table)), xerr=reach, fmt="o", markersize=4, capsize=2.5)
    axes.set_yticks(range(len(table)), labels)
    axes.set_ylim(max(len(table), 1) - 0.5, -0.5)


def zero_line(axes: Axes) -> None:
    axes.axhline(0, color=MUTED, linewidth=0.8)


def heat_map(axes: Axes, rows: Sequence[Row], x: str, y: str, limit: float) -> AxesImage:
    """Each row's `gain`, as `HEAT_MAP_KEY` explains."""
    across = list(dict.fromkeys(row[x] for row in rows))
    down = list(dict.fromkeys(row[y] for row in rows))
    gains = np.full((len(down), len(across)), np.nan)
    for row in rows:
        line = down.index(row[y])
        column = across.index(row[x])
        text = "\N{MIDDLE DOT}"
        ink = MUTED
        if row["enough"]:
            gains[line, column] = row["gain"]
            ink = "white" if abs(row["gain"]) > 0.6 * limit else "black"
            text = f"{row['gain']:+z.1f}" if row["gain_low"] > 0 or row["gain_high"] < 0 else f"({row['gain']:z.1f})"
        axes.text(column, line, text, ha="center", va="center", size=9 if len(across) < 8 else 7.5, color=ink)
    axes.set_xticks(range(len(across)), across, size=8)
    axes.set_yticks(range(len(down)), down, size=8)
    axes.grid(visible=False)
    return axes.imshow(gains, cmap=GAIN_COLOURS, vmin=-limit, vmax=limit, aspect="auto", origin="lower")


def where(rows: Sequence[Row], **values: object) -> list[Row]:
    return [row for row in rows if all(row.get(name) == value for name, value in values.items())]

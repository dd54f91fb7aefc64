"""The one style of every figure. Figures are made without pyplot, so no window or global state is touched."""

import io
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib as mpl
from cycler import cycler
from matplotlib.figure import Figure

# Okabe and Ito's palette, which is safe for colour-blind readers.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
GAIN_COLOURS = "RdBu"  # red for a loss, blue for a gain
MUTED = "#555555"

_STYLE = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": 10.5,
    "grid.color": "#E6E6E6",
    "legend.frameon": False,
    "font.size": 10,
    "text.parse_math": False,  # users' names may hold dollar signs
}


class _NotebookFigure(Figure):
    def _repr_png_(self) -> bytes:
        return png(self)


@contextmanager
def styled(title: str, note: str, width: float = 8, height: float = 4.8) -> Iterator[Figure]:
    """A figure to draw on, with its finding above and its method below."""
    with mpl.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = _NotebookFigure(figsize=(width, height), dpi=110, layout="constrained")
        figure.suptitle(textwrap.fill(title, int(width * 9.6)), x=0.012, ha="left", size=12, weight="bold")
        figure.supxlabel(textwrap.fill(note, int(width * 16)), x=0.012, ha="left", size=8, color=MUTED)
        yield figure


def png(figure: Figure) -> bytes:
    picture = io.BytesIO()
    with mpl.rc_context(_STYLE):  # type: ignore[arg-type]
        figure.savefig(picture, format="png")
    return picture.getvalue()

"""The one style of every figure. Figures are made without pyplot, so no window or global state is touched."""

import functools
import io
import textwrap
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import matplotlib as mpl
from cycler import cycler
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text

# Okabe and Ito's palette, which is safe for colour-blind readers.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
GAIN_COLOURS = "RdBu"  # red for a loss, blue for a gain
MUTED = "#555555"
_REGULAR = 400  # a font's weight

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
        figure.suptitle(textwrap.fill(_spelt(title), int(width * 9.6)), x=0.012, ha="left", size=12, weight="bold")
        figure.supxlabel(textwrap.fill(_spelt(note), int(width * 16)), x=0.012, ha="left", size=8, color=MUTED)
        yield figure
        _make_legible(figure)


def png(figure: Figure) -> bytes:
    picture = io.BytesIO()
    with mpl.rc_context(_STYLE):  # type: ignore[arg-type]
        figure.savefig(picture, format="png")
    return picture.getvalue()


def _make_legible(figure: Figure) -> None:
    """Users' names may be in any script. Each character gets a font that has it, or else is spelt out."""
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        labels = [label.get_text() for label in axis.get_majorticklabels()]
        if any(_spelt(label) != label for label in labels):
            axis.set_ticks(axis.get_majorticklocs(), [_spelt(label) for label in labels])
    for text in figure.findobj(Text):
        text.set_text(_spelt(text.get_text()))
        if families := {_family_with(character) for character in text.get_text() if not _is_usual(character)}:
            text.set(fontfamily=[*text.get_fontfamily(), *sorted(map(str, families))], fontweight=_REGULAR)


def _spelt(text: str) -> str:
    """Each character that no font has is spelt out: its sound if it is a letter, or else its code."""
    return "".join(each if _is_usual(each) or _family_with(each) else _spelling(each) for each in text)


def _spelling(character: str) -> str:
    words = unicodedata.name(character, "").split()
    return words[-1].lower() if {"LETTER", "SYLLABLE"}.intersection(words) else f"[{ord(character):X}]"


@functools.cache
def _is_usual(character: str) -> bool:
    fonts = (get_font(findfont(FontProperties(weight=weight))) for weight in ("normal", "bold"))
    return character == "\n" or all(font.get_char_index(ord(character)) for font in fonts)


@functools.cache
def _family_with(character: str) -> str | None:
    """The first installed font that has the character. Matplotlib's last resort has only a box for it."""
    for font in sorted(fontManager.ttflist, key=lambda font: font.name):
        if (font.weight, font.style) == (_REGULAR, "normal") and not font.name.startswith("Last Resort"):
            with suppress(OSError, RuntimeError):  # a font that has been removed since Matplotlib listed it
                if get_font(font.fname).get_char_index(ord(character)):
                    return font.name
    return None

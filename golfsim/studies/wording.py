"""Putting tables into words. Each study has a template, with macros for its `title`, `answer` and `sections`."""

import html
import math
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import jinja2

from golfsim.agents.card.wording import verb
from golfsim.rules import wording as rules_wording
from golfsim.stats.estimates import shown


def _change(row: Mapping[str, Any], name: str, up: str = "gains", down: str = "loses") -> str:
    """Such as "loses 1.2 ± 0.3"."""
    return f"{up if row[name] >= 0 else down} {shown(row, name).removeprefix('-')}"


def _in_points(row: Mapping[str, Any], name: str) -> str:
    """A difference between two chances."""
    return shown({end: 100 * row[end] for end in (name, f"{name}_low", f"{name}_high")}, name, signed=True)


def _spread(rows: Iterable[Any], most: int) -> list[Any]:
    """Evenly spaced rows, from the first."""
    every = list(rows)
    return every[:: max(math.ceil(len(every) / most), 1)]


TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")), autoescape=True, trim_blocks=True
)
TEMPLATES.globals |= {"verb": verb, "title_of": rules_wording.title, "reward_words": rules_wording.reward_words}
TEMPLATES.tests["nan"] = lambda figure: isinstance(figure, float) and math.isnan(figure)
TEMPLATES.filters |= {
    "shown": shown,
    "signed": lambda row, name: shown(row, name, signed=True),
    "percent": lambda row, name: shown(row, name, percent=True),
    "points": _in_points,
    "change": _change,
    "listed": lambda words, *conjunction: rules_wording.listed(list(words), *conjunction),
    "spread": _spread,
    "thousands": "{:,}".format,
    "whole": lambda figure: "none" if math.isnan(figure) else f"{figure:g}",
}


def words_for(study: str, context: Mapping[str, Any]) -> Any:
    """The macros of a study's template."""
    return TEMPLATES.get_template(f"{study}.html").make_module(dict(context))


def as_lines(text: str) -> list[str]:
    """A macro's paragraphs, each on a line, as plain text."""
    paragraphs = re.split(r"\n\s*\n", str(text))
    return [line for paragraph in paragraphs if (line := html.unescape(" ".join(paragraph.split())))]

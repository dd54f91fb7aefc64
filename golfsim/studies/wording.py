"""Putting tables into words. Each study has a template, with macros for its `title`, `answer` and `sections`."""

import html
import itertools
import math
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import jinja2

from golfsim.agents.card.vocabulary import ranks_up_to
from golfsim.agents.card.wording import verb
from golfsim.rules import wording as rules_wording
from golfsim.rules.cards import spoken
from golfsim.rules.model import Rules
from golfsim.stats.estimates import shown

_CLOSE_SHARE = 0.025  # a share that is known this closely needs no interval in a sentence
_CLOSE_AMOUNT = 0.2  # of the amount itself, likewise


def cards_up_to(score: float, rules: Rules) -> str:
    """Such as "2, K or A", from the lowest score up."""
    return rules_wording.listed([spoken(rank) for rank in ranks_up_to(score, rules)], "or")


def _rate(row: Mapping[str, Any], name: str) -> str:
    """A share for a sentence: "82%" or, where it is known only roughly, "82% (70 to 90)"."""
    share, low, high = (row[name + end] for end in ("", "_low", "_high"))
    if math.isnan(low):
        return "an unknown share"
    if max(high - share, share - low) > _CLOSE_SHARE:
        return f"{share:.0%} ({math.floor(100 * max(low, 0))} to {math.ceil(100 * min(high, 1))})"
    return "under 1%" if 0 < share < 0.005 else "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def _amount(row: Mapping[str, Any], name: str) -> str:
    """A figure's size for a sentence: "1.6" or, where it is known only roughly, "1.6 (give or take 0.9)"."""
    size = abs(row[name])
    reach = (row[f"{name}_high"] - row[f"{name}_low"]) / 2
    written = f"{size:.0f}" if size >= 10 else f"{size:.1f}"
    if math.isnan(reach):
        return f"{written} (from too few holes to say how closely)"
    return written if reach <= max(_CLOSE_AMOUNT * size, 0.1) else f"{written} (give or take {reach:.1f})"


def _runs_of_turns(cut_offs: Iterable[Mapping[str, Any]]) -> list[tuple[str, Mapping[str, Any]]]:
    """Neighbouring turns with one number to play by: which they are, such as "on turns 2 to 4", and their first row."""

    def run_of(numbered: tuple[int, Mapping[str, Any]]) -> tuple[object, ...]:
        place, row = numbered
        return str(row["play_by"]), row["precision"] == "too little data", row["turn_from"] - place

    rows = sorted(cut_offs, key=lambda row: row["turn_from"])
    runs = [[row for _, row in run] for _, run in itertools.groupby(enumerate(rows), run_of)]
    return [(_turns(run[0], run[-1]), run[0]) for run in runs]


def _turns(first: Mapping[str, Any], last: Mapping[str, Any]) -> str:
    if first["turn"] == "last":
        return "on the last lap"
    if last["turn"].endswith("+"):
        return "on every turn" if first["turn"] == "1" else f"from turn {first['turn_from']}"
    if first is last:
        return f"on turn {first['turn']}"
    joined = "and" if last["turn_from"] == first["turn_from"] + 1 else "to"
    return f"on turns {first['turn']} {joined} {last['turn']}"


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
    "rate": _rate,
    "amount": _amount,
    "runs_of_turns": _runs_of_turns,
    "card": spoken,
    "cards_up_to": cards_up_to,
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

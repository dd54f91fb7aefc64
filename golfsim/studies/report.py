"""A study's result: its answer, tables and figures, and the page that shows them."""

import base64
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from golfsim.figures import png
from golfsim.stats.estimates import said as said
from golfsim.studies.request import CARD_PAGE, REPORT
from golfsim.studies.templates import TEMPLATES

ENOUGH = 200  # positions or games, for a figure to be given

TEMPLATES.filters["data_url"] = lambda figure: f"data:image/png;base64,{base64.b64encode(png(figure)).decode()}"


@dataclass(frozen=True)
class Section:
    heading: str
    paragraphs: Sequence[str] = ()
    figure: str | None = None
    rows: Sequence[Mapping[str, object]] = ()  # a table as it is to be read, by column heading


@dataclass
class Findings:
    """What a study has found, as it builds up."""

    title: str
    answer: list[str] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    tables: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    drawings: dict[str, Callable[[str], Figure]] = field(default_factory=dict)  # each is given the method's note
    setting: str = ""  # in words, if it is not the one asked for
    facts: dict[str, Any] = field(default_factory=dict)  # for the top level of the JSON
    files: dict[str, str] = field(default_factory=dict)  # by name, beside the report


@dataclass(frozen=True, repr=False)
class Report:
    """The result of a study."""

    _findings: Findings
    _facts: dict[str, Any]
    method: str
    """Its agent, holes, rules, seed and version."""

    @property
    def title(self) -> str:
        return self._findings.title

    @property
    def answer(self) -> str:
        """In plain words, with a finding on each line."""
        return "\n".join(self._findings.answer)

    @property
    def seed(self) -> int:
        return int(self._facts["seed"])

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: pd.DataFrame(rows) for name, rows in self._findings.tables.items() if rows}

    @cached_property
    def figures(self) -> dict[str, Figure]:
        return {name: draw(self.method) for name, draw in self._findings.drawings.items()}

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return self._facts | {"title": self.title, "answer": self._findings.answer, "tables": self._findings.tables}

    @cached_property
    def files(self) -> dict[str, str]:
        """The text of each page, by its file's name. A card also has `card.toml`, which any command plays."""
        page = TEMPLATES.get_template(REPORT).render(
            findings=self._findings, figures=self.figures, study=self._facts["study"], method=self.method
        )
        return self._findings.files | {REPORT: page}

    def html(self) -> str:
        """One page that needs no other file: the report or, for a card, the page to print."""
        return self._findings.files.get(CARD_PAGE) or self.files[REPORT]

    def __repr__(self) -> str:
        return f"{self.title}\n{self.answer}\n({self.method})"


def contents_of(report: Report) -> dict[str, Any]:
    """All that goes in its folder, by file name."""
    tables = {f"{name}.csv": table for name, table in report.tables.items()}
    figures = {f"{name}.png": figure for name, figure in report.figures.items()}
    return {**tables, **figures, **report.files}

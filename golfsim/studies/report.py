"""A study's result: its answer, tables and figures, and the page that shows them."""

import base64
import importlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from golfsim.figures import png
from golfsim.rules.model import Rules
from golfsim.studies.findings import Findings, Row
from golfsim.studies.request import CARD_PAGE, REPORT
from golfsim.studies.wording import TEMPLATES, as_lines, words_for


@dataclass(frozen=True, repr=False)
class Report:
    """The result of a study."""

    _findings: Findings
    _rules: Rules
    _facts: Mapping[str, Any]
    method: str
    """Its agent, holes, rules, seed and version."""

    @cached_property
    def _words(self) -> Any:
        findings = self._findings
        context = {"rules": self._rules, "players": self._facts["players"], "picture": self._picture}
        return words_for(self._facts["study"], context | findings.tables | dict(findings.notes))

    @property
    def title(self) -> str:
        return as_lines(self._words.title())[0]

    @cached_property
    def answer(self) -> str:
        """In plain words, with a finding on each line."""
        return "\n".join(as_lines(self._words.answer()))

    @property
    def seed(self) -> int:
        return int(self._facts["seed"])

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: _dataframe(rows) for name, rows in self._findings.tables.items() if rows}

    @cached_property
    def figures(self) -> dict[str, Figure]:
        if self._facts["study"] == "card":
            return {}
        charts = importlib.import_module(f"golfsim.studies.charts.{self._facts['study']}")
        return dict(charts.draw(self._findings.tables, self._rules, self._facts["players"], self.method))

    def _picture(self, name: str) -> dict[str, str] | None:
        if name not in self.figures:
            return None
        figure = self.figures[name]
        return {"alt": figure.get_suptitle(), "src": f"data:image/png;base64,{base64.b64encode(png(figure)).decode()}"}

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {**self._facts, "title": self.title, "answer": self.answer.splitlines(), "tables": self._findings.tables}

    @cached_property
    def files(self) -> dict[str, str]:
        """The text of each page, by its file's name. A card also has `card.toml`, which any command plays."""
        template = TEMPLATES.get_template(REPORT)
        page = template.render(report=self, study=self._facts["study"], sections=self._words.sections())
        return {**self._findings.files, REPORT: page}

    def html(self) -> str:
        """One page that needs no other file: the report or, for a card, the page to print."""
        return self._findings.files.get(CARD_PAGE) or self.files[REPORT]

    def __repr__(self) -> str:
        return f"{self.title}\n{self.answer}\n({self.method})"


def _dataframe(rows: list[Row]) -> pd.DataFrame:
    """Each column of bins is an ordered category."""
    table = pd.DataFrame(rows)
    for name in table.columns:
        if f"{name}_from" in table and f"{name}_to" in table:
            in_order = table.sort_values([f"{name}_from", f"{name}_to"])[name].unique()
            table[name] = pd.Categorical(table[name], in_order, ordered=True)
    return table


def contents_of(report: Report) -> dict[str, Any]:
    """All that goes in its folder, by file name."""
    tables = {f"{name}.csv": table for name, table in report.tables.items()}
    figures = {f"{name}.png": figure for name, figure in report.figures.items()}
    return {**tables, **figures, **report.files}

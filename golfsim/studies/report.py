"""A study's result: its answer, tables and figures, and the page that shows them."""

import base64
import html
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from golfsim.figures import png
from golfsim.stats.estimates import Estimate, shown

_STYLE = Path(__file__).with_name("report.css")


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

    def html(self) -> str:
        """One page that needs no other file."""
        answer = "".join(f"<li>{html.escape(line)}</li>" for line in self._findings.answer)
        sections = "\n".join(self._section(section) for section in self._findings.sections)
        lead = f'<ul class="answer">{answer}</ul>' if self._facts["study"] != "card" else ""
        return f"""<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{html.escape(self.title)}</title>
<style>{_STYLE.read_text(encoding="utf-8")}</style>
<body class="{self._facts["study"]}">
<h1>{html.escape(self.title)}</h1>
{lead}
<main>{sections}</main>
<footer>{html.escape(self.method)}. ± is the 95% interval. A margin is the opponents' mean strokes less one's own, so
higher is better. Advice is only as good as the play that follows it: another agent may give other figures.</footer>
</html>
"""

    def _section(self, section: Section) -> str:
        parts = [
            f"<h2>{html.escape(section.heading)}</h2>",
            *(f"<p>{html.escape(text)}</p>" for text in section.paragraphs),
        ]
        if section.figure in self.figures:
            figure = self.figures[section.figure]
            source, description = base64.b64encode(png(figure)).decode(), html.escape(figure.get_suptitle())
            parts.append(f'<div class="wide"><img alt="{description}" src="data:image/png;base64,{source}"></div>')
        if section.rows:
            head = "".join(f"<th>{html.escape(heading)}</th>" for heading in section.rows[0])
            body = "".join(f"<tr>{''.join(map(_cell, row.values()))}</tr>" for row in section.rows)
            parts.append(f'<div class="wide"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>')
        return f"<section>{''.join(parts)}</section>"

    def __repr__(self) -> str:
        return f"{self.title}\n{self.answer}\n({self.method})"


def _cell(value: object) -> str:
    return f"<td{' class=figure' * (' ± ' in str(value) and len(str(value)) < 24)}>{html.escape(str(value))}</td>"


def said(estimate: Estimate, signed: bool = False) -> str:
    """An estimate with its interval, for a sentence or a table."""
    if estimate.samples < 2:
        return "too few"
    return shown(estimate.columns("it"), "it", signed, percent=estimate.is_share)

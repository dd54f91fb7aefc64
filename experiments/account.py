"""Writes results/README.md from the stored tables, in the words of findings.md.jinja. It plays no hole."""

import json
from collections.abc import Iterable
from pathlib import Path

import jinja2
import pandas as pd
from make_results import RESULTS

from golfsim.agents.card.file import SHIPPED_SIZES, shipped_card, shipped_games
from golfsim.agents.card.short_wording import short_text
from golfsim.agents.card.wording import closing_rule, closing_table
from golfsim.files import write_text
from golfsim.studies.wording import TEMPLATES


def markdown(headings: list[str], rows: Iterable[Iterable[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (headings, ["---"] * len(headings), *rows))


def manifest(folder: str) -> dict:
    return json.loads((RESULTS / folder / "manifest.json").read_text(encoding="utf-8"))


def stored(folder: str, table: str, **wanted: object) -> list[dict]:
    """The rows of a table that have these values."""
    rows = pd.read_csv(RESULTS / folder / f"{table}.csv", dtype={"turn": str, "rank": str}).to_dict("records")
    return [row for row in rows if all(row[name] == value for name, value in wanted.items())]


def stored_row(folder: str, table: str, **wanted: object) -> dict:
    (row,) = stored(folder, table, **wanted)
    return row


def card_words(game: str) -> dict[str, str]:
    """Of the card that ships for two players."""
    card = shipped_card(shipped_games()[game], 2)
    return {
        "short": short_text(card.short, card.rules),
        "rule": " ".join(closing_rule(card.chart, card.rules)),
        "table": closing_table(card.chart, card.rules).markdown(),
    }


def by(rows: Iterable[dict], column: str) -> dict[str, dict]:
    return {row[column]: row for row in rows}


def moved(shift: int) -> str:
    return f"{shift:+d}" if shift else "no change"


def given(is_true: object, claim: str) -> str:
    """Stands before a sentence whose words, and not only its figures, rest on the tables."""
    if not is_true:
        raise ValueError(f"The tables no longer show that {claim}. Reword findings.md.jinja.")
    return ""


def findings() -> str:
    templates = TEMPLATES.overlay(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=False,
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
    )
    templates.filters = TEMPLATES.filters | {"by": by, "moved": moved}
    return templates.get_template("findings.md.jinja").render(
        manifest=manifest,
        rows=stored,
        row=stored_row,
        card_words=card_words,
        given=given,
        games=shipped_games(),
        sizes=SHIPPED_SIZES,
    )


if __name__ == "__main__":
    write_text(RESULTS / "README.md", findings())

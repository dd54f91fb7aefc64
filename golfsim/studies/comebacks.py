"""The chance of winning a game from behind, by the deficit and the holes left."""

from typing import Any

import numpy as np

from golfsim.engine.features.margins import win_shares
from golfsim.engine.rows import Ints
from golfsim.rules.model import Rules
from golfsim.stats.estimates import shown
from golfsim.stats.jackknife import Batched
from golfsim.studies import charts
from golfsim.studies.lab import Lab, Ledger
from golfsim.studies.report import ENOUGH, Findings, Section
from golfsim.studies.thresholds import score_step

_USUAL_GAME, _LONGEST_GAME = 9, 18
_DEFICITS, _WIDTH = 9, 5


def add_comebacks(findings: Findings, lab: Lab) -> None:
    rules, width = lab.config.rules, _WIDTH * score_step(lab)
    length = rules.game_holes if not rules.target and 1 < rules.game_holes <= _LONGEST_GAME else _USUAL_GAME
    config = lab.under(Rules.load(rules, game_holes=length, target=0))

    def noting(strokes: Ints, batches: Ints, size: int) -> Ledger:
        totals = strokes.cumsum(axis=1)
        deficits = totals[:, :-1, 0] - totals[:, :-1, 1:].min(axis=2)
        games, played = np.nonzero(deficits > 0)
        cells = np.minimum((deficits[games, played] - 1) // width, _DEFICITS - 1), length - 2 - played
        return {
            "won": Batched.of(win_shares(totals[:, -1])[games, 0], batches[games], size, cells, (_DEFICITS, length - 1))
        }

    won = lab.games(noting, lab.holes / length, config)["won"]
    rows: list[dict[str, Any]] = [
        {"deficit": charts.band_name(level, _DEFICITS, width, first=1), "holes_left": left + 1, "games": cell.size}
        | {"enough": cell.size >= ENOUGH}
        | cell.estimate(share=True).columns("win")
        for level, left in np.ndindex(_DEFICITS, length - 1)
        for cell in [won[level, left]]
    ]
    findings.tables["comebacks"] = rows
    examples = [row for row in rows[2 * (length - 1) : 3 * (length - 1)] if row["enough"]]
    finding = "The chance of winning from behind is left out, as too few games were played."
    if len(examples) > 1:
        late, early = examples[0], examples[len(examples) // 2]
        finding = (
            f"From {late['deficit']} strokes behind the leader, you win {shown(early, 'win', percent=True)} of "
            f"games with {early['holes_left']} holes left, and {shown(late, 'win', percent=True)} with "
            f"{late['holes_left']}."
        )
    findings.answer.append(finding)
    method = (
        f"From games of {length} holes, in which {lab.spec.name} plays every hole for its margin, whatever the totals. "
        f"A dash is left where under {ENOUGH} games stood so. The columns are the holes left."
    )
    findings.sections.append(Section("Winning from behind", [finding, method], rows=comeback_table(rows)))


def comeback_table(rows: list[dict[str, Any]]) -> list[dict[str, object]]:
    table: dict[str, dict[str, object]] = {}
    for row in rows:
        line = table.setdefault(row["deficit"], {"Behind by": row["deficit"]})
        line[f"{row['holes_left']} left"] = shown(row, "win", percent=True) if row["enough"] else "-"
    return list(table.values())

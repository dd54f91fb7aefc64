"""The one chart of when to close: what it gains by one's own total, the opponents' cards, and the stage of the hole."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from golfsim.agents.card.wording import verb
from golfsim.engine.features.margins import Floats
from golfsim.engine.view import Flags
from golfsim.figures import styled
from golfsim.rules.model import Rules
from golfsim.stats.jackknife import Batched
from golfsim.studies import charts
from golfsim.studies.closing import Chance
from golfsim.studies.lab import Ledger, Moment
from golfsim.studies.report import ENOUGH, Findings, Section, said

_SHAPE = _STAGES, _TOTALS, _SHOWINGS = 3, 8, 5
_NAME = "by total"


@dataclass(frozen=True)
class Bands:
    """How chances are sorted. The stage is the turn or, in a race to go out, the opponents' face-down cards."""

    rules: Rules
    step: int

    @property
    def _knocks(self) -> bool:
        return self.rules.knock != "never"

    @property
    def _total_width(self) -> int:
        return self.step * (2 if self._knocks else 3)

    @property
    def _last_turns(self) -> tuple[int, int]:
        """Of the first two stages."""
        return self.rules.slots // 2, self.rules.slots - 1

    def covers(self, chance: Chance) -> Flags:
        return np.asarray(chance.own.round() < _TOTALS * self._total_width)

    def note(self, moment: Moment, chance: Chance, games: Flags, gains: Floats) -> None:
        """`gains` has one for each of `games`."""
        position, covered = chance.position, self.covers(chance)
        stage = np.digitize(position.view.turn, self._last_turns) if self._knocks else position.rival_face_down - 1
        levels = stage, chance.own.round() // self._total_width, position.known[:, 1:].min(axis=1) // (5 * self.step)
        cells = [np.clip(level, 0, count - 1).astype(int) for level, count in zip(levels, _SHAPE, strict=True)]
        moment.note(
            _NAME, games & covered, gains[covered[games]], tuple(cell[games & covered] for cell in cells), _SHAPE
        )

    def total(self, level: int) -> str:
        return charts.band_name(level, _TOTALS + 1, self._total_width, open_below=True)

    def showing(self, level: int) -> str:
        return charts.band_name(level, _SHOWINGS, 5 * self.step, open_below=True)

    def stage(self, level: int) -> str:
        early, middle = self._last_turns
        if not self._knocks:
            return ("they have 1 card face down", "they have 2 face down", "they have 3 or more face down")[level]
        between = f"turn {middle}" if middle == early + 1 else f"turns {early + 1} to {middle}"
        return (f"turns 1 to {early}", between, f"turn {middle + 1} and later")[level]


def add_totals(findings: Findings, bands: Bands, ledger: Ledger, agent: str) -> None:
    act = verb(bands.rules)
    gains = ledger.get(_NAME)
    totals = {} if gains is None else _with_enough([gains[:, level].pooled() for level in range(_TOTALS)])
    if gains is None or len(totals) < 2:
        findings.answer.append(f"What it gains to {act} is left out, as too few chances came up.")
        return
    rows: list[dict[str, Any]] = [
        {"stage": bands.stage(stage), "own": bands.total(total), "showing": bands.showing(showing)}
        | {"positions": cell.size, "enough": cell.size >= ENOUGH}
        | cell.estimate().columns("gain")
        for stage, total, showing in np.ndindex(_SHAPE)
        for cell in [gains[stage, total, showing]]
    ]
    findings.tables["chart"] = rows

    lowest, highest = min(totals), max(totals)
    findings.answer.append(
        f"Start with your own total. To {act} on {bands.total(lowest)} {_outcome(totals[lowest])} strokes on average, "
        f"and on {bands.total(highest)} it {_outcome(totals[highest])}."
    )
    # The rest matters most where the total alone first says to play on.
    close = next((level for level, gain in totals.items() if gain.mean < 0), highest)
    showings = _with_enough([gains[:, close, level].pooled() for level in range(_SHOWINGS)])
    if len(showings) > 1:
        least, most = min(showings), max(showings)
        findings.answer.append(
            f"Then look at the best opponent's cards. With a total of {bands.total(close)}, it "
            f"{_outcome(showings[least])} if they show {bands.showing(least)}, and {_outcome(showings[most])} if they "
            f"show {bands.showing(most)}."
        )
    stages = _with_enough([gains[level, close].pooled() for level in range(_STAGES)])
    if len(stages) > 1:
        first, last, when = min(stages), max(stages), "when" if bands.rules.knock == "never" else "on"
        findings.answer.append(
            f"Last, mind the time. With that total it {_outcome(stages[first])} {when} {bands.stage(first)}, and "
            f"{_outcome(stages[last])} {when} {bands.stage(last)}."
        )
    method = (
        f"At each chance that {agent} had to {act}, both choices were played out on the same cards. After playing on, "
        "it may still close later. Your total counts an unknown card as average. These are averages over the positions "
        "in a cell: the rule below decides a single one."
    )
    findings.sections.append(Section("The chart", [method], "chart"))
    findings.drawings["chart"] = lambda note: _draw(bands, rows, note)


def _with_enough(cells: list[Batched]) -> dict[int, Batched]:
    return {level: cell for level, cell in enumerate(cells) if cell.size >= ENOUGH}


def _outcome(gains: Batched) -> str:
    sign = 1 if gains.mean >= 0 else -1
    return f"{'gains' if sign > 0 else 'loses'} {said(Batched(sign * gains.sums, gains.counts).estimate())}"


def _draw(bands: Bands, rows: list[dict[str, Any]], note: str) -> Figure:
    act = verb(bands.rules)
    key = f"A dot is left for under {ENOUGH} positions. Brackets mark a gain whose 95% interval includes 0. {note}"
    with styled(
        f"{act.capitalize()} in the blue, and play on in the red: the strokes that you gain", key, 8.4, 4.6
    ) as figure:
        panels = figure.subplots(1, _STAGES, sharey=True)
        for level, axes in enumerate(panels):
            stage = bands.stage(level)
            charts.heat_map(axes, [row for row in rows if row["stage"] == stage], "showing", "own", 6 * bands.step)
            axes.set_title(stage.capitalize())
        panels[0].set_ylim(_TOTALS - 0.5, -0.5)
        panels[0].set_ylabel("Your total")
        panels[1].set_xlabel("What the best opponent's showing cards score")
    return figure

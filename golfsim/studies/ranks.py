"""What it is worth to hold each rank. The deal is random, so players are compared by the cards that they open."""

from contextlib import suppress
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from golfsim.errors import GolfError
from golfsim.figures import MUTED, styled
from golfsim.rules.cards import JOKER
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase
from golfsim.runs.config import RunConfig
from golfsim.search.results import MARGIN
from golfsim.stats.estimates import shown
from golfsim.stats.jackknife import Batched
from golfsim.studies import charts
from golfsim.studies.lab import Lab, Moment
from golfsim.studies.report import ENOUGH, Findings, Section

WITH_JOKERS = {"jokers": 2}


def margins_by_rank(lab: Lab, holes: float, config: RunConfig) -> Batched:
    """A player's margin, once for each card that they open, in the cell of its rank."""
    return lab.watch(_note_opened, [Phase.DRAW], holes, config)["it"]


def _note_opened(moment: Moment) -> None:
    position, view = moment.position, moment.position.view
    games = (view.turn == 0) & ~position.unknown.all(axis=1)
    (results,) = moment.play_out(games, position.usual)
    opened = position.mine[games] >= 0
    rows = np.nonzero(opened)[0]
    cells = (position.mine[games][opened],)
    moment.note("it", np.flatnonzero(games)[rows], results[rows, MARGIN], cells, (len(view.ranks),))


def _worths(lab: Lab, config: RunConfig) -> list[dict[str, Any]]:
    margins, rules = margins_by_rank(lab, lab.holes / 2, config), config.rules
    return [
        {"rank": rank, "value": rules.values[rank], "agent": lab.spec.name, "jokers": rules.jokers, "cards": cell.size}
        | cell.minus(margins.pooled()).columns("worth")
        for index, rank in enumerate(rules.ranks)
        if (cell := margins[index]).size >= ENOUGH
    ]


def add_ranks(findings: Findings, lab: Lab) -> None:
    rules = lab.config.rules
    if not rules.opening_cards:
        findings.answer.append("What each rank is worth is left out, as no card is opened.")
        return
    rows = sorted(_worths(lab, lab.config), key=lambda row: -row["worth"])
    if len(rows) < len(rules.ranks):
        findings.answer.append("What each rank is worth is left out, as too few holes were played.")
        return
    best, worst = rows[0], rows[-1]
    finding = (
        f"The best card to start with is the {_name(best)}, which is worth {shown(best, 'worth', signed=True)} strokes "
        f"beside an average one. The {_name(worst)} is worth {shown(worst, 'worth', signed=True)}."
    )
    if JOKER not in rules.ranks and "K" in rules.ranks:
        stand_in = lab.for_other_rules
        with suppress(GolfError):  # the pack has no room for jokers, or an agent does not play with them
            config = stand_in.under(Rules.load(rules, **WITH_JOKERS))
            for joker in (row for row in _worths(stand_in, config) if row["rank"] == JOKER):
                rows.insert(0, joker)
                finding += (
                    f" With two jokers at {joker['value']} added, one is worth {shown(joker, 'worth', signed=True)} "
                    f"to {joker['agent']}."
                )
    findings.answer.append(finding)
    findings.tables["ranks"] = rows
    method = "This is the margin of a player who opens a card of that rank, less the margin of all players."
    table = [{"Rank": _name(row), "Scores": row["value"], "Worth": shown(row, "worth", signed=True)} for row in rows]
    findings.sections.append(Section("What each card is worth", [finding, method], "ranks", table))

    def draw(note: str) -> Figure:
        gap = best["worth"] - worst["worth"]
        title = f"Starting with the {_name(best)} is worth {gap:.1f} strokes more than the {_name(worst)}"
        with styled(title, f"Lines are 95% intervals. {note}", 6.4, 1.8 + 0.22 * len(rows)) as figure:
            axes = figure.subplots()
            added = [f"{_name(row)}{', if added' * (row['jokers'] != rules.jokers)}" for row in rows]
            charts.dots(axes, rows, added, "worth")
            axes.axvline(0, color=MUTED, linewidth=0.8)
            axes.set(xlabel="Worth beside an average card (strokes a hole)", ylabel="Card opened")
        return figure

    findings.drawings["ranks"] = draw


def _name(row: dict[str, Any]) -> str:
    return "joker" if row["rank"] == JOKER else str(row["rank"])

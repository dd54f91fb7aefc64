"""A card's rule for closing, measured alone: an agent keeps to it, and makes every other move itself."""

import numpy as np

from golfsim.agents.card.agent import CardPlayer
from golfsim.agents.card.numbers import Card
from golfsim.agents.card.wording import closing_rule, closing_table
from golfsim.stats.jackknife import estimate_of
from golfsim.studies.changes import Change, unchanged
from golfsim.studies.closing import closes_when
from golfsim.studies.experiments import Experiments, Measurements
from golfsim.studies.findings import Row, Tables
from golfsim.studies.participants import Sizes

_SIZES = Sizes(with_expert=300_000, with_learned=238_000)
# The terms of a rule of format 1, which the table has replaced. They are promised fields of the JSON.
_NO_TERMS = {
    **dict.fromkeys(("share", "per_turn", "per_face_down"), 0),
    **dict.fromkeys(("spots_pairs", "counts_saving"), False),
    **dict.fromkeys(("offset", "sure_at", "patience")),
}


def closes_as(card: Card) -> Change:
    player = CardPlayer(card)
    return closes_when(card.rules, lambda chance: player.act(chance.position.view) == chance.close)


def rule_tables(experiments: Experiments, card: Card) -> Tables:
    experiments = experiments.at_full_strength()
    who = experiments.participants
    holes = experiments.holes_with(_SIZES, who.agent, who.opponent)
    ruled = experiments.duel(closes_as(card), holes, fresh=True)
    free = experiments.duel(unchanged, holes, fresh=True)

    best = free["margin"].estimate()
    chart = card.chart
    table = closing_table(chart, card.rules)
    words = " ".join(closing_rule(chart, card.rules))
    row: Row = {"rule": f"{words} {table}", "words": words, "rows_by": table.down, "columns_by": table.across}
    row |= {"own_card": chart.own_card, "unknown_card": chart.unknown_card, "peeked_card": chart.unknown_card}
    row |= {"per_feed": chart.per_feed} | _NO_TERMS
    row |= {"agent": who.agent.name, "against": who.opponent.name, "holes": ruled["margin"].size}
    row |= free["margin"].minus(ruled["margin"]).columns("cost")
    row |= ruled["margin"].estimate().columns("margin")
    row |= (best if who.against else best.as_exact()).columns("best_margin")
    duels = {who.agent.name: free, "the rule": ruled}
    closers = [_fate(by, duel) for by, duel in duels.items() if np.count_nonzero(duel["closes"].sums) > 1]
    limits = [
        {"row": name, "column": column, "limit": limit if limit == "any" else int(limit)}
        for name, cells in table.rows.items()
        for column, limit in zip(table.columns, cells, strict=True)
    ]
    return {"rule_of_thumb": [row], "limits": limits, "closers": closers}


def _fate(by: str, duel: Measurements) -> Row:
    """How often whoever closes goes on to win, or to be penalised."""
    closes = duel["closes"]
    row = {"by": by, "closings": int(closes.sums.sum())} | closes.share().columns("closes")
    row |= estimate_of(np.divide, duel["closes_and_wins"], closes, is_share=True).columns("wins")
    return row | estimate_of(np.divide, duel["penalised"], closes, is_share=True).columns("penalised")

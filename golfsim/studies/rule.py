"""A card's rule for closing, measured alone: an agent keeps to it, and makes every other move itself."""

from dataclasses import replace
from typing import Any

import numpy as np

from golfsim.agents.card.agent import CardPlayer
from golfsim.agents.card.numbers import Card
from golfsim.agents.card.wording import closing_rule, verb
from golfsim.stats.estimates import shown
from golfsim.stats.jackknife import estimate_of
from golfsim.studies.closing import closes_when
from golfsim.studies.lab import Lab, Ledger, Sizes, unchanged
from golfsim.studies.report import Findings, Section, said

_HOLES = Sizes(usual=300_000, trained=30_000)
_TERMS = (
    *("own_card", "unknown_card", "peeked_card", "spots_pairs", "share", "offset", "per_turn", "per_face_down"),
    *("per_feed", "counts_saving", "sure_at", "patience"),
)


def add_rule(findings: Findings, lab: Lab, card: Card) -> None:
    lab, rules, player = lab.at_full_strength, lab.config.rules, CardPlayer(card)
    name, holes = lab.spec.name, min(lab.holes_with(spec, _HOLES) for spec in (lab.spec, lab.opponent))
    by_rule = closes_when(rules, lambda chance: player.act(chance.position.view) == chance.close)
    ruled, free = (lab.duel(change, holes, fresh=True, of_closer=True) for change in (by_rule, unchanged))
    cost, best = free["margin"].minus(ruled["margin"]), free["margin"].estimate()
    rule, closing = " ".join(closing_rule(card.numbers, rules)), "going out" if rules.knock == "never" else "knocking"
    outcome = (
        f"When {name} keeps to that rule in place of its own {closing}, it {'loses' if cost.mean >= 0 else 'gains'} "
        f"{said(replace(cost, mean=abs(cost.mean)))} strokes a hole."
    )
    if card.numbers.counts_saving and rules.knock == "never":
        outcome = f"The strategy card for these rules says what a swap saves. {outcome}"
    findings.answer += [rule, outcome]
    findings.tables["rule_of_thumb"] = [
        {"rule": rule, **{term: getattr(card.numbers, term) for term in _TERMS}}
        | {"against": lab.opponent.name, "holes": ruled["margin"].size}
        | cost.columns("cost")
        | ruled["margin"].estimate().columns("margin")
        | (best if lab.against else best.as_exact()).columns("best_margin")
    ]
    method = (
        f"This is the rule of the strategy card, which was tuned on other deals. It was measured on {holes:,} holes "
        f"against {lab.opponent.name}. A peeked card is one that lies face down, and that only its owner has seen."
    )
    findings.sections.append(Section(f"The rule for when to {verb(rules)}", [rule, outcome, method]))
    _add_fates(findings, lab, {name: free, "the rule": ruled})


def _add_fates(findings: Findings, lab: Lab, duels: dict[str, Ledger]) -> None:
    """How often whoever closes goes on to win, or to be penalised."""
    rules, rows = lab.config.rules, list[dict[str, Any]]()
    for by, duel in duels.items():
        closes = duel["closes"]
        if np.count_nonzero(closes.sums) < 2:
            continue
        row = {"by": by, "closings": int(closes.sums.sum())} | closes.estimate(share=True).columns("closes")
        for field, part in (("wins", "closes_and_wins"), ("penalised", "penalised")):
            row |= estimate_of(np.divide, duel[part], closes, share=True).columns(field)
        rows.append(row)
    findings.tables["closers"] = rows
    heading = "How a closer fares"
    if not rows:
        findings.sections.append(Section(heading, ["This is left out, as too few holes were closed."]))
        return
    last = rows[-1]
    who = "A player who closes by that rule" if last["by"] == "the rule" else f"When {last['by']} closes, it"
    risk = f", and is penalised {shown(last, 'penalised', percent=True)} of the time" * rules.penalises
    findings.answer.append(f"{who} wins {shown(last, 'wins', percent=True)} of those holes{risk}.")
    columns = {"closes": "Holes closed", "wins": "Of those, won"} | (
        {"penalised": "Penalised"} if rules.penalises else {}
    )
    table = [
        {"Closing as": row["by"]} | {label: shown(row, field, percent=True) for field, label in columns.items()}
        for row in rows
    ]
    note = "To close is to knock or to go out. A tie counts as a share of a win."
    findings.sections.append(Section(heading, [findings.answer[-1], note], rows=table))

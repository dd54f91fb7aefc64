"""Basic strategy: a card is tuned by playing it, and then measured whole on fresh deals."""

from dataclasses import replace

from golfsim.agents.card.file import to_toml
from golfsim.agents.card.numbers import Card, Cost
from golfsim.agents.card.wording import steps
from golfsim.rules.wording import listed, title, why_holes_cannot_end
from golfsim.stats.estimates import shown
from golfsim.studies import source
from golfsim.studies.card.tuning import DEPENDS_ON, ROUNDS, TUNING_HOLES, Tuner, shipped_for
from golfsim.studies.card.worth import add_lines, add_numbers
from golfsim.studies.card_page import page_of
from golfsim.studies.lab import Lab
from golfsim.studies.report import Findings, Section
from golfsim.studies.request import CARD_FILE, CARD_PAGE, why_no_choice_of_closing
from golfsim.studies.rule import add_rule

__all__ = ["DEFAULT_HOLES", "DEPENDS_ON", "run"]

DEFAULT_HOLES = TUNING_HOLES
_FEWEST_WATCHED = 3000  # holes, or no cut-off would have enough positions
_MEASURING = 3  # times the holes of one experiment


def run(lab: Lab) -> Findings:
    rules, players = lab.config.rules, lab.config.players
    findings = Findings(f"Strategy card: {title(rules)}, {players} players")
    lab.plan(ROUNDS + 9)
    tuner = Tuner(lab)
    numbers, shipped = tuner.tune(), shipped_for(lab)
    origin = "It was tuned from nothing, on other deals than any here."
    if shipped and shipped.numbers != numbers and not tuner.beats(numbers, shipped.numbers):
        numbers = shipped.numbers
        origin = "It is the card that basic plays, as one tuned from nothing with this seed was not clearly better."
    card = _add_cost(findings, lab, tuner, Card(rules, players, numbers), origin)
    findings.answer += [*map(str, steps(numbers, rules)), *filter(None, [why_holes_cannot_end(rules)])]
    findings.files = {CARD_PAGE: page_of(card).html(), CARD_FILE: to_toml(card)}
    add_lines(findings, lab, tuner, numbers)
    add_numbers(findings, lab, tuner, numbers)
    if not why_no_choice_of_closing(rules):
        closing = Findings("")
        add_rule(closing, lab, card)
        findings.tables |= closing.tables
        findings.sections += closing.sections
    # No part of the card, but a promised field of its JSON. `study source` measures it more closely.
    holes = max(lab.holes / 4, min(lab.holes, _FEWEST_WATCHED))
    findings.tables["cut_offs"] = source.cut_offs(rules, source.watch_choices(lab, holes))
    return findings


def _add_cost(findings: Findings, lab: Lab, tuner: Tuner, card: Card, origin: str) -> Card:
    """Against the strongest opponent that there is, unless one was named, and against `expert`."""
    strongest, rows = lab.at_full_strength, []
    for opponent in {spec.name: spec for spec in (strongest.opponent, lab.expert)}.values():
        holes = _MEASURING * lab.holes_with(opponent, DEFAULT_HOLES)
        margin = lab.duel(lambda _: tuner.player(card.numbers), holes, fresh=True, opponent=opponent)["margin"]
        rows.append({"against": opponent.name, "holes": margin.size} | margin.estimate().columns("margin"))
    findings.tables["margins"] = rows
    findings.facts = {key: value for key, value in rows[0].items() if key != "holes"}
    margins = listed([f"{shown(row, 'margin', signed=True)} against {row['against']}" for row in rows])
    findings.answer.append(f"Played to the letter, this card's margin in strokes a hole is {margins}.")
    method = f"One player keeps to the card in every move, and plays each deal from every seat. {origin}"
    table = [
        {"Against": row["against"], "Margin": shown(row, "margin", signed=True), "Holes": f"{row['holes']:,}"}
        for row in rows
    ]
    findings.sections.append(Section("What the whole card costs", [method], rows=table))
    return replace(card, cost=Cost.of(rows[0], lab.config.seed))

"""Basic strategy: a card is tuned by playing it, and then measured whole on fresh deals."""

from dataclasses import replace

from golfsim.agents.card.file import to_toml
from golfsim.agents.card.numbers import Card, Cost, Numbers
from golfsim.agents.card.wording import steps
from golfsim.rules.wording import why_holes_cannot_end
from golfsim.studies import source
from golfsim.studies.card import tuning, worth
from golfsim.studies.card_page import page_of
from golfsim.studies.closing_rule import rule_tables
from golfsim.studies.experiments import Experiments
from golfsim.studies.findings import Findings, Row
from golfsim.studies.participants import EXPERT
from golfsim.studies.request import CARD_FILE, CARD_PAGE, why_no_choice_of_closing

SIZES = tuning.SIZES
DEPENDS_ON = tuning.DEPENDS_ON
_FEWEST_WATCHED = 3000  # holes, or no cut-off would have enough positions
_MEASURING = 3  # times the holes of one experiment


def measure(experiments: Experiments) -> Findings:
    config = experiments.config
    rules = config.rules
    experiments.meter.planned += tuning.ROUNDS + 9
    tuner = tuning.Tuner(experiments)
    numbers = tuner.tune()
    shipped = tuning.shipped_for(experiments)
    keeps_shipped = shipped is not None and shipped.numbers != numbers and not tuner.beats(numbers, shipped.numbers)
    if shipped and keeps_shipped:
        numbers = shipped.numbers

    margins = _margins(experiments, tuner, numbers)
    card = Card(rules, config.players, numbers)
    card = replace(card, cost=Cost.of(margins[0], config.seed))
    tables = {"margins": margins, "lines": worth.lines(experiments, tuner, numbers)}
    tables["numbers"] = worth.numbers_moved(experiments, tuner, numbers)
    if not why_no_choice_of_closing(rules):
        tables |= rule_tables(experiments, card)
    # No part of the card, but a promised field of its JSON. `study source` measures it more closely.
    holes = max(experiments.holes / 4, min(experiments.holes, _FEWEST_WATCHED))
    tables["cut_offs"] = source.cut_offs(rules, source.watch_choices(experiments, holes))

    notes = {"steps": steps(numbers, rules), "why_no_end": why_holes_cannot_end(rules), "keeps_shipped": keeps_shipped}
    notes |= worth.notes(tuner, numbers)
    facts = {key: value for key, value in margins[0].items() if key != "holes"}
    return Findings(tables, notes, facts, files={CARD_PAGE: page_of(card).html(), CARD_FILE: to_toml(card)})


def _margins(experiments: Experiments, tuner: tuning.Tuner, numbers: Numbers) -> list[Row]:
    """Against the strongest opponent that there is, unless one was named, and against `expert`."""
    strongest = experiments.at_full_strength().participants.opponent
    rows = []
    for name, opponent in {spec.name: spec for spec in (strongest, EXPERT)}.items():
        holes = _MEASURING * experiments.holes_with(SIZES, opponent)
        margin = experiments.duel(lambda _: tuner.player(numbers), holes, fresh=True, opponent=opponent)["margin"]
        rows.append({"against": name, "holes": margin.size} | margin.estimate().columns("margin"))
    return rows

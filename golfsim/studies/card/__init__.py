"""Basic strategy: a card and its short version are tuned by playing them, and then measured whole on fresh deals."""

from golfsim.agents.card.chart import Chart, Short
from golfsim.agents.card.file import to_toml
from golfsim.agents.card.numbers import Card, Cost, Wins
from golfsim.rules.wording import why_holes_cannot_end
from golfsim.studies import source
from golfsim.studies.card import tuning, worth
from golfsim.studies.card_page import page_of
from golfsim.studies.closing_rule import rule_tables
from golfsim.studies.experiments import Experiments
from golfsim.studies.findings import Findings
from golfsim.studies.request import CARD_FILE, CARD_PAGE, why_no_choice_of_closing

SIZES = tuning.SIZES
_FEWEST_WATCHED = 3000  # holes, or no cut-off would have enough positions
_MEASUREMENTS = 12


def measure(experiments: Experiments) -> Findings:
    config = experiments.config
    rules = config.rules
    experiments.meter.planned += 3 * tuning.ROUNDS + _MEASUREMENTS
    tuner = tuning.Tuner(experiments)
    chart, short, keeps_shipped = _tuned(tuner, tuning.shipped_for(experiments))

    margins = worth.margins(experiments, tuner, chart)
    games = worth.games_won(experiments, tuner, chart, short)
    wins = tuple(Wins.of(row, config.seed) for row in games)
    card = Card(rules, config.players, chart, short, Cost.of(margins[0], config.seed), wins)
    tables = {"margins": margins, "games": games, "lines": worth.lines(experiments, tuner, chart)}
    tables["numbers"] = worth.numbers_moved(experiments, tuner, chart)
    if not why_no_choice_of_closing(rules):
        tables |= rule_tables(experiments, card)
    # No part of the card, but a promised field of its JSON. `study source` measures it more closely.
    holes = max(experiments.holes / 4, min(experiments.holes, _FEWEST_WATCHED))
    tables["cut_offs"] = source.cut_offs(rules, source.watch_choices(experiments, holes))

    page = page_of(card)
    notes = {"page": page, "why_no_end": why_holes_cannot_end(rules), "keeps_shipped": keeps_shipped}
    facts = {key: value for key, value in margins[0].items() if key != "holes"} | {"short": page.short}
    files = {CARD_PAGE: page.html(), CARD_FILE: to_toml(card)}
    return Findings(tables, notes | worth.notes(tuner), facts, files=files)


def _tuned(tuner: tuning.Tuner, shipped: Card | None) -> tuple[Chart, Short, bool]:
    """And whether they are the shipped card's, which stands unless the new one is clearly better."""
    chart = tuner.tune()
    if shipped and shipped.short and (shipped.chart == chart or not tuner.beats(chart, shipped.chart)):
        return shipped.chart, shipped.short, True
    return chart, tuner.tune_short(chart), False

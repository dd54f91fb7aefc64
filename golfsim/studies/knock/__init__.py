"""When to knock or, where nobody knocks, when to go out."""

from golfsim.agents.card.numbers import Card
from golfsim.agents.card.short_wording import short_closing
from golfsim.studies.card import tuning
from golfsim.studies.closing_rule import rule_tables
from golfsim.studies.experiments import Experiments
from golfsim.studies.findings import Findings
from golfsim.studies.knock import gains, habits, thresholds
from golfsim.studies.participants import Sizes

SIZES = Sizes(with_expert=100_000, with_learned=42_400)


def measure(experiments: Experiments) -> Findings:
    config = experiments.config
    shipped = tuning.shipped_for(experiments)
    experiments.meter.planned += thresholds.POINTS + 4 + gains.WATCHES + habits.COUNT + tuning.ROUNDS * (not shipped)
    # Tuning comes first, as it does in `golfsim card`, so that one seed gives both the same rule.
    card = shipped or _tuned_card(experiments)
    assert card.short is not None  # only cards of format 1 have none, and those do not ship
    tables = gains.gain_tables(experiments) | rule_tables(experiments, card) | thresholds.threshold_tables(experiments)
    tables["habits"] = habits.habit_table(experiments, card, tables["best_threshold"][0]["knock_at"])
    notes = {"early_turns": gains.early_turns(config.rules), "short_rule": short_closing(card.short, config.rules)}
    return Findings(tables, notes)


def _tuned_card(experiments: Experiments) -> Card:
    tuner = tuning.Tuner(experiments)
    chart = tuner.tune()
    return Card(experiments.config.rules, experiments.config.players, chart, tuner.tune_short(chart))

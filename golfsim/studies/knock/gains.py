"""What closing gains over playing on, from playing out both: by one's own total, and by one's lead."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from golfsim.errors import GolfError
from golfsim.rules.limits import MAX_PLAYERS, MIN_PLAYERS
from golfsim.rules.model import Rules
from golfsim.stats.jackknife import BATCHES, Batched
from golfsim.studies.bins import Bins
from golfsim.studies.closing import chance_in, closing_phases
from golfsim.studies.decision_table import DecisionPoint, Query, Rows
from golfsim.studies.experiments import ENOUGH, Experiments, Measurements, score_step
from golfsim.studies.findings import Row, Tables

PENALTIES: dict[str, dict[str, Any]] = {
    name: {"penalty": penalty, "penalty_extra": 0}
    for name, penalty in (("none", "none"), ("+10", 10), ("doubled", "double"))
}
WATCHES = MAX_PLAYERS + len(PENALTIES)
_AIMS = ("total", "hole")
_MAIN_WATCH = 2  # times the holes of an experiment, as the maps need many positions. With weights it is 5
_RESAMPLES = 400


@dataclass(frozen=True)
class _Cuts:
    """How the chances to close are sorted."""

    step: int
    stage_column: str  # the turn or, in a race to go out, the opponents' face-down cards
    stage: Bins
    own: Bins  # The last of these is left out of the chart.
    showing: Bins
    lead: Bins  # finely
    map_lead: Bins
    map_levels: dict[str, tuple[str, Bins]]  # each with its column

    @classmethod
    def under(cls, rules: Rules) -> "_Cuts":
        step = score_step(rules)
        knocks = rules.knock != "never"
        early = rules.slots // 2
        middle = rules.slots - 1
        between = f"turn {middle}" if middle == early + 1 else f"turns {early + 1} to {middle}"
        by_turn = Bins([1, early + 1, middle + 1], [f"turns 1 to {early}", between, f"turn {middle + 1} and later"])
        by_cards = Bins([1, 2, 3], [f"they have {cards} face down" for cards in ("1 card", "2", "3 or more")])
        return cls(
            step=step,
            stage_column="turn" if knocks else "opponent_face_down",
            stage=by_turn if knocks else by_cards,
            own=Bins.even(9, step * (2 if knocks else 3), open_below=True),
            showing=Bins.even(5, 5 * step, open_below=True),
            lead=Bins.even(60, step),
            map_lead=Bins.even(11, 3 * step),
            map_levels={
                "own": ("closing_on", Bins.even(9, 4 * step, open_below=True)),
                "turn": ("turn", Bins.even(9, first=1)),
                "face_down": ("opponent_face_down", Bins.even(9, first=1)),
            },
        )


def early_turns(rules: Rules) -> int:
    """The turns on which tables are compared. The lead needed grows with the turn, and holes differ in length."""
    return rules.turn_cap if rules.knock == "never" else rules.slots - 1


def gain_tables(experiments: Experiments) -> Tables:
    config = experiments.config
    cuts = _Cuts.under(config.rules)
    query = Query(closing_phases(config.rules), partial(_chances, highest_charted=cuts.own.starts[-1]))
    holes = experiments.holes * (5 if experiments.participants.suits_one_game else _MAIN_WATCH)
    measured = experiments.watch(query, partial(_tally_everything, cuts, config.rules), holes)
    if not measured:
        raise GolfError("This study does not apply. No player ever had the choice of closing or playing on.")

    turns = cuts.map_levels["turn"][1]
    leads = [turns.columns("turn", turn) | _break_even(measured["by turn"][turn], cuts, config.seed) for turn in turns]
    tables = _chart_tables(measured, cuts)
    if measured["by turn"].size:
        tables |= {"map": _map(measured, cuts), "leads": leads}
    return tables | {"variations": _variations(experiments, measured, cuts)}


def _chances(point: DecisionPoint, highest_charted: float | None = None) -> Rows:
    """Where the mover could close and is not behind, or has a total for the chart. With no chart, early turns only."""
    chance = chance_in(point)
    is_ahead = chance.lead >= 0
    if highest_charted is None:
        wanted = is_ahead & (point.view.turn < early_turns(point.view.rules))
    else:
        wanted = is_ahead | (chance.own.round() < highest_charted)
    columns = {"closing_on": chance.own, "closing_lead": chance.lead}
    return Rows(chance.games & wanted, columns, {"close": chance.close, "play_on": chance.play_on})


def _tally_by_aim(cuts: _Cuts, rules: Rules, rows: pd.DataFrame) -> Measurements:
    early = rows[(rows["closing_lead"] >= 0) & (rows["turn"] <= early_turns(rules))]
    lead = cuts.lead.axis(early["closing_lead"])
    return {
        "total": Batched.of(early["gain"], early["deal"], lead),
        "hole": Batched.of(early["win_close"] - early["win_play_on"], early["deal"], lead),
    }


def _tally_everything(cuts: _Cuts, rules: Rules, rows: pd.DataFrame) -> Measurements:
    stage = cuts.stage.axis(rows[cuts.stage_column])
    own = cuts.own.axis(rows["closing_on"].round())
    showing = cuts.showing.axis(rows["opponent_strokes"])
    charted = {"chart": rows["gain"], "beaten": rows["win_close"] == 0}
    measured = {name: Batched.of(values, rows["deal"], stage, own, showing) for name, values in charted.items()}

    ahead = rows[rows["closing_lead"] >= 0]
    turn = cuts.map_levels["turn"][1].axis(ahead["turn"])
    measured["by turn"] = Batched.of(ahead["gain"], ahead["deal"], turn, cuts.lead.axis(ahead["closing_lead"]))
    lead = cuts.map_lead.axis(ahead["closing_lead"])
    for name, (column, bins) in cuts.map_levels.items():
        measured[name] = Batched.of(ahead["gain"], ahead["deal"], bins.axis(ahead[column]), lead)
    return measured | _tally_by_aim(cuts, rules, rows)


def _gain_in(cells: Batched) -> Row:
    cell = cells.pooled()
    return {"positions": cell.size, "enough": cell.size >= ENOUGH} | cell.estimate().columns("gain")


def _chart_tables(measured: Measurements, cuts: _Cuts) -> Tables:
    """The chart, and its margins. Those by the opponent's cards and by the stage are for one total."""

    def closing_in(cells: object) -> Row:
        return _gain_in(measured["chart"][cells]) | measured["beaten"][cells].pooled().share().columns("beaten")

    totals = list(cuts.own)[:-1]
    by_total = [cuts.own.columns("own", total) | closing_in(np.s_[:, total]) for total in totals]
    known = [total for total in totals if by_total[total]["enough"]]
    if len(known) < 2:
        return {}
    chart = [
        cuts.stage.columns("stage", stage)
        | cuts.own.columns("own", total)
        | cuts.showing.columns("showing", showing)
        | closing_in(np.s_[stage, total, showing])
        for stage in cuts.stage
        for total in totals
        for showing in cuts.showing
    ]
    # The rest matters most where the total alone first says to play on.
    close = next((total for total in known if by_total[total]["gain"] < 0), known[-1])
    own = cuts.own.columns("own", close)
    by_showing = [
        own | cuts.showing.columns("showing", each) | closing_in(np.s_[:, close, each]) for each in cuts.showing
    ]
    by_stage = [own | cuts.stage.columns("stage", each) | closing_in(np.s_[each, close]) for each in cuts.stage]
    risks = [
        cuts.own.columns("own", total) | cuts.stage.columns("stage", stage) | closing_in(np.s_[stage, total])
        for total in totals
        for stage in cuts.stage
    ]
    return {"chart": chart, "risks": risks, "by_total": by_total, "by_showing": by_showing, "by_stage": by_stage}


def _map(measured: Measurements, cuts: _Cuts) -> list[Row]:
    return [
        {"by": name}
        | levels.columns("level", level)
        | cuts.map_lead.columns("lead", lead)
        | _gain_in(measured[name][level, lead])
        for name, (_, levels) in cuts.map_levels.items()
        for level in levels
        for lead in cuts.map_lead
        if measured[name][level].size
    ]


def _break_even(gains: Batched, cuts: _Cuts, seed: int) -> Row:
    """The lead from which always closing gains most, with an interval from resampling the batches."""
    from_here_up = gains.sums[::-1].cumsum(axis=0)[::-1]
    draws = np.random.default_rng(seed).multinomial(BATCHES, [1 / BATCHES] * BATCHES, _RESAMPLES)
    resampled = from_here_up @ draws.T
    best = int(from_here_up.sum(axis=1).argmax())
    if gains[best:].size < ENOUGH or np.quantile(resampled[best], 0.025) <= 0:
        return {"positions": gains.size} | dict.fromkeys(("lead", "lead_low", "lead_high", "at_stake"), math.nan)

    low, high = np.quantile(resampled.argmax(axis=0), [0.025, 0.975], method="nearest").tolist()
    low = min(low, best)
    high = max(high, best)
    # What the worst lead of that range could give up, for each chance to close.
    regrets = resampled.max(axis=0) - resampled[low : high + 1]
    at_stake = float(np.quantile(regrets, 0.975, axis=1).max()) / gains.size
    leads = {"lead": cuts.step * best, "lead_low": cuts.step * low, "lead_high": cuts.step * high}
    return {"positions": gains.size, **leads, "at_stake": at_stake}


def _variations(experiments: Experiments, own: Measurements, cuts: _Cuts) -> list[Row]:
    """The lead needed at other tables."""
    config = experiments.config
    others = {}
    for players in range(MIN_PLAYERS, MAX_PLAYERS + 1):
        with suppress(GolfError):  # too few cards for so large a table, or no weights for it
            others["players", str(players)] = experiments.at(players=players)
    for name, changes in PENALTIES.items():
        with suppress(GolfError):  # an agent that does not play these rules
            others["penalty", name] = experiments.with_rules(**changes)

    rows = []
    for (varied, value), other in others.items():
        measured = own
        if (other.config, other.participants) != (config, experiments.participants):
            holes = other.holes * max(config.players / other.config.players, 1 / 3)
            query = Query(closing_phases(config.rules), _chances)
            measured = other.watch(query, partial(_tally_by_aim, cuts, config.rules), holes)
        for aim in _AIMS if measured else ():
            place = {"varied": varied, "value": value, "aim": aim, "agent": other.participants.agent.name}
            rows.append(place | _break_even(measured[aim], cuts, config.seed))
    return rows

"""The table itself: the first seat, the opening, the length of a hole, luck, comebacks, and the worth of each card."""

import math
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from golfsim.agents.loader import load_agent
from golfsim.arena.comparison import Comparison, run_comparison
from golfsim.arena.simulation import Simulation, run_simulation
from golfsim.engine.features.margins import win_shares
from golfsim.engine.rows import Ints
from golfsim.errors import GolfError
from golfsim.rules.limits import MAX_PLAYERS, MIN_PLAYERS
from golfsim.rules.model import Rules
from golfsim.rules.moves import Action, Phase
from golfsim.rules.wording import OPENING_PLACES
from golfsim.runs.match import Match
from golfsim.stats.estimates import Estimate
from golfsim.stats.jackknife import Axis, Batched, estimate_of
from golfsim.stats.moments import Measure
from golfsim.studies.bins import Bins
from golfsim.studies.changes import Change, overruled, unchanged
from golfsim.studies.experiments import ENOUGH, Experiments, Measurements, score_step
from golfsim.studies.facts import GridFacts
from golfsim.studies.findings import Findings, Row
from golfsim.studies.participants import Sizes
from golfsim.studies.ranks import rank_table
from golfsim.studies.request import USUAL_GAME

SIZES = Sizes(with_expert=600_000, with_learned=600_000)
_LONGEST_GAME = 18


def measure(experiments: Experiments) -> Findings:
    config = experiments.config
    no_choice = _why_no_opening_choice(config.rules)
    experiments.meter.planned += (MAX_PLAYERS - 1) * (3 if no_choice else 5) + 3
    others = []
    for players in range(MIN_PLAYERS, MAX_PLAYERS + 1):
        with suppress(GolfError):  # too few cards for so large a table, or no weights for it
            others.append(experiments.at(players=players))
    by_players = [
        _table_of(other, max(int(other.holes * (config.players / other.config.players) ** 1.5), 4)) for other in others
    ]
    tables = {"by_players": by_players, "comebacks": _comebacks(experiments), "ranks": rank_table(experiments)}
    return Findings(tables, {"no_choice": no_choice, "weaker": experiments.participants.weaker.name})


def _why_no_opening_choice(rules: Rules) -> str | None:
    if rules.opening_cards < 2:
        return "fewer than two cards are opened"
    if rules.opening_slots in ("column", "apart"):
        return f"the cards opened must be{OPENING_PLACES[rules.opening_slots]}"
    if rules.opening_slots == "bottom":
        return "only the bottom row may be opened"
    return "every allowed card is opened" if rules.opening_cards == len(rules.openable) else None


def _opening(down_the_columns: bool) -> Change:
    def habit(position: GridFacts) -> Ints:
        rules = position.view.rules
        order = Action.SLOT + np.argsort(np.arange(rules.slots) % rules.columns * down_the_columns, kind="stable")
        return np.asarray(order[position.view.legal[:, order].argmax(axis=1)])

    return overruled(habit, Phase.OPEN)


def _table_of(experiments: Experiments, holes: int) -> Row:
    config = experiments.config
    who = experiments.participants
    row: Row = {"players": config.players, "holes": holes}

    match = Match(config, [load_agent(who.agent) for _ in range(config.players)], rows=False)
    played = run_simulation(experiments.runner, match, holes, None)
    _count(experiments, played)
    row |= played.estimate(Measure.MARGIN).columns("first_seat")
    row |= played.estimate(Measure.WIN).columns("first_seat_wins")
    turns = played.estimate(Measure.TABLE_TURNS).columns("turns_each")
    row |= {name: figure / config.players for name, figure in turns.items()}

    if not _why_no_opening_choice(config.rules):
        along = experiments.duel(_opening(down_the_columns=False), holes / 4)
        down = experiments.duel(_opening(down_the_columns=True), holes / 4)
        row |= along["margin"].minus(down["margin"]).columns("two_columns")
        row |= along["win"].share().columns("two_columns_wins")
        row |= down["win"].share().columns("one_column_wins")

    duel = experiments.duel(unchanged, holes / 2, opponent=who.weaker)
    row |= _luck(duel, 1).columns("luck_in_a_hole") | _luck(duel, USUAL_GAME).columns("luck_in_nine")
    row |= duel["win"].share().columns("holes_won")

    nine = config.under(Rules.load(config.rules, game_holes=USUAL_GAME, target=0))
    count = max(holes // (4 * USUAL_GAME), 2 * config.players)
    compared = run_comparison(experiments.runner, nine, [who.agent, who.weaker], count, whole_games=True)
    _count(experiments, compared)
    return row | compared.estimate(Measure.WIN).columns("games_won")


def _count(experiments: Experiments, result: Simulation | Comparison) -> None:
    """The arena gives what it has after Ctrl-C, but a study needs the whole."""
    if result.interrupted:
        raise KeyboardInterrupt
    experiments.meter.step()
    experiments.meter.holes += result.holes
    experiments.meter.capped += result.capped


def _luck(duel: Measurements, holes: int) -> Estimate:
    """The share of the mean square of the margin over some holes that is chance, and not the steady edge."""

    def share(mean: Any, square: Any) -> Any:
        return (square - mean**2) / np.maximum(square + (holes - 1) * mean**2, 1e-12)

    luck = estimate_of(share, duel["margin"], duel["margin_squared"], is_share=True)
    return luck if duel["margin_squared"].mean else Estimate(math.nan, math.nan, luck.samples)


def _comebacks(experiments: Experiments) -> list[Row]:
    """The chance of winning a game from behind, by the deficit and the holes left."""
    rules = experiments.config.rules
    length = rules.game_holes if not rules.target and 1 < rules.game_holes <= _LONGEST_GAME else USUAL_GAME
    deficits = Bins.even(9, 5 * score_step(rules), first=1)
    in_games = experiments.at(Rules.load(rules, game_holes=length, target=0))
    won = in_games.games(partial(_tally_comebacks, deficits), experiments.holes / length)["won"]
    return [
        deficits.columns("deficit", deficit)
        | {"holes_left": left, "games": won[deficit, left].size, "enough": won[deficit, left].size >= ENOUGH}
        | won[deficit, left].share().columns("win")
        for deficit in deficits
        for left in range(1, length)
    ]


def _tally_comebacks(deficits: Bins, strokes: Ints, deals: Ints) -> Measurements:
    length = strokes.shape[1]
    totals = strokes.cumsum(axis=1)
    behind = totals[:, :-1, 0] - totals[:, :-1, 1:].min(axis=2)
    games, holes = np.nonzero(behind > 0)
    axes = deficits.axis(behind[games, holes]), Axis(length - 1 - holes, length)
    return {"won": Batched.of(win_shares(totals[:, -1])[games, 0], deals[games], *axes)}

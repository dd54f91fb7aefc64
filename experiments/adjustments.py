"""How far to move the strategy card's limits for closing: by the game's totals, and under common house rules.

    python experiments/adjustments.py [totals|house_rules]

Each adjustment is chosen on single holes. It is then played to the letter in nine-hole games, on fresh deals, beside
the card as it is. The tables go to results/adjustments.
"""

import itertools
import math
import sys
from dataclasses import replace
from threading import Event

import numpy as np
import pandas as pd
from make_results import RESULTS, SEED

from golfsim import Rules
from golfsim.agents.base import Agent
from golfsim.agents.card.agent import CardPlayer
from golfsim.agents.card.file import shipped_card
from golfsim.agents.loader import load_agent
from golfsim.agents.spec import parse_agent
from golfsim.engine.features.margins import win_shares
from golfsim.runs.config import RunConfig
from golfsim.runs.folder import save_file
from golfsim.runs.match import Match
from golfsim.runs.runner import Runner
from golfsim.studies.bins import Bins
from golfsim.studies.experiments import Experiments, beaten
from golfsim.studies.participants import Participants, Sizes
from golfsim.studies.request import USUAL_GAME

FOLDER = RESULTS / "adjustments"
GAMES = ("six-card-knock", "six-card")
STRONG = "learned:ply=0"

LEADS = Bins(
    [-math.inf, -9, 0, 11], ["10 or more behind", "1 to 9 behind", "Level, or up to 10 ahead", "Further ahead"]
)
STAGES = Bins([1, 7, 9], ["Holes 1 to 6", "Holes 7 and 8", "The last hole"])
SHIFTS_BY_TOTALS = (0, -2, 2, -4, 4, -6, 6, -10, 10, -15, 15, -20, 20)
DEALS_FOR_TOTALS = 1_000_000
WORTH_A_CELL = 0.0001  # of all games. A larger shift must win this many more than a smaller one
GAMES_BY_RIVAL = {"basic": 100_000, "casual": 60_000, STRONG: 60_000}
_WIDEST_LEAD = 400

HOUSE_RULES = {  # each with its changes and its players
    "as it is": ({}, 2),
    "two jokers": ({"jokers": 2}, 2),
    "a doubled penalty": ({"penalty": "double"}, 2),
    "no penalty": ({"penalty": "none"}, 2),
    "3 players": ({}, 3),
    "4 players": ({}, 4),
    "6 players": ({}, 6),
}
SHIFTS_BY_RULES = range(-8, 12, 2)
HOLES_FOR_A_SHIFT = 80_000
GAMES_FOR_A_RULE = 40_000  # at two players, and fewer at more
_MADE_UP_GAMES = 200_000
_FITTED = 5  # shifts about the best, through which a parabola is drawn


def card_player(game, shift, rules=None):
    """The game's two-player card, with every limit for closing raised by `shift`, under its own rules or others."""
    card = shipped_card(Rules.load(game), 2)
    limits = tuple(tuple(limit + shift for limit in row) for row in card.chart.limits)
    chart = card.chart.model_copy(update={"limits": limits})
    return CardPlayer(replace(card, rules=rules or card.rules, numbers=chart))


def experiments_at(rules, players, rival):
    config = RunConfig.checked(rules, players, SEED)
    return Experiments(Runner(config), config, Participants(parse_agent(rival), None, True), Sizes(0, 0))


def side_by_side(experiments, plain, adjusted, games):
    """The figures of two players who each meet the same deals."""
    duels = {
        name: experiments.duel_of_games(lambda _, player=player: player, games * USUAL_GAME)
        for name, player in (("plain", plain), ("adjusted", adjusted))
    }
    row = {"against": experiments.participants.agent.name, "games": duels["plain"]["game_win"].size, "seed": SEED}
    for name, duel in duels.items():
        row |= duel["game_win"].share().columns(f"{name}_games_won")
        row |= beaten(duel).columns(f"{name}_beaten")
    row |= duels["adjusted"]["margin"].minus(duels["plain"]["margin"]).columns("margin_gain")
    return row | duels["adjusted"]["game_win"].minus(duels["plain"]["game_win"], rare_term=1).columns("gain")


class MindsTheTotals(Agent):
    """Plays the card, with its limits moved as a table says. The table is by the stage of the game and the lead."""

    name = "the card, by the totals"

    def __init__(self, game, table):
        self.table = table
        self.players = {shift: card_player(game, int(shift)) for shift in np.unique(table)}

    def act(self, view):
        lead = view.totals[:, 1:].min(axis=1) - view.totals[:, 0]
        shifts = self.table[STAGES.axis(USUAL_GAME - view.holes_left).cells, LEADS.axis(lead).cells]
        actions = np.zeros(view.n, np.int64)
        for shift in np.unique(shifts):
            games = np.flatnonzero(shifts == shift)
            actions[games] = self.players[shift].act(view[games])
        return actions


def margin_chances(game, shift):
    """The chance of each margin in a hole against the card as it is, by whether one starts first or second."""
    match = Match(RunConfig.checked(game, 2, SEED), [card_player(game, shift), card_player(game, 0)])
    chances = []
    for seat, played in enumerate(match.play_from_every_seat(range(DEALS_FOR_TOTALS), Event())):
        strokes = played.outcomes["strokes"].astype(int)
        margins = strokes[:, 1 - seat] - strokes[:, seat]
        chances.append(np.bincount(margins + _WIDEST_LEAD, minlength=2 * _WIDEST_LEAD + 1) / len(margins))
    return chances


def chance_of_winning(table, chances):
    """Of a game, worked back from its end. The players take turns to start."""
    leads = np.arange(-_WIDEST_LEAD, _WIDEST_LEAD + 1)
    rows = LEADS.axis(leads).cells
    total = 0
    for first_seat in (0, 1):
        winning = (np.sign(leads) + 1) / 2
        for hole in range(USUAL_GAME, 0, -1):
            shifts = table[STAGES.axis(hole).cells, rows]
            later = np.pad(winning, _WIDEST_LEAD, mode="edge")
            for shift in np.unique(shifts):
                after = np.correlate(later, chances[shift][(first_seat + hole) % 2], "valid")
                winning = np.where(shifts == shift, after, winning)
        total += winning[_WIDEST_LEAD]
    return total / 2


def best_table(game):
    """Each cell in turn, from the last hole back, gets the smallest shift that no larger one clearly beats."""
    chances = {shift: margin_chances(game, shift) for shift in SHIFTS_BY_TOTALS}
    table = np.zeros((len(STAGES), len(LEADS)), int)
    for cell in itertools.product(list(STAGES)[::-1], LEADS):
        won = {}
        for shift in SHIFTS_BY_TOTALS:
            table[cell] = shift
            won[shift] = chance_of_winning(table, chances)
        table[cell] = next(shift for shift in SHIFTS_BY_TOTALS if won[shift] >= max(won.values()) - WORTH_A_CELL)
    return table


def totals():
    shifts = []
    results = []
    for game in GAMES:
        table = best_table(game)
        shifts += [
            {"rules": game}
            | STAGES.columns("stage", stage)
            | LEADS.columns("lead", lead)
            | {"shift": table[stage, lead]}
            for lead, stage in itertools.product(LEADS, STAGES)
        ]
        for rival, games in GAMES_BY_RIVAL.items():
            players = card_player(game, 0), MindsTheTotals(game, table)
            results.append({"rules": game} | side_by_side(experiments_at(game, 2, rival), *players, games))
    return {"totals": shifts, "totals_played": results}


def games_from_holes(config, player):
    """The share of games that a player wins, where each game is made up of nine of its single holes.

    The same holes serve in many games, which is far steadier than playing as many holes in whole games.
    """
    deals = HOLES_FOR_A_SHIFT // config.players
    match = Match(config, [player, *[load_agent(STRONG)] * (config.players - 1)])
    by_seat = np.array(
        [
            np.roll(played.outcomes["strokes"][:, : config.players], -seat, axis=1)
            for seat, played in enumerate(match.play_from_every_seat(range(deals), Event()))
        ]
    )
    drawn = np.random.default_rng(SEED).integers(deals, size=(_MADE_UP_GAMES, USUAL_GAME))
    seats = (np.arange(_MADE_UP_GAMES)[:, None] + np.arange(USUAL_GAME)) % config.players
    return win_shares(by_seat[seats, drawn].sum(axis=1))[:, 0].mean()


def best_shift(config, game):
    """The curve is flat near its top, so the top of a parabola is steadier than the best of the shifts tried."""
    shifts = np.array(SHIFTS_BY_RULES)
    won = np.array([games_from_holes(config, card_player(game, shift, config.rules)) for shift in SHIFTS_BY_RULES])
    near = np.argsort(np.abs(shifts - shifts[won.argmax()]), kind="stable")[:_FITTED]
    between = np.arange(shifts[near].min(), shifts[near].max() + 1)
    return int(between[np.polyval(np.polyfit(shifts[near], won[near], 2), between).argmax()])


def house_rules():
    rows = []
    for game, (name, (changes, players)) in itertools.product(GAMES, HOUSE_RULES.items()):
        if "penalty" in changes and not Rules.load(game).penalises:
            continue
        rules = Rules.load(game, **changes)
        experiments = experiments_at(rules, players, STRONG)
        shift = best_shift(experiments.config, game)
        row = {"rules": game, "house_rule": name, "players": players, "shift": shift}
        cards = card_player(game, 0, rules), card_player(game, shift, rules)
        rows.append(row | side_by_side(experiments, *cards, 2 * GAMES_FOR_A_RULE // players))
    return {"house_rules": rows}


PARTS = {"totals": totals, "house_rules": house_rules}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"There is no {unknown.pop()}. The parts are: {', '.join(PARTS)}.")
    FOLDER.mkdir(exist_ok=True)
    for part in sys.argv[1:] or PARTS:
        for table_name, table_rows in PARTS[part]().items():
            save_file(FOLDER / f"{table_name}.csv", pd.DataFrame(table_rows))

"""The table itself: the first seat, the opening, the length of a hole, luck, comebacks, and the worth of each card."""

import math
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from golfsim.agents.loader import load_agent
from golfsim.agents.spec import Spec
from golfsim.arena.comparison import run_comparison
from golfsim.arena.simulation import run_simulation
from golfsim.engine.rows import Ints
from golfsim.errors import GolfError
from golfsim.figures import styled
from golfsim.rules.limits import MAX_PLAYERS, MIN_PLAYERS
from golfsim.rules.model import Rules
from golfsim.rules.moves import Action, Phase
from golfsim.rules.wording import OPENING_PLACES
from golfsim.runs.config import RunConfig
from golfsim.runs.match import Match
from golfsim.stats.estimates import Estimate, shown
from golfsim.stats.jackknife import estimate_of
from golfsim.studies import charts
from golfsim.studies.comebacks import add_comebacks
from golfsim.studies.facts import GridFacts
from golfsim.studies.lab import Change, Lab, Sizes, overruled, unchanged, weaker_than
from golfsim.studies.ranks import add_ranks
from golfsim.studies.report import Findings, Section

DEFAULT_HOLES = Sizes(usual=600_000, trained=120_000)
_GAME = 9
_PANELS = {
    "first_seat": "First seat's margin (strokes a hole)",
    "two_columns": "Gain from opening two columns (strokes)",
    "turns_each": "Turns for each player",
}


def why_no_opening_choice(rules: Rules) -> str | None:
    if rules.opening_cards < 2:
        return "fewer than two cards are opened"
    if rules.opening_slots in ("column", "apart"):
        return f"the cards opened must be{OPENING_PLACES[rules.opening_slots]}"
    if rules.opening_slots == "bottom":
        return "only the bottom row may be opened"
    return "every allowed card is opened" if rules.opening_cards == len(rules.openable) else None


def opening(stacked: bool) -> Change:
    """Opens down the columns, or along the rows."""

    def habit(position: GridFacts) -> Ints:
        view, rules = position.view, position.view.rules
        order = Action.SLOT + np.argsort(np.arange(rules.slots) % rules.columns * stacked, kind="stable")
        return np.asarray(order[view.legal[:, order].argmax(axis=1)])

    return overruled(habit, Phase.OPEN)


def _in_full(lab: Lab, result: dict[str, Any]) -> dict[str, Any]:
    if result["interrupted"]:
        raise KeyboardInterrupt
    lab.step()
    lab.count(result["holes"], result["capped"])
    return result


def _measure(lab: Lab, config: RunConfig, weaker: Spec) -> dict[str, Any]:
    holes = max(int(lab.holes * (lab.config.players / config.players) ** 1.5), 4)
    match = Match(config, [load_agent(lab.spec) for _ in range(config.players)], rows=False)
    played = _in_full(lab, run_simulation(lab.runner, match, holes, None).to_dict())
    ends = ("", "_se", "_low", "_high")
    row: dict[str, Any] = {"players": config.players, "holes": holes}
    row |= {f"first_seat{end}": played["seats"][0][f"margin{end}"] for end in ends}
    row |= {f"turns_each{end}": played[f"turns{end}"] / config.players for end in ends}
    if not why_no_opening_choice(config.rules):
        spread, stacked = (lab.duel(opening(stack), holes / 4, config)["margin"] for stack in (False, True))
        row |= spread.minus(stacked).columns("two_columns")

    duel = lab.duel(unchanged, holes / 2, config, opponent=weaker)
    for name, length in (("luck_in_a_hole", 1), ("luck_in_nine", _GAME)):

        def luck(mean: Any, square: Any, length: int = length) -> Any:
            return (square - mean**2) / np.maximum(square + (length - 1) * mean**2, 1e-12)

        share = estimate_of(luck, duel["margin"], duel["margin_squared"], share=True)
        is_level = not duel["margin_squared"].mean
        row |= (Estimate(math.nan, math.nan, share.samples) if is_level else share).columns(name)
    nine = lab.under(Rules.load(config.rules, game_holes=_GAME, target=0), config.players)
    count, specs = max(holes // (4 * _GAME), 2 * config.players), [lab.spec, weaker]
    games = _in_full(lab, run_comparison(lab.runner, nine, specs, count, whole_games=True).to_dict())
    return (
        row | duel["win"].estimate(True).columns("holes_won") | {f"games_won{end}": games[f"win{end}"] for end in ends}
    )


def run(lab: Lab) -> Findings:
    findings, name = Findings("Seats, openings and luck"), lab.spec.name
    weaker = lab.against or weaker_than(lab.spec)
    no_choice = why_no_opening_choice(lab.config.rules)
    lab.plan((MAX_PLAYERS - 1) * (3 if no_choice else 5) + 3)
    rows = findings.tables["by_players"] = []
    for players in range(MIN_PLAYERS, MAX_PLAYERS + 1):
        try:
            config = lab.under(players=players)
        except GolfError:  # too few cards for so large a table, or no weights
            continue
        rows.append(_measure(lab, config, weaker))
    own, last = next(row for row in rows if row["players"] == lab.config.players), rows[-1]

    def compared(field: str, signed: bool = False, percent: bool = False, unit: str = "") -> str:
        far = f", and {shown(last, field, signed, percent)} with {last['players']}" * (own is not last)
        return f"{shown(own, field, signed, percent)}{unit} with {own['players']} players{far}"

    findings.answer = [
        f"Moving first is worth {compared('first_seat', signed=True, unit=' strokes a hole')}.",
        f"There is no choice of opening, as {no_choice}."
        if no_choice
        else f"Opening two columns, not one, gains {compared('two_columns', signed=True, unit=' strokes')}.",
        f"A hole lasts {compared('turns_each', unit=' turns each')}.",
        f"When {name} met {weaker}, every hole ended level, so there was neither luck nor skill to measure."
        if math.isnan(own["luck_in_a_hole"])
        else f"When {name} meets {weaker}, luck makes up {shown(own, 'luck_in_a_hole', percent=True)} of a hole, and "
        f"{shown(own, 'luck_in_nine', percent=True)} of nine. It wins {shown(own, 'holes_won', percent=True)} of "
        f"holes, and {shown(own, 'games_won', percent=True)} of nine-hole games.",
    ]

    def table(columns: dict[str, str], **style: bool) -> list[dict[str, object]]:
        return [
            {"Players": row["players"]}
            | {heading: shown(row, field, **style) for field, heading in columns.items() if field in row}
            for row in rows
        ]

    seats = (
        f"{name} plays itself. For the opening, one player opens in each way against {lab.opponent.name}, on the "
        "same deals."
    )
    luck = (
        f"Between equal players a result is all luck, so luck is measured where one {name} sits among copies of "
        f"{weaker}. It is the share of the margin's mean square that is chance variation, and not the steady edge. "
        "The cards and the seat both count as luck."
    )
    lucky = {
        "luck_in_a_hole": "Luck in a hole",
        "luck_in_nine": "Luck in nine",
        "holes_won": "Holes won",
        "games_won": "Games won",
    }
    findings.sections = [
        Section("The first seat, the opening and the length", [seats], "seats", table(_PANELS)),
        Section("Luck", [luck], "luck", table(lucky, percent=True)),
    ]
    findings.drawings = {
        "seats": lambda note: _draw_seats(rows, note),
        "luck": lambda note: _draw_luck(rows, own, note),
    }
    # These come last, so that a checkpoint without their stages still fits.
    add_comebacks(findings, lab)
    add_ranks(findings, lab)
    return findings


def _draw_seats(rows: list[dict[str, Any]], note: str) -> Figure:
    edges = [row["first_seat"] for row in rows]
    title = (
        f"Moving first is worth from {min(edges):+.1f} to {max(edges):+.1f} strokes a hole, by the size of the table"
    )
    panels = {field: label for field, label in _PANELS.items() if field in rows[0]}
    with styled(title, f"Bands are 95% intervals. {note}", 9, 4) as figure:
        for axes, (field, label) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
            charts.band(axes, rows, "players", field)
            charts.zero_line(axes)
            axes.set(xlabel="Players", ylabel=label)
    return figure


def _draw_luck(rows: list[dict[str, Any]], own: dict[str, Any], note: str) -> Figure:
    title = (
        f"With {own['players']} players, luck is {own['luck_in_a_hole']:.0%} of a hole and {own['luck_in_nine']:.0%} "
        "of nine"
    )
    if math.isnan(own["luck_in_a_hole"]):
        title = f"With {own['players']} players every hole ended level, so there was no luck to measure"
    with styled(title, f"Bands are 95% intervals. {note}", 8, 4) as figure:
        axes = figure.subplots()
        charts.band(axes, rows, "players", "luck_in_a_hole", 100, "One hole")
        charts.band(axes, rows, "players", "luck_in_nine", 100, "Nine holes")
        axes.set(xlabel="Players", ylabel="Share that is luck (%)", ylim=(0, 102))
        axes.legend()
    return figure

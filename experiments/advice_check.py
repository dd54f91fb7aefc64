"""Checks advice against the truth, as people ask for it and slice by slice, for results/advice.

    python experiments/advice_check.py [TABLE ...]

`learned` plays, and real positions are copied. The truth is each move played out on the true hidden cards, which over
many positions is what the adviser should predict. A position is put to `advise` both live, and typed: the grids, the
top card and the turn, with no buried discards and no history.

The truth is noisy and cheap, and advice is precise and dear. So each is set against the network's own value (a control
variate): the truth on every position, and the advice on a few hundred. The error is the difference of the two means.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from golfsim import Action, Phase, Rules, advise, load_agent
from golfsim.engine.batch import BatchState
from golfsim.engine.effects import effects_of
from golfsim.engine.features.grids import grid_figures
from golfsim.figures import COLOURS, MUTED, styled
from golfsim.rules.moves import move_name
from golfsim.runs.folder import save_file
from golfsim.search.rollout import Counting, rollout
from golfsim.search.worlds import TrueWorlds

FOLDER = Path(__file__).parent.parent / "results" / "advice"
SEED = 1
CLOSE = 4  # strokes between two moves, by the network
TARGETS = {"knock": 0.3, "take": 0.2, "go out": 0.2, "last margin": 0.5, "last chance": 3}
LABELS = {
    "knock": "Gain from knocking",
    "take": "Gain from taking",
    "go out": "Gain from going out",
    "last margin": "Last turn: margin",
    "last chance": "Last turn: chance to win",
}
FORMS = ("typed", "live")


@dataclass(frozen=True)
class Table:
    rules: Rules
    players: int = 2
    against: str | None = None
    holes: int = 40_000
    asked: int = 300  # positions for each question, and twice as many about closing


TABLES = {
    "six-card-knock": Table(Rules.load("six-card-knock"), holes=100_000, asked=450),
    "four-card": Table(Rules.load("four-card"), holes=60_000),
    "four-card-blind": Table(Rules.load("four-card-blind")),
    "six-card": Table(Rules.load("six-card")),
    **{
        f"{name}, {players} players": Table(Rules.load(name), players, holes=60_000 // players, asked=150)
        for name in ("six-card-knock", "four-card", "four-card-blind")
        for players in (3, 4)
    },
    "six-card-knock, against casual": Table(Rules.load("six-card-knock"), against="casual", holes=100_000),
    "six-card-knock, two jokers": Table(Rules.load("six-card-knock", jokers=2), holes=20_000, asked=150),
}


def questions_in(view, values):
    """Each question, with the games in which it arises and its two moves."""
    actions = np.arange(values.shape[1])
    closes = effects_of(view).closes
    choices = {"go out": (closes, ~closes)}
    if view.rules.knock != "never":
        choices = {"knock": (actions == Action.KNOCK, ~closes)}
    if view.phase == Phase.DRAW:
        choices["take"] = actions == Action.TAKE, actions == Action.STOCK
        yield "last", view.closer == 1, values.argmax(axis=1), values.argmax(axis=1)
    for name, kinds in choices.items():
        one, other = (np.where(moves, values, -np.inf) for moves in kinds)
        with np.errstate(invalid="ignore"):
            is_close = np.abs(one.max(axis=1) - other.max(axis=1)) < CLOSE
        yield name, is_close & (view.closer < 0), one.argmax(axis=1), other.argmax(axis=1)


def real_positions(table, questions=("knock", "take", "go out", "last")):
    """A row for each, with its view, the network's figures and the true ones."""
    rules, players = table.rules, table.players
    learned = load_agent("learned")
    seated = [learned, *[load_agent(table.against) if table.against else learned] * (players - 1)]
    counting = Counting(16, without_luck=not table.against)
    batch = BatchState(rules, players, table.holes, SEED)
    batch.seat(seated, stops=[phase for phase in Phase if phase != Phase.OPEN])
    batch.start(batch.everyone, batch.everyone, first_seats=batch.everyone % players)
    parts = []
    for decision in batch.decisions():
        view = decision.view
        values = learned.values(view) if seated[decision.seat] is learned else None
        for name, arises, one, other in questions_in(view, values) if values is not None else ():
            # Draws are many, so a part of the holes is enough for them.
            is_wanted = (name in questions) & ((name != "take") | (decision.games < table.holes // 4))
            games = np.flatnonzero(arises & is_wanted & ~view.reshuffled.any(axis=1))
            if not len(games):
                continue
            moves = [one[games]] if name == "last" else [one[games], other[games]]
            played = rollout(TrueWorlds(batch, decision.games[games], decision.seat, salt=1), moves, seated, counting)
            known = grid_figures(view[games], np.zeros(len(games), int)).known
            rows = pd.DataFrame({"question": name, "deal": decision.games[games], "game": games})
            rows = rows.assign(one=one[games], other=other[games], decision=[decision] * len(rows))
            rows = rows.assign(turn=view.turn[games] + 1, own=known[:, 0], showing=known[:, 1:].min(axis=1))
            network = values[games, one[games]]
            if name == "last":
                chance = 100 / (1 + (players - 1) * np.exp(-network / rules.card_sd))
                rows = rows.assign(network_chance=chance, true_chance=100 * played.wins[0])
                parts.append(rows.assign(network_strokes=network, true_strokes=played.margins[0]))
            else:
                network = network - values[games, other[games]]
                parts.append(rows.assign(network_strokes=network, true_strokes=-played.gaps[0]))
        batch.move(decision.games, seated[decision.seat].act(view))
    return pd.concat(parts, ignore_index=True)


def as_typed(view):
    """All that a person would tell `advise`."""
    me, *opponents = view.grids()
    position = {"me": me, "opponents": opponents, "rules": view.rules, "turn": int(view.turn[0]) + 1}
    if view.top[0] >= 0:
        position["top"] = view.ranks[view.top[0]]
    if view.phase == Phase.PLACE:
        position["taken" if view.taken[0] else "drawn"] = view.ranks[view.held[0]]
    position |= {"knock": view.phase == Phase.KNOCK, "flip": view.phase == Phase.FLIP}
    return position | ({"closer": int(view.closer[0])} if view.closer[0] > 0 else {})


def stated(rows, table, form, seconds):
    """The adviser's figures for each row's question."""
    figures = []
    for row in rows.itertuples():
        view = row.decision.view[row.game]
        position = as_typed(view) if form == "typed" else {"me": view}
        advice = advise(**position, against=table.against, seconds=seconds, seed=row.Index, threads=1)
        moves = advice.moves.set_index("move")
        one, other = (moves.loc[move_name(move, view.phase, view.rules)] for move in (row.one, row.other))
        strokes = one["margin"] if row.question == "last" else one["margin"] - other["margin"]
        figures.append({"stated_strokes": strokes, "stated_chance": 100 * one["win"]})
    return pd.DataFrame(figures, rows.index)


def mean_by_deal(values, deals):
    """With its standard error, in which the deal is the sample."""
    deviations = (values - values.mean()).groupby(deals).sum()
    return values.mean(), np.sqrt((deviations**2).sum()) / len(values)


def slices_of(rows):
    yield "all", "", rows
    for name in ("turn", "own", "showing"):
        if rows[name].nunique() > 1:
            for _, part in rows.groupby(pd.qcut(rows[name], 3, duplicates="drop"), observed=True):
                yield name, f"{part[name].min()} to {part[name].max()}", part


def error_in(rows, unit):
    """By how much the advice overstates the truth."""
    advised = rows.dropna(subset=f"stated_{unit}")
    truth, truth_se = mean_by_deal(rows[f"true_{unit}"] - rows[f"network_{unit}"], rows["deal"])
    advice, advice_se = mean_by_deal(advised[f"stated_{unit}"] - advised[f"network_{unit}"], advised["deal"])
    figures = {"error": advice - truth, "error_se": np.hypot(advice_se, truth_se)}
    figures |= {"network_error": -truth, "network_error_se": truth_se}
    return figures | {"positions": len(rows), "asked": len(advised), "seed": SEED}


def errors(table, positions, forms=FORMS, seconds=0.001):
    """A row for each question, form and slice."""
    found = []
    for question, rows in positions.groupby("question"):
        count = table.asked * (2 if question in ("knock", "go out") else 1)
        asked = rows.sample(min(count, len(rows)), random_state=SEED)
        units = {"last margin": "strokes", "last chance": "chance"} if question == "last" else {question: "strokes"}
        for form in forms:
            for name, bounds, part in slices_of(rows.join(stated(asked, table, form, seconds))):
                place = {"form": form, "slice": name, "bounds": bounds}
                found += [{"question": label} | place | error_in(part, unit) for label, unit in units.items()]
    return pd.DataFrame(found)


def following_advice(table, positions, count=1500, seconds=0.05):
    """What typed advice on a knock gains over learned's own choice, in strokes for each close call, on the true cards.

    The two differ only in the closest calls, so only those are asked, and each stands for its share of the rest.
    """
    knocks = positions[positions["question"] == "knock"]
    closest = knocks[knocks["network_strokes"].abs() < CLOSE / 2]
    rows = closest.sample(count, random_state=SEED)
    change = (stated(rows, table, "typed", seconds)["stated_strokes"] > 0) * 1 - (rows["network_strokes"] > 0)
    gain, error = mean_by_deal(change * rows["true_strokes"] * len(closest) / len(knocks), rows["deal"])
    return {"gain": gain, "gain_se": error, "differ": (change != 0).mean(), "asked": count, "seed": SEED}


def plot(found):
    whole = found[found["slice"] == "all"]
    inside = (whole["error"].abs() <= whole["question"].map(TARGETS)).sum()
    title = f"By how much advice overstates the truth: within the grey target in {inside} of {len(whole)} checks"
    asked = whole[whole["question"] != "last chance"]
    note = (
        "Lines are 95% intervals. Small marks are slices, by the turn, your own total and the opponent's showing "
        f"cards, and are noisier. {asked['asked'].sum():,.0f} answers, against {asked['positions'].sum() // 2:,.0f} "
        f"positions played out on their true cards; seed {SEED}."
    )
    tables = list(dict.fromkeys(found["table"]))
    found = found.assign(place=found["table"].map(tables.index))
    with styled(title, note, 12, 6) as figure:
        for axes, (question, label) in zip(figure.subplots(1, len(LABELS), sharey=True), LABELS.items(), strict=True):
            axes.axvspan(-TARGETS[question], TARGETS[question], color=MUTED, alpha=0.15, linewidth=0)
            for form, shift, colour in zip(FORMS, (-0.17, 0.17), COLOURS, strict=False):
                rows = found[(found["question"] == question) & (found["form"] == form)]
                slices, pooled = rows[rows["slice"] != "all"], rows[rows["slice"] == "all"]
                axes.plot(slices["error"], slices["place"] + shift, "|", color=colour, alpha=0.5, markersize=5)
                style = {"fmt": "o", "markersize": 4, "color": colour, "label": form}
                axes.errorbar(pooled["error"], pooled["place"] + shift, xerr=1.96 * pooled["error_se"], **style)
            axes.set(title=label, xlabel="Points" if question == "last chance" else "Strokes")
        figure.axes[0].set_yticks(range(len(tables)), tables)
        figure.axes[0].set_ylim(len(tables) - 0.5, -0.5)
        figure.axes[2].legend(loc="lower center")
    return figure


def with_earlier_tables(name, rows, path):
    """So that a check that is stopped keeps the tables that it has done."""
    earlier = pd.read_csv(path) if path.exists() else pd.DataFrame({"table": []})
    both = pd.concat([earlier[earlier["table"] != name], rows.assign(table=name)], ignore_index=True)
    both = both.sort_values("table", key=lambda names: names.map(list(TABLES).index), kind="stable")
    save_file(path, both)
    return both


if __name__ == "__main__":
    for name in sys.argv[1:] or TABLES:
        table = TABLES[name]
        positions = real_positions(table)
        new = errors(table, positions)
        print(name, new[new["slice"] == "all"].round(2).to_string(), sep="\n", flush=True)
        save_file(FOLDER / "errors.png", plot(with_earlier_tables(name, new, FOLDER / "errors.csv")))
        if name in ("six-card-knock", "four-card"):
            with_earlier_tables(name, pd.DataFrame([following_advice(table, positions)]), FOLDER / "following.csv")

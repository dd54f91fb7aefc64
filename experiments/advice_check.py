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


@dataclass(frozen=True)
class Table:
    rules: Rules
    players: int = 2
    against: str | None = None
    holes: int = 60_000
    asked: int = 300  # positions for each question


TABLES = {
    "six-card-knock": Table(Rules.load("six-card-knock"), holes=150_000, asked=900),
    "four-card": Table(Rules.load("four-card"), holes=100_000, asked=600),
    "four-card-blind": Table(Rules.load("four-card-blind"), holes=100_000, asked=600),
    "six-card": Table(Rules.load("six-card"), asked=600),
    **{
        f"{name}, {players} players": Table(Rules.load(name), players, holes=80_000 // players)
        for name in ("six-card-knock", "four-card", "four-card-blind")
        for players in (3, 4)
    },
    "six-card-knock, against casual": Table(Rules.load("six-card-knock"), against="casual", asked=600),
    "six-card-knock, two jokers": Table(Rules.load("six-card-knock", jokers=2), holes=25_000),
}


def questions_in(view, values):
    """Each question, with the games in which it arises and its two moves."""
    games = np.arange(view.n)
    best = values.argmax(axis=1)
    if view.phase == Phase.DRAW:
        yield "last", view.closer == 1, best, best
    closes = effects_of(view).closes
    pairs = {"knock" if view.rules.knock != "never" else "go out": closes}
    if view.phase == Phase.DRAW:
        pairs["take"] = np.arange(values.shape[1]) == Action.TAKE
    for name, firsts in pairs.items():
        firsts = firsts & (np.arange(values.shape[1]) == Action.KNOCK) if name == "knock" else firsts
        seconds = np.arange(values.shape[1]) == Action.STOCK if name == "take" else ~closes
        first, second = (np.where(moves, values, -np.inf) for moves in (firsts, seconds))
        one, other = first.argmax(axis=1), second.argmax(axis=1)
        with np.errstate(invalid="ignore"):
            is_close = np.abs(first[games, one] - second[games, other]) < CLOSE
        yield name, is_close & (view.closer < 0), one, other


def real_positions(table):
    """A row for each, with its view, the network's figure and the true one."""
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
            arises = arises & ~view.reshuffled.any(axis=1) & ((name != "take") | (decision.games < table.holes // 4))
            games = np.flatnonzero(arises)
            if not len(games):
                continue
            worlds = TrueWorlds(batch, decision.games[games], decision.seat, salt=1)
            played = rollout(worlds, [one[games], other[games]][: 1 + (name != "last")], seated, counting)
            known = grid_figures(view[games], np.zeros(len(games), int)).known
            rows = pd.DataFrame(
                {"deal": decision.games[games], "game": games, "one": one[games], "other": other[games]}
            )
            rows = rows.assign(turn=view.turn[games] + 1, own=known[:, 0], showing=known[:, 1:].min(axis=1))
            rows["decision"] = [decision] * len(rows)
            network = values[games, one[games]]
            if name == "last":
                chance = 100 / (1 + (players - 1) * np.exp(-network / rules.card_sd))
                parts.append(rows.assign(question="last margin", network=network, truth=played.margins[0]))
                parts.append(rows.assign(question="last chance", network=chance, truth=100 * played.wins[0]))
            else:
                network = network - values[games, other[games]]
                parts.append(rows.assign(question=name, network=network, truth=-played.gaps[0]))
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


def stated(row, table, form, seconds):
    """The adviser's figure for a row's question."""
    view = row.decision.view[row.game]
    position = as_typed(view) if form == "typed" else {"me": view}
    advice = advise(**position, against=table.against, seconds=seconds, seed=row.Index, threads=1)
    moves = {move["move"]: move for move in advice.to_dict()["moves"]}
    one, other = (moves[move_name(action, view.phase, view.rules.columns)] for action in (row.one, row.other))
    if row.question.startswith("last"):
        return one["margin"] if row.question == "last margin" else 100 * one["win"]
    return one["margin"] - other["margin"]


def mean_by_deal(values, deals):
    """With its standard error, in which the deal is the sample."""
    deviations = (values - values.mean()).groupby(deals).sum()
    return values.mean(), np.sqrt((deviations**2).sum()) / len(values)


def slices_of(rows):
    yield "all", "", rows
    for name in ("turn", "own", "showing"):
        bins = pd.qcut(rows[name], 3, duplicates="drop")
        for _, part in rows.groupby(bins, observed=True):
            yield name, f"{part[name].min()} to {part[name].max()}", part


def errors(table, questions=tuple(TARGETS), seconds=0.01):
    """A row for each question, form and slice: by how much the advice overstates the truth."""
    found = []
    for question, rows in real_positions(table).groupby("question"):
        if question not in questions:
            continue
        asked = rows.sample(min(table.asked, len(rows)), random_state=SEED)
        for form in ("typed", "live"):
            rows = rows.assign(
                stated=pd.Series([stated(row, table, form, seconds) for row in asked.itertuples()], asked.index)
            )
            for name, bounds, part in slices_of(rows):
                advised = part.dropna(subset="stated")
                truth, truth_se = mean_by_deal(part["truth"] - part["network"], part["deal"])
                advice, advice_se = mean_by_deal(advised["stated"] - advised["network"], advised["deal"])
                found.append(
                    {"question": question, "form": form, "slice": name, "bounds": bounds}
                    | {"error": advice - truth, "error_se": np.hypot(advice_se, truth_se)}
                    | {"network_error": -truth, "network_error_se": truth_se}
                    | {"positions": len(part), "asked": len(advised), "seed": SEED}
                )
    return pd.DataFrame(found)


def following_advice(table, positions=6000, seconds=0.05):
    """What typed advice on close knocks gains over learned's own choice, in strokes for each, on the true cards."""
    rows = real_positions(table).query("question == 'knock'").sample(positions, random_state=SEED)
    advised = pd.Series([stated(row, table, "typed", seconds) > 0 for row in rows.itertuples()], rows.index)
    gain, error = mean_by_deal((advised.astype(int) - (rows["network"] > 0)) * rows["truth"], rows["deal"])
    return {"gain": gain, "gain_se": error, "differ": (advised != (rows["network"] > 0)).mean(), "positions": positions}


def plot(found):
    labels = {
        "knock": "Gain from knocking",
        "take": "Gain from taking",
        "go out": "Gain from going out",
        "last margin": "Last turn: margin",
        "last chance": "Last turn: chance to win",
    }
    whole = found[found["slice"] == "all"]
    inside = (whole["error"].abs() <= whole["question"].map(TARGETS)).sum()
    title = f"By how much advice overstates the truth: within the grey target in {inside} of {len(whole)} checks"
    note = (
        "Lines are 95% intervals. Small marks are slices, by the turn, your own total and the opponent's showing cards, "
        f"and are noisier. {whole['asked'].sum():,} answers, against {whole['positions'].sum() // 2:,} positions "
        f"played out on their true cards; seed {SEED}."
    )
    tables = list(dict.fromkeys(found["table"]))
    with styled(title, note, 12, 6) as figure:
        for axes, (question, label) in zip(figure.subplots(1, len(labels), sharey=True), labels.items(), strict=True):
            axes.axvspan(-TARGETS[question], TARGETS[question], color=MUTED, alpha=0.15, linewidth=0)
            for form, shift, colour in (("typed", -0.17, COLOURS[0]), ("live", 0.17, COLOURS[1])):
                rows = found[(found["question"] == question) & (found["form"] == form)]
                places = rows["table"].map(tables.index) + shift
                is_whole = rows["slice"] == "all"
                axes.plot(rows["error"][~is_whole], places[~is_whole], "|", color=colour, alpha=0.5, markersize=5)
                errors_shown = 1.96 * rows["error_se"][is_whole]
                axes.errorbar(
                    rows["error"][is_whole],
                    places[is_whole],
                    xerr=errors_shown,
                    fmt="o",
                    markersize=4,
                    color=colour,
                    label=form,
                )
            axes.set(title=label, xlabel="Points" if question == "last chance" else "Strokes")
        figure.axes[0].set_yticks(range(len(tables)), tables)
        figure.axes[0].set_ylim(len(tables) - 0.5, -0.5)
        figure.axes[2].legend(loc="lower center")
    return figure


if __name__ == "__main__":
    path = FOLDER / "errors.csv"
    for name in sys.argv[1:] or [*TABLES, "following"]:
        if name == "following":
            followed = [{"table": each, **following_advice(TABLES[each]), "seed": SEED} for each in list(TABLES)[:2]]
            save_file(FOLDER / "following.csv", pd.DataFrame(followed))
            continue
        new = errors(TABLES[name]).assign(table=name)
        print(new.query("slice == 'all'").round(2).to_string(), flush=True)
        kept = pd.read_csv(path).query("table != @name") if path.exists() else None
        both = pd.concat([kept, new]).sort_values(
            "table", key=lambda names: names.map(list(TABLES).index), kind="stable"
        )
        save_file(path, both)
        save_file(FOLDER / "errors.png", plot(both.reset_index()))

"""Measures results/six-card, from the solution of six-card Golf with an endless pack.

    python experiments/six_card.py [proof|choices|grades|packs ...]

With no part named it does them all, which takes ten minutes of one core. It first solves the game, unless
that has been done: see docs/solving.md for what that needs. Then account_of_six_card.py writes the page.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import golfsim
from golfsim import Action, Phase, View
from golfsim.agents.base import Agent
from golfsim.agents.learned.depths import at_depth
from golfsim.agents.learned.weights import Weights, shipped_weights
from golfsim.runs.folder import save_file, to_json
from golfsim.stats.estimates import Estimate

FOLDER = Path(__file__).parent.parent / "results" / "six-card"
REAL = golfsim.Rules.load("six-card")
ENDLESS = golfsim.Rules.load(REAL, decks="endless")
SEED = 1
PROOF_HOLES = 10_000_000
WATCHED_HOLES = 150_000
PACK_HOLES = 200_000
DEPTH_HOLES = {0: 40_000, 1: 40_000, 2: 3000}
GRADED_HOLES = {"learned": 40_000, "montecarlo": 1000, "basic": 40_000, "basic:short=true": 40_000, "expert": 40_000}
HELD = ("makes a pair", "scores under 4", "scores 4 to 7", "scores 8 or more")  # as the strategy card sorts them
TIE = 0.005  # strokes: moves this close are taken to be level


def default_games_learned(ply: int = 1, weights: Weights | None = None) -> Agent:
    """With the weights for one real pack. Under an endless one, `learned` itself takes those for house rules."""
    agent = at_depth(ply, "margin", replace(weights or shipped_weights(REAL, 2), rules=ENDLESS))
    agent.name = f"learned:ply={ply}"
    agent.screens = weights is None  # as `learned` does
    return agent


def proof() -> None:
    facts = golfsim.solve(rules=ENDLESS, seed=SEED).to_dict()
    played = golfsim.simulate("optimal", rules=ENDLESS, holes=PROOF_HOLES, seed=SEED).to_dict()
    kept = {key: facts[key] for key in ("value", "value_error", "positions", "sweeps", "largest_change", "converged")}
    kept["played"] = {"holes": played["holes"], "capped": played["capped"], "seed": SEED, "seats": played["seats"]}
    save_file(FOLDER / "solution.json", to_json(kept) + "\n")


def columns_of(cards: np.ndarray) -> np.ndarray:
    return cards.reshape(len(cards), REAL.rows, REAL.columns)


def showing(cards: np.ndarray, strokes: np.ndarray) -> np.ndarray:
    """The score of each grid's face-up cards."""
    top, bottom = columns_of(cards).transpose(1, 0, 2)
    return (columns_of(np.where(cards >= 0, strokes[cards], 0)).sum(axis=1) * (top != bottom)).sum(axis=1)


def choice(view: View) -> tuple[str, np.ndarray, np.ndarray, dict]:
    """The question that a view puts, the games that it applies to, the actions that answer yes, and what to cut by."""
    mine = view.cards[:, 0]
    hidden = mine < 0
    yes = np.zeros_like(view.legal)
    ranks = np.array(view.ranks)
    if view.phase == Phase.OPEN:
        yes[:, Action.SLOT :] = hidden & ~np.roll(hidden, REAL.columns, axis=1)
        return "same column", (~hidden).sum(axis=1) == 1, yes, {"card": ranks[mine.max(axis=1)]}
    if view.phase == Phase.DRAW:
        yes[:, Action.TAKE] = True
        pairs = ((columns_of(mine) == view.top[:, None, None]).sum(axis=1) == 1).any(axis=1)
        card = np.where(pairs & (view.values[view.top] > 0), "pair", ranks[view.top])
        return "take", np.ones(view.n, bool), yes, {"card": card, "face_down": hidden.sum(axis=1)}
    yes[:, Action.SLOT :] = hidden
    pairs = (np.where(hidden, np.roll(mine, REAL.columns, axis=1), -1) == view.held[:, None]).any(axis=1)
    by_score = np.array(HELD[1:])[np.digitize(view.values[view.held], (4, 8))]
    cuts = {
        "held": np.where(pairs, HELD[0], by_score),
        "score": showing(np.where(hidden, view.held[:, None], mine), view.values),
        "theirs": showing(view.cards[:, 1], view.values),
        "their_face_down": np.minimum((view.cards[:, 1] < 0).sum(axis=1), 3),
    }
    return "go out", hidden.sum(axis=1) == 1, yes, cuts


def watch() -> dict[str, pd.DataFrame]:
    """For each question: its decisions in perfect play, with what yes gains, and the strategy card's answer."""
    games = golfsim.Games(WATCHED_HOLES, ENDLESS, seed=SEED)
    optimal, card = (golfsim.load_agent(name) for name in ("optimal", "basic"))
    parts: dict[str, list[pd.DataFrame]] = {}
    while not games.over.all():
        actions = np.zeros(games.n, int)
        for holes, view in games.views():
            values = optimal.values(view)
            actions[holes] = values.argmax(axis=1)
            question, applies, yes, cuts = choice(view)
            gain = np.where(yes, values, -np.inf).max(axis=1) - np.where(yes, -np.inf, values).max(axis=1)
            card_says = yes[np.arange(view.n), card.act(view)]
            rows = pd.DataFrame({"hole": holes, "gain": gain, "card_says": card_says} | cuts)
            parts.setdefault(question, []).append(rows[applies])
        games.step(actions)
    return {question: pd.concat(rows) for question, rows in parts.items()}


def summed_up(rows: pd.DataFrame) -> dict[str, float]:
    """Means over some decisions. The hole is the sample."""
    card_loss = rows["gain"].clip(lower=0) - rows["gain"] * rows["card_says"]
    terms = pd.DataFrame({"gain": rows["gain"], "best": rows["gain"] > 0, "by_card": rows["card_says"]}, dtype=float)
    terms = terms.assign(card_loss=card_loss, card_errs=card_loss > TIE, decisions=1)
    sums = terms.groupby(rows["hole"].to_numpy()).sum()
    counts = sums.pop("decisions").to_numpy(float)
    summary = {"decisions": len(rows), "holes": len(counts)}
    for name, total in sums.items():
        moments = (total.sum(), counts.sum(), total @ total, total @ counts, counts @ counts)
        estimate = Estimate.of_ratio(len(counts), *moments)
        summary |= replace(estimate, is_share=name not in ("gain", "card_loss")).columns(name)
    return summary


def choices() -> None:
    watched = watch()
    totals = [{"question": question} | summed_up(rows) | {"seed": SEED} for question, rows in watched.items()]
    save_file(FOLDER / "questions.csv", pd.DataFrame(totals))
    for name, question, cuts in (("opening", "same column", ["card"]), ("taking", "take", ["card", "face_down"])):
        cells = [dict(zip(cuts, cell, strict=True)) | summed_up(rows) for cell, rows in watched[question].groupby(cuts)]
        save_file(FOLDER / f"{name}.csv", pd.DataFrame(cells).round(4))
    going_out = watched["go out"].assign(best=lambda rows: rows["gain"] > 0)
    cells = going_out.groupby(["held", "their_face_down", "theirs", "score"]).agg(
        decisions=("gain", "size"),
        gain=("gain", "mean"),
        gain_se=("gain", "sem"),
        best=("best", "mean"),
        by_card=("card_says", "mean"),
    )
    save_file(FOLDER / "going-out.csv", cells.query("decisions >= 5").round(3).reset_index())


def grades() -> None:
    agents = [(default_games_learned(ply), holes) for ply, holes in DEPTH_HOLES.items()] + [*GRADED_HOLES.items()]
    solved = [golfsim.solve(agent, rules=ENDLESS, holes=holes, seed=SEED) for agent, holes in agents]
    save_file(FOLDER / "losses.csv", pd.concat(each.agents for each in solved).assign(seed=SEED))
    save_file(FOLDER / "worst.csv", pd.concat(each.worst for each in solved))


def packs() -> None:
    rows = []
    for pack, rules, agent in (("one pack", REAL, "learned"), ("endless", ENDLESS, default_games_learned())):
        options = {"rules": rules, "holes": PACK_HOLES, "seed": SEED}
        first_seat = golfsim.simulate(agent, **options).summary.iloc[0].drop(["agent", "seat"]).to_dict()
        over_expert = golfsim.compare(agent, "expert", **options).to_dict()
        edge = {f"over_expert{part}": over_expert[f"margin{part}"] for part in ("", "_se", "_low", "_high")}
        rows.append({"pack": pack, "seed": SEED} | first_seat | edge | {"holes": PACK_HOLES})
    save_file(FOLDER / "packs.csv", pd.DataFrame(rows))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (proof, choices, grades, packs)}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"There is no {unknown.pop()}. The parts are: {', '.join(parts)}.")
    golfsim.solve(rules=ENDLESS, seed=SEED)
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()

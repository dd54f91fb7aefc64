"""Makes the cards that `basic` plays, and measures them for basic.csv and games.csv in results/card.

    python experiments/make_cards.py tune [GAME:PLAYERS ...]
    python experiments/make_cards.py measure [GAME:PLAYERS ...]

The two-player cards of the six-card games come from `golfsim card`, whose folders stay in results/card. The others
come from the same tuner, without the report. Measure after tuning, and whenever the weights of `learned` change: it
writes what each card is worth into its file, and prints its page.
"""

import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd

import golfsim
from golfsim.agents.card.file import SHIPPED_SIZES, read_card, shipped_card, shipped_games, shipped_path, to_toml
from golfsim.agents.card.numbers import Card, Cost, Wins
from golfsim.files import write_text
from golfsim.runs.config import RunConfig
from golfsim.runs.folder import save_file
from golfsim.runs.runner import Runner
from golfsim.studies.card.tuning import SIZES, Tuner
from golfsim.studies.card_page import page_of
from golfsim.studies.experiments import Experiments
from golfsim.studies.participants import EXPERT, Participants

ROOT = Path(__file__).parent.parent
RESULTS = ROOT / "results" / "card"
RELEASED = ROOT / "tests" / "samples" / "shipped-0.3.0"
SEED = 1
MEASURING_SEED = 2
WITH_REPORTS = [("six-card", 2), ("six-card-knock", 2)]
HOLES = {"learned": 12_000, "expert": 100_000, "learned-v1": 60_000, "0.3.0's card": 600_000}
GAMES = {"casual": 20_000, "learned": 2400}
MOST_PLAYED = ("six-card", "six-card-knock", "four-card")


def share_for(game: str, against: str) -> float:
    """Of the usual holes or games. `learned` is slow, and more so on a large grid."""
    if against != "learned" or game in MOST_PLAYED:
        return 1
    return 1 / 3 if shipped_games()[game].slots <= 6 else 1 / 8


def tune(game: str, players: int) -> None:
    path = shipped_path(game, players)
    if (game, players) in WITH_REPORTS:
        path.unlink(missing_ok=True)  # or it would be kept, unless the new one were clearly better
        shipped_card.cache_clear()
        report = golfsim.card(rules=game, players=players, seed=SEED, out=RESULTS / game, overwrite=True)
        write_text(path, report.files["card.toml"])
    else:
        config = RunConfig.checked(shipped_games()[game], players, SEED)
        tuner = Tuner(Experiments(Runner(config), config, Participants(EXPERT, None, were_named=True), SIZES))
        chart = tuner.tune()
        write_text(path, to_toml(Card(config.rules, players, chart, tuner.tune_short(chart))))
    print(game, players, read_card(path).numbers.model_dump(exclude_defaults=True), flush=True)


def compared(agent: str, against: str | Path, game: str, players: int, figure: str, **size: int) -> dict:
    size = {unit: round(count * share_for(game, str(against))) for unit, count in size.items()}
    result = golfsim.compare(
        agent, against, rules=shipped_games()[game], players=players, seed=MEASURING_SEED, **size
    ).to_dict()
    return {key: result[key] for key in (*size, figure, f"{figure}_se", f"{figure}_low", f"{figure}_high", "seed")}


def reported(game: str, table: str) -> list[dict]:
    """Where a card has a report, its figures are not measured twice."""
    return pd.read_csv(RESULTS / game / f"{table}.csv").assign(seed=SEED).to_dict("records")


def margins_of(game: str, players: int) -> list[dict]:
    """A card's page gives the first."""
    has_report = (game, players) in WITH_REPORTS
    path = shipped_path(game, players)
    opponents: dict[str, str | Path] = {
        name: name for name in (["learned-v1"] if has_report else ["learned", "expert"])
    }
    if (RELEASED / path.name).exists():
        opponents["0.3.0's card"] = RELEASED / path.name
    return (reported(game, "margins") if has_report else []) + [
        {"against": name} | compared(str(path), opponent, game, players, "margin", holes=HOLES[name])
        for name, opponent in opponents.items()
    ]


def games_of(game: str, players: int) -> list[dict]:
    if (game, players) in WITH_REPORTS:
        return reported(game, "games")
    path = shipped_path(game, players)
    return [
        {"card": card, "against": against} | compared(agent, against, game, players, "win", games=games)
        for card, agent in (("full", str(path)), ("short", f"{path}:short=true"))
        for against, games in GAMES.items()
    ]


def store(name: str, game: str, players: int, rows: list[dict]) -> None:
    """In place of the card's earlier rows."""
    path = RESULTS / name
    earlier = pd.read_csv(path).to_dict("records") if path.exists() else []
    kept = [row for row in earlier if (row["rules"], row["players"]) != (game, players)]
    added = [{"rules": game, "players": players, **row} for row in rows]
    order = list(shipped_games())
    save_file(path, pd.DataFrame(sorted(kept + added, key=lambda row: (order.index(row["rules"]), row["players"]))))


def measure(game: str, players: int) -> None:
    path = shipped_path(game, players)
    margins = margins_of(game, players)
    games = games_of(game, players)
    wins = tuple(Wins.of(row, row["seed"]) for row in games)
    card = replace(read_card(path), cost=Cost.of(margins[0], margins[0]["seed"]), wins=wins)
    write_text(path, to_toml(card))
    write_text(RESULTS / "pages" / f"{path.stem}.html", page_of(card).html())
    store("basic.csv", game, players, margins)
    store("games.csv", game, players, games)
    print(game, players, {row["against"]: round(row["margin"], 2) for row in margins}, flush=True)


if __name__ == "__main__":
    tables = {f"{game}:{players}": (game, players) for game in shipped_games() for players in SHIPPED_SIZES}
    job, *chosen = sys.argv[1:] or [""]
    if job not in ("tune", "measure") or not set(chosen) <= set(tables):
        sys.exit(f"Give tune or measure, and then any of: {', '.join(tables)}")
    for name in chosen or tables:
        {"tune": tune, "measure": measure}[job](*tables[name])

"""Makes the cards that `basic` plays, and measures them for results/card/basic.csv.

    python experiments/make_cards.py tune [PRESET:PLAYERS ...]
    python experiments/make_cards.py measure [PRESET:PLAYERS ...]

The two-player cards of the six-card games come from `golfsim card`, whose folders stay in results/card. The others
come from the same tuner, with `expert` in place of `learned` for its last steps, which takes a tenth of the time.
Measure after tuning, and whenever the weights of `learned` change: it writes each card's cost, and its page.
"""

import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd

import golfsim
from golfsim.agents.card.file import SHIPPED_SIZES, read_card, shipped_card, shipped_path, to_toml
from golfsim.agents.card.numbers import Card, Cost
from golfsim.files import write_text
from golfsim.rules.model import PRESETS
from golfsim.runs.config import RunConfig
from golfsim.runs.folder import save_file
from golfsim.runs.runner import Runner
from golfsim.studies.card.tuning import SIZES, Tuner
from golfsim.studies.card_page import page_of
from golfsim.studies.experiments import Experiments
from golfsim.studies.participants import EXPERT, Participants

RESULTS = Path(__file__).parent.parent / "results" / "card"
MARGINS = RESULTS / "basic.csv"
SEED = 1
WITH_REPORTS = [("six-card", 2), ("six-card-knock", 2)]
OPPONENTS = ["learned", "expert"]  # a card's page gives its cost against the first
HOLES = {"learned": 12_000, "expert": 100_000, "learned-v1": 60_000}


def tune(preset: str, players: int) -> None:
    path = shipped_path(preset, players)
    if (preset, players) in WITH_REPORTS:
        path.unlink(missing_ok=True)  # or it would be kept, unless the new one were clearly better
        shipped_card.cache_clear()
        report = golfsim.card(rules=preset, players=players, seed=SEED, out=RESULTS / preset, overwrite=True)
        write_text(path, report.files["card.toml"])
    else:
        config = RunConfig.checked(preset, players, SEED)
        experiments = Experiments(Runner(config), config, Participants(EXPERT, None, were_named=True), SIZES)
        write_text(path, to_toml(Card(config.rules, players, Tuner(experiments).tune())))
    print(preset, players, read_card(path).numbers.model_dump(exclude_defaults=True), flush=True)


def margins_of(preset: str, players: int) -> list[dict]:
    """Where a card has a report, its figures are not measured twice."""
    has_report = (preset, players) in WITH_REPORTS
    rows = pd.read_csv(RESULTS / preset / "margins.csv").to_dict("records") if has_report else []
    for against in ["learned-v1"] if has_report else OPPONENTS:
        result = golfsim.compare(
            shipped_path(preset, players), against, rules=preset, players=players, holes=HOLES[against], seed=SEED
        ).to_dict()
        rows.append({"against": against} | {key: result[key] for key in result if key.startswith(("holes", "margin"))})
    return [{"rules": preset, "players": players, **row, "seed": SEED} for row in rows]


def measure(preset: str, players: int) -> None:
    rows, path = margins_of(preset, players), shipped_path(preset, players)
    card = replace(read_card(path), cost=Cost.of(rows[0], SEED))
    write_text(path, to_toml(card))
    write_text(RESULTS / "pages" / f"{path.stem}.html", page_of(card).html())
    earlier = pd.read_csv(MARGINS).to_dict("records") if MARGINS.exists() else []
    kept = [row for row in earlier if (row["rules"], row["players"]) != (preset, players)]
    ordered = sorted(kept + rows, key=lambda row: (PRESETS.index(row["rules"]), row["players"], row["against"]))
    save_file(MARGINS, pd.DataFrame(ordered))
    print(preset, players, {row["against"]: round(row["margin"], 2) for row in rows}, flush=True)


if __name__ == "__main__":
    tables = {f"{preset}:{players}": (preset, players) for preset in PRESETS for players in SHIPPED_SIZES}
    job, *chosen = sys.argv[1:] or [""]
    if job not in ("tune", "measure") or not set(chosen) <= set(tables):
        sys.exit(f"Give tune or measure, and then any of: {', '.join(tables)}")
    for name in chosen or tables:
        {"tune": tune, "measure": measure}[job](*tables[name])

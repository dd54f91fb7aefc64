"""Runs the studies in results/. With the tables of adjustments.py, account.py then writes the findings.

python experiments/make_results.py [FOLDER ...]
"""

import sys
from pathlib import Path

import golfsim

RESULTS = Path(__file__).parent.parent / "results"
SEED = 1
FAMILY = golfsim.Rules.load("six-card-knock", jokers=2, values={"X": -5}, penalty="double")

# Each folder is a study, with these options.
STUDIES = {
    "knock/six-card-knock": {"rules": "six-card-knock", "holes": 30_000},
    "knock/four-card": {"rules": "four-card", "holes": 12_000},
    "knock/six-card": {"rules": "six-card", "holes": 30_000},
    "source/six-card": {"rules": "six-card", "holes": 130_000},
    "source/six-card-knock": {"rules": "six-card-knock", "holes": 130_000},
    "table/six-card": {"rules": "six-card", "holes": 150_000},
    "table/six-card-knock": {"rules": "six-card-knock", "holes": 150_000},
    "claims": {"holes": 64_000},
    "card/family": {"rules": FAMILY, "players": 4, "agent": "expert", "holes": 30_000},
}


def run(folder: str) -> None:
    name = folder.partition("/")[0]
    options = STUDIES[folder] | {"seed": SEED, "out": RESULTS / folder, "overwrite": True}
    print(golfsim.card(**options) if name == "card" else golfsim.study(name, **options), flush=True)


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(STUDIES):
        sys.exit(f"There is no {unknown.pop()}. The folders are: {', '.join(STUDIES)}.")
    for chosen in sys.argv[1:] or STUDIES:
        run(chosen)

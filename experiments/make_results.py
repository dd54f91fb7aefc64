"""Rebuilds results/, and the account of it in results/README.md.

    python experiments/make_results.py [FOLDER ...]

With folders named, only those are run again. The account is always written from what is stored.
"""

import json
import sys
from pathlib import Path

import pandas as pd

import golfsim
from golfsim.arena.estimates import shown
from golfsim.files import write_text

RESULTS = Path(__file__).parent.parent / "results"
SEED = 1

# Each folder's heading, study, rules, and the figures that the account shows.
STUDIES = {
    "knock/six-card-knock": ("When to knock", "knock", "six-card-knock", ["map", "thresholds", "variations"]),
    "knock/four-card": ("When to knock with four cards", "knock", "four-card", ["map"]),
    "knock/six-card": ("When to go out in the standard game", "knock", "six-card", ["map"]),
    "source/six-card": ("Discard or stock in the standard game", "source", "six-card", ["gains", "observed"]),
    "source/six-card-knock": ("Discard or stock in the knocking game", "source", "six-card-knock", ["cut_offs"]),
    "table/six-card": ("Seats, openings and luck in the standard game", "table", "six-card", ["seats", "luck"]),
    "table/six-card-knock": ("Seats and luck in the knocking game", "table", "six-card-knock", []),
    "claims": ("Which folk advice is true?", "claims", None, ["effects"]),
    "card/six-card": ("A strategy card for the standard game", "card", "six-card", []),
    "card/six-card-knock": ("A strategy card for the knocking game", "card", "six-card-knock", []),
}

INTRODUCTION = """\
# Findings

What the [studies](../docs/studies.md) found, for two players unless stated. ± and brackets give 95% intervals.
A margin is the opponents' mean strokes less one's own, so higher is better. Each folder has the full report as one
HTML page, with its tables as CSV. `python experiments/make_results.py` rebuilds all of it, and this page.

Every figure here is for play by and against `expert`. It is a patient knocker, and where a knock risks a penalty,
waiting for a patient opponent to take that risk is itself worth something. So the leads needed to knock are the
findings most likely to move with the opponent. `--agent` runs any study for another.
"""


def run(folder: str) -> None:
    _, name, rules, _ = STUDIES[folder]
    options = {"rules": rules, "seed": SEED, "out": RESULTS / folder, "overwrite": True}
    print(golfsim.card(**options) if name == "card" else golfsim.study(name, **options), flush=True)


def claims_table(folder: str) -> list[str]:
    trials = pd.read_csv(RESULTS / folder / "trials.csv").query("decides")
    lines = ["| # | Claim | Verdict | Effects |", "|---|---|---|---|"]
    for claim in pd.read_csv(RESULTS / folder / "claims.csv").itertuples():
        rows = trials[trials["claim"] == claim.claim]
        effects = [
            " ".join(
                [shown(row, "effect", signed=True)]
                + [f"({row['unit']})"] * (row["unit"] != "strokes a hole")
                + [row["case"]] * pd.notna(row["case"])
                + [f"in {row['rules']}"] * (rows["rules"].nunique() > 1)
            )
            for _, row in rows.iterrows()
        ]
        lines.append(f"| {claim.claim} | {claim.text} | **{claim.verdict}** | {'<br>'.join(effects)} |")
    return lines


def account(folder: str) -> str:
    heading, name, rules, figures = STUDIES[folder]
    manifest = json.loads((RESULTS / folder / "manifest.json").read_text(encoding="utf-8"))
    answer = manifest["answer"]
    body = [f"- {line}" for line in answer]
    if name == "claims":
        body = [f"{answer[0]} Effects are in strokes a hole, unless stated.", "", *claims_table(folder), "", answer[-1]]
    command = (
        f"golfsim {'card' if name == 'card' else f'study {name}'}{f' --rules {rules}' * bool(rules)} --seed {SEED}"
    )
    page = f"{folder}/{'card' if name == 'card' else 'report'}.html"
    source = (
        f"`{command}`: {manifest['holes_played']:,} holes ({manifest['capped']:,} capped), golfsim "
        f"{manifest['version']}. [The full page]({page})."
    )
    pictures = [f"![{heading}: {figure.replace('_', ' ')}]({folder}/{figure}.png)" for figure in figures]
    return "\n\n".join([f"## {heading}", "\n".join(body), *pictures, source]) + "\n"


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(STUDIES):
        sys.exit(f"There is no {unknown.pop()}. The folders are: {', '.join(STUDIES)}.")
    for chosen in sys.argv[1:] or STUDIES:
        run(chosen)
    stored = [folder for folder in STUDIES if (RESULTS / folder / "manifest.json").exists()]
    write_text(RESULTS / "README.md", "\n".join([INTRODUCTION, *map(account, stored)]))

"""Rebuilds results/, and the account of it in results/README.md.

    python experiments/make_results.py [FOLDER ...]

With folders named, only those are run again, and `account` runs none. The account is always written from what is
stored, which includes the work of leaderboard.py, baselines.py, against_exact.py and calibration.py.
"""

import json
import sys
from collections.abc import Iterable
from pathlib import Path

import leaderboard
import pandas as pd

import golfsim
from golfsim.files import write_text
from golfsim.runs.folder import save_file
from golfsim.stats.estimates import shown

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

MORE_HOLES = {"knock/six-card-knock": 24_000, "source/six-card": 56_000, "source/six-card-knock": 56_000}

INTRODUCTION = """\
# Findings

What the [studies](../docs/studies.md) found, for two players unless stated. ± and brackets give 95% intervals.
A margin is the opponents' mean strokes less one's own, so higher is better. Each folder has the full report as one
HTML page, with its tables as CSV. `python experiments/make_results.py` rebuilds the studies, and this page.

The studies are played by and against `learned`, except where a trial changes the rules. There `expert` stands in, as it
needs no training. `--agent` runs any study for another agent.
"""

LEADERBOARD = """\
## Leaderboard

Margins in strokes a hole, on duplicate deals at seed 1. [The tables](leaderboard) have each match's size: 1,000,000
holes, or 200,000 with `learned`, or 600 with `montecarlo` (12,000 and 3,000 between those two). Speed is against
itself, on one core. A best response is `golfsim exploit` on one thread, for 20 minutes against `learned` and 5
against the others, and is then measured on 200,000 fresh holes. It is a lower bound on how far the agent can be
beaten. Only the one against `learned` at `six-card` also searches. The others may miss nearly all of a weakness of
0.2 strokes, as they do [where the truth is known](#how-much-exploit-finds). `python experiments/leaderboard.py`
measures all this.

{}

A margin over a weak agent does not rank strong ones. In `six-card-knock`, `expert` gains most from `greedy` because
it waits for `greedy` to knock into the penalty. A good opponent punishes that wait.
"""

DEPENDENCE = """\
What to take and keep, and the lead needed to close, move little with the agent. Three things move more: the length of a
knocking hole, as `expert` is far more patient; what an opponent's kept cards tell you (claim 20); and the cost of a
rule of thumb, which is greater beside better knocking."""

CALIBRATION = """\
## Is the advice calibrated?

![The share of holes won, against the chance that the adviser gave](calibration/calibration.png)

`python experiments/calibration.py`, which describes the method. [The table](calibration/bins.csv).
"""

BENCHMARK = """\
## The benchmark

Scores in [suite v1](../docs/benchmark.md), in strokes a hole. A game is left blank where the agent does not play it,
and only whole rows have a score. `montecarlo` played the first {slow_holes} holes of each match, and the rest all
40,000. `python experiments/baselines.py` measures this section, and [matches.csv](benchmark/matches.csv) has each
match.

{scores}

![Learning curves of self-play PPO and a DQN, over three seeds](benchmark/curves.png)

After 4 million steps, which is one to three minutes of one core:

{baselines}
"""

EXACT = """\
## Against the exact solution

`four-card-open` is [solved](../docs/solving.md), so there our agents and tools can be held against the truth. With
perfect play the first seat wins by {value:.3f} strokes a hole. [The report](exact/solve/report.html) says exactly
when to knock. `python experiments/against_exact.py` measures this section, at seed 1.

![Exactly when to knock in four-card-open](exact/solve/map.png)

### How far from perfect

Strokes given up in a hole, against `optimal`. `trained.safetensors` is `golfsim train --holes 2M`, from nothing.

{losses}

### The studies

The exact answer is the same study of `optimal`'s positions, with true values in place of playouts. Playouts by
`optimal` agree with it. `expert` keeps cards that are one or two strokes too high, as its own later play is weaker.
So in a solved game the studies use `optimal`. A dash is where the study could give no figure.

{studies}

### Advice from playouts

Every decision of {advised} holes was put to the adviser for a tenth of a second, with each agent playing on. Sampling
alone loses next to nothing, and it is the agent's own play that costs. So in a solved game the adviser uses the exact
values.

{advice}

### How much `exploit` finds

`optimal` beats `trained.safetensors` by {loss}, and a perfect best response would gain at least that. In {minutes}
minutes `exploit`'s network finds {network}, as it starts from the same weights and shares their blind spots. With
search on top it finds {found}, which is {share:.0%} of that loss. The network was measured on {holes:,} holes, and
what search adds on {searched:,}.
"""

# The tables that are also made with expert, by folder.
BY_EXPERT = {
    "knock/six-card-knock": "leads",
    "knock/six-card": "leads",
    "source/six-card": "cut_offs",
    "table/six-card": "by_players",
    "table/six-card-knock": "by_players",
    "claims": "claims",
}


def experts_table(folder: str) -> Path:
    return RESULTS / "by-expert" / f"{folder.replace('/', '-')}-{BY_EXPERT[folder]}.csv"


def run(folder: str) -> None:
    _, name, rules, _ = STUDIES[folder]
    options = {
        "rules": rules,
        "seed": SEED,
        "holes": MORE_HOLES.get(folder),
        "out": RESULTS / folder,
        "overwrite": True,
    }
    print(golfsim.card(**options) if name == "card" else golfsim.study(name, **options), flush=True)
    if folder in BY_EXPERT:
        save_file(
            experts_table(folder), golfsim.study(name, rules=rules, agent="expert", seed=SEED).tables[BY_EXPERT[folder]]
        )


def markdown(headings: list[str], rows: Iterable[Iterable[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (headings, ["---"] * len(headings), *rows))


def ranged(table: pd.DataFrame, name: str, turn: int | str) -> str:
    row = table[table["turn"].astype(str) == str(turn)].iloc[0]
    low, high = row[f"{name}_low"], row[f"{name}_high"]
    if row[[name, f"{name}_low", f"{name}_high"]].isna().any():
        return "-"
    return f"{row[name]:g} ({low:g} to {high:g})" if low < high else f"{low:g}"


def benchmark() -> str:
    scores, games, curves = (
        pd.read_csv(RESULTS / "benchmark" / f"{name}.csv") for name in ("scores", "games", "curves")
    )
    names, rows = list(games["game"].unique()), []
    by_game = {(row["agent"], row["game"]): shown(row, "score", signed=True) for _, row in games.iterrows()}
    for _, row in scores.sort_values("score", ascending=False).iterrows():
        cells = [by_game.get((row["agent"], game), "") for game in names]
        rows.append([f"`{row['agent']}`", shown(row, "score", signed=True) * all(cells), *cells])
    ends = curves[curves["steps"] == curves["steps"].max()].groupby(["trainer", "rules", "measure"], sort=False)
    seeds = [
        [trainer, f"{measure}, `{rules}`", *(shown(row, "strokes") for _, row in runs.iterrows())]
        for (trainer, rules, measure), runs in ends
    ]
    return BENCHMARK.format(
        slow_holes=pd.read_csv(RESULTS / "benchmark" / "matches.csv")["holes"].min(),
        scores=markdown(["Agent", "Score", *(f"`{game}`" for game in names)], sorted(rows, key=lambda row: not row[1])),
        baselines=markdown(["Baseline", "Measure", "Seed 1", "Seed 2", "Seed 3"], seeds),
    )


def exact_studies() -> str:
    leads, cut_offs = (pd.read_csv(RESULTS / "exact" / f"{name}.csv") for name in ("knock-leads", "source-cut_offs"))
    questions = [
        ("The lead needed to knock", leads, "lead", (1, 2, 3)),
        ("The highest discard worth taking", cut_offs.query("choice == 'take'"), "value", (1, 2, 4)),
        ("The highest card to put on an unknown one", cut_offs.query("choice == 'place'"), "value", (1, 2, 3, 4)),
    ]
    players = ("exact", "optimal", "learned", "expert")
    rows = [
        [f"{label}, turn {turn}", *(ranged(table[table["by"] == by], name, turn) for by in players)]
        for label, table, name, turns in questions
        for turn in turns
    ]
    return markdown(["Finding", "Exact", *(f"By `{by}`" for by in players[1:])], rows)


def exact() -> str:
    losses, advice = (pd.read_csv(RESULTS / "exact" / f"{name}.csv") for name in ("losses", "advice"))
    solved, found = (
        json.loads((RESULTS / "exact" / name).read_text()) for name in ("solve/manifest.json", "exploit.json")
    )
    kinds, trained = (
        ["loss", "opening", "draw", "placing", "closing"],
        losses.set_index("agent").loc["trained.safetensors"],
    )
    graded = [
        [f"`{row['agent']}`", *(shown(row, kind) for kind in kinds), f"{row['holes']:,}"]
        for _, row in losses.iterrows()
    ]
    advised = [
        [
            f"`{row['by']}`",
            shown(row, "loss"),
            shown(row, "knock_bias", signed=True),
            shown(row, "covered", percent=True),
        ]
        for _, row in advice.iterrows()
    ]
    return EXACT.format(
        value=solved["value"],
        losses=markdown(["Agent", *map(str.capitalize, kinds), "Holes"], graded),
        studies=exact_studies(),
        advised=advice["holes"].max(),
        advice=markdown(
            ["Played on by", "The advice's loss in a hole", "Error on a knock's gain", "Intervals that hold the truth"],
            advised,
        ),
        loss=shown(trained, "loss"),
        minutes=found["minutes"],
        network=shown(found, "network_margin", signed=True),
        found=shown(found, "margin", signed=True),
        share=found["margin"] / trained["loss"],
        holes=found["holes"],
        searched=found["search"]["holes"],
    )


def dependence() -> str:
    """The findings of learned and of expert, side by side."""

    def both(folder: str) -> list[pd.DataFrame]:
        return [pd.read_csv(path) for path in (RESULTS / folder / f"{BY_EXPERT[folder]}.csv", experts_table(folder))]

    rows = {}
    for folder, verb, turns in (("knock/six-card-knock", "knock", (1, 3, 5)), ("knock/six-card", "go out", (4, 6))):
        for turn in turns:
            rows[f"The lead needed to {verb} on turn {turn}"] = [ranged(table, "lead", turn) for table in both(folder)]
    for choice, label in (("take", "discard worth taking"), ("place", "card to put on an unknown one")):
        tables = [table[table["choice"] == choice] for table in both("source/six-card")]
        for turn in (2, 5):
            rows[f"The highest {label} on turn {turn}, `six-card`"] = [ranged(table, "value", turn) for table in tables]
    for game in ("six-card", "six-card-knock"):
        for field, label in (("first_seat", "The worth of moving first"), ("turns_each", "Turns for each player")):
            rows[f"{label}, `{game}`"] = [shown(table.iloc[0], field) for table in both(f"table/{game}")]
    ours, experts = (table.set_index("claim")["verdict"] for table in both("claims"))
    settled = (ours != "unsure") & (experts != "unsure")
    rows |= {f"Claim {claim}": [ours[claim], experts[claim]] for claim in ours.index[settled & (ours != experts)]}
    table = markdown(["Finding", "`learned`", "`expert`"], ([label, *cells] for label, cells in rows.items()))
    same = (settled & (ours == experts)).sum()
    agreed = f"Of the {settled.sum()} claims that both agents settle, {same} get the same verdict."
    source = "The same studies were run with `--agent expert`, and [by-expert](by-expert) has their tables."
    return "\n\n".join(["## What depends on the agent", f"{DEPENDENCE} {agreed} {source}", table]) + "\n"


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
    command += f" --holes {MORE_HOLES[folder]}" if folder in MORE_HOLES else ""
    page = f"{folder}/{'card' if name == 'card' else 'report'}.html"
    source = (
        f"`{command}`: {manifest['holes_played']:,} holes ({manifest['capped']:,} capped), golfsim "
        f"{manifest['version']}. [The full page]({page})."
    )
    pictures = [f"![{heading}: {figure.replace('_', ' ')}]({folder}/{figure}.png)" for figure in figures]
    return "\n\n".join([f"## {heading}", "\n".join(body), *pictures, source]) + "\n"


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - {*STUDIES, "account"}:
        sys.exit(f"There is no {unknown.pop()}. The folders are: {', '.join(STUDIES)}.")
    for chosen in [folder for folder in sys.argv[1:] or STUDIES if folder in STUDIES]:
        run(chosen)
    boards = LEADERBOARD.format("\n\n".join("\n".join(leaderboard.table(game)) for game in leaderboard.GAMES))
    parts = [INTRODUCTION, boards, benchmark(), exact(), *map(account, STUDIES), dependence(), CALIBRATION]
    write_text(RESULTS / "README.md", "\n".join(parts))

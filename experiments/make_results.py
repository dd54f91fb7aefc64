"""Rebuilds results/, and the account of it in results/README.md.

    python experiments/make_results.py [FOLDER ...]

With folders named, only those are run again, and `account` runs none. The account is always written from what is
stored, which includes the work of make_cards.py, leaderboard.py, baselines.py, against_exact.py and calibration.py.
"""

import json
import re
import sys
from collections.abc import Iterable
from pathlib import Path

import leaderboard
import pandas as pd

import golfsim
from golfsim.agents.card.file import SHIPPED_SIZES
from golfsim.files import write_text
from golfsim.rules.model import PRESETS
from golfsim.stats.estimates import shown
from golfsim.studies.comebacks import comeback_table
from golfsim.studies.source import TURNS, cut_off_words

RESULTS = Path(__file__).parent.parent / "results"
SEED = 1
GAMES = ("six-card", "six-card-knock")
FAMILY = golfsim.Rules.load("six-card-knock", jokers=2, values={"X": -5}, penalty="double")

# Each folder is a study, with these options.
STUDIES = {
    "knock/six-card-knock": {"rules": "six-card-knock", "holes": 30_000},
    "knock/four-card": {"rules": "four-card", "holes": 12_000},
    "knock/six-card": {"rules": "six-card", "holes": 12_000},
    "source/six-card": {"rules": "six-card", "holes": 130_000},
    "source/six-card-knock": {"rules": "six-card-knock", "holes": 130_000},
    "table/six-card": {"rules": "six-card", "holes": 60_000},
    "table/six-card-knock": {"rules": "six-card-knock", "holes": 60_000},
    "claims": {"holes": 64_000},
    "card/family": {"rules": FAMILY, "players": 4, "agent": "expert", "holes": 30_000},
}

FINDINGS = """\
# Findings

These are answers for two players, unless stated, from play by and against `learned`, our strongest agent. ± is the 95%
interval. A margin is the opponents' mean strokes less your own, so higher is better. Each link leads to a report with
the method, the sample sizes and the tables. All are at seed 1, and `python experiments/make_results.py` rebuilds them.

## When should I knock?

In `six-card-knock`, where a beaten knocker adds 10:

{knock}

![What knocking gains, by your total, the opponent's showing cards and the turn](knock/six-card-knock/chart.png)

{knock_rule}
[The report](knock/six-card-knock/report.html) also has the lead that it takes, at other tables and penalties.

With four cards:

{four_card_rule} [The report](knock/four-card/report.html).

## When should I go out?

In `six-card`, where turning up your last card ends the hole at once:

{out_rule} [The report](knock/six-card/report.html).

![What going out gains, by your total and the opponent's cards](knock/six-card/chart.png)

## Basic strategy

A [strategy card](../docs/card.md) is one page that decides every move. Here is each one's margin in strokes a hole,
played to the letter at a table of `learned`, or of `expert`. [basic.csv](card/basic.csv) has the sample sizes.

{cards}

- Against `learned-v1`, the two-player cards' margins are {v1}.
- What each line is worth is in the reports for [`six-card`](card/six-card/report.html) and
  [`six-card-knock`](card/six-card-knock/report.html).
- [A card for a family's table](card/family/card.html) of four, with two jokers at -5 and a beaten knocker doubled,
  has a margin of {family} against `expert`. [The report](card/family/report.html).

## Should I take the discard?

Take it if it makes a pair: that gains {pair} strokes in `six-card`, and {knock_pair} in `six-card-knock`. Otherwise
take only a low card. These are the highest scores worth taking, and worth putting on an unknown card sooner than throw
them away. They are averages over grids, so for a single move use the strategy card: late in a knocking hole, most grids
have nothing left to replace, but one that has should still take a King. A lone figure is known to within 1.

{cut_offs}

The reports: [`six-card`](source/six-card/report.html), [`six-card-knock`](source/six-card-knock/report.html).

## What is each card worth?

Strokes of margin from starting with that card, beside an average one. The joker's figures are for two jokers at -2, and
for `expert`.

{ranks}

## Can I still win?

The chance of winning a nine-hole game of `six-card`, by how far you are behind and the holes left. A dash is left where
there is too little data.

{comebacks}

## How much is luck?

In `six-card`:

{table}

The reports have these last three answers in full, and go up to 8 players: [`six-card`](table/six-card/report.html),
[`six-card-knock`](table/six-card-knock/report.html).

## Which folk advice is true?

{verdicts} [The report](claims/report.html) has each trial, and [its figure](claims/effects.png) what each is worth.

{claims}
"""

LEADERBOARD = """\
## Leaderboard

Margins in strokes a hole, on duplicate deals at seed 1. [The tables](leaderboard) have each match's size: from 600
holes with `montecarlo` to 1,000,000. Speed is against itself, on one core of a shared machine, and is rough.
A best response is `golfsim exploit` on one thread, for 20 minutes against `learned-v1` and 5 against the others, and
is then measured on 200,000 fresh holes. A blank was not measured. It is a lower bound on how far the agent can be
beaten. Only the one against `learned-v1` at `six-card` also searches. The others may miss nearly all of a weakness of
0.2 strokes, as they do [where the truth is known](#how-much-exploit-finds). `python experiments/leaderboard.py`
measures all this.

{}

A margin over a weak agent does not rank strong ones. In `six-card-knock`, `expert` gains most from `greedy` because
it waits for `greedy` to knock into the penalty. A good opponent punishes that wait.
"""

CALIBRATION = """\
## Is the advice calibrated?

![The share of holes won, against the chance that the adviser gave](calibration/calibration.png)

`python experiments/calibration.py`, which describes the method. [The table](calibration/bins.csv).
It was measured with the weights of `learned-v1`.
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

Strokes given up in a hole, against `optimal`. `trained.safetensors` is from 0.2.0's `golfsim train --holes 2M`.
`learned`'s weights here are 10 minutes of today's, on one thread, from nothing.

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


def run(folder: str) -> None:
    name, options = (
        folder.partition("/")[0],
        STUDIES[folder] | {"seed": SEED, "out": RESULTS / folder, "overwrite": True},
    )
    print(golfsim.card(**options) if name == "card" else golfsim.study(name, **options), flush=True)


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
    players = ("exact", "optimal", "expert")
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


def manifest(folder: str) -> dict:
    return json.loads((RESULTS / folder / "manifest.json").read_text(encoding="utf-8"))


def stored(folder: str, table: str) -> list[dict]:
    return pd.read_csv(RESULTS / folder / f"{table}.csv", dtype={"turn": str}).to_dict("records")


def as_markdown(rows: list[dict]) -> str:
    return markdown(list(rows[0]), (map(str, row.values()) for row in rows))


def bullets(lines: list[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def around_the_rule(folder: str) -> tuple[str, str]:
    """A knock study's answer: what comes before its rule, and the rule with what follows."""
    answer, (row,) = manifest(folder)["answer"], stored(folder, "rule_of_thumb")
    place = answer.index(row["rule"])
    return bullets(answer[:place]), f"> {row['rule']}\n\n{' '.join(answer[place + 1 :])}"


def cards() -> dict[str, str]:
    margins = {
        (row["rules"], row["players"], row["against"]): shown(row, "margin", signed=True)
        for row in stored("card", "basic")
    }
    rows = [
        {"Game": f"`{game}`"}
        | {
            f"{players} players: {label}": cell
            for players in SHIPPED_SIZES
            for label, cell in (
                ("page", f"[print](card/pages/{game}.{players}.html)"),
                *(
                    (f"`{against}`", margins.get((game, players, against), "not measured"))
                    for against in ("learned", "expert")
                ),
            )
        }
        for game in PRESETS
    ]
    v1 = " and ".join(f"{margins[game, 2, 'learned-v1']} in `{game}`" for game in GAMES)
    return {"cards": as_markdown(rows), "v1": v1, "family": shown(manifest("card/family"), "margin", signed=True)}


def cut_offs() -> str:
    columns = {
        f"`{game}`: {label}": {
            row["turn"]: cut_off_words(row) for row in stored(f"source/{game}", "cut_offs") if row["choice"] == choice
        }
        for game in GAMES
        for choice, label in (("take", "take"), ("place", "keep"))
    }
    rows = [
        {"Your turn": turn.replace("last", "last lap")}
        | {name: column.get(turn, "") for name, column in columns.items()}
        for turn in TURNS
    ]
    return as_markdown(rows)


def ranks() -> str:
    worths = {
        game: {row["rank"]: shown(row, "worth", signed=True) for row in stored(f"table/{game}", "ranks")}
        for game in GAMES
    }
    rows = [
        {"Card": rank.replace("X", "Joker")} | {f"`{game}`": worths[game][rank] for game in GAMES}
        for rank in worths[GAMES[0]]
    ]
    return as_markdown(rows)


def findings() -> str:
    knock, knock_rule = around_the_rule("knock/six-card-knock")
    pair, knock_pair = (
        re.search(r"gains \+(.*?) strokes", manifest(f"source/{game}")["answer"][0])[1] for game in GAMES
    )
    comebacks = [row for row in stored("table/six-card", "comebacks") if row["holes_left"] in (1, 2, 4, 6, 8)]
    claims = [
        {"#": row["claim"], "The advice": row["text"], "Is it true?": row["answer"]}
        for row in stored("claims", "claims")
    ]
    seat, opening, _, luck, *_ = manifest("table/six-card")["answer"]
    return FINDINGS.format(
        knock=knock,
        knock_rule=knock_rule,
        four_card_rule=around_the_rule("knock/four-card")[1],
        out_rule=around_the_rule("knock/six-card")[1],
        **cards(),
        pair=pair,
        knock_pair=knock_pair,
        cut_offs=cut_offs(),
        ranks=ranks(),
        comebacks=as_markdown(comeback_table(comebacks)),
        table=bullets([luck, seat, opening]),
        verdicts=manifest("claims")["answer"][0],
        claims=as_markdown(claims),
    )


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - {*STUDIES, "account"}:
        sys.exit(f"There is no {unknown.pop()}. The folders are: {', '.join(STUDIES)}.")
    for chosen in [folder for folder in sys.argv[1:] or STUDIES if folder in STUDIES]:
        run(chosen)
    boards = LEADERBOARD.format("\n\n".join("\n".join(leaderboard.table(game)) for game in leaderboard.GAMES))
    write_text(RESULTS / "README.md", "\n".join([findings(), boards, benchmark(), exact(), CALIBRATION]))

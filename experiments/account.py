"""Writes results/README.md from what make_results.py and make_cards.py have stored. It plays no hole."""

import json
import re
from collections.abc import Iterable

import pandas as pd
from make_results import RESULTS

from golfsim.agents.card.file import SHIPPED_SIZES
from golfsim.files import write_text
from golfsim.rules.model import PRESETS
from golfsim.stats.estimates import shown
from golfsim.studies.wording import TEMPLATES

GAMES = ("six-card", "six-card-knock")

FINDINGS = """\
# Findings

These are answers for two players, unless stated. They are from play by and against `learned:ply=0`, the fastest depth
of our strongest agent. ± is the 95% interval.
A margin is the opponents' mean strokes less your own, so higher is better. Each link leads to a report with
the method, the sample sizes and the tables. All are at seed 1, and `python experiments/make_results.py` rebuilds them.
How strong the agents are, and how far their answers can be trusted, is on [a page of its own](agents.md).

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


def markdown(headings: list[str], rows: Iterable[Iterable[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (headings, ["---"] * len(headings), *rows))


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
                *((f"`{against}`", margins[game, players, against]) for against in ("learned", "expert")),
            )
        }
        for game in PRESETS
    ]
    v1 = " and ".join(f"{margins[game, 2, 'learned-v1']} in `{game}`" for game in GAMES)
    return {"cards": as_markdown(rows), "v1": v1, "family": shown(manifest("card/family"), "margin", signed=True)}


def cut_off(row: dict) -> str:
    return " ".join(TEMPLATES.get_template("parts.html").module.cut_off(row).split())


def cut_offs() -> str:
    rows: dict[str, dict[str, str]] = {}
    headings = [f"`{game}`: {label}" for game in GAMES for label in ("take", "keep")]
    for game in GAMES:
        for row in stored(f"source/{game}", "cut_offs"):
            cells = rows.setdefault(row["turn"].replace("last", "last lap"), dict.fromkeys(headings, ""))
            cells[f"`{game}`: {row['choice'].replace('place', 'keep')}"] = cut_off(row)
    return as_markdown([{"Your turn": turn} | cells for turn, cells in rows.items()])


def comebacks() -> str:
    rows: dict[str, dict[str, str]] = {}
    for row in stored("table/six-card", "comebacks"):
        if row["holes_left"] in (1, 2, 4, 6, 8):
            chance = shown(row, "win", percent=True) if row["enough"] else "-"
            rows.setdefault(row["deficit"], {"Behind by": row["deficit"]})[f"{row['holes_left']} left"] = chance
    return as_markdown(list(rows.values()))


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
        comebacks=comebacks(),
        table=bullets([luck, seat, opening]),
        verdicts=manifest("claims")["answer"][0],
        claims=as_markdown(claims),
    )


if __name__ == "__main__":
    write_text(RESULTS / "README.md", findings())
